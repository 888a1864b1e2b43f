"""From an order to the interpreter's instruction. Nothing here changes the state."""

from functools import singledispatch
from typing import Any, NamedTuple

from tickwork.content.rules.catalog import (
    Aim,
    Happening,
    Kind,
)
from tickwork.content.rules.operations import USUAL, Op
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.rules import orders
from tickwork.kernel.systems.rules.asking import Asking, Gone, is_actor, number, point, whole
from tickwork.kernel.systems.rules.holdings import borne, item_granting, title_of
from tickwork.kernel.systems.rules.machine import Operand
from tickwork.kernel.systems.rules.operands import (
    by_name,
    effect_numbered,
    given_to,
    lifetime_of,
    listed,
    stacks_of,
    tags_of,
)
from tickwork.kernel.systems.rules.results import Reason
from tickwork.kernel.systems.rules.rows import ROOM
from tickwork.kernel.systems.rules.wording import Declined
from tickwork.messages.num import SCALE

# An hour, in one order.
ADVANCE_MAX = 216_000


class Plan(NamedTuple):
    op: Op
    operands: tuple[Operand, ...]


def planned(ask: Asking, order: object) -> Plan:
    """A mistake in the order is a `WorldError`, and what the world does not allow is `Declined`."""
    try:
        op, *operands = _plan(order, ask)
    except Gone:
        raise Declined(Reason.Gone) from None
    return Plan(op, tuple(operands))


@singledispatch
def _plan(order: object, ask: Asking) -> tuple[Any, ...]:
    raise WorldError(f"{order!r:.80} is not an order to the rules, such as tw.rules.Use(...)")


@_plan.register
def _activate(order: orders.Activating, ask: Asking) -> tuple[Any, ...]:
    ability, caster = ask.names.ability(order.ability), ask.actor(order.caster)
    own = ask.catalog.definitions[ability]
    named = [] if order.target is None else [order.target]
    targets = [ask.actor(each) for each in (*named, *listed(order.targets, "targets"))]
    place: Operand = 0
    for aim, pair in ((Aim.POINT, order.point), (Aim.DIRECTION, order.direction)):
        if pair is not None:
            place = point(pair)
            if own.aim is not aim:
                raise Declined(Reason.BadTarget, f"{title_of(own)} takes no {aim.name.lower()}.")
    x, given = number(order.x, "x"), given_to(ask, own, order.properties, "order")
    grant, count = _grant(ask, order, caster, ability), whole(order.id, "id")
    return Op.ACTIVATE, caster, ability, targets, place, x, given, grant, count, 0, 0


def _grant(ask: Asking, order: orders.Activating, caster: int, ability: int) -> int:
    grant, answers = whole(order.grant, "grant"), whole(order.answers, "answers")
    item = ask.optional(order.item)
    if not (item or answers):
        return grant
    for row in borne(ask, caster):
        own, instance = ask.definition_at(row), ask.tables.instances[row]["number"]
        if (
            ability in own.grants
            and grant in (0, instance)
            and (not answers or (answers == instance and own.kind is Kind.CHOICE))
            and (not item or item == item_granting(ask, caster, row))
        ):
            return int(instance)
    raise Declined(Reason.NoChoice if answers else Reason.NotGranted)


@_plan.register
def _cancel(order: orders.Cancelling, ask: Asking) -> tuple[Any, ...]:
    return Op.CANCEL, *ask.activation(order.activation)


@_plan.register
def _release(order: orders.Releasing, ask: Asking) -> tuple[Any, ...]:
    if not is_actor(order.what):
        return Op.RELEASE, *ask.activation(order.what)
    ability = ask.names.ability(order.ability) if order.ability else 0
    return Op.RELEASE_OF, ask.actor(order.what), ability


@_plan.register
def _report(order: orders.Report, ask: Asking) -> tuple[Any, ...]:
    activation = ask.activation(order.activation)
    flight = ask.definition_at(ask.call(Op.ACTIVATION, *activation))
    if flight.kind is not Kind.FLIGHT:
        raise Declined(Reason.NotRunning)
    given = given_to(ask, ask.catalog.definitions[flight.ability], order.properties, "report")
    return Op.REPORT, *activation, ask.optional(order.met), given


@_plan.register
def _create(order: orders.Create, ask: Asking) -> tuple[Any, ...]:
    archetype, entity = ask.names.archetype(order.archetype), ask.source(order.entity)
    links = [(ask.names.link(name), to) for name, to in by_name(order.links, "links")]
    given = given_to(ask, ask.catalog.definitions[archetype], order.vars)
    keeper = pile = 0
    if order.into is not None:
        if len(listed(order.into, "into")) != 2:
            raise WorldError(f"into is a keeper and the name of a pile, not {order.into!r:.80}")
        pile, keeper = ask.names.pile(order.into[1]), ask.actor(order.into[0])
    if entity and ask.knows(entity):
        raise Declined(Reason.IdTaken, "That is an actor already.")
    if entity and not ask.world.entity(entity).alive:
        raise Gone
    at = _standing(ask.world.entity(entity)) if entity and order.at is None else order.at
    place = 0 if at is None else ask.place(at)
    linked = [word for link, to in links for word in (link, ask.optional(to))]
    return (
        Op.CREATE,
        ask.source(order.source),
        archetype,
        place,
        linked,
        given,
        keeper,
        pile,
        entity,
    )


def _standing(entity: Entity) -> tuple[float, float] | None:
    return (entity[Pos].x, entity[Pos].y) if entity.has(Pos) else None


@_plan.register
def _destroy(order: orders.Destroy, ask: Asking) -> tuple[Any, ...]:
    return Op.DESTROY, ask.source(order.source), ask.actor(order.actor)


@_plan.register
def _set_link(order: orders.SetLink, ask: Asking) -> tuple[Any, ...]:
    link = ask.names.link(order.link)
    return Op.SET_LINK, ask.actor(order.actor), link, ask.optional(order.to)


@_plan.register
def _set_global(order: orders.SetGlobal, ask: Asking) -> tuple[Any, ...]:
    return Op.SET_LINK, ask.tables.world, ask.names.global_link(order.link), ask.optional(order.to)


@_plan.register
def _apply(order: orders.Apply, ask: Asking) -> tuple[Any, ...]:
    effect, stacks = ask.names.effect(order.effect), stacks_of(order.stacks, least=1)
    life = (USUAL, 0, 0) if order.lasts is None else lifetime_of(ask, order.lasts)
    given = given_to(ask, ask.catalog.definitions[effect], order.vars)
    return Op.APPLY, ask.source(order.source), ask.actor(order.actor), effect, stacks, *life, given


@_plan.register
def _remove(order: orders.Remove, ask: Asking) -> tuple[Any, ...]:
    mark = ask.names.mark(order.mark)
    if mark < 0:
        ask.names.effect(order.mark)
    return Op.REMOVE, ask.actor(order.actor), mark, stacks_of(order.stacks), 0


@_plan.register
def _remove_instance(order: orders.RemoveInstance, ask: Asking) -> tuple[Any, ...]:
    return Op.REMOVE_INSTANCE, effect_numbered(ask, order.instance), stacks_of(order.stacks)


@_plan.register
def _reschedule(order: orders.Reschedule, ask: Asking) -> tuple[Any, ...]:
    life = lifetime_of(ask, order.left)
    return Op.RESCHEDULE, effect_numbered(ask, order.instance), *life


@_plan.register
def _shift(order: orders.Shifting, ask: Asking) -> tuple[Any, ...]:
    pool = ask.names.pool(order.pool) if order.pool else ask.catalog.damage_pool
    if not pool:
        raise WorldError("the rules have no `damage` pool. Mark one so, or name a pool.")
    if (amount := number(order.amount, "the amount")) < 0:
        raise WorldError(f"the amount to deal or heal cannot be negative, as {order.amount} is")
    op, tags = Op.DEAL if isinstance(order, orders.Deal) else Op.HEAL, tags_of(ask, order.tags)
    return op, ask.source(order.source), ask.actor(order.target), pool, amount, tags


@_plan.register
def _set(order: orders.Set, ask: Asking) -> tuple[Any, ...]:
    pool, amount = ask.names.pool(order.pool), number(order.amount, "the amount")
    return Op.SET_POOL, ask.source(order.source), ask.actor(order.actor), pool, amount


@_plan.register
def _raise(order: orders.Raise, ask: Asking) -> tuple[Any, ...]:
    event, tags = ask.names.event(order.event), tags_of(ask, order.tags)
    if event <= max(Happening):
        raise WorldError(f"only the rules raise {order.event}. Declare an `event` of the game's.")
    amount = number(order.amount, "the amount")
    return Op.RAISE, ask.source(order.source), ask.optional(order.subject), event, amount, tags


@_plan.register
def _put(order: orders.Put, ask: Asking) -> tuple[Any, ...]:
    actor, place = ask.actor(order.actor), 0 if order.at is None else ask.place(order.at)
    if place and ask.call(Op.KEEPER, actor):
        raise Declined(Reason.BadTarget, "That is in a pile.")
    if place and not ask.call(Op.PLACED, place):
        raise Declined(Reason.BadTarget, "That stands nowhere.")
    return Op.PUT, actor, place, int(bool(order.travels))


@_plan.register
def _advance(order: orders.Advance, ask: Asking) -> tuple[Any, ...]:
    return Op.ADVANCE, whole(order.ticks, "ticks", most=ADVANCE_MAX)


@_plan.register
def _advance_to(order: orders.AdvanceTo, ask: Asking) -> tuple[Any, ...]:
    now = ask.tables.now
    return Op.ADVANCE, whole(order.tick, "the tick", now, now + ADVANCE_MAX) - now


@_plan.register
def _draw(order: orders.Draw, ask: Asking) -> tuple[Any, ...]:
    table, stream = ask.names.table(order.table), ask.names.stream(order.stream)
    count = whole(order.count, "count", most=ROOM // 2) * SCALE
    given = given_to(ask, ask.catalog.definitions[table], order.vars)
    return Op.DRAW, stream, table, count, ask.optional(order.actor), given


@_plan.register
def _reseed(order: orders.Reseed, ask: Asking) -> tuple[Any, ...]:
    return Op.RESEED, ask.names.stream(order.stream), number(order.number, "the number")


@_plan.register
def _move(order: orders.Move, ask: Asking) -> tuple[Any, ...]:
    pile = ask.names.pile(order.pile)
    return Op.MOVE, ask.actor(order.item), ask.actor(order.keeper), pile, int(bool(order.top))


@_plan.register
def _into_play(order: orders.IntoPlay, ask: Asking) -> tuple[Any, ...]:
    return Op.MOVE, ask.actor(order.item), 0, 0, 0


@_plan.register
def _shuffle(order: orders.Shuffle, ask: Asking) -> tuple[Any, ...]:
    stream, pile = ask.names.stream(order.stream), ask.names.pile(order.pile)
    return Op.SHUFFLE, stream, ask.actor(order.keeper), pile


@_plan.register
def _turn_to(order: orders.TurnTo, ask: Asking) -> tuple[Any, ...]:
    return Op.TURN, ask.optional(order.actor)


@_plan.register
def _seat(order: orders.Seat, ask: Asking) -> tuple[Any, ...]:
    most = ask.world.blueprint.players - 1
    player = -1 if order.player is None else whole(order.player, "the player", most=most)
    return Op.SEAT, ask.actor(order.actor), player * SCALE


@_plan.register
def _begin(order: orders.Begin, ask: Asking) -> tuple[Any, ...]:
    return (Op.BEGIN,)
