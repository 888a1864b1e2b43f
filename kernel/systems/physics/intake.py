"""Compiled loops that bring the cache up to date with the components' columns.

This is the boundary: every number is checked here, and made the same in every bit as any other
that it equals, by adding 0.0.
"""

from typing import Annotated

import numpy as np

from tickwork.kernel.identity import GENERATION_MAX
from tickwork.kernel.systems.physics import layout
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.components import ShapeKind
from tickwork.kernel.systems.physics.layout import Indices, Record, Space, Words
from tickwork.kernel.systems.physics.parts import mark_dirty, suspect, unplace
from tickwork.kernel.systems.physics.plane import (
    across,
    dot,
    facing,
    scaled,
    stirred,
    unit,
    unsigned,
    widened,
)
from tickwork.kernel.systems.physics.polygons import REACH_MAX

Reals = Annotated[np.ndarray, np.dtype("f4")]
Truths = Annotated[np.ndarray, np.dtype("?")]
Choices = Annotated[np.ndarray, np.dtype("u2")]
Bytes = Annotated[np.ndarray, np.dtype("u1")]

AMOUNT_MAX = 1e18
# In metres. Far less than this is lost in rounding.
SIZE_MIN = 1e-6
_BOX, _CIRCLE, _CAPSULE = ShapeKind.box.value, ShapeKind.circle.value, ShapeKind.capsule.value
_POLYGON = ShapeKind.polygon.value
_ZERO = np.float32(0)


@inline
def id_of(generations: Indices, slot: int) -> int:
    return int(int(generations[slot] & GENERATION_MAX) << 32 | slot)


@inline
def index_of(space: Space, entity_id: int) -> int:
    """0 for nobody, and for an id that was never given out."""
    index = (entity_id & 0xFFFFFFFF) + 1
    return index if entity_id and index < len(space.bodies) else 0


@entry
def take_bodies(
    space: Space, rows: Words, generations: Indices, slots: Indices, x: Reals, y: Reals,
    kind: Choices, vx: Reals, vy: Reals, angle: Reals, spin: Reals, mass: Reals,
    gravity_scale: Reals, damping: Reals, spin_damping: Reals, fixed_rotation: Truths,
    bullet: Truths, can_sleep: Truths, force_x: Reals, force_y: Reals, torque: Reals,
    impulse_x: Reals, impulse_y: Reals, spin_impulse: Reals, asleep: Truths, still_ticks: Bytes,
) -> None:  # fmt: skip
    bodies, marks, epoch = space.bodies, space.body_marks, space.epoch
    for row in rows:
        index, entity = slots[row] + 1, id_of(generations, slots[row])
        flags = kind[row] << 4 | fixed_rotation[row] << 3 | bullet[row] << 2 | can_sleep[row] << 1
        first = stirred(stirred(stirred(stirred(entity, x[row]), y[row]), angle[row]), mass[row])
        second = stirred(stirred(stirred(flags | asleep[row], vx[row]), vy[row]), spin[row])
        third = stirred(stirred(stirred(still_ticks[row], force_x[row]), force_y[row]), torque[row])
        fourth = stirred(stirred(stirred(0, impulse_x[row]), impulse_y[row]), spin_impulse[row])
        fifth = stirred(stirred(stirred(1, gravity_scale[row]), damping[row]), spin_damping[row])
        stamp = stirred(stirred(stirred(first, second), third), stirred(fourth, fifth)) | 1
        mark = marks[index]
        mark.seen = epoch
        if mark.stamp == stamp:
            continue
        mark.stamp, body = stamp, bodies[index]
        pos, turned = np.complex64(complex(x[row] + _ZERO, y[row] + _ZERO)), angle[row] + _ZERO
        velocity = np.complex64(complex(vx[row] + _ZERO, vy[row] + _ZERO))
        amounts = abs(vx[row]) + abs(vy[row]) + abs(spin[row]) + abs(force_x[row])
        amounts += abs(force_y[row]) + abs(torque[row]) + abs(impulse_x[row])
        amounts += abs(impulse_y[row]) + abs(spin_impulse[row])
        settings = abs(gravity_scale[row]) + damping[row] + spin_damping[row]
        if not (abs(x[row]) <= REACH_MAX and abs(y[row]) <= REACH_MAX and abs(turned) <= REACH_MAX):
            space.fault, space.fault_index = layout.BAD_POSE, index
        elif not amounts <= AMOUNT_MAX:
            space.fault, space.fault_index = layout.BAD_MOTION, index
        elif not (
            settings <= REACH_MAX and mass[row] >= 0 and min(damping[row], spin_damping[row]) >= 0
        ):
            space.fault, space.fault_index = layout.BAD_BODY, index
        if space.fault:
            return
        is_same = body.id == entity and body.pos == pos and body.angle == turned
        is_same &= body.kind == kind[row] and body.given_mass == mass[row]
        if kind[row] != layout.DYNAMIC:
            is_same &= body.velocity == velocity and body.spin == spin[row]
        if not (is_same and body.fixed_rotation == fixed_rotation[row]):
            mark_dirty(space, index)
        suspect(space, index)
        body.id, body.kind, body.pos, body.angle = entity, kind[row], pos, turned
        body.velocity, body.spin, body.given_mass = velocity, spin[row] + _ZERO, mass[row]
        body.gravity_scale, body.damping = gravity_scale[row] + _ZERO, damping[row]
        body.spin_damping, body.fixed_rotation = spin_damping[row], fixed_rotation[row]
        body.bullet, body.can_sleep = bullet[row], can_sleep[row]
        body.force, body.torque = (
            complex(force_x[row] + _ZERO, force_y[row] + _ZERO),
            torque[row] + _ZERO,
        )
        body.impulse = complex(impulse_x[row] + _ZERO, impulse_y[row] + _ZERO)
        body.spin_impulse = spin_impulse[row] + _ZERO
        body.asleep, body.still_ticks = asleep[row], still_ticks[row]


@inner
def _retire(space: Space, index: int) -> None:
    """Take a collider from its body."""
    collider = space.colliders[index]
    if not collider.id:
        return
    for part in range(collider.first, collider.first + collider.count):
        unplace(space, part)
    body = space.bodies[collider.owner]
    if body.first_collider == index:
        body.first_collider = collider.next
    elif collider.owner:
        before = space.colliders[body.first_collider]
        while before.next != index:
            before = space.colliders[before.next]
        before.next = collider.next
    mark_dirty(space, collider.owner)
    suspect(space, collider.owner)
    collider.id = 0


@inner
def _attach(space: Space, index: int) -> None:
    """A body's colliders are listed from the highest index down, so its sums have one order."""
    collider = space.colliders[index]
    body = space.bodies[collider.owner]
    if not collider.owner:
        return
    if body.first_collider < index:
        collider.next, body.first_collider = body.first_collider, index
    else:
        before = space.colliders[body.first_collider]
        while before.next > index:
            before = space.colliders[before.next]
        collider.next, before.next = before.next, index
    mark_dirty(space, collider.owner)
    suspect(space, collider.owner)


@inner
def shape_simply(shape: Record, kind: int, width: float, height: float, radius: float) -> int:
    """Fill in a box, a circle or a capsule. Returns its form."""
    half = complex(width / 2, height / 2)
    shape.half_x, shape.half_y, shape.radius = half.real, half.imag, radius
    if kind == _BOX:
        shape.count, shape.corners[0], shape.corners[1] = 4, -half, half.conjugate()
        shape.corners[2], shape.corners[3] = half, -half.conjugate()
        return layout.HULL if radius else layout.BOX
    if kind == _CAPSULE:
        shape.radius = min(half.real, half.imag)
        half -= complex(shape.radius, shape.radius)
    if kind == _CIRCLE or not half:
        shape.count, shape.corners[0], shape.half_x, shape.half_y = 1, 0j, 0, 0
        return layout.CIRCLE
    shape.count, shape.corners[0], shape.corners[1] = 2, -half, half
    return layout.HULL


@inner
def finish_shape(shape: Record) -> float:
    """Work out its normals and centroid. Returns how near its surface comes to that."""
    total, extent = 0j, np.inf if shape.count > 2 else 0.0
    for at in range(shape.count):
        side = widened(shape.corners[(at + 1) % shape.count]) - shape.corners[at]
        shape.normals[at] = -across(unit(side))
        total += shape.corners[at]
    shape.centroid = scaled(total, 1 / shape.count)
    for at in range(shape.count):
        extent = min(extent, abs(dot(shape.corners[at] - shape.centroid, shape.normals[at])))
    return float(extent + shape.radius)


@entry
def take_colliders(
    space: Space, rows: Words, has_pos: bool, generations: Indices, slots: Indices, shape: Choices,
    width: Reals, height: Reals, radius: Reals, x: Reals, y: Reals, angle: Reals, density: Reals,
    friction: Reals, restitution: Reals, category: Indices, mask: Indices, sensor: Truths,
    one_way: Truths, reports: Truths, body: Words,
) -> None:  # fmt: skip
    marks, epoch, smallest = space.collider_marks, space.epoch, SIZE_MIN * space.meter
    for row in rows:
        index, entity, kind = slots[row] + 1, id_of(generations, slots[row]), shape[row]
        flags = (
            sensor[row] * layout.SENSOR
            | one_way[row] * layout.ONE_WAY
            | reports[row] * layout.REPORTS
        )
        first = stirred(stirred(stirred(entity, width[row]), height[row]), radius[row])
        second = stirred(
            stirred(stirred(kind << 9 | has_pos << 8 | flags, x[row]), y[row]), angle[row]
        )
        third = stirred(
            stirred(stirred(category[row], density[row]), friction[row]), restitution[row]
        )
        fourth = stirred(
            stirred(mask[row], body[row]), space.colliders[index].digest if kind >= _POLYGON else 0
        )
        stamp = stirred(stirred(first, second), stirred(third, fourth)) | 1
        mark = marks[index]
        mark.seen = epoch
        if mark.stamp == stamp:
            continue
        is_sized = width[row] >= smallest and height[row] >= smallest
        is_sized = radius[row] >= smallest if kind == _CIRCLE else is_sized or kind >= _POLYGON
        sizes = abs(width[row]) + abs(height[row]) + radius[row] + abs(x[row]) + abs(y[row])
        amounts = density[row] + friction[row] + restitution[row]
        if not (is_sized and radius[row] >= 0 and sizes + abs(angle[row]) <= 2 * REACH_MAX):
            space.fault, space.fault_index = layout.BAD_SIZE, index
        elif not (amounts <= 1e9 and min(density[row], friction[row], restitution[row]) >= 0):
            space.fault, space.fault_index = layout.BAD_MATERIAL, index
        elif not has_pos and body[row] in (0, entity):
            space.fault, space.fault_index = layout.NO_POS, index
        if space.fault:
            return
        _retire(space, index)
        mark.stamp, collider = stamp, space.colliders[index]
        collider.id, collider.owner_id = entity, body[row] or entity
        collider.owner, collider.density = index_of(space, collider.owner_id), density[row]
        collider.shape, collider.width, collider.height = kind, width[row], height[row]
        collider.first, collider.count = index, 1
        if kind < _POLYGON:
            space.parts[index].form = shape_simply(
                space.shapes[index], kind, width[row], height[row], radius[row] + 0.0
            )
        elif kind == _POLYGON:
            space.parts[index].form, space.shapes[index].radius = layout.HULL, radius[row] + _ZERO
        else:
            collider.first, collider.count = collider.staged_first, collider.staged_count
        rot = facing(angle[row] + 0.0)
        for number in range(collider.count):
            at = collider.first + number
            part, form, pose = space.parts[at], space.shapes[at], space.poses[at]
            form.offset, form.rot = complex(x[row] + _ZERO, y[row] + _ZERO), rot
            part.extent, part.flags, part.number = finish_shape(form), flags, number
            part.body, part.collider, part.generation = collider.owner, index, entity >> 32
            part.category, part.mask = category[row], mask[row]
            part.friction, part.restitution = friction[row] + _ZERO, restitution[row] + _ZERO
            is_round = part.form == layout.CIRCLE
            pose.half_x = form.radius if is_round else form.half_x
            pose.half_y = -1.0 if is_round else form.half_y
        _attach(space, index)


@entry
def drop_unseen(space: Space, slots: Indices, colliders: bool) -> None:
    """Of the bodies, or else the colliders, that had these slots."""
    marks = space.collider_marks if colliders else space.body_marks
    for slot in slots:
        index = slot + 1
        if marks[index].seen == space.epoch:
            continue
        marks[index].stamp = 0
        if colliders:
            _retire(space, index)
        else:
            space.bodies[index].id, space.bodies[index].kind = 0, layout.STATIC
            mark_dirty(space, index)
            suspect(space, index)


@entry
def give_bodies(
    space: Space, table: int, places: Choices, rows: Indices, stale: Truths, x: Reals, y: Reals,
    vx: Reals, vy: Reals, angle: Reals, spin: Reals, asleep: Truths, still_ticks: Bytes,
    force_x: Reals, force_y: Reals, torque: Reals, impulse_x: Reals, impulse_y: Reals,
    spin_impulse: Reals, box_angle: Reals, sprite_angle: Reals,
) -> bool:  # fmt: skip
    """Write those of one table that were stepped. Returns whether there were any."""
    bodies, marks, awake, found = space.bodies, space.body_marks, space.awake, False
    for at in range(space.awake_count):
        slot = unsigned(awake[at] - 1)
        if places[slot] != table:
            continue
        body, row, found = bodies[awake[at]], rows[slot], True
        marks[awake[at]].stamp = 0
        if row < len(stale):
            stale[row] = True
        x[row], y[row], angle[row] = body.pos.real, body.pos.imag, body.angle
        vx[row], vy[row], spin[row] = body.velocity.real, body.velocity.imag, body.spin
        asleep[row], still_ticks[row] = body.asleep, body.still_ticks
        if space.was_pushed:
            force_x[row] = force_y[row] = torque[row] = 0
            impulse_x[row] = impulse_y[row] = spin_impulse[row] = 0
        if len(box_angle) and not body.fixed_rotation:
            box_angle[row] = body.angle
        if len(sprite_angle) and not body.fixed_rotation:
            sprite_angle[row] = body.angle
    return found
