"""A live run's last minutes: each tick's orders as bytes, and a snapshot now and then."""

from bisect import bisect_right
from typing import NamedTuple

import msgspec

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.history.course import Course, Forgotten
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.journal import Entry
from tickwork.kernel.plain import pack
from tickwork.kernel.snapshot import Snapshot
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.history import Era
from tickwork.messages.orders import Event, Order, Outcome, RecordedOrder, decode_ref

# Past any of these, the oldest ticks go.
TICKS_MAX, ORDER_BYTES_MAX, ERAS_MAX = 10 * 60 * TICKS_PER_SECOND, 256 * 2**20, 256
# Past either of these, keyframes are thinned out, so that the reach stays and seeks take longer.
KEYFRAME_BYTES_MAX, KEYFRAMES_MAX = 256 * 2**20, 1024
KEYFRAME_TICKS = 64

_unpack = msgspec.msgpack.Decoder(
    tuple[list[RecordedOrder], list[Outcome], list[Event]], ext_hook=decode_ref
).decode


class _Keyframe(NamedTuple):
    position: int
    snapshot: Snapshot
    game: Game
    # What it does not share with the one before.
    size_bytes: int


def _parts(snapshot: Snapshot) -> dict[int, int]:
    """The size of each piece of its memory, by identity."""
    blobs = [*snapshot.records.values(), *(t for s in snapshot.stores.values() for t in s.values())]
    return {id(a): a.nbytes for a in snapshot.arrays()} | {id(blob): len(blob) for blob in blobs}


def _unshared_bytes(snapshot: Snapshot, before: list[_Keyframe]) -> int:
    shared = _parts(before[-1].snapshot) if before else {}
    return sum(size for part, size in _parts(snapshot).items() if part not in shared)


class Kept(Course):
    def __init__(self, simulation: Simulation) -> None:
        """It begins with what a rollback could still reach."""
        super().__init__()
        self._simulation = simulation
        self._keyframes: list[_Keyframe] = []
        # As bytes, they have a known size and give the garbage collector nothing to walk.
        self._ticks: dict[int, bytes] = {}
        self._order_bytes = 0
        oldest = simulation.ring.oldest() or self._snapshot()
        self.last = oldest.tick
        self.eras.append(Era(self.last, oldest.tick, "kept" if oldest.tick else "start"))
        self._add_keyframe(oldest)
        for entry in simulation.world.journal.ticks.since(oldest.tick):
            self._add_tick(entry)

    def ticked(self, entry: Entry) -> None:
        self._add_tick(entry)
        is_heavy = self._order_bytes > ORDER_BYTES_MAX
        is_due = self.last - self._keyframes[-1].position >= KEYFRAME_TICKS
        if is_due or (is_heavy and len(self._keyframes) == 1):
            self._add_keyframe(self._snapshot())
        if is_due or is_heavy:
            self._bound()

    def jumped(self, reason: str) -> int:
        """Returns the last position that is as it was. A run of like jumps counts as one."""
        era = self.eras[-1]
        if len(self.eras) > 1 and era.position == self.last and era.reason == reason:
            self.cut(self.last - 1)
        self._begin_era(reason)
        return self.last - 1

    def rolled_back(self) -> int:
        """Returns the last position that is as it was."""
        era, tick = self.eras[-1], self._simulation.world.tick
        position = era.position + tick - era.tick
        if position < era.position:  # to before anything that is kept
            return self.jumped("rewind")
        self.cut(position)
        return position

    def cut(self, last: int) -> None:
        for position in range(last + 1, self.last + 1):
            self._order_bytes -= len(self._ticks.pop(position, b""))
        while self._keyframes[-1].position > last:
            self._keyframes.pop()
        self.eras = [era for era in self.eras if era.position <= last]
        self.last = last
        self.marks.keep(self.first, last)

    def _begin_era(self, reason: str) -> None:
        self.last += 1
        self.eras.append(Era(self.last, self._simulation.world.tick, reason))
        self._add_keyframe(self._snapshot())
        self._bound()

    def _snapshot(self) -> Snapshot:
        with games_code():
            return self._simulation.world.snapshot()

    def _add_tick(self, entry: Entry) -> None:
        self.last += 1
        if entry.orders or entry.events:
            packed = self._ticks[self.last] = pack((entry.orders, entry.outcomes, entry.events))
            self._order_bytes += len(packed)
            self.marks.note(self.last, entry)

    def _add_keyframe(self, snapshot: Snapshot) -> None:
        size = _unshared_bytes(snapshot, self._keyframes)
        self._keyframes.append(_Keyframe(self.last, snapshot, self._simulation.game, size))

    def _bound(self) -> None:
        while len(self._keyframes) > 1 and (
            self.last - self._keyframes[1].position >= TICKS_MAX
            or self._order_bytes > ORDER_BYTES_MAX
            or len(self.eras) > ERAS_MAX
        ):
            self._forget_oldest()
        while len(self._keyframes) > 2 and self._has_too_many_keyframes():
            if not self._thin():
                self._forget_oldest()

    def _has_too_many_keyframes(self) -> bool:
        size = sum(keyframe.size_bytes for keyframe in self._keyframes)
        return size > KEYFRAME_BYTES_MAX or len(self._keyframes) > KEYFRAMES_MAX

    def _forget_oldest(self) -> None:
        first = self._keyframes[1]
        for position in range(self.first + 1, first.position + 1):
            self._order_bytes -= len(self._ticks.pop(position, b""))
        self._keyframes[:2] = [first._replace(size_bytes=first.snapshot.size_bytes)]
        self.eras = [era for era in self.eras if era.position >= first.position]
        if not self.eras or self.first != first.position:
            self.eras.insert(0, Era(first.position, first.snapshot.tick, "kept"))
        self.marks.keep(first.position + 1, self.last)

    def _thin(self) -> bool:
        """Drop the one that leaves the least gap for its age, so that recent seeks stay short."""
        keyframes, starts = self._keyframes, {era.position for era in self.eras}

        def loss(index: int) -> float:
            before, after = keyframes[index - 1].position, keyframes[index + 1].position
            return (after - before) / (self.last - before + TICKS_MAX / 8)

        spare = [n for n in range(1, len(keyframes) - 1) if keyframes[n].position not in starts]
        if spare:
            del keyframes[index := min(spare, key=loss)]
            size = _unshared_bytes(keyframes[index].snapshot, keyframes[index - 1 : index])
            keyframes[index] = keyframes[index]._replace(size_bytes=size)
        return bool(spare)

    def _index_before(self, position: int) -> int:
        if position < self.first:
            raise Forgotten
        return bisect_right(self._keyframes, position, key=lambda each: each.position) - 1

    def game_at(self, position: int) -> Game:
        return self._keyframes[self._index_before(position)].game

    def keyframe_before(self, position: int) -> int:
        return self._keyframes[self._index_before(position)].position

    def keyframe(self, position: int) -> Snapshot:
        return self._keyframes[self._index_before(position)].snapshot

    def orders(self, position: int) -> list[Order]:
        if position <= self.first:
            raise Forgotten
        return list(self.entry(position).orders)

    def entry(self, position: int) -> Entry:
        if position == self.first:
            return self.keyframe(position).entry
        packed = self._ticks.get(position)
        return Entry(self.tick_at(position), *(_unpack(packed) if packed else ((), (), ())))

    def kept_around(self, position: int) -> tuple[Snapshot, Snapshot] | None:
        index = self._index_before(position - 1)
        before, *later = self._keyframes[index : index + 2]
        if later and self.era_at(later[0].position) is self.era_at(before.position):
            return before.snapshot, later[0].snapshot
        return None
