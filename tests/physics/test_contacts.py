"""Where shapes touch, and how they rest and stack."""

import itertools
import math

import numpy as np
import pytest
from physics.kit import GRAVITY, body, floor, make_world, run
from pytest import approx

import tickwork as tw
from tickwork import Body, Collider, Pos
from tickwork.kernel.systems.physics.system import space_of

SLOP = 0.005
OBLONG = [-0.6 - 0.3j, 0.6 - 0.3j, 0.6 + 0.3j, -0.6 + 0.3j]
WEDGE = [-0.5 - 0.3j, 0.7 - 0.2j, -0.2 + 0.5j]


def polygon(corners, radius=0.0):
    return Collider.polygon([(corner.real, corner.imag) for corner in corners], radius)


SHAPES = {
    "box": (Collider.box(1.2, 0.6), OBLONG, 0),
    "box as a polygon": (polygon(OBLONG), OBLONG, 0),
    "rounded box": (Collider.box(1.2, 0.6, 0.2), OBLONG, 0.2),
    "circle": (Collider.circle(0.4), [0j], 0.4),
    "capsule": (Collider.capsule(1.4, 0.5), [-0.45, 0.45], 0.25),
    "wedge": (polygon(WEDGE), WEDGE, 0),
    "rounded wedge": (polygon(WEDGE, 0.15), WEDGE, 0.15),
}
DIRECTIONS = np.exp(1j * np.linspace(0, math.tau, 2000))


def gaps_along(a, b, directions):
    """Between two sets of corners, with a row for each pose."""
    a, b = ((corners[:, :, None] * directions.conj()[..., None, :]).real for corners in (a, b))
    return b.min(1) - a.max(1)


def widest(a, b):
    """By trying every direction, and then those near the best."""
    best = DIRECTIONS[gaps_along(a, b, DIRECTIONS).argmax(1)]
    near = best[:, None] * np.exp(1j * np.linspace(-0.004, 0.004, 200))
    gaps = gaps_along(a, b, near)
    return gaps.max(1), near[np.arange(len(a)), gaps.argmax(1)]


def posed(first, second, depths):
    """Angles and offsets at which the two overlap by about those depths."""
    random, radii = np.random.default_rng(5), SHAPES[first][2] + SHAPES[second][2]
    angles = random.uniform(-3, 3, (2, len(depths)))
    angles[1, ::4] = angles[0, ::4] + math.pi / 2 * random.integers(2, size=len(angles[0, ::4]))
    a, b = (
        np.exp(1j * turn)[:, None] * SHAPES[name][1]
        for name, turn in zip((first, second), angles, strict=True)
    )
    offsets = 2 * np.exp(1j * random.uniform(0, math.tau, len(depths)))
    gaps, normals = widest(a, b + offsets[:, None])
    offsets -= normals * (gaps - radii + depths)
    return angles, offsets, a, b + offsets[:, None], radii


def manifolds_of(first, second, angles, offsets):
    """The row of each pose, or None, with its points measured from the first shape's Pos."""
    world, rows = make_world((0, 0)), {}
    for at, offset in enumerate(offsets):
        x, y = at % 12 * 6, at // 12 * 6
        world.spawn(Pos(x, y), SHAPES[first][0], Body("static", angle=angles[0, at]))
        body(world, x + offset.real, y + offset.imag, SHAPES[second][0], angle=angles[1, at])
    world.step()
    space = space_of(world)
    for pair, row in zip(space.pairs[1 : space.pair_count + 1], space.manifolds[1:], strict=False):
        rows[int(pair["a"])] = row if row["gap0"] < 1 else None
    start = min(np.flatnonzero(space.bodies["id"]))
    return [rows.get(start + 2 * at) for at in range(len(offsets))]


@pytest.mark.parametrize(("first", "second"), list(itertools.product(SHAPES, repeat=2)))
def test_manifolds_agree_with_brute_force(first, second):
    angles, offsets, a, b, radii = posed(first, second, np.linspace(-0.04, 0.25, 60))
    true_gaps = widest(a, b)[0] - radii
    for at, row in enumerate(manifolds_of(first, second, angles, offsets)):
        true_gap, ours, theirs = true_gaps[at], a[at : at + 1], b[at : at + 1]
        if row is None:
            # Sharp corners may share up to the slop, so that they do not catch.
            assert true_gap > (0.0199 if radii else -SLOP), at
            continue
        normal, gap = complex(row["normal_x"], row["normal_y"]), min(row["gap0"], row["gap1"])
        along = gaps_along(ours, theirs, np.array([normal]))[0, 0] - radii
        assert abs(normal) == approx(1, abs=1e-5) and true_gap < 0.03
        assert along == approx(true_gap, abs=SLOP if true_gap > 0 else 0.002), at
        # Cutting a side to a face's length can only make it shallower.
        assert (
            along - 1e-4
            <= gap
            <= (max(true_gap + 2 * SLOP, true_gap / 4) if true_gap < 0 else 0.02)
        ), at
        for number in "01":
            if (own := row[f"gap{number}"]) < 0:
                point = np.array([[complex(row[f"x{number}"], row[f"y{number}"])]])
                for corners, name in ((ours, first), (theirs, second)):
                    assert widest(corners, point)[0][0] - SHAPES[name][2] < -own / 2 + 1e-3, at


@pytest.mark.parametrize("other", ["box", "circle"])
def test_the_fast_paths_agree_with_the_general_one(other):
    angles, offsets, *_ = posed("box", other, np.linspace(0.01, 0.3, 140))
    fast, general = (manifolds_of(name, other, angles, offsets) for name in list(SHAPES)[:2])
    for ours, theirs in zip(fast, general, strict=True):
        names = [
            "normal_x",
            "normal_y",
            "x0",
            "y0",
            "gap0",
            "gap1",
            *["x1", "y1"] * (other == "box"),
        ]
        assert ours[names].tolist() == approx(theirs[names].tolist(), abs=1e-4)


def test_a_rounded_corner_just_past_a_face_still_touches():
    world = make_world((0, 0))
    world.spawn(Pos(-1, 1), Collider.box(2, 2))
    spike = [(0.015, -0.45), (-0.1, -2), (0.3, -2)]
    thing = body(world, 0, 0, Collider.polygon(spike, 0.5), fixed_rotation=True)
    run(world, 30)
    assert thing[Pos].y == approx(-0.05, abs=SLOP)


def slabs(m):
    corners = [(-0.5, 0.25), (-0.4, -0.25), (0.4, -0.25), (0.5, 0.25)]
    return {
        "box": Collider.box(m, m / 2),
        "rounded": Collider.box(0.9 * m, 0.4 * m, 0.05 * m),
        "capsule": Collider.capsule(2 * m, m / 2),
        "polygon": Collider.polygon([(x * m, y * m) for x, y in corners]),
    }


@pytest.mark.parametrize("m", [1, 32])
@pytest.mark.parametrize("shape", list(slabs(1)))
def test_a_stack_stands_still(m, shape):
    world = make_world((0, GRAVITY * m), m, sleep=False)
    world.spawn(Pos(0, m), Collider.box(40 * m, 2 * m))
    stack = [
        body(world, 0.01 * m * (row % 2), -(0.25 + 0.51 * row) * m, slabs(m)[shape])
        for row in range(8)
    ]
    run(world, 400)
    assert (stack[-1][Pos].x / m, stack[-1][Pos].y / m) == approx((0.01, -3.73), abs=0.01)
    assert max(math.hypot(each[Body].vx, each[Body].vy) for each in stack) < 0.005 * m
    on_floor = max(contact.impulse for contact in tw.physics.contacts(world))
    assert on_floor == approx(8 * tw.physics.mass_of(stack[0]).mass * GRAVITY * m / 60, rel=2e-3)


@pytest.mark.parametrize(("ratio", "sag"), [(10, 0.005), (100, 0.05)])
def test_a_heavy_box_on_a_light_one(ratio, sag):
    world = make_world()
    floor(world)
    light, heavy = body(world, 0, -0.5), body(world, 0, -1.5, mass=ratio)
    run(world, 400)
    assert (light[Pos].x, heavy[Pos].x, heavy[Pos].y) == approx((0, 0, -1.5), abs=sag)
    assert heavy[Body].asleep


@pytest.mark.parametrize("name", list(SHAPES))
def test_coincident_bodies_part_without_being_thrown(name):
    world = make_world((0, 0))
    pair = [body(world, 3, 3, SHAPES[name][0]) for _ in range(2)]
    run(world, 120)
    corners = [
        np.exp(1j * each[Body].angle) * np.array([SHAPES[name][1]])
        + complex(each[Pos].x, each[Pos].y)
        for each in pair
    ]
    assert widest(*corners)[0][0] - 2 * SHAPES[name][2] > -SLOP
    assert all(math.hypot(each[Body].vx, each[Body].vy) < 0.5 for each in pair)


@pytest.mark.parametrize("shape", list(slabs(1)))
def test_a_buried_body_rises_and_does_not_jump(shape):
    world = make_world()
    floor(world)
    thing = body(world, 0, 0.5, slabs(1)[shape])
    ys = [(world.step(), thing[Pos].y)[1] for _ in range(90)]
    assert min(ys) > -0.251 and ys[-1] == approx(-0.25, abs=1e-3)


def test_no_mass_and_infinite_mass():
    world = make_world()
    floor(world)
    hollow = body(world, 5, -2, Collider.box(1, 1, density=0))
    anvil, twin = body(world, 0, -3, mass=math.inf), body(world, 0.5, -3, mass=math.inf)
    rider = body(world, 0, -5, mass=1e6)
    run(world, 90)
    assert tw.physics.mass_of(hollow)[:2] == (1, math.inf)
    assert (anvil[Pos].y, twin[Pos].x) == (-3, 0.5)
    assert (hollow[Pos].y, rider[Pos].y) == approx((-0.5, -4), abs=1e-3)


@pytest.mark.parametrize("size", [0.002, 0.02, 500])
@pytest.mark.parametrize("shape", list(slabs(1)))
def test_tiny_and_huge_bodies_come_to_rest(size, shape):
    world = make_world()
    floor(world, 4000)
    thing = body(world, 0, -size / 4 - 1, slabs(size)[shape], angle=min(0.3, 0.3 / size))
    run(world, 240)
    assert thing[Pos].y == approx(-size / 4, abs=min(size / 10, 2e-3)) and thing[Body].asleep


def test_corners_edges_and_several_contacts_at_once():
    world = make_world()
    for side in (-1, 1):
        world.spawn(Pos(side * 2 * math.sqrt(2), 0), Collider.box(4, 4, angle=math.pi / 4))
        world.spawn(Pos(20 + side * 2, 0), Collider.polygon([(0, 0), (1, 1), (-1, 1)]))
    ball, plank = (
        body(world, 0.1, -2, Collider.circle(0.5)),
        body(world, 20, -1, Collider.box(6, 0.2)),
    )
    world.spawn(Pos(40, 0.5), Collider.box(1, 1))
    kept = body(world, 40.45, -0.5)
    world.spawn(Pos(60, 0.5), Collider.box(1, 1))
    tipped = body(world, 60.55, -0.5)
    run(world, 180)
    assert (ball[Pos].x, ball[Pos].y) == approx((0, -math.sqrt(0.5)), abs=1e-3)
    assert (plank[Pos].y, plank[Body].angle) == approx((-0.1, 0), abs=1e-3)
    assert (kept[Pos].x, kept[Pos].y) == approx((40.45, -0.5), abs=3e-3) and tipped[Pos].y > 2


@pytest.mark.parametrize("speed", [0, 200])
@pytest.mark.parametrize(
    ("category", "mask", "lands"), [(4, 2, True), (8, 2, False), (4, 1, False)]
)
def test_both_masks_must_agree(speed, category, mask, lands):
    world = make_world()
    floor(world, category=2, mask=5)
    thing = body(world, 0, -1, Collider.box(1, 1, category=category, mask=mask), vy=speed)
    run(world, 60)
    assert (thing[Pos].y < 0) == lands
