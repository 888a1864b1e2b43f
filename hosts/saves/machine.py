"""Which kind of machine made a world, for when another comes to a different one."""

import sysconfig
from functools import cache

import numpy as np

from tickwork.messages.wording import blanked

_LETTERS_MAX = 100


@cache
def this_machine() -> str:
    """All that is known to change the arithmetic of a game's own Python."""
    vectors = np.show_config(mode="dicts").get("SIMD Extensions", {}).get("found", [])[-1:]
    processor = " ".join([sysconfig.get_platform(), *vectors])
    return f"{processor}, Python {sysconfig.get_python_version()}, numpy {np.__version__}"


def machines_remark(theirs: str) -> str:
    """To follow the news of a mismatch. It is empty if they are not known to differ."""
    if theirs in ("", this_machine()):
        return ""
    return (
        f" The other machine is {blanked(theirs[:_LETTERS_MAX])}, and this is {this_machine()}. A "
        "float's `**`, `@` or `sum` in the game's Python can differ between them: `tickwork "
        "synctest` names such lines."
    )
