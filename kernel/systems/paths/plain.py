"""`Paths` and `Flow` from the plain data with which a script describes them."""

from typing import Any

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import unpack
from tickwork.kernel.systems.grids import held
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.systems.grids.orders import key_in, value_in
from tickwork.kernel.systems.paths.api import Paths
from tickwork.kernel.systems.paths.flow import Flow
from tickwork.kernel.systems.points import unpacked_points
from tickwork.kernel.world import World


def paths_from(world: World, packed: bytes) -> Paths:
    """From the msgpack of its options, with `grid`. A grid is `{"name"}` or `{"cells"}`."""
    options = unpack(packed)
    grid = _grid(world, options.pop("grid"))
    if "open" in options:
        if "walls" in options:
            raise WorldError("give `walls` or `open`, not both")
        options["walls"] = ~np.isin(grid.view(), _values(world, grid, options.pop("open")))
    elif isinstance(walls := options.get("walls"), dict):
        options["walls"] = _grid(world, walls)
    elif walls is not None:
        options["walls"] = _values(world, grid, walls)
    if (costs := options.pop("cost_grid", None)) is not None:
        options["costs"] = _grid(world, costs)
    elif costs := options.pop("costs", None):
        options["costs"] = {key_in(world, grid, key): costs[key] for key in sorted(costs)}
    return Paths(grid, **options)


def flow_from(world: World, packed: bytes) -> tuple[Paths, Flow]:
    """From the msgpack of packed paths, whether the goals are cells, and those, packed."""
    described, are_cells, goals = unpack(packed)
    paths = paths_from(world, described)
    return paths, (paths.flow if are_cells else paths.flow_to)(unpacked_points(goals))


def _grid(world: World, given: dict[str, Any]) -> Grid:
    return held.look(world, given["name"]) if "name" in given else Grid.of(given["cells"])


def _values(world: World, grid: Grid, given: Any) -> list[Any]:
    """Among characters, a string is several."""
    listed = given if isinstance(given, list) else [given]
    is_text = grid.view(size=(0, 0)).dtype.kind == "U"
    values = [value_in(world, grid, value) for value in listed]
    if any(isinstance(value, str) != is_text for value in values):
        kind = "characters" if is_text else "numbers"
        raise WorldError(f"the options name {given!r:.80}, but the grid holds {kind}")
    return list("".join(values)) if is_text else values
