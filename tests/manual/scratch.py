"""A virtual environment to install into, with nothing fetched."""

import sysconfig
import venv
from pathlib import Path

LIBRARIES = Path(sysconfig.get_path("purelib"))
# pip reads the "no" as its answer to "build in isolation?".
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "no", "PIP_CONFIG_FILE": "/dev/null"}


def new_environment(folder):
    """It sees this one's libraries, but for Tickwork. pip leaves them be, as they lie outside."""
    venv.create(folder, symlinks=True)
    # The guard knows a library by that name.
    (borrowed := folder.with_name(f"{folder.name}-borrows") / "site-packages").mkdir(parents=True)
    for each in LIBRARIES.iterdir():
        if "tickwork" not in each.name:
            (borrowed / each.name).symlink_to(each)
    (site,) = folder.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(str(borrowed))
    return site
