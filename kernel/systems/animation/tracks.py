"""Every clip's tracks laid end to end, so that one search samples any mix of clips."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from tickwork.content.animations.clips import Clip
from tickwork.content.animations.easing import EASINGS, ease
from tickwork.content.animations.lanes import Lane
from tickwork.kernel.systems.animation.access import groups, spread

_EASINGS = list(EASINGS)
_LINEAR = _EASINGS.index("linear")


class TrackTable:
    """A clip's tracks are in the order of their lanes' paths."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        self.lanes: list[Lane] = []
        self._lane_numbers: dict[Lane, int] = {}
        placed = [(clip, lane) for clip in clips for lane in sorted(clip.tracks, key=_path)]
        self._lane = np.array([self.lane_number(lane) for _, lane in placed], np.intp)
        self._counts = np.array([len(clip.tracks) for clip in clips])
        self._firsts = self._counts.cumsum() - self._counts
        self._length = np.array([clip.length for clip in clips])
        self._period = np.array([clip.period for clip in clips])
        tracks = [clip.tracks[lane] for clip, lane in placed]
        ends = [track.keys[-1].time for track in tracks]
        origins = [0, *accumulate(end + 1 for end in ends)][:-1]
        self._ends, self._origins = np.array(ends, int), np.array(origins, int)
        times = (at + key.time for at, t in zip(origins, tracks, strict=True) for key in t.keys)
        self._times = np.fromiter(times, int)
        self._spans = np.maximum(np.diff(self._times, append=0), 1)
        # Each key begins a stretch, which the next key shapes. A track's last is flat.
        self._points = np.array([p for t in tracks for p in t.points]).reshape(-1, 2).T.copy()
        goals = [point for t in tracks for point in (*t.points[1:], t.points[-1])]
        self._rises = np.array(goals).reshape(-1, 2).T - self._points
        names = (name for t in tracks for name in (*(key.ease for key in t.keys[1:]), "linear"))
        self._easings = np.fromiter(map(_EASINGS.index, names), np.uint8)

    def lane_number(self, lane: Lane) -> int:
        """Its place in `lanes`. That depends on history, so it must decide no order."""
        if lane not in self._lane_numbers:
            self._lane_numbers[lane] = len(self.lanes)
            self.lanes.append(lane)
        return self._lane_numbers[lane]

    def sample(
        self, numbers: np.ndarray, times: np.ndarray, total: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each track of each of these clips: which it is of, its lane, and level and weight."""
        period = self._period.take(numbers)
        # The very end belongs to the pass that it closes.
        at_end = times == total
        phases = (times - at_end) % period + at_end
        phases = np.where(phases > self._length.take(numbers), period - phases, phases)
        owners, tracks = spread(self._firsts.take(numbers), self._counts.take(numbers))
        places = np.minimum(phases.take(owners), self._ends.take(tracks))
        places += self._origins.take(tracks)
        keys = self._times.searchsorted(places, "right") - 1
        shares = (places - self._times.take(keys)) / self._spans.take(keys)
        easings = self._easings.take(keys)
        eased = (easings != _LINEAR).nonzero()[0]
        for easing, chosen in groups(easings[eased]):
            shares[eased[chosen]] = ease(_EASINGS[easing], shares[eased[chosen]])
        values = self._points.take(keys, 1) + self._rises.take(keys, 1) * shares
        return owners, self._lane.take(tracks), values


def _path(lane: Lane) -> str:
    return lane.path
