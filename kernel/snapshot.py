"""Snapshot, restore and hash: the three walks over everything that a world holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from xxhash import xxh3_64_hexdigest

from tickwork.kernel.column import Column, Copier
from tickwork.kernel.component import Component
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import NOWHERE
from tickwork.kernel.journal import Entry
from tickwork.kernel.nans import packed_with_one_nan
from tickwork.kernel.stores import Store
from tickwork.kernel.table import SLOT, Table

if TYPE_CHECKING:
    from tickwork.kernel.world import World

# Raise this with any change that makes the same content, seed and orders give another hash.
SIMULATION_VERSION = 1
# The record of past presses and the user's bindings. Every game has it whether it reads it or not,
# so it stays out of the hash, which shows whatever a game does about it.
UNHASHED = "recall"


class Record(Protocol):
    """A small part of the world, whose bytes are the same whenever it is."""

    def save(self) -> bytes: ...

    def load(self, data: bytes) -> None: ...


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    """A world between two ticks. It never changes, and shares unchanged columns with others."""

    # The tick that led here. Lockstep services are told its events and outcomes, not its orders.
    entry: Entry
    generations: np.ndarray
    free_slots: np.ndarray
    # By the sorted names of their components. Empty tables are left out.
    tables: Mapping[tuple[str, ...], Mapping[str, np.ndarray]]
    records: Mapping[str, bytes]
    stores: Mapping[str, Mapping[int, bytes]]
    # Where each entity is, with a token of the world whose table numbers those are.
    locations: tuple[object, np.ndarray, np.ndarray] | None = None

    @property
    def tick(self) -> int:
        """The tick at which it was taken."""
        return self.entry.tick

    def arrays(self) -> list[np.ndarray]:
        columns = [column for table in self.tables.values() for column in table.values()]
        return [self.generations, self.free_slots, *(self.locations or (None,))[1:], *columns]

    @property
    def size_bytes(self) -> int:
        """Counting the columns that it shares with other snapshots."""
        blobs = [*self.records.values(), *(t for s in self.stores.values() for t in s.values())]
        return sum(array.nbytes for array in self.arrays()) + sum(map(len, blobs))


def take(world: "World", copier: Copier) -> Snapshot:
    registry = world.storage.registry
    count = registry.slot_count
    return Snapshot(
        world.journal.last,
        registry.generation.frozen(count, copier),
        registry.free.frozen(registry.free_count, copier),
        {
            table.names: {
                key: column.frozen(table.count, copier) for key, column in table.columns.items()
            }
            for table in world.storage.live
            if table.count
        },
        {name: record.save() for name, record in world.records.items()},
        {name: store.frozen() for name, store in world.stores.items() if store.tables},
        (world.token, registry.place.frozen(count, copier), registry.row.frozen(count, copier)),
    )


def restore(world: "World", snapshot: Snapshot) -> None:
    storage, registry = world.storage, world.storage.registry
    ours = snapshot.locations is not None and snapshot.locations[0] is world.token
    tables = {
        _table_for(world, names, ours, saved): saved for names, saved in snapshot.tables.items()
    }
    # States come first among the records. They alone can fail, and then nothing has changed.
    for name, record in world.records.items():
        record.load(snapshot.records[name])
    if storage.pending:
        storage.discard_pending()
    for table in storage.live:
        if table.count and table not in tables:
            table.truncate(0)
    for table, saved in tables.items():
        table.count = len(saved[SLOT])
        for key, column in table.columns.items():
            column.restore(saved[key])
    registry.slot_count, registry.free_count = len(snapshot.generations), len(snapshot.free_slots)
    registry.generation.restore(snapshot.generations)
    registry.free.restore(snapshot.free_slots)
    registry.revision += 1
    if ours and snapshot.locations:
        registry.place.restore(snapshot.locations[1])
        registry.row.restore(snapshot.locations[2])
    else:
        for column in (registry.place, registry.row):
            column.restore(np.full(registry.slot_count, NOWHERE, column.data.dtype))
        for table, saved in tables.items():
            table.index(saved[SLOT], 0)
    for name in world.stores.keys() | snapshot.stores.keys():
        world.stores.setdefault(name, Store()).restore(snapshot.stores.get(name, {}))


def _table_for(
    world: "World", names: tuple[str, ...], ours: bool, saved: Mapping[str, np.ndarray]
) -> Table:
    table = world.storage.table(
        frozenset([world.blueprint.type_named(n, Component) for n in names])
    )
    if not ours:
        here = {key: (c.data.dtype, c.data.shape[1:]) for key, c in table.columns.items()}
        there = {key: (column.dtype, column.shape[1:]) for key, column in saved.items()}
        if differing := sorted({key for key, _ in here.items() ^ there.items()}):
            raise WorldError(f"the snapshot and this game disagree on {', '.join(differing)}")
    return table


def state_hash(world: "World", signed_nans: bool = False) -> str:
    """`signed_nans` tells one NaN from another, as the hashes in older recordings do."""
    registry = world.storage.registry
    digest = Column.signed_digest if signed_nans else Column.digest
    parts = [
        world.tick.to_bytes(8, "little"),
        registry.generation.digest(registry.slot_count),
        registry.free.digest(registry.free_count),
    ]
    for table in world.storage.live:
        if table.count:
            parts.append(" ".join((*table.names, *table.columns, "")).encode())
            parts += [digest(column, table.count) for column in table.columns.values()]
    records = [
        world.states.save(one_nan=not signed_nans) if record is world.states else record.save()
        for name, record in world.records.items()
        if name != UNHASHED
    ]
    parts += records if signed_nans else map(packed_with_one_nan, records)
    for name, store in sorted(world.stores.items()):
        if store.tables:
            parts += [name.encode(), store.digest()]
    return xxh3_64_hexdigest(b"".join(parts))
