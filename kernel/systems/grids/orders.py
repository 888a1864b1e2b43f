"""Grids for whoever has only orders and queries. `name` is one that was made, or "State.field"."""

import re
from dataclasses import fields
from typing import Any

import numpy as np

from tickwork.kernel.declared import Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids import held
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.systems.grids.legend import Legend, Tile
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.systems.typed.refusing import refusing_data
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

READ_CELLS_MAX = 2**22
Value = bool | int | str
# Lines of text, as one string or a list, or rows of values.
Cells = str | list[Any]
# A value to a name, or to the fields of a `Tile`. A list is for the values from 1.
PlainLegend = dict[Any, Any] | list[Any]
Size = float | tuple[float, float]


class MakeGrid(Order):
    """From `cells`, or of `size` and `fill`. It replaces any of that name."""

    NAME = "tw:make_grid"
    name: str
    cells: Cells | None = None
    size: tuple[int, int] = (1, 1)
    fill: Value = 0
    legend: PlainLegend | None = None
    cell_size: Size = 16
    at: tuple[float, float] = (0, 0)
    layer: int = 0
    visible: bool = True


class GridFromMap(Order):
    """`tw.grids.from_map` as an order, which gives the grid a name."""

    NAME = "tw:grid_from_map"
    name: str
    map: str
    layer: str
    level: str = ""
    at: tuple[float, float] = (0, 0)
    solid: bool | None = None
    legend: PlainLegend | None = None


class SetCells(Order):
    """Each is x, y and a value. In a grid from a map, a value may be given by its name.

    `packed` is for many: after one byte that is ignored, x, y and a code of each, as i32.
    """

    NAME = "tw:set_cells"
    name: str
    cells: tuple[tuple[int, int, Value], ...] = ()
    packed: bytes = b""


class FillGrid(Order):
    """Set a rectangle of a named grid to one value."""

    NAME = "tw:fill_grid"
    name: str
    value: Value
    at: tuple[int, int] = (0, 0)
    size: tuple[int, int] | None = None


class PasteGrid(Order):
    """Copy cells into a named grid, with their top left at `at`."""

    NAME = "tw:paste_grid"
    name: str
    cells: Cells
    at: tuple[int, int] = (0, 0)


class ChangeGrid(Order):
    """What is None stays as it is."""

    NAME = "tw:change_grid"
    name: str
    legend: PlainLegend | None = None
    cell_size: Size | None = None
    at: tuple[float, float] | None = None
    layer: int | None = None
    visible: bool | None = None


class RemoveGrid(Order):
    """`tw.grids.remove` as an order."""

    NAME = "tw:remove_grid"
    name: str


def make_grid(world: World, order: MakeGrid) -> None:
    with refusing_data():
        grid = (
            TileGrid(*order.size, order.fill) if order.cells is None else TileGrid.of(order.cells)
        )
        _change(world, grid, order)
        held.put(world, order.name, grid)


def grid_from_map(world: World, order: GridFromMap) -> None:
    from tickwork.kernel.systems.grids.maps import from_map

    with refusing_data():
        place = order.map, order.layer, order.level
        grid = from_map(world, *place, at=order.at, solid=order.solid)
        grid.legend = legend_of(world, grid, order.legend or {})
        _check_colliders(world, grid)
        held.put(world, order.name, grid)


def set_cells(world: World, order: SetCells) -> None:
    with refusing_data():
        grid = held.get(world, order.name)
        edits = [((x, y), value_in(world, grid, value)) for x, y, value in order.cells]
        for cell, value in edits:
            grid._index(cell)
            grid._checked(value)
        if order.packed:
            if len(order.packed) % 12 != 1:
                raise WorldError("packed cells are one byte, and then 12 for each")
            grid.set_codes(*np.frombuffer(order.packed, "<i4", offset=1).reshape(-1, 3).T)
        for cell, value in edits:
            grid[cell] = value


def fill_grid(world: World, order: FillGrid) -> None:
    with refusing_data():
        grid = held.get(world, order.name)
        grid.fill(value_in(world, grid, order.value), order.at, order.size)


def paste_grid(world: World, order: PasteGrid) -> None:
    with refusing_data():
        held.get(world, order.name).paste(Grid.of(order.cells), order.at)


def change_grid(world: World, order: ChangeGrid) -> None:
    with refusing_data():
        grid = held.get(world, order.name)
        _change(world, grid.copy(), order)  # so that a refusal changes nothing
        _change(world, grid, order)


def remove_grid(world: World, order: RemoveGrid) -> None:
    with refusing_data():
        held.get(world, order.name)
        if "." in order.name:
            raise WorldError(f"{order.name} is a state's field, which only SetState can empty")
        held.remove(world, order.name)


HANDLERS = (make_grid, grid_from_map, set_cells, fill_grid, paste_grid, change_grid, remove_grid)


def read_grid(
    world: World, name: str, at: tuple[int, int], size: tuple[int, int] | None
) -> dict[str, Any] | None:
    """The answer to `ReadGrid`."""
    if (grid := held.grids_in(world).get(name)) is None:
        return None
    if (cells := grid.view(at, size)).size > READ_CELLS_MAX:
        raise WorldError(f"one query may read {READ_CELLS_MAX:,} cells. Give it a smaller size.")
    found = {key: getattr(grid, key) for key in ("width", "height", "layer", "visible")}
    return found | {"cell_size": [*grid.cell_size], "at": [*grid.at], "cells": cells.tolist()}


def _change(world: World, grid: TileGrid, order: MakeGrid | ChangeGrid) -> None:
    for name in ("cell_size", "at", "layer", "visible"):
        if (value := getattr(order, name)) is not None:
            setattr(grid, name, value)
    if order.legend is not None:
        grid.legend = legend_of(world, grid, order.legend)
    _check_colliders(world, grid)


def _check_colliders(world: World, grid: TileGrid) -> None:
    """What physics would fault the tick for."""
    if getattr(world.blueprint, "physics_settings", None):
        from tickwork.kernel.systems.grids.solids import Solids

        Solids(world, grid)


def key_in(world: World, grid: Grid, key: Any) -> Any:
    """The value that a table's key stands for. Lua's and JSON's may spell a number or a bool."""
    if isinstance(key, str) and grid.view(size=(0, 0)).dtype.kind != "U":
        if key in ("true", "false"):
            return key == "true"
        if re.fullmatch(r"-?[0-9]{1,18}", key):
            return int(key)
    return value_in(world, grid, key)


def value_in(world: World, grid: Grid, value: Any) -> Any:
    if not (isinstance(grid, TileGrid) and grid.source and isinstance(value, str)):
        return value
    from tickwork.kernel.systems.grids.maps import value_of

    return value_of(world, grid, value)


def legend_of(world: World, grid: TileGrid, plain: PlainLegend) -> Legend:
    known, legend = [field.name for field in fields(Tile)], {}
    for key, given in plain.items() if isinstance(plain, dict) else enumerate(plain, 1):
        for name in (name for name in given if name not in known) if type(given) is dict else ():
            raise WorldError(f"a tile has no field {name!r}. {suggest(str(name), known)}")
        legend[key_in(world, grid, key)] = Tile(**given) if type(given) is dict else given
    return legend
