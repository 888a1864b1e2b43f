"""Tracks and crossfades.

Each tick first lifts every pose off its fields, the topmost first, and then lays them on again.
So a pose always lies on the value at rest: it stacks with others and with the game's own
movement, and leaves nothing behind however often it is interrupted.
"""

from typing import NamedTuple

import numpy as np

from tickwork.kernel.systems.animation.access import Draft, Stored, Targets, groups, spread
from tickwork.kernel.systems.animation.catalog import Catalog
from tickwork.kernel.systems.animation.clock import Clock, settled

# A lane's record in `Animator.pose`: its value at rest, the value that was written, the level and
# weight that made that value, and the level and weight that a fade is coming from.
_REST, _WRITTEN, _LEVEL, _WEIGHT, _NOW, _FROM = 0, 1, 2, 3, slice(2, 4), slice(4, 6)
_WIDTH = 6
_NUMBER = np.dtype("<f8")
_RECORD_BYTES = _WIDTH * _NUMBER.itemsize
_GONE = -1
_AT_REST = np.array([[0.0], [1.0]])


class _Cells(NamedTuple):
    """A cell is one lane of one animator. Those of all clips are worked on together."""

    # Each cell's place in the rows at hand, and its lane's number.
    owners: np.ndarray
    lanes: np.ndarray
    # A column for each cell.
    values: np.ndarray


class Poser:
    """`slots` says whom each animator animates. One call's rows animate distinct entities."""

    def __init__(
        self, animators: Stored, slots: np.ndarray, catalog: Catalog, draft: Draft
    ) -> None:
        self._animators, self._slots, self._catalog, self._draft = animators, slots, catalog, draft
        self._world = animators.world

    def lift(self, rows: np.ndarray) -> None:
        rows = rows[self._animators["posed"][rows] != 0]
        if not len(rows):
            return
        owners, lanes, records = self._held(rows)
        slots = self._slots[rows].take(owners)
        for number, chosen in groups(lanes):
            lane, targets = self._catalog.tracks.lanes[number], Targets(self._world, slots[chosen])
            found = targets.read(lane)
            rest, written, weight = (records[part][chosen] for part in (_REST, _WRITTEN, _WEIGHT))
            # What the game did meanwhile moves a relative track along, and replaces otherwise.
            changed = np.where(weight == 1, rest + (found - written), found)
            targets.write(lane, np.where(found == written, rest, changed), self._draft)

    def lay(self, rows: np.ndarray, clock: Clock) -> None:
        animators = self._animators
        tracked = self._catalog.has_tracks.take(clock.numbers) & clock.running
        rows = rows[(tracked | (animators["posed"] != 0))[rows]]
        if not len(rows):
            return
        plain = rows
        if animators["fade_ticks_left"][rows].any():
            ticks_left = np.maximum(animators["fade_ticks_left"][rows] - 1, 0)
            animators.put(rows, fade_ticks_left=ticks_left)
            plain, fading = rows[ticks_left == 0], rows[ticks_left > 0]
            animators.put(plain, fading=0, fading_time=0, fade_ticks=0)
            if len(fading):
                self._lay_fading(fading, clock)
        if len(plain):
            owners, lanes, wanted = self._wanted(plain, clock)
            records = np.zeros((_WIDTH, len(owners)), _NUMBER)
            records[_NOW] = wanted
            self._write(plain, _Cells(owners, lanes, records), clock.numbers[plain])
            animators.put(
                plain, posed_stride=clock.strides[plain], posed_once=animators["once"][plain]
            )
        if len(done := plain[clock.finished[plain]]):
            animators.put(done, posed=0, pose=b"")

    def _wanted(self, rows: np.ndarray, clock: Clock) -> _Cells:
        tracks = self._catalog.tracks
        return _Cells(*tracks.sample(clock.numbers[rows], clock.time[rows], clock.total[rows]))

    def _lay_fading(self, rows: np.ndarray, clock: Clock) -> None:
        """The clip that is going plays on. A blend that was interrupted stays as it was."""
        animators, catalog = self._animators, self._catalog
        numbers = catalog.numbers(animators["fading"][rows])
        once = animators["posed_once"][rows]
        total = np.where(once, catalog.total_once[numbers], catalog.total[numbers])
        times = animators["fading_time"][rows] + animators["posed_stride"][rows]
        times = settled(times, catalog.period[numbers], total) * (numbers != 0)
        animators.put(rows, fading_time=times)
        going = _Cells(*catalog.tracks.sample(numbers, times, total))
        held, wanted = self._held(rows), self._wanted(rows, clock)
        owners, lanes, (at_held, at_going, at_wanted) = self._united(held, going, wanted)
        records = np.zeros((_WIDTH, len(owners)), _NUMBER)
        now, source = records[_NOW], records[_FROM]
        now[:] = source[:] = _AT_REST
        fresh = clock.fresh[rows][held.owners]
        source[:, at_held] = np.where(fresh, held.values[_NOW], held.values[_FROM])
        source[:, at_going], now[:, at_wanted] = going.values, wanted.values
        ticks = np.maximum(animators["fade_ticks"][rows], 1)
        now += (source - now) * (animators["fade_ticks_left"][rows] / ticks)[owners]
        # A clip's number fits 16 bits.
        kinds = (animators["posed"][rows].astype(np.int64) << 16 | numbers) << 16
        kinds |= clock.numbers[rows]
        self._write(rows, _Cells(owners, lanes, records), kinds)

    def _united(self, *parts: _Cells) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """The owners and lanes of the cells of all parts, and where each part's are among them."""
        by_path = np.argsort([lane.path for lane in self._catalog.tracks.lanes])
        ranks = by_path.argsort()
        keys = [part.owners << 32 | ranks[part.lanes] for part in parts]
        united = np.unique(np.concatenate(keys))
        return united >> 32, by_path[united & 0xFFFFFFFF], [united.searchsorted(k) for k in keys]

    def _write(self, rows: np.ndarray, cells: _Cells, kinds: np.ndarray) -> None:
        """Lay the cells on their fields, and keep them. Rows of one kind have the same lanes."""
        (owners, lanes, records), known = cells, self._catalog.tracks.lanes
        slots = self._slots[rows].take(owners)
        for number, chosen in groups(lanes):
            lane, targets = known[number], Targets(self._world, slots[chosen])
            records[_REST][chosen] = rest = targets.read(lane)
            values = records[_LEVEL][chosen] + records[_WEIGHT][chosen] * rest
            records[_WRITTEN][chosen] = targets.write(lane, values, self._draft)
        counts = np.bincount(owners, minlength=len(rows))
        firsts = counts.cumsum() - counts
        names, poses = np.zeros(len(rows), np.uint32), np.full(len(rows), b"", object)
        for _, chosen in groups(kinds):
            first, count = firsts[chosen][0], counts[chosen][0]
            paths = (known[number].path for number in lanes[first : first + count].tolist())
            names[chosen] = self._world.names.intern(" ".join(paths))
        by_cell = np.ascontiguousarray(records.T)
        for count, chosen in groups(counts):
            if count:
                own = by_cell.take(firsts[chosen][:, None] + np.arange(count), 0)
                poses[chosen] = own.reshape(-1).view(f"V{own[0].nbytes}").astype(object)
        self._animators.put(rows, posed=names, pose=poses)

    def _held(self, rows: np.ndarray) -> _Cells:
        """Without the lanes that the game no longer has. A pose that does not fit is dropped."""
        firsts, counts = np.zeros((2, len(rows)), np.intp)
        known: list[int] = []
        for name, chosen in groups(self._animators["posed"][rows]):
            paths = self._world.names.texts[name].split()
            firsts[chosen], counts[chosen] = len(known), len(paths)
            known += map(self._lane_number, paths)
        poses = self._animators["pose"][rows]
        fits = np.fromiter(map(len, poses), np.intp, len(rows)) == counts * _RECORD_BYTES
        owners, places = spread(firsts, counts * fits)
        lanes = np.array(known, np.intp).take(places)
        records = np.frombuffer(b"".join(poses[fits].tolist()), _NUMBER).reshape(-1, _WIDTH)
        kept = lanes != _GONE if _GONE in known else slice(None)
        return _Cells(owners[kept], lanes[kept], records[kept].T)

    def _lane_number(self, path: str) -> int:
        lanes = self._catalog.lanes_left(path)
        return self._catalog.tracks.lane_number(lanes[0]) if len(lanes) == 1 else _GONE
