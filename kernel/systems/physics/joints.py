"""The joints in the cache: reading them, and choosing and colouring those that a step solves."""

from tickwork.kernel.systems.physics.coloring import color_for, start_blocks
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.components import JointKind
from tickwork.kernel.systems.physics.intake import (
    AMOUNT_MAX,
    Choices,
    Reals,
    Truths,
    id_of,
    index_of,
)
from tickwork.kernel.systems.physics.layout import (
    BAD_JOINT,
    DYNAMIC,
    Indices,
    Record,
    Space,
    Words,
)
from tickwork.kernel.systems.physics.pairs import bar_key, bar_place
from tickwork.kernel.systems.physics.parts import suspect
from tickwork.kernel.systems.physics.plane import facing, stirred, unsigned
from tickwork.kernel.systems.physics.polygons import REACH_MAX

KINDS = len(JointKind)
IMPULSES = 6
_IMPULSE_MAX = 1e30


@inner
def _set_share(space: Space, joint: Record, share: int) -> None:
    for index in (joint.a, joint.b):
        space.bodies[index].joint_stamp += share - joint.share
        suspect(space, index)
    joint.share = share


@entry
def take_joints(
    space: Space, count: int, generations: Indices, slots: Indices, kind: Choices, a: Words,
    b: Words, ax: Reals, ay: Reals, bx: Reals, by: Reals, axis: Reals, angle: Reals, rest: Reals,
    hertz: Reals, damping: Reals, limited: Truths, lower: Reals, upper: Reals, motor_speed: Reals,
    strength: Reals, collide: Truths, impulses: Reals,
) -> None:  # fmt: skip
    for row in range(count):
        index, entity = slots[row] + 1, id_of(generations, slots[row])
        joint, stamp, reach = space.joints[index], stirred(stirred(entity, a[row]), b[row]), 0.0
        for number in (
            ax[row], ay[row], bx[row], by[row], axis[row], angle[row], rest[row], hertz[row],
            damping[row], lower[row], upper[row], motor_speed[row],
        ):  # fmt: skip
            stamp, reach = stirred(stamp, number), reach + abs(number)
        stamp = stirred(
            stirred(stamp, strength[row]), kind[row] << 2 | limited[row] << 1 | collide[row]
        )
        is_sound = reach <= 12 * REACH_MAX and min(hertz[row], damping[row]) >= 0
        is_sound = is_sound and strength[row] >= 0 and lower[row] <= upper[row]
        if not (is_sound and kind[row] < KINDS and a[row] != b[row]):
            space.fault, space.fault_index = BAD_JOINT, index
            return
        joint.seen = space.epoch
        for at in range(IMPULSES):
            impulse = impulses[IMPULSES * row + at]
            joint.impulses[at] = impulse if abs(impulse) < _IMPULSE_MAX else 0
        if joint.stamp == stamp:
            continue
        _set_share(space, joint, 0)
        joint.id, joint.stamp, joint.kind, joint.a_id, joint.b_id = (
            entity,
            stamp,
            kind[row],
            a[row],
            b[row],
        )
        joint.a, joint.b = index_of(space, a[row]), index_of(space, b[row])
        joint.anchor_a = complex(ax[row] + 0.0, ay[row] + 0.0)
        joint.anchor_b = complex(bx[row] + 0.0, by[row] + 0.0)
        joint.axis, joint.angle, joint.rest = (
            facing(axis[row] + 0.0),
            angle[row] + 0.0,
            rest[row] + 0.0,
        )
        joint.hertz, joint.damping = hertz[row] + 0.0, damping[row] + 0.0
        joint.limited, joint.lower, joint.upper = limited[row], lower[row] + 0.0, upper[row] + 0.0
        joint.motor_speed, joint.strength = (
            motor_speed[row] + 0.0,
            min(strength[row], AMOUNT_MAX) + 0.0,
        )
        joint.collide = collide[row]


@entry
def order_joints(space: Space, old_slots: Indices, slots: Indices) -> None:
    """`slots` are those of all the joints, in order, and `old_slots` those that may have gone."""
    for slot in old_slots:
        joint = space.joints[slot + 1]
        if joint.seen != space.epoch:
            _set_share(space, joint, 0)
            joint.id = joint.stamp = 0
    barred, stamp = space.barred, 0
    for at in range(len(barred)):
        barred[at] = 0
    for at in range(len(slots)):
        space.joint_order[at] = slots[at] + 1
        joint = space.joints[slots[at] + 1]
        if joint.a and joint.b and not joint.collide:
            key = bar_key(joint.a, joint.b)
            barred[bar_place(barred, key)] = key
            stamp += stirred(1, key)
    space.pairs_are_stale |= stamp != space.barred_stamp
    space.joint_count, space.barred_stamp = len(slots), stamp


@inline
def _is_whole(space: Space, joint: Record) -> bool:
    return bool(space.bodies[joint.a].id == joint.a_id and space.bodies[joint.b].id == joint.b_id)


@inner
def pose_stamp(body: Record) -> int:
    stamp = stirred(
        stirred(stirred(stirred(body.id, body.kind), body.pos.real), body.pos.imag), body.angle
    )
    return stirred(stirred(stirred(stamp, body.velocity.real), body.velocity.imag), body.spin)


@inner
def stamp_joints(space: Space) -> None:
    """A body's stamp covers its joints, and whatever is not dynamic at their other ends."""
    for at in range(space.joint_count):
        joint = space.joints[space.joint_order[at]]
        share = stirred(joint.stamp, _is_whole(space, joint))
        for index in (joint.a, joint.b):
            if index and space.bodies[index].id and space.bodies[index].kind != DYNAMIC:
                share = stirred(share, pose_stamp(space.bodies[index]))
        if share != joint.share:
            _set_share(space, joint, share)


@entry
def color_joints(space: Space) -> None:
    """Each block has one kind of joint, so each kind has its own blocks within a colour."""
    starts, count, colors = space.joint_color_starts, 0, 0
    for at in range(space.joint_count):
        joint = space.joints[space.joint_order[at]]
        a = space.motion_of[joint.a] if space.bodies[joint.a].kind == DYNAMIC else unsigned(0)
        b = space.motion_of[joint.b] if space.bodies[joint.b].kind == DYNAMIC else unsigned(0)
        if not ((a or b) and _is_whole(space, joint)):
            continue
        space.active_joints[count] = space.joint_order[at]
        count += 1
        joint.color = color_for(space.palettes, space.overflows, a, b) * KINDS + joint.kind
        while colors <= joint.color:
            starts[colors] = 0
            colors += 1
        starts[joint.color] += 1
    space.active_joint_count, space.joint_color_count = count, colors
    space.joint_block_count = start_blocks(starts, colors)
    for place in range(space.awake_count + 1):
        space.palettes[place] = space.overflows[place] = 0


@entry
def give_joints(space: Space, table: int, places: Choices, rows: Indices, impulses: Reals) -> None:
    for at in range(space.active_joint_count):
        slot = space.active_joints[at] - 1
        if places[slot] == table:
            for number in range(IMPULSES):
                impulses[IMPULSES * rows[slot] + number] = space.joints[slot + 1].impulses[number]
