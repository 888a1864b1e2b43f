"""Expecting an actor's effects, casts, held orders and grants."""

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from tickwork.content.rules.operands import arguments
from tickwork.content.rules.operations import FOREVER
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Type
from tickwork.hosts.plays.events import tags_of, tally
from tickwork.hosts.plays.orders import definition, plain
from tickwork.hosts.plays.stage import Stage
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.handle import Rules
from tickwork.kernel.systems.rules.names import is_under
from tickwork.messages.num import Num


class Held(NamedTuple):
    fields: dict[str, object]
    tags: tuple[str, ...]


def _ticks(ticks: float | Num | None) -> object:
    return Num.from_raw(FOREVER) if ticks is None or ticks == inf else ticks


def _effects(rules: Rules, actor: Entity, name: str, variables: list[str]) -> Iterator[Held]:
    for each in rules.holds(actor):
        if each.effect == name:
            own = each.stacks, each.source, _ticks(each.ticks_left), each.count_left
            yield Held(dict(zip(_FIELDS["effect"], own, strict=True)) | each.vars, each.tags)


def _casts(rules: Rules, actor: Entity, name: str, variables: list[str]) -> Iterator[Held]:
    for each in rules.casts():
        if each.ability == name and actor in (each.caster, each.projectile):
            times = map(_ticks, (each.length, each.ticks_left, each.ticks_to_beat))
            met = len(rules.met(each.id)) if each.id else 0
            own = each.target, each.elapsed, *times, each.rate, each.projectile, met
            fields: dict[str, object] = dict(zip(_FIELDS["cast"], own, strict=True))
            yield Held(fields | each.vars, tuple(rules.tags(each.id)) if each.id else ())


def _orders(rules: Rules, actor: Entity, name: str, variables: list[str]) -> Iterator[Held]:
    for each in rules.held_orders():
        if (each.holder, each.ability) == (actor, name):
            values = {variable: rules.ordered(actor, variable) for variable in variables}
            yield Held({"target": each.target, **values}, rules.about(name).tags)


def _grants(rules: Rules, actor: Entity, name: str, variables: list[str]) -> Iterator[Held]:
    for each in rules.abilities(actor):
        if each.ability == name:
            yield Held({"source": each.source}, each.tags)


_FIELDS = {
    "effect": ("stacks", "source", "left", "count_left"),
    "cast": ("target", "elapsed", "length", "left", "to_beat", "rate", "projectile", "met"),
    "order": ("target",),
    "grant": ("source",),
}
_FINDERS: dict[str, Callable[[Rules, Entity, str, list[str]], Iterator[Held]]] = {
    "effect": _effects,
    "cast": _casts,
    "order": _orders,
    "grant": _grants,
}


def expect_holding(stage: Stage, line: Node) -> None:
    what, options = line.words[-1], line.operands("on", "with", "tagged", "times", needs="on")
    kinds = (Type.EFFECT, Type.CHOICE) if what == "effect" else (Type.ABILITY,)
    name, actor = definition(stage, line.parts[0], *kinds), stage.actor(options["on"])
    own = next(each for each in stage.catalog.definitions if each.name == name).variables
    variables = [stage.catalog.properties[each.name] for each in own if what != "grant"]
    wanted = {}
    for field, argument in arguments(options.get("with")).items():
        if field not in (fields := [*_FIELDS[what], *variables]):
            raise unknown("field", field, fields, argument)
        wanted[field] = plain(stage, argument.parts[0])
    tags = tags_of(stage, options["tagged"]) if "tagged" in options else []
    is_there = stage.rules.exists(actor)
    held = list(_FINDERS[what](stage.rules, actor, name, variables)) if is_there else []
    count = sum(
        all(each.fields[field] == value for field, value in wanted.items())
        and all(any(is_under(own, tag) for own in each.tags) for tag in tags)
        for each in held
    )
    if count != (times if (times := tally(stage, line)) is not None else max(count, 1)):
        has = "has " + (", and ".join(_shown(stage, each) for each in held[:8]) or "none")
        found = f"{stage.words.actor(actor)} {has if is_there else 'is not there'}"
        raise Mistake(f"expected {line.written.partition(' ')[2]}, but {found}.", line)


def _shown(stage: Stage, held: Held) -> str:
    def text(value: object) -> str:
        if isinstance(value, Num):
            return stage.words.number(value.raw)
        return stage.words.actor(value) if isinstance(value, Entity | None) else str(value)

    fields = ", ".join(f"{field} = {text(value)}" for field, value in held.fields.items())
    return f"one with {fields}" + f" tagged {', '.join(held.tags)}" * bool(held.tags)
