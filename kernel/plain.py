"""Plain data: the values that events, timers and messages carry."""

import dataclasses
from collections import deque
from enum import Enum
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from tickwork.kernel.entity import Entities, Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.messages.num import Num
from tickwork.messages.orders import Ref, decode_ref, encode_ref

if TYPE_CHECKING:
    from tickwork.kernel.world import World

NESTING_MAX = 100
INT64 = range(-(2**63), 2**63)

pack = msgspec.msgpack.Encoder(enc_hook=encode_ref).encode
unpack = msgspec.msgpack.Decoder(ext_hook=decode_ref).decode


def to_plain(value: Any, world: "World", depth: int = 0) -> Any:
    """A copy made of None, bool, int, float, str, bytes, `Ref`, list and dict."""
    kind = type(value)
    if kind in (float, bool, bytes, Ref) or value is None or (kind is int and value in INT64):
        return value
    if kind is str and (value.isascii() or value == value.encode(errors="replace").decode()):
        return value
    if isinstance(value, Entity):
        own(world, value)
        return Ref(value.id)
    if depth > NESTING_MAX:
        raise WorldError(f"the data is nested more than {NESTING_MAX} deep, or contains itself")
    depth += 1
    if isinstance(value, dict):
        return {_key(key, world): to_plain(item, world, depth) for key, item in value.items()}
    if isinstance(value, list | tuple | deque | Entities):
        return [to_plain(item, world, depth) for item in value]
    if kind is Num:
        return value.plain()
    if isinstance(value, Enum):
        return to_plain(value.value, world, depth)
    if isinstance(value, np.generic | np.ndarray):
        return to_plain(value.tolist(), world, depth)
    if dataclasses.is_dataclass(kind):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return to_plain(fields, world, depth)
    if hasattr(kind, "_as_array"):  # a plug-in's, such as a grid
        return to_plain(value._as_array(), world, depth)
    raise WorldError(
        f"{repr(value)[:80]} is not plain data. Use 64-bit numbers, strings, entities, and lists "
        "and dicts of those."
    )


def _key(key: Any, world: "World") -> str | int:
    plain = to_plain(key, world)
    return plain if type(plain) in (str, int) else str(plain)


def from_plain(value: Any, world: "World") -> Any:
    """A copy with entities in place of each `Ref`."""
    if isinstance(value, Ref):
        return Entity(world, value.id)
    if isinstance(value, list):
        return [from_plain(item, world) for item in value]
    if isinstance(value, dict):
        return {key: from_plain(item, world) for key, item in value.items()}
    return value
