"""The recent snapshots of a world, for rolling it back in place."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from sys import getrefcount
from typing import NamedTuple

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.journal import Entry, Journal
from tickwork.kernel.leases import UNSHARED
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.world import World

# Below this, the allocator's own free lists do better than ours.
_RECYCLED_BYTES_MIN = 2048
_STORE_ENTRY_BYTES, _LARGE_TABLE_BYTES = 100, 1024


class _Memory(np.ndarray):
    """Bytes that a ring allocated, as against those of a snapshot that came from elsewhere."""


class _Spares:
    """The memory of dropped snapshots, by size in bytes."""

    def __init__(self) -> None:
        self._free: dict[int, list[_Memory]] = {}
        self.copied_bytes = 0

    def copy(self, array: np.ndarray) -> np.ndarray:
        self.copied_bytes += array.nbytes
        if array.nbytes < _RECYCLED_BYTES_MIN or array.dtype.hasobject:
            return array.copy()
        # In eighths of a power of two, so that a table whose size wavers keeps to one size.
        step = 1 << array.nbytes.bit_length() - 4
        size = -(-array.nbytes // step) * step
        if free := self._free.get(size):
            memory = free.pop()
        else:
            memory = _Memory(size, np.uint8)
            self._give_one_back()
        copy = np.ndarray(array.shape, array.dtype, memory)
        copy[...] = array
        return copy

    def _give_one_back(self) -> None:
        """Or sizes that the world has outgrown would stay for ever."""
        fullest = max(self._free.values(), key=len, default=[])
        if len(fullest) > 2:
            fullest.pop()

    def keep(self, memories: list[_Memory]) -> None:
        """Take those that no snapshot, frame or game still looks at."""
        for memory, references in zip(memories, list(map(getrefcount, memories)), strict=True):
            if references == UNSHARED:
                self._free.setdefault(len(memory), []).append(memory)


class _Kept(NamedTuple):
    snapshot: Snapshot
    # What it does not share with the one before.
    size_bytes: int
    origin: Entry


class SnapshotRing:
    """Keeps up to `capacity` snapshots, and fewer if they would pass `bytes_max`.

    Once it is full, a new snapshot takes the memory of the oldest.
    """

    def __init__(self, world: World, capacity: int, bytes_max: int = 2**62) -> None:
        if capacity < 1:
            raise WorldError(f"a ring needs room for at least one snapshot, not {capacity}")
        self._world, self._capacity, self._bytes_max = world, capacity, bytes_max
        self._spares = _Spares()
        self._kept: deque[_Kept] = deque()
        self._kept_bytes = 0

    def __len__(self) -> int:
        return len(self._kept)

    def take(self) -> None:
        """Keep the world as it stands between two ticks."""
        self._spares.copied_bytes = 0
        snapshot = self._world.snapshot(self._spares.copy)
        size = self._spares.copied_bytes + sum(map(len, snapshot.records.values()))
        size += sum(map(len, snapshot.stores.values())) * _STORE_ENTRY_BYTES
        while self._kept and not self._is_past(self._kept[-1], snapshot.tick - 1):
            self._drop(-1)
        size += self._large_tables_bytes(snapshot) if snapshot.stores else 0
        self._kept.append(_Kept(snapshot, size, self._world.journal.origin))
        self._kept_bytes += size
        while len(self) > self._capacity or (self._kept_bytes > self._bytes_max and len(self) > 1):
            self._drop(0)

    def _large_tables_bytes(self, snapshot: Snapshot) -> int:
        """Those that the snapshot before does not have. Looking through small ones costs more."""
        before = self._kept[-1].snapshot.stores if self._kept else {}
        new: dict[int, bytes] = {}
        for name, tables in snapshot.stores.items():
            old = before.get(name, {})
            if self._world.stores[name].size_bytes > len(tables) * _LARGE_TABLE_BYTES:
                new |= {id(data): data for key, data in tables.items() if old.get(key) is not data}
        return sum(map(len, new.values()))

    def oldest(self) -> Snapshot | None:
        """The earliest snapshot from which the journal leads to the present."""
        ticks = self._world.journal.ticks
        past = (kept.snapshot for kept in self._kept if self._is_past(kept, ticks.end))
        return next((snapshot for snapshot in past if snapshot.tick >= ticks.start), None)

    def rollback(self, tick: int) -> None:
        """Put the world back as it was after `tick`, and cut the journal and its cursors to there.

        A tick between two snapshots is made again from the earlier one and the journal.
        """
        world, journal = self._world, self._world.journal
        base, entries = self._way_to(tick)
        # What is made again is not news to the journal's readers.
        world.journal = Journal()
        try:
            world.restore(base)
            for entry in entries:
                world.step(entry.orders)
            event_count = world.journal.events.end
        finally:
            world.journal = journal
        origin = journal.origin
        journal.return_to(entries[-1] if entries else base.entry, event_count)
        journal.origin = origin  # the same course, though it may go back beyond the journal
        while self._kept[-1].snapshot is not base:
            self._drop(-1)

    @contextmanager
    def visiting(self, tick: int) -> Iterator[None]:
        """The world is as it was after `tick` within the block, and nothing is cut."""
        base, entries = self._way_to(tick)
        with self._world.preview():
            self._world.restore(base)
            for entry in entries:
                self._world.step(entry.orders)
            yield

    def _way_to(self, tick: int) -> tuple[Snapshot, list[Entry]]:
        ticks = self._world.journal.ticks
        base = next((k.snapshot for k in reversed(self._kept) if self._is_past(k, tick)), None)
        if base is None or tick > ticks.end or base.tick < min(tick, ticks.start):
            oldest = self.oldest()
            held = f"ticks {oldest.tick} to {ticks.end}" if oldest else "nothing"
            raise WorldError(f"cannot roll back to tick {tick}: the ring holds {held}")
        return base, ticks.since(base.tick)[: tick - base.tick]

    def _is_past(self, kept: _Kept, tick: int) -> bool:
        """Whether it is of `tick` or before, and not of a course that a restore has left."""
        journal, entry = self._world.journal, kept.snapshot.entry
        back, records = journal.ticks.end - entry.tick, journal.ticks.records
        if entry.tick > tick or back < 0:
            return False
        if back < len(records):
            return records[-1 - back] is entry
        return journal.origin is entry or journal.origin is kept.origin

    def _drop(self, end: int) -> None:
        snapshot, size, _ = self._kept.pop() if end else self._kept.popleft()
        self._kept_bytes -= size
        memories = [a.base for a in snapshot.arrays() if type(a.base) is _Memory]
        del snapshot
        self._spares.keep(memories)
