"""Writing a recording. Each record goes to the system as it is made, so a crash loses none."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING

from tickwork.content.files import Content
from tickwork.hosts.recordings import records
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.container import compress
from tickwork.kernel.journal import JOURNAL_TICKS
from tickwork.kernel.snapshot import SIMULATION_VERSION
from tickwork.messages.orders import Order
from tickwork.messages.system import files
from tickwork.messages.system.locks import lock

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game

_SOURCES = ("input", "autopilot")


class Writer:
    """Raises `OSError` where the disk fails it."""

    def __init__(
        self,
        path: Path,
        full: bool = False,
        keep_blobs: Callable[[dict[str, bytes]], None] | None = None,
        continued: Recording | None = None,
    ) -> None:
        """`keep_blobs` takes the game's files instead. `continued` is what the file holds."""
        self.path, self.full, self._keep_blobs = path, full, keep_blobs
        if continued:
            self.full = continued.full
        self._file = files.open_file(path, os.O_RDWR | os.O_CREAT | os.O_APPEND)
        self.size = 0
        self._blobs: dict[str, int] = {}
        self._numbers: dict[records.Control, int] = {}
        # How many of the game's files the segment lists, and where it last did so.
        self._file_count = self._files_at = 0
        # Where each recent tick's record begins, for a rollback to cut at.
        self._marks: deque[int] = deque(maxlen=JOURNAL_TICKS)
        try:
            self._lock()
            self._truncate(continued.whole_bytes if continued else 0)
            if continued:
                self._blobs = {d: at for d, at in continued.blobs.items() if at < self.size}
                self._number(continued.stretches[-1].segment.controls)
            else:
                self._write(records.header(SIMULATION_VERSION, full))
        except OSError:
            self.abandon()
            raise

    def segment(self, reason: str, game: "Game", services: list[str], keyframe: bytes) -> None:
        assert game.file
        content, entry = game.content, game.file.name
        every = product(_SOURCES, range(game.players), game.controls)
        controls = list(islice(every, records.CONTROLS_MAX))
        content.read(entry)
        segment = records.Segment(reason, entry, self._write_blobs(content), services, controls)
        self.record(records.SEGMENT, records.pack(segment))
        self.record(records.KEYFRAME, keyframe)
        self._number(controls)
        self._marks.clear()

    def tick(self, orders: Sequence[Order], state_hash: str, content: Content) -> None:
        if len(content.hashes) != self._file_count:  # the game read a file in mid-run
            self.record(records.FILES, records.pack(self._write_blobs(content)))
        self._marks.append(self.size)
        payload = records.pack_orders(orders, self._numbers)
        tag = records.TICK if state_hash else records.UNHASHED_TICK
        self._write(records.frame(tag, bytes.fromhex(state_hash) + payload))

    def fault(self, fault: records.Fault, content: Content) -> None:
        self.record(records.FILES, records.pack(self._write_blobs(content)))
        self.record(records.FAULT, records.pack(fault))

    def cut(self, ticks: int) -> None:
        """Take back the last `ticks` ticks, and all that was written since they began."""
        size = self.size
        for _ in range(ticks):
            size = self._marks.pop()
        self._truncate(size)
        self._blobs = {digest: at for digest, at in self._blobs.items() if at < size}
        self._file_count = -1 if self._files_at >= size else self._file_count

    def record(self, tag: int, payload: bytes) -> None:
        if tag == records.FILES:
            self._files_at = self.size
        self._write(records.frame(tag, payload))

    def tail(self) -> bytes:
        return files.read_at(self._file, records.TAIL_BYTES, self.size - records.TAIL_BYTES)

    def close(self) -> None:
        try:
            self._write(records.ENDING)
            files.sync_file(self._file)
        finally:
            self.abandon()

    def abandon(self) -> None:
        """Stop writing, and leave the file as a crash would."""
        if self._file >= 0:
            os.close(self._file)
            self._file = -1

    def _lock(self) -> None:
        try:
            lock(self._file, wait=False)
        except BlockingIOError as error:
            raise OSError(error.errno, "another run is recording to it") from None

    def _number(self, controls: list[records.Control]) -> None:
        self._numbers = {control: number for number, control in enumerate(controls)}

    def _write_blobs(self, content: Content) -> dict[str, str]:
        """Returns the files that it saw: a level's thread may pin another meanwhile."""
        hashes = dict(content.hashes)
        digests = (digest for digest in hashes.values() if digest not in self._blobs)
        new = {digest: content.blobs[digest] for digest in digests}
        if self._keep_blobs:
            self._keep_blobs(new)
        for digest, data in new.items():
            self._blobs[digest] = self.size
            if not self._keep_blobs:
                self.record(records.BLOB, bytes.fromhex(digest) + compress(data))
        self._file_count = len(hashes)
        return hashes

    def _truncate(self, size: int) -> None:
        os.ftruncate(self._file, size)
        self.size = size

    def _write(self, data: bytes) -> None:
        written = os.write(self._file, data)
        while written < len(data):
            written += os.write(self._file, memoryview(data)[written:])
        self.size += written
