"""Reaching stored numbers in bulk: names stay indices, and only a change marks a column."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from tickwork.content.animations.lanes import SHIFTS, Lane
from tickwork.kernel.column import Column
from tickwork.kernel.columns import gather
from tickwork.kernel.component import Component
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World

# A float64 above this would overflow the widest integer column.
_WHOLE_MAX = 2.0**63 - 1024


def groups(keys: np.ndarray) -> Iterator[tuple[int, Any]]:
    """Each distinct key from the lowest, with an index that picks its elements."""
    if not len(keys):
        return
    if len(keys) == 1 or not np.count_nonzero(keys != keys[0]):
        yield int(keys[0]), slice(None)
        return
    order = keys.argsort(kind="stable")
    ordered = keys[order]
    cuts = [0, *((ordered[1:] != ordered[:-1]).nonzero()[0] + 1).tolist(), len(keys)]
    for start, end in pairwise(cuts):
        yield int(ordered[start]), order[start:end]


def spread(firsts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Ranges laid end to end: for each element, which range it is of, and its value."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (firsts + counts - counts.cumsum()).take(owners)


def superseded(targets: np.ndarray, names: np.ndarray, recency: np.ndarray) -> np.ndarray:
    """The indices of all but the last of those that share a target and a name."""
    order = np.lexsort((recency, names, targets))
    targets, names = targets[order], names[order]
    found: np.ndarray = order[:-1][(targets[1:] == targets[:-1]) & (names[1:] == names[:-1])]
    return found


def alive(world: World, ids: np.ndarray) -> np.ndarray:
    registry, slots = world.storage.registry, ids & SLOT_MASK
    generations = registry.generation.data[: registry.slot_count].take(slots, mode="clip")
    found: np.ndarray = (slots < registry.slot_count) & (generations == ids >> 32)
    return found


def bounded(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """NaN counts as 0."""
    return np.minimum(np.maximum(np.where(values == values, values, 0.0), low), high)


class Stored:
    """Every row of one component, as an array for each field. Good until the next commit."""

    def __init__(self, world: World, component: type[Component]) -> None:
        self.world, self._prefix = world, f"{component.__name__}."
        self._tables = world.storage.matching((component,))
        self._counts = [table.count for table in self._tables]
        self.count = sum(self._counts)
        self._arrays: dict[str, np.ndarray] = {}

    def __getitem__(self, field: str) -> np.ndarray:
        array = self._arrays.get(field)
        if array is None:
            key = self._prefix + field
            if len(self._tables) == 1:
                array = self._tables[0].columns[key].data[: self.count]
            else:
                columns = [table.columns[key] for table in self._tables]
                if (array := Column.as_joined(columns, self._counts)) is None:
                    array = Column.join(columns, self._counts)
            self._arrays[field] = array
        return array

    def put(self, rows: Any, **fields: Any) -> None:
        for field, values in fields.items():
            array = self[field]
            if array.dtype.hasobject or np.count_nonzero(array[rows] != values):
                array[rows] = values
                for table in self._tables:
                    table.columns[self._prefix + field].touch()

    def slots(self) -> np.ndarray:
        return gather(self._tables, SLOT)

    def ids(self, rows: np.ndarray) -> np.ndarray:
        return self.world.storage.registry.ids(self.slots()[rows])


class Draft:
    """A tick's writes to the animated fields, some of which undo others."""

    def __init__(self) -> None:
        self._originals: dict[Column, np.ndarray] = {}

    def open(self, column: Column, count: int) -> np.ndarray:
        if column not in self._originals:
            self._originals[column] = column.data[:count].copy()
        return column.data

    def close(self) -> None:
        for column, original in self._originals.items():
            if column.data[: len(original)].tobytes() != original.tobytes():
                column.touch()


class Targets:
    """Distinct entities, wherever they lie. Those that lack a field read 0, and take no write."""

    def __init__(self, world: World, slots: np.ndarray) -> None:
        storage, self._count = world.storage, len(slots)
        rows = storage.registry.row.data.take(slots).astype(np.intp)
        self.parts = [
            (storage.tables[place], chosen, rows[chosen])
            for place, chosen in groups(storage.registry.place.data.take(slots))
        ]

    def having(self, component: type[Component]) -> np.ndarray:
        found = np.zeros(self._count, bool)
        for table, chosen, _ in self.parts:
            found[chosen] = component in table.components
        return found

    def stored(self, key: str) -> np.ndarray:
        """A field that fits 32 unsigned bits, such as a name's index."""
        values = np.zeros(self._count, np.uint32)
        for table, chosen, rows in self.parts:
            if key in table.columns:
                values[chosen] = table.columns[key].data[rows]
        return values

    def column(self, key: str, absent: Any) -> np.ndarray:
        """Of the type of `absent`, which is what those that lack the field read."""
        values = np.full(self._count, absent)
        for table, chosen, rows in self.parts:
            if key in table.columns:
                values[chosen] = table.columns[key].data[rows]
        return values

    def store(self, key: str, values: np.ndarray, draft: Draft) -> None:
        for table, chosen, rows in self.parts:
            if key in table.columns:
                draft.open(table.columns[key], table.count)[rows] = values[chosen]

    def read(self, lane: Lane) -> np.ndarray:
        """As float64. What is not finite reads 0."""
        values = np.zeros(self._count)
        for table, chosen, rows in self.parts:
            if column := table.columns.get(f"{lane.component}.{lane.field}"):
                found = _element(column.data, lane)[rows]
                values[chosen] = found >> SHIFTS[lane.channel] & 255 if lane.channel else found
        return np.where(np.isfinite(values), values, 0.0)

    def write(self, lane: Lane, values: np.ndarray, draft: Draft) -> np.ndarray:
        """Returns the values as the field holds them: rounded, and within its range."""
        held = np.zeros(self._count)
        for table, chosen, rows in self.parts:
            if column := table.columns.get(f"{lane.component}.{lane.field}"):
                cells = _element(draft.open(column, table.count), lane)
                fitted = _fitted(values[chosen], np.dtype("u1") if lane.channel else cells.dtype)
                held[chosen] = fitted
                if lane.channel:
                    shift = SHIFTS[lane.channel]
                    others = cells[rows] & ~np.uint32(255 << shift)
                    fitted = others | fitted.astype(np.uint32) << shift
                cells[rows] = fitted
        return held


def _element(data: np.ndarray, lane: Lane) -> np.ndarray:
    return data if lane.element is None else data[:, lane.element]


def _fitted(values: np.ndarray, dtype: np.dtype[Any]) -> np.ndarray:
    if dtype.kind == "f":
        high = float(np.finfo(dtype).max)
        return bounded(values, -high, high).astype(dtype)
    if dtype.kind == "b":
        return values >= 0.5
    limits = np.iinfo(dtype)
    return bounded(np.floor(values + 0.5), limits.min, min(limits.max, _WHOLE_MAX)).astype(dtype)
