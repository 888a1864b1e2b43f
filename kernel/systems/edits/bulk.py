"""The parts of the orders that name many entities, whose ids and values come as bytes."""

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.identity import GENERATION_MAX, NOWHERE, SLOT_MASK, describe, stale
from tickwork.kernel.storage import Storage
from tickwork.kernel.table import Table
from tickwork.messages.errors import suggest
from tickwork.messages.holdings import Ids, Run, ids_of, is_raw
from tickwork.messages.orders import WriteColumns

if TYPE_CHECKING:
    from tickwork.kernel.world import World

# For each table: its rows, and their places in the list of ids.
Runs = list[tuple[Table, Any, Any]]
_FEW = 4
# The longest list that each world was last written by, which tends to come again.
_KNOWN: WeakKeyDictionary[Storage, tuple[int, Ids | Run, int, Runs]] = WeakKeyDictionary()


def checked_ids(data: bytes) -> np.ndarray:
    if len(data) % 8:
        raise WorldError(f"ids take 8 bytes each, and these have {len(data)} in all")
    return ids_of(data)


def _count_of(storage: Storage, ids: Ids | Run) -> int:
    if isinstance(ids, bytes):
        return len(checked_ids(ids))
    if not (0 < ids[0] < 2**63 - 2**32 and 0 <= ids[1] <= storage.registry.slot_count):
        raise WorldError(f"the world cannot have {ids[1]} entities from the id {ids[0]} on")
    return ids[1]


def field_at(world: "World", key: str) -> Field:
    component = world.blueprint.type_named(key.partition(".")[0], Component)
    for field in fields_of(component):
        if field.key == key:
            return field
    known = [field.key for field in fields_of(component)]
    raise WorldError(f"there is no field {key[:80]!r}. {suggest(key, known)}")


def stored_column(field: Field, data: bytes, count: int) -> np.ndarray:
    if not is_raw(field.codec.kind, field.length):
        raise WorldError(f"{field.key} is not one number or bool, so it cannot come as bytes")
    if len(data) != (size := count * field.dtype.itemsize):
        raise WorldError(f"{field.key} takes {size} bytes for {count} entities, not {len(data)}")
    if field.dtype.kind == "b" and data.strip(b"\0\1"):
        raise WorldError(f"{field.key} takes the bytes 0 and 1")
    return np.frombuffer(data, field.dtype)


def locate(storage: Storage, ids: np.ndarray) -> Runs:
    """Stale ids lie in the table that stands for nowhere. Doomed entities are still found."""
    registry = storage.registry
    if not (len(ids) and registry.slot_count):
        return [(storage.tables[NOWHERE], slice(0), np.arange(len(ids)))] if len(ids) else []
    slots = ids & SLOT_MASK
    inside = np.minimum(slots, registry.slot_count - 1)
    generations = registry.generation.data.take(inside) & GENERATION_MAX
    places = registry.place.data.take(inside) * ((generations == ids >> 32) & (inside == slots))
    rows = registry.row.data.take(inside).astype(np.intp)
    if (places == places[0]).all():
        is_run = rows[-1] - rows[0] == len(rows) - 1 and (rows[1:] > rows[:-1]).all()
        run = slice(int(rows[0]), int(rows[-1]) + 1) if is_run else rows
        return [(storage.tables[places[0]], run, slice(None))]
    groups = [(at, (places == at).nonzero()[0]) for at in np.bincount(places).nonzero()[0]]
    return [(storage.tables[place], rows[picks], picks) for place, picks in groups]


def _within(known: Ids | Run, runs: Runs, ids: Ids | Run) -> Runs | None:
    """For some of the consecutive ids whose `runs` are known, if those lie in consecutive rows."""
    if isinstance(known, bytes) or len(runs) != 1 or not isinstance(runs[0][1], slice):
        return None
    offsets = ids_of(ids) - known[0]
    if offsets.view(np.uint64).max() >= known[1] or runs[0][0].number == NOWHERE:
        return None
    return [(runs[0][0], offsets + runs[0][1].start, slice(None))]


def _runs_of(storage: Storage, order: WriteColumns, count: int) -> Runs:
    if count <= _FEW:
        found = enumerate(map(storage.locate, ids_of(order.ids).tolist()))
        return [(table, slice(row, row + 1), slice(n, n + 1)) for n, (table, row) in found]
    revision, known, known_count, runs = _KNOWN.get(storage, (0, b"", 0, []))
    is_current = revision == storage.registry.revision and not storage.pending
    if is_again := known == order.ids:
        order.ids = known  # so that the journal keeps one copy
    if is_current and not is_again and (within := _within(known, runs, order.ids)):
        return within
    if not (is_again and is_current):
        runs = locate(storage, ids_of(order.ids))
        if not storage.pending and (not is_current or count >= known_count):
            _KNOWN[storage] = (storage.registry.revision, order.ids, count, runs)
    return runs


def write_columns(world: "World", order: WriteColumns) -> None:
    """A column that this leaves as it was does not count as changed."""
    count = _count_of(world.storage, order.ids)
    given = {
        key: stored_column(field_at(world, key), data, count)
        for key, data in sorted(order.columns.items())
    }
    runs = _runs_of(world.storage, order, count)
    for table, _, picks in runs:
        lacking = [key for key in given if key not in table.columns]
        if lacking or table.number == NOWHERE:
            entity_id = int(ids_of(order.ids)[picks][0])
            if table.number == NOWHERE:
                raise stale(entity_id)
            raise WorldError(f"{describe(entity_id)} has no {lacking[0].partition('.')[0]}")
    for table, rows, picks in runs:
        for key, values in given.items():
            column, part = table.columns[key], values[picks]
            if column.data[rows].tobytes() != part.tobytes():
                column.data[rows] = part
                column.touch()
