import math

import numpy as np
import pytest
from paths.plain import Case

import tickwork as tw
from tickwork.kernel.systems.paths import ground

ODD = [math.nan, math.inf, -math.inf, 1e300, -1e300, 0, 3]


def test_every_cell_steps_along_a_cheapest_route_to_its_nearest_goal():
    for seed in range(120):
        case = Case(seed, cell_size=10, origin=(-35, 7))
        paths, goals = case.paths, [case.any_cell() for _ in range(seed % 3 + 1)]
        goals = [goal for goal in goals if goal in case.open]
        flow = paths.flow(goals)
        for cell in case.open[:: len(case.open) // 6 + 1]:
            costs = case.costs_from(cell)
            least = min((costs.get(goal, math.inf) for goal in goals), default=math.inf)
            assert flow.cost(cell) == flow.costs()[cell] == pytest.approx(least, rel=1e-4)
            assert flow.distance(paths.center(cell)) == flow.cost(cell) * 10
        places = [paths.center(cell) for cell in case.open]
        assert flow.distances(places).tolist() == list(map(flow.distance, places))
        for cell, place, *way in zip(case.open, places, *flow.directions(places), strict=True):
            to = flow.step(cell)
            assert (to == cell) == (flow.cost(cell) in (0, math.inf))
            step = np.subtract(to, cell) / (math.dist(to, cell) or 1)
            assert np.allclose(way, step) and tuple(way) == flow.direction(place)
            if to != cell:
                total = flow.cost(to) + case.step_cost(cell, to)
                assert total == pytest.approx(flow.cost(cell), rel=1e-4)


def test_a_goal_in_a_wall_or_outside_draws_walkers_up_to_it():
    paths = tw.Paths("..#")
    assert paths.flow((2, 0)).step((0, 0)) == (1, 0)
    assert paths.flow_to((-50, 0.5)).direction((1.5, 0.5)) == (-1, 0)
    assert paths.flow_to([(0.1, 0.5), (1.9, 0.5)]).direction((1.5, 0.5)) == (1, 0)


def test_a_field_is_remembered_and_forgetting_changes_nothing():
    walls = np.random.default_rng(0).random((30, 30)) < 0.2
    first = tw.Paths(walls).flow_to((4.2, 4.9))
    assert tw.Paths(walls.copy()).flow((4, 4))._spent is first._spent
    ground.FIELDS.clear()
    ground.GROUNDS.clear()
    again = tw.Paths(walls).flow((4, 4))
    assert again._spent is not first._spent and again.costs() == first.costs()


def test_odd_numbers_give_finite_directions_and_stay_out_of_walls():
    paths, places = tw.Paths(["....", "..#.", "....", "...."]), [(x, y) for x in ODD for y in ODD]
    for goal in [*places, places, []]:
        flow = paths.flow_to(goal)
        assert np.isfinite(flow.directions(places)).all()
        assert not np.isnan(flow.distances(places)).any()
    for radius in (0, 0.3, math.inf):
        ends = paths.slide_many((1.5, 1.5), places, radius)
        assert all(map(paths.is_open, zip(*paths.cells(ends), strict=True)))
        assert len(paths.slide_many(places, places[::-1], radius)[0]) == len(places)
    assert paths.slide((1.5, 1.5), (math.nan, 1)) == (1.5, 2.5)


def test_what_starts_outside_or_deep_in_a_wall_finds_its_way():
    walls = np.zeros((12, 12), bool)
    walls[:7, :7] = True
    paths = tw.Paths(walls, cell_size=8)
    flow, places = paths.flow_to((90, 60)), [(20, 20), (-40, -40), (200, 50), (50, 300), (52, 4)]
    for _ in range(400):
        places = paths.slide_many(places, flow.directions(places), 3)
    assert (np.hypot(places[0] - 90, places[1] - 60) <= 1).all()


@pytest.mark.parametrize("radius", [0, 3, 7])
def test_walkers_arrive_through_narrow_ways(radius):
    walls = np.random.default_rng(radius).random((16, 16)) < 0.3
    paths = tw.Paths(walls, cell_size=16)
    cells = max((paths.region((x, x)) for x in range(16)), key=len)
    flow, places = paths.flow(cells[0]), [paths.center(cell) for cell in cells]
    for _ in range(600):
        places = paths.slide_many(places, np.multiply(flow.directions(places), 2).T, radius)
    assert len(cells) > 50 and not flow.distances(places).any()


def test_no_move_enters_a_wall_even_when_rounded_to_a_pos():
    for seed in range(60):
        size, origin = [1, 16, 0.3][seed % 3], [(0, 0), (-30_000.1, 90_000.7)][seed % 2]
        case = Case(seed, cell_size=size, origin=origin)
        places = np.array([case.paths.center(cell) for cell in case.open]).reshape(-1, 2)
        radii = case.random.choice([0, 0.2, 0.45], len(places)) * size
        walls = np.pad(case.prices == math.inf, 1, constant_values=True)
        for _ in range(30):
            moves = case.random.normal(0, case.random.choice([0.1, 1, 50]) * size, places.shape)
            places = np.float32(case.paths.slide_many(places, moves, radii)).T
            inner = np.maximum(radii - 0.1 * size, 0)[:, None]
            for corner in [(1, 1), (1, -1), (-1, 1), (-1, -1)]:
                xs, ys = case.paths.cells(places + inner * corner)
                assert not walls[ys + 1, xs + 1].any()


def test_a_square_stops_flush_and_slides():
    paths = tw.Paths(["...#", "....", "####"], cell_size=16)
    assert paths.slide((8, 8), (500, 3), 4) == (44, 11)
    assert paths.slide((8, 24), (40, 500), 8) == (48, 24)
    assert paths.slide((8, 31), (10, 1), 4) == (18, 31)  # it overlapped the floor already
    assert paths.slide((8, 8), (0.25, -0.5)) == (8.25, 7.5)
