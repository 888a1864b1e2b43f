"""Lua's stored tables as Python dicts, to show or to set them. docs/lua.md has the bytes."""

import struct
from collections.abc import Callable, Iterator, Mapping
from typing import Any

_FIXED = {2: "<h", 3: "<i", 4: "<q", 5: "<d", 6: "<B", 7: "<I", 8: "<q", 10: "<I"}
_STRINGS, _ENTITY, _TABLE, _SMALL = (6, 7, 10), 8, 9, 128
_CLASS = 11
Maker = Callable[[int], Any]


class _Table(dict[Any, Any]):
    """Equal to another by its id, so that a table can be a key, as in Lua."""

    id = 0

    def __hash__(self) -> int:  # type: ignore[override]
        return self.id

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Table) and other.id == self.id

    def __repr__(self) -> str:
        return f"<table {self.id}>"


def read_store(stored: Mapping[int, bytes], entity: Callable[[int], Any]) -> dict[Any, Any] | None:
    """The root table, with `game` and the top scene's `state`. None if the store is not Lua's."""
    tables = {table_id: _Table() for table_id in stored}

    try:
        for table_id, table in tables.items():
            table.id = table_id
        for table_id, data in stored.items():
            for key, value, _ in _entries(data, tables.__getitem__, entity):
                tables[table_id][key] = value
        root = tables[0]
    except (LookupError, TypeError, struct.error, RecursionError):
        return None
    if "game" not in root:
        return None
    visits = root.get("visits")
    top = [*visits.values()][-1] if isinstance(visits, dict) and visits else root
    state = top.get("state") if isinstance(top, dict) else None
    return {"game": root["game"], "state": state, **root}


def with_value(data: bytes, key: Any, value: bool | int | float | str) -> bytes:
    """A table's bytes, with another value under a key that it has."""
    (span,) = [span for each, _, span in _entries(data, hex, hex) if each == key]
    return data[: span.start] + _encoded(value) + data[span.stop :]


def _encoded(value: bool | int | float | str) -> bytes:
    """As encoding.lua has it: in the first form that fits."""
    if isinstance(value, str):
        tag = 6 if len(text := value.encode()) < 256 else 7
        return bytes([tag]) + struct.pack(_FIXED[tag], len(text)) + text
    if isinstance(value, float):
        tag = 5
    elif isinstance(value, bool) or 0 <= value < _SMALL:
        return bytes([value if isinstance(value, bool) else _SMALL + value])
    else:
        tag = 2 if -(2**15) <= value < 2**15 else 3 if -(2**31) <= value < 2**31 else 4
    return bytes([tag]) + struct.pack(_FIXED[tag], value)


def _entries(data: bytes, table: Maker, entity: Maker) -> Iterator[tuple[Any, Any, slice]]:
    """Each key and value, and where the value's bytes are."""
    length, at = _read(data, 0, table, entity)
    index = 0
    while (index := index + 1) <= length or (at < len(data) and data[at] != _CLASS):
        key, start = (index, at) if index <= length else _read(data, at, table, entity)
        value, at = _read(data, start, table, entity)
        yield key, value, slice(start, at)
    if at < len(data):
        yield "__class", _read(data, at + 1, table, entity)[0], slice(at + 1, len(data))


def _read(data: bytes, at: int, table: Maker, entity: Maker) -> tuple[Any, int]:
    tag, at = data[at], at + 1
    if tag == _TABLE:
        table_id, at = _read(data, at, table, entity)
        return table(table_id), at
    if tag < 2 or tag >= _SMALL:
        return (bool(tag) if tag < 2 else tag - _SMALL), at
    (number,) = struct.unpack_from(_FIXED[tag], data, at)
    at += struct.calcsize(_FIXED[tag])
    if tag in _STRINGS:
        return data[at : at + number].decode(errors="backslashreplace"), at + number
    return (entity(number) if tag == _ENTITY else number), at
