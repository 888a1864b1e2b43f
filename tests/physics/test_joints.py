"""Every kind of joint, with its limits, motor and spring."""

import cmath
import math

import numpy as np
import pytest
from physics.kit import GRAVITY, body, floor, make_world, run
from pytest import approx

from tickwork import Body, Collider, Joint, Pos, physics
from tickwork.kernel.errors import WorldError

in_both_units = pytest.mark.parametrize("m", [1, 32])


def place(thing, x=0, y=0):
    return complex(thing[Pos].x, thing[Pos].y) + cmath.rect(1, thing[Body].angle) * complex(x, y)


def stretch(entity):
    joint = entity[Joint]
    start = place(joint.a, joint.ax, joint.ay) if joint.a else complex(joint.ax, joint.ay)
    return place(joint.b, joint.bx, joint.by) - start


@in_both_units
@pytest.mark.parametrize("to_world", [False, True])
@pytest.mark.parametrize("kind", ["distance", "revolute", "prismatic", "weld", "wheel"])
def test_joints_hold_turned_bodies_by_off_centre_anchors(m, to_world, kind):
    world = make_world((0, GRAVITY * m * to_world), m)
    a = None if to_world else body(world, 0, 0, Collider.box(m, 2 * m, x=m / 3), angle=1, spin=2)
    b = body(world, 2 * m, m, Collider.capsule(2 * m, m, y=m / 4), angle=-2.5, vy=-3 * m, spin=-3)
    at, limits = (m, 0.2 * m), {"limits": (-m, m)}
    joint = world.spawn({
        "distance": lambda: physics.distance(a, b, at, (2 * m, 0.2 * m)),
        "revolute": lambda: physics.revolute(a, b, at),
        "prismatic": lambda: physics.prismatic(a, b, (3, 4), at, **limits),
        "weld": lambda: physics.weld(a, b, at),
        "wheel": lambda: physics.wheel(a, b, (3, 4), at, **limits),
    }[kind]())  # fmt: skip
    for _ in range(120):
        world.step()
        turned, apart = a[Body].angle - 1 if a else 0, stretch(joint) / m
        if kind in ("prismatic", "wheel"):
            apart /= cmath.rect(1, turned) * (0.6 + 0.8j)
            assert abs(apart.imag) < 3e-3 and abs(apart.real) < 1.003
        else:
            assert abs(apart) == approx(float(kind == "distance"), abs=3e-3)
        if kind in ("prismatic", "weld"):
            assert abs(math.remainder(b[Body].angle + 2.5 - turned, math.tau)) < 3e-3


def rigged(kind, m=1, gravity=0, **options):
    """A body of mass 2 on a joint, its inertia there, and a way to read the joint's free axis."""
    world = make_world((0, gravity * m), m, sleep=False)
    if kind in ("revolute", "weld"):
        thing = body(world, m, 0, Collider.box(2 * m, 0.2 * m), mass=2)
        world.spawn(getattr(physics, kind)(None, thing, (0, 0), **options))
        return world, thing, 2 * (1 + 4.04 / 12) * m * m, lambda: thing[Body].angle
    thing = body(world, 0, 0, Collider.box(m, m), mass=2)
    if kind == "distance":
        options = {
            name: np.add(value, 5 * m) if name in ("rest", "limits") else value
            for name, value in options.items()
        }
        world.spawn(physics.distance(None, thing, (0, -5 * m), **options))
    elif kind == "drag":
        joint = world.spawn(physics.drag(thing, **options))
        joint[Joint].ay = options["rest"]
    else:
        at = (2 * m * (kind == "prismatic"), 0)
        world.spawn(getattr(physics, kind)(None, thing, (0, 1), at, **options))
    return world, thing, 2, lambda: thing[Pos].y


@in_both_units
@pytest.mark.parametrize("kind", ["distance", "revolute", "prismatic", "weld", "wheel", "drag"])
@pytest.mark.parametrize(("hertz", "damping"), [(1, 0), (2, 0.1), (2, 0.7), (1, 2)])
def test_a_spring_has_its_frequency_and_damping(m, kind, hertz, damping):
    rest = 0.3 if kind in ("revolute", "weld") else 0.3 * m
    world, _, _, read = rigged(kind, m, hertz=hertz, damping=damping, rest=rest)
    found = np.array([(world.step(), read())[1] for _ in range(120)]) / rest
    # Stepping leaves a little damping, however little is asked for.
    ratio, times = max(damping, math.pi * hertz / 240), np.arange(1, 121) / 60
    fast, slow = (math.tau * hertz * (-ratio + side * cmath.sqrt(ratio**2 - 1)) for side in (-1, 1))
    wanted = 1 - ((fast * np.exp(slow * times) - slow * np.exp(fast * times)) / (fast - slow)).real
    assert found == approx(wanted, abs=0.03)


@pytest.mark.parametrize("kind", ["distance", "prismatic", "wheel"])
def test_a_spring_sags_by_gravity_over_its_frequency_squared(kind):
    world, _, _, read = rigged(kind, gravity=GRAVITY, hertz=2)
    run(world, 120)
    assert read() == approx(GRAVITY / (2 * math.tau) ** 2, rel=1e-3)


@in_both_units
@pytest.mark.parametrize("kind", ["distance", "revolute", "prismatic"])
def test_a_motor_has_its_strength_and_speed(m, kind):
    unit, inertia = 1 if kind == "revolute" else m, rigged(kind, m)[2]
    world, thing, _, _ = rigged(kind, m, motor_speed=1.5 * unit, strength=2 * unit * inertia)
    for speed in (1, 1.5, 1.5):
        run(world, 30)
        assert (thing[Body].spin if kind == "revolute" else thing[Body].vy) == approx(
            speed * unit, rel=2e-3
        )


def test_a_motor_turns_both_its_bodies():
    world = make_world((0, 0))
    light, heavy = (body(world, 0, 0, Collider.circle(1), mass=mass) for mass in (1, 3))
    world.spawn(physics.wheel(light, heavy, motor_speed=4))
    run(world, 10)
    assert (light[Body].spin, heavy[Body].spin) == approx((-3, 1), rel=1e-4)


@pytest.mark.parametrize("kind", ["distance", "revolute", "prismatic"])
@pytest.mark.parametrize("way", [-1, 1])
@pytest.mark.parametrize("by", ["gravity", "motor", "endless motor"])
def test_limits_hold(kind, way, by):
    options = {
        "gravity": {"gravity": way * GRAVITY},
        "motor": {"motor_speed": 5 * way, "strength": 1000},
        "endless motor": {"motor_speed": 5 * way},
    }[by]
    world, _, _, read = rigged(kind, limits=(-0.4, 0.7), **options)
    found = [(world.step(), read())[1] for _ in range(150)]
    assert min(found) > -0.402 and max(found) < 0.702
    assert found[-1] == approx(0.7 if way > 0 else -0.4, abs=1e-3)


def test_limits_may_reach_past_half_a_turn_and_not_a_whole_one():
    world, thing, _, read = rigged("revolute", limits=(0, 5), motor_speed=4, strength=100)
    run(world, 120)
    assert (read(), thing[Body].spin) == approx((5 - math.tau, 0), abs=1e-3)
    with pytest.raises(WorldError, match="radians"):
        physics.revolute(None, thing, limits=(-45, 45))


@pytest.mark.parametrize("kind", ["free", "weld", "limit", "motor"])
def test_a_light_body_on_a_long_arm(kind):
    world = make_world()
    bead = body(world, 5, 0, Collider.circle(0.05))
    options = {"limit": {"limits": (-1, 0.1)}, "motor": {"motor_speed": -0.5}}.get(kind, {})
    joint = world.spawn(
        (physics.weld if kind == "weld" else physics.revolute)(None, bead, (0, 0), **options)
    )
    for _ in range(120):
        world.step()
        assert abs(stretch(joint)) < 5e-3
    if kind == "free":
        assert bead[Body].vx ** 2 + bead[Body].vy ** 2 == approx(20 * bead[Pos].y, abs=4)
    else:
        assert bead[Body].angle == approx({"weld": 0, "limit": 0.1, "motor": -1}[kind], abs=2e-3)


def test_a_rope_is_slack_until_it_is_taut():
    world = make_world()
    weight = body(world, 0, 1)
    world.spawn(physics.distance(None, weight, (0, 0), limits=(0, 4)))
    run(world, 30)
    assert weight[Body].vy == approx(5, rel=1e-5)
    ys = [(world.step(), weight[Pos].y)[1] for _ in range(60)]
    assert (max(ys), ys[-1]) == approx((4, 4), abs=2e-3)


def linked(world, m, count):
    links = [body(world, (at + 0.5) * m / 2, 0, Collider.box(m / 2, m / 8)) for at in range(count)]
    ends = enumerate(zip([None, *links], links, strict=False))
    return links, [world.spawn(physics.revolute(a, b, (at * m / 2, 0))) for at, (a, b) in ends]


@in_both_units
def test_a_chain_of_forty_links_swings_and_holds(m):
    world = make_world((0, GRAVITY * m), m)
    links, joints = linked(world, m, 40)
    lowest = 0
    for _ in range(40):
        run(world, 10)
        lowest = max(lowest, links[-1][Pos].y / m)
        assert max(abs(stretch(joint)) for joint in joints) < 0.1 * m
        energy = sum(
            (each[Body].vx ** 2 + each[Body].vy ** 2) / 2 - GRAVITY * m * each[Pos].y
            for each in links
        )
        assert energy < 0.1 * m * m
    assert 19 < lowest < 20.5


def test_a_bridge_bears_a_crate():
    world = make_world()
    links, joints = linked(world, 1, 20)
    joints.append(world.spawn(physics.revolute(None, links[-1], (10, 0))))
    crate = body(world, 5, -1, Collider.box(0.8, 0.8))
    run(world, 600)
    assert crate[Pos].x == approx(5, abs=0.2) and -0.46 < crate[Pos].y < 0.5
    assert max(abs(stretch(joint)) for joint in joints) < 0.02


@in_both_units
@pytest.mark.parametrize(("torque", "climbs"), [(3, True), (0.5, False)])
def test_a_car_climbs_a_hill_if_it_is_strong_enough(m, torque, climbs):
    world = make_world((0, GRAVITY * m), m)
    world.spawn(Pos(), Collider.chain([(-9 * m, 0), (3 * m, 0), (103 * m, -25 * m)], friction=1))
    car = body(world, 0, -0.8 * m, Collider.box(2.4 * m, 0.4 * m))
    for x in (-m, m):
        wheel = body(world, x, -0.4 * m, Collider.circle(0.4 * m, friction=1))
        world.spawn(
            physics.wheel(
                car, wheel, motor_speed=10, strength=torque * m * m, limits=(-m / 4, m / 4)
            )
        )
    run(world, 420)
    assert (car[Pos].x > 20 * m) == climbs
    if climbs:
        assert math.hypot(car[Body].vx, car[Body].vy) / m == approx(4, rel=2e-3)
        assert car[Body].angle == approx(-math.atan(0.25), abs=0.02)


@pytest.mark.parametrize("collide", [False, True])
def test_joined_bodies_collide_only_if_asked(collide):
    world = make_world()
    ground, box = floor(world), body(world, 0, -2)
    world.spawn(physics.prismatic(ground, box, (0, 1), limits=(0, 3), collide=collide))
    run(world, 90)
    assert box[Pos].y == approx(-0.5 if collide else 1, abs=1e-3)


def test_a_drag_follows_its_target_within_its_strength():
    world = make_world((0, 0))
    free, held = body(world, 0, 0, spin_damping=5), body(world, 0, 20, mass=2)
    joints = (
        world.spawn(physics.drag(free, (0.4, 0.4))),
        world.spawn(physics.drag(held, strength=6)),
    )
    run(world, 60)
    joints[0][Joint].ax, joints[1][Joint].ax = 5, 50
    run(world, 120)
    assert place(free, 0.4, 0.4) == approx(5 + 0.4j, abs=5e-3)
    assert held[Body].vx == approx(6, rel=1e-4)
