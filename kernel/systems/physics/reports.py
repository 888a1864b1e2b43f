"""The last step's contacts as a game reads them: one for each pair of colliders."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.grids.held import GridPart
from tickwork.kernel.systems.grids.system import as_whole
from tickwork.kernel.systems.memo import Memo, version_of
from tickwork.kernel.systems.physics import stored
from tickwork.kernel.systems.physics.components import Collider, Point
from tickwork.kernel.systems.physics.pair_index import PairIndex, Pairs
from tickwork.kernel.systems.physics.stored import B_SHIFT, CONTACT, RAW_CONTACT, rows_in, rows_of
from tickwork.kernel.systems.physics.system import load, settings_of
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

Phase = Literal["begin", "stay", "end"]
_PHASES: tuple[Phase, ...] = ("begin", "stay", "end")
_BEGIN, _STAY, _END = range(3)
# Of more contacts than this, those that are not asked for are dropped before they are sorted.
_SORTED_WHOLE_MAX = 512
Side = Entity | type[Component] | None
_TURNED = np.array([1, 0, 3, 2])
_NO_PAIRS: Pairs = np.empty(0, CONTACT), np.empty(0, np.intp), np.empty((4, 0), np.int64)
_INDEXES: Memo[dict[Phase | None, PairIndex]] = Memo()


class Contact(NamedTuple):
    """`a` and `b` are the bodies. After a destroy, an ending contact's may be stale."""

    a: Entity
    b: Entity
    phase: Phase
    # From `a` towards `b`.
    normal: Point
    point: Point
    # How hard they pushed on each other in the tick.
    impulse: float
    sensor: bool
    collider_a: Entity
    collider_b: Entity


class Contacts:
    """Loop over it for each `Contact`, or use its arrays, which have a row for each."""

    def __init__(self, world: World, rows: np.ndarray, phases: np.ndarray, ends: np.ndarray):
        """`ends` has the ids of a, b and their colliders."""
        self._world, self._phases = world, phases
        self.a, self.b, self.collider_a, self.collider_b = (Entities(world, ids) for ids in ends)
        self.normal_x, self.normal_y = rows["normal_x"], rows["normal_y"]
        self.x, self.y, self.impulse = rows["x"], rows["y"], rows["impulse"]
        self.sensor = rows["flags"] & stored.SENSED != 0

    def __len__(self) -> int:
        return len(self._phases)

    def __iter__(self) -> Iterator[Contact]:
        if not len(self._phases):
            return iter(())
        phases = map(_PHASES.__getitem__, self._phases.tolist())
        normals = zip(self.normal_x.tolist(), self.normal_y.tolist(), strict=True)
        points = zip(self.x.tolist(), self.y.tolist(), strict=True)
        rest = self.impulse.tolist(), self.sensor.tolist(), self.collider_a, self.collider_b
        return map(Contact, self.a, self.b, phases, normals, points, *rest)


def contacts(
    world: World, a: Side = None, b: Side = None, *, phase: Phase | None = None
) -> Contacts:
    """Between that entity, or those with that component, and likewise `b`, turned to match.

    With no `phase`, it is all that touch: those that began and those that stayed, asleep too.
    """
    if phase is not None and phase not in _PHASES:
        raise WorldError(f"there is no phase {phase!r}. {suggest(phase, _PHASES)}")
    world.settle_if_idle()
    entity = a if isinstance(a, Entity) else b
    if isinstance(entity, Entity) and (index := _index(world, phase)):
        if found := index.around(entity.id):
            rows, phases, ends = found
            are_alive = all(map(world.storage.registry.alive, ends[2:].ravel().tolist()))
            return _between(world, rows, phases, a, b, ends if are_alive else None)
        for side in (a, b):
            _check_side(world, side)
        return Contacts(world, *_NO_PAIRS)
    return _between(world, *_in_phase(world, phase, a, b), a, b)


def _in_phase(
    world: World, phase: Phase | None, a: Side = None, b: Side = None
) -> tuple[np.ndarray, np.ndarray]:
    """At least those between `a` and `b`."""
    rows, phases = _by_pair(world, phase in ("begin", "end"), a, b)
    wanted = phases != _END if phase is None else phases == _PHASES.index(phase)
    return rows[wanted], phases[wanted]


def _index(world: World, phase: Phase | None) -> PairIndex | None:
    """It outlasts a destroy, which can take a body from a pair but never gives it another."""

    def pairs() -> Pairs:
        rows, phases = _in_phase(world, phase)
        return rows, phases, _ends_of(world, rows)

    store, storage = world.stores.get(stored.store_name(world.scope.band)), world.storage
    if store is None:
        return None
    chunks = [storage.count(table) for table in storage.matching((GridPart,))]
    colliders = version_of(storage.matching((Collider,)), ("Collider.body",))
    indexes = _INDEXES.get(world, (world.tick, store.frozen(), chunks, colliders), dict)
    if phase not in indexes:
        indexes[phase] = PairIndex(store.size_bytes)
    return indexes[phase] if indexes[phase].is_ready(pairs) else None


def changed_contacts(world: World) -> list[Contact]:
    """Those that began or ended, whether or not they are reported."""
    rows, phases = _by_pair(world, changes_only=True)
    wanted = phases != _STAY
    return list(_between(world, rows[wanted], phases[wanted], None, None)) if len(rows) else []


def emit_events(world: World) -> None:
    rows, phases = _by_pair(world, changes_only=True)
    wanted = (phases != _STAY) & (rows["flags"] & stored.REPORTED != 0)
    for contact in _between(world, rows[wanted], phases[wanted], None, None):
        data: dict[str, Any] = contact._asdict()
        world.emit(f"contact_{data.pop('phase')}", **data)


def _by_pair(
    world: World, changes_only: bool, a: Side = None, b: Side = None
) -> tuple[np.ndarray, np.ndarray]:
    """A chain may touch a body with many parts. The pair begins with the first, ends with the
    last, and has the sum of their impulses and the place of the greatest."""
    store = world.stores.get(stored.store_name(world.scope.band))
    tables = store.tables if store else {}
    now, ended = (rows_of(tables.get(key), CONTACT) for key in (stored.CONTACTS, stored.ENDED))
    if not changes_only:
        now = _with_sleepers(now, tables, _islands_near(world, tables, a, b))
    now, ended = as_whole(world, now), as_whole(world, ended)
    wanted = now["flags"] & stored.TOUCHING != 0
    if len(now) > _SORTED_WHOLE_MAX and not changes_only and (a is not None or b is not None):
        wanted &= _matches(world, _ends_of(world, now), b if a is None else a).any(axis=0)
    if changes_only:
        changed = np.concatenate((now["key"][now["flags"] & stored.BEGAN != 0], ended["key"]))
        wanted &= np.isin(now["key"] >> B_SHIFT, changed >> B_SHIFT) if len(changed) else False
    rows = np.concatenate((now.view(RAW_CONTACT)[wanted], ended.view(RAW_CONTACT))).view(CONTACT)
    if not len(rows):
        return rows, np.empty(0, np.intp)
    touches = np.arange(len(rows)) < len(rows) - len(ended)
    rows["impulse"][~touches] = 0
    pair = rows["generation_b"], rows["generation_a"], rows["key"] >> B_SHIFT
    order = np.lexsort((-rows["impulse"], ~touches, *pair))
    rows, touches = rows.view(RAW_CONTACT)[order].view(CONTACT), touches[order]
    is_first = np.ones(len(rows), bool)
    is_first[1:] = np.any([np.diff(column[order]) != 0 for column in pair], axis=0)
    starts = np.flatnonzero(is_first)
    is_new = np.logical_and.reduceat(touches & (rows["flags"] & stored.BEGAN != 0), starts)
    # `bincount` adds in order, where `reduceat` may pair them up as it likes.
    impulses = np.bincount(is_first.cumsum() - 1, rows["impulse"])
    rows = rows.view(RAW_CONTACT)[starts].view(CONTACT)
    rows["impulse"] = impulses
    return rows, np.where(touches[starts], np.where(is_new, _BEGIN, _STAY), _END)


def _islands_near(world: World, tables: Mapping[int, bytes], *sides: Side) -> Iterable[int]:
    """The tables of the islands that could have such contacts. There may be thousands of others."""
    for side in sides if len(tables) > 2 else ():
        if isinstance(side, type):
            slots = [table.slots.data[: table.count] for table in world.storage.matching((side,))]
        elif isinstance(side, Entity):
            slots = [np.array([side.id & SLOT_MASK])]
        else:
            continue
        indices = np.concatenate(slots) + 1 if slots else np.empty(0, np.intp)
        islands = load().engine_of(world, settings_of(world)).islands_of(world, indices)
        if islands is not None:
            return [2 * island for island in islands]
    return stored.islands_in(tables)


def _with_sleepers(
    now: np.ndarray, tables: Mapping[int, bytes], islands: Iterable[int]
) -> np.ndarray:
    """Those that fell asleep in the last step are among `now` already."""
    asleep = rows_in([tables.get(key + 1, b"") for key in islands], CONTACT)
    if not len(asleep):
        return now
    is_older = ~np.isin(asleep["key"], now["key"][now["flags"] & stored.ASLEEP != 0])
    return np.concatenate((now.view(RAW_CONTACT), asleep.view(RAW_CONTACT)[is_older])).view(CONTACT)


def _between(
    world: World,
    rows: np.ndarray,
    phases: np.ndarray,
    a: Side,
    b: Side,
    known_ends: np.ndarray | None = None,
) -> Contacts:
    ends = _ends_of(world, rows) if known_ends is None else known_ends
    if a is not None or b is not None:
        is_a, is_b = (_matches(world, ends, side) for side in (a, b))
        forward, backward = is_a[0] & is_b[1], is_a[1] & is_b[0]
        turned, kept = backward & ~forward, forward | backward
        if np.count_nonzero(turned):
            ends = np.where(turned, ends.take(_TURNED, axis=0), ends)
            for normals in (rows["normal_x"], rows["normal_y"]):
                np.subtract(0, normals, out=normals, where=turned)
        if np.count_nonzero(kept) < len(kept):
            rows, phases, ends = rows[kept], phases[kept], ends[:, kept]
    return Contacts(world, rows, phases, ends)


def _ends_of(world: World, rows: np.ndarray) -> np.ndarray:
    colliders = stored.colliders_of(rows)
    return np.concatenate((bodies_of(world, colliders), colliders))


def _check_side(world: World, side: Side) -> None:
    if isinstance(side, type):
        fields_of(side)
    elif side is not None:
        own(world, side)


def tables_of(world: World, ids: np.ndarray) -> np.ndarray:
    """The number of each one's table, or 0 if it is dead or was never given out."""
    registry, slots = world.storage.registry, ids & SLOT_MASK
    if not registry.slot_count:
        return np.zeros_like(ids)
    is_alive = registry.generation.data.take(slots, mode="clip") == ids >> 32
    is_alive &= slots < registry.slot_count
    numbers: np.ndarray = registry.place.data.take(slots, mode="clip") * is_alive
    return numbers


def bodies_of(world: World, colliders: np.ndarray) -> np.ndarray:
    """The id of each one's `body`, or its own."""
    bodies, numbers = colliders.copy(), tables_of(world, colliders)
    for table in world.storage.matching((Collider,)):
        if (here := numbers == table.number).any():
            rows = world.storage.registry.row.data[colliders[here] & SLOT_MASK]
            owners = table.columns["Collider.body"].data[rows]
            bodies[here] = np.where(owners != 0, owners, colliders[here])
    return bodies


def _matches(world: World, ends: np.ndarray, side: Side) -> np.ndarray:
    """For each of the two ends, by its body or its collider."""
    _check_side(world, side)
    if side is None:
        found = np.ones(ends.shape, bool)
    elif isinstance(side, type):
        numbers = [table.number for table in world.storage.matching((side,))]
        found = np.isin(tables_of(world, ends), numbers)
    else:
        found = ends == side.id
    either: np.ndarray = found[:2] | found[2:]
    return either
