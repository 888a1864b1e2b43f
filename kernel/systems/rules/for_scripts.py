"""The rules' answers as a script's values: whole numbers are integers, and records are tables."""

import dataclasses
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any

import numpy as np

from tickwork.kernel.entity import Entity
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.rules.results import Outcome
from tickwork.messages.num import SCALE, Num
from tickwork.messages.orders import Ref


def packed(value: Any) -> bytes:
    return pack(for_script(value))


def for_script(value: Any) -> Any:
    form = _form_of(type(value))  # type: ignore[arg-type]
    return form(value) if form else value


def _number(value: Num) -> int | float:
    whole, rest = divmod(value.raw, SCALE)
    return value.raw / SCALE if rest else whole


def _sequence(values: Any) -> Any:
    items = list(map(for_script, values))
    is_point = type(values) is tuple and len(values) == 2 and type(values[0]) is Num
    return {"x": items[0], "y": items[1]} if is_point else items


def _floats(values: np.ndarray) -> list[Any]:
    """A list in Lua cannot hold nil, so what cannot be told is false."""
    return [int(each) if each % 1 == 0 else each == each and each for each in values.tolist()]


def _record(names: tuple[str, ...]) -> Callable[[Any], dict[str, Any]]:
    return lambda record: {
        name: for_script(value) for name in names if (value := getattr(record, name)) is not None
    }


@cache
def _form_of(kind: type) -> Callable[[Any], Any] | None:
    if dataclasses.is_dataclass(kind):
        record = _record(tuple(each.name for each in dataclasses.fields(kind)))
        return (lambda done: record(done) | {"ok": bool(done)}) if kind is Outcome else record
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return _record(kind._fields)
    return next((form for base, form in _FORMS if issubclass(kind, base)), None)


_FORMS: tuple[tuple[Any, Callable[[Any], Any]], ...] = (
    (Num, _number),
    (Entity, lambda entity: Ref(entity.id)),
    (Enum, lambda member: member.value),
    (list | tuple, _sequence),
    (dict, lambda items: {name: for_script(item) for name, item in items.items()}),
    (np.ndarray, _floats),
    (np.generic, lambda scalar: scalar.item()),
)
