"""Entities for new actors: each an instance of its archetype's prefab, if the game has one.

The interpreter needs an id before it knows where the actor will stand. So ids are set aside, and
the entities are made afterwards, whole and in batches.
"""

from collections import defaultdict
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.rules.catalog import WORLD, Catalog, Kind
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.own_space import OwnSpace
from tickwork.kernel.systems.prefabs import spawning
from tickwork.kernel.systems.prefabs.expanding import Part
from tickwork.kernel.systems.prefabs.library import Library, library_of
from tickwork.kernel.systems.prefabs.prefab import Design
from tickwork.kernel.systems.rules.components import Actor
from tickwork.messages.errors import ContentError
from tickwork.messages.num import SCALE

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.running import Running

# By an archetype's name and that of its prefab.
_PARTS: WeakKeyDictionary[Library, dict[tuple[str, str], list[Part]]] = WeakKeyDictionary()


def lineage(catalog: Catalog, archetype: int) -> list[str]:
    """Its name, and then those of the archetypes that it is from, the nearest first."""
    definitions = catalog.definitions

    def family(number: int) -> list[int]:
        return [-mark for mark in definitions[number].marks if mark < 0]

    nearest_first = sorted(family(archetype), key=lambda each: -len(family(each)))
    return [definitions[each].name for each in nearest_first]


def prefab_names(catalog: Catalog, library: Library) -> dict[int, str]:
    """For each archetype that has a prefab."""
    found = {}
    for number, definition in enumerate(catalog.definitions if library.designs else ()):
        if definition.kind == Kind.ARCHETYPE and number != WORLD:
            names = next(filter(None, map(library.like, lineage(catalog, number))), [])
            if len(names) > 1:
                raise ContentError(
                    f"{definition.site}: the prefab of {definition.name} could be {names[0]} or "
                    f"{names[1]}. Rename one, or name a prefab exactly {definition.name!r}."
                )
            found[number] = "".join(names)
    return found


class Births:
    def __init__(self, running: "Running", space: OwnSpace) -> None:
        self._running, self._world, self._space = running, running.world, space
        self._library = library_of(running.world.blueprint)
        self.prefabs = prefab_names(running.catalog, self._library)
        # The archetype and row of each that has no entity yet, and the scene that is to own it.
        self.waiting: list[tuple[int, int]] = []
        self._level = 0
        # The archetype and id of each that has yet to be shown to the game's functions.
        self.undressed: list[tuple[int, int]] = []

    def forget(self) -> None:
        """Those of a write that failed."""
        self.waiting, self.undressed = [], []

    def expect(self, archetype: int, offered: int) -> int:
        """The new actor's id. One that is `offered` has its entity already."""
        running, world = self._running, self._world
        if not self.waiting:
            self._level = running.host.level() if archetype != WORLD else world.scope.owner
        actor = offered or world.storage.registry.take_one()
        if not offered:
            self.waiting.append((archetype, running.machine.tables.actors_end))
        if self._space.dressers:
            self.undressed.append((archetype, actor))
        return actor

    def deliver(self) -> None:
        """Make those that wait, where they now stand."""
        waiting, self.waiting = self.waiting, []
        actors, scope = self._running.machine.tables.actors, self._world.scope
        is_placed = actors["placed"]
        litters: dict[tuple[int, bool], list[int]] = defaultdict(list)
        for archetype, row in waiting:
            litters[archetype, is_placed.item(row) != 0].append(row)
        with scope.within(self._level, scope.floor):
            for (archetype, stands), rows in litters.items():
                self._spawn(self._parts(archetype), actors[rows], stands)

    def dress(self) -> None:
        """Once the write is over, so that the game's functions may give orders."""
        undressed, self.undressed = self.undressed, []
        world, catalog = self._world, self._running.catalog
        families = {each: lineage(catalog, each)[::-1] for each in dict(undressed)}
        with world.scope.within(self._level, world.scope.floor):
            for archetype, actor in undressed:
                for name in families[archetype]:
                    for dressed, routine in self._space.dressers:
                        if dressed == name and world.storage.registry.alive(actor):
                            routine.function(world, world.entity(actor))

    def _parts(self, archetype: int) -> list[Part]:
        name = self._running.catalog.definitions[archetype].name
        prefab, known = self.prefabs.get(archetype, ""), _PARTS.setdefault(self._library, {})
        if (name, prefab) not in known:
            design = self._library.named(prefab) if prefab else Design()
            known[name, prefab] = spawning.parts_of(self._world, design, (Actor(name), Pos()), {})
        return known[name, prefab]

    def _spawn(self, parts: list[Part], actors: np.ndarray, stands: bool) -> None:
        world, count = self._world, len(actors) if len(actors) > 1 else None
        # A prefab's roots take the first ids.
        world.storage.registry.give_back(actors["id"])
        if stands:
            x, y = (actors[axis] / SCALE if count else actors[axis].item() / SCALE for axis in "xy")
            spawning.spawn(world, parts, count, (x, y, 0.0), None)
            return
        entities = spawning.placed(parts, (0.0, 0.0, 0.0))
        del entities[0][Pos]
        ids: Any = spawning.next_ids(world, len(parts) * len(actors))
        spawning.make(world, entities, ids.reshape(-1, count) if count else ids.tolist(), count)
