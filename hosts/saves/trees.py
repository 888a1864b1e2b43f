"""Saved states as a graph that can be edited and read without their classes.

A node is a scalar, or a list that starts with a tag, as `typed/exact.py` writes it. In a graph,
an object that is reached twice is one node, where the bytes have `["again", number]`.
"""

from collections.abc import Callable, Iterator
from enum import Enum
from types import UnionType
from typing import Any, Union, get_args, get_origin

import msgpack
import numpy as np

from tickwork.kernel.entity import Entity, handle
from tickwork.kernel.systems.grids.grid import Grid, PackedGrid
from tickwork.messages.num import Num

_SEQUENCES = ("list", "deque", "tuple")
_MAPPINGS = ("dict", "Counter", "defaultdict")
INSTANCES = ("object", "record")
_NUMBERED = ("list", "deque", *_MAPPINGS, "array", "grid", "packed", "entities", "object")
_CLASS_NAMES = {"grid": "Grid", "array": "ndarray", "entity": "Entity", "entities": "Entities"}


class Member(str):
    """The name of an enum's member, which knows its enum's."""

    enum: str

    def __new__(cls, enum: str, name: str) -> "Member":
        made = super().__new__(cls, name)
        made.enum = enum
        return made


def _children(node: list[Any]) -> Iterator[tuple[Any, Any]]:
    """The holder and key of each child that is no scalar, in the order of writing."""
    holders: list[Any] = []
    if node[0] in _SEQUENCES or node[0] in _MAPPINGS:
        holders = node[1:3] if node[0] in _MAPPINGS else node[1:2]
    elif node[0] in INSTANCES:
        holders = node[2:]
    elif node[0] == "grid":
        yield node, 1
    for holder in holders:
        items = holder.items() if isinstance(holder, dict) else enumerate(holder)
        yield from [(holder, key) for key, child in items if type(child) is list]


def _link(node: Any, numbered: list[Any]) -> Any:
    if type(node) is not list:
        return node
    if node[0] == "again":
        return numbered[node[1]]
    if node[0] in _NUMBERED:
        numbered.append(node)
    for holder, key in _children(node):
        holder[key] = _link(holder[key], numbered)
    return node


def _unlink(node: list[Any], numbers: dict[int, int]) -> list[Any]:
    if id(node) in numbers:
        return ["again", numbers[id(node)]]
    if node[0] in _NUMBERED:
        numbers[id(node)] = len(numbers)
    copy = [
        part.copy() if isinstance(part, list | dict) and node[0] != "grid" else part
        for part in node
    ]
    for holder, key in _children(copy):
        holder[key] = _unlink(holder[key], numbers)
    return copy


def read_graph(data: bytes) -> dict[str, Any]:
    """State name to its node."""
    numbered: list[Any] = []
    states = msgpack.unpackb(data, unicode_errors="surrogatepass")
    return {name: _link(node, numbered) for name, node in states.items()}


def write_graph(states: dict[str, Any]) -> bytes:
    numbers: dict[int, int] = {}
    unlinked = {name: _unlink(node, numbers) for name, node in sorted(states.items())}
    return bytes(msgpack.packb(unlinked, unicode_errors="surrogatepass"))


def walk(states: dict[str, Any]) -> Iterator[list[Any]]:
    """Each node once. A node's children are looked up after it is given, so it can be edited."""
    seen, waiting = {}, list(states.values())[::-1]
    while waiting:
        node = waiting.pop()
        if id(node) not in seen:
            seen[id(node)] = node
            yield node
            waiting += [holder[key] for holder, key in _children(node)][::-1]


class Values:
    """Nodes as Python values: objects are dicts of their fields, and enums their names."""

    def __init__(self, entity: Callable[[int], Any]) -> None:
        self._entity = entity
        # By the id of a node, that node and its value.
        self.made: dict[int, tuple[list[Any], Any]] = {}

    def of(self, node: Any) -> Any:
        if type(node) is not list:
            return node
        if id(node) in self.made:
            return self.made[id(node)][1]
        value: Any
        match node:
            case ["list" | "deque", items, *_]:
                value = self._keep(node, [])
                value += map(self.of, items)
            case ["dict" | "Counter" | "defaultdict", keys, items, *_]:
                value = self._keep(node, {})
                value |= zip(map(self._key, keys), map(self.of, items), strict=True)
            case ["object" | "record", _, fields]:
                value = self._keep(node, {})
                value |= {name: self.of(item) for name, item in fields.items()}
            case ["tuple", items]:
                value = tuple(map(self.of, items))
            case ["array", dtype, shape, order, data]:
                value = self._keep(node, np.frombuffer(data, dtype).reshape(shape).copy(order))
            case ["grid", array]:
                value = self._keep(node, Grid.__new__(Grid))
                value.array = self.of(array)
            case ["packed", name, packed]:
                value = self._keep(node, PackedGrid.KINDS[name].unpacked(packed))
            case ["entity", entity_id]:
                value = self._entity(entity_id)
            case ["entity", entity_id, name]:
                if isinstance(value := self._entity(entity_id), Entity):
                    value = handle(Entity._KINDS.get(name, Entity), value.world, entity_id)
            case ["entities", ids]:
                entities = map(self._entity, np.frombuffer(ids, np.int64).tolist())
                value = self._keep(node, list(entities))
            case ["int", digits]:
                value = int(digits, 16)
            case ["Num", raw]:
                value = Num.from_raw(raw)
            case ["enum", enum, name]:
                value = Member(enum, name)
            case _:  # a numpy number
                value = node[2]
        return value

    def _keep(self, node: list[Any], value: Any) -> Any:
        self.made[id(node)] = (node, value)
        return value

    def _key(self, node: Any) -> Any:
        value = self.of(node)
        if type(value) not in (dict, tuple):
            return value
        # Under a node of its own, as the same object may be a dict elsewhere.
        return self._keep(node.copy(), _hashable(value))


def _hashable(key: Any) -> Any:
    parts = key.values() if isinstance(key, dict) else key
    return tuple(map(_hashable, parts)) if isinstance(key, dict | tuple | list) else key


def fits(node: Any, hint: Any) -> bool:
    """Whether the node is what `hint` asks for. Hints that this does not know fit anything."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(fits(node, option) for option in arguments)
    if not isinstance(origin, type) or origin.__module__ in ("typing", "collections.abc"):
        return True
    if type(node) is not list:
        scalar = isinstance(node, origin) or (origin is float and type(node) is int)
        return scalar and not issubclass(origin, Enum)
    tag = node[0]
    if tag in ("number", "int"):
        return fits(node[2] if tag == "number" else 0, hint)
    if tag in (*INSTANCES, "enum"):
        return node[1] in _family(origin)
    if tag == "entity" and node[2:]:
        return issubclass(Entity._KINDS.get(node[2], Entity), origin)
    if tag == "packed":
        return issubclass(PackedGrid.KINDS[node[1]], origin)
    name = "dict" if origin is dict and tag in _MAPPINGS else _CLASS_NAMES.get(tag, tag)
    if origin is object or name != origin.__name__:
        return origin is object
    if tag in _MAPPINGS or (tag == "tuple" and arguments and arguments[-1] is not ...):
        groups = node[1:3] if tag in _MAPPINGS else [[item] for item in node[1]]
        if tag == "tuple" and len(groups) != len(arguments):
            return False
    else:
        groups = node[1:2] if tag in _SEQUENCES else []
    pairs = zip(groups, arguments, strict=False)
    return all(fits(item, argument) for group, argument in pairs for item in group)


def _family(kind: type) -> set[str]:
    return {kind.__name__}.union(*map(_family, type.__subclasses__(kind)))
