"""Some rows of one component while they are out as objects: filling them, and writing them back."""

from collections.abc import Callable
from itertools import compress
from sys import getrefcount
from typing import TYPE_CHECKING, Any, NoReturn, cast

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.component import Component, ComponentType, fields_of
from tickwork.kernel.errors import ExpiredView, WorldError
from tickwork.kernel.fields import MISFITS, Field
from tickwork.kernel.table import Table
from tickwork.messages.class_cache import class_cache

if TYPE_CHECKING:
    from tickwork.kernel.world import World

# What `getrefcount` says of an object that only a list holds.
UNSHARED = max(map(getrefcount, [object()]))
# Exchanging one row costs about as much as storing and loading this many.
_EXCHANGE_ROWS = 16


@class_cache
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


@class_cache
def _finder(component: type[Component]) -> Callable[..., list[int]]:
    """The places of the rows that were assigned to, given what each field was loaded with."""
    names = [field.name for field in fields_of(component)]
    lists = "".join(f", values{n}" for n in range(len(names)))
    tests = " or ".join(f"row.{name} is not values{n}[at]" for n, name in enumerate(names))
    source = f"lambda rows{lists}: [at for at, row in enumerate(rows) if {tests or False}]"
    return cast(Callable[..., list[int]], eval(source))


@class_cache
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


class Lease:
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


class LeaseOfOne(Lease):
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
