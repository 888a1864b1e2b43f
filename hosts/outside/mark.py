"""How far a follower has got, kept where its replacement finds it."""

import os
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tickwork.messages.system.files import open_file, read_at, write_at
from tickwork.messages.system.locks import lock, unlock

_LAYOUT = struct.Struct("<QQ")


class Mark:
    """`next` is the first event not dealt with, and `failures` how often that one has raised."""

    def __init__(self, path: Path) -> None:
        # On another machine there is no such folder, and only the kernel's own count holds.
        if path.parent.is_dir():
            self._file = open_file(path, os.O_RDWR | os.O_CREAT, 0o600)
        else:
            with tempfile.TemporaryFile() as file:
                self._file = os.dup(file.fileno())
        self.next = self.failures = 0

    @contextmanager
    def held(self) -> Iterator[None]:
        """In a swap two instances live at once, and must not both take one event."""
        lock(self._file)
        try:
            data = read_at(self._file, _LAYOUT.size, 0).ljust(_LAYOUT.size, b"\0")
            self.next, self.failures = _LAYOUT.unpack(data)
            yield
        finally:
            unlock(self._file)

    def set(self, next: int, failures: int = 0) -> None:
        self.next, self.failures = next, failures
        write_at(self._file, _LAYOUT.pack(next, failures), 0)

    def close(self) -> None:
        os.close(self._file)
