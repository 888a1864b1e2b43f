"""Finding entities by name and by parent, from the moment that they are spawned."""

import numpy as np

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.identity import DEAD, SLOT_MASK
from tickwork.kernel.systems.family.components import Child, Named
from tickwork.kernel.systems.memo import Memo, version_of
from tickwork.kernel.table import Table
from tickwork.kernel.world import World

# Up to this many entities are quicker one by one than as an array.
_FEW = 8
_NO_SLOTS = np.empty(0, np.uint32)
# By a name and the lowest level, the ids that have it.
_FOUND: Memo[dict[tuple[int | None, int], np.ndarray]] = Memo()


def find(world: World, path: str) -> Entity | None:
    """The entity with this `Named`, or a descendant as in "ship/gun". Of several, the first."""
    ids = find_all(world, path).ids
    return Entity(world, ids.item(0)) if len(ids) else None


def find_all(world: World, path: str) -> Entities:
    """In the order of their slots. Like a query, it passes over frozen scenes."""
    first, *rest = path.split("/")
    return descend(world, _named(world, first, world.scope.floor), rest)


def descend(world: World, ids: np.ndarray, names: list[str]) -> Entities:
    for name in names:
        ids = children_of(world, ids)
        if len(ids) > _FEW:
            ids = ids[np.isin(ids, _named(world, name))]
        else:
            _take_in_rows(world, Named)
            index = world.names.index(name)
            ids = np.array([i for i in ids.tolist() if _is_named(world, i, index)], np.int64)
    return Entities(world, ids)


def children_of(world: World, parents: np.ndarray) -> np.ndarray:
    return _having(world, _holding(world, Child), "Child.parent", parents)


def _is_named(world: World, entity_id: int, index: int | None) -> bool:
    table, row = world.storage.locate(entity_id)
    return Named in table.components and table.columns["Named.name"].cells[row] == index


def _named(world: World, name: str, floor: int = 0) -> np.ndarray:
    tables = _holding(world, Named)  # a name that was assigned to a row joins the table here
    index = world.names.index(name)
    # One that is doomed is still in its table.
    is_settled = not world.storage.reshaping
    known = _FOUND.get(world, version_of(tables, ("Named.name",)), dict) if is_settled else {}
    if (ids := known.get((index, floor))) is None:
        wanted = np.array([] if index is None else [index], int)
        seen = [table for table in tables if table.level >= floor]
        ids = known[index, floor] = _having(world, seen, "Named.name", wanted)
    return ids.copy()


def _holding(world: World, kind: type[Component]) -> list[Table]:
    """The waiting tables too, and with what was assigned to rows."""
    _take_in_rows(world, kind)
    return [table for table in world.storage.tables if table.count and kind in table.components]


def _take_in_rows(world: World, kind: type[Component]) -> None:
    len(world.query(kind)[0])


def _having(world: World, tables: list[Table], key: str, wanted: np.ndarray) -> np.ndarray:
    registry, found = world.storage.registry, []
    for table in tables:
        values = table.columns[key].data[: table.count]
        if len(rows := _among(values, wanted).nonzero()[0]):
            found.append(table.slots.data.take(rows))
    slots = found[0] if len(found) == 1 else np.concatenate([_NO_SLOTS, *found])
    slots.sort()
    if key == "Child.parent" and (attached := world.storage.gaining(Child, key)):
        ids, parents = np.array([*attached]), [*attached.values()]
        slots = np.union1d(slots, (ids[np.isin(parents, wanted)] & SLOT_MASK).astype(np.uint32))
    if len(slots) > _FEW:
        return registry.ids(slots[registry.generation.data.take(slots) < DEAD])
    cells = registry.generation.cells
    return np.array([cells[s] << 32 | s for s in slots.tolist() if cells[s] < DEAD], np.int64)


def _among(values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    if not 0 < len(wanted) <= _FEW:
        return np.isin(values, wanted)
    first, *others = wanted.tolist()
    chosen: np.ndarray = values == first
    for other in others:
        chosen |= values == other
    return chosen
