"""A client's order, which names things by its labels, as the world must have it."""

from dataclasses import is_dataclass
from typing import Any, get_args

import numpy as np

from tickwork.hosts.net.authority.labels import FOREIGN_COUNT, Labels
from tickwork.hosts.net.authority.ruled import RulesCensus
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.entity import Entities, is_handle
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.plain import NESTING_MAX
from tickwork.kernel.systems.rules.orders import PlayerOrder
from tickwork.kernel.systems.typed.forms import hints_of
from tickwork.messages.class_cache import class_cache
from tickwork.messages.orders import Call, Ref

OUT_OF_SIGHT = "That is gone, or out of sight."


class Unknown(Exception):
    """The order names what its player was not shown in the last view."""


def translated(call: Call, game: Blueprint, labels: Labels, rules: RulesCensus | None) -> Call:
    kind: Any = game.handlers[call.name][0] if call.name in game.handlers else None
    is_ruled = kind is not None and issubclass(kind, PlayerOrder)
    naming = _naming_fields(kind) if kind else ()
    fields = {
        name: _with_ids(value, labels, is_ruled or name in naming, 0)
        for name, value in call.fields.items()
    }
    if is_ruled:
        for name in fields.keys() & {"grant", "answers"}:
            fields[name] = _instance(call.fields[name], labels, rules)
        for name in fields.keys() & {"activation", "what"}:
            fields[name] = _activation(fields[name], labels)
    return Call(call.name, fields, call.player, by=call.by)


def _with_ids(value: Any, labels: Labels, takes_numbers: bool, depth: int) -> Any:
    """Where an entity is wanted the world takes a bare number for an id, so that is a label too."""
    is_number = takes_numbers and type(value) is int and value > SLOT_MASK
    if type(value) is Ref or is_number:
        if not (found := labels.id_of(value if is_number else value.id)):
            raise Unknown
        return found if is_number else Ref(found)
    if not isinstance(value, dict | list | tuple):
        return value
    if depth > NESTING_MAX:
        raise Unknown

    def within(item: Any) -> Any:
        return _with_ids(item, labels, takes_numbers, depth + 1)

    if isinstance(value, dict):
        return {within(key): within(item) for key, item in value.items()}
    return [within(item) for item in value]


def _instance(number: Any, labels: Labels, rules: RulesCensus | None) -> int:
    if number == 0:
        return 0
    if rules and type(number) is int and 0 < number < labels.next_number:
        for row in labels.instances[np.flatnonzero(labels.numbers == number)]:
            return int(rules.numbers[row])
    raise Unknown


def _activation(given: Any, labels: Labels) -> Any:
    """A flight that was reflected is the player's, and still has its first caster's count."""
    count = given.get("count") if isinstance(given, dict) else None
    if type(count) is not int or count <= FOREIGN_COUNT:
        return given
    if not (found := labels.activation_told_as(count)):
        raise Unknown
    return {"origin": Ref(found[0]), "count": found[1]}


@class_cache
def _naming_fields(kind: Any) -> frozenset[str]:
    return frozenset(name for name, hint in hints_of(kind).items() if _may_name(hint, (kind,)))


def _may_name(hint: Any, seen: tuple[Any, ...]) -> bool:
    if is_handle(hint) or hint is Entities:
        return True
    inner = get_args(hint)
    if isinstance(hint, type) and (is_dataclass(hint) or hasattr(hint, "_fields")):
        inner = () if hint in seen else tuple(hints_of(hint).values())
    return any(_may_name(each, (*seen, hint)) for each in inner)
