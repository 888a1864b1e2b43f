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


class Table:
    """Keeps the registry told of where its rows are."""

    def __init__(self, number: int, components: Archetype, registry: Registry) -> None:
        self.number, self.components, self._registry = number, components, registry
        self.ordered = sorted(components, key=lambda component: component.__name__)
        self.names = tuple(component.__name__ for component in self.ordered)
        self.count = 0
        self.slots = Column(np.uint32)
        self.columns = {SLOT: self.slots}
        self.columns_of: dict[type[Component], list[Column]] = {}
        for component in self.ordered:
            made = {field.key: Column(field.dtype, field.shape) for field in fields_of(component)}
            self.columns |= made
            self.columns_of[component] = list(made.values())

    def append(self, slot: int, values: dict[str, Any]) -> None:
        row = self._grow(1)
        self.slots.cells[row] = slot
        for key, value in values.items():
            self.columns[key].cells[row] = value
        self._registry.place.cells[slot], self._registry.row.cells[slot] = self.number, row

    def extend(self, slots: np.ndarray, values: dict[str, np.ndarray]) -> None:
        start = self._grow(len(slots))
        self.slots.data[start : self.count] = slots
        for key, column in self.columns.items():
            if key != SLOT:
                column.data[start : self.count] = values[key]
        self.index(slots, start)

    def index(self, slots: np.ndarray, start: int) -> None:
        """Record that `slots` lie here, in turn from row `start`."""
        self._registry.place.data[slots] = self.number
        self._registry.row.data[slots] = np.arange(start, start + len(slots), dtype=np.uint32)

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
        self.count = count

    def _grow(self, added: int) -> int:
        start, self.count = self.count, self.count + added
        for column in self.columns.values():
            column.reserve(self.count, start)
            column.touch()
        return start
