"""Locks between processes, which the system frees when their holder dies.

They keep nobody from reading or writing. Without `wait`, one that is held raises `BlockingIOError`.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tickwork.messages.system.files import open_file

if sys.platform == "win32":
    import errno
    import msvcrt
    from ctypes import byref

    from tickwork.messages.system import win32

    # A lock there does bar reading, so it is on a byte that no file reaches.
    _FAR = 2**62
    _AT_ONCE, _EXCLUSIVE, _ERROR_LOCK_VIOLATION = 1, 2, 33

    def _lock(descriptor: int, place: int, flags: int) -> None:
        handle, at = msvcrt.get_osfhandle(descriptor), win32.Overlapped(offset=place)
        try:
            win32.lock_file(handle, flags, 0, 1, 0, byref(at))
        except OSError as error:
            if error.winerror == _ERROR_LOCK_VIOLATION:
                raise BlockingIOError(errno.EAGAIN, "it is locked") from None
            raise

    def lock(descriptor: int, wait: bool = True, shared: bool = False) -> None:
        _lock(descriptor, _FAR, _AT_ONCE * (not wait) | _EXCLUSIVE * (not shared))

    def unlock(descriptor: int) -> None:
        at = win32.Overlapped(offset=_FAR)
        win32.unlock_file(msvcrt.get_osfhandle(descriptor), 0, 1, 0, byref(at))

    def lock_byte(descriptor: int, place: int) -> None:
        _lock(descriptor, place, _AT_ONCE | _EXCLUSIVE)

    def open_folder(folder: Path) -> int:
        return open_file(folder / ".lock", os.O_RDWR | os.O_CREAT)

else:
    import fcntl

    def lock(descriptor: int, wait: bool = True, shared: bool = False) -> None:
        """Until `unlock`, or until the descriptor is closed."""
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB * (not wait))

    def unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)

    def lock_byte(descriptor: int, place: int) -> None:
        """One of many locks in one file, which `lock` is not used on. It never waits."""
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)

    def open_folder(folder: Path) -> int:
        """A descriptor whose lock stands for the whole folder."""
        return open_file(folder, os.O_RDONLY)


@contextmanager
def locked_folder(folder: Path, wait: bool = True, shared: bool = False) -> Iterator[None]:
    descriptor = open_folder(folder)
    try:
        lock(descriptor, wait, shared)
        yield
    finally:
        os.close(descriptor)
