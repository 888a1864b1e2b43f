"""Reading and writing many columns at once, since on a few entities numpy's cost is its calls."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tickwork.content.land.description import METRES_MAX
from tickwork.kernel.columns import Read, gather, stored_tables
from tickwork.kernel.component import Component
from tickwork.kernel.table import SLOT, Table
from tickwork.kernel.world import World


def sound(values: np.ndarray) -> np.ndarray:
    """In place: NaN becomes 0, and nothing is so large that its square is a trouble."""
    if np.count_nonzero(abs(values) <= METRES_MAX) < values.size:
        np.nan_to_num(values, copy=False).clip(-METRES_MAX, METRES_MAX, out=values)
    return values


class Sheet:
    """The rows of some tables, end to end. Nothing may depend on their order."""

    def __init__(self, world: World, tables: list[Table]) -> None:
        self._world, self.tables, self.count = world, tables, 0
        self._parts: list[tuple[Table, slice]] = []
        for table in tables:
            self._parts.append((table, slice(self.count, self.count + table.count)))
            self.count += table.count

    def catch_up(self, *kinds: type[Component]) -> "Sheet":
        """Take in what the running system has assigned to rows."""
        for kind in kinds if self.tables else ():
            stored_tables(self._world.columns(Read, self.tables, kind))
        return self

    def ids(self) -> np.ndarray:
        if not self.tables:
            return np.empty(0, np.int64)
        return self._world.storage.registry.ids(gather(self.tables, SLOT))

    def stored(self, key: str) -> np.ndarray:
        """A field that they all have."""
        return gather(self.tables, key)

    def having(self, kind: type[Component]) -> np.ndarray:
        found = np.empty(self.count, bool)
        for table, rows in self._parts:
            found[rows] = kind in table.components
        return found

    def floats(self, *wanted: tuple[type[Component], str]) -> np.ndarray:
        """A row for each of the fields, whose names are parted by spaces. What is lacking is 0."""
        fields = [(kind, name) for kind, names in wanted for name in names.split()]
        values = np.zeros((len(fields), self.count))
        for table, rows in self._parts:
            for number, (kind, name) in enumerate(fields):
                if kind in table.components:
                    column = table.columns[f"{kind.__name__}.{name}"]
                    values[number, rows] = column.data[: table.count]
        return sound(values)

    def lowest(self, kind: type[Component], names: str) -> list[float]:
        """Those fields of the entity with the lowest id, or nothing if there is none."""
        if not self.count:
            return []
        row = self.ids().argmin() if self.count > 1 else 0
        return list(self.floats((kind, names))[:, row].tolist())

    def put(
        self, kind: type[Component], fields: Mapping[str, np.ndarray], only: Any = None
    ) -> None:
        """Only a change marks a column, which is what has it sent and hashed again."""
        for table, rows in self._parts:
            for name, values in fields.items() if kind in table.components else ():
                column = table.columns[f"{kind.__name__}.{name}"]
                old = column.data[: table.count]
                new = values[rows] if only is None else np.where(only[rows], values[rows], old)
                if (new := new.astype(old.dtype)).tobytes() != old.tobytes():
                    old[:] = new
                    column.touch()


def sheet_of(
    world: World, *having: type[Component], without: tuple[type[Component], ...] = ()
) -> Sheet:
    return Sheet(world, world.storage.matching(having, without))
