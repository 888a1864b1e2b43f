"""How low the ground gets around any place."""

from functools import reduce

import numpy as np

from tickwork.content.land.ground import Ground
from tickwork.content.land.surroundings import SIDES

# A grid holds the least of all that is within so many blocks of each block.
_FIRST_SPREADS, _SPREADS = (2, 4), (3, 4)
# Along a side of the terrain, in the finest grid.
_BLOCKS_MAX = 256


class Lows:
    """Grids of ever larger blocks over the terrain and its surroundings, in one array."""

    def __init__(self, ground: Ground) -> None:
        self.ground, around = ground, ground.surroundings
        count = min(ground.cells, _BLOCKS_MAX)
        finer = count * SIDES // around.cells
        grid = around.block_bounds(1)[0].repeat(finer, axis=0).repeat(finer, axis=1)
        inner = (slice(count * (SIDES - 1) // 2, count * (SIDES + 1) // 2),) * 2
        grid[inner] = np.minimum(grid[inner], ground.block_bounds(ground.cells // count)[0])
        # The rim is drawn stretched to the horizon, and so hides nothing for certain.
        grid[[0, -1]] = grid[:, [0, -1]] = grid.min()
        grids, spreads = [_spread(grid, each) for each in _FIRST_SPREADS], [*_FIRST_SPREADS]
        while len(grid) > 1:
            rows = np.minimum(grid[::2], grid[1::2])
            grid = np.minimum(rows[:, ::2], rows[:, 1::2])
            grids += [_spread(grid, each) for each in _SPREADS]
            spreads += _SPREADS
        self._sides = np.array([len(each) for each in grids])
        self._starts = np.cumsum(self._sides**2) - self._sides**2
        self._values = np.concatenate([each.ravel() for each in grids])
        self._size, self._radii = around.size, np.array(spreads) * around.size / self._sides

    def around(self, x: np.ndarray, z: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """No ground within `radii` of each place is lower. They go along the last axis."""
        level = np.minimum(self._radii.searchsorted(radii), len(self._radii) - 1)
        side = self._sides[level]
        column, row = (
            ((metres / self._size + 0.5) * side).clip(0, side - 1).astype(np.intp)
            for metres in (x, z)
        )
        found: np.ndarray = self._values[self._starts[level] + row * side + column]
        return found


def _spread(grid: np.ndarray, blocks: int) -> np.ndarray:
    for _ in range(2):
        wide = np.pad(grid, ((blocks, blocks), (0, 0)), mode="edge")
        grid = reduce(np.minimum, (wide[n : n + len(grid)] for n in range(2 * blocks + 1))).T
    return grid
