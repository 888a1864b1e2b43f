"""One field of an entity or a state, read out of any world of a history."""

import dataclasses
from typing import Any, NamedTuple

from tickwork.hosts.tracing.last_ticks import brief
from tickwork.kernel.component import Component, State, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.plain import pack, to_plain, unpack
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.typed.describing import plain_all
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

_VALUE_BYTES_MAX = 4096
# Readings are packed, so that a NaN equals itself. These two are no packed value.
NO_ENTITY, NO_FIELD = b"", b"\xc1"


class Watched(NamedTuple):
    # 0 for a state's.
    entity: int
    owner: str
    name: str

    def check(self, world: World) -> None:
        kind = world.blueprint.type_named(self.owner, Component if self.entity else State)
        names = [field.name for field in (fields_of if self.entity else dataclasses.fields)(kind)]
        if self.name not in names:
            remedy = suggest(self.name, names)
            raise WorldError(f"{self.owner} has no field {self.name[:80]!r}. {remedy}")

    def read(self, world: World) -> bytes:
        """During a tick, it is as the commit would leave it."""
        kind = world.blueprint.met.get(self.owner)
        if not self.entity:
            state = kind and (world.states.objects.get(kind) or kind())
            if not hasattr(state, self.name):
                return NO_FIELD
            return pack(to_plain(getattr(state, self.name), world))
        if not world.storage.registry.alive(self.entity):
            return NO_ENTITY
        field = next((f for f in fields_of(kind) if f.name == self.name), None) if kind else None
        table, row = world.storage.locate(self.entity)
        if field is None:
            return NO_FIELD
        if kind in (refit := world.storage.refit_of(self.entity)):
            given = refit[kind]
            cell = None if given is None else field.array([given[field.key]])
        else:
            column = table.columns.get(field.key)
            cell = None if column is None else column.data[row : row + 1]
        return NO_FIELD if cell is None else pack(plain_all(field, cell, world)[0])

    def is_untouched(self, before: Snapshot, after: Snapshot) -> bool:
        """Two snapshots of one run share a column only if nothing wrote to it between them."""
        key, slot = f"{self.owner}.{self.name}", self.entity & SLOT_MASK
        if slot >= len(before.generations) or not self.entity:
            return False
        if before.generations[slot] != self.entity >> 32:
            return False
        for names, table in before.tables.items():
            if key in table and (table[SLOT] == slot).any():
                later = after.tables.get(names, {})
                return all(later.get(each) is table[each] for each in (key, SLOT))
        return False


def value_of(reading: bytes) -> Any:
    if reading in (NO_ENTITY, NO_FIELD):
        return None
    return unpack(reading) if len(reading) <= _VALUE_BYTES_MAX else brief(unpack(reading), 2)
