"""Finding the rows of a table that have changed since they were last read."""

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.table import Table

# In a smaller table, reading every row is quicker than comparing.
_COMPARED_ROWS_MIN = 1024
_NO_SLOTS = np.empty(0, np.uint32)


class Watch:
    """Some columns of one table, and how they were when last read."""

    def __init__(self, table: Table, columns: list[Column], compares: bool = True) -> None:
        self.table, self.columns, self._compares = table, [table.slots, *columns], compares
        self.writes: list[int] = []
        self.slots = self._generations = _NO_SLOTS
        # For a large table: a copy of each column's bits, and the rows to read whatever they are,
        # which the step marks as it writes them.
        self._copies: list[np.ndarray | None] = []
        self.stale = np.empty(0, bool)
        # By number, the bytes of the columns that the game may hold as writable arrays.
        self._held: dict[int, bytes] = {}

    def has_changed(self, is_final: bool) -> bool:
        """Unless `is_final`, columns are out, and may yet be written with no sign of it."""
        if self._held:
            for number, was in self._held.items():
                if self._bytes(number) != was:
                    self.writes[number] = -1
            if is_final:
                self._held = {}
        return [column.writes for column in self.columns] != self.writes

    def catch_up(self, is_final: bool = True) -> None:
        before, self.writes = self.writes, [column.writes for column in self.columns]
        if is_final:
            self._held = {}
            return
        # Lending a column counts as a write, and only numbers are lent to be written.
        for number, column in enumerate(self.columns[1:], 1):
            is_suspect = number in self._held or column.writes not in before[number : number + 1]
            if is_suspect and not column.data.dtype.hasobject:
                self._held[number] = self._bytes(number)

    def _bytes(self, number: int) -> bytes:
        return self.columns[number].data[: self.table.count].tobytes()

    def arrays(self) -> list[np.ndarray]:
        return [column.data for column in self.columns]

    def changes(self, generations: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows to read, and the slots that were in those rows or in rows that are gone."""
        count, old_slots = self.table.count, self.slots
        has_moved = self.table.slots.writes not in self.writes[:1]
        if has_moved:
            self.slots = self.table.slots.data[:count].copy()
        if count < _COMPARED_ROWS_MIN or not self._compares:
            self._copies, self.stale = [], self.stale[:0]
            return np.arange(count), old_slots if has_moved else _NO_SLOTS
        if count > len(self.stale):
            self._start_copies(count + count // 2)
        differs = self.stale[:count]
        differs[len(old_slots) :] = True
        if has_moved or differs.all():
            now = generations.take(self.slots)
            differs |= now != self._generations[:count]
            self._generations[:count] = now
        rows = self._compare(differs)
        gone = old_slots[rows[: rows.searchsorted(len(old_slots))]], old_slots[count:]
        return rows, np.concatenate(gone) if has_moved else _NO_SLOTS

    def _start_copies(self, capacity: int) -> None:
        self.stale, self._generations = np.ones(capacity, bool), np.zeros(capacity, np.uint32)
        self._copies = [
            None if column.data.dtype.hasobject else np.zeros(capacity, f"u{column.data.itemsize}")
            for column in self.columns
        ]

    def _compare(self, differs: np.ndarray) -> np.ndarray:
        """Variable-length columns are for the caller to compare."""
        count, compared = len(differs), []
        for number, (column, copy) in enumerate(zip(self.columns, self._copies, strict=True)):
            if copy is not None:
                compared.append((copy, bits := column.data[:count].view(copy.dtype)))
                if column.writes not in self.writes[number : number + 1]:
                    differs |= bits != copy[:count]
        rows = np.flatnonzero(differs)
        differs[:] = False
        for copy, bits in compared:
            if 8 * len(rows) > count:
                copy[:count] = bits
            else:
                copy[rows] = bits[rows]
        return rows
