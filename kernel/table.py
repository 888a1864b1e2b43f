"""The entities that have one set of components, with a column for each field."""

from typing import Any

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.identity import Registry

Archetype = frozenset[type[Component]]
# The key of the column that says whose row it is. A field's key has a dot, so none can clash.
SLOT = "slot"
# A waiting table gives its memory back after holding more rows than this.
_SPARE_ROWS_MAX = 65_536
_BATCH_ROWS = 16_384


class Table:
    """Keeps the registry told of where its rows are."""

    def __init__(self, number: int, components: Archetype, registry: Registry) -> None:
        self.number, self.components, self._registry = number, components, registry
        self.ordered = sorted(components, key=lambda component: component.__name__)
        self.names = tuple(component.__name__ for component in self.ordered)
        self.level = level_of(components)
        self.count = 0
        # How many of each column's `writes` only dropped rows.
        self.removals = 0
        self.slots = Column(np.uint32)
        self.columns = {SLOT: self.slots}
        self.columns_of: dict[type[Component], list[Column]] = {}
        for component in self.ordered:
            made = {field.key: Column(field.dtype, field.shape) for field in fields_of(component)}
            self.columns |= made
            self.columns_of[component] = list(made.values())

    def append(self, slot: int, values: dict[str, Any]) -> None:
        """For waiting tables only: their columns grow together, and are never copied or hashed."""
        row, columns = self.count, self.columns
        if row == len(self.slots.data):
            self.reserve(row + 1)
        self.count += 1
        self.slots.cells[row] = slot
        for key, value in values.items():
            columns[key].cells[row] = value
        self._registry.place.cells[slot], self._registry.row.cells[slot] = self.number, row

    def extend(self, slots: np.ndarray, values: dict[str, np.ndarray]) -> None:
        start = self.count
        self.reserve(start + len(slots))
        self.count += len(slots)
        for key, column in self.columns.items():
            column.data[start : self.count] = slots if key == SLOT else values[key]
            column.touch()
        self.index(slots, start)

    def part(self, values: dict[str, np.ndarray], count: int, rows: slice) -> dict[str, np.ndarray]:
        """Some of the values for `count` rows, which may be one value for them all."""
        return {
            key: np.broadcast_to(given, (count, *self.columns[key].data.shape[1:]))[rows]
            for key, given in values.items()
        }

    def index(self, slots: np.ndarray, start: int) -> None:
        """Record that `slots` lie here, in turn from row `start`."""
        for batch in batches(len(slots)):
            indices = slots[batch].astype(np.intp, copy=False)
            self._registry.place.data[indices] = self.number
            rows = np.arange(start + batch.start, start + batch.stop, dtype=np.uint32)
            self._registry.row.data[indices] = rows

    def read(self, rows: np.ndarray | slice) -> dict[str, np.ndarray]:
        return {key: column.data[rows] for key, column in self.columns.items()}

    def remove(self, rows: np.ndarray) -> None:
        """Drop distinct rows, filling the lowest holes with the last rows, in their order."""
        rows = np.sort(rows).astype(np.intp)
        kept = self.count - len(rows)
        hole_count = rows.searchsorted(kept)
        if hole_count:
            stays = np.ones(len(rows), bool)
            stays[rows[hole_count:] - kept] = False
            holes, movers = rows[:hole_count], stays.nonzero()[0] + kept
            for column in self.columns.values():
                column.data[holes] = column.data[movers]
            self._registry.row.data[self.slots.data[holes].astype(np.intp)] = holes
        self.truncate(kept)

    def truncate(self, count: int) -> None:
        for column in self.columns.values():
            column.touch()
            if column.data.dtype.hasobject:
                column.data[count : self.count] = None
            if not count and len(column.data) > _SPARE_ROWS_MAX:
                column.release()
        self.count, self.removals = count, self.removals + 1

    def reserve(self, count: int) -> None:
        for column in self.columns.values():
            column.reserve(count, self.count)


def level_of(components: Archetype) -> int:
    """Their owner's place on the scene stack, which a tag among them gives. The game's is 0."""
    return max([getattr(component, "_LEVEL", 0) for component in components], default=0)


def batches(count: int) -> list[slice]:
    """Bulk work goes in these, since the allocator would keep the room of larger temporaries."""
    return [slice(at, min(at + _BATCH_ROWS, count)) for at in range(0, count, _BATCH_ROWS)]
