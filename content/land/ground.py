"""The ground of a `Land`, and what can be asked of it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from tickwork.content.land.description import Land, Relief
from tickwork.content.land.forms import Paint, formed
from tickwork.content.land.heightmaps import fitted, heightmap_path, read_heightmap
from tickwork.content.land.noise import Grid
from tickwork.content.land.seeded import seeded
from tickwork.content.land.shores import with_shores
from tickwork.content.land.surroundings import SIDES, surroundings
from tickwork.content.recent import Recent


class Surface:
    """A square of triangles around the origin. Past its edge, the edge's heights go on.

    `heights[row, column]` is at x = column * step - size / 2, and z likewise by row. Each cell is
    cut from its corner of least x and z to that of greatest. Places may be floats or arrays.
    """

    def __init__(self, heights: Grid, size: float) -> None:
        self.heights = np.ascontiguousarray(heights, np.float32)
        self.heights.flags.writeable = False
        self.size, self.cells = size, len(heights) - 1
        self.step = size / self.cells
        self.lowest, self.highest = float(heights.min()), float(heights.max())
        self._flat = self.heights.reshape(-1)
        self._values: Any = self._flat.data

    def facet_at(self, x: Any, z: Any) -> tuple[Any, Any, Any]:
        """The height, and the rise for each metre along x and along z."""
        if isinstance(x, int | float) and isinstance(z, int | float):
            return self._one_facet(float(x), float(z))
        (column, across), (row, down) = self._cell(x), self._cell(z)
        first, is_upper = row * (self.cells + 1) + column, across >= down
        start, corner, end = (
            self._flat[first + offset].astype(np.float64)
            for offset in (0, np.where(is_upper, 1, self.cells + 1), self.cells + 2)
        )
        east = np.where(is_upper, corner - start, end - corner)
        south = np.where(is_upper, end - corner, corner - start)
        return start + east * across + south * down, east / self.step, south / self.step

    def _cell(self, metres: Any) -> tuple[Any, Any]:
        half = self.size / 2
        # Unlike `clip`, these turn NaN into a number.
        place = (np.fmin(np.fmax(np.asarray(metres, np.float64), -half), half) + half) / self.step
        index = np.minimum(place.astype(np.intp), self.cells - 1)
        return index, place - index

    def _one_facet(self, x: float, z: float) -> tuple[float, float, float]:
        """The same arithmetic without numpy, which takes twenty times as long over one place."""
        half, step, cells, values = self.size / 2, self.step, self.cells, self._values
        x = ((half if x > half else x) + half) / step if x > -half else 0.0
        z = ((half if z > half else z) + half) / step if z > -half else 0.0
        column, row = min(int(x), cells - 1), min(int(z), cells - 1)
        across, down, first = x - column, z - row, row * (cells + 1) + column
        start, end = values[first], values[first + cells + 2]
        if across >= down:
            east, south = values[first + 1] - start, end - values[first + 1]
        else:
            east, south = end - values[first + cells + 1], values[first + cells + 1] - start
        return start + east * across + south * down, east / step, south / step

    def height_at(self, x: Any, z: Any) -> Any:
        return self.facet_at(x, z)[0]

    def slope_at(self, x: Any, z: Any) -> Any:
        """The rise for each metre, straight uphill."""
        _, east, south = self.facet_at(x, z)
        return np.sqrt(east * east + south * south)

    def normal_at(self, x: Any, z: Any) -> tuple[Any, Any, Any]:
        _, east, south = self.facet_at(x, z)
        up = 1 / np.sqrt(east * east + south * south + 1)
        return -east * up, up, -south * up

    def bounds(self, x_min: float, z_min: float, x_max: float, z_max: float) -> tuple[float, float]:
        """Heights that all the ground in that rectangle is between."""
        (left, right), (top, bottom) = self._cell([x_min, x_max])[0], self._cell([z_min, z_max])[0]
        part = self.heights[top : max(top, bottom) + 2, left : max(left, right) + 2]
        return float(part.min()), float(part.max())

    def block_bounds(self, cells: int) -> tuple[Grid, Grid]:
        """The least and greatest heights in each square of that many cells, a power of two."""
        found = []
        for pick in (np.minimum, np.maximum):
            grid = self.heights
            for _ in range(2):
                inner = pick.reduce(grid[:-1].reshape(-1, cells, grid.shape[1]), axis=1)
                grid = pick(inner, grid[cells::cells]).T
            found.append(grid)
        return found[0], found[1]


class Ground(Surface):
    def __init__(self, land: Land, heights: Grid, paint: Paint) -> None:
        super().__init__(heights, land.relief.size)
        self.land, self.paint = land, paint
        self.nbytes = heights.nbytes + sum(amounts.nbytes for amounts in paint.values())

    def painted_at(self, x: Any, z: Any, cover: str | None = None) -> Any:
        """From 0 to 1, how much landforms have painted the nearest point with that cover or any."""
        column, row = (index + (share >= 0.5) for index, share in (self._cell(x), self._cell(z)))
        total = np.zeros(np.broadcast(column, row).shape)
        for name, amounts in self.paint.items():
            if cover in (None, name):
                total += amounts[row, column]
        return np.minimum(total / 255, 1.0)

    @cached_property
    def surroundings(self) -> Surface:
        """Coarser scenery, which is drawn beyond the square."""
        return Surface(surroundings(self.land.relief, self.heights), self.size * SIDES)


_BYTES_MAX = 64 << 20
# Kept apart, so that moving a landform does not grow the mountains again.
_RELIEFS: Recent[Grid] = Recent(4, _BYTES_MAX)
_GROUNDS: Recent[Ground] = Recent(8, _BYTES_MAX)


def ground_of(land: Land, files: Mapping[str, str], read: Callable[[str], bytes]) -> Ground:
    """`files` has the hash of each of the game's paths. A bad height map is a `ContentError`."""
    relief = land.relief
    path = heightmap_path(relief.heightmap, files) if relief.heightmap else ""
    # Before any lock is held, since reading may wait for another thread.
    data, digest = (read(path), files[path]) if path else (b"", "")

    def make() -> Ground:
        heights = _RELIEFS.get((relief, digest), lambda: _heights(relief, path, data))
        return Ground(land, *formed(land, heights))

    return _GROUNDS.get((land, digest), make)


def _heights(relief: Relief, path: str, data: bytes) -> Grid:
    cells = relief.cells
    shares = fitted(read_heightmap(path, data), cells) if path else seeded(relief, cells)
    return with_shores(relief, shares * relief.height + relief.base)
