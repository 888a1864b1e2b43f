"""Continuous collision: a fast body is stopped where it would have gone into something.

It is left a little way in, so that it does not catch on what it only slides along, and the next
step's contact does the rest.
"""

import numpy as np

from tickwork.kernel.systems.physics import hulls, tree
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.layout import (
    DYNAMIC,
    EDGE,
    FILL,
    IS_DYNAMIC,
    KINEMATIC,
    MOVABLE,
    ONE_WAY,
    SENSOR,
    Record,
    Space,
)
from tickwork.kernel.systems.physics.manifolds import UPWARD_MIN, upward
from tickwork.kernel.systems.physics.pairs import can_meet
from tickwork.kernel.systems.physics.plane import (
    across,
    dot,
    double,
    facing,
    length,
    scaled,
    widened,
)

_ROUNDS_MAX = 24


@inner
def _set_swept(space: Space, hull: Record, part: int, share: float, origin: complex) -> None:
    """The part, that share of the way through its body's move."""
    body, shape = space.bodies[space.parts[part].body], space.shapes[part]
    rot = facing(body.angle + share * body.turn) if body.turn else widened(body.rot)
    place = (
        body.center - origin + scaled(body.move, share) + rot * (shape.offset - body.local_center)
    )
    hulls.set_hull(hull, shape, place, rot * shape.rot)


@inline
def widen(box: Record, tight: Record, move: complex, swing: float) -> None:
    box.left = tight.left + min(move.real, 0.0) - swing
    box.top = tight.top + min(move.imag, 0.0) - swing
    box.right = tight.right + max(move.real, 0.0) + swing
    box.bottom = tight.bottom + max(move.imag, 0.0) + swing


@inline
def _sweep_box(space: Space, part: int, box: Record) -> None:
    body = space.bodies[space.parts[part].body]
    widen(box, space.tight[part], body.move, min(abs(body.turn), 2.0) * body.swing)


@inner
def _first_hit(space: Space, part: int, obstacle: int) -> tuple[float, complex]:
    """The share of the move that is safe, and how far the obstacle goes on to push it."""
    record, other = space.parts[part], space.parts[obstacle]
    body, mover = space.bodies[record.body], space.bodies[other.body]
    a, b, origin, share = space.hulls[0], space.hulls[1], widened(body.center), 0.0
    move = widened(body.move) - mover.move
    swing = abs(body.turn) * body.swing + abs(mover.turn) * double(mover.swing)
    extent, normal, point = double(record.extent), 0j, 0j
    depth = min(1.5 * space.slop, 0.25 * extent)
    target = -depth
    for attempt in range(_ROUNDS_MAX):
        _set_swept(space, a, obstacle, share, origin)
        _set_swept(space, b, part, share, origin)
        if not attempt and other.form == EDGE and dot(b.centroid - a.corners[0], a.normals[0]) < 0:
            return 1.0, normal
        gap, normal, point = hulls.separation(a, b)
        if not attempt:
            if gap < -0.99 * extent or (other.flags & ONE_WAY and gap < target):
                return 1.0, normal
            if gap <= space.margin:
                # The solver has this contact. It is only kept from being pressed through.
                target, swing = max(min(gap, 0.0) - 0.25 * extent, min(gap, -0.75 * extent)), 0.0
        elif gap <= target + 0.25 * depth:
            break
        closing = swing - dot(move, normal)
        if closing <= 0 or gap - target >= closing * (1 - share):
            return 1.0, normal
        share += max(gap - target, 0.0) / closing
    if other.flags & ONE_WAY:
        up = upward(space, obstacle)
        is_up = dot(normal, up) >= UPWARD_MIN and (
            other.form != EDGE or dot(a.normals[0], up) >= UPWARD_MIN
        )
        share = share if is_up else 1.0
    arm = point + origin - mover.center - scaled(mover.move, share)
    onward = dot(normal, mover.move + scaled(across(arm), mover.turn))
    return share, scaled(normal, max(onward, 0.0) * (1 - share))


@inner
def _stop(space: Space, body: Record, against_movers: bool) -> float:
    """At the first thing that moves, or that does not. Returns the share of its move it keeps."""
    earliest, first, push, box = 1.0, 0, 0j, space.swept[0]
    member = body.first_collider
    while member:
        part, collider = member, space.colliders[member]
        record, member = space.parts[part], collider.next
        if collider.owner_id != body.id or record.flags & (SENSOR | ONE_WAY):
            continue
        _sweep_box(space, part, box)
        count = tree.parts_in(space, space.swept_tree, box, 0)
        if body.bullet or not against_movers:
            count = tree.parts_in(space, space.still_tree, box, count)
        for at in range(count):
            other = space.parts[space.found[at]]
            mover = space.bodies[other.body]
            if (
                bool(other.flags & MOVABLE) != against_movers
                or other.flags & SENSOR
                or other.form == FILL
            ):
                continue
            if other.flags & IS_DYNAMIC and (mover.bullet or not body.bullet):
                continue
            if not can_meet(space, record, other):
                continue
            share, onward = _first_hit(space, part, space.found[at])
            rank = int(np.int64(other.collider << 32 | other.number))
            if share < earliest or (share == earliest < 1 and rank < first):
                earliest, first, push = share, rank, onward
    if earliest < 1:
        body.move, body.turn = scaled(body.move, earliest) + push, body.turn * earliest
    return earliest


@inner
def _mark_in_the_way(space: Space, mover: Record) -> None:
    """Have those swept that a kinematic body could pass through, though they are slow."""
    travel, box = length(mover.move) + abs(mover.turn) * mover.swing, space.swept[0]
    member = mover.first_collider if travel > space.slop else 0
    while member:
        collider = space.colliders[member]
        member = collider.next
        for part in range(collider.first, collider.first + collider.count):
            flags = space.parts[part].flags
            if collider.owner_id != mover.id or flags & SENSOR:
                continue
            _sweep_box(space, part, box)
            for at in range(tree.parts_near(space, box)):
                other = space.parts[space.found[at]]
                is_at_risk = flags & ONE_WAY != 0 or travel > 0.5 * other.extent
                if is_at_risk and tree.overlap(box, space.tight[space.found[at]]):
                    space.bodies[other.body].pressed = True


@inline
def is_fast(body: Record) -> bool:
    travel = length(body.move) + abs(body.turn) * body.swing
    return bool(
        body.kind == DYNAMIC and (body.bullet or body.pressed or travel > 0.5 * body.extent)
    )


@inner
def _build_swept_tree(space: Space, with_dynamic: bool) -> tuple[int, int]:
    """Of the loose parts that are obstacles. Returns their number, and the flags of them all."""
    count, flags = 0, 0
    for at in range(space.loose_count):
        part = space.loose[at]
        if not space.parts[part].flags & (SENSOR if with_dynamic else SENSOR | IS_DYNAMIC):
            _sweep_box(space, part, space.swept[part])
            space.found[count], flags = part, flags | space.parts[part].flags
            count += 1
    tree.build(space, space.swept_tree, space.swept, space.found, count)
    return count, flags


@entry
def sweep(space: Space) -> None:
    """Take the solver's result, and shorten the moves of fast bodies. Bullets go last."""
    bodies, awake, motions = space.bodies, space.awake, space.motions
    fast_count = bullet_count = 0
    for at in range(space.awake_count):
        body, motion = bodies[awake[at]], motions[at + 1]
        total = motion.vx + motion.vy + motion.spin + motion.move_x + motion.move_y + motion.turn
        if not abs(total) < np.inf:
            motion.vx = motion.vy = motion.spin = motion.move_x = motion.move_y = motion.turn = 0
        body.velocity, body.spin = complex(motion.vx + 0.0, motion.vy + 0.0), motion.spin + 0.0
        body.move, body.turn = complex(motion.move_x, motion.move_y), motion.turn
        if body.kind == KINEMATIC:
            _mark_in_the_way(space, body)
    for at in range(space.awake_count):
        body = bodies[awake[at]]
        if is_fast(body):
            space.roots[fast_count] = awake[at]
            fast_count, bullet_count = fast_count + 1, bullet_count + body.bullet
    for bullets in (False, True):
        if not (bullet_count if bullets else fast_count - bullet_count):
            continue
        has_movers = _build_swept_tree(space, bullets)[1] & MOVABLE
        for at in range(fast_count):
            body = bodies[space.roots[at]]
            if body.bullet == bullets:
                kept = _stop(space, body, True) if has_movers or bullets else 1.0
                kept *= _stop(space, body, False)
                # It does not go on gathering speed once stopped, or it would bounce ever higher.
                trait = space.traits[space.motion_of[space.roots[at]]]
                gain = scaled(complex(trait.gain_x, trait.gain_y), space.substeps * (1 - kept))
                if kept < 1 and dot(body.velocity - gain, gain) > 0:
                    body.velocity -= gain
