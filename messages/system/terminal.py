"""Commands as a user types them, and text as their terminal shows it."""

import sys
from collections.abc import Iterable


def split_command(command: str) -> list[str]:
    """Raises `ValueError`. On Windows a backslash is part of a path, and escapes nothing."""
    import shlex

    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape = "" if sys.platform == "win32" else "\\"
    return list(words)


def join_command(words: Iterable[str]) -> str:
    if sys.platform == "win32":
        from subprocess import list2cmdline

        return list2cmdline(words)
    import shlex

    return shlex.join(words)


def prepare_terminal() -> None:
    """Windows needs asking for UTF-8 in a pipe or a file, and for escapes in a console."""
    if sys.platform == "win32":
        import msvcrt
        from contextlib import suppress
        from ctypes import byref, c_uint32
        from io import TextIOWrapper

        from tickwork.messages.system import win32

        takes_escapes = 4
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
                with suppress(OSError):  # it is no console
                    handle, mode = msvcrt.get_osfhandle(stream.fileno()), c_uint32()
                    win32.get_console_mode(handle, byref(mode))
                    win32.set_console_mode(handle, mode.value | takes_escapes)
