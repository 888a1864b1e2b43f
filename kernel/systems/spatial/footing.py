"""Where the ground lets walkers go."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.content.land.ground import Surface
from tickwork.kernel.systems.spatial.outdoors import Waters

# A slide leans this much away from what stopped it, or every bend in a bank would catch it.
_LEAN = 0.2


class Limits(NamedTuple):
    """Of each cylinder that moves."""

    walks: np.ndarray
    # The greatest rise in a metre, the deepest water, and the highest obstacle that is no wall.
    rise_max: np.ndarray
    deepest: np.ndarray
    step: np.ndarray
    # Steep ground may be crossed up to the height at which it last stood. So a ditch can be
    # jumped, but a cliff cannot be climbed by jumping.
    footing: np.ndarray


class Going:
    """Where each may go in one stride, from where it sets out."""

    def __init__(
        self,
        ground: Surface,
        waters: Waters | None,
        start: tuple[np.ndarray, np.ndarray],
        limits: Limits,
    ) -> None:
        self._ground, self._waters, (self._x, self._z) = ground, waters, start
        self._rise_max, deepest = limits.rise_max, limits.deepest
        heights = ground.height_at(*start)
        self._highest = np.maximum(heights, limits.footing)
        if waters:  # one that is out of its depth may go anywhere that is no deeper
            depth = waters.level_at(*start) - heights
            self._deepest = np.where(deepest < 0, np.inf, np.maximum(deepest, depth))

    def barriers(self, rows: Any, x: np.ndarray, z: np.ndarray) -> tuple[np.ndarray, ...]:
        """1 where it is too steep and -1 where too deep, and the ground's rise along x and z."""
        height, east, south = self._ground.facet_at(x, z)
        rise_max = self._rise_max[rows]
        is_steep = east * east + south * south > rise_max * rise_max
        barrier = (is_steep & (height > self._highest[rows])).astype(np.float64)
        if self._waters:
            barrier[self._waters.level_at(x, z) - height > self._deepest[rows]] = -1
        return barrier, east, south

    def keep_to(self, x: np.ndarray, z: np.ndarray) -> None:
        """Turn each step that may not be taken along the ground's contour, or else take it back."""
        barrier, east, south = self.barriers(slice(None), x, z)
        if not len(rows := barrier.nonzero()[0]):
            return
        east, south = east[rows], south[rows]
        inward = barrier[rows] / np.maximum(np.sqrt(east * east + south * south), 1e-9)
        east, south, start_x, start_z = east * inward, south * inward, self._x[rows], self._z[rows]
        sideways = (x[rows] - start_x) * south - (z[rows] - start_z) * east
        lean = abs(sideways) * _LEAN
        slid_x = start_x + sideways * south - lean * east
        slid_z = start_z - sideways * east - lean * south
        is_free = self.barriers(rows, slid_x, slid_z)[0] == 0
        x[rows], z[rows] = np.where(is_free, slid_x, start_x), np.where(is_free, slid_z, start_z)
