"""Motion and mass against what a textbook says."""

import math

import numpy as np
import pytest
from physics.kit import GRAVITY, body, floor, make_world, run
from pytest import approx

import tickwork as tw
from tickwork import Body, Collider, Pos

SUBSTEP = 1 / 240
in_both_units = pytest.mark.parametrize("m", [1, 32])


@in_both_units
def test_a_projectile_follows_its_parabola(m):
    world = make_world((0, GRAVITY * m), m)
    dropped, thrown = body(world, -9 * m, 0), body(world, 0, 0, vx=3 * m, vy=-8 * m, spin=1)
    run(world, 120)
    # Speed is gained before each substep's move, which puts it half a substep ahead.
    fall = GRAVITY * 2 * (2 + SUBSTEP) / 2
    assert (dropped[Pos].y / m, dropped[Body].vy / m) == approx((fall, 20), rel=2e-5)
    assert (thrown[Pos].x / m, thrown[Pos].y / m) == approx((6, fall - 16), abs=3e-4)
    assert thrown[Body].angle == approx(2, rel=1e-5)


def test_damping_and_gravity_scale():
    world = make_world()
    slowed = body(world, 0, 0, vx=4, spin=3, damping=1, spin_damping=2, gravity_scale=0)
    rising, sinking = body(world, 20, 0, gravity_scale=-0.5), body(world, 40, 0, damping=10)
    run(world, 60)
    assert slowed[Body].vx == approx(4 / math.e, rel=SUBSTEP)
    assert slowed[Body].spin == approx(3 / math.e**2, rel=3 * SUBSTEP)
    assert (slowed[Pos].y, rising[Body].vy) == approx((0, -5), rel=1e-5)
    assert sinking[Body].vy == approx(GRAVITY / 10, rel=11 * SUBSTEP)


@in_both_units
@pytest.mark.parametrize("joint", ["distance", "revolute"])
def test_a_pendulums_period(m, joint):
    world, swing = make_world((0, GRAVITY * m), m, sleep=False), 0.2
    bob = body(world, 2 * m * math.sin(swing), 2 * m * math.cos(swing), Collider.circle(m / 2))
    world.spawn(getattr(tw.physics, joint)(None, bob, (0, 0)))
    xs = np.array([(world.step(), bob[Pos].x)[1] for _ in range(400)])
    at = np.flatnonzero((xs[:-1] > 0) & (xs[1:] <= 0))
    crossings = (at + xs[at] / (xs[at] - xs[at + 1])) / 60
    length = 2 + (0.125 / 2 if joint == "revolute" else 0)
    period = math.tau * math.sqrt(length / GRAVITY) * (1 + swing**2 / 16)
    assert np.diff(crossings) == approx(period, rel=1e-3)
    assert xs[-100:].max() == approx(xs[0], rel=0.01)


@in_both_units
@pytest.mark.parametrize(
    ("shape", "slope", "gain"),
    [
        ("box", math.atan(0.5) - 0.01, 0),
        ("box", 0.6, math.sin(0.6) - 0.5 * math.cos(0.6)),
        ("disc", 0.4, math.sin(0.4) * 2 / 3),
        ("disc", 1.2, math.sin(1.2) - 0.5 * math.cos(1.2)),
    ],
)
def test_on_a_slope(m, shape, slope, gain):
    world, down = (
        make_world((0, GRAVITY * m), m, sleep=False),
        complex(math.cos(slope), math.sin(slope)),
    )
    world.spawn(Pos(), Collider.box(200 * m, m, angle=slope, friction=1))
    start = -1j * down * m
    made = (
        Collider.box(2 * m, m, friction=0.25)
        if shape == "box"
        else Collider.circle(m / 2, friction=0.25)
    )
    thing = body(world, start.real, start.imag, made, angle=slope)
    run(world, 30)
    before = complex(thing[Body].vx, thing[Body].vy)
    run(world, 60)
    gained = (complex(thing[Body].vx, thing[Body].vy) - before) / down / m
    assert gained == approx(GRAVITY * gain, abs=2e-3)
    if not gain:
        assert abs(complex(thing[Pos].x, thing[Pos].y) - start) < 2e-3 * m


@in_both_units
@pytest.mark.parametrize(("mass", "bounce"), [(1, 1), (3, 1), (100, 1), (3, 0.5), (3, 0)])
def test_a_head_on_hit(m, mass, bounce):
    world, ball = make_world((0, 0), m), Collider.circle(m / 2, restitution=bounce)
    first, second = (
        body(world, 0, 0, ball, vx=5 * m, mass=1),
        body(world, 2 * m, 0, ball, mass=mass),
    )
    run(world, 40)
    wanted = 5 * (1 - bounce * mass) / (1 + mass), 5 * (1 + bounce) / (1 + mass)
    assert (first[Body].vx / m, second[Body].vx / m) == approx(wanted, abs=1e-4)


def peaks(world, ball, ticks):
    ys = np.array([(world.step(), ball[Pos].y)[1] for _ in range(ticks)])
    return -ys[1:-1][(ys[1:-1] < ys[:-2]) & (ys[1:-1] <= ys[2:])]


@pytest.mark.parametrize("radius", [0.05, 0.5])
@pytest.mark.parametrize("bounce", [0.5, 0.8])
def test_a_bounce_keeps_the_square_of_its_restitution(radius, bounce):
    world = make_world()
    floor(world)
    ball = body(world, 0, -4 - radius, Collider.circle(radius, restitution=bounce))
    # A large ball may turn round as much as a tick's travel into the floor.
    slack = 0.04 if radius < 0.1 else 0.15 * (1 - bounce**2)
    assert peaks(world, ball, 130)[0] - radius == approx(4 * bounce**2, abs=slack)


@pytest.mark.parametrize("radius", [0.05, 0.5])
def test_an_elastic_ball_never_gains_height(radius):
    world = make_world()
    floor(world)
    ball = body(world, 0, -3 - radius, Collider.circle(radius, restitution=1))
    heights = peaks(world, ball, 1000) - radius
    assert len(heights) == 10 and heights.max() < 3.01 and heights.min() > 3 * 0.985**10


@pytest.mark.parametrize("pieces", [1, 2])
def test_a_box_that_lands_flat_leaves_with_no_spin(pieces):
    world = make_world((0, 0))
    for x in (0,) if pieces == 1 else (-2, 2):
        world.spawn(Pos(x, 1), Collider.box(4, 2))
    box = body(world, 0, -1, Collider.box(1, 1, restitution=0.8), vy=5)
    run(world, 20)
    assert (box[Body].vx, box[Body].vy, box[Body].spin) == approx((0, -4, 0), abs=0.02)


def momenta(things):
    linear, angular, energy = 0j, 0, 0
    for thing in things:
        (mass, inertia, (x, y)), state = tw.physics.mass_of(thing), thing[Body]
        linear += mass * complex(state.vx, state.vy)
        angular += inertia * state.spin + mass * (x * state.vy - y * state.vx)
        energy += inertia * state.spin**2 + mass * (state.vx**2 + state.vy**2)
    return linear, angular, energy


@pytest.mark.parametrize("seed", range(4))
def test_momentum_and_angular_momentum_are_kept(seed):
    world, random = make_world((0, 0), sleep=False), np.random.default_rng(seed)
    shapes = [
        Collider.box(1, 0.6, restitution=0.5),
        Collider.circle(0.5, x=0.2),
        Collider.capsule(1.2, 0.5, density=4),
        Collider.polygon([(0, 0), (1, 0), (0, 0.8)], 0.1),
    ]
    places = [(2.5, 0), (0, 2.5), (-2.5, 0), (0, -2.5)]
    things = [
        body(world, x, y, shape, vx=-x + y / 9, vy=-y - x / 9, spin=random.uniform(-3, 3))
        for (x, y), shape in zip(places, shapes, strict=True)
    ]
    linear, angular, energy = momenta(things)
    run(world, 120)
    after = momenta(things)
    assert after[0] == approx(linear, abs=1e-4) and after[2] < 0.8 * energy
    # Mending an overlap moves bodies by centimetres, which changes their leverage.
    assert after[1] == approx(angular, abs=0.1)


@in_both_units
def test_forces_and_impulses_at_a_point(m):
    world = make_world((0, 0), m)
    struck, pulled, twisted, fixed = (
        body(world, 0, 9 * m * row, Collider.box(2 * m, m, x=m), fixed_rotation=row == 3)
        for row in range(4)
    )
    inertia = 2 * 5 / 12 * m * m
    tw.physics.apply_impulse(struck, 0, 3 * m, at=(2 * m, 0))
    tw.physics.apply_impulse(fixed, 0, 3 * m, at=(2 * m, 0))
    tw.physics.apply_force(pulled, 60 * m, 0, at=(m, 8 * m))
    twisted[Body].torque = 60 * inertia
    run(world, 30)
    assert (struck[Body].vy, struck[Body].spin) == approx((1.5 * m, 3 * m * m / inertia), rel=1e-5)
    assert tw.physics.mass_of(struck).center == approx((m, 0.75 * m), rel=1e-5)
    assert (pulled[Body].vx, pulled[Body].spin) == approx((0.5 * m, m * m / inertia), rel=1e-5)
    assert (twisted[Body].vx, twisted[Body].spin) == approx((0, 1), rel=1e-5)
    assert (fixed[Body].vy, fixed[Body].angle) == approx((1.5 * m, 0), rel=1e-5)


def covered(points, corners, radius):
    """Which points are within `radius` of a convex polygon that is listed clockwise."""
    inside, near = len(corners) > 2, False
    for start, end in zip(corners, np.roll(corners, -1), strict=True):
        along = (points - start) / (end - start or 1)
        inside &= along.imag >= 0
        near |= abs(points - start - along.real.clip(0, 1) * (end - start)) <= radius
    return inside | near


OBLONG, WEDGE = [-1 - 0.5j, 1 - 0.5j, 1 + 0.5j, -1 + 0.5j], [-1, 1.5, -0.8 + 0.5j]
WEDGE_POINTS = [(-1, 0), (1.5, 0), (-0.8, 0.5)]
SHAPES = {
    "box": (lambda **more: Collider.box(2, 1, **more), OBLONG, 0),
    "rounded box": (lambda **more: Collider.box(2, 1, 0.4, **more), OBLONG, 0.4),
    "circle": (lambda **more: Collider.circle(0.9, **more), [0j], 0.9),
    "capsule": (lambda **more: Collider.capsule(1, 3, **more), [-1j, 1j], 0.5),
    "wedge": (lambda **more: Collider.polygon(WEDGE_POINTS, **more), WEDGE, 0),
    "rounded wedge": (lambda **more: Collider.polygon(WEDGE_POINTS, 0.6, **more), WEDGE, 0.6),
}


@pytest.mark.parametrize(
    "names", [*([name] for name in SHAPES), ["box", "capsule", "rounded wedge"]]
)
def test_mass_centre_and_inertia_by_counting_points(names):
    world, steps = make_world(meter=2), np.arange(-3, 3, 0.01)
    thing, points, weights = world.spawn(Pos(5, 7), Body()), steps + 1j * steps[:, None], 0
    for number, name in enumerate(names, 1):
        (make, corners, radius), x, angle = SHAPES[name], 0.7 - 0.4 * number, 0.4 * number
        world.spawn(make(x=x, y=0.2, angle=angle, density=number, body=thing))
        placed = np.array(corners) * np.exp(1j * angle) + complex(x, 0.2)
        weights = weights + covered(points, placed, radius) * number * 0.01**2 / 4
    world.spawn(Collider.circle(9, sensor=True, body=thing))
    mass = weights.sum()
    center = (weights * points).sum() / mass
    found = tw.physics.mass_of(thing)
    assert found.mass == approx(mass, rel=2e-3)
    assert found.center == approx((5 + center.real, 7 + center.imag), abs=2e-3)
    assert found.inertia == approx((weights * abs(points - center) ** 2).sum(), rel=4e-3)


@in_both_units
def test_kinematic_bodies_carry_and_push(m):
    world = make_world((0, GRAVITY * m), m)
    lift = body(world, 0, 0, Collider.box(9 * m, m), kind="kinematic", vx=m, vy=-m)
    rider = body(world, 0, -m, Collider.box(m, m), vy=-m, mass=1000)
    world.spawn(Pos(50 * m, m), Collider.box(40 * m, 2 * m))
    body(world, 48 * m, -m / 2, Collider.box(m, m), kind="kinematic", vx=2 * m)
    crate = body(world, 50 * m, -m / 2, Collider.box(m, m))
    run(world, 120)
    assert (lift[Pos].x / m, lift[Pos].y / m, lift[Body].vy / m) == approx((2, -2, -1), rel=1e-5)
    # It slips until friction has brought it up to speed.
    assert (rider[Pos].x / m, rider[Pos].y / m) == approx((2 - 1 / 12, -3), abs=5e-3)
    assert (crate[Pos].x / m, crate[Body].vx / m) == approx((53, 2), abs=2e-3)
