"""Fast bodies, and thin things in their way."""

import math

import numpy as np
import pytest
from physics.kit import body, floor, make_world, run
from pytest import approx

from tickwork import Body, Collider, Pos


def shots(size):
    return {
        "circle": Collider.circle(size / 2),
        "box": Collider.box(size, size),
        "capsule": Collider.capsule(3 * size, size),
        "rod": Collider.box(10 * size, size / 2),
        "wedge": Collider.polygon([(-size, 0), (size, 0), (0, size)]),
    }


@pytest.mark.parametrize("m", [1, 32])
@pytest.mark.parametrize("wall", ["box", "chain", "tiles", "kinematic"])
@pytest.mark.parametrize("shape", list(shots(1)))
def test_nothing_passes_a_thin_wall(m, wall, shape):
    world, random = make_world((0, 0), m), np.random.default_rng(1)
    made = {
        "chain": Collider.chain([(0, y * m) for y in range(-900, 900, 9)]),
        "tiles": Collider.tiles([[1]], (0.02 * m, 1800 * m), y=-900 * m),
    }.get(wall, Collider.box(0.02 * m, 1800 * m))
    made.category = 2
    held = (
        body(world, 0, 0, made, kind="static")
        if wall != "kinematic"
        else body(world, 0, 0, made, kind=wall, vx=-2 * m)
    )
    things = []
    for _ in range(60):
        shot = shots(random.choice([0.02, 0.1, 0.4]) * m)[shape]
        shot.mask, shot.restitution = 2, random.choice([0, 0.7])
        speed, aim, angle, spin = random.uniform((10, -1, -3, -40), (390, 1, 3, 40))
        vx, vy = speed * math.cos(aim) * m, speed * math.sin(aim) * m
        things.append(
            body(world, -random.uniform(3, 5) * m, 0, shot, vx=vx, vy=vy, angle=angle, spin=spin)
        )
    run(world, 60)
    assert [at for at, thing in enumerate(things) if thing[Pos].x > held[Pos].x + 0.02 * m] == []


@pytest.mark.parametrize("asleep", [False, True])
@pytest.mark.parametrize("bullet", [False, True])
def test_only_a_bullet_is_sure_to_hit_a_dynamic_body(asleep, bullet):
    world = make_world((0, 0))
    plate = body(world, 0, 0, Collider.box(0.05, 2), mass=0.09)
    run(world, 40 * asleep)
    assert plate[Body].asleep == asleep
    shot = body(world, -7, 0, Collider.circle(0.02), vx=300, mass=0.01, bullet=bullet)
    run(world, 6)
    assert (shot[Body].vx, plate[Body].vx) == approx((30, 30) if bullet else (300, 0), abs=0.1)


def test_a_bullet_hits_what_crosses_its_path_and_the_nearest_first():
    world = make_world((0, 0))
    crossing = body(world, 0, -1, Collider.box(0.1, 0.5), vy=120, mass=1)
    behind = body(world, 1, 0, Collider.box(0.1, 0.5))
    shot = body(world, -2.5, 0, Collider.circle(0.02), vx=300, mass=0.01, bullet=True)
    world.step()
    assert shot[Pos].x == approx(-0.07, abs=0.01)
    assert (crossing[Pos].y, behind[Body].vx) == approx((1, 0))


@pytest.mark.parametrize("speed", [10, 60, 200])
def test_a_fast_kinematic_bat_hits_a_still_ball(speed):
    world = make_world((0, 0))
    bat = body(world, -2.3, 0, Collider.box(0.05, 2), kind="kinematic", vx=speed)
    ball = body(world, 0, 0, Collider.circle(0.05, restitution=1))
    run(world, 20)
    assert ball[Pos].x > bat[Pos].x and ball[Body].vx == approx(2 * speed, rel=1e-3)


@pytest.mark.parametrize("angle", np.linspace(0.3, 0.6, 6).tolist())
def test_a_flipper_hits_a_ball(angle):
    world = make_world((0, 0))
    body(world, 0, 0, Collider.capsule(2, 0.1, x=1), kind="kinematic", angle=angle, spin=-20)
    ball = body(world, 1.5, 0, Collider.circle(0.05))
    run(world, 5)
    assert ball[Body].vy < -25


def test_a_fast_slide_is_not_slowed_by_the_floor():
    world = make_world()
    floor(world, 800, friction=0)
    things = [
        body(world, -300 + 5 * at, -0.5, shots(1)[name], vx=300)
        for at, name in enumerate(["circle", "box", "capsule"])
    ]
    run(world, 60)
    assert [thing[Pos].x for thing in things] == approx([0, 5, 10], abs=0.01)


def test_a_heavy_body_does_not_press_a_light_one_through_a_chain():
    world = make_world()
    world.spawn(Pos(), Collider.chain([(-50, 0), (0, 0), (50, 0)]))
    light = body(world, 0, -0.1, Collider.box(0.4, 0.2))
    heavy = body(world, 0, -6, Collider.box(3, 3, density=100))
    run(world, 180)
    assert light[Pos].y < 0 and heavy[Pos].y < -1.49
