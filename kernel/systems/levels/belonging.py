"""Which entities go with the level: all that came since it began, less those that were kept.

So no entity carries a tag, and spawning costs what it does in any game.
"""

from functools import lru_cache

import numpy as np

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.plain import unpack
from tickwork.kernel.stores import Store
from tickwork.kernel.systems import audio
from tickwork.kernel.systems.components import SoundBus, SoundLoop
from tickwork.kernel.systems.family.api import descendants
from tickwork.kernel.systems.grids.held import GridPart
from tickwork.kernel.systems.levels.active import in_play
from tickwork.kernel.systems.levels.placing import places_within
from tickwork.kernel.table import Table
from tickwork.kernel.world import World

_STORE = "tw:levels"
# Its tables: the ids in the file and their entities; those that were there before; those kept.
_LABELS, _AUTHORED, _EARLIER, _KEPT = _TABLES = range(4)
# A volume outlasts a level, and a grid looks after its own colliders.
_NOBODYS = frozenset([SoundBus, GridPart])


def keep(entities: Entity | Entities) -> None:
    """Have them, and their children, outlast this level and every later one."""
    if not isinstance(entities, Entity | Entities):
        raise WorldError(f"{entities!r} is not an entity")
    world = entities.world
    world.check_writable("keep an entity")
    if in_play(world).active:
        ids = [entities.id] if isinstance(entities, Entity) else entities.ids
        # A merge sort, as those that are kept already are in order.
        kept = np.sort(np.append(_living(world, _read(world, _KEPT)), ids), kind="stable")
        _write(world, {_KEPT: _raw(kept[np.diff(kept, prepend=-1) != 0])})


def entity(world: World, id: str) -> Entity | None:
    """The one with that id in the active level's file, or None if there is none or it has gone."""
    store = world.stores.get(_STORE)
    index = _indices(store.tables[_LABELS]).get(id) if store and _LABELS in store.tables else None
    found = None if index is None else world.entity(_read(world, _AUTHORED)[index])
    return found if found and found.alive else None


def authored(world: World) -> np.ndarray:
    """The entities that the active level's file gave, in the order of their ids there."""
    return _read(world, _AUTHORED)


def members(world: World) -> np.ndarray:
    """The ids of those that would go with the active level now. Nothing may await the commit."""
    if not (active := in_play(world).active):
        return np.empty(0, np.int64)
    places = places_within(world, active.visit)
    tables = [t for t in world.storage.live if t.level in places and not t.components & _NOBODYS]
    ids = _ids(world, tables)
    kept = Entities(world, _living(world, _read(world, _KEPT)))
    with world.scope.within(world.scope.owner, 0):
        children = descendants(kept).ids
    spared: np.ndarray = np.concatenate((_read(world, _EARLIER), kept.ids, children))
    return ids[~np.isin(ids, spared)]


def remove_members(world: World) -> None:
    ids = members(world)
    looping = _ids(world, [t for t in world.storage.live if SoundLoop in t.components])
    for loop in Entities(world, looping[np.isin(looping, ids)]):
        row = loop[SoundLoop]
        if not (row.stopped and world.tick < row.fade_began + row.fade_ticks):  # it may fade out
            audio.stop(loop)
    world.destroy(Entities(world, ids[~np.isin(ids, looping)]))
    _write(world, dict.fromkeys(_TABLES))


def note_earlier(world: World) -> None:
    """Before a level's entities come."""
    _write(world, {_EARLIER: _raw(np.sort(_ids(world, world.storage.live)))})


def note_authored(world: World, labels: bytes, spawned: Entities) -> None:
    _write(world, {_LABELS: labels, _AUTHORED: _raw(spawned.ids)})


@lru_cache(2)
def _indices(labels: bytes) -> dict[str, int]:
    names = unpack(labels)
    return dict(zip(names, range(len(names)), strict=True))


def _ids(world: World, tables: list[Table]) -> np.ndarray:
    slots = [table.slots.data[: table.count] for table in tables]
    return world.storage.registry.ids(np.concatenate([np.empty(0, np.uint32), *slots]))


def _living(world: World, ids: np.ndarray) -> np.ndarray:
    registry = world.storage.registry
    ids = ids[ids & SLOT_MASK < registry.slot_count]
    living: np.ndarray = ids[registry.generation.data.take(ids & SLOT_MASK) == ids >> 32]
    return living


def _raw(ids: np.ndarray) -> bytes | None:
    return ids.astype("<i8").tobytes() or None


def _read(world: World, table: int) -> np.ndarray:
    store = world.stores.get(_STORE)
    return np.frombuffer(store.tables.get(table, b"") if store else b"", "<i8")


def _write(world: World, tables: dict[int, bytes | None]) -> None:
    world.stores.setdefault(_STORE, Store()).write(tables)
