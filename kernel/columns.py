"""Columns: one component of every matching entity, as numpy arrays over the storage itself."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities
from tickwork.kernel.errors import ExpiredView, WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.rows import Rows
from tickwork.kernel.table import SLOT, Table
from tickwork.messages.errors import suggest

if TYPE_CHECKING:
    from tickwork.kernel.world import World

C = TypeVar("C", bound=Component)


class Loans:
    """Every array that a world has out."""

    def __init__(self, world: "World", rows: Rows) -> None:
        self.world, self.rows = world, rows
        self.out = False
        self.epoch = 0
        self._writable: dict[str, list[np.ndarray]] = {}

    def lend(self, tables: list[Table], field: Field, writable: bool) -> np.ndarray:
        if len(tables) == 1:
            view = tables[0].columns[field.key].data[: tables[0].count]
        elif tables:
            view = self._across(tables, field.key, writable).view()
        else:
            view = field.array([])
        if writable:
            for table in tables:
                table.columns[field.key].touch()
            self._writable.setdefault(field.key, []).append(view)
        else:
            view.flags.writeable = False
        return view

    def _across(self, tables: list[Table], key: str, writable: bool) -> np.ndarray:
        columns = [table.columns[key] for table in tables]
        counts = [table.count for table in tables]
        whole = Column.as_joined(columns, counts)
        if whole is not None:
            return whole
        if key in self._writable and not writable:
            return gather(tables, key)
        # Joining moves the rows, and a write to where they were would be lost.
        for view in self._writable.pop(key, ()):
            view.flags.writeable = False
        return Column.join(columns, counts)

    def recall(self) -> None:
        for views in self._writable.values():
            for view in views:
                view.flags.writeable = False
        self._writable.clear()
        self.out = False
        self.epoch += 1


def gather(tables: list[Table], key: str) -> np.ndarray:
    """One column of several tables, which may be a copy."""
    parts = [table.columns[key].data[: table.count] for table in tables]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


class Read(Generic[C]):
    """Each field is a read-only array with one element for each entity of the query."""

    __slots__ = ("_component", "_epoch", "_lent", "_loans", "_tables")
    _writable = False
    _component: type[C]
    _epoch: int
    _lent: dict[str, np.ndarray]
    _loans: Loans
    _tables: list[Table]

    def __init__(self, loans: Loans, tables: list[Table], component: type[C]) -> None:
        for name, value in zip(
            Read.__slots__, (component, loans.epoch, {}, loans, tables), strict=True
        ):
            object.__setattr__(self, name, value)
        loans.out = True

    def __len__(self) -> int:
        self._prepare()
        return sum([table.count for table in self._tables])

    def entities(self, which: Any = slice(None)) -> Entities:
        """All the query's entities, or those that a mask, a slice or indices pick."""
        self._prepare()
        slots = gather(self._tables, SLOT) if self._tables else np.empty(0, np.uint32)
        world = self._loans.world
        return Entities(world, world.storage.registry.ids(np.atleast_1d(slots[which])))

    def __getattr__(self, name: str) -> Any:
        self._prepare()
        view = self._lent.get(name)
        if view is not None and view.flags.writeable:
            return view
        field = self._field(name)
        view = self._loans.lend(self._tables, field, self._writable and field.numeric)
        if field.numeric:
            self._lent[name] = view
            return view
        values = np.fromiter(field.decode_all(view, self._loans.world), object, len(view))
        values.flags.writeable = False
        return values

    def __setattr__(self, name: str, values: Any) -> None:
        self._prepare()
        if self._lent.get(name) is values and values is not None and values.flags.writeable:
            return  # the end of `pos.x += 1`
        field = self._field(name)
        if not self._writable:
            raise WorldError(
                f"{field.key} is read-only here. Declare the write: take a "
                f"tw.Columns[{self._component.__name__}], or pass it in `write=`."
            )
        stored = field.encode_many(values, len(self), self._loans.world)
        self._loans.lend(self._tables, field, writable=True)[...] = stored

    def _prepare(self) -> None:
        loans = self._loans
        if self._epoch != loans.epoch:
            raise ExpiredView(self._component.__name__)
        if loans.rows.out:
            loans.rows.hand_to_columns(self._component, self._writable)

    def _field(self, name: str) -> Field:
        fields = fields_of(self._component)
        for field in fields:
            if field.name == name:
                return field
        remedy = suggest(name, (field.name for field in fields))
        raise AttributeError(f"{self._component.__name__} has no field {name!r}. {remedy}")


class Columns(Read[C]):
    """Like `Read`, but the arrays can be changed in place or assigned to."""

    __slots__ = ()
    _writable = True
