"""Where every process of an exported game begins.

The engine starts its processes as `sys.executable -P -m MODULE`, and here that is this program. So
it takes those few of Python's arguments, as well as a player's.
"""

import os
import runpy
import sys

PORTABLE = "portable"
COMPILED = "compiled"
NUMBA_SETTINGS = {
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CACHE_LOCATOR_CLASSES": (
        "tickwork.ops.export.portable.Locator,InTreeCacheLocator,UserWideCacheLocator"
    ),
}
_PYTHONS_FLAGS = ("-P", "-u", "-I", "-S")
_COMMANDS = ("serve", "join", "controls", "mods")


def main(runtime: str) -> None:
    _restore_library_path()
    os.environ.update(NUMBA_SETTINGS)
    _find_libraries_in(runtime)
    if "multiprocessing" in sys.modules:  # a game's own workers begin here too
        sys.modules["multiprocessing"].freeze_support()
    words = sys.argv[1:]
    if not words or words[0] not in _PYTHONS_FLAGS:
        return _play(runtime, words)
    while words and words[0] in _PYTHONS_FLAGS:
        del words[0]
    match words:
        case ["-m", module, *rest]:
            sys.argv = [module, *rest]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_] if os.path.isfile(script):
            sys.argv = words
            runpy.run_path(script, run_name="__main__")
        case _:
            _play(runtime, sys.argv[1:])  # which refuses them


def _restore_library_path() -> None:
    """Another program must not get our libraries. This one takes them again as it starts."""
    os.environ.pop("LD_LIBRARY_PATH", None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", ""):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


def _find_libraries_in(runtime: str) -> None:
    """sounddevice asks for PortAudio by a search that knows only the system's libraries."""
    import ctypes.util

    search = ctypes.util.find_library

    def find_library(name: str) -> str | None:
        ours = (each for each in sorted(os.listdir(runtime)) if each.startswith(f"lib{name}.so"))
        return next((os.path.join(runtime, each) for each in ours), None) or search(name)

    ctypes.util.find_library = find_library


def _play(runtime: str, words: list[str]) -> None:
    import argparse

    from tickwork.hosts.supervision.flags import add_run_flags
    from tickwork.ops import cli

    (pack,) = (each for each in os.listdir(runtime) if each.endswith(".twpack"))
    command = words.pop(0) if words and words[0] in _COMMANDS else "run"
    if command == "run":  # so that help and mistakes name this program
        others = f"It also has these commands, each with its own --help: {', '.join(_COMMANDS)}."
        parser = argparse.ArgumentParser(os.path.basename(sys.executable), epilog=others)
        add_run_flags(parser)
        parser.parse_args(words)
    _lay_out_compiled(os.path.join(runtime, COMPILED))
    sys.argv[1:] = [command, os.path.join(runtime, pack), "--trust", *words]
    sys.exit(cli.main())


def _lay_out_compiled(shipped: str) -> None:
    """Into the player's cache, where the engine looks. Failing that, it compiles for itself."""
    if not os.path.isdir(shipped):
        return
    import shutil
    import tempfile
    from contextlib import suppress

    from platformdirs import user_cache_path

    for name in os.listdir(shipped):
        if not (folder := user_cache_path("tickwork") / name / PORTABLE).exists():
            with suppress(OSError):
                folder.parent.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    os.mkdir(copy := os.path.join(scratch, PORTABLE))
                    for file in os.scandir(os.path.join(shipped, name)):
                        shutil.copyfile(file, os.path.join(copy, file.name))
                    os.rename(copy, folder)


if __name__ == "__main__":
    main(vars(sys)["_MEIPASS"])
