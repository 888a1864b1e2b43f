"""`WorldHost`: what the interpreter asks of the world, and what the world is told afterwards."""

from typing import TYPE_CHECKING

from tickwork.content.rules.operations import Op
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.machine import Machine, Sorted, Spot
from tickwork.kernel.systems.rules.rows import ALIVE

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.running import Running

# A preview's actors have ids that no entity has.
_FIRST_IMAGINED = 1 << 32 | 1 << 31


class WorldHost:
    def __init__(self, running: "Running") -> None:
        self._running, self._world = running, running.world
        # Only while a command runs.
        self.may_write = False
        self.sorts: list[Sorted] = []

    def equip(self, machine: Machine) -> None:
        """Say which questions the game answers itself."""

    def spawn(self, archetype: int) -> int:
        running, world = self._running, self._world
        if running.previews:
            return _FIRST_IMAGINED + running.machine.tables.serial % 2**31
        level = self.level() if running.machine.tables.world else world.scope.owner
        with world.scope.within(level, world.scope.floor):
            return world.spawn(Actor(running.catalog.definitions[archetype].name)).id

    def fact(self, fact: int, first: Spot, second: Spot) -> int:
        return 0

    def distance(self, first: Spot, second: Spot) -> int:
        raise NotImplementedError

    def command(self, command: int, source: int, target: int, amount: int) -> None:
        raise NotImplementedError

    def sorted(self, read: Sorted) -> None:
        self.sorts.append(read)

    def level(self) -> int:
        """That of the scene that the rules began in, which owns all their actors."""
        return self._world.storage.locate(self._running.machine.tables.world)[0].level

    def before_tick(self) -> None:
        """Tell the rules of the actors whose entities were destroyed."""
        tables, registry = self._running.machine.tables, self._world.storage.registry
        actors = tables.actors[: tables.actors_end]
        ids = actors["id"][actors["life"] == ALIVE]
        is_lost = registry.generation.data.take(ids & SLOT_MASK, mode="clip") != ids >> 32
        if is_lost.any():
            self._running.write(Op.LOSE, ids[is_lost])

    def after_write(self) -> None:
        tables = self._running.machine.tables
        if tables.gone_end:
            for entity in map(self._world.entity, tables.gone[: tables.gone_end].tolist()):
                if entity.alive:
                    self._world.destroy(entity)

    def destroy_leftovers(self) -> None:
        """Actors that were kept past the rules' end would be actors in name only."""
        world = self._world
        with world.scope.within(world.scope.owner, 0):
            for table in world.storage.matching((Actor,)):
                ids = world.storage.registry.ids(table.slots.data[: table.count])
                for entity in map(world.entity, ids.tolist()):
                    if entity.alive:
                        world.destroy(entity)
