"""A world's singleton states: ordinary Python objects, saved exactly.

Exactly means that types survive (1 and 1.0, lists and tuples), as do the order of dicts and
objects that are reached twice. A saved value is a msgpack scalar, or a list that starts with a tag.
"""

import dataclasses
from collections import Counter, defaultdict, deque
from contextlib import suppress
from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any

import msgpack
import numpy as np

from tickwork.kernel.component import State
from tickwork.kernel.entity import Entities, Entity, handle, own
from tickwork.kernel.errors import ExpiredView, WorldError
from tickwork.kernel.grid import ARRAY_KINDS, Grid, PackedGrid
from tickwork.kernel.picks import ColumnArray
from tickwork.kernel.plain import INT64, NESTING_MAX
from tickwork.messages.num import Num

if TYPE_CHECKING:
    from tickwork.kernel.world import World

_SCALARS = frozenset((type(None), bool, float, str, bytes))
_FACTORIES = {kind.__name__: kind for kind in (bool, int, float, str, list, dict)}


class Unsaveable(Exception):
    def __init__(self, cause: str) -> None:
        self.cause, self.path = cause, ""


@cache
def _record_names(kind: Any) -> tuple[str, ...] | None:
    """The fields of a named tuple or a frozen dataclass, which are saved by value."""
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return tuple(kind._fields)
    is_frozen = hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen
    return _field_names(kind) if is_frozen else None


@cache
def _field_names(kind: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


class Writer:
    def __init__(self, world: "World") -> None:
        self.world = world
        self.numbers: dict[int, int] = {}
        self.memory: set[int] = set()

    def write(self, value: Any, depth: int) -> Any:
        kind: Any = type(value)
        if kind in _SCALARS:
            return value
        if kind is int:
            return value if value in INT64 else ["int", hex(value)]
        if depth > NESTING_MAX:
            raise Unsaveable(f"it is nested more than {NESTING_MAX} deep")
        if kind is Entity:
            own(self.world, value)
            return ["entity", value.id]
        if kind is tuple:
            return ["tuple", self.items(value, depth)]
        if kind is not list and kind is not dict:
            if kind is Num:
                return ["Num", value.raw]
            if isinstance(value, Entity):
                own(self.world, value)
                return ["entity", value.id, kind.__name__]
            if isinstance(value, Enum) and value.name in kind.__members__:
                return ["enum", self.world.blueprint.name_of(kind), value.name]
            if isinstance(value, np.generic) and value.dtype.kind in ARRAY_KINDS:
                return ["number", value.dtype.str, value.item()]
            if (names := _record_names(kind)) is not None:
                name = self.world.blueprint.name_of(kind)
                return ["record", name, self.fields(value, names, depth)]
        if id(value) in self.numbers:
            return ["again", self.numbers[id(value)]]
        self.numbers[id(value)] = len(self.numbers)
        return self.mutable(value, depth)

    def mutable(self, value: Any, depth: int) -> list[Any]:
        kind: Any = type(value)
        if kind is list:
            return ["list", self.items(value, depth)]
        if kind is deque:
            return ["deque", self.items(value, depth), value.maxlen]
        if kind in (dict, Counter):
            return [kind.__name__, self.items(value, depth), self.values(value, depth)]
        if kind is defaultdict and value.default_factory in _FACTORIES.values():
            factory = value.default_factory.__name__
            return ["defaultdict", self.items(value, depth), self.values(value, depth), factory]
        if kind in (np.ndarray, ColumnArray) and value.dtype.kind in ARRAY_KINDS:
            self.check_unshared(value)
            # The layout decides the order in which numpy sums, and so the sum.
            order = "F" if value.flags.fnc else "C"
            return ["array", value.dtype.str, value.shape, order, value.tobytes()]
        if kind is Grid:
            return ["grid", self.write(value.array, depth)]
        if kind in PackedGrid.KINDS.values():
            self.check_unshared(value._memory())
            return ["packed", kind.__name__, value.packed()]
        if kind is Entities:
            own(self.world, value)
            return ["entities", value.ids.tobytes()]
        if hasattr(kind, "__dataclass_fields__"):
            fields = self.fields(value, _field_names(kind), depth)
            return ["object", self.world.blueprint.name_of(kind), fields]
        if isinstance(value, set | frozenset):
            raise Unsaveable("a set's order changes when it is restored. Use a dict or a list")
        raise Unsaveable(
            f"a {kind.__name__} cannot be saved. Use numbers, strings, entities, enums, grids, "
            "arrays, and lists, tuples, dicts and dataclasses of those"
        )

    def check_unshared(self, array: np.ndarray) -> None:
        """A view follows what it looks at, and its restored copy would not."""
        owner = id(array if array.base is None else array.base)
        tables = () if array.base is None else self.world.storage.live
        columns = (column.data for table in tables for column in table.columns.values())
        of_column = any(np.may_share_memory(array, column) for column in columns)
        if of_column or owner in self.memory or not array.flags.writeable:
            raise Unsaveable("it is a view of a column or of another array. Keep its `.copy()`")
        self.memory.add(owner)

    def items(self, items: Any, depth: int) -> list[Any]:
        listed = list(items)
        kinds = set(map(type, listed))
        if kinds <= _SCALARS or (kinds == {int} and min(listed) in INT64 and max(listed) in INT64):
            return listed
        return self.placed(listed, range(len(listed)), "[{!r}]", depth)

    def values(self, mapping: dict[Any, Any], depth: int) -> list[Any]:
        return self.placed([*mapping.values()], mapping, "[{!r}]", depth)

    def fields(self, value: Any, names: tuple[str, ...], depth: int) -> dict[str, Any]:
        try:
            items = [getattr(value, name) for name in names]
        except ExpiredView:
            raise Unsaveable("it is an entity's row. Keep the entity, or a copy") from None
        if extra := getattr(value, "__dict__", {}).keys() - names:
            raise Unsaveable(f"{min(extra)!r} is not one of its fields. Declare it, with a type")
        return dict(zip(names, self.placed(items, names, ".{}", depth), strict=True))

    def placed(self, items: list[Any], places: Any, step: str, depth: int) -> list[Any]:
        """Turns `items` into their saved forms. Most are that already, and are spared the call."""
        for number, item in enumerate(items):
            kind = type(item)
            if not (kind in _SCALARS or (kind is int and item in INT64)):
                try:
                    items[number] = self.write(item, depth + 1)
                except Unsaveable as failure:
                    failure.path = step.format([*places][number]) + failure.path
                    raise
        return items


class Reader:
    def __init__(self, world: "World") -> None:
        self.world = world
        self.objects: list[Any] = []
        # Objects and the fields that they get, held back so that a failure changes nothing.
        self.assignments: list[tuple[Any, dict[str, Any]]] = []

    def read(self, saved: Any, into: object = None) -> Any:
        if type(saved) is not list:
            return saved
        named = self.world.blueprint.type_named
        match saved:
            case ["list" | "deque" as tag, items, *limit]:
                made: Any = self.keep([] if tag == "list" else deque(maxlen=limit[0]))
                made.extend(self.items(items))
            case ["dict" | "Counter" | "defaultdict" as tag, keys, values, *factory]:
                made = Counter() if tag == "Counter" else {}
                made = self.keep(defaultdict(_FACTORIES[factory[0]]) if factory else made)
                dict.update(made, zip(self.items(keys), self.items(values), strict=True))
            case ["object", name, fields]:
                made = self.keep(object.__new__(named(name)) if into is None else into)
                self.fill(made, fields, later=into is not None)
            case ["record", name, fields] if issubclass(named(name), tuple):
                made = named(name)(**{key: self.read(item) for key, item in fields.items()})
            case ["record", name, fields]:
                made = object.__new__(named(name))
                self.fill(made, fields, later=False)
            case ["array", dtype, shape, order, data] if np.dtype(dtype).kind in ARRAY_KINDS:
                made = self.keep(np.frombuffer(data, dtype).reshape(shape).copy(order))
            case ["grid", array]:
                made = self.keep(Grid.__new__(Grid))
                made.array = self.read(array)
            case ["packed", name, packed]:
                made = self.keep(PackedGrid.KINDS[name].unpacked(packed))
            case ["entities", ids]:
                made = self.keep(Entities(self.world, np.frombuffer(ids, np.int64).copy()))
            case ["tuple", items]:
                made = tuple(self.items(items))
            case ["entity", entity_id]:
                made = Entity(self.world, entity_id)
            case ["entity", entity_id, name]:
                made = handle(Entity._KINDS.get(name, Entity), self.world, entity_id)
            case ["enum", name, member]:
                made = named(name)[member]
            case ["number", dtype, value]:
                made = np.dtype(dtype).type(value)
            case ["Num", raw]:
                made = Num.from_raw(raw)
            case ["int", digits]:
                made = int(digits, 16)
            case ["again", number]:
                made = self.objects[number]
            case _:
                raise WorldError(f"a saved state holds the unknown value {repr(saved)[:80]}")
        return made

    def items(self, items: list[Any]) -> list[Any]:
        return [self.read(item) for item in items] if list in map(type, items) else items

    def keep(self, made: Any) -> Any:
        self.objects.append(made)
        return made

    def fill(self, made: Any, saved: dict[str, Any], later: bool) -> None:
        kind: Any = type(made)
        if differing := sorted(saved.keys() ^ _field_names(kind)):
            place = f"{kind.__name__}.{differing[0]}"
            raise WorldError(f"the snapshot and this game disagree on {place}")
        fields = {name: self.read(item) for name, item in saved.items()}
        if later:
            self.assignments.append((made, fields))
            return
        for name, item in fields.items():
            object.__setattr__(made, name, item)


class States:
    def __init__(self, world: "World") -> None:
        self._world = world
        self.objects: dict[type[State], Any] = {}
        # Whether any was handed out since they were last saved.
        self.touched = False

    def get(self, state: type[State]) -> Any:
        found, self.touched = self.objects.get(state), True
        if found is None:
            if not (isinstance(state, type) and issubclass(state, State)):
                raise WorldError(f"{state!r} is not a state class. Derive one from tw.State.")
            try:
                found = state()
            except TypeError as error:
                raise WorldError(f"every field of a state needs a default: {error}") from None
            if not self._world.read_only:
                self._world.blueprint.name_of(state)
                self.objects[state] = found
        return found

    def save(self) -> bytes:
        writer, self.touched = Writer(self._world), False
        saved = {}
        for name, state in sorted((kind.__name__, kind) for kind in self.objects):
            try:
                saved[name] = writer.write(self.objects[state], 0)
            except Unsaveable as failure:
                raise WorldError(f"{name}{failure.path[:200]}: {failure.cause}.") from None
        return bytes(msgpack.packb(saved, unicode_errors="surrogatepass"))

    def load(self, data: bytes) -> None:
        """The state objects stay the same ones, so whoever holds one sees the change."""
        reader = Reader(self._world)
        objects = {}
        for name, saved in msgpack.unpackb(data, unicode_errors="surrogatepass").items():
            state = self._world.blueprint.type_named(name)
            objects[state] = reader.read(saved, self.objects.get(state))
        for made, fields in reader.assignments:
            vars(made).clear()
            vars(made).update(fields)
        self.objects = objects

    def return_to(self, data: bytes) -> bool:
        """Load `data` if the states have changed since it was saved, and say whether they had."""
        with suppress(WorldError):
            if self.save() == data:
                return False
        self.load(data)
        return True
