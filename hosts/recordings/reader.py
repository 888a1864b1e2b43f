"""Opening a recording: every record is checked and indexed before any of it is used."""

import mmap
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import msgspec

from tickwork.content.origins import FILE_BYTES_MAX
from tickwork.hosts.recordings import records
from tickwork.hosts.recordings.bundles import bundles_in
from tickwork.hosts.recordings.records import CHECKSUM, HASH_BYTES, HEADER, LONG, LONG_HEAD
from tickwork.hosts.saves.container import Damaged, TooNew, check_kind, damaged, decompress
from tickwork.hosts.saves.files import read_file
from tickwork.hosts.saves.save import MALFORMED, Save
from tickwork.kernel.snapshot import SIMULATION_VERSION
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Order
from tickwork.messages.system.files import CAN_MAP

_SHA256_BYTES = 32
# A smaller file is read whole, so that a run which is still writing it cannot cut it from under us.
_MAPPED_BYTES_MIN = 256 * 2**20


class Tick(NamedTuple):
    orders: list[Order]
    # Empty if it was not recorded.
    hash: str


@dataclass
class Stretch:
    """One segment. A position counts the ticks of the whole recording, from 0."""

    segment: records.Segment
    start: int
    # Where each tick's record lies, and each keyframe's, by the position that it is the world at.
    ticks: "array[int]" = field(default_factory=lambda: array("q"))
    keyframes: dict[int, int] = field(default_factory=dict)
    fault: records.Fault | None = None
    note: bytes = b""

    @property
    def end(self) -> int:
        return self.start + len(self.ticks)


class _CutShort(Exception):
    pass


class Recording:
    def __init__(
        self,
        path: Path,
        blob_folder: Path | None = None,
        until_damage: bool = False,
        size: int = -1,
    ) -> None:
        """`until_damage` takes any bad record for the end, and `size` reads only so many bytes."""
        self.path, self._blob_folder = path, blob_folder
        self._data = _mapped(path)[: None if size < 0 else size]
        self.stretches: list[Stretch] = []
        # Hash to where its record lies.
        self.blobs: dict[str, int] = {}
        # Whether its run ended in order, and whether `until_damage` cut it short.
        self.closed = self.is_damaged = False
        try:
            self.whole_bytes = self._read_header()
            self._index(until_damage)
        except (Damaged, *MALFORMED) as cause:
            raise damaged(path, cause) from None

    @property
    def length(self) -> int:
        return self.stretches[-1].end

    def tail(self) -> bytes:
        """As `Writer.tail` was when the file had this size."""
        return self._data[-records.TAIL_BYTES :].tobytes()

    def cut_at(self, stretch: Stretch, position: int) -> memoryview:
        """The file as it was just after the tick that led to `position` in that stretch."""
        return self._data[: self._end_of(stretch.ticks[position - stretch.start - 1])]

    def stretch_at(self, position: int) -> Stretch:
        """The last to hold `position`, since a jump takes no ticks."""
        return next(each for each in reversed(self.stretches) if each.start <= position)

    def tick(self, stretch: Stretch, position: int) -> Tick:
        """The tick that leads on from `position`."""
        tag, payload, _ = self._record(stretch.ticks[position - stretch.start])
        hash_bytes = HASH_BYTES if tag == records.TICK else 0
        try:
            orders = records.unpack_orders(payload[hash_bytes:], stretch.segment.controls)
        except MALFORMED as cause:
            raise damaged(self.path, cause) from None
        return Tick(orders, payload[:hash_bytes].hex())

    def keyframe(self, stretch: Stretch, position: int) -> Save:
        return Save.decode(self._record(stretch.keyframes[position])[1].tobytes(), self.path)

    def files(self, stretch: Stretch) -> dict[str, bytes]:
        try:
            return {path: self._blob(digest) for path, digest in stretch.segment.files.items()}
        except Damaged as cause:
            raise damaged(self.path, cause) from None

    @cached_property
    def _bundled(self) -> dict[str, bytes]:
        found = bundles_in(self._blob_folder) if self._blob_folder else ()
        return {digest: data for _, blobs in found for digest, data in blobs.items()}

    def _blob(self, digest: str) -> bytes:
        if digest in self.blobs:
            data = decompress(self._record(self.blobs[digest])[1][_SHA256_BYTES:], FILE_BYTES_MAX)
        elif digest in self._bundled:
            data = self._bundled[digest]
        elif self._blob_folder and digest.isalnum():
            data = read_file(self._blob_folder / digest)
        else:
            raise Damaged("one of its game's files is missing")
        if sha256(data).hexdigest() != digest:
            raise Damaged("one of its game's files fails its hash")
        return data

    def _read_header(self) -> int:
        data, size = self._data, HEADER.size + CHECKSUM.size
        check_kind(data, "recording", self.path)
        if len(data) < size:
            raise Damaged(f"it is cut short at byte {len(data)}")
        if crc32(data[: HEADER.size]) != CHECKSUM.unpack_from(data, HEADER.size)[0]:
            raise Damaged("its header fails its checksum")
        _, version, self.simulation, self.full = HEADER.unpack_from(data)
        if version > records.VERSION:
            raise TooNew(self.path, "the recording", version, records.VERSION)
        return size

    def _index(self, until_damage: bool) -> None:
        # A segment counts only once its keyframe has come.
        opened: records.Segment | None = None
        for tag, payload, at, end in self._records(until_damage):
            stretch = self.stretches[-1] if self.stretches and opened is None else None
            if tag not in records.TAGS:  # a later release's, which readers can do without
                continue
            if tag == records.BLOB:
                self.blobs[payload[:_SHA256_BYTES].hex()] = at
            elif tag == records.SEGMENT:
                opened = msgspec.msgpack.decode(payload, type=records.Segment)
            elif tag == records.KEYFRAME and opened is not None:
                start = self.length if self.stretches else 0
                self.stretches.append(Stretch(opened, start, keyframes={start: at}))
                opened = None
            elif stretch is None:
                raise Damaged(f"the record at byte {at} is outside any segment")
            else:
                self._add(stretch, tag, payload, at)
            self.closed = tag == records.END
            if opened is None and not self.closed:
                self.whole_bytes = end
        if not self.stretches:
            raise Damaged(f"it is cut short at byte {len(self._data)}, before its first tick")

    def _add(self, stretch: Stretch, tag: int, payload: memoryview, at: int) -> None:
        if tag in (records.TICK, records.UNHASHED_TICK):
            stretch.ticks.append(at)
            stretch.fault = None
        elif tag == records.KEYFRAME:
            stretch.keyframes[stretch.end] = at
        elif tag == records.FILES:
            stretch.segment.files |= msgspec.msgpack.decode(payload, type=dict[str, str])
        elif tag == records.FAULT and self.simulation == SIMULATION_VERSION:
            stretch.fault = records.unpack_fault(payload)
        elif tag == records.NOTE:
            stretch.note = payload.tobytes()

    def _records(self, until_damage: bool) -> Iterator[tuple[int, memoryview, int, int]]:
        data, at = self._data, self.whole_bytes
        while at < len(data):
            try:
                tag, payload, end = self._record(at, check=True)
            except (Damaged, _CutShort) as failure:
                self.is_damaged = not self._is_crash(at, isinstance(failure, _CutShort))
                if until_damage or not self.is_damaged:
                    return
                raise Damaged(f"the record at byte {at} fails its checksum") from None
            yield tag, payload, at, end
            at = end

    def _is_crash(self, at: int, runs_past_end: bool) -> bool:
        """Whether a bad record is where the writing stopped, rather than damage done since."""
        rest = self._data[at:].tobytes()
        # One changed byte in the closing record itself must not pass for a cut.
        tail = self._data[-len(records.ENDING) :]
        if sum(a != b for a, b in zip(tail, records.ENDING, strict=False)) <= 1:
            return False
        if runs_past_end:
            return True
        # After a power cut, a file may end in zeros where bytes had yet to reach the disk.
        written = rest.rstrip(b"\0")
        return len(written) < len(rest) and at + len(written) < self._end_of(at)

    def _end_of(self, at: int) -> int:
        if self._data[at] & LONG:
            length: int = LONG_HEAD.unpack_from(self._data, at)[1]
            return at + LONG_HEAD.size + length + 2 * CHECKSUM.size
        return at + 2 + self._data[at + 1] + CHECKSUM.size

    def _record(self, at: int, check: bool = False) -> tuple[int, memoryview, int]:
        data, tag = self._data, self._data[at]
        start = at + (LONG_HEAD.size + CHECKSUM.size if tag & LONG else 2)
        if start > len(data):
            raise _CutShort
        if check and tag & LONG:
            self._check(at, start - CHECKSUM.size)
        end = self._end_of(at)
        if end > len(data):
            raise _CutShort
        if check:
            self._check(at, end - CHECKSUM.size)
        return tag & ~LONG, data[start : end - CHECKSUM.size], end

    def _check(self, start: int, end: int) -> None:
        if crc32(self._data[start:end]) != CHECKSUM.unpack_from(self._data, end)[0]:
            raise Damaged


def _mapped(path: Path) -> memoryview:
    try:
        if not path.is_file():
            raise ContentError(f"{path}: there is no such file")
        with path.open("rb") as file:
            if path.stat().st_size < _MAPPED_BYTES_MIN or not CAN_MAP:
                return memoryview(file.read())
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError as error:
        raise ContentError(f"{path}: {error.strerror}") from None
