"""Component columns as a kernel's arrays: naming them, reading them and writing results back."""

from collections.abc import Iterable, Sequence
from types import MemberDescriptorType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.kernel.columns import gather, stored_tables
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.fields import Field
from tickwork.kernel.systems.compute.tickets import ColumnWrite, Query
from tickwork.kernel.systems.edits import bulk
from tickwork.kernel.systems.memo import version_of
from tickwork.kernel.table import SLOT, Table
from tickwork.kernel.world import World
from tickwork.messages.compute import key_of

Kind = type[Component]
_QUERIES_KEPT = 16


class Ids(NamedTuple):
    """Those of some tables' rows, which stay right while `version` does."""

    tables: list[Table]
    version: list[Any]
    key: bytes
    data: bytes


_KNOWN: WeakKeyDictionary[World, list[Ids]] = WeakKeyDictionary()


def is_column(given: object) -> bool:
    return isinstance(given, MemberDescriptorType) or (isinstance(given, str) and "." in given)


def kinds_of(world: World, given: Any) -> list[Kind]:
    """Components, or their names: one or several."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    named = world.blueprint.type_named
    kinds = [named(each, Component) if isinstance(each, str) else each for each in several]
    for kind in kinds:
        fields_of(kind)
    return kinds


def column_named(world: World, given: Any, over: Sequence[Kind]) -> tuple[Kind, Field]:
    """`given` is `tw.Pos.x` or "Pos.x"."""
    if isinstance(given, str):
        field = bulk.field_at(world, given)
        return world.blueprint.type_named(given.partition(".")[0], Component), field
    # An inherited field is its base's object, so only `over` can say which heir is meant.
    kind = given.__objclass__
    kind = kind if kind in over else next((k for k in over if issubclass(k, kind)), kind)
    return kind, next(field for field in fields_of(kind) if field.name == given.__name__)


class Selection:
    """The entities that a dispatch is over, in the order that a system's columns have them."""

    def __init__(self, world: World, having: Sequence[Kind], without: Sequence[Kind]) -> None:
        self._world, self._having, self._without = world, having, without
        for columns in world.query(*having, without=without):
            self.tables = stored_tables(columns)
        self.count = sum([table.count for table in self.tables])

    def values(self, field: Field) -> np.ndarray:
        return (gather(self.tables, field.key) if self.tables else field.array([])).reshape(-1)

    def query(self) -> Query:
        having, without = (
            tuple(sorted({kind.__name__ for kind in kinds}))
            for kinds in (self._having, self._without)
        )
        return Query(having, without, self.ids().key)

    def ids(self) -> Ids:
        world, tables = self._world, self.tables
        known, version = _KNOWN.setdefault(world, []), version_of(tables, ())
        version.append(world.restores)
        for ids in known:
            if ids.version == version:
                return ids
        data = world.storage.registry.ids(gather(tables, SLOT)).tobytes() if tables else b""
        others = [ids for ids in known[:_QUERIES_KEPT] if ids.tables != tables]
        known[:] = Ids(tables, version, key_of(data), data), *others
        return known[0]


def runs_of(world: World, query: Query, ids: bytes) -> bulk.Runs:
    """Where the entities lie that are alive and still match."""
    runs = _unmoved(world, query.ids)
    if runs is None:
        runs = bulk.locate(world.storage, np.frombuffer(ids, np.int64))
    having, without = set(query.having), set(query.without)
    return [
        run for run in runs if having.issubset(run[0].names) and without.isdisjoint(run[0].names)
    ]


def _unmoved(world: World, key: bytes) -> bulk.Runs | None:
    for ids in _KNOWN.get(world, ()):
        if ids.key == key and ids.version == [*version_of(ids.tables, ()), world.restores]:
            runs, start = [], 0
            for table in ids.tables:
                runs.append((table, slice(table.count), slice(start, start + table.count)))
                start += table.count
            return runs
    return None


def write_changes(runs: bulk.Runs, write: ColumnWrite, before: bytes, after: bytes) -> None:
    """Only the elements whose bits the kernel changed, so that other edits since then survive."""
    values = np.frombuffer(after, write.dtype).reshape(-1, write.width)
    bits = f"u{values.itemsize}"
    changed = np.frombuffer(before, bits).reshape(values.shape) != values.view(bits)
    for table, rows, picks in runs:
        column, mask = table.columns.get(write.field), changed[picks]
        if column is None or not _takes(column.data, values) or not mask.any():
            continue
        cells = column.data.reshape(len(column.data), write.width)
        with np.errstate(all="ignore"):
            new = values[picks].astype(cells.dtype, copy=False)
        cells[rows] = new if mask.all() else np.where(mask, new, cells[rows])
        column.touch()


def family(dtype: Any) -> str:
    """A kernel may write a column of its own family: floats, whole numbers or bools."""
    return str(np.dtype(dtype).kind).replace("u", "i")


def _takes(cells: np.ndarray, values: np.ndarray) -> bool:
    """A save may be loaded into a game that has since changed the field."""
    return family(cells.dtype) == family(values.dtype) and cells[:1].size == values.shape[1]
