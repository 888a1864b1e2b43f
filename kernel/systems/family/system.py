"""One tick of the families: the dead take their descendants, and the rest are placed."""

from weakref import WeakKeyDictionary

import numpy as np

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.systems.animation.access import alive
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.family.components import Child
from tickwork.kernel.systems.family.lineage import Lineage, version_of
from tickwork.kernel.systems.family.placing import place
from tickwork.kernel.world import World
from tickwork.messages.viewing import TELEPORT_EVENT, teleported

_LINEAGES: WeakKeyDictionary[World, Lineage] = WeakKeyDictionary()


def step(world: World) -> None:
    storage = world.storage
    for table in storage.matching((Child,), (Pos,)):
        world.add(Entities(world, storage.registry.ids(table.slots.data[: table.count])), Pos())
    if storage.pending:
        storage.commit()
    if lineage := place_children(world):
        _carry_teleports(world, lineage)


def place_children(world: World) -> Lineage | None:
    """It adds no component, so physics can ask for it in the middle of a tick."""
    while tables := world.storage.matching((Child,)):
        lineage = _LINEAGES.get(world)
        if lineage is None or lineage.version != version_of(tables):
            lineage = _LINEAGES[world] = Lineage(world, tables)
        dead = ~alive(world, lineage.roots) & (lineage.roots != 0)
        if not np.count_nonzero(dead):
            place(world, lineage)
            return lineage
        doomed = lineage.below(np.concatenate((np.zeros(lineage.count, bool), dead)))
        world.destroy(Entities(world, lineage.ids[doomed]))
        world.storage.drop_doomed()
    return None


def forget(world: World) -> None:
    """Drop the world's cache, which changes nothing but the time that the next tick takes."""
    _LINEAGES.pop(world, None)


def _carry_teleports(world: World, lineage: Lineage) -> None:
    events = [data for data in world.events(TELEPORT_EVENT) if "carried" not in data]
    if ids := [each for data in events for each in teleported(data, Entity)]:
        jumped = np.isin(np.concatenate((lineage.ids, lineage.roots)), ids)
        if (carried := lineage.below(jumped) & ~lineage.read("Child.loose")).any():
            world.emit(TELEPORT_EVENT, entities=Entities(world, lineage.ids[carried]), carried=True)
