"""Sleep. Bodies that touch or are joined make an island, which sleeps and wakes as one.

A sleeper's stamp is a hash of all that should wake it by changing: its own fields, colliders and
joints, gravity, and whatever is beside it and not dynamic. The stamp is kept in the world, so
whether it wakes never depends on what the cache happened to see. The cache only knows whom
to check.
"""

from tickwork.kernel.systems.physics import tree
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.joints import pose_stamp, stamp_joints
from tickwork.kernel.systems.physics.layout import (
    DYNAMIC,
    IS_ASLEEP,
    IS_DYNAMIC,
    KINEMATIC,
    SENSOR,
    Indices,
    Members,
    Record,
    Space,
)
from tickwork.kernel.systems.physics.pairs import can_meet
from tickwork.kernel.systems.physics.parts import mark_dirty, suspect
from tickwork.kernel.systems.physics.plane import scaled, stirred
from tickwork.kernel.systems.physics.settling import SLEEP_TICKS
from tickwork.kernel.systems.physics.stored import ASLEEP
from tickwork.kernel.systems.physics.sweeps import widen
from tickwork.messages.game import TICKS_PER_SECOND


@inner
def _stamp(space: Space, body: Record) -> int:
    stamp = stirred(pose_stamp(body), body.joint_stamp)
    for number in (
        body.force.real, body.force.imag, body.torque, body.impulse.real, body.impulse.imag,
        body.spin_impulse, body.given_mass, body.gravity_scale,
    ):  # fmt: skip
        stamp = stirred(stamp, number)
    flags = body.asleep << 3 | body.can_sleep << 2 | body.fixed_rotation << 1 | space.sleeps
    stamp = stirred(stirred(stirred(stamp, flags), space.gravity_x), space.gravity_y)
    member = body.first_collider
    while member:
        index, collider = member, space.colliders[member]
        part, member = space.parts[index], collider.next
        if collider.owner_id != body.id or collider.first != index:
            continue
        stamp += stirred(2, space.collider_marks[index].stamp)
        if part.flags & SENSOR:
            continue
        for at in range(tree.parts_near(space, space.tight[index])):
            other = space.parts[space.found[at]]
            is_solid = not other.flags & (IS_DYNAMIC | SENSOR)
            is_solid = (
                is_solid and (part.category & other.mask) != 0 and (other.category & part.mask) != 0
            )
            if is_solid and tree.overlap(space.tight[index], space.tight[space.found[at]]):
                beside = stirred(space.collider_marks[other.collider].stamp, other.number)
                stamp += stirred(beside, pose_stamp(space.bodies[other.body]))
    return stamp


@inline
def _wake(space: Space, island: int) -> None:
    if space.waking_count < len(space.waking):
        space.waking[space.waking_count] = island
        space.waking_count += 1


@inner
def _wake_in_the_way(space: Space, mover: Record) -> None:
    """Of where a kinematic body is about to go, or a fast one would pass them by."""
    move, box = scaled(mover.velocity, 1 / TICKS_PER_SECOND), space.swept[0]
    member = mover.first_collider
    while member:
        collider = space.colliders[member]
        member = collider.next
        for part in range(collider.first, collider.first + collider.count):
            record = space.parts[part]
            if collider.owner_id != mover.id or record.flags & SENSOR:
                continue
            swing = min(abs(mover.spin) / TICKS_PER_SECOND, 2.0) * mover.swing
            widen(box, space.tight[part], move, swing)
            for at in range(tree.parts_near(space, box)):
                other = space.parts[space.found[at]]
                is_met = tree.overlap(box, space.tight[space.found[at]])
                if (
                    other.flags & (IS_ASLEEP | SENSOR) == IS_ASLEEP
                    and is_met
                    and can_meet(space, record, other)
                ):
                    _wake(space, space.bodies[other.body].island)


@entry
def find_waking(space: Space) -> None:
    """List the islands that have a member whose stamp has changed, or are about to be hit."""
    for at in range(space.awake_count):
        body = space.bodies[space.awake[at]]
        if body.kind == KINEMATIC and (body.velocity or body.spin):
            _wake_in_the_way(space, body)
    stamp_joints(space)
    for box in range(space.disturbed_count):
        for at in range(tree.parts_near(space, space.disturbed[box])):
            suspect(space, space.parts[space.found[at]].body)
    for at in range(space.suspect_count):
        body = space.bodies[space.suspects[at]]
        body.suspect = False
        if body.island and (body.kind != DYNAMIC or _stamp(space, body) != body.stamp):
            _wake(space, body.island)
    space.disturbed_count = space.suspect_count = 0


@entry
def assign(space: Space, members: Members, island: int) -> None:
    """Make the cache agree that these are asleep in that island, or for 0, that they are not."""
    for member in members:
        if 0 < member.index < len(space.bodies):
            body = space.bodies[member.index]
            body.island, body.stamp = island, member.stamp
            mark_dirty(space, member.index)
            suspect(space, member.index)


@entry
def rouse(space: Space, members: Members) -> None:
    """After `assign`, for those that really wake."""
    for member in members:
        if 0 < member.index < len(space.bodies) and space.bodies[member.index].kind == DYNAMIC:
            space.bodies[member.index].still_ticks = 0


@inline
def _root(roots: Indices, place: int) -> int:
    while roots[place] != place:
        roots[place] = roots[roots[place]]
        place = roots[place]
    return place


@inner
def _join(space: Space, a: int, b: int) -> None:
    """An island is named by its lowest index. Place 0 leads those that cannot sleep."""
    if not (a and b):
        return
    for_a, for_b = space.bodies[space.awake[a - 1]], space.bodies[space.awake[b - 1]]
    if for_a.kind != DYNAMIC or for_b.kind != DYNAMIC:
        mover = for_a if for_b.kind == DYNAMIC else for_b
        if not (mover.velocity or mover.spin):
            return
    a, b = _root(space.roots, a), _root(space.roots, b)
    if a and (not b or space.awake[b - 1] < space.awake[a - 1]):
        a, b = b, a
    space.roots[b] = a


@entry
def fall_asleep(space: Space) -> int:
    """Returns how many do. It leaves them in `sleepers`, and in `links` each contact's island."""
    roots, bodies, awake, links = space.roots, space.bodies, space.awake, space.links
    roots[0] = 0
    for place in range(1, space.awake_count + 1):
        roots[place] = place if bodies[awake[place - 1]].still_ticks == SLEEP_TICKS else 0
    for at in range(1, space.contact_count + 1):
        if links[at].pair:
            _join(space, links[at].a, links[at].b)
    for at in range(space.active_joint_count):
        joint = space.joints[space.active_joints[at]]
        _join(space, space.motion_of[joint.a], space.motion_of[joint.b])
    count = 0
    for place in range(1, space.awake_count + 1):
        leader = _root(roots, place)
        if leader:
            body = bodies[awake[place - 1]]
            body.island, body.asleep, body.velocity, body.spin = awake[leader - 1], True, 0j, 0
            space.sleepers[count] = awake[place - 1]
            count += 1
    for at in range(1, space.contact_count + 1 if count else 1):
        link = links[at]
        leader = max(_root(roots, link.a), _root(roots, link.b)) if link.pair else 0
        link.color = awake[leader - 1] if leader else 0
        contact = space.contacts[at]
        contact.flags |= ASLEEP if leader else 0
    return count


@entry
def stamp_sleepers(space: Space, count: int) -> None:
    """The trees must be up to date."""
    stamp_joints(space)
    for at in range(count):
        body = space.bodies[space.sleepers[at]]
        body.stamp = _stamp(space, body)
        member = body.first_collider
        while member:
            if space.colliders[member].owner_id == body.id:
                space.parts[member].flags |= IS_ASLEEP
            member = space.colliders[member].next
    space.tree_is_stale = 1
