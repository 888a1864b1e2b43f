"""Putting the parts of bodies in the world and in the trees, and taking them out."""

import math

import numpy as np

from tickwork.kernel.systems.physics import tree
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.lanes import WIDTH
from tickwork.kernel.systems.physics.layout import (
    BOX,
    CIRCLE,
    DYNAMIC,
    EDGE,
    IS_ASLEEP,
    IS_DYNAMIC,
    MOVABLE,
    MOVING_OUTLINE,
    ONE_WAY,
    PLACED,
    REPORTS,
    SENSOR,
    STATIC,
    Record,
    Space,
)
from tickwork.kernel.systems.physics.mass import weigh
from tickwork.kernel.systems.physics.plane import facing

# In metres, how far a part may stray before the pairs are found again.
_STRAY = 0.04
_EVERYWHERE = 1e30


@inline
def mark_dirty(space: Space, index: int) -> None:
    if not space.bodies[index].dirty:
        space.bodies[index].dirty = True
        space.dirty[space.dirty_count] = index
        space.dirty_count += 1


@inline
def suspect(space: Space, index: int) -> None:
    """If it sleeps, have its stamp checked before the next step."""
    body = space.bodies[index]
    if body.island and not body.suspect:
        body.suspect = True
        space.suspects[space.suspect_count] = index
        space.suspect_count += 1


@inner
def disturb(space: Space, part: int) -> None:
    """Sleepers take note of what is solid and not dynamic."""
    if space.island_count and not space.parts[part].flags & (IS_DYNAMIC | SENSOR):
        if space.disturbed_count < len(space.disturbed):
            space.disturbed[space.disturbed_count] = space.tight[part]
            space.disturbed_count += 1
        else:
            box, space.disturbed_count = space.disturbed[0], 1
            box.left = box.top = -_EVERYWHERE
            box.right = box.bottom = _EVERYWHERE


@inner
def unplace(space: Space, part: int) -> None:
    record = space.parts[part]
    if record.flags & PLACED:
        disturb(space, part)
        record.flags &= SENSOR | ONE_WAY | REPORTS
        space.tree_is_stale = 1
    if record.lane:
        tree.empty_lane(space.still_tree[record.lane // WIDTH], record.lane % WIDTH)
        record.lane = 0
        space.still_count -= 1


@inline
def pose_part(space: Space, body: Record, part: int) -> None:
    shape, pose, box, form = (
        space.shapes[part],
        space.poses[part],
        space.tight[part],
        space.parts[part].form,
    )
    arm, rot = body.rot * (shape.offset - body.local_center), body.rot * shape.rot
    pose.x, pose.y = body.center.real + arm.real, body.center.imag + arm.imag
    pose.cos, pose.sin, pose.arm_x, pose.arm_y = rot.real, rot.imag, arm.real, arm.imag
    if form in (BOX, CIRCLE):
        right = abs(rot.real) * shape.half_x + abs(rot.imag) * shape.half_y
        bottom = abs(rot.imag) * shape.half_x + abs(rot.real) * shape.half_y
        left, top = -right, -bottom
    else:
        first = rot * shape.corners[0]
        left, top, right, bottom = first.real, first.imag, first.real, first.imag
        for at in range(1, shape.count):
            corner = rot * shape.corners[at]
            left, top = min(left, corner.real), min(top, corner.imag)
            right, bottom = max(right, corner.real), max(bottom, corner.imag)
    # Any two within the margin must have boxes that meet, however their sums were rounded.
    rounding = 1e-6 * (abs(pose.x) + abs(pose.y) + right - left + bottom - top + shape.radius)
    room = shape.radius + 0.55 * space.margin + rounding
    box.left, box.top = pose.x + left - room, pose.y + top - room
    box.right, box.bottom = pose.x + right + room, pose.y + bottom + room


@inline
def pose_body(body: Record) -> None:
    body.rot = facing(body.angle)
    body.center = body.pos + body.rot * body.local_center


@inner
def _place(space: Space, index: int) -> None:
    body = space.bodies[index]
    weigh(space, body)
    pose_body(body)
    flags = PLACED | (MOVABLE if body.kind != STATIC else 0)
    if body.kind == DYNAMIC:
        flags |= IS_DYNAMIC | (IS_ASLEEP if body.island else 0)
    member = body.first_collider
    while member:
        collider = space.colliders[member]
        for part in range(collider.first, collider.first + collider.count):
            record = space.parts[part]
            unplace(space, part)
            if collider.owner_id != body.id:
                continue
            if record.form >= EDGE and body.kind == DYNAMIC:
                space.fault, space.fault_index = MOVING_OUTLINE, member
            record.flags |= flags
            pose_part(space, body, part)
            disturb(space, part)
            if not record.loose:
                record.loose, space.loose[space.loose_count] = True, part
                space.loose_count += 1
            space.tree_is_stale = 1
        member = collider.next
    if body.id and body.kind != STATIC and not body.island and not body.listed:
        body.listed, space.awake[space.awake_count] = True, index
        space.awake_count += 1


@inline
def is_restless(flags: int) -> bool:
    """Whether a part looks for others to meet. Sensors always do, so that they miss no sleeper."""
    return bool(flags & SENSOR or flags & (MOVABLE | IS_ASLEEP) == MOVABLE)


@inner
def _retire_the_still(space: Space) -> None:
    """Move every part that is at rest to the still tree."""
    still, listed, loose, count, kept = space.still_tree, space.found, space.loose, 0, 0
    for leaf in range(1, still[0].items[tree.LEAF_COUNT] + 1):
        for lane in range(WIDTH):
            if not math.isinf(still[leaf].lefts[lane]):
                listed[count] = still[leaf].items[lane]
                count += 1
    for at in range(space.loose_count):
        if is_restless(space.parts[loose[at]].flags):
            loose[kept] = loose[at]
            kept += 1
        else:
            listed[count], space.parts[loose[at]].loose = loose[at], False
            count += 1
    tree.build(space, still, space.tight, listed, count)
    for at in range(count):
        space.parts[listed[at]].lane = WIDTH + at
    space.loose_count, space.still_count = kept, count


@entry
def place_changed(space: Space) -> None:
    for at in range(space.dirty_count):
        space.bodies[space.dirty[at]].dirty = False
        _place(space, space.dirty[at])
    space.dirty_count = 0


@entry
def build_trees(space: Space) -> None:
    loose, parts, fat, tight, kept, resting = space.loose, space.parts, space.fat, space.tight, 0, 0
    stray = np.float32(_STRAY * space.meter)
    for at in range(space.loose_count):
        part = loose[at]
        record = parts[part]
        if not record.flags & PLACED:
            record.loose = False
            continue
        room, box, wide = min(stray, record.extent), tight[part], fat[part]
        wide.left, wide.top = box.left - room, box.top - room
        wide.right, wide.bottom = box.right + room, box.bottom + room
        loose[kept] = part
        kept, resting = kept + 1, resting + (not is_restless(record.flags))
    space.loose_count = kept
    if resting > space.still_count // 64 or not space.still_tree[0].items[tree.ROOT]:
        _retire_the_still(space)
    tree.build(space, space.loose_tree, fat, loose, space.loose_count)
    space.tree_is_stale, space.pairs_are_stale = 0, 1
