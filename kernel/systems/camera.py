"""The components that move cameras and share out the picture, and the system that steps them."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.kernel.columns import Read
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.fields import f32, i16, i32, u8
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.expiry import expire
from tickwork.kernel.systems.memo import Memo, version_of
from tickwork.kernel.systems.scenery import Camera
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.table import Table
from tickwork.kernel.world import World
from tickwork.messages import viewing
from tickwork.messages.game import TICKS_PER_SECOND, GameInfo
from tickwork.messages.zeros import between

# Nearer than this to its goal, a follower arrives. Otherwise it would creep on for ever.
_ARRIVED = 1 / 256
_SMOOTHING_MAX = 3600.0


class Follow(Component):
    """Moves this entity's `Pos` toward that of `target`, plus the offset."""

    target: Entity | None = None
    # In seconds: how far it trails a target of steady speed.
    smoothing: f32 = 0.15
    # The box around it in which the target moves freely.
    dead_width: f32 = 0.0
    dead_height: f32 = 0.0
    offset_x: f32 = 0.0
    offset_y: f32 = 0.0
    # Kept by the engine: the target as it was last seen. With none, it starts on the target.
    seen: Entity | None = None
    seen_x: f32 = 0.0
    seen_y: f32 = 0.0


class Shake(Component):
    """Shakes what this entity's `Camera` shows, by up to `strength` units of the picture."""

    strength: f32 = 8.0
    seconds: f32 = 0.4
    hertz: f32 = 12.0
    # Kept by the engine: its age.
    ticks: i32 = 0


class Pane(Component):
    """Where this entity's `Camera` is shown. The edges are shares of the picture, from 0 to 1."""

    left: f32 = 0.0
    top: f32 = 0.0
    right: f32 = 1.0
    bottom: f32 = 1.0
    player: u8 = 0
    layer: i16 = 0


def teleport(entity: Entity, x: float, y: float, z: float | None = None) -> None:
    """Move an entity so that it is not drawn on the way, and whatever follows it jumps too.

    With a `z` it moves its `Transform`, and otherwise its `Pos`.
    """
    if z is None:
        pos = entity[Pos]
        pos.x, pos.y = x, y
    else:
        place = entity[Transform]
        place.x, place.y, place.z = x, y, z
    entity.world.emit(viewing.TELEPORT_EVENT, entity=entity)


def picture_size(world: World) -> tuple[int, int]:
    return getattr(world.blueprint, "size", None) or GameInfo(name="").size


def step(world: World) -> None:
    if world.count(Follow, Pos):
        with np.errstate(all="ignore"):
            _follow(world)
    if world.count(Shake):
        (shake,) = world.query(Shake, write=[Shake])
        shake.ticks += 1
        (shake,) = world.query(Shake)
        # In 32 bits, so that 0.1 s is six ticks and not seven.
        done = ~((shake.ticks / TICKS_PER_SECOND).astype(np.float32) < shake.seconds)
        if done.any():
            expire(world, shake.entities(done), Shake)


# Each table that has some of the entities, a mask of those, and their rows in it.
_Places = list[tuple[Table, np.ndarray, np.ndarray]]


class _Rig:
    """What follows from the settings. Points have two rows, x and y, and a column a follower."""

    def __init__(self, world: World) -> None:
        follow, _ = world.query(Follow, Pos)
        self.ids, self.targets = follow.entities().ids, follow.target.copy()
        self.has_other = self.targets != self.ids
        self.offset = np.array([follow.offset_x, follow.offset_y])
        self.slack = viewing.limited(np.array([follow.dead_width, follow.dead_height]), np.inf) / 2
        smoothing = viewing.limited(follow.smoothing, _SMOOTHING_MAX)
        self.lag = smoothing / (smoothing + world.dt)
        self.confined = viewing.confining(*_bounds(world, self.ids))
        self._places: _Places = []
        self._placed_at: int | None = None

    def targets_places(self, world: World) -> np.ndarray:
        # With nothing pending, only a commit can have moved or ended one.
        revision = None if world.storage.pending else world.storage.registry.revision
        if revision is None or revision != self._placed_at:
            self._places, self._placed_at = _places(world, self.targets), revision
        return _fields(self._places, len(self.targets), Pos, [np.nan, np.nan])


_RIGS: Memo[_Rig] = Memo()
_SETTINGS = [
    field.key
    for kind in (Follow, Camera, Pane)
    for field in fields_of(kind)
    if not field.name.startswith("seen")
]


class _Move(NamedTuple):
    rig: _Rig
    # Where the targets are, where the followers are, and where those go.
    there: np.ndarray
    here: np.ndarray
    moved: np.ndarray
    active: np.ndarray
    snaps: np.ndarray


def is_catching_up(world: World) -> bool:
    """Whether another tick would move a follower, though its target stood still."""
    if not world.count(Follow, Pos):
        return False
    with np.errstate(all="ignore"):
        move = _next_move(world)
        return bool((move.active & (move.moved.astype(np.float32) != move.here)).any())


def _next_move(world: World) -> _Move:
    follow, pos = world.query(Follow, Pos)
    version = version_of(world.storage.matching((Follow, Pos)), _SETTINGS), picture_size(world)
    rig = _RIGS.get(world, version, lambda: _Rig(world))
    there, here = rig.targets_places(world), np.array([pos.x, pos.y], np.float64)
    aim = there + rig.offset
    active = _is_finite(aim) & rig.has_other
    snaps = active & (_has_jumped(world, follow, rig.targets, there) | ~_is_finite(here))

    start = np.where(snaps, aim, rig.confined(here))
    goal = rig.confined(between(start, aim - rig.slack, aim + rig.slack))
    rest = (start - goal) * rig.lag
    moved = np.where(active, np.where(snaps | (abs(rest) < _ARRIVED), goal, goal + rest), here)
    return _Move(rig, there, here, moved, active, snaps)


def _follow(world: World) -> None:
    rig, there, here, moved, active, snaps = _next_move(world)
    follow, pos = world.query(Follow, Pos, write=[Follow, Pos])
    if np.count_nonzero(moved.astype(np.float32) != here):  # a write has the column sent again
        pos.x[:], pos.y[:] = moved[0], moved[1]
    for kept, now in (
        (follow.seen, rig.targets),
        (follow.seen_x, there[0]),
        (follow.seen_y, there[1]),
    ):
        np.copyto(kept, now, where=active)
    if np.count_nonzero(snaps):
        world.emit(viewing.TELEPORT_EVENT, entities=Entities(world, rig.ids[snaps]))


def _is_finite(points: np.ndarray) -> Any:
    finite = np.isfinite(points)
    return finite[0] & finite[1]


def _has_jumped(
    world: World, follow: Read[Follow], targets: np.ndarray, there: np.ndarray
) -> np.ndarray:
    """Whether each target is a follower's first, or has got where it is without travelling."""
    across, down, seen = there[0] - follow.seen_x, there[1] - follow.seen_y, follow.seen
    far = np.sqrt(across * across + down * down) > viewing.JUMP_SHARE * min(picture_size(world))
    jumped: np.ndarray = (seen == 0) | (far & (seen == targets))
    if events := world.events(viewing.TELEPORT_EVENT):
        ids = [each for data in events for each in viewing.teleported(data, Entity)]
        jumped |= np.isin(targets, ids)
    return jumped


def _bounds(world: World, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each camera's low and high bounds, and half of what it sees. Other entities have none."""
    places = _places(world, ids)
    camera = _fields(places, len(ids), Camera, [1, 0, 0, 0, 0])
    pane = viewing.limited(_fields(places, len(ids), Pane, [0, 0, 1, 1]), 1)
    zoom = np.fmin(np.fmax(camera[0], viewing.ZOOM_MIN), viewing.ZOOM_MAX)
    size = np.array(picture_size(world))[:, None] * (pane[2:] - pane[:2])
    return camera[1:3], camera[3:], size / zoom / 2


def _places(world: World, ids: np.ndarray) -> _Places:
    """Of those that are alive."""
    registry, slots = world.storage.registry, ids & SLOT_MASK
    slots = np.where(slots < registry.slot_count, slots, 0)
    alive = (registry.generation.data[slots].astype(np.int64) << 32 | slots) == ids
    places, rows = registry.place.data[slots], registry.row.data[slots].astype(np.intp)
    masks = {place: alive & (places == place) for place in set(places[alive].tolist())}
    return [(world.storage.tables[place], mask, rows[mask]) for place, mask in masks.items()]


def _fields(places: _Places, count: int, kind: type[Component], absent: list[float]) -> np.ndarray:
    """The first fields of `kind`, a row each. An entity that is dead or lacks it has `absent`."""
    found = np.array(absent, np.float64)[:, None].repeat(count, axis=1)
    for table, chosen, rows in places:
        for number, column in enumerate(table.columns_of.get(kind, [])[: len(absent)]):
            found[number][chosen] = column.data[rows]
    return found


COMPONENTS = (Follow, Shake, Pane)
STEPPED = (Follow, Shake)
