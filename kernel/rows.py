"""Rows: entities as ordinary objects of their component classes.

A proxy that reads a column on each access is ten times slower than an attribute. So rows are
real instances, filled from the columns when asked for, and what was assigned to them is written
back when their system returns, or sooner if it turns to columns.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, compress, repeat
from sys import getrefcount
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.component import Component, ComponentType, fields_of
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import ExpiredView, WorldError
from tickwork.kernel.fields import MISFITS, Field
from tickwork.kernel.storage import Components, Storage
from tickwork.kernel.table import Table

if TYPE_CHECKING:
    from tickwork.kernel.world import World

# What `getrefcount` says of an object that only a list holds.
UNSHARED = max(map(getrefcount, [object()]))
# Exchanging one row costs about as much as storing and loading this many.
_EXCHANGE_ROWS = 16


@cache
def _copiers(component: type[Component]) -> tuple[Callable[..., None], Callable[..., list[bool]]]:
    """Loops with the field names spelled out, which run three times as fast as `setattr`."""
    names = [field.name for field in fields_of(component)]
    numbered = range(len(names))

    def listed(prefix: str) -> str:
        return "".join(f"{prefix}{n}, " for n in numbered)

    lines = [
        f"def load(rows, {listed('values')}):",
        f"  for row, {''.join(f'row.{name}, ' for name in names)}in zip(rows, {listed('values')}):",
        "    pass",
        f"def store(indices, rows, {listed('values')}{listed('cells')}):",
        *(f"  wrote{n} = False" for n in numbered),
        f"  for index, row, {listed('was')}in zip(indices, rows, {listed('values')}):",
        *(
            f"    if row.{name} is not was{n}: cells{n}[index] = row.{name}; wrote{n} = True"
            for n, name in enumerate(names)
        ),
        "    pass",
        f"  return [{listed('wrote')}]",
    ]
    made: dict[str, Any] = {}
    exec("\n".join(lines), made)
    return made["load"], made["store"]


@cache
def _finder(component: type[Component]) -> Callable[..., list[int]]:
    """The places of the rows that were assigned to, given what each field was loaded with."""
    names = [field.name for field in fields_of(component)]
    lists = "".join(f", values{n}" for n in range(len(names)))
    tests = " or ".join(f"row.{name} is not values{n}[at]" for n, name in enumerate(names))
    source = f"lambda rows{lists}: [at for at, row in enumerate(rows) if {tests or False}]"
    return cast(Callable[..., list[int]], eval(source))


@cache
def _expired_class(component: type[Component]) -> type:
    def refuse(*_: object) -> NoReturn:
        raise ExpiredView(component.__name__)

    def read(row: object, name: str) -> Any:
        return type(row) if name == "__class__" else refuse()

    namespace = {
        "__slots__": (),
        "__getattribute__": read,
        "__setattr__": refuse,
        "__repr__": lambda _: f"<expired {component.__name__}>",
    }
    return ComponentType(component.__name__, (component,), namespace)


class _CheckedCells:
    """Stands in for a column's cells where a value must be converted, or may not be written."""

    def __init__(self, field: Field, column: Column, world: "World") -> None:
        self.field, self.column, self.world = field, column, world

    def __setitem__(self, row: int, value: object) -> None:
        self.world.check_writable(f"set {self.field.key}")
        self.column.cells[row] = self.field.encode(value, self.world)
        self.column.touch()


def _write(field: Field, column: Column, row: int, value: object, world: "World") -> None:
    if field.bare and not world.read_only:
        try:
            column.cells[row] = value
            return column.touch()
        except MISFITS:
            pass  # the checks name the field and the value
    _CheckedCells(field, column, world)[row] = value


class _Lease:
    """Consecutive rows of one component, out as objects."""

    __slots__ = (
        "columns", "component", "fields", "indices", "loaded", "objects", "stale", "was", "writes",
    )  # fmt: skip

    def __init__(
        self, table: Table, component: type[Component], indices: range, objects: list[Any]
    ) -> None:
        self.component, self.fields = component, fields_of(component)
        self.columns, self.indices, self.objects = table.columns_of[component], indices, objects
        # The columns' counts of writes when `refresh` last left them.
        self.writes: list[int] | None = None

    def load(self, world: "World", contested: bool) -> None:
        rows = slice(self.indices.start, self.indices.stop)
        self.was = [column.data[rows].copy() for column in self.columns] if contested else None
        self.loaded = [
            column.cells[rows].tolist()
            if field.bare
            else field.decode_all(column.data[rows], world)
            for field, column in zip(self.fields, self.columns, strict=True)
        ]
        _copiers(self.component)[0](self.objects, *self.loaded)
        self.stale = False

    def store(self, world: "World", quickly: bool = True) -> None:
        """Write back only what was assigned, so that writes through columns are kept too."""
        if quickly and self.was:
            self._refuse_clashes(self.was)
        quickly = quickly and not world.read_only
        cells = [
            column.cells if quickly and field.bare else _CheckedCells(field, column, world)
            for field, column in zip(self.fields, self.columns, strict=True)
        ]
        try:
            written = _copiers(self.component)[1](self.indices, self.objects, *self.loaded, *cells)
        except (*MISFITS, WorldError):
            for column in self.columns:
                column.touch()  # the values before the bad one were written
            if not quickly:
                raise
        else:
            for column in compress(self.columns, written):
                column.touch()
            return
        self.store(world, quickly=False)  # again with checks, to name the field and the value

    def refresh(self, world: "World") -> None:
        """As `store` and then `load`. A loop that asks the engine about each row pays less."""
        is_current = not self.was and self.writes == [column.writes for column in self.columns]
        assigned = _finder(self.component)(self.objects, *self.loaded) if is_current else []
        if is_current and len(assigned) <= len(self.objects) // _EXCHANGE_ROWS:
            for at in assigned:
                self.exchange(world, self.indices[at])
        else:
            self.store(world)
            self.load(world, contested=False)
        self.writes = [column.writes for column in self.columns]

    def exchange(self, world: "World", row: int) -> None:
        """As `store` and then `load`, for one row."""
        at = row - self.indices.start
        held = self.objects[at]
        for number, (field, column) in enumerate(zip(self.fields, self.columns, strict=True)):
            if (value := getattr(held, field.name)) is not self.loaded[number][at]:
                _write(field, column, row, value, world)
            value = field.decode(column.cells[row], world)
            setattr(held, field.name, value)
            self.loaded[number][at] = value
            if self.was:
                self.was[number][at] = column.data[row]

    def _refuse_clashes(self, was: list[np.ndarray]) -> None:
        """A value changed both in an array and in a row: one of the two writes would be lost."""
        for field, column, old, loaded in zip(
            self.fields, self.columns, was, self.loaded, strict=True
        ):
            now = column.data[self.indices.start : self.indices.stop]
            if now.tobytes() == old.tobytes():
                continue
            changed = ((now != old) & ((now == now) | (old == old))).nonzero()[0].tolist()
            if any(getattr(self.objects[n], field.name) is not loaded[n] for n in changed):
                raise WorldError(
                    f"{field.key} was changed through both a row and an array that were held at "
                    "once. After writing to one, ask again for the other."
                )

    def expire(self, everything: bool) -> None:
        """Disable the objects that the game still holds. The rest can be used again."""
        objects = self.objects
        if everything or sum(map(getrefcount, objects)) > UNSHARED * len(objects):
            expired = _expired_class(self.component)
            for row, references in zip(objects, list(map(getrefcount, objects)), strict=True):
                if everything or references > UNSHARED:
                    row.__class__ = expired
            objects.clear()


class _LeaseOfOne(_Lease):
    """For `entity[Component]`. On one row, the loops for many cost several times as much."""

    __slots__ = ()

    def load(self, world: "World", contested: bool) -> None:
        if contested:
            return super().load(world, contested)
        row, held, columns = self.indices.start, self.objects[0], iter(self.columns)
        self.was, self.loaded, self.stale = None, [], False
        for field in self.fields:
            value = next(columns).cells[row]
            if not field.bare:
                value = field.decode(value, world)
            setattr(held, field.name, value)
            self.loaded.append([value])

    def store(self, world: "World", quickly: bool = True) -> None:
        if self.was:
            return super().store(world, quickly)
        held = self.objects[0]
        for number, field in enumerate(self.fields):
            if (value := getattr(held, field.name)) is not self.loaded[number][0]:
                _write(field, self.columns[number], self.indices.start, value, world)


class Rows:
    """Every row that a world has out."""

    def __init__(self, world: "World", storage: Storage) -> None:
        self._world, self._storage = world, storage
        self.out = False
        # How many `each` loops are under way. A recall ends them.
        self.loops = 0
        # The components that are also out as writable columns.
        self.contested: set[type[Component]] = set()
        self._epoch = 0
        # By component, then table and row. A row of None is the whole table.
        self._leases: dict[type[Component], dict[tuple[Table, int | None], _Lease]] = {}
        self._spare: dict[tuple[Table, type[Component]], list[Any]] = {}
        # A byte for each row of a table being looped over, cleared when the row is doomed.
        self._undoomed: dict[Table, bytearray] = {}

    def each(self, wanted: Sequence[Any], without: Components) -> Iterator[Any]:
        having = tuple([component for component in wanted if component is not Entity])
        tables = self._storage.matching(having, without)
        self.out = True
        return chain.from_iterable(self._loop(tables, wanted, self._epoch))

    def _loop(self, tables: list[Table], wanted: Sequence[Any], epoch: int) -> Iterator[Any]:
        self.loops += epoch == self._epoch
        try:
            for table in tables:
                if epoch != self._epoch:
                    break
                parts = [self._whole(table, component) for component in wanted]
                rows = zip(*parts, strict=True) if len(parts) > 1 else parts[0]
                yield compress(rows, self._undoomed.get(table) or self._mark_undoomed(table))
            if epoch != self._epoch:
                raise ExpiredView("a loop's rows")
        finally:
            self.loops -= epoch == self._epoch

    def _whole(self, table: Table, component: Any) -> Any:
        if component is Entity:
            ids = self._storage.registry.ids(table.slots.data[: table.count])
            return map(Entity, repeat(self._world), ids.tolist())
        leases = self._leases.setdefault(component, {})
        lease = leases.get((table, None))
        if lease is not None:
            return self._fresh(lease).objects
        objects = self._spare.setdefault((table, component), [])
        if len(objects) != table.count:
            del objects[table.count :]
            objects += map(object.__new__, repeat(component, table.count - len(objects)))
        for key in [key for key in leases if key[0] is table]:
            single = leases.pop(key)
            single.store(self._world)
            objects[single.indices.start] = single.objects[0]
        lease = leases[table, None] = _Lease(table, component, range(table.count), objects)
        self._load(lease)
        return objects

    def one(self, table: Table, row: int, component: type[Component]) -> Any:
        leases = self._leases.setdefault(component, {})
        lease = leases.get((table, None)) or leases.get((table, row))
        if lease is None:
            made = object.__new__(component)
            lease = leases[table, row] = _LeaseOfOne(table, component, range(row, row + 1), [made])
            lease.load(self._world, component in self.contested)
            self.out = True
            return made
        return self._fresh(lease).objects[row - lease.indices.start]

    def _fresh(self, lease: _Lease) -> _Lease:
        if lease.stale:
            lease.store(self._world)
            self._load(lease)
        return lease

    def _load(self, lease: _Lease) -> None:
        lease.load(self._world, lease.component in self.contested)

    def hand_to_columns(
        self, component: type[Component], writable: bool, only: list[Table] | None = None
    ) -> None:
        """Let columns see what was assigned to rows, and rows later see what columns did."""
        if not (leases := self._leases.get(component)):
            return
        for key, lease in list(leases.items()):
            if only is not None and key[0] not in only:
                continue
            if key[1] is None and not (writable or component in self.contested):
                lease.refresh(self._world)
                continue
            lease.store(self._world)
            if key[1] is not None and max(map(getrefcount, lease.objects)) == UNSHARED:
                del leases[key]
            else:
                self._load(lease)
                lease.stale = writable

    def exchange(self, component: type[Component], table: Table, rows: Any) -> None:
        """Let columns see what was assigned to these rows, and the rows what the columns hold.

        It costs nothing for the table's other rows.
        """
        if leases := self._leases.get(component):
            whole = leases.get((table, None))
            for row in range(table.count)[rows] if type(rows) is slice else map(int, rows):
                if lease := whole or leases.get((table, row)):
                    lease.exchange(self._world, row)

    def store(self) -> None:
        for component in self._leases:
            self.hand_to_columns(component, component in self.contested)

    def doomed(self, table: Table, row: int) -> None:
        if table in self._undoomed:
            self._undoomed[table][row] = 0

    def doomed_many(self) -> None:
        for table in self._undoomed:
            self._mark_undoomed(table)

    def _mark_undoomed(self, table: Table) -> bytearray:
        marks = self._undoomed.setdefault(table, bytearray(b"\1") * table.count)
        if (undoomed := self._storage.undoomed(table)) is not None:
            marks[:] = undoomed.tobytes()
        return marks

    def recall(self) -> None:
        """Take every row back. One bad value does not lose the writes to other components."""
        leases = [lease for by_row in self._leases.values() for lease in by_row.values()]
        self._leases, self._undoomed, self.out = {}, {}, False
        self._epoch += 1
        looping, self.loops, failure = self.loops > 0, 0, None
        for lease in leases:
            try:
                lease.store(self._world)
            except WorldError as error:
                failure = failure or error
            lease.expire(everything=looping)
        if failure:
            raise failure
