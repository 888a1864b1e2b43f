"""The components that move cameras and share out the picture, and the system that steps them."""

import numpy as np

from tickwork.kernel.columns import Read
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entity
from tickwork.kernel.fields import f32, i16, i32, u8
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.expiry import expire
from tickwork.kernel.systems.scenery import Camera
from tickwork.kernel.world import World
from tickwork.messages import viewing
from tickwork.messages.game import TICKS_PER_SECOND, GameInfo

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


def teleport(entity: Entity, x: float, y: float) -> None:
    """Move an entity so that it is not drawn on the way, and whatever follows it jumps too."""
    pos = entity[Pos]
    pos.x, pos.y = x, y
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


def _follow(world: World) -> None:
    """Points are arrays of two rows, x and y, with a column for each follower."""
    follow, pos = world.query(Follow, Pos)
    followers, targets = follow.entities(), follow.target
    there = _fields(world, targets, Pos, [np.nan, np.nan])
    here = np.array([pos.x, pos.y], np.float64)
    aim = there + np.array([follow.offset_x, follow.offset_y])
    active = np.isfinite(aim).all(axis=0) & (targets != followers.ids)
    snaps = active & (_has_jumped(world, follow, there) | ~np.isfinite(here).all(axis=0))

    bounds = _bounds(world, followers.ids)
    start = np.where(snaps, aim, viewing.within(here, *bounds))
    slack = viewing.limited(np.array([follow.dead_width, follow.dead_height]), np.inf) / 2
    goal = viewing.within(np.minimum(np.maximum(start, aim - slack), aim + slack), *bounds)
    smoothing = viewing.limited(follow.smoothing, _SMOOTHING_MAX)
    rest = (start - goal) * (smoothing / (smoothing + world.dt))
    moved = np.where(active, np.where(snaps | (abs(rest) < _ARRIVED), goal, goal + rest), here)

    follow, pos = world.query(Follow, Pos, write=[Follow, Pos])
    if not np.array_equal(moved.astype(np.float32), here):  # a write has the column sent again
        pos.x, pos.y = moved
    follow.seen[active] = targets[active]
    follow.seen_x[active], follow.seen_y[active] = there[:, active]
    if snaps.any():
        world.emit(viewing.TELEPORT_EVENT, entities=followers[snaps])


def _has_jumped(world: World, follow: Read[Follow], there: np.ndarray) -> np.ndarray:
    """Whether each target is a follower's first, or has got where it is without travelling."""
    across, down = there[0] - follow.seen_x, there[1] - follow.seen_y
    far = np.sqrt(across * across + down * down) > viewing.JUMP_SHARE * min(picture_size(world))
    jumped: np.ndarray = (follow.seen == 0) | (far & (follow.seen == follow.target))
    if events := world.events(viewing.TELEPORT_EVENT):
        ids = [each for data in events for each in viewing.teleported(data, Entity)]
        jumped |= np.isin(follow.target, ids)
    return jumped


def _bounds(world: World, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each camera's low and high bounds, and half of what it sees. Other entities have none."""
    camera = _fields(world, ids, Camera, [1, 0, 0, 0, 0])
    pane = viewing.limited(_fields(world, ids, Pane, [0, 0, 1, 1]), 1)
    zoom = np.fmin(np.fmax(camera[0], viewing.ZOOM_MIN), viewing.ZOOM_MAX)
    size = np.array(picture_size(world))[:, None] * (pane[2:] - pane[:2])
    return camera[1:3], camera[3:], size / zoom / 2


def _fields(
    world: World, ids: np.ndarray, kind: type[Component], absent: list[float]
) -> np.ndarray:
    """The first fields of `kind`, a row each. An entity that is dead or lacks it has `absent`."""
    registry, slots = world.storage.registry, ids & SLOT_MASK
    found = np.array(absent, np.float64)[:, None].repeat(len(ids), axis=1)
    slots = np.where(slots < registry.slot_count, slots, 0)
    alive = (registry.generation.data[slots].astype(np.int64) << 32 | slots) == ids
    places, rows = registry.place.data[slots], registry.row.data[slots]
    for place in set(places[alive].tolist()):
        table, chosen = world.storage.tables[place], alive & (places == place)
        if kind in table.components:
            for values, field in zip(found, fields_of(kind), strict=False):
                values[chosen] = table.columns[field.key].data[rows[chosen]]
    return found


COMPONENTS = (Follow, Shake, Pane)
STEPPED = (Follow, Shake)
