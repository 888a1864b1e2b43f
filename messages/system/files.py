"""Opening, syncing and replacing files so that they behave alike on every system."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

# How long Windows is given to let go of a file that a reader or a virus scanner has open.
_BUSY_S = 2.0

if sys.platform == "win32":
    import _winapi
    import msvcrt

    from tickwork.messages.system import win32

    # Windows has neither pipes among a folder's files nor links that any user can plant.
    NO_WAIT = NO_LINK = 0
    # A file that is mapped there can be neither cut short nor removed.
    CAN_MAP = False
    _SHARE_ALL, _OPEN_ALWAYS = 7, 4

    def open_file(path: str | Path, flags: int, mode: int = 0o666) -> int:
        """As `os.open` elsewhere: bytes are not translated, and it can be renamed or removed."""
        writes = flags & (os.O_WRONLY | os.O_RDWR)
        access = _winapi.GENERIC_READ | (_winapi.GENERIC_WRITE if writes else 0)
        how = _OPEN_ALWAYS if flags & os.O_CREAT else _winapi.OPEN_EXISTING
        handle = win32.create_file(os.fspath(path), access, _SHARE_ALL, how)
        return msvcrt.open_osfhandle(handle, flags & os.O_APPEND | os.O_NOINHERIT)

else:
    NO_WAIT, NO_LINK, CAN_MAP = os.O_NONBLOCK, os.O_NOFOLLOW, True

    def open_file(path: str | Path, flags: int, mode: int = 0o666) -> int:
        return os.open(path, flags, mode)


def set_mode(descriptor: int, mode: int) -> None:
    if sys.platform != "win32":  # where a file has its folder's permissions
        os.fchmod(descriptor, mode)


def read_at(descriptor: int, size: int, offset: int) -> bytes:
    os.lseek(descriptor, offset, os.SEEK_SET)
    return os.read(descriptor, size)


def write_at(descriptor: int, data: bytes, offset: int) -> None:
    os.lseek(descriptor, offset, os.SEEK_SET)
    os.write(descriptor, data)


def sync_file(descriptor: int) -> None:
    """Wait until its bytes are on the disk."""
    if sys.platform == "darwin":
        import fcntl

        # There `fsync` stops at the drive's cache. Network file systems have only that.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_path(path: Path) -> None:
    """Wait until a file's bytes, or a folder's list of names, are on the disk."""
    if sys.platform == "win32" and path.is_dir():
        return  # NTFS keeps a journal of its names
    descriptor = open_file(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        sync_file(descriptor)
    finally:
        os.close(descriptor)


def replace(new: Path, old: Path) -> None:
    """Windows refuses for as long as anyone has `old` open."""
    if sys.platform == "win32":
        deadline = time.monotonic() + _BUSY_S
        while time.monotonic() < deadline:
            with suppress(PermissionError):
                return os.replace(new, old)
            time.sleep(0.01)
    os.replace(new, old)


def stamp(status: os.stat_result) -> tuple[int, ...]:
    """It changes whenever the file does. On Windows `st_ctime` is when the file was made."""
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def short_temporary_folder() -> str:
    """For sockets, whose paths have little room. macOS's own takes half of that."""
    import tempfile

    return "/tmp" if sys.platform == "darwin" else tempfile.gettempdir()
