"""The rules as they will be after a script's orders of this tick, so that it reads its own writes.

A script keeps a log of steps: its orders, and the previews that it is within. The draft is a stack
of copies of the rules with that log carried out. New actors take the ids that the script was lent.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from tickwork.kernel.entity import Entity
from tickwork.kernel.plain import from_plain, unpack
from tickwork.kernel.systems.prefabs.answers import parts
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.handle import Rules
from tickwork.kernel.systems.rules.machine import Machine
from tickwork.kernel.systems.rules.orders import Create, RulesOrder
from tickwork.kernel.systems.rules.running import Running, running_of
from tickwork.kernel.systems.rules.scripted import offering, typed_order
from tickwork.kernel.world import World


class _Copy(NamedTuple):
    machine: Machine
    side: int
    # The place in the log of the step that made it.
    step: int


class ShortOfIds(Exception):
    """Its argument is how many ids the step needs."""


class Draft:
    def __init__(self, running: Running) -> None:
        self._running, self._world = running, running.world
        self._copies: list[_Copy] = []
        # How many steps it has taken, and from what state of the rules.
        self._count, self._revision = 0, -1
        self._ids_for = cache(self._count_ids)

    def go_back(self, known: int) -> bool:
        """Keep only the first `known` steps, and say whether it could."""
        while self._copies and self._copies[-1].step >= known:
            copy = self._copies.pop()
            self._running.spare(copy.machine)
            self._count = copy.step
        if not known:
            self._count, self._revision = 0, self._running.revision
        return (self._count, self._revision) == (known, self._running.revision)

    @contextmanager
    def entered(self) -> Iterator[None]:
        if not self._copies:
            yield
            return
        before = self._running.enter(self._copies[-1].machine, self._copies[-1].side)
        try:
            yield
        finally:
            self._running.leave(before)

    def take(self, packed: bytes) -> list[dict[str, Any]]:
        """One step. For each order in it, its outcome and the actors that it made."""
        step = from_plain(unpack(packed), self._world)
        if "is_preview" in step or not self._copies:
            self._push(step.get("side"), step.get("sees"))
        self._count += 1
        if "is_end" in step:
            self._copies[-1].machine.unpack(b"")
        lender = _Lender(step.get("ids"), self._ids_for)
        with self.entered():
            if "places" in step:
                self._running.host.take_told(step["actors"], step["places"])
            told = [self._give(lender, **order) for order in step.get("orders", ())]
        if lender.is_short:
            raise ShortOfIds(lender.used)
        return told

    def _push(self, side: Entity | None, sees: Sequence[Entity] | None) -> None:
        with self.entered():
            ask = Asking(self._world)
            viewer = ask.id_of(side) if side else 0
            seen = None if sees is None else list(map(ask.id_of, sees))
            copy = self._running.copy(viewer, seen)
        self._copies.append(_Copy(copy, viewer or ask.side, self._count))

    def _give(
        self, lender: "_Lender", order: str, fields: Any = None, player: int | None = None
    ) -> dict[str, Any]:
        rules, running = Rules(self._world), self._running
        given, first_row = typed_order(self._world, order, fields), running.next_event
        with offering(running, lender.lend):
            running.begin()
            outcome = rules.give(self._with_own_entity(given, lender), player)
        lent, lender.lent, lender.own = lender.lent, [], None
        return {
            "outcome": outcome,
            "is_given": bool(outcome) or running.next_event != first_row,
            "made": [self._made(rules, *each) for each in lent],
        }

    def _with_own_entity(self, order: RulesOrder, lender: "_Lender") -> RulesOrder:
        """An entity that the script has just spawned is not in the world yet."""
        if not (isinstance(order, Create) and isinstance(order.entity, Entity)):
            return order
        if order.entity.alive or Rules(self._world).exists(order.entity):
            return order
        lender.own = Asking(self._world).names.archetype(order.archetype), order.entity.id
        return replace(order, entity=None)

    def _made(self, rules: Rules, actor_id: int, archetype: int) -> dict[str, Any]:
        actor = Entity(self._world, actor_id)
        return {
            "archetype": archetype,
            "name": self._running.catalog.definitions[archetype].name,
            "prefab": self._running.host.prefab_for(archetype) or None,
            "place": rules.place(actor) if rules.exists(actor) else None,
        }

    def _count_ids(self, archetype: int) -> int:
        prefab = self._running.host.prefab_for(archetype)
        return len(parts(self._world, prefab, (0.0, 0.0, 0.0), {}, [])) if prefab else 1


class _Lender:
    """Each new actor is the root of its prefab, whose other parts take the ids that follow."""

    def __init__(self, ids: list[int] | None, ids_for: Any) -> None:
        # Within a script's preview there are none, as nothing will be spawned.
        self._ids, self._ids_for = ids, ids_for
        self.used, self.lent = 0, list[tuple[int, int]]()
        # The archetype and id of an entity that the order brings.
        self.own: tuple[int, int] | None = None

    @property
    def is_short(self) -> bool:
        return self.used > len(self._ids or ())

    def lend(self, archetype: int) -> int:
        if self.own and self.own[0] == archetype:
            (_, actor), self.own = self.own, None
            return actor
        if self._ids is None:
            return 0
        first, self.used = self.used, self.used + self._ids_for(archetype)
        if self.is_short:
            return 0
        self.lent.append((self._ids[first], archetype))
        return self._ids[first]


def draft_of(world: World) -> Draft:
    running = running_of(world)
    if running.draft is None:
        running.draft = Draft(running)
    draft: Draft = running.draft
    return draft
