"""Reading what actors bear: effects, grants, casts, held orders and choices."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from tickwork.content.rules.catalog import (
    ABSENT,
    Aim,
    Cell,
    Definition,
    DefTime,
    Happening,
    Kind,
    Scope,
)
from tickwork.content.rules.operations import Op, Role
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.routines import Handle
from tickwork.kernel.systems.rules.asking import Asking, bounded, ticks
from tickwork.kernel.systems.rules.names import EFFECT_KINDS, is_under, tags_among
from tickwork.kernel.systems.rules.results import (
    Ability,
    About,
    ActivationId,
    Aiming,
    Cast,
    Choice,
    HeldOrder,
    Hold,
    Takes,
)
from tickwork.kernel.systems.rules.rows import MASKED
from tickwork.messages.num import SCALE, Num

_STAGES = (Kind.CHARGE, Kind.WINDUP, Kind.CHANNEL, Kind.FLIGHT)


class HoldingReads(Handle):
    def has(self, actor: Entity | ActivationId, mark: str) -> bool:
        """An activation that is not running has nothing."""
        ask = Asking(self.world)
        wanted = ask.names.mark(mark)
        if isinstance(actor, Entity):
            return bool(ask.call(Op.HAS, ask.actor(actor), wanted))
        if wanted < 0:
            return wanted in ask.definition_at(_row_of(ask, actor)).marks
        return any(is_under(tag, mark) for tag in self.tags(actor))

    def tags(self, actor: Entity | ActivationId) -> list[str]:
        """The tags of all that an actor bears, or those of one instance."""
        ask = Asking(self.world)
        is_actor = isinstance(actor, Entity)
        held = list(borne(ask, ask.actor(actor))) if is_actor else [_row_of(ask, actor)]
        numbers = ask.tables.instances["definition"][held].tolist()
        tags = [tag for definition in numbers for tag in ask.names.tags_of[definition]]
        if not is_actor and held[0]:
            tags += tags_among(ask.catalog, 0, ask.cells(held[0])[Cell.CARRIED])
        return list(dict.fromkeys(tags))

    def holds(self, actor: Entity) -> list[Hold]:
        """Its effects, cooldowns and choices, oldest first."""
        ask = Asking(self.world)
        held = _of_kinds(ask, ask.actor(actor), *EFFECT_KINDS)
        return [_hold(ask, row) for row in held if not _is_items_grant(ask.definition_at(row))]

    def abilities(self, actor: Entity) -> list[Ability]:
        """One for each grant, oldest first."""
        ask = Asking(self.world)
        caster = ask.actor(actor)
        held = {row: ask.definition_at(row) for row in borne(ask, caster)}
        cooling = {each.ability: row for row, each in held.items() if each.kind is Kind.COOLDOWN}
        return [
            _ability(ask, caster, row, ability, cooling.get(ability, 0))
            for row, definition in held.items()
            for ability in dict.fromkeys(definition.grants)
        ]

    def running(self, actor: Entity | ActivationId) -> Cast | None:
        """What keeps an actor busy, which is never a flight; or any activation by its id."""
        ask = Asking(self.world)
        is_actor = isinstance(actor, Entity)
        row = int(ask.row(ask.actor(actor))["slot"]) if is_actor else _row_of(ask, actor)
        return _cast(ask, row) if ask.definition_at(row).kind in _STAGES else None

    def casts(self, actor: Entity | None = None) -> list[Cast]:
        """A flight is borne by its projectile."""
        ask = Asking(self.world)
        return [_cast(ask, row) for row in _of_kinds(ask, ask.optional(actor), *_STAGES)]

    def flight_of(self, projectile: Entity) -> ActivationId | None:
        """The activation that a projectile is flying for, or None."""
        ask = Asking(self.world)
        flights = _of_kinds(ask, ask.actor(projectile), Kind.FLIGHT)
        return _id(ask, flights[0]) if flights else None

    def met(self, activation: ActivationId) -> list[Entity]:
        """Whom a flight has met, in order."""
        ask = Asking(self.world)
        return _members(ask, _row_of(ask, activation), Role.MET)

    def held_orders(self) -> list[HeldOrder]:
        """The oldest holding instance's first."""
        ask = Asking(self.world)
        actors = ask.tables.actors[: ask.tables.actors_end]
        waiting = actors["id"][(actors["held"] != 0) & (actors["life"] != 0)].tolist()
        found = [_held_order(ask, holder) for holder in waiting]
        return [order for _, order in sorted(found, key=lambda pair: pair[0])]

    def ordered(self, actor: Entity, property: str = "") -> Num | Entity | str | None:
        """1 or 0 for whether it holds an order; or that order's property, or None if hidden."""
        ask = Asking(self.world)
        if property and property != "X":
            ask.names.property(property)
        held = int(ask.row(ask.actor(actor))["held"])
        if not (property and held):
            return Num(int(held != 0))
        if held == MASKED:
            return None
        if property == "X":
            return Num.from_raw(ask.cells(held)[Cell.X])
        return ask.variables(held, ask.definition_at(held)).get(property, Num(0))

    def choices(self, actor: Entity | None = None) -> list[Choice]:
        """The choices that wait for an answer."""
        ask = Asking(self.world)
        return [_choice(ask, row) for row in _of_kinds(ask, ask.optional(actor), Kind.CHOICE)]

    def about(self, name: str) -> About:
        """What a definition says of itself, whoever holds it."""
        ask = Asking(self.world)
        number = ask.names.definition(name)
        own, definitions = ask.catalog.definitions[number], ask.catalog.definitions
        reach = own.target.reach
        return About(
            *(own.name, own.kind.name.lower(), title_of(own), own.text, ask.names.tags_of[number]),
            *(own.hidden, _aiming(own), own.targets_max * (own.aim is Aim.ACTOR)),
            reach=None if reach == ABSENT or reach & 1 else Num.from_raw(reach >> 1),
            is_held=bool(own.charge) or definitions[own.channel].is_held,
        )

    def times(self, name: str) -> list[DefTime]:
        """As the content writes them."""
        ask = Asking(self.world)
        return list(ask.catalog.definitions[ask.names.definition(name)].times)

    def takes(self, ability: str) -> list[Takes]:
        """X is given as an order's `x`, and the rest among its `properties`."""
        ask = Asking(self.world)
        own, names = ask.catalog.definitions[ask.names.ability(ability)], ask.catalog.properties
        return [Takes("X", "number", False, "order")] * own.takes_x + [
            Takes(names[each.name], each.type, each.default == ABSENT, each.taken_by)
            for each in own.variables
            if each.taken_by
        ]


def title_of(definition: Definition) -> str:
    return definition.title or definition.name.partition(".")[0]


def borne(ask: Asking, actor: int) -> Iterator[int]:
    """The rows of its instances, without any order that it holds."""
    held = ask.row(actor)["held"]
    return (row for row in ask.machine.call_list(Op.HELD, actor) if row != held)


def _of_kinds(ask: Asking, actor: int, *kinds: Kind) -> list[int]:
    """With no actor, anyone's."""
    held = np.array(ask.machine.call_list(Op.HELD, actor), np.int64)
    found = ask.tables.definitions["kind"][ask.tables.instances["definition"][held]]
    return cast(list[int], held[sum(1 << kind for kind in kinds) >> found & 1 == 1].tolist())


def _row_of(ask: Asking, activation: Any) -> int:
    return ask.call(Op.ACTIVATION, *ask.activation(activation))


def _id(ask: Asking, row: int) -> ActivationId | None:
    cells = ask.cells(row)
    return ask.activation_id(cells[Cell.ORIGIN], cells[Cell.COUNT])


def _members(ask: Asking, row: int, role: Role) -> list[Entity]:
    return ask.entities(ask.machine.call_list(Op.MEMBERS_OF, row, role))


def _bearer(ask: Asking, row: int) -> Entity:
    return ask.world.entity(ask.tables.actors[ask.tables.instances[row]["holder"]]["id"])


def _number(ask: Asking, row: int) -> int:
    """A foe's is withheld, since it counts the hidden instances that were made before it."""
    is_told = not ask.side or ask.is_own(_bearer(ask, row).id)
    return int(ask.tables.instances[row]["number"]) if is_told else 0


def _aiming(ability: Definition) -> Aiming:
    return cast(Aiming, ability.aim.name.lower())


def _is_items_grant(definition: Definition) -> bool:
    return definition.name.endswith(".given")


def _hold(ask: Asking, row: int) -> Hold:
    held, own = ask.tables.instances[row], ask.definition_at(row)
    elapsed, length, left, _, _ = ask.machine.call_list(Op.TIMING, row)
    is_turns = (held["counts"], held["scope"]) == (Happening.TurnEnded, Scope.OF_HOLDER)
    counts = "turns" if is_turns else ask.catalog.events[held["counts"]] if held["counts"] else ""
    is_counted = counts and bounded(length) is not None
    return Hold(
        instance=_number(ask, row),
        effect=own.name,
        kind=own.kind.name.lower(),
        title=title_of(own),
        text=own.text,
        tags=ask.names.tags_of[held["definition"]],
        source=ask.entity(int(held["source"])),
        stacks=int(held["stacks"]) // SCALE,
        ticks_left=ticks(left),
        elapsed=Num.from_raw(elapsed),
        length=bounded(length),
        counts=counts,
        count_left=int(ticks(max(length - elapsed, 0))) if is_counted else None,
        vars=ask.variables(row, own),
    )


def item_granting(ask: Asking, caster: int, row: int) -> int:
    """The item that a grant comes from, or else the caster."""
    source = int(ask.tables.instances[row]["source"])
    is_items = ask.definition_at(row).kind is not Kind.ARCHETYPE
    return source if is_items and ask.call(Op.KEEPER, source) == caster else caster


def _ability(ask: Asking, caster: int, row: int, ability: int, cooling: int) -> Ability:
    own, grant = ask.catalog.definitions[ability], int(ask.tables.instances[row]["number"])
    left, lasts = 0, ask.catalog.definitions[own.cooldown].lasts
    length = 0 if lasts & 1 else lasts >> 1
    if cooling:
        _, length, left, _, _ = ask.machine.call_list(Op.TIMING, cooling)
    return Ability(
        *(own.name, title_of(own), own.text, ask.names.tags_of[ability], _aiming(own)),
        source=ask.entity(item_granting(ask, caster, row)),
        grant=_number(ask, row),
        price=ask.price(caster, ability, 0, 0, 0, 0, grant, or_none=True) if own.costs else {},
        cooldown=ticks(left),
        cooldown_length=ticks(length),
        is_answer=ask.definition_at(row).kind is Kind.CHOICE,
    )


def _cast(ask: Asking, row: int) -> Cast:
    stage, cells = ask.definition_at(row), ask.cells(row)
    ability, bearer = ask.catalog.definitions[stage.ability], _bearer(ask, row)
    elapsed, length, left, to_beat, rate = ask.machine.call_list(Op.TIMING, row)
    aim = Num.from_raw(cells[Cell.AIM_X]), Num.from_raw(cells[Cell.AIM_Y])
    return Cast(
        *(_id(ask, row), ability.name, stage.kind.name.lower()),
        caster=ask.entity(int(ask.tables.instances[row]["source"])),
        side=ask.entity(ask.call(Op.SIDE, bearer.id)),
        projectile=bearer if stage.kind is Kind.FLIGHT else None,
        target=ask.entity(cells[Cell.TARGET]),
        targets=tuple(_members(ask, row, Role.TARGETS)),
        aim=aim if ability.aim > Aim.ACTOR else None,
        x=Num.from_raw(cells[Cell.X]),
        charge=Num.from_raw(cells[Cell.CHARGE]),
        elapsed=Num.from_raw(elapsed),
        length=bounded(length),
        rate=Num.from_raw(rate),
        ticks_left=ticks(left),
        ticks_to_beat=ticks(to_beat),
        progress=0.0 if bounded(length) is None else min(elapsed / length, 1.0) if length else 1.0,
        is_held=stage.is_held,
        vars=ask.variables(row, ability),
    )


def _held_order(ask: Asking, holder: int) -> tuple[int, HeldOrder]:
    """With the number of the instance that holds it."""
    order, numbers = int(ask.row(holder)["held"]), ask.tables.instances["number"]
    cells = ask.cells(order) if order != MASKED else None
    holding = [
        row
        for row in borne(ask, holder)
        if (numbers[row] == cells[Cell.HELD_BY] if cells else ask.definition_at(row).holds)
    ]
    # Which of several holds a foe's order would tell what that is.
    row = holding[0] if len(holding) == 1 else 0
    effect = ask.definition_at(row)
    until = "turn" if effect.until == Happening.TurnBegan else ask.catalog.events[effect.until]
    return int(numbers[row]), HeldOrder(
        ask.world.entity(holder),
        ability=ask.definition_at(order).name if cells else None,
        target=ask.entity(cells[Cell.TARGET]) if cells else None,
        id=_id(ask, order) if cells else None,
        effect=effect.name,
        until=until,
    )


def _choice(ask: Asking, row: int) -> Choice:
    hold, grants = _hold(ask, row), ask.definition_at(row).grants
    return Choice(
        *(hold.instance, hold.effect, hold.title, hold.text, _bearer(ask, row), hold.source),
        answers=tuple(ask.catalog.definitions[ability].name for ability in grants),
        options=tuple(
            each for each in _members(ask, row, Role.OPTIONS) if ask.call(Op.ROW_OF, each.id)
        ),
        ticks_left=hold.ticks_left,
        vars=hold.vars,
    )
