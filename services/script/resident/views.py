"""Python's half of columns.lua and listing.lua: the rows of a query, and its columns on loan."""

import numpy as np

from tickwork.messages.orders import Order
from tickwork.services.script.resident import arrays
from tickwork.services.script.resident.copies import Copies, Copy
from tickwork.services.script.resident.writes import Writes

_SEARCHES_BEFORE_A_MAP = 32


class View:
    """The rows of a copy, less those that are `gone` from it this tick, and then `extra` ones."""

    def __init__(
        self, copy: Copy, gone: np.ndarray | None, extra: np.ndarray | None, are_new: bool
    ) -> None:
        """Unless the extra ones `are_new`, the world has some of their components."""
        self._are_new = are_new
        self.copy, self.ids = copy, copy.ids
        self._kept = None if gone is None else ~np.isin(copy.ids, gone)
        if self._kept is not None:
            self.ids = self.ids[self._kept]
        if extra is not None:
            self.ids = np.concatenate((self.ids, extra))
        self._searches = 0
        self._rows: dict[int, int] = {}

    def column(self, copies: Copies, key: str) -> np.ndarray:
        values: np.ndarray = copies.column(self.copy, key)
        if self._kept is not None:
            values = values[self._kept]
        if len(extra := self.ids[len(values) :]):
            zeros = np.zeros(len(extra), values.dtype)
            values = np.concatenate(
                (values, zeros if self._are_new else copies.read_once(key, extra))
            )
        return values

    def row_of(self, entity_id: int) -> int:
        """From 1, or 0 if it has none."""
        self._searches += 1
        if self._searches <= _SEARCHES_BEFORE_A_MAP:
            found = (self.ids == entity_id).nonzero()[0]
            return int(found[0]) + 1 if len(found) else 0
        self._rows = self._rows or {each: row for row, each in enumerate(self.ids.tolist(), 1)}
        return self._rows.get(entity_id, 0)

    def overlaps(self, other: "View") -> bool:
        return bool(np.isin(self.ids, other.ids).any())


class Loan:
    """A column in a Lua array. What the script changes is given where the loan began."""

    def __init__(
        self, view: View, key: str, values: np.ndarray, address: bytes, slot: list[Order]
    ) -> None:
        self.view, self.key, self._lent, self._address, self._slot = (
            view,
            key,
            values,
            address,
            slot,
        )
        self.is_out = True
        cells = arrays.cells_at(address)
        arrays.put(cells[: len(values)], values)
        cells["tag"][len(values) :] = arrays.EMPTY

    def changes(self) -> tuple[np.ndarray, np.ndarray]:
        """The values, and a mask of those that differ. Raises `Misfit`."""
        lent, cells = self._lent, arrays.cells_at(self._address)
        if len(cells) < len(lent):
            raise arrays.Misfit(len(cells))
        values, bits = arrays.take(cells[: len(lent)], lent.dtype), f"u{lent.dtype.itemsize}"
        return values, values.view(bits) != lent.view(bits)

    def recall(self, writes: Writes, skipped: np.ndarray | None) -> None:
        """`skipped` are the rows, from 1, that Lua has seen to."""
        values, differs = self.changes()
        if skipped is not None:
            differs[skipped - 1] = False
        if (count := np.count_nonzero(differs)) == len(values) > 0:
            writes.give(self._slot, self.key, self.view.ids, values)
        elif count:
            rows = differs.nonzero()[0]
            writes.give(self._slot, self.key, self.view.ids[rows], values[rows])
        self.is_out = False

    def empty(self) -> None:
        arrays.cells_at(self._address)["tag"] = arrays.EMPTY
