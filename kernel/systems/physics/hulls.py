"""Any two convex shapes: each is a point, a segment or a polygon, with a radius around it."""

import numpy as np

from tickwork.kernel.systems.physics.compiled import inline, inner
from tickwork.kernel.systems.physics.layout import Record, Space
from tickwork.kernel.systems.physics.plane import dot, double, length, scaled


@inline
def set_hull(hull: Record, shape: Record, place: complex, rot: complex) -> None:
    hull.count, hull.radius, hull.centroid = shape.count, shape.radius, place + rot * shape.centroid
    for at in range(shape.count):
        hull.corners[at] = place + rot * shape.corners[at]
        hull.normals[at] = rot * shape.normals[at]


@inline
def set_part(space: Space, hull: Record, part: int, origin: complex) -> None:
    """The part where it is now, measured from `origin`."""
    pose = space.poses[part]
    place, rot = complex(double(pose.x), pose.y), complex(double(pose.cos), pose.sin)
    set_hull(hull, space.shapes[part], place - origin, rot)


@inline
def next_corner(hull: Record, at: int) -> complex:
    corner: complex = hull.corners[at + 1 if at + 1 < hull.count else 0]
    return corner


@inline
def lowest(hull: Record, direction: complex) -> float:
    """Of its corners, along that direction."""
    low = dot(hull.corners[0], direction)
    for at in range(1, hull.count):
        low = min(low, dot(hull.corners[at], direction))
    return low


@inline
def widest_face(a: Record, b: Record) -> tuple[float, int]:
    """The face of `a` that `b`'s corners are furthest outside, and how far. A point has none."""
    widest, face = -np.inf, 0
    for at in range(a.count if a.count > 1 else 0):
        gap = lowest(b, a.normals[at]) - dot(a.corners[at], a.normals[at])
        if gap > widest:
            widest, face = gap, at
    return widest, face


@inner
def _nearest(a: Record, b: Record) -> tuple[float, complex, complex]:
    """Of `b`'s corners to `a`'s sides: the distance squared, and the point on each."""
    nearest, on_a, on_b = np.inf, 0j, 0j
    for side in range(a.count if a.count > 2 else 1):
        start = a.corners[side]
        along = next_corner(a, side) - start
        inverse = 1 / max(dot(along, along), 1e-300)
        for at in range(b.count):
            share = min(max(dot(b.corners[at] - start, along) * inverse, 0.0), 1.0)
            point = start + scaled(along, share)
            square = dot(b.corners[at] - point, b.corners[at] - point)
            if square < nearest:
                nearest, on_a, on_b = square, point, b.corners[at]
    return nearest, on_a, on_b


@inner
def separation(a: Record, b: Record) -> tuple[float, complex, complex]:
    """The gap between their surfaces, the normal from `a` to `b`, and a point on `a`'s surface.

    Where they overlap, the gap is less than 0 by as much as would part them.
    """
    (a_gap, a_face), (b_gap, b_face) = widest_face(a, b), widest_face(b, a)
    return separation_past(a, a_gap, a_face, b, b_gap, b_face)


@inline
def _nearest_on_face(a: Record, face: int, point: complex) -> complex:
    start: complex = a.corners[face]
    along = next_corner(a, face) - start
    share = dot(point - start, along) / max(dot(along, along), 1e-300)
    return start + scaled(along, min(max(share, 0.0), 1.0))


@inner
def separation_past(
    a: Record, a_gap: float, a_face: int, b: Record, b_gap: float, b_face: int
) -> tuple[float, complex, complex]:
    """As `separation`, for a caller that has the widest face of each already."""
    gap = max(a_gap, b_gap)
    normal = a.normals[a_face] if a_gap >= b_gap else -b.normals[b_face]
    if b.count == 1:
        on_a, on_b = _nearest_on_face(a, a_face, b.corners[0]), b.corners[0]
    elif a.count == 1:
        on_a, on_b = a.corners[0], _nearest_on_face(b, b_face, a.corners[0])
    else:
        square, on_a, on_b = _nearest(a, b)
        other_square, other_b, other_a = _nearest(b, a)
        if other_square < square:
            on_a, on_b = other_a, other_b
    distance = length(on_b - on_a)
    rounding = 1e-6 * (length(a.corners[0] - on_a) + length(b.corners[0] - on_b)) + 1e-30
    # Points and segments that lie in one line have no face between them, however far apart.
    is_apart = gap > 0 or (max(a.count, b.count) <= 2 and (gap > -rounding or gap == -np.inf))
    if is_apart and distance > max(gap, 0.0) + rounding:
        gap, normal = distance, scaled(on_b - on_a, 1 / distance)
    elif gap == -np.inf:
        gap, normal = 0.0, 1j
    return gap - a.radius - b.radius, normal, on_a + scaled(normal, a.radius)
