"""Manifolds of boxes and circles, sixteen pairs at a time.

They round differently from the general ones, so only the shapes choose between the two.
"""

from tickwork.kernel.systems.physics.compiled import inline, inner
from tickwork.kernel.systems.physics.lanes import Lanes, gather, least, most, pick, root, scatter
from tickwork.kernel.systems.physics.layout import NO_GAP, Record, Space


@inline
def _signed(value: Lanes, like: Lanes) -> Lanes:
    return pick(like < 0.0, -value, value)


@inner
def meet_boxes(space: Space, batch: Record) -> None:
    poses, manifolds, slop = space.poses, space.manifolds, space.slop
    ax, ay, a_cos, a_sin = gather(poses, batch.a, "x")
    bx, by, b_cos, b_sin = gather(poses, batch.b, "x")
    a_wide, a_high, a_arm_x, a_arm_y = gather(poses, batch.a, "half_x")
    b_wide, b_high, b_arm_x, b_arm_y = gather(poses, batch.b, "half_x")
    dx, dy = bx - ax, by - ay
    cos, sin = abs(a_cos * b_cos + a_sin * b_sin), abs(a_cos * b_sin - a_sin * b_cos)

    # The gap along each box's two axes. The widest names the reference face, and a wins a near tie.
    a_gap_x = abs(dx * a_cos + dy * a_sin) - a_wide - (cos * b_wide + sin * b_high)
    a_gap_y = abs(dy * a_cos - dx * a_sin) - a_high - (sin * b_wide + cos * b_high)
    b_gap_x = abs(dx * b_cos + dy * b_sin) - b_wide - (cos * a_wide + sin * a_high)
    b_gap_y = abs(dy * b_cos - dx * b_sin) - b_high - (sin * a_wide + cos * a_high)
    flips = most(b_gap_x, b_gap_y) > most(a_gap_x, a_gap_y) + 0.1 * slop
    gap_x, gap_y = pick(flips, b_gap_x, a_gap_x), pick(flips, b_gap_y, a_gap_y)
    face_cos, face_sin = pick(flips, b_cos, a_cos), pick(flips, b_sin, a_sin)
    wide, high, sideways = pick(flips, b_wide, a_wide), pick(flips, b_high, a_high), gap_x > gap_y
    nx, ny = pick(sideways, face_cos, -face_sin), pick(sideways, face_sin, face_cos)
    towards_b = dx * nx + dy * ny
    nx, ny = _signed(nx, towards_b), _signed(ny, towards_b)
    depth, breadth = pick(sideways, wide, high), pick(sideways, high, wide)

    # The other box, in `out` from the reference face and `along` the tangent (-ny, nx).
    outward = pick(flips, -1.0, 1.0)
    other_cos, other_sin = pick(flips, a_cos, b_cos), pick(flips, a_sin, b_sin)
    wide, high = pick(flips, a_wide, b_wide), pick(flips, a_high, b_high)
    x_out, x_along = outward * (other_cos * nx + other_sin * ny), other_sin * nx - other_cos * ny
    y_out, y_along = outward * (other_cos * ny - other_sin * nx), other_cos * nx + other_sin * ny
    faces_x = abs(x_out) > abs(y_out)
    face_out, face_along = pick(faces_x, x_out, y_out), pick(faces_x, x_along, y_along)
    edge_out, edge_along = pick(faces_x, y_out, x_out), pick(faces_x, y_along, x_along)
    reach = _signed(pick(faces_x, wide, high), face_out)
    middle_gap = abs(towards_b) - depth - reach * face_out
    middle = outward * (dy * nx - dx * ny) - reach * face_along
    half, slope = abs(edge_along) * pick(faces_x, high, wide), edge_out / edge_along
    low, top = most(middle - half, -breadth), least(middle + half, breadth)
    gap0, gap1 = middle_gap + slope * (low - middle), middle_gap + slope * (top - middle)

    # Two that barely share a corner do not meet, or a box would catch on the seams of a floor.
    shared = least(slop, 0.25 * least(breadth, least(wide, high)))
    meets = (least(gap_x, gap_y) < -shared) & (top >= low) & (least(gap0, gap1) <= space.margin)
    center_x, center_y = a_arm_x + pick(flips, dx, 0.0), a_arm_y + pick(flips, dy, 0.0)
    out0, out1 = outward * (depth + 0.5 * gap0), outward * (depth + 0.5 * gap1)
    x0, y0 = center_x + nx * out0 - ny * low, center_y + ny * out0 + nx * low
    x1, y1 = center_x + nx * out1 - ny * top, center_y + ny * out1 + nx * top
    shift_x, shift_y = b_arm_x - a_arm_x - dx, b_arm_y - a_arm_y - dy
    scatter(manifolds, batch.pair, "normal_x", nx, ny, shift_x, shift_y)
    scatter(manifolds, batch.pair, "x0", x0, y0, pick(meets, gap0, NO_GAP), 0.0)
    scatter(manifolds, batch.pair, "x1", x1, y1, pick(meets, gap1, NO_GAP), 0.0)


@inner
def meet_rounds(space: Space, batch: Record) -> None:
    """One is a circle. The other is a box or a circle, which is a box of no size, rounded."""
    poses, manifolds = space.poses, space.manifolds
    ax, ay, a_cos, a_sin = gather(poses, batch.a, "x")
    bx, by, b_cos, b_sin = gather(poses, batch.b, "x")
    a_wide, a_high, a_arm_x, a_arm_y = gather(poses, batch.a, "half_x")
    b_wide, b_high, b_arm_x, b_arm_y = gather(poses, batch.b, "half_x")
    dx, dy = bx - ax, by - ay
    flips = b_high >= 0.0
    outward, radius = pick(flips, -1.0, 1.0), pick(flips, a_wide, b_wide)
    wide, high = pick(flips, b_wide, a_wide), pick(flips, b_high, a_high)
    is_box = high >= 0.0
    cos, sin = (
        pick(is_box, pick(flips, b_cos, a_cos), 1.0),
        pick(is_box, pick(flips, b_sin, a_sin), 0.0),
    )
    rounding, wide, high = pick(is_box, 0.0, wide), pick(is_box, wide, 0.0), most(high, 0.0)

    # The circle's centre in the box's frame, and how far outside it that is on each axis.
    x, y = outward * (dx * cos + dy * sin), outward * (dy * cos - dx * sin)
    gap_x, gap_y = abs(x) - wide, abs(y) - high
    out_x, out_y = most(gap_x, 0.0), most(gap_y, 0.0)
    distance = root(out_x * out_x + out_y * out_y)
    is_outside, sideways = distance > 1e-15, gap_x > gap_y
    inverse = 1.0 / most(distance, 1e-15)
    local_x = _signed(pick(is_outside, out_x * inverse, pick(sideways, 1.0, 0.0)), x) * outward
    local_y = _signed(pick(is_outside, out_y * inverse, pick(sideways, 0.0, 1.0)), y) * outward
    nx, ny = local_x * cos - local_y * sin, local_x * sin + local_y * cos
    gap = pick(is_outside, distance, most(gap_x, gap_y)) - radius - rounding

    back = outward * (radius + 0.5 * gap)
    x0 = a_arm_x + pick(flips, 0.0, dx) - nx * back
    y0 = a_arm_y + pick(flips, 0.0, dy) - ny * back
    shift_x, shift_y = b_arm_x - a_arm_x - dx, b_arm_y - a_arm_y - dy
    scatter(manifolds, batch.pair, "normal_x", nx, ny, shift_x, shift_y)
    scatter(manifolds, batch.pair, "x0", x0, y0, pick(gap <= space.margin, gap, NO_GAP), 0.0)
    curve = pick(least(gap_x, gap_y) > 0.0, radius + rounding, 0.0)
    scatter(manifolds, batch.pair, "x1", curve, 0.0, NO_GAP, 0.0)
