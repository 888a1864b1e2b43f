"""Noticing that a handler changed the world before it refused its order.

No tick pays for a safety copy, so the change cannot be undone. The look is shallow, so that an
order costs the same however much the states hold.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.kernel.table import Table

if TYPE_CHECKING:
    from tickwork.kernel.world import World

_ITEMS_MAX = 64
_SCALARS = (int, float, str, bytes)


class Traces:
    def __init__(self, world: "World") -> None:
        self._world = world
        if world.storage.pending:  # as calling the handler will
            world.storage.drop_doomed()
        self._counts = self._count()
        self._states = {kind: _contents(state) for kind, state in world.states.objects.items()}
        self._lent: dict[tuple[Table, str], np.ndarray] = {}

    def lending(self, table: Table, key: str) -> None:
        """A column is about to be lent for writing, which does not say that it will be written."""
        if (table, key) not in self._lent:
            self._lent[table, key] = table.columns[key].data[: table.count].copy()

    def _count(self) -> dict[str, object]:
        world = self._world
        return {
            "spawned an entity": world.storage.registry.revision,
            "destroyed an entity or changed its components": world.storage.reshaping,
            "emitted an event": world._events.count,
            "started or cancelled a timer": len(world.timers.running),
            "drew a random number": sum(world.streams.positions.values()),
        }

    def change(self) -> str:
        """What was done since this was made, or nothing. It takes back the rows that are out."""
        writes = self._writes()
        self._world.recall_views()
        if self._writes() != writes:
            return "assigned to a row"
        for what, count in self._count().items():
            if count != self._counts[what]:
                return what
        for (table, key), cells in self._lent.items():
            if table.columns[key].data[: table.count].tobytes() != cells.tobytes():
                return f"wrote to {key}"
        for kind, before in self._states.items():
            now = _contents(self._world.states.objects[kind])
            if len(now) != len(before) or not all(map(_is_same, now, before)):
                return f"changed {kind.__name__}"
        return ""

    def _writes(self) -> int:
        tables = self._world.storage.tables
        return sum(column.writes for table in tables for column in table.columns.values())


def _contents(state: object) -> list[Any]:
    found = [*vars(state).values()]
    for value in found[:]:
        if type(value) in (list, dict):
            found.append(len(value))
            if len(value) <= _ITEMS_MAX:
                found += value.values() if type(value) is dict else value
    return found


def _is_same(now: object, before: object) -> bool:
    return now is before or (type(now) is type(before) in _SCALARS and now == before)
