"""A world's `Space`, kept up to date with its components. Only tables that changed are read."""

from collections.abc import Callable
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from tickwork.content.physics import PhysicsSettings
from tickwork.kernel.component import fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import describe
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics import intake, joints, layout, parts, polygons, tree
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.components import Body, Collider, Joint, ShapeKind
from tickwork.kernel.systems.physics.lanes import WIDTH
from tickwork.kernel.systems.physics.layout import Space
from tickwork.kernel.systems.physics.sorting import DIGIT_BITS_MAX
from tickwork.kernel.systems.physics.stored import INDICES_MAX
from tickwork.kernel.systems.physics.system import is_away
from tickwork.kernel.systems.physics.watching import Watch
from tickwork.kernel.table import Table
from tickwork.kernel.world import World

_REACH = f"{polygons.REACH_MAX:g}"
FAULTS = {
    layout.BAD_POSE: f"its Pos and angle must be numbers within {_REACH} of 0",
    layout.BAD_MOTION: "its Body has a speed, force or impulse that is NaN or enormous",
    layout.BAD_BODY: "its Body's mass and damping must be 0 or more, and gravity_scale a number",
    layout.BAD_SIZE: f"its Collider needs a size of at least {intake.SIZE_MIN:g} metres, and a "
    f"size, place and angle within {_REACH}",
    layout.BAD_MATERIAL: "its Collider's density, friction and restitution must be from 0 to 1e9",
    layout.BAD_JOINT: "its Joint needs two different ends, finite numbers, `lower` no more than "
    "`upper`, and no negative hertz, damping or strength",
    layout.NO_POS: "it has a Body or a Collider, and no Pos. Give it one, or its Collider a `body`",
    layout.MOVING_OUTLINE: "chains, tiles and terrain have no mass, so cannot be dynamic",
}
# In metres.
_SLOP, _MARGIN = 0.005, 0.02
_SHAPES = list(ShapeKind)
_BY_INDEX = (
    "bodies", "colliders", "joints", "body_marks", "collider_marks", "motion_of", "awake", "dirty",
    "suspects", "waking", "sleepers", "joint_order", "active_joints", "motions", "traits",
    "palettes", "overflows", "roots",
)  # fmt: skip
_BY_PART = (
    "parts", "shapes", "poses", "tight", "fat", "swept", "disturbed", "loose", "found", "queue",
    "keys", "spare_keys",
)  # fmt: skip


class Outgrown(Exception):
    """The cache must be made again, with room for this many parts of chains."""

    def __init__(self, chain_parts: int) -> None:
        self.chain_parts = chain_parts


class Reader:
    def __init__(
        self, settings: PhysicsSettings, slot_count: int, chain_parts: int, band: range
    ) -> None:
        self.band = band
        space = self.space = Space()
        space.meter, space.substeps, space.sleeps = (
            settings.meter,
            settings.substeps,
            settings.sleep,
        )
        space.slop, space.margin = _SLOP * settings.meter, _MARGIN * settings.meter
        self._indices = min(max(2 * slot_count, 1024), INDICES_MAX) + 2 * WIDTH
        self._parts_used, part_count = self._indices, self._indices + chain_parts
        space.allocate(self._indices, *_BY_INDEX)
        space.allocate(part_count, *_BY_PART)
        space.allocate(tree.node_count(part_count), "loose_tree", "still_tree", "swept_tree")
        space.allocate(1 << DIGIT_BITS_MAX, "tallies")
        space.allocate(4, "hulls")
        space.bodies["rot"][0], space.tree_is_stale = 1, 1
        # By index, what each polygon or chain was made from.
        self._points, self._data = (np.empty(0, object) for _ in range(2))
        self._chain_parts: dict[int, int] = {}
        # By index, the rows of parts that its outline has, and may use again.
        self._rooms: dict[int, range] = {}
        self._tables: list[Table] = []
        self.bodies: list[Watch] = []
        self.colliders: list[Watch] = []
        self.joints: list[Watch] = []
        self._strays: list[Table] = []
        # Whether any collider or joint was read since this was cleared.
        self.has_read = False

    def read(self, world: World, is_final: bool) -> None:
        """Unless `is_final`, columns are out, and may yet be written with no sign of it."""
        registry, space = world.storage.registry, self.space
        if self._indices - 2 * WIDTH < min(registry.slot_count, INDICES_MAX):
            raise Outgrown(len(space.parts) - self._indices)
        if self._tables is not world.storage.live:
            self._watch(world.storage.live)
        for table in self._strays:
            if table.count:
                self._refuse(world, int(table.slots.data[0]) + 1, FAULTS[layout.NO_POS])
        for watches, take in (
            (self.bodies, self._take_bodies),
            (self.colliders, self._take_colliders),
            (self.joints, self._take_joints),
        ):
            if changed := [watch for watch in watches if watch.has_changed(is_final)]:
                self._read_tables(world, changed, take, is_final)
        self.place(world)

    def place(self, world: World) -> None:
        if self.space.dirty_count:
            parts.place_changed(self.space)
            self._check(world)
        if self.space.tree_is_stale:
            parts.build_trees(self.space)

    def _watch(self, tables: list[Table]) -> None:
        for table in set(tables).difference(self._tables):
            if table.level not in self.band or is_away(table):
                continue
            has, columns = table.components, table.columns_of
            if Pos in has and (Body in has or Collider in has):
                self.bodies.append(Watch(table, columns[Pos] + columns.get(Body, [])))
            elif Body in has:
                self._strays.append(table)
            if Collider in has:
                self.colliders.append(Watch(table, columns[Collider]))
            if Joint in has:
                self.joints.append(Watch(table, columns[Joint], compares=False))
        for watches in (self.bodies, self.colliders, self.joints):
            watches.sort(key=lambda watch: watch.table.names)
        self._tables = tables

    def _read_tables(
        self,
        world: World,
        changed: list[Watch],
        take: Callable[[World, Watch, np.ndarray], None],
        is_final: bool,
    ) -> None:
        space, old_slots = self.space, []
        space.epoch += 1
        for watch in changed:
            rows, left = watch.changes(world.storage.registry.generation.data)
            old_slots.append(left)
            if world.storage.registry.slot_count > INDICES_MAX <= watch.slots.max(initial=0):
                cause = f"physics knows only the first {INDICES_MAX} entities alive at once"
                self._refuse(world, int(watch.slots.max()) + 1, cause)
            if watch.table.count:
                take(world, watch, rows)
                self._check(world)
            watch.catch_up(is_final)
        gone = np.concatenate(old_slots)
        self.has_read |= take != self._take_bodies
        if take == self._take_joints:
            slots = np.sort(np.concatenate([watch.slots for watch in self.joints]))
            if len(space.barred) <= 2 * len(slots):
                space.allocate(1 << (4 * len(slots)).bit_length(), "barred")
            joints.order_joints(space, gone, slots)
        elif len(gone):
            intake.drop_unseen(space, gone, take == self._take_colliders)

    def _take_bodies(self, world: World, watch: Watch, rows: np.ndarray) -> None:
        count, arrays = watch.table.count, watch.arrays()
        if Body not in watch.table.components:  # all zeros is a static one
            zeros = np.zeros(count, np.float32)
            arrays += [zeros.view(field.dtype) for field in fields_of(Body)]
            if Character in watch.table.components:  # sensors notice only what can move
                arrays[3] = np.full(count, layout.KINEMATIC, arrays[3].dtype)
        intake.take_bodies(self.space, rows, world.storage.registry.generation.data, *arrays)

    def _take_colliders(self, world: World, watch: Watch, rows: np.ndarray) -> None:
        slots, shape, width, height, radius, points, data, *rest = watch.arrays()
        count, generations = watch.table.count, world.storage.registry.generation.data
        if shape[:count].max() >= ShapeKind.polygon.value:
            shaped = np.flatnonzero(shape[:count] >= ShapeKind.polygon.value)
            given = (column[shaped] for column in (shape, width, height, points, data))
            rows = np.append(rows, shaped[self._shape_changed(world, slots[shaped] + 1, *given)])
        has_pos = Pos in watch.table.components
        intake.take_colliders(
            self.space, rows, has_pos, generations, slots, shape, width, height, radius, *rest
        )

    def _take_joints(self, world: World, watch: Watch, rows: np.ndarray) -> None:
        arrays = watch.arrays()
        arrays[-1] = arrays[-1].ravel()
        generations = world.storage.registry.generation.data
        joints.take_joints(self.space, len(rows), generations, *arrays)

    def _shape_changed(self, world: World, indices: np.ndarray, *columns: np.ndarray) -> np.ndarray:
        """Make the parts of those polygons and chains that are not as they were, and say which."""
        (shape, width, height, points, data), known = columns, self.space.colliders
        if (lacking := int(indices.max()) + 1 - len(self._points)) > 0:
            more = np.empty(lacking + len(self._points), object)
            self._points, self._data = np.append(self._points, more), np.append(self._data, more)
        differs = (self._points[indices] != points) | (self._data[indices] != data)
        for name, column in (("shape", shape), ("width", width), ("height", height)):
            differs |= known[name][indices] != column
        self._points[indices], self._data[indices] = points, data
        changed = (column[differs].tolist() for column in (indices, *columns))
        for index, *given in zip(*changed, strict=True):
            try:
                self._shape(index, *given)
            except WorldError as error:
                self._refuse(world, index, f"its Collider is wrong: {error}".rstrip("."))
        return np.flatnonzero(differs)

    def _shape(self, index: int, shape: int, *given: Any) -> None:
        space, collider = self.space, self.space.colliders[index]
        if shape == ShapeKind.polygon.value:
            corners = np.array(polygons.convex_corners(given[2]), np.complex64)
            space.shapes["corners"][index, : len(corners)] = corners
            space.shapes["count"][index] = len(corners)
            collider["digest"] = xxh3_64_intdigest(corners.data) >> 1
            return
        from tickwork.kernel.systems.physics.outlines import outline_of

        segments, fills = outline_of(_SHAPES[shape].name, *given)
        corners = np.concatenate((segments[:, [1, 2, 0, 3]], fills)) + np.complex64(0)
        self._chain_parts[index] = len(corners)
        if len(room := self._rooms.get(index, range(0))) < len(corners) or not room:
            # One that has changed is likely to again.
            size = len(corners) + (min(len(corners), 256) + 16 if index in self._rooms else 0)
            room = self._rooms[index] = range(self._parts_used, self._parts_used + size)
        made = slice(room.start, room.start + len(corners))
        if room.stop > len(space.parts):
            if (
                self._indices + (wanted := sum(self._chain_parts.values()))
                > tree.PARTS_IN_ALL_MAX // 2
            ):
                raise WorldError("the world has too many edges of chains, tiles and terrain")
            # An outline that grows takes new rows, so leave room for many changes.
            raise Outgrown(wanted + min(8 * wanted + 4096, tree.PARTS_IN_ALL_MAX // 2))
        self._parts_used = max(self._parts_used, room.stop)
        is_edge = np.arange(len(corners)) < len(segments)
        space.shapes["corners"][made, :4] = corners
        space.shapes["count"][made] = np.where(is_edge, 2, 4 - (corners[:, 2] == corners[:, 3]))
        space.parts["form"][made] = np.where(is_edge, layout.EDGE, layout.FILL)
        # A pair's key names the collider, and this is how it is known to have parts elsewhere.
        space.parts["form"][index] = layout.EDGE
        collider["staged_first"], collider["staged_count"] = made.start, len(corners)
        collider["digest"] = xxh3_64_intdigest(corners.tobytes()) >> 1

    def _check(self, world: World) -> None:
        if self.space.fault:
            self._refuse(world, self.space.fault_index, FAULTS[self.space.fault])

    def _refuse(self, world: World, index: int, cause: str) -> None:
        (entity_id,) = world.storage.registry.ids(np.array([index - 1])).tolist()
        raise WorldError(f"physics: {describe(entity_id)}: {cause}.")
