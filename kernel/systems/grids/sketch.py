"""A grid as a draw function's shapes."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from math import ceil, floor, isfinite, pi
from typing import Any

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.systems.grids.legend import Legend, tiles_of
from tickwork.kernel.systems.grids.pictures import authored_of, pieces_for, pieces_of
from tickwork.kernel.systems.grids.tile_grid import Point, TileGrid, cell_size_of
from tickwork.kernel.world import World
from tickwork.messages.drawing import SHAPES_MAX, Image, Rect
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.grids import FLIP_X, FLIP_Y, TRANSPOSE, Piece, still_at

# Cells beyond the picture that are drawn all the same, as a map's tiles may overhang theirs.
_MARGIN = 2


def shapes_of(
    world: World,
    grid: Grid,
    at: Point,
    cell_size: float | Point | None,
    legend: Legend | None,
    picture: Point | None,
) -> Iterator[Image | Rect]:
    """Of the cells that a picture of that size has room for, or with None, of all."""
    if not isinstance(grid, Grid):
        raise WorldError(f"screen.grid takes a tw.Grid, not {repr(grid)[:80]}")
    own_size = grid.cell_size if isinstance(grid, TileGrid) else 16
    width, height = size = cell_size_of(own_size if cell_size is None else cell_size)
    if not (isfinite(at[0]) and isfinite(at[1])):
        return
    corner, counts = (0, 0), (grid.width, grid.height)
    if picture:
        (left, right), (top, bottom) = map(_seen, at, size, picture)
        corner, counts = (left, top), (right - left, bottom - top)
    rows, look_of = _rows(world, grid, legend, corner, counts)
    time_ms = world.tick * 1000 // TICKS_PER_SECOND
    for row, cells in enumerate(rows, corner[1]):
        for column, cell in enumerate(cells, corner[0]):
            for piece in look_of(cell):
                x, y, across, down = piece.box
                place = at[0] + (column + x) * width, at[1] + (row + y) * height
                yield _shape(piece, *place, across * width, down * height, time_ms)


def _seen(start: float, step: float, length: float) -> tuple[int, int]:
    return max(floor(-start / step) - _MARGIN, 0), ceil((length - start) / step) + _MARGIN


def _rows(
    world: World, grid: Grid, legend: Legend | None, corner: tuple[int, int], size: tuple[int, int]
) -> tuple[list[list[Any]], Callable[[Any], tuple[Piece, ...]]]:
    cells = grid.view(corner, size)
    if cells.size > 16 * SHAPES_MAX:
        raise WorldError(
            "that is too many cells for a draw function. Put a tw.TileGrid in a state."
        )
    if legend is not None:
        tiles = tiles_of(legend)
        return cells.tolist(), cache(lambda c: pieces_of(world, tiles[c]) if c in tiles else ())
    if not isinstance(grid, TileGrid):
        raise WorldError("screen.grid needs a legend, such as {'#': 'wall', '.': '#202020'}")
    keys = grid.codes(corner, size)
    if source := authored_of(world, grid):
        keys = source.keys(keys, (slice(corner[1], None), slice(corner[0], None)))
    return keys.tolist(), cache(partial(pieces_for, world, grid))


def _shape(
    piece: Piece, x: float, y: float, width: float, height: float, time_ms: int
) -> Image | Rect:
    if not piece.frames:
        return Rect(x, y, width, height, piece.color)
    still = still_at(piece.frames, time_ms) if len(piece.frames) > 1 else piece.frames[0]
    shape = Image(x, y, still.image, color=piece.color, size=(width, height), part=still.part)
    if piece.flips:
        shape.flip_x, shape.flip_y = bool(piece.flips & FLIP_X), bool(piece.flips & FLIP_Y)
    if piece.flips & TRANSPOSE:  # which is a flip and then a quarter turn
        shape.x, shape.size, shape.angle = x + width, (height, width), pi / 2
        shape.flip_x, shape.flip_y = shape.flip_y, not shape.flip_x
    return shape
