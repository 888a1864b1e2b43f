import math

import numpy as np
import pytest

import tickwork as tw

ODD = [math.nan, math.inf, -math.inf, 1e30, -1e30, 1e15, 0]


def cloud(random):
    count, kind = random.choice([0, 1, 2, 9, 40, 150]), random.integers(5)
    if kind == 0:  # ties, and points just a radius apart
        return random.integers(-4, 4, (count, 2)).astype(float)
    points = random.normal(random.choice([0, -1e7, 1e13]), [0, 0.3, 3, 30, 3][kind], (count, 2))
    if kind == 4:
        is_odd = random.random((count, 2)) < 0.3
        points[is_odd] = random.choice(ODD, is_odd.sum())
    return points


def cases():
    for seed in range(300):
        random = np.random.default_rng(seed)
        points, others = cloud(random), cloud(random) if seed % 2 else None
        with np.errstate(invalid="ignore"):
            offsets = points[:, None] - (points if others is None else others)
        squares = np.square(offsets).sum(axis=2)
        squares[squares == math.inf] = math.nan
        if others is None:
            np.fill_diagonal(squares, math.nan)
        yield random, points, others, random.choice([0, 0.2, 1, 5, 1e20]), offsets, squares


def listed(is_near, others):
    return [each.tolist() for each in (np.triu(is_near) if others is None else is_near).nonzero()]


def test_pairs_counts_and_overlaps_are_those_of_comparing_everything():
    for random, points, others, radius, _, squares in cases():
        is_near = squares <= radius * radius
        found = tw.near.pairs(points, radius, others)
        assert [each.tolist() for each in found] == listed(is_near, others)
        assert tw.near.counts(points, radius, others).tolist() == is_near.sum(axis=1).tolist()
        radii, other_radii = (random.choice([0, 0.5, 1, 1, 40], size) for size in squares.shape)
        reach = np.add.outer(radii, radii if others is None else other_radii)
        found = tw.near.overlaps(points, radii, others, other_radii)
        assert [each.tolist() for each in found] == listed(squares <= reach * reach, others)


def test_the_nearest_come_in_order_and_ties_go_to_the_lower_index():
    for random, points, others, radius, _, squares in cases():
        k, radius = random.choice([1, 3, 20]), random.choice([radius, math.inf])
        squares = np.where(squares <= radius * radius, squares, math.inf)
        squares = np.pad(squares, ((0, 0), (0, k)), constant_values=math.inf)
        order = squares.argsort(axis=1, kind="stable")[:, :k]
        distances = np.sqrt(np.take_along_axis(squares, order, axis=1))
        expected = np.where(distances < math.inf, order, -1), distances
        assert np.array_equal(tw.near.nearest_k(points, k, others, radius=radius), expected)
        first = tw.near.nearest(points, others, radius=radius)
        assert np.array_equal(first, np.array(expected)[:, :, 0])


def test_separation_and_flocking_are_plain_sums():
    for random, points, others, radius, offsets, squares in cases():
        if others is not None:
            continue
        is_near, velocities = squares <= radius * radius, random.normal(size=points.shape)
        offsets, counts = np.where(is_near[..., None], offsets, 0), is_near.sum(axis=1)
        means = np.hstack([-offsets.sum(axis=1), is_near @ velocities]).T / np.maximum(counts, 1)
        assert np.allclose(tw.near.flock(points, velocities, radius), [counts, *means])
        pushes = np.transpose(tw.near.separation(points, radius, limit=math.inf))
        with np.errstate(all="ignore"):
            strengths = np.where(is_near, 1 / np.sqrt(squares) - 1 / radius, 0)
            plain = (offsets * strengths[..., None]).sum(axis=1)
        is_alone = ~(squares == 0).any(axis=1)
        assert np.allclose(pushes[is_alone], plain[is_alone], atol=1e-5)
        assert not pushes.sum(axis=0).any()
        assert (np.hypot(*tw.near.separation(points, radius)) < 1 + 1e-9).all()


def test_separation_does_not_depend_on_the_order_of_the_points():
    points = np.random.default_rng(0).normal(size=(500, 2))
    backward = np.array(tw.near.separation(points[::-1], 0.5))
    assert np.array_equal(tw.near.separation(points, 0.5), backward[:, ::-1])


def test_a_crowd_at_one_point_spreads_out():
    points = np.zeros((200, 2))
    for _ in range(300):
        points += np.transpose(tw.near.separation(points, 10))
    assert tw.near.nearest(points)[1].min() > 4


def test_too_great_a_crowd_is_refused_but_its_nearest_are_found():
    points = np.ones((100_000, 2))
    for query in (tw.near.pairs, tw.near.counts, tw.near.separation, tw.near.overlaps):
        with pytest.raises(tw.WorldError, match="too many points are near"):
            query(points, 1)
    assert tw.near.nearest(points)[0].tolist() == [1] + [0] * 99_999


def test_points_come_in_any_form():
    rows = [(0, 0), (3, 4), (9, 9)]
    frozen = np.array(rows, np.float64)
    frozen.flags.writeable = False
    world = tw.Game("forms").world()
    spawned = world.spawn_many(3, tw.Pos(*frozen.T))
    unaligned = np.frombuffer(b"." + frozen.T.tobytes(), offset=1).reshape(2, 3)
    for points in [
        rows, tuple(rows), [list(row) for row in rows], frozen, np.float32(rows), tuple(frozen.T),
        np.array(rows, ">u2"), ([0, 3, 9], [0, 4, 9]), tuple(unaligned), world.query(tw.Pos)[0],
        spawned, list(world.each(tw.Pos)),
    ]:  # fmt: skip
        assert tw.near.counts(points, 5).tolist() == [1, 1, 0]
    assert tw.near.counts((1, 1), 5, rows).tolist() == [2]
    assert tw.near.counts([], 5).tolist() == []


@pytest.mark.parametrize(
    "points",
    [None, 3, "ab", [1, 2, 3], [(1, 2, 3)], ([1, 2], [3]), [("1", "2")], np.ones((2, 2, 2))],
)
def test_what_is_not_points_is_refused(points):
    with pytest.raises(tw.WorldError, match="points takes"):
        tw.near.pairs(points, 1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: tw.near.pairs([], -1), "radius"),
        (lambda: tw.near.separation([], math.nan), "radius"),
        (lambda: tw.near.nearest_k([], 0), "k must be"),
        (lambda: tw.near.overlaps([(0, 0)], [1, 2]), "or 1 of them"),
        (lambda: tw.near.overlaps([(0, 0)], [math.nan]), "from 0 up"),
        (lambda: tw.near.flock([(0, 0)], [], 1), "0 velocities"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(tw.WorldError, match=message):
        mistake()


class Foe(tw.Component):
    pass


class Shot(tw.Component):
    pass


def test_entities_are_found_where_rows_have_just_put_them_unless_destroyed():
    game, checked = tw.Game("rows"), []

    @game.system
    def look(world: tw.World):
        for pos in world.each(tw.Pos):
            pos.x += 100
        assert tw.near.entities(world, (104, 0), 6, Foe) == [b, a, c]
        assert tw.near.entities(world, b, 50, without=[Shot]) == [a, c]
        assert tw.near.entity_pairs(world, Shot, Foe, 4) == [(shot, a), (shot, b)]
        assert tw.near.entity_pairs(world, Foe, Foe, 5) == [(a, b), (b, c)]
        assert tw.near.entity_pairs(world, Shot, tw.Pos, 2) == [(shot, a)]
        assert tw.near.closest_pairs(world, Foe, Foe) == [(a, b), (b, a), (c, b)]
        assert tw.near.closest_pairs(world, Foe, Shot, 4) == [(a, shot), (b, shot)]
        assert tw.near.closest_pairs(world, Shot, Shot) == []
        assert tw.near.closest_pairs(world, Shot, tw.Box) == tw.near.entities(world, a, 9, tw.Box)
        b.destroy()
        assert tw.near.closest(world, shot[tw.Pos], Foe) == a
        assert tw.near.closest(world, (105, 0), Foe) == a
        assert tw.near.closest(world, c, radius=8) is None
        assert tw.near.entity_pairs(world, Foe, Foe, 5) == []
        checked.append(world.tick)

    world = game.world()
    a, b, c = (world.spawn(Foe(), tw.Pos(x, 0)) for x in (0, 5, 10))
    shot = world.spawn(Shot(), tw.Pos(1, 0))
    world.step()
    assert checked == [1]
