"""One character's straight moves, and how it gets out of what it is in.

Its shape, `space.hulls[1]`, is made smaller by a *skin* and kept that far from everything. So it
rests just on a floor, fits a gap of its own size, and never meets the seams that it slides over.
"""

import numpy as np

from tickwork.kernel.component import fields_of
from tickwork.kernel.systems.physics import hulls, tree
from tickwork.kernel.systems.physics.casting import MISS, cast, gap_to, is_behind, lets_through
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.compiled import inner
from tickwork.kernel.systems.physics.components import ShapeKind
from tickwork.kernel.systems.physics.layout import (
    EDGE,
    FILL,
    IS_DYNAMIC,
    KINEMATIC,
    ONE_WAY,
    SENSOR,
    Record,
    Space,
)
from tickwork.kernel.systems.physics.pairs import can_meet
from tickwork.kernel.systems.physics.plane import across, dot, length, scaled, unit
from tickwork.messages.game import TICKS_PER_SECOND

_PATCH = ShapeKind.patch.value
_OTHER_FIELDS = {
    # `normal` and `point` are those of the last move's obstacle, and `face` is what it would be
    # stood on by. `shove` is an impulse for the body with the index `shoved`.
    "c16": "at up velocity normal point face shove",
    # `level` is the cosine of `slope_max`, and `feet` how far its lowest point is above `at`.
    # Parts may be up to `stray` from where the trees have them.
    "f8": "skin level feet stray",
    "i8": "index obstacle passed shoved",
    "?": "dropping is_carried is_floor",
}
# A `Character`'s fields, and what a step needs beside them.
MOVER = np.dtype(
    [(field.key.partition(".")[2], field.dtype, field.shape) for field in fields_of(Character)]
    + [(name, kind) for kind, names in _OTHER_FIELDS.items() for name in names.split()],
    align=True,
)
SLIDES_MAX = 5
# In metres, how far into a one-way floor it may be and still be lifted onto it.
_CATCH = 0.1


@inner
def _gather(space: Space, it: Record, move: complex, room: float) -> int:
    """List in `space.found` the solid parts near its path, and in `keys` their ranks."""
    hull, box, wide, found = space.hulls[1], space.swept[0], space.swept[1], space.found
    room += hull.radius + 2 * it.skin
    box.left = it.at.real + hulls.lowest(hull, 1 + 0j) + min(move.real, 0.0) - room
    box.top = it.at.imag + hulls.lowest(hull, 1j) + min(move.imag, 0.0) - room
    box.right = it.at.real - hulls.lowest(hull, -1 + 0j) + max(move.real, 0.0) + room
    box.bottom = it.at.imag - hulls.lowest(hull, -1j) + max(move.imag, 0.0) + room
    wide.left, wide.top = box.left - it.stray, box.top - it.stray
    wide.right, wide.bottom = box.right + it.stray, box.bottom + it.stray
    count, keys = 0, space.keys
    for at in range(tree.parts_near(space, wide)):
        part = found[at]
        other = space.parts[part]
        if other.flags & SENSOR or other.body == it.passed:
            continue
        if tree.overlap(box, space.tight[part]) and can_meet(space, space.parts[it.index], other):
            found[count], keys[count] = part, int(other.collider) << 32 | other.number
            count += 1
    return count


@inner
def _top_face(space: Space, it: Record) -> complex:
    """Of the obstacle's sides that end at `point`, the normal that is most upward."""
    hull, shape, best = space.hulls[0], space.shapes[it.obstacle], it.normal
    hulls.set_part(space, hull, it.obstacle, it.point)
    for at in range(hull.count if hull.count > 1 else 0):
        if length(hull.corners[at]) > hull.radius + it.skin:
            continue
        first, second = hull.normals[at], hull.normals[at - 1 if at else hull.count - 1]
        if space.parts[it.obstacle].form == EDGE:
            pose, way = space.poses[it.obstacle], shape.corners[at + 2] - shape.corners[at]
            first = hull.normals[0]
            second = across(unit(complex(pose.cos, pose.sin) * (-way if at else way)))
        best = first if dot(first, it.up) > dot(best, it.up) else best
        best = second if dot(second, it.up) > dot(best, it.up) else best
    return complex(best)


@inner
def advance(space: Space, it: Record, move: complex) -> float:
    """Move as far as it can. Returns the share that is left, and notes the `obstacle`, or 0."""
    earliest, rank, it.obstacle, it.is_floor = MISS, 0, 0, False
    for at in range(_gather(space, it, move, 0.0)):
        part = space.found[at]
        other = space.parts[part]
        if it.dropping and other.flags & ONE_WAY:
            continue
        # What rides beside it has been carried too, or is about to be.
        if it.is_carried and (other.flags & IS_DYNAMIC or space.bodies[other.body].is_character):
            continue
        share, normal, point = cast(space, part, it.at, move, 0.0, it.skin, min(it.level, 0.7))
        if share < earliest or (share == earliest and space.keys[at] < rank):
            earliest, rank, it.obstacle, it.normal, it.point = (
                share,
                space.keys[at],
                part,
                normal,
                point,
            )
    if not it.obstacle:
        it.at += move
        return 0.0
    earliest = min(max(earliest + it.skin / dot(move, it.normal), 0.0), 1.0)
    it.at += scaled(move, earliest)
    it.face, rise = it.normal, dot(it.normal, it.up)
    # A round foot on the corner of a stair stands on the tread, however it touches the corner.
    height = dot(it.point - it.at, it.up) - it.feet
    is_low = height <= it.step_meters * space.meter + 2 * it.skin
    if space.hulls[1].radius and rise > 0.01 and (is_low or rise >= it.level):
        it.face = _top_face(space, it)
    it.is_floor = dot(it.face, it.up) >= it.level
    return 1 - earliest


@inner
def shift(space: Space, it: Record, move: complex) -> None:
    """A move that is not its own doing."""
    for _ in range(SLIDES_MAX):
        if not move:
            break
        move = scaled(move, advance(space, it, move))
        move -= scaled(it.normal, dot(move, it.normal))


@inner
def swept_push(space: Space, it: Record, travel_max: float) -> tuple[complex, int]:
    """The greatest push from a kinematic body that has run into it, or through it, and whose."""
    deepest, rank, push, pusher = 0.0, 0, 0j, 0
    for at in range(_gather(space, it, 0j, travel_max)):
        part = space.found[at]
        body = space.bodies[space.parts[part].body]
        if body.kind != KINEMATIC or (it.dropping and space.parts[part].flags & ONE_WAY):
            continue
        move = scaled(body.velocity, 1 / TICKS_PER_SECOND)
        share, normal, _ = cast(space, part, it.at + move, -move, 0.0, it.skin, min(it.level, 0.7))
        depth = (1 - share) * dot(move, normal) + it.skin if share < MISS else 0.0
        if depth > deepest or (depth == deepest and space.keys[at] < rank):
            deepest, rank, pusher = depth, space.keys[at], space.parts[part].body
            push = _way_out(it, normal, depth)
    return push, pusher


@inner
def _way_out(it: Record, normal: complex, depth: float) -> complex:
    """Straight up from a floor, so that it does not creep down a slope."""
    rise = dot(normal, it.up)
    return scaled(it.up, depth / rise) if rise >= max(it.level, 0.3) else scaled(normal, depth)


@inner
def _surface(space: Space, it: Record, collider: int) -> complex:
    """The move that takes its middle just outside the tiles or terrain that it is buried in."""
    hull, middle, room, way = space.hulls[0], it.at + space.hulls[1].centroid, space.meter, 0j
    is_patch = space.colliders[collider].shape == _PATCH
    for _ in range(12):
        nearest, rank = room, 0
        for at in range(_gather(space, it, 0j, room)):
            part = space.found[at]
            other = space.parts[part]
            # A grid has a collider for each chunk, and the way out may be in any of them.
            is_own = is_patch and space.colliders[other.collider].shape == _PATCH
            is_own = other.collider == collider or (is_own and not other.flags & ONE_WAY)
            if is_own and other.form == EDGE:
                hulls.set_part(space, hull, part, middle)
                along = hull.corners[1] - hull.corners[0]
                share = min(max(-dot(hull.corners[0], along) / dot(along, along), 0.0), 1.0)
                point = hull.corners[0] + scaled(along, share)
                if length(point) < nearest or (length(point) == nearest and space.keys[at] < rank):
                    nearest, rank = length(point), space.keys[at]
                    way = point + scaled(hull.normals[0] + unit(point), it.skin)
        if rank:
            break
        room *= 4
    return way


@inner
def recover(space: Space, it: Record) -> None:
    """Get out of overlaps, the deepest first. Dynamic bodies get out of its way, or bear it."""
    catch = min(_CATCH * space.meter, 0.5 * space.parts[it.index].extent)
    it.drop, deepest, middle = False, 0.0, space.hulls[1].centroid
    for _ in range(SLIDES_MAX):
        deepest, rank, way, buried = 0.25 * it.skin, 0, 0j, 0
        for at in range(_gather(space, it, 0j, 0.0)):
            part = space.found[at]
            other = space.parts[part]
            gap, normal, _point = gap_to(space, part, it.at)
            depth, hull = it.skin - gap, space.hulls[0]
            if other.form == FILL:
                is_inside = not other.flags & ONE_WAY
                for side in range(hull.count):
                    is_inside &= dot(middle - hull.corners[side], hull.normals[side]) <= 0
                buried = max(buried, int(other.collider) if is_inside else 0)
                continue
            if is_behind(space, part) or (
                other.flags & IS_DYNAMIC and dot(normal, it.up) < it.level
            ):
                continue
            if other.flags & ONE_WAY:
                if depth > catch or lets_through(space, part, normal, min(it.level, 0.7)):
                    continue
                it.drop |= it.dropping and depth > -it.skin
                if it.dropping or dot(it.velocity, it.up) > 0:
                    continue
            if depth > deepest or (depth == deepest and space.keys[at] < rank):
                deepest, rank, way = depth, space.keys[at], _way_out(it, normal, depth)
        if buried:
            it.at += _surface(space, it, buried)
        elif rank:
            shift(space, it, way)
        else:
            break
    it.crushed = deepest > catch
