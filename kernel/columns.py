"""Columns: one component of every matching entity, as numpy arrays over the storage itself."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities
from tickwork.kernel.errors import ExpiredView, OnlyLooking
from tickwork.kernel.fields import Field
from tickwork.kernel.names import Tentative
from tickwork.kernel.rows import Rows
from tickwork.kernel.table import SLOT, Table
from tickwork.messages.class_cache import class_cache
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
        # Told of each column before it is lent for writing.
        self.on_lend: Callable[[Table, str], None] | None = None
        self.watch = world.blueprint.column_watch()
        # By field: the views of storage that are out, and the tables last joined for one.
        self.views: dict[str, list[tuple[list[Table], np.ndarray]]] = {}
        self._joined: dict[str, list[Table]] = {}

    def lend(self, tables: list[Table], field: Field, writable: bool) -> np.ndarray:
        key = field.key
        if len(tables) == 1:
            view = tables[0].columns[key].data[: tables[0].count]
        elif not tables:
            view = field.array([])
        elif (whole := self._across(tables, key, writable)) is not None:
            view = whole.view()
        else:
            view = gather(tables, key)
            view.setflags(write=False)
            return view
        if writable:
            for table in tables:
                table.columns[key].touch()
                if self.on_lend:
                    self.on_lend(table, key)
        else:
            view.setflags(write=False)
        if (views := self.views.get(key)) is None:
            self.views[key] = [(tables, view)]
        elif writable or views[-1][0] != tables:
            views.append((tables, view))
        return view

    def _across(self, tables: list[Table], key: str, writable: bool) -> np.ndarray | None:
        """The tables' rows as one array, or None where a copy must do.

        Whether they lie together already is a cache, which a restored world lacks. So what
        becomes of earlier views of the same rows depends only on what this system asked for.
        """
        columns = [table.columns[key] for table in tables]
        counts = [table.count for table in tables]
        moved = None
        if key in self.views and self._joined.get(key) != tables:
            moved = [view for lent, view in self.views[key] if not set(lent).isdisjoint(tables)]
            if moved and not writable:
                return None
            for view in moved:
                view.setflags(write=False)  # a write to where the rows were would be lost
        self._joined[key] = tables
        whole = None if moved else Column.as_joined(columns, counts)
        return Column.join(columns, counts) if whole is None else whole

    def recall(self) -> None:
        for views in self.views.values():
            for _, view in views:
                view.setflags(write=False)
        self.views, self._joined = {}, {}
        self.rows.contested.clear()
        self.out = False
        self.epoch += 1
        if self.watch:
            self.watch.recall()


def gather(tables: list[Table], key: str) -> np.ndarray:
    """One column of several tables, which may be a copy."""
    parts = [table.columns[key].data[: table.count] for table in tables]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def stored_tables(columns: "Read[Any]") -> list[Table]:
    """Their tables, with what was assigned to rows. A loop's rows of other tables cost nothing."""
    columns._loans.rows.hand_to_columns(columns._component, False, columns._tables)
    return columns._tables


class Read(Generic[C]):
    """Each field is a read-only array with one element for each entity of the query."""

    _writable = False
    _component: type[C]
    _epoch: int
    _lent: dict[str, np.ndarray]
    _loans: Loans
    _tables: list[Table]

    def __init__(self, loans: Loans, tables: list[Table], component: type[C]) -> None:
        # Past `__setattr__`, which is for fields.
        own = self.__dict__
        own["_component"], own["_epoch"], own["_lent"] = component, loans.epoch, {}
        own["_loans"], own["_tables"] = loans, tables
        loans.out = True
        if self._writable:
            loans.rows.contested.add(component)

    def __len__(self) -> int:
        self._prepare()
        return sum([table.count for table in self._tables])

    def entities(self, which: Any = slice(None)) -> Entities:
        """All the query's entities, or those that a mask, a slice or indices pick."""
        self._prepare()
        slots = gather(self._tables, SLOT) if self._tables else np.empty(0, np.uint32)
        world = self._loans.world
        return Entities(world, world.storage.registry.ids(np.atleast_1d(slots[which])))

    def __dir__(self) -> list[str]:
        return ["entities", *(field.name for field in fields_of(self._component))]

    def __repr__(self) -> str:
        kind = f"{'Columns' if self._writable else 'Read'}[{self._component.__name__}]"
        if self._epoch != self._loans.epoch:
            return f"{kind}(expired)"
        shown = (f"{f.name}={self._column(f, self)!r}" for f in fields_of(self._component))
        return f"{kind}({', '.join(shown)})"

    def __getattr__(self, name: str) -> Any:
        return self._column(self._field(name), self, depth=2)

    @staticmethod  # so that a property can bind `field` by position, which is the quicker call
    def _column(field: Field, self: "Read[Any]", depth: int = 1) -> np.ndarray:
        """`depth` is how many calls away the code that wants it is."""
        loans, world = self._loans, self._loans.world
        if loans.rows.out or self._epoch != loans.epoch:
            self._prepare()
        view = self._lent.get(field.name)
        if view is None or not view.flags.writeable:
            view = loans.lend(self._tables, field, self._writable and field.numeric)
            if field.numeric:
                self._lent[field.name] = view
            else:
                view = np.fromiter(field.decode_all(view, world), object, len(view))
                view.setflags(write=False)
        watch = world.blueprint.guard and not world.read_only and loans.watch
        if not (watch and watch.wants(sys._getframe(depth))):
            return view
        watched = self._lent.get(field.key)
        if watched is None or not watched.flags.writeable:
            watched = self._lent[field.key] = watch.over(view, field.key)
            if view.flags.writeable:  # so that it is taken back along with `view`
                loans.views[field.key].append((self._tables, watched))
        return watched

    def __setattr__(self, name: str, values: Any) -> None:
        self._prepare()
        if self._lent.get(name) is values and values is not None and values.flags.writeable:
            return  # the end of `pos.x += 1`
        field = self._field(name)
        if self._lent.get(field.key) is values and values is not None and values.flags.writeable:
            return
        if not self._writable:
            raise OnlyLooking(
                f"{field.key} is read-only here. Declare the write: take a "
                f"tw.Columns[{self._component.__name__}], or pass it in `write=`."
            )
        with Tentative(self._loans.world.names):
            stored = field.encode_many(values, len(self), self._loans.world)
        self._loans.lend(self._tables, field, writable=True)[...] = stored
        if self._loans.watch:
            self._loans.watch.assigned(values)
        self._prepare()  # so that rows in hand show the new values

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

    _writable = True


@class_cache
def with_properties(access: Any, component: Any) -> type[Read[Any]]:
    """Reaching `__getattr__` costs a failed look-up, which is as slow as a small array sum."""
    fields = {f.name: property(partial(access._column, f)) for f in fields_of(component)}
    return type(f"{access.__name__}[{component.__name__}]", (access,), fields)
