"""A script's questions about paths. Arrays cross as the bytes of doubles."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.kernel.systems.grids.answers import check_listed, packed_cells
from tickwork.kernel.systems.grids.draft import drafted
from tickwork.kernel.systems.grids.grid import Cell
from tickwork.kernel.systems.paths.api import Paths
from tickwork.kernel.systems.paths.flow import Flow
from tickwork.kernel.systems.paths.orders import Steer, check_steer
from tickwork.kernel.systems.paths.plain import flow_from, paths_from
from tickwork.kernel.systems.points import packed_floats, unpacked_floats, unpacked_points
from tickwork.kernel.systems.typed.converting import typed
from tickwork.kernel.world import World

# Making one reads the whole grid, and a script may ask hundreds of times in a tick.
_MADE: WeakKeyDictionary[World, dict[bytes, Any]] = WeakKeyDictionary()
_MADE_MAX = 8


def _reachable(paths: Paths, start: Cell, budget: float) -> list[bytes]:
    found = paths.reachable(start, budget)
    return [packed_cells(list(found)), packed_floats(list(found.values()))]


def _regions(paths: Paths) -> list[bytes]:
    numbers = paths.regions().view()
    cells, kept = np.argwhere(numbers)[:, ::-1], numbers[numbers > 0]
    check_listed(len(kept))
    ordered, ends = cells[kept.argsort(kind="stable")], np.bincount(kept)[1:].cumsum()
    return [packed_cells(part) for part in np.split(ordered, ends)[:-1]]


def _block(at: Cell, side: int, values: np.ndarray) -> list[Any]:
    """The size of the whole, and one square of it, so that a scan takes few questions."""
    square = values[at[1] : at[1] + side, at[0] : at[0] + side]
    return [*values.shape[::-1], packed_floats(square)]


def _open(paths: Paths, at: Cell, side: int) -> list[Any]:
    return _block(at, side, paths._ground.inside(paths._ground.costs))


def _costs(flow: Flow, at: Cell, side: int) -> list[Any]:
    size = flow._ground.width, flow._ground.height
    ys, xs = (np.arange(at[axis], min(at[axis] + side, size[axis])) for axis in (1, 0))
    return [*size, packed_floats(flow._costs_at(xs, ys[:, None]))]


def _steps(flow: Flow, cell: Cell, count: int) -> bytes:
    """So many steps, or as far as the first that stays where it is."""
    cells = [flow.step(cell)]
    while len(cells) < count and cells[-2:-1] != cells[-1:]:
        cells.append(flow.step(cells[-1]))
    return packed_cells(cells)


def _slide_many(paths: Paths, points: list[bytes], moves: list[bytes], radius: Any) -> list[bytes]:
    given = unpacked_points(points), unpacked_points(moves)
    radius = unpacked_floats(radius) if isinstance(radius, bytes) else radius
    return list(map(packed_floats, paths.slide_many(*given, radius)))


def _sees_many(paths: Paths, cells: list[bytes], others: list[bytes]) -> bytes:
    return packed_floats(paths.sees_many(unpacked_points(cells), unpacked_points(others)))


def _about(make: Callable[[World, bytes], Any], answer: Callable[..., Any]) -> Callable[..., Any]:
    """`is_again` says that the grids are as they were at the last question about `of`."""

    def ask(world: World, of: bytes, given: list[Any], is_again: bool = False) -> Any:
        made = _MADE.setdefault(world, {})
        if not (is_again and of in made):
            if len(made) == _MADE_MAX:
                made.clear()
            made[of] = make(world, of)
        return answer(made[of], *given)

    return drafted(ask)


_of_paths = partial(_about, paths_from)
_of_flow = partial(_about, lambda world, of: flow_from(world, of)[1])


def _check_steer(world: World, order: dict[str, Any]) -> None:
    steer = typed(order, Steer, world, "steering")
    check_steer(world, steer)
    if steer.flow:
        flow_from(world, steer.flow)


ANSWERS = {
    "layout": _of_paths(lambda paths: paths._layout),
    "open": _of_paths(_open),
    "find": _of_paths(
        lambda paths, start, goal, nearest, smooth: packed_cells(
            paths.find(start, goal, nearest=nearest, smooth=smooth)
        )
    ),
    "reachable": _of_paths(_reachable),
    "region": _of_paths(lambda paths, cell: packed_cells(paths.region(cell))),
    "regions": _of_paths(_regions),
    "sees": _of_paths(Paths.sees),
    "sees_many": _of_paths(_sees_many),
    "line": _of_paths(lambda paths, start, end: packed_cells(paths.line(start, end))),
    "visible": _of_paths(
        lambda paths, eye, radius=math.inf: packed_cells(paths.visible(eye, radius))
    ),
    "slide": _of_paths(Paths.slide),
    "slide_many": _of_paths(_slide_many),
    "costs": _of_flow(_costs),
    "steps": _of_flow(_steps),
    "direction": _of_flow(Flow.direction),
    "distance": _of_flow(Flow.distance),
    "directions": _of_flow(
        lambda flow, at: list(map(packed_floats, flow.directions(unpacked_points(at))))
    ),
    "distances": _of_flow(lambda flow, at: packed_floats(flow.distances(unpacked_points(at)))),
    "check_steer": drafted(_check_steer),
}
