"""Seams, one-way platforms and paddles, where games most often catch an engine out."""

import math

import numpy as np
import pytest
from physics.kit import GRAVITY, body, make_world, run
from pytest import approx

from tickwork import Body, Collider, Pos

FLOORS = ["tiles", "terrain", "chain", "boxes"]
SHAPES = ["box", "circle", "capsule"]


def lay(world, kind, m=1, count=200, **options):
    """A floor of metre tiles, with its top left corner at the origin."""
    if kind == "boxes":
        for x in range(count):
            world.spawn(Pos((x + 0.5) * m, m / 2), Collider.box(m, m, **options))
    elif kind == "tiles":
        world.spawn(Pos(), Collider.tiles([[1] * count], m, **options))
    elif kind == "chain":
        world.spawn(Pos(), Collider.chain([(x * m, 0) for x in range(count + 1)], **options))
    else:
        squares = [
            [(x * m, 0), ((x + 1) * m, 0), ((x + 1) * m, m), (x * m, m)] for x in range(count)
        ]
        world.spawn(Pos(), Collider.terrain(squares, **options))


def figure(shape, m=1, **options):
    """Each is 0.8 high, and they pass through each other."""
    options |= {"category": 2, "mask": 1}
    if shape == "circle":
        return Collider.circle(0.4 * m, **options)
    if shape == "polygon":
        corners = [(-0.4, -0.4), (0.4, -0.4), (0.4, 0.4), (-0.4, 0.4)]
        return Collider.polygon([(x * m, y * m) for x, y in corners], **options)
    return getattr(Collider, shape)((0.8 if shape == "box" else 0.5) * m, 0.8 * m, **options)


@pytest.mark.parametrize("m", [1, 32])
@pytest.mark.parametrize("kind", FLOORS)
@pytest.mark.parametrize("speed", [0.7, 7, 47])
def test_no_snag_or_hop_over_200_tiles(m, kind, speed):
    world, things = make_world((0, GRAVITY * m), m), {}
    lay(world, kind, m)
    ticks = min(int(197 * 60 / speed), 1700 if speed > 1 else 400)
    for shape in [*SHAPES, "polygon"]:
        for way in (1, -1):
            rolls = shape == "circle"
            things[shape, way] = body(
                world, (100 - 98.7 * way) * m, -0.4 * m, figure(shape, m, friction=0.6 * rolls),
                vx=way * speed * m, spin=way * rolls * speed / 0.4,
                fixed_rotation=shape == "capsule",
            )  # fmt: skip
    for _ in range(ticks // 4):
        run(world, 4)
        for name, thing in things.items():
            assert abs(thing[Pos].y / m + 0.4) < 1e-3, name
    for (shape, way), thing in things.items():
        assert thing[Body].vx / m == approx(way * speed, rel=1e-3), shape
        assert thing[Pos].x / m == approx(
            100 + way * (speed * (ticks // 4) / 15 - 98.7), abs=0.05
        ), shape


@pytest.mark.parametrize("kind", FLOORS)
@pytest.mark.parametrize("shape", SHAPES)
def test_a_tiny_body_fired_at_a_seam_stays_out(kind, shape):
    world, things = make_world(), []
    lay(world, kind, count=200)
    for size in (0.004, 0.03):
        for speed in (3, 40, 390):
            for lean in (0, 1e-4, 0.2):
                shot = figure(shape, size)
                things.append(body(world, 20 - lean, -1, shot, vx=lean * speed, vy=speed))
    run(world, 60)
    assert [at for at, thing in enumerate(things) if thing[Pos].y > 0] == []


@pytest.mark.parametrize("kind", ["tiles", "terrain", "loop", "boxes"])
def test_shots_into_inner_corners_stay_in(kind):
    world, random = make_world(), np.random.default_rng(3)
    cells = np.pad(np.zeros((3, 3)), 1, constant_values=1)
    cells[2, 2] = kind != "loop"
    squares = [[(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)] for y, x in np.argwhere(cells)]
    for made in {
        "tiles": [Collider.tiles(cells, 1)],
        "terrain": [Collider.terrain(squares)],
        "loop": [Collider.chain([(1, 1), (4, 1), (4, 4), (1, 4)], loop=True)],
        "boxes": [Collider.polygon(square) for square in squares],
    }[kind]:
        world.spawn(Pos(), made)
    things = []
    for at in range(72):
        shot = figure(SHAPES[at % 3], random.choice([0.02, 0.2, 0.9]), restitution=at % 2 * 0.9)
        velocity = random.uniform(5, 200) * np.exp(1j * math.pi / 4 * (at // 6))
        things.append(body(world, 1.5, 1.5, shot, vx=velocity.real, vy=velocity.imag))
    run(world, 240)
    places = [(math.floor(thing[Pos].x), math.floor(thing[Pos].y)) for thing in things]
    assert [
        at for at, (x, y) in enumerate(places) if not (0 < x < 4 and 0 < y < 4) or cells[y, x]
    ] == []


@pytest.mark.parametrize("kind", FLOORS)
@pytest.mark.parametrize("side", [-1, 1])
def test_outer_corners_and_open_ends(kind, side):
    world, end = make_world(), 2 + 2 * side
    lay(world, kind, count=4)
    held = body(world, end + 0.38 * side, -1, figure("box"), fixed_rotation=True, bullet=True)
    missed = body(world, end + 0.41 * side, -1, figure("box"))
    rolled = body(world, end + 0.1 * side, -0.5, figure("circle"))
    blocked = [
        body(
            world,
            end + 2 * side,
            0.1,
            figure(shape),
            vx=-side * speed,
            gravity_scale=0,
            fixed_rotation=True,
        )
        for shape in ("box", "polygon", "capsule")
        for speed in (3, 90)
    ]
    run(world, 90)
    assert (held[Pos].x, held[Pos].y) == approx((end + 0.38 * side, -0.4), abs=1e-3)
    assert (missed[Body].vx, missed[Body].vy) == approx((0, 15), abs=1e-3)
    assert rolled[Pos].y > 1 and rolled[Body].vx * side > 0.5
    assert [(thing[Pos].x - end) * side for thing in blocked] == approx(
        [0.4] * 4 + [0.25] * 2, abs=5e-3
    )


@pytest.mark.parametrize("kind", ["chain", "terrain"])
@pytest.mark.parametrize("shape", SHAPES)
def test_up_a_slope_and_back_onto_the_floor(kind, shape):
    world, line = make_world(), [(-40, 0), (0, 0), (20, -5)]
    world.spawn(
        Pos(),
        Collider.chain(line) if kind == "chain" else Collider.terrain([[*line, (20, 2), (-40, 2)]]),
    )
    thing = body(world, -2, -0.4, figure(shape, friction=0), vx=5, fixed_rotation=True)
    run(world, 360)
    # Each time over the bend, it loses the part of its speed that goes into the new surface.
    assert (thing[Body].vx, thing[Pos].y) == approx((-5 * 16 / 17, -0.4), rel=0.02)


def platform(world, kind, m=1, **fields):
    """One-way, from x = -2 to 2, with its top at 0."""
    corners = [(-2 * m, 0), (2 * m, 0), (2 * m, 0.2 * m), (-2 * m, 0.2 * m)]
    made = {
        "box": Collider.box(4 * m, 0.2 * m, y=0.1 * m, one_way=True),
        "chain": Collider.chain([(x * m, 0) for x in range(-2, 3)], one_way=True),
        "terrain": Collider.terrain([corners], one_way=True),
        "tiles": Collider.tiles([[1] * 4], (m, 0.2 * m), x=-2 * m, one_way=True),
    }[kind]
    return body(world, 0, 0, made, **{"kind": "static" if not fields else "kinematic"} | fields)


on_every_platform = pytest.mark.parametrize("kind", ["box", "chain", "terrain", "tiles"])


@on_every_platform
@pytest.mark.parametrize("m", [1, 32])
@pytest.mark.parametrize("rise", [0, 2, 20])
def test_landing_and_standing_on_a_one_way_platform_and_its_very_edge(kind, m, rise):
    world, things = make_world((0, GRAVITY * m), m), {}
    lift = platform(world, kind, m, **{"vy": -rise * m} if rise else {})
    for shape in SHAPES:
        edge = 2.39 if shape == "box" else 1.999
        for x in (0, 0.5, edge, -edge):
            for height, speed in ((0, 0), (0.3, 0), (1, 8), (3, 150)):
                made = figure(shape, m)
                things[shape, x, speed, height] = body(
                    world, x * m, -(0.4 + height) * m, made, vy=speed * m, fixed_rotation=True
                )
    run(world, 90)
    lost = [
        name for name, thing in things.items() if abs((thing[Pos].y - lift[Pos].y) / m + 0.4) > 2e-3
    ]
    assert lost == []


@on_every_platform
def test_jumping_up_through_a_one_way_platform(kind):
    world = make_world()
    platform(world, kind)
    jumps = {
        (shape, height): body(
            world, 0, 1, figure(shape), vy=-math.sqrt(20 * height), fixed_rotation=True
        )
        for shape in SHAPES
        for height in (0.8, 1.3, 1.5, 12)
    }
    passer = body(world, -3, 0, figure("box"), vx=3, gravity_scale=0)
    run(world, 210)
    for (shape, height), thing in jumps.items():
        assert thing[Pos].y == approx(-0.4, abs=1e-3) if height > 1.4 else thing[Pos].y > 9, shape
    assert (passer[Body].vx, passer[Pos].y) == (3, 0)


@on_every_platform
def test_tumbling_bodies_land_on_a_one_way_platform(kind):
    world, random = make_world(), np.random.default_rng(2)
    platform(world, kind, 10)
    things = [
        body(
            world,
            0,
            -random.uniform(0.7, 2),
            figure(SHAPES[at % 2 * 2]),
            spin=random.uniform(-15, 15),
        )
        for at in range(100)
    ]
    run(world, 120)
    assert [at for at, thing in enumerate(things) if thing[Pos].y > -0.2] == []


@on_every_platform
def test_a_one_way_lift_that_stops_as_it_is_landed_on(kind):
    world = make_world()
    lift = platform(world, kind, vy=-4)
    things = [
        body(world, 0, -0.4 - height, figure("box"), fixed_rotation=True)
        for height in np.linspace(0.3, 0.9, 40)
    ]
    run(world, 8)
    lift[Body].vy = 0
    run(world, 90)
    assert [thing[Pos].y - lift[Pos].y for thing in things] == approx([-0.4] * 40, abs=1e-3)


@pytest.mark.parametrize(("walls", "m"), [("boxes", 32), ("loop", 1)])
def test_elastic_balls_and_paddles_stay_in_a_thin_box(walls, m):
    world, random, balls = make_world((0, 0), m), np.random.default_rng(4), []
    if walls == "loop":
        world.spawn(Pos(), Collider.chain([(-4, -3), (4, -3), (4, 3), (-4, 3)], loop=True))
    for side in (-1, 1) if walls == "boxes" else ():
        world.spawn(Pos(side * 4.01 * m, 0), Collider.box(0.02 * m, 6.04 * m))
        world.spawn(Pos(0, side * 3.01 * m), Collider.box(8.04 * m, 0.02 * m))
    # Both go right up to the walls, and so squeeze balls against them.
    paddle = body(world, 0, 2.5 * m, Collider.box(2 * m, 0.3 * m), kind="kinematic")
    press = body(world, 0, 0, Collider.box(3 * m, 0.3 * m), kind="kinematic")
    for at in range(24):
        ball = figure("circle", (0.1, 0.3, 0.7)[at % 3] * m, restitution=1, friction=at % 2 * 0.3)
        vx, vy = random.uniform(-15, 15, 2) * m
        balls.append(body(world, 0, -m, ball, vx=vx, vy=vy, bullet=at % 4 == 0))
    for tick in range(2000):
        paddle[Body].vx = (3 * m * math.sin(tick / 20) - paddle[Pos].x) * 60
        press[Body].vy = (2.85 * m * math.sin(tick / 50) - press[Pos].y) * 60
        world.step()
    for ball in balls:
        assert abs(ball[Pos].x) < 4 * m and abs(ball[Pos].y) < 3 * m


@pytest.mark.parametrize("wall", ["box", "chain"])
@pytest.mark.parametrize("speed", [0.5, 5, 30])
def test_a_squeezed_ball_goes_through_the_paddle_and_not_the_wall(wall, speed):
    world = make_world((0, 0))
    world.spawn(
        Pos(),
        Collider.box(0.02, 900, x=0.01) if wall == "box" else Collider.chain([(0, -450), (0, 450)]),
    )
    body(world, -1.5, 0, Collider.box(0.3, 900), kind="kinematic", vx=speed)
    balls = [
        body(world, -0.6, 0, figure(shape, size, restitution=bounce))
        for shape in SHAPES
        for size in (0.1, 0.9)
        for bounce in (0, 1)
    ]
    run(world, int(180 / speed) + 20)
    assert [at for at, ball in enumerate(balls) if ball[Pos].x > 0] == []
