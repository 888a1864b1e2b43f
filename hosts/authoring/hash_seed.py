"""One hash for each string in every process, so that a set of strings iterates alike in all.

Python chooses its hashes as it starts, so a process that has the wrong ones must start again.
"""

import os
import sys
from collections.abc import Mapping
from typing import Any

PINNED = {"PYTHONHASHSEED": "0"}
_SET_WORDS = {"set", "frozenset", "hash", "keys"}


def pin_hashes() -> None:
    """Replace this process with the same command, unless that is needless or would lose much."""
    if sys.flags.hash_randomization and _can_start_again():
        from tickwork.messages.system.processes import become

        sys.stdout.flush()
        sys.stderr.flush()
        become([sys.executable, *sys.orig_argv[1:]], {**os.environ, **PINNED})


def _can_start_again() -> bool:
    """A debugger or a coverage tool would be lost. With -E or -I, Python ignores the variable."""
    monitoring = getattr(sys, "monitoring", None)
    debugger = monitoring and monitoring.get_tool(monitoring.DEBUGGER_ID)
    is_traced = sys.gettrace() or debugger or "pydevd" in sys.modules or "pdb" in sys.orig_argv
    return not (is_traced or sys.flags.ignore_environment or sys.flags.inspect)


def pin_scripts_hashes(caller: Mapping[str, Any], is_only_a_game: bool) -> None:
    """Before a kernel runs in the process of `python game.py`. `caller` called `game.run`.

    A script that does more than make a game is run a second time only if it has use for that.
    """
    script = str(caller.get("__file__"))
    is_script = caller.get("__name__") == "__main__" and os.path.isfile(script)
    if not (sys.flags.hash_randomization and is_script):
        return
    if not _can_start_again():
        if _has_sets(script):
            print("for sets to iterate as in other runs, set PYTHONHASHSEED=0", file=sys.stderr)
    elif is_only_a_game or _has_sets(script):
        os.chdir(_first_folder(script, is_module=caller.get("__spec__") is not None))
        pin_hashes()


def _first_folder(script: str, is_module: bool) -> str:
    """The working folder that the command was typed in, which the script may have left."""
    if is_module:
        return next((each for each in sys.path if script.startswith(each + os.sep)), os.curdir)
    typed = next((word for word in sys.orig_argv[1:] if script.endswith(os.sep + word)), "")
    return script.removesuffix(typed) if typed else os.curdir


def _has_sets(script: str) -> bool:
    """Whether it, or a module beside it, looks like using one."""
    import ast

    from tickwork.hosts.guard.owning import Owner
    from tickwork.hosts.guard.sites import tree_of

    owner = Owner([], set())
    modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    files = {script, *(each["__file__"] for each in modules if owner.owns(each))}
    return any(
        isinstance(node, ast.Set | ast.SetComp)
        or getattr(node, "id", getattr(node, "attr", None)) in _SET_WORDS
        for file in files
        for node in ast.walk(tree_of(file))
    )
