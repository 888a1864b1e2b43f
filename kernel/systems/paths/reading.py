"""From a game's grid, with its walls and costs as people give them, to the cost of each cell."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from xxhash import xxh3_128_digest

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.grid import ARRAY_KINDS, Grid
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.systems.paths.units import UNIT

Cells: TypeAlias = Grid | np.ndarray | str | Sequence[Sequence[Any]]
Walls: TypeAlias = str | float | Collection[str | float] | Grid | np.ndarray | None
Costs: TypeAlias = Mapping[Any, float] | Grid | np.ndarray | None

SIDE_MAX, CELLS_MAX = 65_536, 2**24
COST_MIN, COST_MAX = 0.001, 100_000


def array_of(grid: Cells) -> np.ndarray:
    if isinstance(grid, list | tuple) and all(isinstance(row, str) for row in grid):
        grid = [list(row.ljust(max(map(len, grid)))) for row in grid]
    if not isinstance(grid, np.ndarray):
        grid = (grid if isinstance(grid, Grid) else Grid.of(grid)).view()
    if grid.ndim != 2 or grid.dtype.kind not in ARRAY_KINDS:
        raise WorldError(
            f"a grid is a 2-D array of numbers or characters, not {grid.ndim}-D of {grid.dtype}"
        )
    if not 0 < grid.size <= CELLS_MAX or max(grid.shape) > SIDE_MAX:
        raise WorldError(
            f"paths take a grid of 1 to {CELLS_MAX:,} cells and at most {SIDE_MAX:,} a side, "
            f"not {grid.shape[1]:,} by {grid.shape[0]:,}"
        )
    return np.asarray(grid)


def solid_values(grid: TileGrid) -> Walls:
    if grid.source is None:
        return [value for value, tile in grid.legend.items() if tile.solid]
    if not grid.source.solid:
        raise WorldError(
            f"say which tiles of the layer {grid.source.layer!r} are walls: give `walls`, such as "
            "`grid.view() != 0` for all of them"
        )
    return None


def side_of(grid: Cells) -> float:
    """Of a cell, in world units."""
    width, height = grid.cell_size if isinstance(grid, TileGrid) else (1, 1)
    if width != height:
        raise WorldError(
            f"paths need square cells, not {width:g} by {height:g}. Give cell_size=1, and convert "
            "positions with the grid's `cell_at` and `center_of`."
        )
    return width


def fingerprint(given: Any) -> Hashable:
    """Equal only for grids, walls or costs that mean the same."""
    if isinstance(given, Grid | np.ndarray):
        array = np.ascontiguousarray(given.view() if isinstance(given, Grid) else given)
        return array.shape, array.dtype.str, xxh3_128_digest(array.data)
    if isinstance(given, Mapping):
        return repr(list(given.items()))
    is_many = isinstance(given, Collection) and not isinstance(given, str)
    return repr(list(given) if is_many else given)


def cell_costs(cells: np.ndarray, walls: Walls, costs: Costs) -> np.ndarray:
    """In whole units, and 0 for a wall."""
    is_named = np.zeros(cells.shape, bool)
    if isinstance(costs, Grid | np.ndarray):
        prices = _layer(costs, cells, "costs").astype(float)
        is_named[...] = cells.dtype.kind in "iuf" and np.array_equal(prices, cells, equal_nan=True)
    elif costs is None or isinstance(costs, Mapping):
        prices = np.ones(cells.shape)
        for values, price in (costs or {}).items():
            if not isinstance(price, int | float | np.number):
                raise WorldError(f"costs: {values!r} must cost a number, not {price!r}")
            chosen = _holding(cells, values, "costs")
            prices[chosen], is_named[chosen] = price, True
    else:
        raise WorldError(f'costs takes a dict such as {{"~": 3}}, or a grid, not {costs!r:.80}')
    is_wall = _walls(cells, walls, is_named) | (prices == np.inf)
    is_wrong = ~(is_wall | ((prices >= COST_MIN) & (prices <= COST_MAX)))
    if is_wrong.any():
        y, x = divmod(int(is_wrong.argmax()), cells.shape[1])
        raise WorldError(
            f"costs: the cell ({x}, {y}) costs {prices[y, x]:g}. A cost is from {COST_MIN} to "
            f"{COST_MAX:,}. For a wall, give math.inf or name it in `walls`."
        )
    prices[is_wall] = 0
    prices *= UNIT
    return prices.round(out=prices)


def _walls(cells: np.ndarray, walls: Walls, is_named: np.ndarray) -> np.ndarray:
    if walls is None:
        usual: np.ndarray = cells == "#" if cells.dtype.kind == "U" else cells != 0
        usual &= ~is_named
        return usual
    if isinstance(walls, Grid) or (isinstance(walls, np.ndarray) and walls.ndim == 2):
        return _layer(walls, cells, "walls").astype(bool)
    return _holding(cells, walls, "walls")


def _layer(given: Grid | np.ndarray, cells: np.ndarray, name: str) -> np.ndarray:
    layer = array_of(given)
    if layer.shape != cells.shape or layer.dtype.kind == "U":
        raise WorldError(
            f"{name} must be {cells.shape[1]} by {cells.shape[0]} numbers or bools, like the "
            f"grid, not {layer.shape[1]} by {layer.shape[0]} of {layer.dtype}"
        )
    return layer


def _holding(cells: np.ndarray, values: Any, name: str) -> np.ndarray:
    """Where the cells hold that value, or one of those. Among characters, a string is several."""
    is_text = cells.dtype.kind == "U"
    is_one = not isinstance(values, Collection) or isinstance(values, str)
    listed = [values] if is_one else list(values)
    kinds = str if is_text else (int, float, np.number, np.bool_)
    if all(isinstance(value, kinds) for value in listed):
        with suppress(OverflowError):
            return np.isin(cells, list("".join(listed)) if cells.dtype == "U1" else listed)
    held = "characters" if is_text else "numbers"
    raise WorldError(f"{name} names {values!r:.80}, but the grid holds {held}")
