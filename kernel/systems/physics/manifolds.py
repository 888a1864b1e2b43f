"""The narrow phase: where each pair touches, or is about to."""

from tickwork.kernel.systems.physics import hulls
from tickwork.kernel.systems.physics.batches import meet_boxes, meet_rounds
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.layout import (
    EDGE,
    IS_ASLEEP,
    NO_GAP,
    ONE_WAY,
    SENSOR,
    Record,
    Space,
)
from tickwork.kernel.systems.physics.plane import across, cross, dot, double, scaled, unit
from tickwork.kernel.systems.physics.tree import overlap

# The normal from a to b, then two points with their gaps, in order along the normal's tangent.
# With no second point, its x is the radius on which the two curve apart, or 0 against a face.
Meeting = tuple[complex, complex, float, complex, float]
_APART = (1j, 0j, NO_GAP, 0j, NO_GAP)
# The least that a one-way surface must face upward to be stood on, as a cosine.
UPWARD_MIN = 0.2


@inline
def _reversed(meeting: Meeting) -> Meeting:
    normal, first, first_gap, second, second_gap = meeting
    if second_gap == NO_GAP:
        return -normal, first, first_gap, second, second_gap
    return -normal, second, second_gap, first, first_gap


@inner
def _clip(a: Record, face: int, b: Record, shared: float) -> Meeting:
    """They must overlap along the face by `shared`, or one would catch on a floor's seams."""
    normal, start = a.normals[face], a.corners[face]
    tangent = across(normal)
    span = dot(hulls.next_corner(a, face) - start, tangent)
    low = hulls.lowest(b, tangent) - dot(start, tangent)
    high = -hulls.lowest(b, -tangent) - dot(start, tangent)
    if min(high, span - low) < min(shared, 0.25 * (high - low)):
        return _APART
    return _cut(a, face, b)


@inner
def _cut(a: Record, face: int, b: Record) -> Meeting:
    """The side of `b` that looks at that face of `a`, cut to its length."""
    normal, start = a.normals[face], a.corners[face]
    tangent, radii, side = across(normal), a.radius + b.radius, 0
    span = dot(hulls.next_corner(a, face) - start, tangent)
    for at in range(1, b.count):
        if dot(b.normals[at], normal) < dot(b.normals[side], normal):
            side = at
    first, second = hulls.next_corner(b, side), b.corners[side]
    if dot(first - second, tangent) > 0:
        first, second = second, first
    low, high = dot(first - start, tangent), dot(second - start, tangent)
    if high < 0 or low > span:
        return _APART
    if high > low:
        step = scaled(second - first, 1 / (high - low))
        first, second = (
            first - scaled(step, min(low, 0.0)),
            second - scaled(step, max(high - span, 0.0)),
        )
    first_gap, second_gap = dot(first - start, normal) - radii, dot(second - start, normal) - radii
    first -= scaled(normal, b.radius + first_gap / 2)
    second -= scaled(normal, b.radius + second_gap / 2)
    if b.count == 1:
        second, second_gap = 0j, NO_GAP
    return normal, first, first_gap, second, second_gap


@inner
def _meet(space: Space, a: Record, b: Record) -> Meeting:
    radii = a.radius + b.radius
    a_gap, a_face = hulls.widest_face(a, b)
    if a_gap - radii > space.margin:
        return _APART
    b_gap, b_face = hulls.widest_face(b, a)
    if b_gap - radii > space.margin:
        return _APART
    flips, at_a_point = b_gap > a_gap + 0.1 * space.slop, _APART
    if radii > 0:
        gap, normal, point = hulls.separation_past(a, a_gap, a_face, b, b_gap, b_face)
        curve = radii if gap + radii > max(a_gap, b_gap) + 1e-9 * radii else 0.0
        at_a_point = normal, point + scaled(normal, gap / 2), gap, complex(curve, 0.0), NO_GAP
        face = -b.normals[b_face] if flips else a.normals[a_face]
        if min(a.count, b.count) == 1 or gap > space.margin or dot(normal, face) < 0.999:
            return at_a_point
    shared = 0.0 if radii > 0 else space.slop
    meeting = _reversed(_clip(b, b_face, a, shared)) if flips else _clip(a, a_face, b, shared)
    # A rounded corner just past the end of a face is nearer than anything that is over it.
    is_cut_off = at_a_point[3] != 0 and min(meeting[2], meeting[4]) > at_a_point[2] + space.slop
    return at_a_point if meeting[2] == NO_GAP or is_cut_off else meeting


@inline
def _lies_over(edge: Record, b: Record) -> bool:
    """Whether all of it is between the edge's ends, as on a floor it mostly is."""
    along = across(edge.normals[0])
    low, high = hulls.lowest(b, along) - b.radius, b.radius - hulls.lowest(b, -along)
    return bool(dot(edge.corners[0], along) <= low and high <= dot(edge.corners[1], along))


@inner
def _meet_edge(space: Space, edge: Record, shape: Record, rot: complex, b: Record) -> Meeting:
    """Only normals that the whole chain could give: none leans out over a neighbour."""
    face = edge.normals[0]
    if dot(b.centroid - edge.corners[0], face) < 0:
        return _APART
    if _lies_over(edge, b):
        return _cut(edge, 0, b)
    meeting = _meet(space, edge, b)
    normal, along = meeting[0], across(face)
    if meeting[2] == NO_GAP or dot(normal, face) > 0.99999:
        return meeting
    is_forward = dot(normal, along) > 0
    beyond = (
        shape.corners[3] - shape.corners[1] if is_forward else shape.corners[0] - shape.corners[2]
    )
    beyond = unit(rot * beyond)
    bend = cross(along, beyond) if is_forward else cross(beyond, along)
    is_convex = bend > 1e-4 or (bend > -1e-4 and dot(along, beyond) < 0)
    if is_convex and dot(normal, face) > -0.99:
        return meeting if dot(normal, face) >= dot(along, beyond) - 1e-3 else _APART
    return _clip(edge, 0, b, 0.0)


@inner
def _meet_one_way(
    space: Space, platform: Record, up: complex, is_edge: bool, b: Record, meeting: Meeting
) -> Meeting:
    """Only with its top, even where the way out by its side is shorter."""
    top = 0
    for at in range(1, 1 if is_edge else platform.count):
        if dot(platform.normals[at], up) > dot(platform.normals[top], up):
            top = at
    if platform.count > 1 and dot(platform.normals[top], up) < UPWARD_MIN:
        return _APART
    if meeting[2] != NO_GAP and dot(meeting[0], up) >= UPWARD_MIN:
        return meeting
    return _clip(platform, top, b, 0.0) if platform.count > 1 else _APART


@inline
def upward(space: Space, part: int) -> complex:
    pose = space.poses[part]
    return complex(double(pose.sin), -pose.cos)


@inner
def _meet_odd(space: Space, at: int) -> None:
    pair, manifold = space.pairs[at], space.manifolds[at]
    manifold.gap0 = manifold.gap1 = NO_GAP
    if not overlap(space.tight[pair.a], space.tight[pair.b]):
        return
    first, second = space.parts[pair.a], space.parts[pair.b]
    pose, other = space.poses[pair.a], space.poses[pair.b]
    # From b, since a chain's origin may be far away.
    origin, a, b = complex(double(other.x), other.y), space.hulls[0], space.hulls[1]
    hulls.set_part(space, a, pair.a, origin)
    hulls.set_part(space, b, pair.b, origin)
    is_solid, is_edge = not (first.flags | second.flags) & SENSOR, first.form == EDGE
    if is_edge and is_solid:
        rot = complex(double(pose.cos), pose.sin)
        meeting = _meet_edge(space, a, space.shapes[pair.a], rot, b)
    else:
        meeting = _meet(space, a, b)
    if is_solid and first.flags & ONE_WAY:
        meeting = _meet_one_way(space, a, upward(space, pair.a), is_edge, b, meeting)
    elif is_solid and second.flags & ONE_WAY and not is_edge:
        up = upward(space, pair.b)
        meeting = _reversed(_meet_one_way(space, b, up, is_edge, a, _reversed(meeting)))
    normal, point0, gap0, point1, gap1 = meeting
    if min(gap0, gap1) > space.margin:
        return
    center = complex(double(pose.x) - pose.arm_x, double(pose.y) - pose.arm_y) - origin
    manifold.normal_x, manifold.normal_y = normal.real, normal.imag
    manifold.shift_x, manifold.shift_y = center.real + other.arm_x, center.imag + other.arm_y
    manifold.x0, manifold.y0, manifold.gap0 = (
        point0.real - center.real,
        point0.imag - center.imag,
        gap0,
    )
    point1 -= center if gap1 < NO_GAP else 0j
    manifold.x1, manifold.y1, manifold.gap1 = point1.real, point1.imag, gap1


@entry
def find_manifolds(space: Space) -> None:
    """And list in `waking` the islands that something awake has met."""
    for at in range(space.box_batch_count):
        meet_boxes(space, space.box_batches[at])
    for at in range(space.round_batch_count):
        meet_rounds(space, space.round_batches[at])
    for at in range(space.odd_pair_count):
        _meet_odd(space, space.odd_pairs[at])
    for at in range(space.sleeper_pair_count):
        pair = space.pairs[space.sleeper_pairs[at]]
        is_met = space.manifolds[space.sleeper_pairs[at]].gap0 < NO_GAP / 2
        if is_met and space.waking_count < len(space.waking):
            sleeper = space.parts[pair.a if space.parts[pair.a].flags & IS_ASLEEP else pair.b]
            space.waking[space.waking_count] = space.bodies[sleeper.body].island
            space.waking_count += 1
