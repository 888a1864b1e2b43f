"""Moving every animator on by a tick, and the events that it meets on the way."""

from collections.abc import Iterator

import numpy as np

from tickwork.content.animations.clips import ENDLESS, FLICKS_PER_TICK, Clip
from tickwork.kernel.systems.animation.access import Stored, bounded
from tickwork.kernel.systems.animation.catalog import Catalog
from tickwork.kernel.systems.animation.components import END_EVENT, SPEED_MAX


def settled(times: np.ndarray, period: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Wrapped into the cycle of an endless clip, or held within the ends of any other."""
    outside = ((times < 0) | (times >= period)).nonzero()[0]
    if not len(outside):
        return times.copy()
    times, beyond, total = times.copy(), times[outside], total[outside]
    within = np.minimum(np.maximum(beyond, 0), total)
    times[outside] = np.where(total == ENDLESS, beyond % period[outside], within)
    return times


class Clock:
    """Each array has an element for each animator."""

    def __init__(self, animators: Stored, catalog: Catalog) -> None:
        self._animators, self._catalog = animators, catalog
        self.numbers = numbers = catalog.numbers(animators["playing"])
        self.period, self.total = catalog.period.take(numbers), catalog.total.take(numbers)
        if np.count_nonzero(once := animators["once"]):
            self.total[once] = catalog.total_once.take(numbers[once])
        has_end = self.total != ENDLESS
        # A clip that was gone or had an end may be endless after a reload.
        self.running = ~(animators["finished"] & has_end)
        self.fresh = animators["began"] == animators.world.tick
        speed = bounded(animators["speed"], -SPEED_MAX, SPEED_MAX)
        self.strides = np.rint(speed * FLICKS_PER_TICK).astype(np.int64)
        # The clip may have been shortened since the last tick.
        self._before = settled(animators["time"], self.period, self.total)
        self._after = self._before + self.strides * (self.running & ~self.fresh)
        is_past = np.where(self.strides < 0, self._after < 0, self._after >= self.total)
        self._ending = self.running & has_end & (is_past | (numbers == 0))
        self.time = settled(self._after, self.period, self.total)
        self.finished = self._ending | ~self.running
        animators.put(slice(None), time=self.time, finished=self.finished)

    def images(self, rows: np.ndarray) -> np.ndarray:
        phases = np.minimum(self.time[rows], self.total[rows] - 1)
        period = self.period[rows]
        if np.count_nonzero(phases >= period):
            phases %= period
        return self._catalog.images(self.numbers[rows], phases)

    def events(self) -> Iterator[tuple[int, str]]:
        """Rows and events' names. A row's are in the order in which it met them."""
        cued = (self._catalog.has_cues.take(self.numbers) & self.running).nonzero()[0]
        for row in self._near_cues(cued).tolist() if len(cued) else ():
            clip = self._catalog.clips[self.numbers[row]]
            yield from ((row, name) for name in self._cues_met(clip, row))
        ended = (self._ending & (self._animators["playing"] != 0)).nonzero()[0]
        yield from ((row, END_EVENT) for row in ended.tolist())

    def _near_cues(self, rows: np.ndarray) -> np.ndarray:
        """The few rows that are worth a look in Python."""
        before, after = self._before[rows], self._after[rows]
        gaps = self._catalog.next_cue(self.numbers[rows], np.minimum(before, after))
        reach = abs(after - before) + self.fresh[rows]
        found: np.ndarray = rows[(gaps <= reach) & (reach > 0)]
        return found

    def _cues_met(self, clip: Clip, row: int) -> list[str]:
        before, after, total = int(self._before[row]), int(self._after[row]), int(self.total[row])
        fresh, backward = int(self.fresh[row]), bool(self.strides[row] < 0)
        # Both ends count. A start takes in its own place, and the flick that it is short by.
        low, high = (after, before - 1 + 2 * fresh) if backward else (before + 1 - fresh, after)
        met = []
        for order, cue in enumerate(clip.cues):
            place = cue.backward if backward else cue.forward
            if backward and total == ENDLESS:
                first, last = low, min(high, place)
            else:
                first, last = max(low, place), min(high, total if cue.closes else total - 1)
            for time in range(first + (place - first) % clip.period, last + 1, clip.period):
                # At a wrap, the pass that ends comes before the one that begins.
                when = (time, not cue.closes)
                met.append(((-time, cue.closes) if backward else when, order, cue.name))
        return [name for *_, name in sorted(met)]
