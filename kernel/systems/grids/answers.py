"""A script's questions about grids and histories. Many cells are i32 pairs in bytes."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.systems.grids import held
from tickwork.kernel.systems.grids.draft import draft_of, drafted
from tickwork.kernel.systems.grids.grid import Cell
from tickwork.kernel.systems.grids.orders import READ_CELLS_MAX, legend_of, value_in
from tickwork.kernel.systems.grids.tile_grid import Point, TileGrid
from tickwork.kernel.systems.undo.orders import read_steps
from tickwork.kernel.world import World
from tickwork.messages.drawing import Setting

# As a script makes a table of each, more than this would not fit in its memory.
LISTED_MAX = 2**18
_KINDS = {"U": "text", "b": "bool", "i": "number"}


def check_listed(count: int) -> None:
    if count > LISTED_MAX:
        raise WorldError(f"a script is given {LISTED_MAX:,} results at most, not {count:,}")


def packed_cells(cells: Sequence[Cell] | np.ndarray) -> bytes:
    check_listed(len(cells))
    return np.asarray(cells, "<i4").tobytes()


def _trial(world: World, order: bytes, known: int = 0, edits: Sequence[bytes] = ()) -> Any:
    """Add an order to the draft, or say why the world would refuse it."""
    draft = draft_of(world, known, edits)
    try:
        result = draft.apply(order)
    except Refusal as refusal:
        raise WorldError(str(refusal)) from None
    draft.count += 1
    return result


def _read(world: World, name: str, at: Cell = (0, 0), size: Cell = (0, 0)) -> dict[str, Any]:
    """Its form, and the codes of a rectangle."""
    grid = held.look(world, name)
    codes = _bounded(grid.codes(at, size))
    form = {key: getattr(grid, key) for key in ("width", "height", "layer", "visible", "at")}
    return form | {
        "cell_size": grid.cell_size,
        "kind": _KINDS[grid.view(size=(0, 0)).dtype.kind],
        "has_names": grid.source is not None,
        "codes": codes.astype("<i4").tobytes(),
    }


def _bounded(cells: np.ndarray) -> np.ndarray:
    if cells.size > READ_CELLS_MAX:
        raise WorldError(f"one query may read {READ_CELLS_MAX:,} cells. Give it a smaller size.")
    return cells


def _find(world: World, name: str, value: Any) -> bytes:
    return packed_cells(np.argwhere(held.look(world, name).view() == value)[:, ::-1])


def _count(world: World, name: str, value: Any) -> int:
    return held.look(world, name).count(value)


def _value(world: World, name: str, value: str) -> Any:
    return value_in(world, held.look(world, name), value)


def _shapes(
    world: World,
    at: Point,
    name: str = "",
    cells: Any = None,
    cell_size: Any = None,
    legend: Any = None,
    picture: Point | None = None,
    setting: bytes = b"",
) -> Iterable[bytes]:
    from tickwork.kernel.systems.grids.sketch import shapes_of

    grid = held.look(world, name) if cells is None else TileGrid.of(cells)
    if cells is not None and legend is None:
        raise WorldError("rows of cells need a legend, such as {legend = {['#'] = 'wall'}}")
    legend = None if legend is None else legend_of(world, grid, legend)
    shapes = list(shapes_of(world, grid, at, cell_size, legend, picture))
    check_listed(len(shapes))
    shared = msgspec.msgpack.decode(setting, type=Setting) if setting else None
    for shape in shapes if shared else ():
        shape.setting = shared
    return list(map(msgspec.msgpack.encode, shapes))


ANSWERS = {
    "trial": _trial,
    "names": drafted(held.names),
    "read": drafted(_read),
    "find": drafted(_find),
    "count": drafted(_count),
    "value": drafted(_value),
    "steps": drafted(read_steps),
    "shapes": _shapes,
}
