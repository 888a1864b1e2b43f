"""Finding entities by name and by parent, from the moment that they are spawned."""

import numpy as np

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.identity import DEAD, SLOT_MASK
from tickwork.kernel.systems.family.components import Child, Named
from tickwork.kernel.world import World


def find(world: World, path: str) -> Entity | None:
    """The entity with this `Named`, or a descendant as in "ship/gun". Of several, the first."""
    found = find_all(world, path)
    return found[0] if len(found) else None


def find_all(world: World, path: str) -> Entities:
    """In the order of their slots. Like a query, it passes over frozen scenes."""
    first, *rest = path.split("/")
    return descend(world, _named(world, first, world.scope.floor), rest)


def descend(world: World, ids: np.ndarray, names: list[str]) -> Entities:
    for name in names:
        ids = children_of(world, ids)
        ids = ids[np.isin(ids, _named(world, name))]
    return Entities(world, ids)


def children_of(world: World, parents: np.ndarray) -> np.ndarray:
    return _having(world, Child, "Child.parent", parents)


def _named(world: World, name: str, floor: int = 0) -> np.ndarray:
    len(world.query(Named)[0])  # a name that was assigned to a row joins the table here
    index = world.names.index(name)
    wanted = np.array([] if index is None else [index], int)
    return _having(world, Named, "Named.name", wanted, floor)


def _having(
    world: World, kind: type[Component], key: str, wanted: np.ndarray, floor: int = 0
) -> np.ndarray:
    len(world.query(kind)[0])  # which takes in what was assigned to rows
    registry, found = world.storage.registry, [np.empty(0, np.uint32)]
    for table in world.storage.tables:
        if table.count and kind in table.components and table.level >= floor:
            values = table.columns[key].data[: table.count]
            chosen = values == wanted[0] if len(wanted) == 1 else np.isin(values, wanted)
            found.append(table.slots.data[: table.count][chosen])
    slots = np.sort(np.concatenate(found))
    if kind is Child and (attached := world.storage.gaining(kind, key)):
        ids, parents = np.array([*attached]), [*attached.values()]
        slots = np.union1d(slots, (ids[np.isin(parents, wanted)] & SLOT_MASK).astype(np.uint32))
    return registry.ids(slots[registry.generation.data.take(slots) < DEAD])
