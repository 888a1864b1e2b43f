"""A disk that fills, tears a write and loses power. It stands for `os` where the host writes."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from unittest.mock import patch

from tickwork.content import user_files
from tickwork.hosts.recordings import writer
from tickwork.messages.system import files
from tickwork.messages.system.files import open_file


class Killed(BaseException):
    """The kernel has died in the middle of a write."""


class _Trap(NamedTuple):
    # Part of a file's name.
    file: str
    kills: bool
    # Of the write that springs it, in thousandths.
    share: int


class Disk:
    """The bytes are in real files under `folder`. It keeps track of which of them were synced."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths: dict[int, Path] = {}
        # By inode, as a draft is synced under another name; and by folder.
        self._synced_bytes: dict[int, int] = {}
        self._synced_names: dict[Path, set[str]] = {}
        self._trap: _Trap | None = None
        self._torn: tuple[Path, bytes] | None = None
        self.is_sprung = False

    def __getattr__(self, name: str) -> Any:
        return getattr(os, name)

    @contextmanager
    def mounted(self) -> Iterator[None]:
        own: dict[str, Any] = {
            "open_file": self.open,
            "sync_file": self.sync_file,
            "sync_path": self.sync_path,
        }
        with (
            patch.object(writer, "os", self),
            patch.object(user_files, "os", self),
            patch.multiple(files, **own),
        ):
            yield

    @contextmanager
    def failing(self, file: str, kills: bool, share: int) -> Iterator[None]:
        """The next write to such a file stops short. Then the writer dies, or the disk is full."""
        self._trap, self._torn, self.is_sprung = _Trap(file, kills, share), None, False
        try:
            yield
        except Killed:
            assert self._torn
            self._torn[0].write_bytes(self._torn[1])  # a dead process tidies nothing away
        finally:
            self._trap = None

    def open(self, path: Path, flags: int, mode: int = 0o666) -> int:
        descriptor = open_file(path, flags, mode)
        self._paths[descriptor] = Path(path)
        self._note_size(descriptor)  # the inode may have been another file's
        return descriptor

    def fdopen(self, descriptor: int, mode: str, buffering: int) -> io.FileIO:
        return _File(self, descriptor, mode)

    def write(self, descriptor: int, data: Any) -> int:
        if not ((trap := self._trap) and trap.file in self._paths[descriptor].name):
            return os.write(descriptor, data)
        if not self.is_sprung:
            os.write(descriptor, data[: len(data) * trap.share // 1000])
            self._torn = (path := self._paths[descriptor]), path.read_bytes() * trap.kills
            self.is_sprung = True
        raise Killed if trap.kills else OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def ftruncate(self, descriptor: int, size: int) -> None:
        os.ftruncate(descriptor, size)
        self._note_size(descriptor)

    def _note_size(self, descriptor: int) -> None:
        status = os.fstat(descriptor)
        synced = self._synced_bytes.get(status.st_ino, 0)
        self._synced_bytes[status.st_ino] = min(synced, status.st_size)

    def sync_file(self, descriptor: int) -> None:
        status = os.fstat(descriptor)
        self._synced_bytes[status.st_ino] = status.st_size

    def sync_path(self, path: Path) -> None:
        if path.is_dir():
            self._synced_names[path] = set(os.listdir(path))
        else:
            status = path.stat()
            self._synced_bytes[status.st_ino] = status.st_size

    def lose_power(self, random: Random) -> None:
        """A file keeps any part of what was not synced, and one whose name was not may vanish."""
        for path in sorted(path for path in self._folder.rglob("*") if path.is_file()):
            status = path.stat()
            if path.name not in self._synced_names.get(path.parent, ()) and random.random() < 0.3:
                path.unlink()
            else:
                synced = min(self._synced_bytes.get(status.st_ino, 0), status.st_size)
                # `randint` draws bits by its range, so one file's would shift the next one's cut.
                share = random.choice((0, random.random()))
                os.truncate(path, synced + round((status.st_size - synced) * share))


class _File(io.FileIO):
    def __init__(self, disk: Disk, descriptor: int, mode: str) -> None:
        super().__init__(descriptor, mode)
        self._disk = disk

    def write(self, data: Any) -> int:
        return self._disk.write(self.fileno(), data)
