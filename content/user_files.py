"""A user's own files. They are written so that a crash leaves the old one or the new."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from tickwork.messages.errors import ContentError
from tickwork.messages.system import files
from tickwork.messages.system.locks import lock

_UNSAFE = r"[^\w -]"
if sys.platform == "win32":  # it drops a last space, and keeps some names for devices
    _UNSAFE += r"| \Z|\A(?i:(?=(con|prn|aux|nul|com\d|lpt\d)\Z))."


def folder_name(game_name: str) -> str:
    """Any name is safe here. Two share a folder only where their case is all that differs."""
    return re.sub(_UNSAFE, lambda match: f"%{ord(match[0]):x}%", game_name) or "%"


def user_folder() -> Path:
    from platformdirs import user_data_path  # slow to import, and most runs never ask

    return user_data_path("tickwork", appauthor=False)


def game_folder(game_name: str) -> Path:
    return user_folder() / "games" / folder_name(game_name)


def make_folders(folder: Path) -> None:
    if not folder.is_dir():
        make_folders(folder.parent)
        folder.mkdir(exist_ok=True)
        files.sync_path(folder.parent)


def read_within(path: Path, bytes_max: int) -> bytes:
    try:
        if not path.is_file():
            cause = "it is not an ordinary file" if path.exists() else "there is no such file"
            raise ContentError(f"{path}: {cause}")
        if (size := path.stat().st_size) > bytes_max:
            raise ContentError(f"{path}: it has {size:,} bytes, over the limit of {bytes_max:,}")
        return path.read_bytes()
    except OSError as error:
        raise ContentError(f"{path}: {error.strerror}") from None


def write_file(path: str | Path, data: bytes) -> None:
    """With its folders. A failure leaves the old file as it was."""
    try:
        make_folders(Path(path).absolute().parent)
        write_atomically(Path(path), data)
    except OSError as error:
        raise ContentError(f"{path}: cannot write it: {error.strerror}") from None


def write_atomically(path: Path, data: bytes, durable: bool = True) -> None:
    """Raises `OSError` with the old file untouched. A link is followed, not replaced.

    The old file's permissions stay, but for its owner's to write: a draft that a crash left must
    open again.
    """
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise OSError(0, "it is not an ordinary file")
    # Always the same name, so that the next write takes over what a crash left.
    draft = path.with_name(f".{path.name[:60]}.draft")
    with _claim(draft) as file:
        try:
            file.truncate()
            with suppress(OSError):  # there may be no old file, or no modes on its file system
                files.set_mode(file.fileno(), path.stat().st_mode & 0o777 | 0o200)
            written = 0
            while written < len(data):
                written += file.write(memoryview(data)[written:])
            if durable:
                files.sync_file(file.fileno())
            files.replace(draft, path)
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
    if durable:
        files.sync_path(path.parent)


def _claim(draft: Path) -> BinaryIO:
    """Open and lock it, in turn with any other process that is saving to the same file."""
    while True:
        descriptor = files.open_file(draft, os.O_WRONLY | os.O_CREAT | files.NO_LINK)
        file = os.fdopen(descriptor, "wb", buffering=0)
        with suppress(OSError):  # a file system without locks can still save
            lock(descriptor)
        with suppress(FileNotFoundError):  # whoever had the lock has renamed it
            if os.path.samestat(os.fstat(descriptor), draft.stat()):
                return file
        file.close()
