import math

import numpy as np
import pytest
from physics.kit import body, floor, make_world, run

import tickwork as tw
from tickwork.kernel.systems.physics import stepping

P, C = tw.physics, tw.Collider
approx = pytest.approx
TRIANGLE = [(-1, -0.5), (1, -0.5), (0, 1)]


def put(world, x, y, collider):
    return world.spawn(tw.Pos(x, y), collider)


@pytest.mark.parametrize(
    "collider",
    [C.box(2, 2), C.circle(1), C.capsule(2, 5), C.box(1, 1, 0.5), C.chain([(-1, -3), (-1, 3)])],
)
def test_a_ray_gives_the_point_normal_and_fraction(collider):
    world = make_world()
    target = put(world, 5, 0, collider)
    hit = P.raycast(world, (0, 0), (10, 0))
    assert hit.entity == hit.collider == target
    assert (*hit.point, *hit.normal, hit.fraction) == approx((4, 0, -1, 0, 0.4), abs=1e-6)
    assert P.raycast(world, (0, 0), (3.99, 0)) is None
    assert P.raycast(world, (0, 0), (0, 0)) is None
    assert P.raycast(world, (5, 0), (10, 0)) is None, "it starts inside, or behind"


def test_filters_and_the_order_of_all_hits():
    world = make_world()
    far, near = put(world, 8, 0, C.box(1, 1, category=2)), body(world, 2, 0)
    arm, sensor = (
        world.spawn(C.circle(0.5, x=2, body=near)),
        put(world, 6, 0, C.box(1, 1, sensor=True)),
    )

    def found(**options):
        return [
            (hit.entity, hit.collider) for hit in P.raycast_all(world, (0, 0), (9, 0), **options)
        ]

    assert found() == [(near, near), (near, arm), (far, far)]
    assert found(ignore=near) == found(mask=2) == found(mask=~1) == [(far, far)]
    assert found(ignore=arm, sensors=True) == [(near, near), (sensor, sensor), (far, far)]
    ignored = tw.Entities(world, [near.id, far.id])
    assert list(P.raycast_many(world, (0, 0), [(9, 0)] * 2, ignore=ignored).entity) == [far, near]


def test_one_way_surfaces_stop_casts_only_from_above():
    for collider in (C.box(4, 1, one_way=True), C.chain([(-2, -0.5), (2, -0.5)], one_way=True)):
        world = make_world()
        put(world, 0, 0, collider)
        for cast in (P.raycast, lambda world, *ends: P.shape_cast(world, C.circle(0.2), *ends)):
            assert cast(world, (0, -3), (0, 3)).point == approx((0, -0.5))
            assert cast(world, (0, 3), (0, -3)) is cast(world, (-5, 0), (5, 0)) is None
        assert P.overlap(world, C.circle(1), (0, 0))


def test_a_shape_that_starts_in_something_is_stopped_only_from_going_deeper():
    world = make_world()
    for x in range(10):
        put(world, x, 0.5, C.box(1, 1))
    box = C.box(1, 1)
    assert P.shape_cast(world, box, (0, -0.5), (9, -0.5)) is None
    assert P.shape_cast(world, box, (0, -0.4), (0, -3)) is None
    hit = P.shape_cast(world, box, (0, -0.4), (0, 3))
    assert (hit.fraction, hit.normal) == (0, (0, -1))
    assert len(P.shape_cast_all(world, C.circle(0.3), (-3, 0.5), (20, 0.5))) == 10


def test_overlaps_find_the_insides_of_tiles_and_terrain_once():
    world = make_world()
    tiles = put(world, 0, 0, C.tiles(np.tri(20), 1))
    hill = put(world, 30, 0, C.terrain([[(0, 0), (9, 1), (4, 4), (9, 9), (0, 9)]]))
    assert list(P.overlap_point(world, (3, 10)).entity) == [tiles]
    assert list(P.overlap(world, C.polygon(TRIANGLE), (32, 5)).entity) == [hill]
    assert list(P.overlap_box(world, (50, 50), (-1, -1)).entity) == [tiles, hill]
    assert list(P.overlap_box(world, (3.5, 9.5), (3.5, 9.5)).entity) == [tiles]
    assert not P.overlap_point(world, (37, 4)) and not P.overlap_box(world, (-2, 0), (0, 5))
    assert P.overlap_many(world, None, [(3, 10), (15, 2), (31, 5)]).query.tolist() == [0, 2]


def test_no_ray_slips_between_two_edges():
    world = make_world()
    corners = [(7 * math.cos(n / 8), 7 * math.sin(n / 8)) for n in range(50)]
    put(world, 0, 0, C.chain(corners, loop=True))
    assert P.raycast_many(world, (0, 0), 2 * np.float32(corners)).hit.all()


def scene(seed):
    """With each collider as corners and a radius, for `gaps`."""
    random, world, shapes = np.random.default_rng(seed), make_world(gravity=(0, 0)), []
    for _ in range(60):
        collider, corners, radius = random_shape(random)
        x, y = np.float32(random.uniform(-15, 15, 2)).tolist()
        kind = [tw.Body(kind="kinematic")] * int(random.integers(2))
        entity = world.spawn(tw.Pos(x, y), collider, *kind)
        shapes.append((entity, corners + complex(x, y), radius))
    return random, world, shapes


def random_shape(random):
    a, b, angle = random.uniform(0.3, 1), random.uniform(1.1, 2), random.uniform(-3, 3)
    collider, corners, radius = [
        (C.box(2 * a, 2 * b, angle=angle), [(-a, -b), (a, -b), (a, b), (-a, b)], 0),
        (C.circle(a), [(0, 0)], a),
        (C.capsule(2 * a, 2 * b, angle=angle), [(0, a - b), (0, b - a)], a),
        (C.polygon(TRIANGLE, a / 4, angle=angle), TRIANGLE, a / 4),
    ][random.integers(4)]
    return collider, np.array([complex(*at) for at in corners]) * np.exp(1j * angle), radius


def gaps(places, corners, radius, shapes):
    """By shape and place, through the differences of their corners. 0 or less is an overlap."""
    turns, rows = np.exp(2j * np.pi * np.arange(8) / 8), []
    for _, theirs, their_radius in shapes:
        sides = np.concatenate([np.roll(each, 1) - each for each in (corners, theirs)])
        cloud = (theirs[:, None] - corners).ravel()[:, None] - places
        axes = np.concatenate((1j * sides, -1j * sides, turns))
        axes = np.broadcast_to(axes[axes != 0][:, None], (np.count_nonzero(axes), len(places)))
        axes = np.concatenate((axes, cloud))
        apart = (cloud[None] * (axes.conj() / abs(axes))[:, None]).real.min(axis=1).max(axis=0)
        rows.append(apart - radius - their_radius)
    return np.array(rows)


@pytest.mark.parametrize("seed", range(6))
def test_queries_agree_with_brute_force(seed):
    random, world, shapes = scene(seed)
    shape, corners, radius = random_shape(random) if seed > 1 else (None, np.zeros(1, complex), 0)
    starts, ends = random.uniform(-18, 18, (2, 60, 2))
    first, last = starts.view(complex)[:, 0], ends.view(complex)[:, 0]
    before = gaps(first, corners, radius, shapes)
    overlaps = P.overlap_many(world, shape, starts)
    wanted = [(query, shapes[at][0]) for query, at in np.argwhere(before.T < 0)]
    assert list(zip(overlaps.query, overlaps.entity, strict=True)) == wanted != []

    hits = (
        P.shape_cast_many(world, shape, starts, ends)
        if shape
        else P.raycast_many(world, starts, ends)
    )
    is_clear = before.min(axis=0) > 0
    assert (is_clear & hits.hit).sum() > 10
    path = first + (last - first) * hits.fraction * np.linspace(0, 1, 30)[:, None]
    along = gaps(path[:, is_clear].ravel(), corners, radius, shapes).reshape(len(shapes), 30, -1)
    assert along.min() > -2e-4
    numbers = {entity.id: at for at, (entity, _, _) in enumerate(shapes)}
    for column, query in enumerate(np.flatnonzero(is_clear)):
        if hits.hit[query]:
            assert along[numbers[hits.entity.ids[query]], -1, column] == approx(0, abs=1e-4)


def test_results_do_not_depend_on_the_cache_and_change_nothing():
    world, random = make_world(), np.random.default_rng(0)
    put(world, -20, 0, C.tiles(np.ones((2, 40)), 1))
    floor(world)
    for n in range(80):
        body(world, n % 10 - 5, -0.5 - n // 10, C.circle(0.5) if n % 7 == 0 else None)
    starts, ends = random.integers(-16, 16, (2, 200, 2)) / 2
    asks = [
        lambda: P.raycast_many(world, starts, ends),
        lambda: P.shape_cast_many(world, C.box(1, 1), starts, ends),
        lambda: P.overlap_many(world, C.capsule(1, 2), starts),
        lambda: P.raycast_all(world, (-9, -1), (9, 1)),
    ]
    for _ in range(4):
        run(world, 25)
        before, warm = world.hash(), [list(ask()) for ask in asks]
        for ask, expected in zip(asks, warm, strict=True):
            stepping.forget(world)
            assert list(ask()) == expected != []
        singles = [P.raycast(world, start, end) for start, end in zip(starts, ends, strict=True)]
        assert [hit for hit in singles if hit] == warm[0]
        assert world.hash() == before


def test_in_systems_and_draw_functions():
    game, seen = tw.Game("queries", guard=False), []
    game.physics(meter=1)

    def look(world):
        seen.append(P.raycast(world, (0, 0), (9, 0)).entity)

    @game.system
    def shoot(world: tw.World):
        look(world)
        seen[0].destroy()
        look(world)

    @game.draw
    def aim(world: tw.World, screen: tw.Screen):
        look(world)

    world = game.world()
    near, far = body(world, 2, 0), put(world, 6, 0, C.box(1, 1))
    world.spawn(C.circle(0.5, x=2, body=near))
    world.step()
    game.screen(world)
    assert seen == [near, far, far]


@pytest.mark.parametrize(
    "ask",
    [
        lambda world: P.raycast(world, (math.nan, 0), (1, 1)),
        lambda world: P.raycast(world, (0, 0), (math.inf, 1)),
        lambda world: P.raycast(world, (0, 0, 0), "ab"),
        lambda world: P.raycast(world, (0, 0), (1, 1), mask=1.5),
        lambda world: P.raycast(world, (0, 0), (1, 1), ignore=3),
        lambda world: P.raycast(world, (0, 0), (1, 1), sensor=True),
        lambda world: P.raycast_many(world, np.zeros((3, 2)), np.zeros((2, 2))),
        lambda world: P.raycast_many(world, np.zeros((2, 3)), (0, 0)),
        lambda world: P.raycast_many(world, [(0, math.nan)], (0, 0)),
        lambda world: P.overlap(world, C(), (0, 0)),
        lambda world: P.overlap(world, C.circle(1, angle=math.nan), (0, 0)),
        lambda world: P.overlap(world, C.circle(np.ones(3)), (0, 0)),
        lambda world: P.overlap(world, C.chain([(0, 0), (1, 1)]), (0, 0)),
        lambda world: P.shape_cast(world, "box", (0, 0), (1, 1)),
    ],
)
def test_bad_questions_are_refused(ask):
    with pytest.raises(tw.WorldError):
        ask(make_world())


def test_empty_worlds_and_batches():
    world = make_world()
    assert P.raycast(world, (0, 0), (1, 1)) is None
    assert len(P.raycast_many(world, [], [])) == len(P.overlap_point(world, (0, 0))) == 0


@pytest.mark.parametrize("count", [3, 1500])
def test_each_write_to_an_array_in_hand_is_seen_by_the_next_query_and_the_step(count):
    game = tw.Game("held")
    game.physics(0, 1)

    @game.system(phase="intent")
    def shift(world: tw.World, pos: tw.Columns[tw.Pos]):
        xs, ys = pos.x, pos.y
        for moved in (xs, xs, ys, xs):
            assert len(tw.physics.overlap_point(world, (xs[0], ys[0]))) == 1
            moved[0] -= 10
        assert len(tw.physics.overlap_point(world, (xs[0], ys[0]))) == 1
        ys[0] -= 10

    world = game.world()
    world.spawn_many(count, tw.Pos(3.0 * np.arange(count), 0), tw.Collider.circle(1))
    run(world, 2)
    assert len(tw.physics.overlap_point(world, (-60, -40))) == 1
