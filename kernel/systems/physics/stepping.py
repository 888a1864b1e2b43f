"""One world's physics from tick to tick: the order of its phases, and what is kept."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.physics import PhysicsSettings
from tickwork.kernel.column import Column
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import NOWHERE
from tickwork.kernel.stores import Store
from tickwork.kernel.systems.physics import (
    contacts,
    intake,
    islands,
    joints,
    manifolds,
    motion,
    pairs,
    settling,
    solver,
    stored,
    sweeps,
)
from tickwork.kernel.systems.physics.coloring import PALETTE
from tickwork.kernel.systems.physics.components import Gravity
from tickwork.kernel.systems.physics.lanes import WIDTH
from tickwork.kernel.systems.physics.layout import DYNAMIC
from tickwork.kernel.systems.physics.reading import Outgrown, Reader
from tickwork.kernel.systems.physics.reports import tables_of
from tickwork.kernel.systems.physics.sleeping import Sleep
from tickwork.kernel.systems.physics.watching import Watch
from tickwork.kernel.world import World

PAIRS_MAX = 2**21
EARTH_GRAVITY = 9.81
_MOVED = ("Pos.x", "Pos.y", *(f"Body.{name}" for name in ("vx", "vy", "angle", "spin")))
_RESTING = ("Body.asleep", "Body.still_ticks")
_PUSHES = tuple(
    f"Body.{name}"
    for name in ("force_x", "force_y", "torque", "impulse_x", "impulse_y", "spin_impulse")
)
_BY_PAIR = (
    "pairs", "pair_keys", "spare_pair_keys", "manifolds", "odd_pairs", "sleeper_pairs", "contacts",
    "links",
)  # fmt: skip
_NO_ANGLES = Column(np.float32)
Hook = Callable[[], None] | None


class Engine:
    def __init__(
        self, settings: PhysicsSettings, slot_count: int, chain_parts: int, band: range
    ) -> None:
        self.settings, self.reader = settings, Reader(settings, slot_count, chain_parts, band)
        self.space, self._sleep = self.reader.space, Sleep(self.reader.space)
        self._revision, self._store_name = -1, stored.store_name(band)
        self._store: Store | None = None

    def suits(self, world: World, settings: PhysicsSettings) -> bool:
        """Not once its store is gone, as it is when the scene of its bodies ends."""
        has_store = self._store is None or self._store is world.stores.get(self._store_name)
        return has_store and self.settings is settings and self.reader.band == world.scope.band

    def _store_in(self, world: World) -> Store:
        if self._store is None:
            self._store = world.stores.setdefault(self._store_name, Store())
        return self._store

    def step(self, world: World, on_manifolds: Hook = None) -> None:
        space, store = self.space, self._store_in(world)
        self._destroy_orphans(world)
        self._take_gravity(world)
        self._sleep.follow(store, world.restores)
        olds = self._collide(
            world, store, stored.rows_of(store.tables.get(stored.CONTACTS), stored.CONTACT)
        )
        if on_manifolds:
            on_manifolds()
        motion.take_motions(space)
        if space.joint_count or space.active_joint_count:
            space.reserve(joints.KINDS * (PALETTE + space.joint_count + 1), "joint_color_starts")
            joints.color_joints(space)
            space.reserve(space.joint_block_count, "joint_blocks")
            space.reserve(3 * space.joint_block_count, "joint_rows")
            solver.prepare_joints(space)
        space.reserve(len(olds), "ended")
        contacts.match_contacts(space, olds)
        space.reserve(space.block_count, "blocks", "point_counts")
        space.reserve(2 * space.block_count, "points")
        solver.prepare_contacts(space)
        solver.solve(space)
        sweeps.sweep(space)
        settling.settle(space)
        if space.drowsy_count:
            self._sleep.lull(store)
        kept = space.contacts[1 : space.contact_count + 1], space.ended[: space.ended_count]
        store.write({stored.CONTACTS: _bytes(kept[0]), stored.ENDED: _bytes(kept[1])})
        self._give(world)

    def islands_of(self, world: World, indices: np.ndarray) -> list[int] | None:
        """Those that hold every sleeping contact of these bodies or colliders, if that is known."""
        space = self.space
        self._sleep.follow(self._store_in(world), world.restores)
        indices = indices[indices < len(space.bodies)]
        owners = np.where(
            space.colliders["id"][indices], space.colliders["owner"][indices], indices
        )
        if (space.bodies["kind"][owners] != DYNAMIC).any():
            return None
        found: list[int] = np.unique(space.bodies["island"][owners]).tolist()
        return [island for island in found if island]

    def _collide(self, world: World, store: Store, olds: np.ndarray) -> np.ndarray:
        """Find the manifolds, waking what must wake. Returns `olds` with the woken contacts."""
        space = self.space
        while True:
            self.reader.place(world)
            if space.island_count:
                islands.find_waking(space)
            if not space.waking_count:
                while space.pairs_are_stale:
                    self._make_room(pairs.find_pairs(space))
                manifolds.find_manifolds(space)
            if not space.waking_count:
                return olds
            olds = self._sleep.wake(store, olds)

    def _make_room(self, pair_count: int) -> None:
        space = self.space
        if pair_count > PAIRS_MAX:
            raise WorldError(
                f"physics: over {PAIRS_MAX} pairs of colliders are touching, or nearly. Spread "
                "them out, or keep them from meeting with `category` and `mask`."
            )
        if space.pairs_are_stale:
            space.allocate(rows := 2 * pair_count + 256, *_BY_PAIR)
            space.allocate(rows // WIDTH + 1, "box_batches", "round_batches")
            space.allocate(rows + PALETTE, "color_starts")

    def _take_gravity(self, world: World) -> None:
        space, pull = self.space, self.settings.gravity or (0.0, EARTH_GRAVITY * self.space.meter)
        if world.storage.matching((Gravity,)) and (holder := world.first(Gravity)):
            pull = holder[Gravity].x, holder[Gravity].y
            if not abs(pull[0]) + abs(pull[1]) <= 2e9:
                raise WorldError(f"physics: {holder!r}: Gravity must be within 1e9, not {pull}.")
        if pull != (space.gravity_x, space.gravity_y):
            space.gravity_x, space.gravity_y = pull[0] + 0.0, pull[1] + 0.0
            self._sleep.suspect_all()

    def _destroy_orphans(self, world: World) -> None:
        """Colliders and joints go with their bodies."""
        registry, reader = world.storage.registry, self.reader
        if self._revision == registry.revision and not (reader.has_read or world.storage.pending):
            return
        self._revision, reader.has_read = registry.revision, False
        ends = [(watch, "Collider.body") for watch in reader.colliders]
        ends += [(watch, f"Joint.{end}") for watch in reader.joints for end in "ab"]
        for watch, key in ends:
            owners = watch.table.columns[key].data[: watch.table.count]
            if owners.any():
                is_dead = (tables_of(world, owners) == NOWHERE) & (owners != 0)
                if is_dead.any():
                    world.storage.doom_many(registry.ids(watch.slots[is_dead]))

    def _give(self, world: World) -> None:
        space, registry = self.space, world.storage.registry
        places = registry.place.data, registry.row.data
        for watch in self.reader.bodies:
            if space.awake_count and watch.table.count and _RESTING[0] in watch.table.columns:
                self._give_bodies(watch, places)
        for watch in self.reader.joints:
            if space.active_joint_count and watch.table.count:
                impulses = watch.columns[-1]
                joints.give_joints(space, watch.table.number, *places, impulses.data.ravel())
                impulses.touch()
                watch.catch_up()

    def _give_bodies(self, watch: Watch, places: tuple[np.ndarray, np.ndarray]) -> None:
        columns = watch.table.columns
        moved = [columns[key] for key in (*_MOVED, *_RESTING)]
        pushes = [columns[key] for key in _PUSHES]
        turned = [columns.get("Box.angle", _NO_ANGLES), columns.get("Sprite.angle", _NO_ANGLES)]
        arrays = [column.data for column in moved + pushes + turned]
        if intake.give_bodies(self.space, watch.table.number, *places, watch.stale, *arrays):
            for column in moved + turned + pushes * self.space.was_pushed:
                column.touch()
            watch.catch_up()


def _bytes(rows: np.ndarray) -> bytes | None:
    return rows.tobytes() or None


# For each world, by the lowest level of each band.
_ENGINES: WeakKeyDictionary[World, dict[int, Engine]] = WeakKeyDictionary()


def forget(world: World) -> None:
    """Drop the world's cache, which changes nothing but the time that the next step takes."""
    _ENGINES.pop(world, None)


def engine_of(world: World, settings: PhysicsSettings) -> Engine:
    """With a cache that agrees with the world's columns."""
    is_final, chain_parts = not world.settle_if_idle(), 0
    while True:
        engines, band = _ENGINES.setdefault(world, {}), world.scope.band
        while len(engines) > 1 and max(engines) > world.scope.running:
            del engines[max(engines)]
        if (engine := engines.get(band.start)) is None or not engine.suits(world, settings):
            slot_count = world.storage.registry.slot_count
            engine = engines[band.start] = Engine(settings, slot_count, chain_parts, band)
        try:
            engine.reader.read(world, is_final)
        except BaseException as error:
            del engines[band.start]
            if not isinstance(error, Outgrown):
                raise
            chain_parts = error.chain_parts
        else:
            return engine


def step(world: World, settings: PhysicsSettings, on_manifolds: Hook = None) -> bool:
    """Returns whether there are contacts to report."""
    engine = engine_of(world, settings)
    try:
        engine.step(world, on_manifolds)
    except BaseException:
        forget(world)
        raise
    return bool(engine.space.report_count)
