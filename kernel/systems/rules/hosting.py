"""`WorldHost`: what the interpreter asks of the world, and what the world is told afterwards."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from tickwork.content.rules.operations import Op
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.animation.access import alive
from tickwork.kernel.systems.own_space import OwnSpace
from tickwork.kernel.systems.rules.births import Births
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.facts import Inquiry
from tickwork.kernel.systems.rules.machine import Machine, Sorted, Spot
from tickwork.kernel.systems.rules.places import Places
from tickwork.kernel.systems.rules.receipts import Receipts
from tickwork.kernel.systems.rules.rows import ALIVE, GONE

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.running import Running

# A preview's actors have ids that no entity has.
_FIRST_IMAGINED = 1 << 32 | 1 << 31


class WorldHost:
    def __init__(self, running: "Running") -> None:
        self._running, self._world = running, running.world
        self.space: OwnSpace = getattr(running.world.blueprint, "space", None) or OwnSpace()
        # Only while a command runs.
        self.may_write = False
        self.receipts: Receipts | None = None
        # By a fact's name, this world's own answer in millionths, or None to ask the game.
        self.supplied: dict[str, Callable[[Spot, Spot], int | None]] = {}
        # Given an archetype, it may give the id of an entity that is ready to be the new actor.
        self.offer: Callable[[int], int] | None = None
        self._places, self._births = Places(running), Births(running, self.space)
        self._inquiry = Inquiry(running, self.space)
        # The world's restores and dooms when every actor last had its entity.
        self._accounted = (-1, 0)

    def equip(self, machine: Machine) -> None:
        """Say which questions the game answers itself."""
        catalog, tables = machine.catalog, machine.tables
        tables.has_own_distance = int(self.space.distance is not None)
        tables.own_commands[:] = [name in self.space.commands for name in catalog.commands]
        if any(catalog.facts) or self.space.distance:
            machine.on_return = self._inquiry.end_at

    def forget(self) -> None:
        """The machine holds another state now."""
        self._births.forget()

    def spawn(self, archetype: int) -> int:
        offered = self.offer(archetype) if self.offer else 0
        if self._running.previews:
            return offered or _FIRST_IMAGINED + self._running.machine.tables.serial % 2**31
        self._inquiry.end()
        self._places.doubt()
        return self._births.expect(archetype, offered)

    def fact(self, fact: int, first: Spot, second: Spot) -> int:
        if self._births.waiting:
            self._show()
        if self.supplied and (supplied := self.supplied.get(self._running.catalog.facts[fact])):
            answer = supplied(first, second)
            return self._inquiry.fact(fact, first, second, False) if answer is None else answer
        return self._inquiry.fact(fact, first, second, True)

    def distance(self, first: Spot, second: Spot) -> int:
        if self._births.waiting:
            self._show()
        return self._inquiry.distance(first, second)

    def command(self, command: int, source: int, target: int, amount: int) -> None:
        self._inquiry.end()
        if not self._running.previews:
            self._show()
        could_write, self.may_write = self.may_write, True
        try:
            self._inquiry.command(command, source, target, amount)
        finally:
            self.may_write = could_write

    def sorted(self, read: Sorted) -> None:
        if self.receipts:
            self.receipts.note(read)

    def prefab_for(self, archetype: int) -> str:
        """The name of its prefab, or nothing."""
        return self._births.prefabs.get(archetype, "")

    def level(self) -> int:
        """That of the scene that the rules began in, which owns all their actors."""
        return self._world.storage.locate(self._running.machine.tables.world)[0].level

    def take_places(self, ids: Iterable[int] | None = None) -> None:
        """Tell the rules which entities were destroyed, and where the rest, or these, are now."""
        running = self._running
        if running.previews or running.machine.calls or not running.anchor:
            return
        if ids is not None:
            self._places.take_of(list(ids))
            return
        if self._accounted != (dooms := self._dooms()):
            self._accounted, actors = dooms, self._actor_ids()
            if len(lost := actors[~alive(self._world, actors)]):
                running.write(Op.LOSE, lost)
        self._places.take()

    def take_told(self, actors: Iterable[Entity], places: Iterable[Sequence[float]]) -> None:
        self._places.take_told([(a.id, x, y) for a, (x, y) in zip(actors, places, strict=False)])

    def after_write(self) -> None:
        tables = self._running.machine.tables
        if tables.puts_end or self._births.waiting:
            self._show()
        if tables.gone_end:
            was_accounted = self._accounted == self._dooms()
            self._destroy(tables.gone[: tables.gone_end])
            if was_accounted:
                self._accounted = self._dooms()

    def dress(self) -> None:
        """Once a write is wholly over."""
        if self._births.undressed:
            self._births.dress()

    def end(self) -> None:
        """End the rules, with all their actors. The next write begins them afresh."""
        self._world.check_writable("end the rules")
        if self._running.previews or self._running.machine.calls:
            raise WorldError("the rules cannot be ended in a preview, or while they run")
        self._destroy(self._actor_ids())
        self._running.catch_up()

    def destroy_leftovers(self) -> None:
        """Entities that were kept past the rules' end go on, but are actors no more."""
        world, storage = self._world, self._world.storage
        for table in storage.live:
            if table.count and Actor in table.components:
                ids = storage.registry.ids(table.slots.data[: table.count])
                world.remove(Entities(world, ids[alive(world, ids)]), Actor)

    def _dooms(self) -> tuple[int, int]:
        return self._world.restores, self._world.storage.dooms

    def _actor_ids(self) -> np.ndarray:
        tables = self._running.machine.tables
        actors = tables.actors[: tables.actors_end]
        ids: np.ndarray = actors["id"][actors["life"] == ALIVE]
        return ids

    def _destroy(self, ids: np.ndarray) -> None:
        for entity in map(self._world.entity, ids.tolist()):
            if entity.alive:
                self._world.destroy(entity)

    def _show(self) -> None:
        """Bring the entities up to what the rules have done so far."""
        tables = self._running.machine.tables
        puts, tables.puts_end = tables.puts[: tables.puts_end], 0
        is_shown = tables.actors["life"][puts["row"]] != GONE
        if self._births.waiting:
            is_shown &= ~np.isin(puts["row"], [row for _, row in self._births.waiting])
            self._births.deliver()
        if count := np.count_nonzero(is_shown):
            self._places.show(puts if count == len(puts) else puts[is_shown])
