"""Where a convex shape that moves in a straight line first meets one part.

The shape is `space.hulls[1]`, measured from its own place. `space.hulls[0]` is left as the part.
"""

from tickwork.kernel.systems.physics import hulls
from tickwork.kernel.systems.physics.compiled import inner
from tickwork.kernel.systems.physics.layout import EDGE, FILL, ONE_WAY, SENSOR, Space
from tickwork.kernel.systems.physics.manifolds import upward
from tickwork.kernel.systems.physics.plane import dot, length, scaled

MISS = 1e30
_ROUNDS_MAX = 40


@inner
def gap_to(space: Space, part: int, place: complex) -> tuple[float, complex, complex]:
    """With the shape at `place`: the gap, the part's normal, and its point in the world."""
    hulls.set_part(space, space.hulls[0], part, place)
    gap, normal, point = hulls.separation(space.hulls[0], space.hulls[1])
    return gap, normal, place + point


@inner
def is_behind(space: Space, part: int) -> bool:
    """After `gap_to`, whether the shape's middle is on the side of an edge that is not solid."""
    edge = space.hulls[0]
    side = dot(space.hulls[1].centroid - edge.corners[0], edge.normals[0])
    return bool(space.parts[part].form == EDGE and side < 0)


@inner
def lets_through(space: Space, part: int, normal: complex, upward_min: float) -> bool:
    """After `gap_to`, whether it is one-way and was met anywhere but on its top."""
    record, up = space.parts[part], upward(space, part)
    face = space.hulls[0].normals[0] if record.form == EDGE else normal
    is_top = dot(normal, up) >= upward_min and dot(face, up) >= upward_min
    return bool(record.flags & (ONE_WAY | SENSOR) == ONE_WAY and not is_top)


@inner
def cast(
    space: Space, part: int, start: complex, move: complex, depth: float, room: float,
    upward_min: float,
) -> tuple[float, complex, complex]:  # fmt: skip
    """The share of the move at which they touch, or `MISS`, with the part's normal and point.

    The move must come within `room` of the part, and go `depth` into it if it went on, so the share
    may be over 1. What it only passes close by, like the next box of a floor, is no obstacle.
    """
    share, record, size = 0.0, space.parts[part], length(move)
    tolerance = 1e-6 * space.slop + 1e-12 * size
    # The gap is a convex function of the share, so Newton's method never overshoots.
    for attempt in range(_ROUNDS_MAX if record.form != FILL else 0):
        gap, normal, point = gap_to(space, part, start + scaled(move, share))
        closing = -dot(move, normal)
        if closing <= 1e-6 * size or gap - room > closing * (1 - share) + tolerance:
            break
        if not attempt and (
            is_behind(space, part) or (record.flags & ONE_WAY and gap < room - 2 * space.slop)
        ):
            break
        if gap + depth <= tolerance or attempt == _ROUNDS_MAX - 1:
            if lets_through(space, part, normal, upward_min):
                break
            share = max(share + gap / closing, 0.0)
            if share > 1 and gap_to(space, part, start + move)[0] > room + tolerance:
                break
            return share, normal, point
        share += (gap + depth) / closing
    return MISS, 0j, 0j
