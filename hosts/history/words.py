"""A tick's orders and events as a person would say them."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec.structs import asdict

from tickwork.hosts.tracing.last_ticks import brief, one_line
from tickwork.kernel.identity import describe
from tickwork.kernel.journal import Entry
from tickwork.messages import orders
from tickwork.messages.history import Happenings, Line
from tickwork.messages.orders import Order, Ref

LINES_MAX = 200
# Of a tick's orders, besides its refusals, and of its events. Wording them holds the run up.
_READ_MAX = 1000


def name_of(order: Order) -> str:
    return order.name if isinstance(order, orders.Call) else type(order).__name__


def _value(value: Any) -> str:
    if isinstance(value, Ref):
        return describe(value.id)
    return f"{value:.7g}" if isinstance(value, float) else brief(value, 2)


def _fields(fields: dict[str, Any], lead: str = ": ") -> str:
    said = ", ".join(f"{name} = {_value(value)}" for name, value in islice(fields.items(), 24))
    return said and lead + said


def _entities(ids: bytes | tuple[int, int]) -> str:
    count = len(ids) // 8 if isinstance(ids, bytes) else ids[1]
    return f"{count:,} entit{'y' if count == 1 else 'ies'}"


def order_words(order: Order) -> str:
    return one_line(_words(order))


def _words(order: Order) -> str:
    match order:
        case orders.Spawn():
            return f"spawn an entity with {', '.join(order.components) or 'no components'}"
        case orders.SpawnMany():
            return f"spawn {_entities(order.ids)} with {', '.join(order.components)}"
        case orders.Destroy():
            return f"destroy {describe(order.entity)}"
        case orders.DestroyMany():
            return f"destroy {_entities(order.ids)}"
        case orders.SetFields():
            return f"set {order.component} of {describe(order.entity)}{_fields(order.fields)}"
        case orders.WriteColumns():
            return f"write {', '.join(order.columns)} of {_entities(order.ids)}"
        case orders.AddComponent():
            return f"add {order.component} to {describe(order.entity)}{_fields(order.fields)}"
        case orders.RemoveComponent():
            return f"remove {order.component} from {describe(order.entity)}"
        case orders.SetState():
            return f"set {order.state}{_fields(order.fields)}"
        case orders.Emit():
            return f"emit {order.name}{_fields(order.data)}"
        case orders.Call():
            return f"{order.name} for player {order.player}{_fields(order.fields)}"
        case orders.SetControl():
            return f"control {order.name} of player {order.player} = {order.value:g}"
        case orders.ReleaseControls():
            return f"release the controls of player {order.player}"
        case orders.WriteTables():
            return f"keep {len(order.tables):,} of its own tables"
        case orders.Borrow():
            return f"use {order.ids:,} ids and {order.draws:,} random draws"
        case orders.Computed():
            return f"land the results of {len(order.results):,} kernels"
    fields = asdict(order)
    del fields["by"]
    return f"{type(order).__name__}{_fields(fields)}"


def _lines(entry: Entry) -> Iterator[Line]:
    refused = (n for n, outcome in enumerate(entry.outcomes) if outcome.refused)
    chosen = {*islice(refused, _READ_MAX), *range(min(len(entry.orders), _READ_MAX))}
    for index in sorted(chosen) if entry.orders else ():
        order, outcome = entry.orders[index], entry.outcomes[index]
        made = f", which is {describe(outcome.entity)}" if outcome.entity else ""
        yield Line("order", order_words(order) + made, order.by, one_line(outcome.refused))
    for event in entry.events[:_READ_MAX]:
        yield Line("event", one_line(f"{event.name}{_fields(event.data)}"))


def happenings_of(entry: Entry, search: str) -> Happenings:
    """Where there is no room for all, refusals and events come before other orders."""
    lines, wanted = list(_lines(entry)), search.casefold()
    unread = len(entry.orders) + len(entry.events) - len(lines)
    lines = [line for line in lines if wanted in _searched(line)]
    ranked = sorted(range(len(lines)), key=lambda n: (not lines[n].refused, lines[n].kind))
    shown = [lines[n] for n in sorted(ranked[:LINES_MAX])]
    return Happenings(entry.tick, shown, unread + len(lines) - len(shown))


def _searched(line: Line) -> str:
    refusal = line.refused and f"refused {line.refused}"
    return f"{line.kind} {line.by} {line.text} {refusal}".casefold()
