"""Lua's stored tables as Python dicts, for tools that show them. docs/lua.md has the bytes."""

import struct
from collections.abc import Callable, Mapping
from typing import Any

_FIXED = {2: "<h", 3: "<i", 4: "<q", 5: "<d", 6: "<B", 7: "<I", 8: "<q", 10: "<I"}
_STRINGS, _ENTITY, _TABLE, _SMALL = (6, 7, 10), 8, 9, 128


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

    def read(data: bytes, at: int) -> tuple[Any, int]:
        tag, at = data[at], at + 1
        if tag == _TABLE:
            table_id, at = read(data, at)
            return tables[table_id], at
        if tag < 2 or tag >= _SMALL:
            return (bool(tag) if tag < 2 else tag - _SMALL), at
        (number,) = struct.unpack_from(_FIXED[tag], data, at)
        at += struct.calcsize(_FIXED[tag])
        if tag in _STRINGS:
            return data[at : at + number].decode(errors="backslashreplace"), at + number
        return (entity(number) if tag == _ENTITY else number), at

    try:
        for table_id, table in tables.items():
            table.id = table_id
        for table_id, data in stored.items():
            length, at = read(data, 0)
            for index in range(1, length + 1):
                tables[table_id][index], at = read(data, at)
            while at < len(data):
                key, at = read(data, at)
                tables[table_id][key], at = read(data, at)
        root = tables[0]
    except (LookupError, TypeError, struct.error, RecursionError):
        return None
    if "game" not in root:
        return None
    visits = root.get("visits")
    top = [*visits.values()][-1] if isinstance(visits, dict) and visits else root
    state = top.get("state") if isinstance(top, dict) else None
    return {"game": root["game"], "state": state, **root}
