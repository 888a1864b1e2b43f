"""A tick of every character, after the bodies have moved: carried, pushed, then its own move."""

import math
from typing import Annotated

import numpy as np

from tickwork.kernel.systems.physics import hulls
from tickwork.kernel.systems.physics.compiled import entry, inner
from tickwork.kernel.systems.physics.intake import AMOUNT_MAX, index_of
from tickwork.kernel.systems.physics.layout import (
    IS_DYNAMIC,
    KINEMATIC,
    NO_GAP,
    SENSOR,
    Record,
    Space,
)
from tickwork.kernel.systems.physics.parts import disturb, mark_dirty, pose_body, pose_part
from tickwork.kernel.systems.physics.plane import across, dot, facing, length, scaled, unit, widened
from tickwork.kernel.systems.physics.polygons import REACH_MAX
from tickwork.kernel.systems.physics.sliding import (
    MOVER,
    SLIDES_MAX,
    advance,
    recover,
    shift,
    swept_push,
)
from tickwork.messages.game import TICKS_PER_SECOND

Movers = Annotated[np.ndarray, MOVER]
_SECONDS = 1 / TICKS_PER_SECOND
# In metres a second squared, the least gravity by which `strength` is weighed.
_WEIGHING = 9.81


@inner
def _is_sound(it: Record) -> bool:
    amounts = abs(it.vx) + abs(it.vy) + abs(it.floor_normal_x) + abs(it.floor_normal_y)
    for at in range(4):
        amounts += abs(it.foothold[at])
    settings = abs(it.gravity_scale) + it.step_meters + it.snap_meters + it.strength
    least = min(it.step_meters, it.snap_meters, it.strength, it.slope_max)
    return bool(
        amounts <= AMOUNT_MAX and settings <= REACH_MAX and least >= 0 and it.slope_max < 1.6
    )


@inner
def _take_shape(space: Space, it: Record) -> None:
    hull, part = space.hulls[1], it.index
    it.at = widened(space.bodies[part].pos)
    # Far from the origin, it must still be thicker than a float32's steps.
    skin = max(space.slop, 2.5e-7 * (abs(it.at.real) + abs(it.at.imag)))
    it.skin = skin = min(skin, 0.25 * space.parts[part].extent)
    hulls.set_hull(
        hull,
        space.shapes[part],
        widened(space.shapes[part].offset),
        widened(space.shapes[part].rot),
    )
    it.feet = hulls.lowest(hull, it.up) - hull.radius
    if hull.radius > skin:
        hull.radius -= skin
    else:
        for at in range(hull.count):
            first, second = hull.normals[at - 1 if at else hull.count - 1], hull.normals[at]
            hull.corners[at] -= scaled(first + second, skin / max(1 + dot(first, second), 0.1))


@inner
def _settle(space: Space, it: Record) -> float:
    """Tell the cache, so that the next character meets it there. Returns how far it has gone."""
    body = space.bodies[it.index]
    before = widened(body.pos)
    x, y = (
        min(max(it.at.real, -REACH_MAX), REACH_MAX),
        min(max(it.at.imag, -REACH_MAX), REACH_MAX),
    )
    body.pos = complex(x + 0.0, y + 0.0)
    it.at = widened(body.pos)
    if it.at != before:
        disturb(space, it.index)
        pose_body(body)
        pose_part(space, body, it.index)
        mark_dirty(space, it.index)
        space.body_marks[it.index].stamp = 0
    return length(it.at - before)


@inner
def _stand(space: Space, it: Record) -> None:
    body = space.bodies[space.parts[it.obstacle].body]
    local = (it.point - body.pos) * widened(body.rot).conjugate()
    local = scaled(local, 1 / dot(body.rot, body.rot))
    place = widened(body.pos) + widened(body.rot) * local
    it.on_floor, it.floor = True, body.id
    it.floor_normal_x, it.floor_normal_y = it.face.real + 0.0, it.face.imag + 0.0
    it.foothold[0], it.foothold[1] = local.real + 0.0, local.imag + 0.0
    it.foothold[2], it.foothold[3] = place.real + 0.0, place.imag + 0.0
    it.velocity -= scaled(it.up, dot(it.velocity, it.up))


@inner
def _stop(space: Space, it: Record, normal: complex) -> None:
    """At a wall or a ceiling, which takes its speed along `normal` unless it gives way."""
    if dot(it.normal, it.up) <= -max(it.level, 0.5):
        it.on_ceiling = True
    else:
        it.on_wall = True
        it.wall_normal_x, it.wall_normal_y = it.normal.real + 0.0, it.normal.imag + 0.0
    index = space.parts[it.obstacle].body
    body, speed = space.bodies[index], -dot(it.velocity, normal)
    kept = -dot(body.velocity, normal)
    if body.inv_mass and speed > kept:
        gravity = max(length(complex(space.gravity_x, space.gravity_y)), _WEIGHING * space.meter)
        impulse = min((speed - kept) * body.mass, it.strength * gravity * _SECONDS)
        it.shoved, it.shove = index, scaled(normal, -impulse)
        kept += impulse * body.inv_mass
    it.velocity += scaled(normal, max(speed - max(kept, 0.0), 0.0))


@inner
def _walk(space: Space, it: Record, distance: float, normal: complex) -> None:
    side, step = across(it.up), it.step_meters * space.meter
    # Its feet may hang below the corner that it stands on.
    perch = dot(complex(it.foothold[2], it.foothold[3]) - it.at, it.up) - it.feet
    for _ in range(SLIDES_MAX):
        if not distance:
            break
        distance *= advance(space, it, scaled(across(normal), distance))
        if not it.obstacle:
            break
        if dot(it.normal, it.up) >= it.level:
            normal = it.normal
            continue
        start, obstacle, wall = it.at, it.obstacle, it.normal
        ahead = scaled(side, math.copysign(1.0, distance))
        if step:
            advance(space, it, scaled(it.up, step + it.skin))
            raised, stride = it.at, max(abs(distance), 3 * it.skin)
            gone = stride * (1 - advance(space, it, scaled(ahead, stride)))
            advance(space, it, start - raised)
            height = dot(it.point - start, it.up) - it.feet - min(max(perch, 0.0), step)
            if it.is_floor and gone > 2 * it.skin and height <= step + 2 * it.skin:
                distance, normal = math.copysign(max(abs(distance) - gone, 0.0), distance), it.face
                continue
        it.at, it.obstacle, it.normal = start, obstacle, wall
        _stop(space, it, -ahead)
        break


@inner
def _fly(space: Space, it: Record, move: complex) -> float:
    """Returns how far it has left to walk, if it lands."""
    side, up, before = across(it.up), it.up, 0j
    for _ in range(SLIDES_MAX):
        if not move:
            break
        move = scaled(move, advance(space, it, move))
        if not it.obstacle:
            break
        normal, rise = it.normal, dot(it.normal, up)
        # Two walls that close in below it hold it up between them.
        lean, other_lean = dot(normal, side), dot(before, side)
        support, before = rise * abs(other_lean) + dot(before, up) * abs(lean), normal
        is_wedged = lean * other_lean < 0 and support > 0.01
        if (it.is_floor or is_wedged) and dot(it.velocity, up) <= 0:
            it.face = it.face if it.is_floor else up
            _stand(space, it)
            return dot(move, side) if it.is_floor else 0.0
        if 0 < rise < it.level:
            # To press on a steep slope neither climbs it nor slows the fall.
            flat = unit(normal - scaled(up, rise))
            _stop(space, it, flat)
            lift = max(dot(move, up), 0.0) * rise / dot(normal, flat)
            move -= scaled(flat, min(dot(move, flat) + lift, 0.0))
        elif rise < it.level:
            _stop(space, it, normal)
        move -= scaled(normal, min(dot(move, normal), 0.0))
    return 0.0


@inner
def _move(space: Space, it: Record, floor_velocity: complex) -> None:
    up, side = it.up, across(it.up)
    gain = scaled(complex(space.gravity_x, space.gravity_y), it.gravity_scale * _SECONDS)
    was_on_floor, walk = it.on_floor, dot(it.velocity, side) * _SECONDS
    is_walking = was_on_floor and dot(it.velocity + gain, up) <= 1e-6 * abs(dot(it.velocity, side))
    normal = unit(complex(it.floor_normal_x, it.floor_normal_y))
    normal = normal if dot(normal, up) >= it.level else up
    it.on_floor = it.on_wall = it.on_ceiling = False
    it.wall_normal_x = it.wall_normal_y = 0
    # Half of the gain makes the path a true parabola.
    flight = scaled(it.velocity + scaled(gain, 0.5), _SECONDS)
    # It walks and may leave the floor, then flies and may land, then walks what is left.
    for turn in range(2):
        if is_walking:
            start, it.on_floor = it.at, False
            _walk(space, it, walk, normal)
            start, reach = it.at, max(dot(it.at - start, up), 0.0) + it.snap_meters * space.meter
            if it.snap_meters:
                reach += abs(walk) * min(math.sqrt(1 - it.level * it.level) / it.level, 2.0)
            advance(space, it, scaled(up, -reach - 2 * it.skin))
            if it.is_floor:
                _stand(space, it)
                break
            it.at, flight = start, scaled(up, dot(flight, up))
        if turn:
            break
        it.velocity += gain
        left = _fly(space, it, flight)
        walk, normal = 0.0 if is_walking else left, it.face
        is_walking = it.on_floor
        if not (is_walking and walk):
            break
    if not it.on_floor:
        it.floor, it.floor_normal_x, it.floor_normal_y = 0, 0, 0
        it.foothold[0] = it.foothold[1] = it.foothold[2] = it.foothold[3] = 0
        if was_on_floor:
            # It keeps its floor's speed, but for any that would spoil a jump or a drop.
            rise = dot(floor_velocity, up)
            it.velocity += floor_velocity - scaled(up, rise if (rise > 0) == it.dropping else 0.0)


@entry
def free_floors(space: Space) -> None:
    """To the solver a character cannot be moved, so it must not hold down what it stands on."""
    gravity = complex(space.gravity_x, space.gravity_y)
    for at in range(1, space.pair_count + 1):
        a, b = space.parts[space.pairs[at].a], space.parts[space.pairs[at].b]
        if (a.flags ^ b.flags) & IS_DYNAMIC and not (a.flags | b.flags) & SENSOR:
            manifold = space.manifolds[at]
            way = int(space.bodies[a.body].is_character) - int(space.bodies[b.body].is_character)
            downward = way * dot(complex(manifold.normal_x, manifold.normal_y), gravity)
            if downward > 0.7 * length(gravity):
                manifold.gap0 = manifold.gap1 = NO_GAP


@entry
def move_characters(space: Space, movers: Movers) -> int:
    """In the order of their indices. Returns that of one whose fields are wrong, or 0."""
    for at in range(len(movers)):
        if not _is_sound(movers[at]):
            return int(movers[at].index)
    gravity, travel_max, stray = complex(space.gravity_x, space.gravity_y), 0.0, 0.0
    for at in range(space.awake_count):
        body = space.bodies[space.awake[at]]
        if body.kind == KINEMATIC:
            travel_max = max(travel_max, length(body.velocity) * _SECONDS)
    # All are carried before any walks.
    for turn in range(2):
        gone_max, before = 0.0, stray
        for at in range(len(movers)):
            it = movers[at]
            # With no gravity there is no up, and everything is a wall.
            it.up, it.stray = -unit(gravity) if gravity else 0j, stray
            it.level = max(facing(it.slope_max).real - 1e-6, 0.02)
            _take_shape(space, it)
            index = index_of(space, it.floor)
            floor = space.bodies[index]
            is_held = it.on_floor and index != 0 and floor.id == it.floor
            if turn:
                recover(space, it)
                _move(space, it, widened(floor.velocity) if is_held else 0j)
                it.vx, it.vy = it.velocity.real + 0.0, it.velocity.imag + 0.0
            else:
                it.velocity, it.dropping = complex(it.vx, it.vy), it.drop
                if is_held:
                    local = complex(it.foothold[0], it.foothold[1])
                    place = widened(floor.pos) + widened(floor.rot) * local
                    it.passed, it.is_carried = index, True
                    shift(space, it, place - complex(it.foothold[2], it.foothold[3]))
                    it.foothold[2], it.foothold[3], it.is_carried = place.real, place.imag, False
                if travel_max:
                    push, it.passed = swept_push(space, it, travel_max)
                    shift(space, it, push)
                it.passed = 0
            gone_max = max(gone_max, _settle(space, it))
            stray = before + gone_max
    return 0
