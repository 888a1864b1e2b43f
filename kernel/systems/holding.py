"""What a lockstep service has asked to keep a copy of, and the patches that keep it true.

Each holding remembers what it sent, so a patch is right whatever has happened to the world since.
"""

from typing import Any

import numpy as np

from tickwork.kernel.component import Component
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.identity import ENTITIES_MAX, NOWHERE
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.edits.bulk import Runs, checked_ids, field_at, locate
from tickwork.kernel.systems.typed.describing import plain_all
from tickwork.kernel.table import SLOT, Table
from tickwork.kernel.world import World
from tickwork.messages.holdings import HOLDINGS_MAX, SHAPE, Cells, Patch, Selection, is_raw
from tickwork.messages.protocol import Hold

# A shorter column is sent whole.
_SPARSE_ROWS_MIN = 64
_NO_IDS = np.empty(0, np.int64)


class _Column:
    def __init__(self, field: Field | None) -> None:
        """With no field, it is the column of shapes."""
        self.field = field
        self.key = field.key if field else SLOT
        self.dtype = field.dtype if field else np.dtype("<u2")
        self.is_raw = not field or is_raw(field.codec.kind, field.length)
        self.sent: bytes | None = None
        self.stamp: object = None

    def gather(self, runs: Runs, count: int) -> np.ndarray:
        field = self.field
        if field and len(runs) == 1 and len(only := self._part(*runs[0][:2])) == count:
            return only
        values = np.zeros((count, *(field.shape if field else ())), self.dtype)
        if field and self.dtype.hasobject:
            values.fill(() if field.length else "")
        for table, rows, picks in runs:
            values[picks] = self._part(table, rows) if field else table.number
        return values

    def _part(self, table: Table, rows: Any) -> np.ndarray:
        part: np.ndarray = table.columns[self.key].data[rows]
        return part

    def cells(
        self, values: np.ndarray, world: World, start: int, written: bytes | None
    ) -> Cells | None:
        """What differs from those last sent, or with a `start`, all from that row on."""
        is_fixed = not self.dtype.hasobject
        before, self.sent = self.sent, values.tobytes() if is_fixed else pack(values.tolist())
        if start:
            return Cells(self._sendable(values[start:], world))
        if before == self.sent:
            return None
        if self.sent == written and self.is_raw:
            return Cells()
        if before is not None and is_fixed and len(values) >= _SPARSE_ROWS_MIN:
            bits = f"u{self.dtype.itemsize}"
            differs = np.frombuffer(before, bits) != np.frombuffer(self.sent, bits)
            if values.ndim > 1:
                differs = differs.reshape(values.shape).any(axis=1)
            if 3 * np.count_nonzero(differs) < len(values):
                rows = differs.nonzero()[0]
                return Cells(self._sendable(values[rows], world), rows.astype("<u4").tobytes())
        return Cells(self.sent if self.is_raw else self._sendable(values, world))

    def _sendable(self, values: np.ndarray, world: World) -> Any:
        if self.is_raw or not self.field:
            return values.tobytes()
        return plain_all(self.field, values, world)


class _Holding:
    def __init__(self, world: World, selection: Selection) -> None:
        self._world, self._selection = world, selection
        names = sorted(set(selection.components))
        self._having = tuple([world.blueprint.type_named(name, Component) for name in names])
        self._columns: dict[str, _Column] = {}
        self._ids, self._runs = _NO_IDS, Runs()
        self._stamp: object = None
        self._names = world.names.texts
        self._sent: dict[str, object] = {}
        self._shapes_sent: set[int] = set()
        if selection.where:
            self._check_where(*selection.where)

    def _field(self, key: str) -> Field:
        if key.partition(".")[0] not in self._selection.components:
            raise WorldError(f"the holding's components do not include that of {key[:80]!r}")
        return field_at(self._world, key)

    def _check_where(self, key: str, value: str | int) -> None:
        field = self._field(key)
        if field.length or (field.codec.kind, type(value)) not in (("name", str), ("entity", int)):
            raise WorldError(f"`where` takes a name or an entity's id, and {key} is not for that")

    def extend(self, hold: Hold) -> Patch:
        selection = self._selection
        if hold.keys and (selection.where or selection.limit):
            raise WorldError("a holding with `where` or `limit` has no columns")
        if hold.ids and not selection.listed:
            raise WorldError("only a listed holding takes ids")
        if hold.ids and hold.keys and len(self._ids):
            raise WorldError("extend a holding by columns or by entities, and not by both at once")
        ids = checked_ids(hold.ids)
        if len(self._ids) + len(ids) > ENTITIES_MAX:
            raise WorldError(f"a holding may list {ENTITIES_MAX} entities at most")
        new = [key for key in hold.keys if key not in self._columns]
        self._columns |= {key: _Column(None if key == SHAPE else self._field(key)) for key in new}
        start = len(self._ids) if len(ids) else 0
        if len(ids):
            following = self._following(int(ids[-1]), hold.following)
            following = following[~np.isin(following, np.concatenate((self._ids, ids)))]
            self._ids, self._stamp = np.concatenate((self._ids, ids, following)), None
        return self.patch({}, start) or Patch()

    def _following(self, entity_id: int, count: int) -> np.ndarray:
        storage = self._world.storage
        if not storage.registry.alive(entity_id):
            return _NO_IDS
        table, row = storage.locate(entity_id)
        return storage.registry.ids(table.slots.data[row + 1 : min(row + 1 + count, table.count)])

    def patch(self, written: dict[str, bytes], start: int = 0) -> Patch | None:
        world, patch = self._world, Patch(appends=start > 0)
        has_moved = self._relist(patch, start) if self._selection.listed else self._reselect(patch)
        is_renamed, self._names = self._names is not world.names.texts, world.names.texts
        for key, column in self._columns.items():
            if patch.ids is not None or (is_renamed and not column.is_raw):
                column.sent = None
            stamp = [table.columns[column.key].writes for table, _, _ in self._runs]
            if has_moved or column.sent is None or stamp != column.stamp:
                column.stamp = stamp
                values = column.gather(self._runs, len(self._ids))
                if cells := column.cells(values, world, start, written.get(key)):
                    patch.columns[key] = cells
        if SHAPE in patch.columns:
            new = [table for table, _, _ in self._runs if table.number not in self._shapes_sent]
            patch.shapes = {table.number: list(table.names) for table in new}
            self._shapes_sent.update(patch.shapes)
        is_news = patch.ids is not None or patch.present is not None or patch.total is not None
        return patch if is_news or patch.columns else None

    def _is_new(self, what: str, value: object) -> bool:
        before, self._sent[what] = self._sent.get(what), value
        return before != value

    def _relist(self, patch: Patch, start: int) -> bool:
        storage = self._world.storage
        if self._stamp == storage.registry.revision:
            return False
        self._stamp = storage.registry.revision
        self._runs = [
            run
            for run in locate(storage, self._ids)
            if run[0].number != NOWHERE and run[0].components.issuperset(self._having)
        ]
        present = np.zeros(len(self._ids), bool)
        for _, _, picks in self._runs:
            present[picks] = True
        if self._is_new("count", len(self._ids)):
            patch.ids = self._ids[start:].tobytes()
        if self._is_new("present", present.tobytes()):
            patch.present = present[start:].tobytes()
        return True

    def _reselect(self, patch: Patch) -> bool:
        world, selection = self._world, self._selection
        scope = world.scope
        if selection.floor is None or selection.floor == scope.floor:
            tables = world.storage.matching(self._having)
        else:
            with scope.within(scope.owner, selection.floor):
                tables = world.storage.matching(self._having)
        stamp: list[Any] = [world.restores, tables, [table.slots.writes for table in tables]]
        if selection.where:
            stamp.append([table.columns[selection.where[0]].writes for table in tables])
        if stamp == self._stamp:
            return False
        self._stamp, self._runs, total = stamp, [], 0
        for table in tables:
            self._runs.append((table, slice(table.count), slice(total, total + table.count)))
            total += table.count
        slots = [self._chosen(table)[: selection.limit or None] for table in tables]
        ids = world.storage.registry.ids(np.concatenate(slots)) if slots else _NO_IDS
        self._ids = ids[: selection.limit or None]
        if self._is_new("ids", data := self._ids.tobytes()):
            patch.ids = data
        if selection.limit and not selection.where and self._is_new("total", total):
            patch.total = total
        return True

    def _chosen(self, table: Table) -> np.ndarray:
        slots = table.slots.data[: table.count]
        if not self._selection.where:
            return slots
        key, value = self._selection.where
        stored = self._world.names.index(value) if isinstance(value, str) else value
        if stored is None:
            return slots[:0]
        chosen: np.ndarray = slots[table.columns[key].data[: table.count] == stored]
        return chosen


class Holdings:
    """Those of one instance of a service."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.held: dict[int, _Holding] = {}
        # What its last `Orders` wrote, which need not be sent back.
        self.written: dict[str, bytes] = {}

    def hold(self, hold: Hold) -> Patch:
        if hold.selection:
            if hold.number not in self.held and len(self.held) >= HOLDINGS_MAX:
                raise WorldError(f"a service may have {HOLDINGS_MAX} holdings at most")
            holding = _Holding(self._world, hold.selection)
        elif hold.number in self.held:
            holding = self.held[hold.number]
        else:
            raise WorldError(f"there is no holding {hold.number}. Give a selection to start it.")
        patch = holding.extend(hold)
        if hold.number:
            self.held[hold.number] = holding
        return patch

    def release(self, numbers: list[int]) -> None:
        for number in numbers:
            self.held.pop(number, None)

    def patches(self) -> dict[int, Patch]:
        return {
            n: patch for n, holding in self.held.items() if (patch := holding.patch(self.written))
        }
