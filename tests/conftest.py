import compileall
import re
from pathlib import Path

import pytest

import tickwork


def pytest_sessionstart():
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile the engine."""
    for package in Path(tickwork.__file__).parent.glob("[a-z]*/"):
        compileall.compile_dir(package, quiet=1, rx=re.compile(r"[/\\]games[/\\]"))


@pytest.fixture(scope="session", autouse=True)
def private_user_folder(tmp_path_factory):
    """Saves, fault recordings and bindings go here, and never among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield
