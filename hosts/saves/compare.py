"""The first thing that differs between two worlds."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from tickwork.hosts.saves import trees
from tickwork.hosts.saves.save import Save
from tickwork.kernel.identity import GENERATION_MAX, describe
from tickwork.kernel.plain import unpack
from tickwork.kernel.snapshot import UNHASHED
from tickwork.kernel.systems import rules
from tickwork.kernel.systems.compute import stored as compute
from tickwork.kernel.systems.compute import tickets
from tickwork.kernel.systems.grids.grid import Grid, PackedGrid
from tickwork.kernel.systems.physics import stored as physics
from tickwork.services.script.reading import read_store

_SHOWN_LENGTH_MAX = 120


class Difference(Struct):
    """Outside entities, `component` is a state, a service's tables or a part of the kernel."""

    entity: int | None
    component: str
    field: str
    left: str
    right: str

    def __str__(self) -> str:
        dot = "." if self.component and self.field[:1] not in ("", "[") else ""
        where = [describe(self.entity)] if self.entity else []
        place = ", ".join(filter(None, [*where, f"{self.component}{dot}{self.field}"]))
        return f"{place}: {self.left} against {self.right}"


class _Word(str):
    """Shown without quotes."""

    __repr__ = str.__str__


_ABSENT = _Word("absent")


def _entity(entity_id: int) -> _Word:
    return _Word(describe(entity_id))


def _shown(value: object) -> str:
    return repr(value)[:_SHOWN_LENGTH_MAX]


def first_difference(left: Save, right: Save) -> Difference | None:
    return next(_differences(left, right), None)


def _differences(left: Save, right: Save) -> Iterator[Difference]:
    yield from _values("tick", left.head.tick, right.head.tick)
    yield from sorted(_entities(left, right), key=lambda found: found.entity or 0)
    yield from _buffer_differences(left, right)
    ours, theirs = _named_parts(left), _named_parts(right)
    for name in {**ours, **theirs}:
        yield from _values(name, ours.get(name, _ABSENT), theirs.get(name, _ABSENT))
    # What is left cannot be seen by value, but a game can tell all the same.
    for name in left.records:
        if left.records[name] != right.records[name]:
            yield Difference(None, name, "", "one set of types, order and sharing", "another")


def _named_parts(save: Save) -> dict[str, Any]:
    values, graph = trees.Values(_entity), trees.read_graph(save.records["states"])
    parts = {name: values.of(node) for name, node in graph.items()}
    for service, tables in sorted(save.stores.items()):
        if service == rules.STORE:
            from tickwork.kernel.systems.rules.naming import named_state  # only their users pay

            parts["rules"] = named_state(tables, _Word, _entity)
        elif service != physics.STORE and service not in compute.STORES:
            parts[service] = read_store(tables, _entity) or dict(tables)
    parts[physics.STORE] = _physics(save, save.stores.get(physics.STORE, {}))
    parts["tickets"] = _tickets(save)
    seed, positions, *_ = unpack(save.records["streams"])
    parts |= {"seed": seed, "random streams": dict(positions)}
    parts |= {name: unpack(save.records[name]) for name in ("input", "timers", "events", "names")}
    parts |= {
        name: save.records[name] and unpack(save.records[name]) for name in ("devices", UNHASHED)
    }
    parts["row order"] = {" ".join(table.columns): save.ids(table) for table in save.tables}
    parts["entity slots"] = {"generations": save.generations, "free": save.free_slots}
    return parts | {f"{name} tables": dict(tables) for name, tables in save.stores.items()}


def _buffer_differences(left: Save, right: Save) -> Iterator[Difference]:
    ours, theirs = _buffers(left), _buffers(right)
    for buffer in sorted(ours.keys() | theirs.keys()):
        for found in _values("Buffer", ours.get(buffer, _ABSENT), theirs.get(buffer, _ABSENT)):
            yield replace(found, entity=buffer)


def _buffers(save: Save) -> dict[int, np.ndarray]:
    return {
        buffer: np.frombuffer(data, dtype)
        for dtype, name in compute.BUFFERS.items()
        for buffer, data in save.stores.get(name, {}).items()
    }


def _tickets(save: Save) -> dict[_Word, dict[str, Any]]:
    found, inputs = {}, save.stores.get(compute.INPUTS, {})
    for ticket in map(tickets.decode, save.stores.get(compute.TICKETS, {}).values()):
        step = ticket.main
        found[_entity(ticket.entity)] = {
            "kernel": step.kernel,
            "lands_on": ticket.due,
            "source": inputs[tickets.table_of(step.source)].decode().splitlines(),
            "launch": asdict(step.launch),
            "arguments": [
                _Word(f"the array {each.hex()[:8]}") if isinstance(each, bytes) else each
                for each in step.arguments
            ],
        }
    return found


def _physics(save: Save, tables: Mapping[int, bytes]) -> dict[str, Any]:
    islands, sleepers = physics.islands_in(tables), {}
    for key, data in islands.items():
        for index, stamp in physics.rows_of(data, physics.MEMBER).tolist():
            if 0 < index <= len(save.generations):
                generation = int(save.generations[index - 1]) & GENERATION_MAX
                sleeper = _entity(generation << 32 | index - 1)
                sleepers[sleeper] = {"island": key // 2, "stamp": stamp}
    return {
        "contacts": _contacts(tables, physics.CONTACTS),
        "ended": _contacts(tables, physics.ENDED),
        "sleepers": sleepers,
        "sleeping_contacts": _contacts(tables, *(key + 1 for key in islands)),
    }


def _contacts(tables: Mapping[int, bytes], *keys: int) -> dict[_Word, dict[str, Any]]:
    rows = physics.rows_in([tables.get(key, b"") for key in keys], physics.CONTACT)
    found = {}
    for a, b, row in zip(*physics.colliders_of(rows).tolist(), rows.tolist(), strict=True):
        fields = dict(zip(physics.CONTACT.names or (), row, strict=True))
        part = f" part {number}" if (number := fields.pop("key") & physics.NUMBER_MASK) else ""
        del fields["generation_a"], fields["generation_b"]
        found[_Word(f"{describe(a)}{part} and {describe(b)}")] = fields
    return found


def _entities(left: Save, right: Save) -> Iterator[Difference]:
    """For each column, the difference in the entity with the lowest id."""
    ours, theirs = _ids_with(left, None), _ids_with(right, None)
    yield from _presence("", ours, theirs)
    for name in sorted(left.head.components.keys() | right.head.components.keys()):
        ours, theirs = _ids_with(left, name), _ids_with(right, name)
        yield from _presence(name, ours, theirs)
        shared, our_rows, their_rows = np.intersect1d(ours, theirs, return_indices=True)
        if len(shared):
            for field in {**left.head.components[name], **right.head.components[name]}:
                a, b = _column(left, name, field, our_rows), _column(right, name, field, their_rows)
                if (row := _first_unequal(a, b)) is not None:
                    shown = _cell(left, name, field, a, row), _cell(right, name, field, b, row)
                    yield Difference(int(shared[row]), name, field, *shown)


def _ids_with(save: Save, component: str | None) -> np.ndarray:
    tables = (table for table in save.tables if component is None or component in table.columns)
    return np.concatenate([np.empty(0, np.int64), *map(save.ids, tables)])


def _presence(component: str, ours: np.ndarray, theirs: np.ndarray) -> Iterator[Difference]:
    if len(lone := np.setxor1d(ours, theirs)):
        words = ("present", _ABSENT) if lone[0] in ours else (_ABSENT, "present")
        yield Difference(int(lone[0]), component, "", *map(str, words))


def _column(save: Save, component: str, field: str, rows: np.ndarray) -> np.ndarray:
    stored = save.head.components[component].get(field)
    if stored is None:
        return np.full(len(rows), _ABSENT, object)
    parts = [table.columns[component][field] for table in save.tables if component in table.columns]
    column: np.ndarray = np.concatenate(parts)[rows]
    if stored.kind in ("name", "enum"):  # the two may number them differently
        return np.fromiter(stored.values(column, save.names(), _entity), object, len(column))
    return column


def _cell(save: Save, component: str, field: str, column: np.ndarray, row: int) -> str:
    stored = save.head.components[component].get(field)
    if stored is None or stored.kind != "entity":
        return _shown(column[row : row + 1].tolist()[0])
    return _shown(stored.values(column[row : row + 1], [], _entity)[0])


def _first_unequal(ours: np.ndarray, theirs: np.ndarray) -> int | None:
    """By their bits, as the hash has them: 0.0 is not -0.0, and a NaN is itself."""
    if (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape) and not ours.dtype.hasobject:
        a, b = (np.ascontiguousarray(c).view(np.uint8).reshape(len(c), -1) for c in (ours, theirs))
        unequal = (a != b).any(axis=1)
    else:
        pairs = zip(ours.tolist(), theirs.tolist(), strict=True)
        unequal = np.array([repr(a) != repr(b) for a, b in pairs])
    return int(unequal.argmax()) if unequal.any() else None


def _values(component: str, left: Any, right: Any) -> Iterator[Difference]:
    waiting, seen = [("", left, right)], {}
    while waiting:
        path, a, b = waiting.pop()
        if (id(a), id(b)) in seen:
            continue
        seen[id(a), id(b)] = (a, b)
        inner = _inner_pairs(a, b)
        if inner is None and repr(a) != repr(b):
            yield Difference(None, component, path.removeprefix("."), _shown(a), _shown(b))
        waiting += [(path + step, x, y) for step, x, y in reversed(inner or [])]


def _inner_pairs(a: Any, b: Any) -> list[tuple[str, Any, Any]] | None:
    """What two containers of one type hold, side by side. None for any other two values."""
    if type(a) is not type(b):
        return None
    if isinstance(a, PackedGrid) and a == b:
        return [(".settings", a.packed(), b.packed())]
    if isinstance(a, Grid | np.ndarray):
        return _first_cell(*((c.array.T if isinstance(c, Grid) else c) for c in (a, b)))
    if isinstance(a, list | tuple):
        a, b = dict(enumerate(a)), dict(enumerate(b))
    if not isinstance(a, dict):
        return None
    return [
        (
            f".{key}" if type(key) is str and key.isidentifier() else f"[{key!r}]",
            a.get(key, _ABSENT),
            b.get(key, _ABSENT),
        )
        for key in {**a, **b}
    ]


def _first_cell(a: np.ndarray, b: np.ndarray) -> list[tuple[str, Any, Any]]:
    if a.shape != b.shape or not a.size:
        return [(".shape", _Word(a.shape), _Word(b.shape))]
    index = _first_unequal(a.reshape(-1), b.reshape(-1))
    if index is None:
        return []
    cell = [int(part) for part in np.unravel_index(index, a.shape)]
    return [(str(cell), a.reshape(-1)[index].item(), b.reshape(-1)[index].item())]
