"""Python's half of shelves.lua: a component's numbers for the entities read one at a time.

A shelf is one Lua array. Each row is an entity's id, negated if it lacks the component, and then
its raw fields in the order of their names.
"""

from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from tickwork.messages.game import GameInfo
from tickwork.messages.holdings import SHAPE, Selection
from tickwork.services.script.resident import arrays
from tickwork.services.script.resident.copies import NO_IDS, Copies
from tickwork.services.script.resident.writes import Writes

_FEW = 32


class Shelf:
    """The shelf of the component "" has each entity's shape."""

    def __init__(self, component: str, game: GameInfo, copies: Copies) -> None:
        self._component, self._copies = component, copies
        self._selection = Selection((component,) if component else (), listed=True)
        keys = sorted(f"{component}.{name}" for name in game.components.get(component, ()))
        self._raw = [key for key in keys if key in copies.dtypes] if component else [SHAPE]
        self._plain = [key for key in keys if key not in copies.dtypes]
        self._stride = 1 + len(self._raw)
        # Which rows Lua last saw as present.
        self._shown = np.empty(0, bool)

    def size(self) -> tuple[int, ...]:
        """Its rows, a number that changes when they are numbered afresh, and `plain_revision`."""
        copy = self._copies.find(self._selection)
        return (len(copy.ids), copy.number, copy.plain_revision) if copy else (0, 0, 0)

    def fetch(self, writes: Writes, address: bytes, count: int, following: int) -> tuple[int, ...]:
        """Add rows for some ids, and for those that are likely to be read next."""
        ids = arrays.cells_at(address)["integer"][:count]
        copy = self._copies.find(self._selection)
        if birth := writes.birth(int(ids[-1])):
            batch, row = birth
            more = batch.ids[row + 1 : row + 1 + following]
            held = np.concatenate((ids, copy.ids if copy else NO_IDS))
            ids = np.concatenate((ids, more[~np.isin(more, held)]))
        if copy:
            self._copies.extend(copy, ids=ids.tobytes(), following=following)
        else:
            self._copies.get(
                self._selection, keys=self._raw, ids=ids.tobytes(), following=following
            )
        return self.size()

    def clear(self) -> None:
        if self._copies.find(self._selection):
            self._copies.drop([self._selection])

    def load(self, writes: Writes, address: bytes, start: int, known: int) -> list[int]:
        """Fill the rows from `start` on, of which Lua has had `known` before.

        Returns the ids that have ceased to be present.
        """
        copy = self._copies.get(self._selection)
        ids, present = copy.ids[start:], copy.present[start:] if start else copy.present
        if writes.batches:
            present = present | writes.are_born(self._component, ids)
        cells = arrays.cells_at(address)[start * self._stride : len(copy.ids) * self._stride]
        rows, is_tagged = cells.reshape(len(ids), self._stride), known == len(copy.ids)
        for at, key in enumerate(self._raw, 1):
            values = copy.columns[key][start:]
            arrays.put(rows[:, at], writes.laid_over(key, ids, values), is_tagged)
        if is_tagged and present is self._shown:
            return []
        arrays.put(rows[:, 0], np.where(present, ids, -ids))
        shown = self._shown[:known]
        self._shown = np.concatenate((shown, present)) if start else present
        lost: list[int] = [] if start else ids[:known][shown & ~present[:known]].tolist()
        return lost

    def flush(self, writes: Writes, address: bytes, log: bytes, count: int) -> None:
        slot = writes.new_slot()
        for key, ids, values in self.logged(address, log, count):
            writes.give(slot, key, ids, values)

    def logged(
        self, address: bytes, log: bytes, count: int
    ) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Each field's cells whose indices are in `log`. A row's first stands for all of it.

        They go in the order of their ids, so that the rows' numbers leave no trace.
        """
        ids = self._copies.get(self._selection).ids
        cells = arrays.cells_at(address)[: len(ids) * self._stride].reshape(-1, self._stride)
        logged = arrays.cells_at(log)["integer"][:count]
        written, used = self._marked(logged, len(ids))
        whole = _by_id(ids, written[:, 0]) if 0 in used else None
        for at, key in enumerate(self._raw, 1):
            found = whole
            if at in used and np.count_nonzero(written[:, at]):
                found = _by_id(ids, written[:, at] | written[:, 0])
            if found and len(found[1]):
                yield key, found[1], self._values(cells[:, at], found[0], key)

    def _marked(self, logged: np.ndarray, rows: int) -> tuple[np.ndarray, Container[int]]:
        """A mask of the cells that were written, and the places in a row that it may have."""
        stride = self._stride
        if len(logged) == rows and (logged == np.arange(1, rows * stride + 1, stride)).all():
            return np.ones((rows, 1), bool), {0}  # as a loop over a crowd leaves it
        marks = np.zeros(rows * stride + 1, bool)
        marks[logged] = True
        is_few = len(logged) < _FEW
        used = {(at - 1) % stride for at in logged.tolist()} if is_few else range(stride)
        return marks[1:].reshape(rows, stride), used

    def _values(self, cells: np.ndarray, rows: np.ndarray, key: str) -> np.ndarray:
        """Lua has checked and rounded them."""
        dtype = self._copies.dtypes[key]
        if dtype.kind == "b":
            truths: np.ndarray = cells["tag"][rows] == arrays.TRUE
            return truths
        values: np.ndarray = cells["float" if dtype.kind == "f" else "integer"][rows]
        return values.astype(dtype)

    def plain(self, writes: Writes, row: int) -> dict[str, Any]:
        """A row's other fields, by name."""
        copy = self._copies.get(self._selection)
        if writes.batches and (birth := writes.birth(int(copy.ids[row]))):
            order = birth[0].order
            values = {
                key: order.columns[key][birth[1]] for key in self._plain if key in order.columns
            }
            return order.components[self._component] | _by_name(values)
        columns = self._plain_columns()
        return _by_name({key: columns[key][row] for key in self._plain})

    def column(self, name: str) -> Any:
        """Of one of the other fields, as the last tick left it."""
        return self._plain_columns()[f"{self._component}.{name}"]

    def _plain_columns(self) -> dict[str, Any]:
        copy = self._copies.get(self._selection)
        if self._plain[0] not in copy.columns:
            self._copies.extend(copy, keys=self._plain)
        return copy.columns


def _by_id(ids: np.ndarray, marks: np.ndarray) -> tuple[Any, np.ndarray]:
    """The marked rows, and their ids."""
    rows: Any = slice(None) if np.count_nonzero(marks) == len(ids) else marks.nonzero()[0]
    chosen = ids[rows]
    if len(chosen) > 1 and np.count_nonzero(chosen[1:] < chosen[:-1]):
        order = chosen.argsort()
        return np.arange(len(ids))[rows][order], chosen[order]
    return rows, chosen


def _by_name(values: dict[str, Any]) -> dict[str, Any]:
    return {key.partition(".")[2]: value for key, value in values.items()}
