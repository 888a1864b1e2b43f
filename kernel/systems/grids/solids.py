"""The packed outline of each chunk of a grid. It is a cache, and depends on the grid alone."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil
from typing import Any

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.feed import chunk_cells
from tickwork.kernel.systems.grids.legend import Tile
from tickwork.kernel.systems.grids.pictures import authored_of, tile_for
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.systems.physics import patches
from tickwork.kernel.systems.physics.polygons import REACH_MAX
from tickwork.kernel.world import World
from tickwork.messages.grids import CHUNK, chunk_area, chunks_over, differing

COLLIDERS_MAX = 2**18
# A collider's options, as pairs.
Group = tuple[tuple[str, Any], ...]
# Its corners in cells, or None for the whole cell.
Figure = tuple[tuple[float, float], ...] | None
_WHOLE = ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))
# A one-way tile is the top half of its cell, so that each of a stack has a top of its own.
_LEDGE = ((0.0, 0.0), (1.0, 0.0), (1.0, 0.5), (0.0, 0.5))
# In cells, of the polygon that stands for a line.
_THICKNESS = 1 / 64


def is_ledge(group: Group) -> bool:
    options = dict(group)
    return bool(options["one_way"] and not options["sensor"])


class Solids:
    def __init__(self, world: World, grid: TileGrid) -> None:
        self.made_for = grid.meaning(), grid.cell_size
        if max(grid.width * grid.cell_size[0], grid.height * grid.cell_size[1]) > REACH_MAX / 2:
            raise WorldError(f"{grid!r} is over {REACH_MAX / 2:g} units across. Use smaller cells.")
        self._source, self._cell_size = authored_of(world, grid), grid.cell_size
        keys = {ord(key) if grid.holds_text else int(key) for key in grid.legend if key != ""}
        keys.update(self._source.all_keys() if self._source else ())
        self._keys = np.array(sorted(keys) or [0], np.int64)
        # Cells that collide alike are of one kind. Kind 0 does not collide.
        kinds: dict[tuple[tuple[Group, Figure], ...], int] = {(): 0}
        found = [
            kinds.setdefault((*self._figures(grid, key),), len(kinds))
            for key in self._keys.tolist()
        ]
        self._kind_of, self._kinds = np.array(found, np.min_scalar_type(len(kinds))), list(kinds)
        self.groups = sorted({group for kind in kinds for group, _ in kind})
        self._is_whole, self._is_shaped = (self._marks(whole) for whole in (True, False))
        points = [point for kind in kinds for _, figure in kind for point in figure or ()]
        self._rim = min(1 + ceil(np.abs(np.array(points) - 0.5).max(initial=0.5) - 0.5), CHUNK)
        shape = (grid.height + 2 * self._rim, grid.width + 2 * self._rim)
        self._cells = np.zeros(shape if self.groups else (0, 0), self._kind_of.dtype)
        self._chunks: Sequence[bytes] = ()
        if len(self.groups) * len(grid.chunks()) > COLLIDERS_MAX:
            raise WorldError(
                f"{grid!r} has {len(self.groups)} sets of collider options, and so would need "
                f"over {COLLIDERS_MAX:,} colliders. Use fewer sets, or a smaller grid."
            )
        # By group and chunk.
        self.data = np.full((len(self.groups), len(grid.chunks())), b"", object)

    def update(self, grid: TileGrid) -> bool:
        """Returns whether `data` may have changed."""
        chunks, rim, stale = grid.chunks(), self._rim, set[int]()
        for index in differing(self._chunks, chunks) if self.groups else ():
            stale.update(self._take(grid, index))
        self._chunks = chunks
        for index in stale:
            rows, columns = chunk_area(index, grid.width)
            window = self._cells[rows.start :, columns.start :][
                : CHUNK + 2 * rim, : CHUNK + 2 * rim
            ]
            for number in range(len(self.groups)):
                self.data[number, index] = self._packed(number, window, columns.start, rows.start)
        return bool(stale)

    def _take(self, grid: TileGrid, index: int) -> Iterable[int]:
        """Note one chunk's kinds. Returns the chunks whose outlines that may change."""
        keys, area, rim = chunk_cells(grid, index), chunk_area(index, grid.width), self._rim
        keys = self._source.keys(keys, area) if self._source else keys
        at = self._keys[:-1].searchsorted(keys)
        kinds = self._kind_of[at] * (self._keys[at] == keys)
        known = self._cells[rim:-rim, rim:-rim][area]
        rows, columns = (each.tolist() for each in (known != kinds).nonzero())
        if not rows:
            return ()
        known[...] = kinds
        x, y = area[1].start, area[0].start
        left, right = max(x + min(columns) - rim, 0), min(x + max(columns) + rim + 1, grid.width)
        top, bottom = max(y + rows[0] - rim, 0), min(y + rows[-1] + rim + 1, grid.height)
        return chunks_over(left, top, right, bottom, grid.width)

    def _figures(self, grid: TileGrid, key: int) -> Iterator[tuple[Group, Figure]]:
        if tile := tile_for(grid, self._source, key):
            if options := tile.collider_options():
                yield tuple(options.items()), None
        elif self._source:
            for stamp in self._source.stamps.get(self._source.sample_of(key), ()):
                group = tuple((Tile(solid=True, **stamp.traits).collider_options() or {}).items())
                points = tuple(map(tuple, stamp.points.tolist()))
                for figure in [points] if stamp.closed else _thickened(stamp.points):
                    yield group, None if sorted(figure) == sorted(_WHOLE) else figure

    def _marks(self, whole: bool) -> np.ndarray:
        """By group and kind, whether it has a whole cell, or else a figure."""
        marks = np.zeros((len(self.groups), len(self._kinds)), bool)
        for number, kind in enumerate(self._kinds):
            for group, figure in kind:
                marks[self.groups.index(group), number] |= (figure is None) == whole
        return marks

    def _packed(self, number: int, window: np.ndarray, left: int, top: int) -> bytes:
        rim, is_shaped = self._rim, self._is_shaped[number]
        if is_shaped.any() and is_shaped[window].any():
            near = self._polygons(number, window, left - rim, top - rim)
            own = self._polygons(number, window[rim:-rim, rim:-rim], left, top)
            return patches.pack_pieces(near, own, self._box(left, top))
        solid = self._is_whole[number][window[rim - 1 : 1 - rim or None, rim - 1 : 1 - rim or None]]
        if is_ledge(self.groups[number]):
            halves = np.zeros((2 * len(solid), solid.shape[1]), bool)
            halves[::2] = solid
            solid, top = halves[1:-1], 2 * top
        return patches.pack_cells(solid, left, top)

    def _box(self, left: int, top: int) -> patches.Box:
        """A chunk at the grid's edge also has what overhangs that."""
        (width, height), (rows, columns) = (
            self._cell_size,
            np.subtract(self._cells.shape, 2 * self._rim),
        )
        right, bottom = (
            left + CHUNK * (1 + (left + CHUNK >= columns)),
            top + CHUNK * (1 + (top + CHUNK >= rows)),
        )
        return (left or -CHUNK) * width, (top or -CHUNK) * height, right * width, bottom * height

    def _polygons(self, number: int, kinds: np.ndarray, left: int, top: int) -> patches.Polygons:
        points, counts = [np.empty((0, 2))], [np.empty(0, np.intp)]
        group = self.groups[number]
        for kind in np.unique(kinds).tolist():
            places = np.argwhere(kinds == kind)[:, None, ::-1] + (left, top)
            for figure in (figure for own, figure in self._kinds[kind] if own == group):
                corners = figure or (_LEDGE if is_ledge(group) else _WHOLE)
                points.append(((places + np.array(corners)) * self._cell_size).reshape(-1, 2))
                counts.append(np.full(len(places), len(corners)))
        return np.concatenate(points), np.concatenate(counts)


def _thickened(line: np.ndarray) -> Iterator[tuple[tuple[float, float], ...]]:
    """Downward, or to the right where it is steep, so that its top stays where it was drawn."""
    for (x, y), (to_x, to_y) in zip(line[:-1].tolist(), line[1:].tolist(), strict=True):
        across, down = (0, _THICKNESS) if abs(to_x - x) >= abs(to_y - y) else (_THICKNESS, 0)
        if (x, y) != (to_x, to_y):
            yield (x, y), (to_x, to_y), (to_x + across, to_y + down), (x + across, y + down)
