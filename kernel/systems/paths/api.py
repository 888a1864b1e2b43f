"""`tw.Paths`. Every argument is checked here, since compiled code checks no index."""

import math
from typing import Any, Literal, get_args

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.systems.paths.flow import Flow
from tickwork.kernel.systems.paths.ground import GROUNDS, Cell, Corners, Ground
from tickwork.kernel.systems.paths.layout import Layout, cell_of, cells_of
from tickwork.kernel.systems.paths.loading import load
from tickwork.kernel.systems.paths.reading import (
    Cells,
    Costs,
    Walls,
    array_of,
    cell_costs,
    fingerprint,
    side_of,
    solid_values,
)
from tickwork.kernel.systems.paths.units import FAR, UNIT
from tickwork.kernel.systems.points import (
    Coordinates,
    Point,
    Points,
    amount_of,
    amounts_of,
    coordinates_of,
    in_step,
    point_of,
)

LINE_MAX = 2**20
# Further from the world's origin, a `Pos` is too coarse to say which side of a wall it is on.
OFFSET_CELLS_MAX = 2**19
_ROOT_2 = math.sqrt(2)


class Paths:
    """Routes, flow fields, sight and movement over a grid as it is now.

    Make one wherever you need it: the work done for the same cells and options is remembered.

    `walls` are values of cells, or a grid of bools. By default they are "#" or all but 0, less
    what `costs` names. `costs` maps values to the cost of entering them, or is a grid of numbers.
    `cell_size` and `origin`, the grid's top left corner, place it in the world. A `TileGrid`
    brings its own, and its solid tiles as walls.
    """

    def __init__(
        self,
        grid: Cells,
        *,
        walls: Walls = None,
        costs: Costs = None,
        ways: Literal[4, 8] = 8,
        corners: Corners = "avoid",
        diagonal: float = _ROOT_2,
        cell_size: float | None = None,
        origin: Point | None = None,
    ) -> None:
        if ways not in (4, 8):
            raise WorldError(f"ways must be 4 or 8, not {ways!r}")
        if corners not in get_args(Corners):
            raise WorldError(f"corners must be 'avoid', 'cut' or 'squeeze', not {corners!r}")
        if not 1 <= (diagonal := amount_of(diagonal, "diagonal")) <= 2:
            raise WorldError(f"diagonal must be from 1 to 2, not {diagonal!r}")
        if isinstance(grid, TileGrid):
            walls = solid_values(grid) if walls is None else walls
            origin = grid.at if origin is None else origin
        cell_size = side_of(grid) if cell_size is None else cell_size
        left, top = point_of((0, 0) if origin is None else origin, "origin")
        if not 1e-9 <= (size := amount_of(cell_size, "cell_size")) <= 1e9:
            raise WorldError(f"cell_size must be from 1e-9 to 1e9, not {cell_size!r}")
        if not (abs(left) <= size * OFFSET_CELLS_MAX >= abs(top)):
            raise WorldError(f"origin must be within {OFFSET_CELLS_MAX:,} cells of (0, 0)")
        cells, rules = array_of(grid), (int(ways), corners, diagonal)
        key = fingerprint(cells), fingerprint(walls), fingerprint(costs), rules
        self._ground = GROUNDS.get(
            key, lambda: Ground(key, cell_costs(cells, walls, costs), *rules)
        )
        self._layout = Layout(left, top, size)

    def cell(self, position: Point) -> Cell:
        """The cell that a position lies in, which may be outside the grid."""
        return self._layout.cell(*point_of(position, "position"))

    def cells(self, positions: Points) -> Coordinates:
        """The cells that many positions lie in."""
        return self._layout.cells(*coordinates_of(positions, "positions"))

    def center(self, cell: Cell) -> tuple[float, float]:
        """The middle of a cell, in the world's units."""
        return self._layout.center(*cell_of(cell, "cell"))

    def is_open(self, cell: Cell) -> bool:
        """Whether it is in the grid and is no wall."""
        return self._ground.is_open(cell_of(cell, "cell"))

    def find(
        self, start: Cell, goal: Cell, *, nearest: bool = False, smooth: bool = False
    ) -> list[Cell]:
        """A cheapest route, with both its ends, or [] if there is none. It may start in a wall.

        With `nearest`, a route that cannot reach the goal ends as close to it as it can. With
        `smooth`, it lists only the cells between which to walk in straight lines.
        """
        start, goal, ground = cell_of(start, "start"), cell_of(goal, "goal"), self._ground
        if not ground.has(start):
            return []
        route = ground.route(start, goal, nearest)
        if smooth and len(route):
            route = route[: load().straighten(ground.costs, ground.stride, route)]
        return ground.cells_at(route)

    def reachable(self, start: Cell, budget: float) -> dict[Cell, float]:
        """The cells that cost at most `budget` to reach, and their costs. The cheapest is first."""
        start, budget = cell_of(start, "start"), amount_of(budget, "budget")
        if not self._ground.has(start):
            return {}
        places, spent = self._ground.within(start, round(min(budget * UNIT, FAR)))
        return dict(zip(self._ground.cells_at(places), (spent / UNIT).tolist(), strict=True))

    def region(self, cell: Cell) -> list[Cell]:
        """The open cells that join this one, row by row: a flood fill. [] for a wall."""
        cell, ground = cell_of(cell, "cell"), self._ground
        if not ground.is_open(cell):
            return []
        number = ground.regions[ground.place_of(cell)]
        return ground.cells_at(np.flatnonzero(ground.regions == number))

    def regions(self) -> Grid:
        """0 for each wall, and for the other cells their region's number, from 1 and row by row."""
        return Grid.of(self._ground.inside(self._ground.regions).astype(np.int64))

    def flow(self, cells: Points) -> Flow:
        """Toward the nearest of one or many cells."""
        return Flow(self._ground, self._layout, *self._layout.center(*cells_of(cells, "flow")))

    def flow_to(self, positions: Points) -> Flow:
        """Toward the nearest of one or many positions."""
        return Flow(self._ground, self._layout, *coordinates_of(positions, "positions"))

    def sees(self, cell: Cell, other: Cell) -> bool:
        """Whether both are in the grid with no wall between them. Either may itself be a wall."""
        cell, other, ground = cell_of(cell, "cell"), cell_of(other, "other"), self._ground
        is_inside = ground.has(cell) and ground.has(other)
        return is_inside and bool(load().sees(ground.costs, ground.stride, *cell, *other))

    def sees_many(self, cells: Points, others: Points) -> np.ndarray:
        """A bool for each pair. Either side may be one cell."""
        ends = in_step(cells_of(cells, "cells"), cells_of(others, "others"), "cells and others")
        seen = np.zeros(len(ends[0]), np.uint8)
        load().sees_many(self._ground.costs, self._ground.stride, *ends, seen)
        return seen.view(bool)

    def line(self, start: Cell, end: Cell) -> list[Cell]:
        """The cells of a straight line, with both ends. If they see each other, it is clear."""
        start, end = cell_of(start, "start"), cell_of(end, "end")
        line = _line(start, end, 0)
        if self.sees(start, end) and not all(map(self._ground.is_open, line[1:-1])):
            return _line(start, end, 1)
        return line

    def visible(self, eye: Cell, radius: float = math.inf) -> list[Cell]:
        """The field of view, row by row: the open cells that it `sees`, and the walls in view."""
        (x, y), radius, ground = cell_of(eye, "eye"), amount_of(radius, "radius"), self._ground
        if not ground.has((x, y)):
            return []
        depth = int(min(radius, max(ground.width, ground.height)))
        left, top = max(x - depth, 0), max(y - depth, 0)
        width = min(x + depth + 1, ground.width) - left
        seen = np.zeros(width * (min(y + depth + 1, ground.height) - top), np.uint8)
        window = seen, width, (y - top) * width + x - left
        stack = np.empty(5 * (2 * depth + 4), np.int64)
        load().cast(ground.costs, ground.stride, x, y, depth, radius * radius, *window, stack)
        ys, xs = np.divmod(seen.view(bool).nonzero()[0], width)
        return ground.cells_at(ground.place_of((xs + left, ys + top)))

    def slide(self, position: Point, move: Point, radius: float = 0) -> tuple[float, float]:
        """Where a square that reaches `radius` from its centre ends, sliding along walls."""
        given = *point_of(position, "position"), *point_of(move, "move")
        xs, ys = self._slide(*np.array([*given, amount_of(radius, "radius")])[:, None])
        return xs.item(), ys.item()

    def slide_many(self, positions: Points, moves: Points, radius: Any = 0) -> Coordinates:
        """`moves` and `radius` are one for all, or one for each."""
        given = coordinates_of(positions, "positions"), coordinates_of(moves, "moves")
        arrays = in_step(*given, "positions and moves")
        return self._slide(*arrays, amounts_of(radius, len(arrays[0]), "radius"))

    def _slide(self, *arrays: np.ndarray) -> Coordinates:
        ground, (left, top, size) = self._ground, self._layout
        extent = max(abs(left), abs(top)) / size + max(ground.width, ground.height)
        skin = max(extent, 2**12) / 2**23
        xs, ys = np.empty(len(arrays[0])), np.empty(len(arrays[0]))
        load().slide(ground.costs, ground.stride, left, top, size, skin, *arrays, xs, ys)
        return xs, ys


def _line(start: Cell, end: Cell, half: int) -> list[Cell]:
    """Halves round up, or down if `half` is 1, so that the line is the same from either end."""
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    count = max(abs(dx), abs(dy))
    if count >= LINE_MAX:
        raise WorldError(f"a line has at most {LINE_MAX:,} cells, not {count + 1:,}")
    if not count:
        return [start]
    lead, twice = count - half, 2 * count
    return [
        (x + (2 * dx * at + lead) // twice, y + (2 * dy * at + lead) // twice)
        for at in range(count + 1)
    ]
