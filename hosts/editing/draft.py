"""A level's unsaved edits on the disk: the file that they began from, and each move since."""

import os
import struct
import zlib
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from time import strftime

import msgspec
from msgspec import Struct

from tickwork.content.user_files import game_folder, make_folders
from tickwork.hosts.editing.history import Move
from tickwork.hosts.editing.subject import Refused
from tickwork.messages.system.files import sync_file, sync_path
from tickwork.messages.system.locks import lock

# Before each entry: its length and its checksum.
_FRAME = struct.Struct("<II")


class Began(Struct, tag=True, array_like=True):
    data: bytes


class Clean(Struct, tag=True, array_like=True):
    """The document was as its file is. Both are digests: of its canonical form, and of the file."""

    canonical: str
    on_disk: str
    run: str


Entry = Began | Clean | Move


class Draft:
    """It stays locked until it is closed, so one run at a time edits a level."""

    def __init__(self, game_name: str, place: str) -> None:
        digest = sha256(os.fsencode(place)).hexdigest()[:16]
        self.path = game_folder(game_name) / "edits" / f"{digest}.edits"
        try:
            make_folders(self.path.parent)
            self._file = self.path.open("a+b", buffering=0)
            sync_path(self.path.parent)
        except OSError as error:
            raise self._unwritable(error) from None
        try:
            lock(self._file.fileno(), wait=False)
        except BlockingIOError:
            self._file.close()
            raise Refused(f"{place}: another run is editing it. Close it there first.") from None

    def entries(self) -> Iterator[Entry]:
        """A last one that a crash cut short was never acknowledged, and is dropped."""
        data, at = self.path.read_bytes(), 0
        while at + _FRAME.size <= len(data):
            size, checksum = _FRAME.unpack_from(data, at)
            body = data[at + _FRAME.size : at + _FRAME.size + size]
            if not size or len(body) < size or zlib.crc32(body) != checksum:
                if at + _FRAME.size + size < len(data):
                    self.keep_copy()
                break
            yield msgspec.msgpack.decode(body, type=Entry)
            at += _FRAME.size + size
        self._file.truncate(at)

    def append(self, *entries: Entry) -> None:
        """They are on the disk when this returns, or else none is."""
        bodies = map(msgspec.msgpack.encode, entries)
        data = memoryview(b"".join(_FRAME.pack(len(b), zlib.crc32(b)) + b for b in bodies))
        size = self._file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[self._file.write(data) :]
            sync_file(self._file.fileno())
        except OSError as error:
            self._file.truncate(size)
            raise self._unwritable(error) from None

    def clear(self) -> None:
        self._file.truncate(0)

    def keep_copy(self) -> Path:
        copy = self.path.with_suffix(strftime(".%Y%m%d-%H%M%S.kept"))
        copy.write_bytes(self.path.read_bytes())
        return copy

    def close(self) -> None:
        self._file.close()

    def _unwritable(self, error: OSError) -> Refused:
        return Refused(f"{self.path}: edits cannot be kept there: {error.strerror}")
