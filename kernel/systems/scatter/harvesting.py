"""Harvest and regrowth. Both are kept by room, so they outlast the scatter's entity."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.kernel.declared import Event
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.scatter import recipes
from tickwork.kernel.systems.scatter.finding import Found, Placement, rows_for, standing_in
from tickwork.kernel.systems.scatter.placing import spreads_from, write
from tickwork.kernel.systems.scatter.stored import REGROWTH, TOMBSTONES, tables_of
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.placements import LAYER_SHIFT, TOMBSTONE, Spread

ORDINAL_MAX = 2**32 - 1
_TOLD = ["room", "layer", "id", "variant", "x", "y", "ordinal"]
_CLOCK = struct.Struct("<3q")


class _Told(Event):
    room: str
    layer: int
    id: int
    variant: int
    x: float
    y: float
    ordinal: int


class Harvested(_Told):
    """A placement has been harvested."""

    NAME = "tw:harvested"


class Regrown(_Told):
    """A harvested placement has come back, perhaps as another variant."""

    NAME = "tw:regrown"


class Clock(NamedTuple):
    """Table 0 of a room's regrowth. Each other has the ids that are due when the clock reads so."""

    # The clock reads the world's tick less these.
    frozen_ticks: int = 0
    # 0 while nothing is to regrow.
    next_due: int = 0
    exhaustions: int = 0


def harvest(world: World, placements: Placement | Found | Iterable[Placement]) -> Found:
    """Take those that are harvestable and still standing, at once. Gives them."""
    world.check_writable("harvest")
    if isinstance(placements, Found):
        rooms, ids = placements.array["room"], placements.array["id"]
        return harvest_ids(world, {room: ids[rooms == room] for room in set(rooms.tolist())})
    given = [placements] if isinstance(placements, Placement) else placements
    by_room: dict[str, list[int]] = {}
    for each in given if isinstance(given, Iterable) else [given]:
        if not isinstance(each, Placement):
            raise WorldError(f"harvest takes what in_box or in_circle found, not {each!r:.60}")
        by_room.setdefault(each.room, []).append(each.id)
    return harvest_ids(world, {room: np.array(ids, np.int64) for room, ids in by_room.items()})


def harvest_ids(world: World, by_room: dict[str, np.ndarray]) -> Found:
    parts = []
    for spread in spreads_from(world, world.scope.floor) if by_room else ():
        room = spread.head.room
        for rows in _standing(world, spread, by_room[room]) if room in by_room else ():
            layer = spread.layers[int(rows["layer"][0])]
            if layer.harvestable:
                _mark(world, room, rows["id"], rows["ordinal"], harvested=True)
                if layer.regrow_seconds:
                    _await_regrowth(world, room, rows["id"], layer.regrow_seconds)
                _tell(world, Harvested.NAME, rows)
                parts.append(rows)
    return Found(parts)


def harvestable(world: World, room: str, ids: Sequence[int]) -> Found:
    """Those that a harvest would take."""
    spreads = [each for each in spreads_from(world, world.scope.floor) if each.head.room == room]
    return Found(
        rows
        for spread in spreads
        for rows in _standing(world, spread, np.array(ids, np.int64))
        if spread.layers[int(rows["layer"][0])].harvestable
    )


def forget(world: World, room: str | None = None) -> None:
    """Make a room, or every room, as if nothing had been harvested."""
    world.check_writable("forget a harvest")
    room = None if room is None else recipes.name(room, "the room")
    for prefix in TOMBSTONES, REGROWTH:
        for name in [name for name in world.stores if name.startswith(prefix)]:
            if room is None or name == prefix + room:
                write(world, name, dict.fromkeys(tables_of(world, name)))


def exhaustions(world: World, room: str) -> int:
    """How many placements stay harvested for good, having used their last ordinal."""
    return clock_of(world, recipes.name(room, "the room")).exhaustions


def clock_of(world: World, room: str) -> Clock:
    packed = tables_of(world, REGROWTH + room).get(0)
    return Clock._make(_CLOCK.unpack(packed)) if packed else Clock()


def set_clock(world: World, room: str, clock: Clock) -> None:
    write(world, REGROWTH + room, {0: _CLOCK.pack(*clock) if any(clock) else None})


def regrow(world: World, room: str, spreads: Sequence[Spread]) -> None:
    """All that is due, whether or not the room's present recipe has it."""
    clock, waiting = clock_of(world, room), tables_of(world, REGROWTH + room)
    now = world.tick - clock.frozen_ticks
    due = [now] if clock.next_due == now else sorted(at for at in waiting if 0 < at <= now)
    ids = np.frombuffer(b"".join([waiting[at] for at in due]), "<i8")
    write(world, REGROWTH + room, dict.fromkeys(due))
    tombstones = tables_of(world, TOMBSTONES + room)
    packed = b"".join(map(tombstones.__getitem__, ids.tolist()))
    ordinals = np.frombuffer(packed, TOMBSTONE)["ordinal"]
    is_left = ordinals < ORDINAL_MAX
    exhausted, ids = int(np.count_nonzero(~is_left)), ids[is_left]
    _mark(world, room, ids, ordinals[is_left] + 1, harvested=False)
    next_due = now + 1 if now + 1 in waiting else min(filter(None, waiting), default=0)
    frozen_ticks = clock.frozen_ticks if next_due else 0
    set_clock(world, room, Clock(frozen_ticks, next_due, clock.exhaustions + exhausted))
    for spread in spreads:
        for rows in _standing(world, spread, ids):
            _tell(world, Regrown.NAME, rows)
            ids = ids[~np.isin(ids, rows["id"])]


def _standing(world: World, spread: Spread, ids: np.ndarray) -> list[np.ndarray]:
    """For each layer that has any."""
    present = np.unique(ids >> LAYER_SHIFT).tolist()
    parts = [
        rows_for(spread, layer, standing_in(world, spread, layer, spread.rows_of(layer, ids)))
        for layer in filter(None, map(spread.layers.get, present))
    ]
    return [rows for rows in parts if len(rows)]


def _mark(world: World, room: str, ids: np.ndarray, ordinals: np.ndarray, harvested: bool) -> None:
    tombstones = np.empty(len(ids), TOMBSTONE)
    tombstones["ordinal"], tombstones["harvested"] = ordinals, harvested
    packed = tombstones.view(f"V{TOMBSTONE.itemsize}").tolist()
    write(world, TOMBSTONES + room, dict(zip(ids.tolist(), packed, strict=True)))


def _await_regrowth(world: World, room: str, ids: np.ndarray, seconds: float) -> None:
    clock = clock_of(world, room)
    due = world.tick - clock.frozen_ticks + max(round(seconds * TICKS_PER_SECOND), 1)
    earlier = tables_of(world, REGROWTH + room).get(due, b"")
    write(world, REGROWTH + room, {due: earlier + ids.astype("<i8").tobytes()})
    set_clock(world, room, clock._replace(next_due=min(clock.next_due or due, due)))


def _tell(world: World, event: str, rows: np.ndarray) -> None:
    for values in rows[_TOLD].tolist():
        world.emit(event, **dict(zip(_TOLD, values, strict=True)))
