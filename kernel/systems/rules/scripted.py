"""A script's order to the rules, which it has tried on a draft and whose actors it has spawned."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import field
from typing import Any

from tickwork.content.rules.operations import Op
from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.for_scripts import packed
from tickwork.kernel.systems.rules.giving import carry_out
from tickwork.kernel.systems.rules.handle import Rules
from tickwork.kernel.systems.rules.orders import ORDERS, PREFIX, Advance, RulesOrder
from tickwork.kernel.systems.rules.planning import planned
from tickwork.kernel.systems.rules.results import Outcome, Reason
from tickwork.kernel.systems.rules.running import Running, running_of
from tickwork.kernel.systems.rules.wording import Declined, refused
from tickwork.kernel.systems.typed.converting import order_from
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

# An order that the draft took and the world did not. And rows that an advance took out of state.
REFUSED_EVENT, PASSED_EVENT = "tw:rules_refused", "tw:rules_passed"


class Scripted(Order):
    NAME = "tw:rules_from_script"

    order: str
    fields: dict[str, Any] = field(default_factory=dict)
    # Whose order it is, if it is not the host's.
    player: int | None = None
    # The entities for the actors that it made on the draft, and the number of each's archetype.
    made: tuple[Entity, ...] = field(default=())
    archetypes: tuple[int, ...] = field(default=())
    # The draft refused it, but rules ran first, and what they did stands.
    was_refused: bool = False


class End(Order):
    NAME = "tw:rules_end"


def end_scripted(world: World, order: End) -> None:
    Rules(world).end()


class TakePlaces(Order):
    NAME = "tw:rules_take_places"

    actors: tuple[Entity, ...]
    places: tuple[tuple[float, float], ...]


def take_scripted(world: World, order: TakePlaces) -> None:
    running_of(world).host.take_told(order.actors, order.places)


def typed_order(world: World, name: object, fields: Any) -> RulesOrder:
    if not isinstance(name, str) or name not in ORDERS:
        known = [each.removeprefix(PREFIX) for each in ORDERS]
        short = str(name).removeprefix(PREFIX)
        raise WorldError(f"the rules take no order {short!r:.80}. {suggest(short, known)}")
    try:
        order = order_from(fields or {}, ORDERS[name], world)
    except WorldError as error:
        raise WorldError(str(error).replace(PREFIX, "rules.")) from None
    assert isinstance(order, RulesOrder)
    return order


@contextmanager
def offering(running: Running, offer: Callable[[int], int]) -> Iterator[None]:
    """Only for the machine in hand, since a player's order is first rehearsed on another."""
    machine = running.machine
    running.host.offer = lambda archetype: offer(archetype) if running.machine is machine else 0
    try:
        yield
    finally:
        running.host.offer = None


def give_scripted(world: World, order: Scripted) -> None:
    running, waiting = running_of(world), deque(zip(order.made, order.archetypes, strict=False))
    had_begun = bool(running.anchor)

    def adopt(archetype: int) -> int:
        if not waiting or waiting[0][1] != archetype or Rules(world).exists(waiting[0][0]):
            return 0
        entity = waiting.popleft()[0]
        if not had_begun:  # beginning takes the component from all that have it
            entity.add(Actor(running.catalog.definitions[archetype].name))
        return entity.id

    with offering(running, adopt):
        running.begin()
        outcome = _outcome(world, order)
    for entity, _ in waiting:
        if entity.alive:
            world.destroy(entity)
    if not (outcome or order.was_refused):
        name = order.order.removeprefix(PREFIX)
        world.emit(REFUSED_EVENT, order=name, words=outcome.words, refusal=outcome.refusal)
        raise Refusal(f"rules.{name}: {outcome.words} {outcome.fault}".strip())


def _outcome(world: World, order: Scripted) -> Outcome:
    rules, ask = Rules(world), Asking(world)
    try:
        given = typed_order(world, order.order, order.fields)
        plan = planned(ask, given) if order.player is None else None
    except Declined as declined:
        return declined.outcome
    except WorldError as error:
        return refused(Reason.BadOrder, str(error))
    if order.was_refused and rules.check(given, order.player):
        return Outcome()  # the script has gone on as if it were not done
    if plan is None:
        return rules.give(given, order.player)
    if plan.op is Op.ADVANCE:
        return _advance(rules, plan.operands[0])
    return carry_out(ask, given, plan)


def _advance(rules: Rules, ticks: Any) -> Outcome:
    """Only the rows since the advance before last are state, so an event keeps the others."""
    passed = rules.journal()
    for _ in range(ticks):
        since = rules.next_entry
        rules.give(Advance())
        passed += rules.journal(since)
    if passed:
        rules.world.emit(
            PASSED_EVENT,
            first=passed[0].number,
            rows=[[entry.kind, packed(entry)] for entry in passed],
        )
    return Outcome()


HANDLERS = (give_scripted, end_scripted, take_scripted)
