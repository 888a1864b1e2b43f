"""All children in order of depth. It is a cache, made again whenever a parent or a row changes."""

from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK, describe
from tickwork.kernel.systems import memo
from tickwork.kernel.systems.animation.access import alive, groups
from tickwork.kernel.systems.family.components import DEPTH_MAX
from tickwork.kernel.table import Table
from tickwork.kernel.world import World

_FEW = 2048


class Level(NamedTuple):
    """The children at one depth, their distinct parents, and which of those each has."""

    rows: Any
    parents: np.ndarray
    which: np.ndarray


def version_of(tables: list[Table]) -> list[Any]:
    return memo.version_of(tables, ("Child.parent",))


class Lineage:
    """Rows number the children, table after table, and then the `roots`, which are not children."""

    def __init__(self, world: World, tables: list[Table]) -> None:
        self.version = version_of(tables)
        ends = [0, *accumulate(table.count for table in tables)]
        self.spans = [(t, slice(*span)) for t, span in zip(tables, pairwise(ends), strict=True)]
        self.count = ends[-1]
        registry = world.storage.registry
        self.ids = registry.ids(self.read("slot"))
        parents = self.read("Child.parent")
        firsts = np.full(len(world.storage.tables), -1)
        firsts[[table.number for table in tables]] = ends[:-1]
        living = alive(world, parents)
        slots = parents * living & SLOT_MASK
        first = firsts.take(registry.place.data.take(slots), mode="clip")
        is_root = ~living | (first < 0)
        self.parents = first + registry.row.data.take(slots)
        self.roots, which = np.unique(parents[is_root], return_inverse=True)
        self.parents[is_root] = self.count + which
        self.levels = [self._level(rows) for _, rows in groups(self._depths(is_root))]
        # What the last placing saw, so that one with nothing to do can be skipped.
        self.seen: object = None
        self.watched: list[Column] = []

    def read(self, key: str) -> np.ndarray:
        """A copy of a column that all children have."""
        parts = [table.columns[key].data[: table.count] for table, _ in self.spans]
        return parts[0].copy() if len(parts) == 1 else np.concatenate(parts)

    def write(self, key: str, values: np.ndarray) -> None:
        for table, span in self.spans:
            store(table, key, values[span])

    def below(self, marked: np.ndarray) -> np.ndarray:
        """From a mask of all rows, a mask of the children that descend from those."""
        found = np.zeros(len(marked), bool)
        for rows, parents, which in self.levels:
            found[rows] = (marked[parents] | found[parents])[which]
        return found[: self.count]

    def _depths(self, is_root: np.ndarray) -> np.ndarray:
        """Each round doubles how far up every child has looked."""
        depths = (~is_root).astype(np.int16)
        above = np.where(is_root, np.arange(self.count), self.parents)
        for _ in range(DEPTH_MAX.bit_length()):
            if not (further := depths[above]).any():
                break
            depths, above = depths + further, above[above]
        if depths.max() >= DEPTH_MAX:
            raise WorldError(
                f"{describe(int(self.ids[above[depths.argmax()]]))} is its own ancestor, or in a "
                f"line of over {DEPTH_MAX} children. Use tw.family.attach, which checks first."
            )
        return depths

    def _level(self, rows: Any) -> Level:
        if isinstance(rows, slice):
            rows = slice(0, self.count)
        elif rows[-1] - rows[0] == len(rows) - 1:
            rows = slice(rows[0], rows[-1] + 1)
        return Level(rows, *np.unique(self.parents[rows], return_inverse=True))


def differs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """By their bits, so that a NaN is the same as itself."""
    bits = f"u{a.itemsize}"
    found: np.ndarray = a.view(bits) != b.view(bits)
    return found


def is_same(a: np.ndarray, b: np.ndarray) -> bool:
    """By their bits. Copying a few is quicker than numpy's comparison."""
    return a.tobytes() == b.tobytes() if a.size <= _FEW else not differs(a, b).any()


def store(table: Table, key: str, values: Any) -> None:
    """Only a change marks the column, so that what stands still is not sent again."""
    column = table.columns[key]
    cells = column.data[: table.count]
    values = np.asarray(values, cells.dtype)
    if not is_same(cells, values):
        cells[:] = values
        column.touch()
