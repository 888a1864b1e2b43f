"""Solving a block of contacts, which are stiff, heavily damped springs.

Each substep pushes with the spring, moves the bodies, and then relaxes with no spring, so that
mending an overlap leaves no speed behind. A point's arms are kept as their cross products with the
normal and the tangent, and its gap follows the bodies to first order, which a ball's turning then
cannot change.
"""

from tickwork.kernel.systems.physics.compiled import inline, inner
from tickwork.kernel.systems.physics.lanes import (
    Lanes,
    bits,
    gather,
    least,
    load,
    most,
    pick,
    scatter,
    store,
)
from tickwork.kernel.systems.physics.layout import NO_GAP, Record, Space
from tickwork.kernel.systems.physics.motion import softness, substep_seconds

_HERTZ, _DAMPING = 30.0, 10.0
# In metres a second: the fastest that an overlap is mended, and the slowest hit that bounces.
_MEND_SPEED_MAX, _BOUNCE_SPEED_MIN = 3.0, 1.0
_BOUNCE_ROUNDS = 10

# The speeds along x and y and the spin of a, and then of b.
Speeds = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]
# What an impulse acts along: a direction, and its leverage on a and on b.
Axis = tuple[Lanes, Lanes, Lanes, Lanes]


@inline
def speeds_of(space: Space, block: Record) -> Speeds:
    a_x, a_y, a_spin, _ = gather(space.motions, block.a, "vx")
    b_x, b_y, b_spin, _ = gather(space.motions, block.b, "vx")
    return a_x, a_y, a_spin, b_x, b_y, b_spin


@inline
def set_speeds(space: Space, block: Record, speeds: Speeds) -> None:
    motions = space.motions
    scatter(motions, block.a, "vx", speeds[0], speeds[1], speeds[2], 0.0)
    scatter(motions, block.b, "vx", speeds[3], speeds[4], speeds[5], 0.0)


@inline
def moves_of(space: Space, block: Record) -> Speeds:
    a_x, a_y, a_turn, _ = gather(space.motions, block.a, "move_x")
    b_x, b_y, b_turn, _ = gather(space.motions, block.b, "move_x")
    return a_x, a_y, a_turn, b_x, b_y, b_turn


@inline
def parting(speeds: Speeds, axis: Axis) -> Lanes:
    a_x, a_y, a_spin, b_x, b_y, b_spin = speeds
    return ((b_x - a_x) * axis[0] + (b_y - a_y) * axis[1]) + (b_spin * axis[3] - a_spin * axis[2])


@inline
def pushed(block: Record, speeds: Speeds, axis: Axis, impulse: Lanes) -> Speeds:
    x, y, a_mass, b_mass = axis[0], axis[1], load(block.inv_mass_a), load(block.inv_mass_b)
    return (
        speeds[0] - a_mass * x * impulse,
        speeds[1] - a_mass * y * impulse,
        speeds[2] - load(block.inv_inertia_a) * axis[2] * impulse,
        speeds[3] + b_mass * x * impulse,
        speeds[4] + b_mass * y * impulse,
        speeds[5] + load(block.inv_inertia_b) * axis[3] * impulse,
    )


@inline
def give(block: Record, one: Axis, other: Axis) -> Lanes:
    """How much a unit of impulse along one axis changes the speed along the other."""
    linear = (load(block.inv_mass_a) + load(block.inv_mass_b)) * (
        one[0] * other[0] + one[1] * other[1]
    )
    return (
        linear
        + load(block.inv_inertia_a) * one[2] * other[2]
        + load(block.inv_inertia_b) * one[3] * other[3]
    )


@inline
def mass_along(block: Record, axis: Axis) -> Lanes:
    given = give(block, axis, axis)
    return pick(given > 1e-36, 1.0 / given, 0.0)


@inline
def take_masses(space: Space, block: Record) -> None:
    a_mass, a_inertia, _, _ = gather(space.traits, block.a, "inv_mass")
    b_mass, b_inertia, _, _ = gather(space.traits, block.b, "inv_mass")
    store(block.inv_mass_a, a_mass)
    store(block.inv_inertia_a, a_inertia)
    store(block.inv_mass_b, b_mass)
    store(block.inv_inertia_b, b_inertia)


@inline
def _axes(block: Record, point: Record) -> tuple[Axis, Axis]:
    x, y = load(block.normal_x), load(block.normal_y)
    normal = x, y, load(point.normal_a), load(point.normal_b)
    return normal, (-y, x, load(point.tangent_a), load(point.tangent_b))


@inline
def _is_hit(space: Space, block: Record, closing: Lanes) -> Lanes:
    return (load(block.restitution) > 0.0) & (closing > _BOUNCE_SPEED_MIN * space.meter)


@inner
def prepare(space: Space, at: int) -> None:
    block, manifolds = space.blocks[at], space.manifolds
    take_masses(space, block)
    nx, ny, shift_x, shift_y = gather(manifolds, block.pair, "normal_x")
    first, second = gather(manifolds, block.pair, "x0"), gather(manifolds, block.pair, "x1")
    impulses, speeds = gather(space.contacts, block.contact, "push0"), speeds_of(space, block)
    store(block.normal_x, nx)
    store(block.normal_y, ny)
    store(block.friction, first[3])
    store(block.restitution, second[3])
    # Stiffer against what cannot give way, so that a pile does not press through the floor.
    seconds = substep_seconds(space)
    hertz = min(_HERTZ, 0.125 / seconds)
    soft, stiff = softness(hertz, _DAMPING, seconds), softness(2 * hertz, _DAMPING, seconds)
    is_soft = least(load(block.inv_mass_a), load(block.inv_mass_b)) > 0.0
    store(block.rate, pick(is_soft, soft[0], stiff[0]))
    store(block.mass_scale, pick(is_soft, soft[1], stiff[1]))
    space.point_counts[at] = 2 if bits(second[2] < NO_GAP / 2) else 1
    for number in range(2):
        point = space.points[2 * at + number]
        x, y, gap, _ = second if number else first
        is_there = gap < NO_GAP / 2
        x, y = pick(is_there, x, 0.0), pick(is_there, y, 0.0)
        bx, by = x + shift_x, y + shift_y
        store(point.normal_a, x * ny - y * nx)
        store(point.normal_b, bx * ny - by * nx)
        store(point.tangent_a, x * nx + y * ny)
        store(point.tangent_b, bx * nx + by * ny)
        normal, tangent = _axes(block, point)
        store(point.normal_mass, pick(is_there, mass_along(block, normal), 0.0))
        store(point.tangent_mass, pick(is_there, mass_along(block, tangent), 0.0))
        store(point.start, pick(is_there, gap, 1.0))
        store(point.gap, load(point.start))
        store(point.push, pick(is_there, impulses[2] if number else impulses[0], 0.0))
        store(point.rub, pick(is_there, impulses[3] if number else impulses[1], 0.0))
        store(point.total, 0.0)
        closing = pick(is_there, -parting(speeds, normal), 0.0)
        store(point.closing, closing)
        # A bounce mends its own overlap. Lifted out as well, a ball would go higher each time.
        store(block.rate, pick(_is_hit(space, block, closing), 0.0, load(block.rate)))


@inner
def warm_start(space: Space) -> None:
    blocks, points, counts = space.blocks, space.points, space.point_counts
    for at in range(space.block_count):
        block = blocks[at]
        speeds = speeds_of(space, block)
        for number in range(counts[at]):
            point = points[2 * at + number]
            normal, tangent = _axes(block, point)
            speeds = pushed(block, speeds, normal, load(point.push))
            speeds = pushed(block, speeds, tangent, load(point.rub))
        set_speeds(space, block, speeds)


@inline
def _rubbed(block: Record, point: Record, speeds: Speeds, push: Lanes) -> Speeds:
    tangent, old, grip = _axes(block, point)[1], load(point.rub), load(block.friction) * push
    new = most(least(old - load(point.tangent_mass) * parting(speeds, tangent), grip), -grip)
    store(point.rub, new)
    return pushed(block, speeds, tangent, new - old)


@inner
def solve(space: Space, relaxes: bool) -> None:
    blocks, points, counts = space.blocks, space.points, space.point_counts
    a_second, mend_max = 1 / substep_seconds(space), -_MEND_SPEED_MAX * space.meter
    for at in range(space.block_count):
        block = blocks[at]
        if relaxes:
            moves = moves_of(space, block)
            for number in range(counts[at]):
                point = points[2 * at + number]
                store(point.gap, load(point.start) + parting(moves, _axes(block, point)[0]))
        speeds = speeds_of(space, block)
        for number in range(counts[at]):
            point = points[2 * at + number]
            normal, gap, old = _axes(block, point)[0], load(point.gap), load(point.push)
            # A gap may close within the substep, but no more than close.
            is_apart, mass = gap > 0.0, load(point.normal_mass)
            if relaxes:
                allowed, kept = most(gap, 0.0) * a_second, old
            else:
                allowed = pick(is_apart, gap * a_second, most(gap * load(block.rate), mend_max))
                share = pick(is_apart, 1.0, load(block.mass_scale))
                mass, kept = mass * share, old * share
            new = most((kept - mass * allowed) - mass * parting(speeds, normal), 0.0)
            store(point.push, new)
            speeds = pushed(block, speeds, normal, new - old)
        for number in range(counts[at]):
            point = points[2 * at + number]
            push = load(point.push)
            speeds = _rubbed(block, point, speeds, push)
            if relaxes:
                store(point.total, load(point.total) + push)
        set_speeds(space, block, speeds)


@inner
def finish(space: Space) -> None:
    """Keep the impulses for the next step, and bounce."""
    counts, bounces = space.point_counts, False
    for at in range(space.block_count):
        block, first, second = space.blocks[at], space.points[2 * at], space.points[2 * at + 1]
        impulses = load(first.push), load(first.rub), load(second.push), load(second.rub)
        scatter(
            space.contacts,
            block.contact,
            "push0",
            impulses[0],
            impulses[1],
            impulses[2],
            impulses[3],
        )
        if not bits(_is_hit(space, block, most(load(first.closing), load(second.closing)))):
            counts[at] = 0
        for number in range(counts[at]):
            point, bounces = space.points[2 * at + number], True
            hit = _is_hit(space, block, load(point.closing)) & (load(point.total) > 0.0)
            store(point.normal_mass, pick(hit, load(point.normal_mass), 0.0))
            # From here on, the bounce's own impulses are `total` less `push`, and `rub`.
            store(point.push, load(point.total))
            store(point.rub, 0.0)
    # Again and again, or a box that lands flat would leave with a spin.
    for _ in range(_BOUNCE_ROUNDS if bounces else 0):
        for at in range(space.block_count):
            if counts[at]:
                _bounce(space, at)


@inline
def _bounce(space: Space, at: int) -> None:
    block = space.blocks[at]
    speeds = speeds_of(space, block)
    for number in range(space.point_counts[at]):
        point = space.points[2 * at + number]
        normal, old = _axes(block, point)[0], load(point.total)
        lacking = load(block.restitution) * load(point.closing) - parting(speeds, normal)
        new = most(old + load(point.normal_mass) * lacking, 0.0)
        store(point.total, new)
        speeds = pushed(block, speeds, normal, new - old)
        speeds = _rubbed(block, point, speeds, most(new - load(point.push), 0.0))
    set_speeds(space, block, speeds)
