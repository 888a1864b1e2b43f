"""Keeping each grid's colliders as its cells say.

Every chunk has a collider for each group from the start, empty or not. So an edit only rewrites
`Collider.data`, which physics sees at once, where a new entity would wait for the commit.
"""

from collections import defaultdict
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.grids.held import GridPart, Held, held_in
from tickwork.kernel.systems.grids.solids import Solids, is_ledge
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.systems.physics.components import Collider, ShapeKind
from tickwork.kernel.table import Table
from tickwork.kernel.world import World


class _Rows(NamedTuple):
    """A grid's colliders in one table, with the group and the chunk of each."""

    table: Table
    rows: np.ndarray
    group: np.ndarray
    chunk: np.ndarray


class _Keeper:
    def __init__(self) -> None:
        self._solids: dict[str, Solids] = {}
        self._rows: dict[str, list[_Rows]] = {}
        self._versions: object = None
        # Where each grid lay, and whose it was, when its colliders last agreed with it.
        self._agreed: dict[str, tuple[tuple[float, float], int]] = {}

    def keep_up(self, world: World, may_spawn: bool) -> None:
        with world.scope.within(world.scope.owner, 0):
            tables = world.storage.matching((GridPart,))
        if _versions(world, tables) != self._versions:
            self._rows, self._agreed = _rows_by_grid(tables), {}
        grids = held_in(world)
        self._solids = {name: kept for name, kept in self._solids.items() if name in grids}
        for name in sorted(self._rows.keys() - grids.keys()) if may_spawn else ():
            _destroy(world, self._rows.pop(name))
        for name, held in grids.items():
            self._keep_one(world, name, held, may_spawn)
        self._versions = _versions(world, tables)

    def _keep_one(self, world: World, name: str, held: Held, may_spawn: bool) -> None:
        grid, level = held
        solids, parts = self._solids.get(name), self._rows.get(name, [])
        if solids is None or solids.made_for != (grid.meaning(), grid.cell_size):
            solids = self._solids[name] = Solids(world, grid)
            self._agreed.pop(name, None)
        is_edited = solids.update(grid)
        if self._agreed.get(name) == (grid.at, level):
            for part in parts if is_edited else ():
                _write(part, "Collider.data", solids.data[part.group, part.chunk])
        elif _fit(parts, solids) and all(part.table.level == level for part in parts):
            for part in parts:
                _rewrite(part, grid, solids)
            self._agreed[name] = grid.at, level
        else:
            self._agreed.pop(name, None)
            if may_spawn:
                _destroy(world, self._rows.pop(name, []))
                with world.scope.within(level, 0):
                    _spawn(world, name, grid, solids)


_KEEPERS: WeakKeyDictionary[World, _Keeper] = WeakKeyDictionary()


def keep_up(world: World, may_spawn: bool) -> None:
    """`may_spawn` needs a world in which no earlier call's entities still await the commit."""
    keeper = _KEEPERS.pop(world, None) or _Keeper()  # one that fails part of the way is dropped
    keeper.keep_up(world, may_spawn)
    _KEEPERS[world] = keeper


def forget(world: World) -> None:
    """Drop the world's cache, which changes nothing but the time that the next step takes."""
    _KEEPERS.pop(world, None)


def _versions(world: World, tables: list[Table]) -> object:
    return world.restores, [(t, t.count, [c.writes for c in t.columns.values()]) for t in tables]


def _rows_by_grid(tables: list[Table]) -> dict[str, list[_Rows]]:
    found = defaultdict(list)
    for table in tables:
        names, group, chunk = (
            table.columns[f"GridPart.{key}"].data[: table.count]
            for key in ("grid", "group", "chunk")
        )
        for name in set(names.tolist()):
            rows = np.flatnonzero(names == name)
            found[name].append(
                _Rows(table, rows, *(each[rows].astype(np.intp) for each in (group, chunk)))
            )
    return dict(found)


def _fit(parts: list[_Rows], solids: Solids) -> bool:
    """Whether there is just one for each group and chunk."""
    (groups, chunks), seen = solids.data.shape, np.zeros(solids.data.shape, bool)
    for table, _, group, chunk in parts:
        if (
            not {Pos, Collider} <= table.components
            or group.max() >= groups
            or chunk.max() >= chunks
        ):
            return False
        seen[group, chunk] = True
    return bool(seen.all()) and sum(len(part.rows) for part in parts) == seen.size


def _options(grid: TileGrid, solids: Solids) -> list[dict[str, Any]]:
    width, height = grid.cell_size
    return [
        dict(group, width=width, height=height / (1 + is_ledge(group))) for group in solids.groups
    ]


def _rewrite(part: _Rows, grid: TileGrid, solids: Solids) -> None:
    options = _options(grid, solids)
    for name in options[0]:
        _write(part, f"Collider.{name}", np.array([each[name] for each in options])[part.group])
    for key, value in zip(("Pos.x", "Pos.y"), grid.at, strict=True):
        _write(part, key, np.full(len(part.rows), value))
    _write(part, "Collider.data", solids.data[part.group, part.chunk])


def _write(part: _Rows, key: str, values: np.ndarray) -> None:
    column = part.table.columns[key]
    values = values.astype(column.data.dtype, copy=False)
    if (differs := column.data[part.rows] != values).any():
        column.data[part.rows[differs]] = values[differs]
        column.touch()


def _destroy(world: World, parts: list[_Rows]) -> None:
    for table, rows, *_ in parts:
        world.storage.doom_many(world.storage.registry.ids(table.slots.data[rows]))


def _spawn(world: World, name: str, grid: TileGrid, solids: Solids) -> None:
    for number, options in enumerate(_options(grid, solids)):
        data: Any = solids.data[number].tolist()
        chunks: Any = np.arange(len(data))
        collider = Collider(ShapeKind.patch, data=data, **options)
        world.spawn_many(len(data), Pos(*grid.at), collider, GridPart(name, number, chunks))
