"""Rows: entities as ordinary objects of their component classes.

A proxy that reads a column on each access is ten times slower than an attribute. So rows are
real instances, filled from the columns when asked for, and what was assigned to them is written
back when their system returns, or sooner if it turns to columns.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, compress, repeat
from sys import getrefcount
from typing import TYPE_CHECKING, Any

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import ExpiredView, WorldError
from tickwork.kernel.leases import UNSHARED, Lease, LeaseOfOne
from tickwork.kernel.storage import Components, Storage
from tickwork.kernel.table import Table

if TYPE_CHECKING:
    from tickwork.kernel.world import World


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
        self._leases: dict[type[Component], dict[tuple[Table, int | None], Lease]] = {}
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
        lease = leases[table, None] = Lease(table, component, range(table.count), objects)
        self._load(lease)
        return objects

    def one(self, table: Table, row: int, component: type[Component]) -> Any:
        leases = self._leases.setdefault(component, {})
        lease = leases.get((table, None)) or leases.get((table, row))
        if lease is None:
            made = object.__new__(component)
            lease = leases[table, row] = LeaseOfOne(table, component, range(row, row + 1), [made])
            lease.load(self._world, component in self.contested)
            self.out = True
            return made
        return self._fresh(lease).objects[row - lease.indices.start]

    def _fresh(self, lease: Lease) -> Lease:
        if lease.stale:
            lease.store(self._world)
            self._load(lease)
        return lease

    def _load(self, lease: Lease) -> None:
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
