"""The rule by which an endless run chooses its next frame."""

from collections import Counter, defaultdict
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.worldgen.definitions import Frame
from tickwork.content.worldgen.library import Library
from tickwork.messages import maths

_KEY = np.dtype("S16")
_POOLS_MAX = 64


def _key(uuid: str) -> bytes:
    return bytes.fromhex(uuid.replace("-", ""))


class Pool:
    """The frames that a run draws on, as columns. `recent` is its picks' UUIDs, newest first."""

    def __init__(self, library: Library, listed: tuple[str, ...]) -> None:
        entries = Counter(uuid for uuid in listed if library.frame(uuid))
        self.frames = [frame for frame in library.frames if not entries or frame.uuid in entries]
        rules = [frame.spawn_rules for frame in self.frames]
        self._keys = np.array([_key(frame.uuid) for frame in self.frames], _KEY)
        self._difficulty = np.array([frame.difficulty for frame in self.frames], float)
        self._distance = np.array([rule.min_distance_from_last for rule in rules], int)
        self._remembered = int(self._distance.max(initial=1))
        # A frame that a level lists twice has two chances.
        self._chances = np.array([entries[frame.uuid] or 1 for frame in self.frames], float)
        self._frequency = self._chances * np.array([rule.max_frequency for rule in rules], float)
        self._required = np.array([len(set(rule.requires_tags)) for rule in rules], int)
        needing = defaultdict(list)
        for index, rule in enumerate(rules):
            for tag in dict.fromkeys(rule.requires_tags):
                needing[tag].append(index)
        self._needing = {tag: np.array(indices) for tag, indices in needing.items()}
        self._weighed: tuple[float, np.ndarray] = (-1.0, self._frequency)

    def pick(self, current: float, recent: bytes, last_tags: tuple[str, ...], bits: int) -> Frame:
        # A running sum has one order of additions, whatever the CPU.
        totals = self._allowed(current, recent, last_tags).cumsum()
        if not totals[-1]:
            totals = self._chances.cumsum()
        # Half a step up, so that the draw is above 0 and lands on a frame that has weight.
        drawn = max((bits + 0.5) / 2**32 * float(totals[-1]), 5e-324)
        return self.frames[totals.searchsorted(drawn)]

    def after(self, recent: bytes, frame: Frame) -> bytes:
        """No more is kept than some frame's rule could ask about."""
        return (_key(frame.uuid) + recent)[: _KEY.itemsize * self._remembered]

    def _allowed(self, current: float, recent: bytes, last_tags: tuple[str, ...]) -> np.ndarray:
        weights = self._weights(current).copy()
        keys = np.frombuffer(recent, _KEY)
        found = np.minimum(self._keys.searchsorted(keys), len(weights) - 1)
        is_near = (self._keys[found] == keys) & (np.arange(len(keys)) < self._distance[found])
        weights[found[is_near]] = 0
        if self._needing:
            unmet = self._required.copy()
            for tag in dict.fromkeys(last_tags):
                if tag in self._needing:
                    unmet[self._needing[tag]] -= 1
            weights *= unmet == 0
        return weights

    def _weights(self, current: float) -> np.ndarray:
        weighed_for, weights = self._weighed
        if weighed_for != current:
            apart = self._difficulty - current
            weights = maths.exp(apart * apart / -4) * self._frequency
            self._weighed = current, weights
        return weights


_POOLS: WeakKeyDictionary[Library, dict[tuple[str, ...], Pool]] = WeakKeyDictionary()


def pool_of(library: Library, listed: tuple[str, ...]) -> Pool:
    """If none of the listed frames exists, it is the whole library."""
    pools = _POOLS.setdefault(library, {})
    if (pool := pools.get(listed)) is None:
        if len(pools) == _POOLS_MAX:
            pools.clear()
        pool = pools[listed] = Pool(library, listed)
    return pool
