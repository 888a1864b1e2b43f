"""Tracks and crossfades.

Each tick first lifts every pose off its fields, the topmost first, and then lays them on again.
So a pose always lies on the value at rest: it stacks with others and with the game's own
movement, and leaves nothing behind however often it is interrupted.
"""

import numpy as np

from tickwork.content.animations.clips import Clip
from tickwork.content.animations.lanes import Lane
from tickwork.kernel.systems.animation.access import Draft, Stored, Targets, groups
from tickwork.kernel.systems.animation.catalog import Catalog
from tickwork.kernel.systems.animation.clock import Clock, settled

# A lane's record in `Animator.pose`: its value at rest, the value that was written, the level and
# weight that made that value, and the level and weight that a fade is coming from.
_REST, _WRITTEN, _WEIGHT, _NOW, _FROM = 0, 1, 3, slice(2, 4), slice(4, 6)
_WIDTH = 6
_NUMBER = np.dtype("<f8")
_AT_REST = np.array([[0.0], [1.0]])


class Poser:
    """`slots` says whom each animator animates. One call's rows animate distinct entities."""

    def __init__(
        self, animators: Stored, slots: np.ndarray, catalog: Catalog, draft: Draft
    ) -> None:
        self._animators, self._slots, self._catalog, self._draft = animators, slots, catalog, draft
        self._world = animators.world

    def lift(self, rows: np.ndarray) -> None:
        posed = self._animators["posed"]
        rows = rows[posed[rows] != 0]
        for name, chosen in groups(posed[rows]):
            targets = Targets(self._world, self._slots[rows[chosen]])
            for lane, record in self._records(name, rows[chosen]).items():
                found, rest, written = targets.read(lane), record[_REST], record[_WRITTEN]
                # What the game did meanwhile moves a relative track along, and replaces otherwise.
                changed = np.where(record[_WEIGHT] == 1, rest + (found - written), found)
                targets.write(lane, np.where(found == written, rest, changed), self._draft)

    def lay(self, rows: np.ndarray, clock: Clock) -> None:
        animators, catalog = self._animators, self._catalog
        tracked = catalog.has_tracks.take(clock.numbers) & clock.running
        rows = rows[(tracked | (animators["posed"] != 0))[rows]]
        if not len(rows):
            return
        ticks_left = np.maximum(animators["fade_ticks_left"][rows] - 1, 0)
        animators.put(rows, fade_ticks_left=ticks_left)
        animators.put(rows[ticks_left == 0], fading=0, fading_time=0, fade_ticks=0)
        # For a fade, which lanes were held and which clip is going. Each number fits 16 bits.
        fades = (
            1 << 32 | catalog.numbers(animators["fading"][rows]) << 16 | animators["posed"][rows]
        )
        for key, chosen in groups(clock.numbers[rows] << 33 | fades * (ticks_left > 0)):
            self._lay_alike(rows[chosen], clock, is_fading=bool(key >> 32 & 1))
        done = rows[clock.finished[rows] & (ticks_left == 0)]
        if len(done):
            animators.put(done, posed=0, pose=b"")

    def _lay_alike(self, rows: np.ndarray, clock: Clock, is_fading: bool) -> None:
        animators = self._animators
        clip = self._catalog.clips[clock.numbers[rows[0]]]
        wanted = _sample(clip, clock.time[rows], clock.total[rows])
        sources = self._fade_sources(rows, clock) if is_fading else {}
        lanes = sorted(wanted.keys() | sources.keys(), key=lambda lane: lane.path)
        ticks = np.maximum(animators["fade_ticks"][rows], 1)
        share_left = animators["fade_ticks_left"][rows] / ticks
        targets = Targets(self._world, self._slots[rows])
        records = np.zeros((len(lanes), _WIDTH, len(rows)), _NUMBER)
        for lane, record in zip(lanes, records, strict=True):
            record[_NOW] = wanted.get(lane, _AT_REST)
            if is_fading:
                record[_FROM] = sources.get(lane, _AT_REST)
                record[_NOW] += (record[_FROM] - record[_NOW]) * share_left
            record[_REST] = targets.read(lane)
            level, weight = record[_NOW]
            record[_WRITTEN] = targets.write(lane, level + weight * record[_REST], self._draft)
        name = self._world.names.intern(" ".join(lane.path for lane in lanes))
        animators.put(rows, posed=name, pose=_packed(records) if lanes else b"")

    def _fade_sources(self, rows: np.ndarray, clock: Clock) -> dict[Lane, np.ndarray]:
        """The clip that is going plays on. A blend that was interrupted stays as it was."""
        animators, catalog = self._animators, self._catalog
        sources = {
            lane: np.where(clock.fresh[rows], record[_NOW], record[_FROM])
            for lane, record in self._records(animators["posed"][rows[0]], rows).items()
        }
        numbers = catalog.numbers(animators["fading"][rows])
        if numbers[0]:
            total = catalog.total[numbers]
            times = animators["fading_time"][rows] + clock.strides[rows]
            times = settled(times, catalog.period[numbers], total)
            animators.put(rows, fading_time=times)
            sources |= _sample(catalog.clips[numbers[0]], times, total)
        return sources

    def _records(self, name: int, rows: np.ndarray) -> dict[Lane, np.ndarray]:
        """Without the lanes that the game no longer has. A pose that does not fit is dropped."""
        paths = self._world.names.texts[name].split()
        data = b"".join(self._animators["pose"][rows].tolist())
        if len(data) != len(rows) * len(paths) * _WIDTH * _NUMBER.itemsize:
            return {}
        records = np.frombuffer(data, _NUMBER).reshape(len(rows), len(paths), _WIDTH)
        return {
            lanes[0]: record
            for path, record in zip(paths, records.transpose(1, 2, 0), strict=True)
            if len(lanes := self._catalog.lanes_left(path)) == 1
        }


def _sample(clip: Clip, times: np.ndarray, total: np.ndarray) -> dict[Lane, np.ndarray]:
    # The very end belongs to the pass that it closes.
    at_end = times == total
    phases = (times - at_end) % clip.period + at_end
    phases = np.where(phases > clip.length, clip.period - phases, phases)
    return {lane: track.sample(phases) for lane, track in clip.tracks.items()}


def _packed(records: np.ndarray) -> np.ndarray:
    """A `bytes` for each animator."""
    by_row = np.ascontiguousarray(records.transpose(2, 0, 1)).reshape(records.shape[2], -1)
    return by_row.view(f"V{by_row[0].nbytes}")[:, 0].astype(object)
