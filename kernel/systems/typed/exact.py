"""Ordinary Python objects, saved exactly, as a world's states are.

Exactly means that types survive (1 and 1.0, lists and tuples), as do the order of dicts and
objects that are reached twice. A saved value is a msgpack scalar, or a list that starts with a tag.
"""

import dataclasses
from collections import Counter, defaultdict, deque
from enum import Enum
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.kernel.entity import Entities, Entity, handle, own
from tickwork.kernel.errors import ExpiredView, WorldError
from tickwork.kernel.nans import with_one_nan
from tickwork.kernel.plain import INT64, NESTING_MAX
from tickwork.kernel.systems.grids.grid import ARRAY_KINDS, Grid, PackedGrid
from tickwork.messages.class_cache import class_cache
from tickwork.messages.num import Num

if TYPE_CHECKING:
    from tickwork.kernel.world import World

_SCALARS = frozenset((type(None), bool, float, str, bytes))
_LOW, _HIGH = INT64[0], INT64[-1]
# A longer list is first tried whole, for being all scalars.
_FEW = 8
_FACTORIES = {kind.__name__: kind for kind in (bool, int, float, str, list, dict)}


class LentArray(np.ndarray):
    """What a `ColumnWatch` derives its arrays from. Saved, one is an ordinary array."""


class Unsaveable(Exception):
    def __init__(self, cause: str) -> None:
        self.cause, self.path = cause, ""


@class_cache
def _field_names(kind: Any) -> tuple[str, ...]:
    is_named_tuple = issubclass(kind, tuple) and hasattr(kind, "_fields")
    return tuple(kind._fields if is_named_tuple else [f.name for f in dataclasses.fields(kind)])


@class_cache
def _tag_of(kind: Any) -> str:
    """For the game's own classes. Named tuples and frozen dataclasses are saved by value."""
    if issubclass(kind, Enum):
        return "enum"
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return "record"
    if hasattr(kind, "__dataclass_params__"):
        return "record" if kind.__dataclass_params__.frozen else "object"
    return ""


class Writer:
    def __init__(self, world: "World", one_nan: bool = False) -> None:
        self.world, self._one_nan = world, one_nan
        self.numbers: dict[int, int] = {}
        self.memory: set[int] = set()
        self._name_of = world.blueprint.name_of

    def write(self, value: Any, depth: int) -> Any:
        kind: Any = type(value)
        if kind in _SCALARS:
            return value
        if kind is int:
            return value if value in INT64 else ["int", hex(value)]
        if depth > NESTING_MAX:
            raise Unsaveable(f"it is nested more than {NESTING_MAX} deep")
        if kind is tuple:
            return ["tuple", self.items(value, depth)]
        tag = "" if kind is list or kind is dict else _tag_of(kind)
        if tag == "enum" and value._name_ in kind._member_map_:
            return [tag, self._name_of(kind), value._name_]
        if tag == "record":
            return [tag, self._name_of(kind), self.fields(value, _field_names(kind), depth)]
        if kind is Num:
            return ["Num", value.raw]
        if isinstance(value, Entity):
            own(self.world, value)
            return ["entity", value.id] if kind is Entity else ["entity", value.id, kind.__name__]
        if isinstance(value, np.generic) and value.dtype.kind in ARRAY_KINDS:
            return ["number", value.dtype.str, value.item()]
        if id(value) in self.numbers:
            return ["again", self.numbers[id(value)]]
        self.numbers[id(value)] = len(self.numbers)
        return self.mutable(value, depth)

    def mutable(self, value: Any, depth: int) -> list[Any]:
        kind: Any = type(value)
        if kind is list:
            return ["list", self.items(value, depth)]
        if _tag_of(kind) == "object":
            fields = self.fields(value, _field_names(kind), depth)
            return ["object", self._name_of(kind), fields]
        if kind is deque:
            return ["deque", self.items(value, depth), value.maxlen]
        if kind in (dict, Counter):
            return [kind.__name__, self.items(value, depth), self.values(value, depth)]
        if kind is defaultdict and value.default_factory in _FACTORIES.values():
            factory = value.default_factory.__name__
            return ["defaultdict", self.items(value, depth), self.values(value, depth), factory]
        if (kind is np.ndarray or issubclass(kind, LentArray)) and value.dtype.kind in ARRAY_KINDS:
            self.check_unshared(value)
            # The layout decides the order in which numpy sums, and so the sum.
            order = "F" if value.flags.fnc else "C"
            cells = with_one_nan(np.asarray(value)) if self._one_nan else value
            return ["array", value.dtype.str, value.shape, order, cells.tobytes()]
        if kind is Grid:
            return ["grid", self.write(value.array, depth)]
        if kind in PackedGrid.KINDS.values():
            self.check_unshared(value._memory())
            return ["packed", kind.__name__, value.packed()]
        if kind is Entities:
            own(self.world, value)
            return ["entities", value.ids.tobytes()]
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

    def items(self, items: Any, depth: int, keys: Any = None) -> list[Any]:
        """Most are in their saved forms already, and are spared the call."""
        listed = list(items)
        if len(listed) > _FEW:
            kinds = set(map(type, listed))
            if kinds <= _SCALARS or (kinds == {int} and _fit(listed)):
                return listed
        number = -1
        try:
            for item in listed:
                number += 1
                if not (type(item) in _SCALARS or (type(item) is int and _LOW <= item <= _HIGH)):
                    listed[number] = self.write(item, depth + 1)
        except Unsaveable as failure:
            failure.path = f"[{number if keys is None else [*keys][number]!r}]{failure.path}"
            raise
        return listed

    def values(self, mapping: dict[Any, Any], depth: int) -> list[Any]:
        return self.items(mapping.values(), depth, mapping)

    def fields(self, value: Any, names: tuple[str, ...], depth: int) -> dict[str, Any]:
        saved = {}
        try:
            for name in names:
                item = getattr(value, name)
                is_saved = type(item) in _SCALARS or (type(item) is int and _LOW <= item <= _HIGH)
                saved[name] = item if is_saved else self.write(item, depth + 1)
        except ExpiredView:
            raise Unsaveable("it is an entity's row. Keep the entity, or a copy") from None
        except Unsaveable as failure:
            failure.path = f".{name}{failure.path}"
            raise
        if (held := getattr(value, "__dict__", None)) and not held.keys() <= saved.keys():
            extra = min(held.keys() - names)
            raise Unsaveable(f"{extra!r} is not one of its fields. Declare it, with a type")
        return saved


def _fit(numbers: list[int]) -> bool:
    return min(numbers) >= _LOW and max(numbers) <= _HIGH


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
