"""A trace on disk, in Chrome's JSON array format with one event a line.

Any process may add to it. The format lets the closing bracket be missing, and gzip lets members
follow one another, so the file opens however the run ended.
"""

import gzip
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from tickwork.messages.errors import ContentError
from tickwork.messages.spans import Notes, Span
from tickwork.messages.system.files import open_file, replace
from tickwork.messages.system.locks import lock

# A file this large is set aside, in place of the last that was. Gzip makes it about a tenth.
PLAIN_BYTES_MAX, GZIP_BYTES_MAX = 128 * 2**20, 12 * 2**20
_OPENING = b'[{"name":"tickwork","ph":"M","pid":0,"tid":0,"args":{}}'
_PHASES = {"span": "X", "mark": "i", "counter": "C", "from": "s", "to": "f"}


class Event(Struct, omit_defaults=True, gc=False):
    """With the format's own names. Times are in microseconds."""

    name: str
    ph: str
    pid: int
    tid: int
    cat: str = ""
    ts: float = -1.0
    dur: float = -1.0
    args: Notes | None = None
    id: int = 0
    # "e" ties the end of an arrow to the span around it.
    bp: str = ""


def event_of(span: Span, pid: int, tid: int, offset_ns: int) -> Event:
    shape, began_ns = span.shape, span.began_ns
    spent_us = max(span.ended_ns - began_ns, 0) / 1e3 if shape == "span" else -1.0
    at_us, binding = (began_ns + offset_ns) / 1e3, "e" if shape == "to" else ""
    return Event(
        span.name, _PHASES[shape], pid, tid, span.category, at_us, spent_us, span.notes,
        span.arrow, binding,
    )  # fmt: skip


class TraceFile:
    def __init__(self, path: Path) -> None:
        self.path, self._is_packed = path, path.suffix.lower() == ".gz"
        stem, dot, suffixes = path.name.partition(".json")
        self.earlier = path.with_name(
            f"{stem}.earlier{dot}{suffixes}" if dot else f"earlier.{stem}"
        )
        self.bytes_max = GZIP_BYTES_MAX if self._is_packed else PLAIN_BYTES_MAX
        self._encoder = msgspec.json.Encoder()

    def begin(self) -> None:
        """Take the place of an older trace, and of nothing else."""
        try:
            for path in (self.path, self.earlier):
                if path.exists() and not (path.is_file() and self._is_ours(path)):
                    raise ContentError(
                        f"{path}: it is there, and is not a trace. Name another file."
                    )
            self.earlier.unlink(missing_ok=True)
            self.path.write_bytes(self._packed(_OPENING))
        except OSError as error:
            raise ContentError(f"{self.path}: cannot write a trace: {error.strerror}") from None

    def add(self, events: list[Event]) -> None:
        """Raises `OSError`, and then leaves the file as it was."""
        lines = self._encoder.encode_lines(events)
        self._append(self._packed(b",\n" + lines[:-1].replace(b"\n", b",\n")), may_turn=True)

    def finish(self) -> None:
        with suppress(OSError):
            self._append(self._packed(b"]\n"), may_turn=False)

    def events(self) -> Iterator[Event]:
        """Those of each thread come in the order that they ended."""
        decode = msgspec.json.Decoder(Event).decode
        for path in filter(Path.exists, (self.earlier, self.path)):
            with suppress(EOFError, zlib.error, gzip.BadGzipFile), self._opened(path) as lines:
                yield from _decoded(lines, decode)

    def _append(self, data: bytes, may_turn: bool) -> None:
        while True:
            with FileIO(self.path, "a", opener=open_file) as file:
                lock(file.fileno())
                status = os.fstat(file.fileno())
                if not (self.path.exists() and os.path.samestat(status, self.path.stat())):
                    continue  # another process has just set it aside
                if status.st_size < self.bytes_max or not may_turn:
                    opening = b"" if status.st_size else self._packed(_OPENING)
                    return _write_whole(file, opening + data, status.st_size)
                _write_whole(file, self._packed(b"]\n"), status.st_size)
                replace(self.path, self.earlier)

    def _packed(self, data: bytes) -> bytes:
        return gzip.compress(data, compresslevel=1) if self._is_packed else data

    def _opened(self, path: Path) -> Any:
        return gzip.open(path) if self._is_packed else path.open("rb")

    def _is_ours(self, path: Path) -> bool:
        with suppress(EOFError, zlib.error, gzip.BadGzipFile), self._opened(path) as file:
            return _OPENING.startswith(file.read(len(_OPENING)))
        return False


def _decoded(lines: Iterable[bytes], decode: Any) -> Iterator[Event]:
    for line in lines:
        try:
            yield decode(line.strip(b"[],\n"))
        except msgspec.DecodeError:  # a write that a kill cut short
            continue


def _write_whole(file: FileIO, data: bytes, size: int) -> None:
    try:
        while data:
            data = data[file.write(data) :]
    except OSError:
        file.truncate(size)
        raise
