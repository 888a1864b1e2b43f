import math
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from paths.plain import Case

import tickwork as tw

MAP = """
    ..#....
    ..#.~~.
    ..#.~~.
    .......
    ######.
    ..#....
"""


def close(value):
    return pytest.approx(value, rel=1e-4)


def test_routes_are_the_cheapest_or_end_nearest():
    for seed in range(200):
        case = Case(seed)
        start = case.any_cell()
        costs = case.costs_from(start)
        for goal in [*(case.any_cell() for _ in range(5)), (-3, 40)]:
            route, closest = (
                case.paths.find(start, goal),
                case.paths.find(start, goal, nearest=True),
            )
            assert route == (closest if goal in costs else [])
            assert closest[0] == start
            assert math.dist(closest[-1], goal) == close(min(math.dist(c, goal) for c in costs))
            assert sum(case.step_cost(*step) for step in pairwise(closest)) == close(
                costs[closest[-1]]
            )


def test_a_smooth_route_touches_no_wall_and_costs_no_more():
    shares = np.arange(1, 503) / 503  # a prime, so that none falls just on a corner
    for seed in range(200):
        case = Case(seed)
        paths = tw.Paths(case.prices, costs=case.prices, ways=case.ways)
        start, goal = case.any_cell(), case.any_cell()
        route, smooth = paths.find(start, goal), paths.find(start, goal, smooth=True)
        assert smooth == [cell for cell in route if cell in smooth]
        assert smooth[:1] + smooth[-1:] == route[:1] + route[-1:]
        for a, b in pairwise(smooth):
            stretch = route[route.index(a) : route.index(b) + 1]
            crossed = np.floor(np.add(a, 0.5) + np.outer(shares, np.subtract(b, a))).astype(int)
            for cell in {*map(tuple, crossed.tolist())} - {*stretch}:
                assert case.price(cell) <= min(map(case.price, stretch[1:]))


@pytest.mark.parametrize("options", [{}, {"ways": 4}, {"diagonal": 1}])
@pytest.mark.parametrize("goal", [(39, 11), (3, 29), (25, 25), (0, 20)])
def test_a_route_in_the_open_keeps_to_the_straight_line(options, goal):
    paths = tw.Paths(tw.Grid(40, 30), **options)
    for x, y in paths.find((0, 0), goal):
        assert abs(x * goal[1] - y * goal[0]) / math.hypot(*goal) < 0.75
    assert paths.find((0, 0), goal, smooth=True) == [(0, 0), goal]


def test_reachable_cells_and_regions_agree_with_a_plain_search():
    for seed in range(120):
        case = Case(seed)
        start, budget = case.any_cell(), [0, 2.01, 6.51, math.inf][seed // 4 % 4]
        costs, found = case.costs_from(start), case.paths.reachable(start, budget)
        assert found == close({cell: cost for cell, cost in costs.items() if cost <= budget})
        assert list(found) == sorted(found, key=lambda cell: (found[cell], cell[::-1]))
        region, numbers = case.paths.region(start), case.paths.regions()
        assert region == [cell for cell in case.cells if cell in costs and start in case.open]
        assert numbers.find(0) == [cell for cell in case.cells if cell not in case.open]
        assert not region or numbers.find(numbers[start]) == region


def test_a_budget_in_tenths_is_met_exactly():
    assert len(tw.Paths(".....", costs={".": 0.1}).reachable((0, 0), 0.3)) == 4


def test_walls_and_costs_mean_the_same_however_they_are_given():
    grid = tw.Grid.of(MAP)
    is_wall, prices = grid.array == "#", np.where(grid.array == "~", 3, 1)
    numbers = is_wall * 7 + (prices == 3) * 2
    expected = tw.Paths(grid, walls="#", costs={"~": 3}).reachable((0, 0), math.inf)
    assert expected[4, 2] == close(expected[3, 2] + 3) and (0, 5) not in expected
    for paths in [
        tw.Paths(MAP, costs={"~%": 3}),
        tw.Paths(MAP.split(), walls=["#", "X"], costs=prices),
        tw.Paths(grid, walls="", costs={"~": 3, "#": math.inf}),
        tw.Paths(grid, walls=tw.Grid.of(is_wall), costs=tw.Grid.of(prices)),
        tw.Paths(np.asfortranarray(is_wall), costs=prices.astype(np.float32)),
        tw.Paths(numbers.tolist(), costs={2: 3}),
        tw.Paths(numbers.astype(">i2"), walls=range(5, 9), costs={(2, 3): 3}),
        tw.Paths(numbers.astype(float), walls={7}, costs={2: 3}),
    ]:
        assert paths.reachable((0, 0), math.inf) == expected


def test_a_tile_grid_brings_its_place_and_its_solid_tiles():
    legend = {"X": tw.Tile("wall", solid=True), "#": "rug"}
    grid = tw.TileGrid.of(".#X.", legend, cell_size=10, at=(100, 0))
    assert tw.Paths(grid).slide((105, 5), (99, 0), 2) == (118, 5)
    grid[2, 0] = "."
    assert tw.Paths(grid).slide((105, 5), (99, 0), 2) == (138, 5)
    grid.cell_size = (10, 5)
    with pytest.raises(tw.WorldError, match="square cells"):
        tw.Paths(grid)


def test_it_sees_the_grid_as_it_was_when_made():
    grid = tw.Grid.of("...")
    before = tw.Paths(grid)
    assert before.flow((2, 0)).cost((0, 0)) == 2
    grid[1, 0] = "#"
    assert len(before.find((0, 0), (2, 0))) == 3
    assert tw.Paths(grid).find((0, 0), (2, 0)) == []
    assert tw.Paths(grid).flow((2, 0)).cost((0, 0)) == math.inf


def test_cells_outside_the_grid_lead_nowhere():
    paths = tw.Paths(MAP)
    for cell in [(-1, 0), (7, 0), (0, 6), (10**30, -(10**30))]:
        assert paths.find(cell, (0, 0)) == paths.find((0, 0), cell) == []
        assert paths.region(cell) == paths.visible(cell) == list(paths.reachable(cell, 9)) == []
        assert not (paths.is_open(cell) or paths.sees(cell, (0, 0)))
        assert paths.find((0, 0), cell, nearest=True)[0] == (0, 0)


def test_threads_share_a_map_safely():
    paths = tw.Paths(np.random.default_rng(0).random((60, 60)) < 0.2)
    goals = [(x, y) for x in range(0, 60, 3) for y in range(0, 60, 3)]

    def route(goal):
        return paths.find((30, 30), goal, nearest=True), paths.flow(goal).cost((30, 30))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(route, goals)) == list(map(route, goals))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: tw.Paths(MAP, walls=1), "holds characters"),
        (lambda: tw.Paths([[0, 1]], walls="#"), "holds numbers"),
        (lambda: tw.Paths(MAP, costs={"~": 0}), r"\(4, 1\) costs 0"),
        (lambda: tw.Paths(MAP, costs={"~": math.nan}), "costs nan"),
        (lambda: tw.Paths(MAP, costs={"~": "3"}), "must cost a number"),
        (lambda: tw.Paths(MAP, costs=3), "takes a dict"),
        (lambda: tw.Paths(MAP, costs=np.ones((7, 6))), "must be 7 by 6"),
        (lambda: tw.Paths(MAP, ways=6), "4 or 8"),
        (lambda: tw.Paths(MAP, corners=True), "'avoid'"),
        (lambda: tw.Paths(MAP, diagonal=3), "1 to 2"),
        (lambda: tw.Paths(MAP, cell_size=0), "cell_size"),
        (lambda: tw.Paths(MAP, origin=(math.nan, 0)), "origin"),
        (lambda: tw.Paths(np.zeros((0, 3))), "not 3 by 0"),
        (lambda: tw.Paths(np.zeros((5000, 5000), bool)), "16,777,216"),
        (lambda: tw.Paths(np.zeros(4)), "2-D"),
        (lambda: tw.Paths(MAP).find((0.5, 0), (1, 1)), "paths.cell"),
        (lambda: tw.Paths(MAP).flow((0.5, 0)), "paths.cells"),
        (lambda: tw.Paths(MAP).reachable((0, 0), -1), "from 0 up"),
        (lambda: tw.Paths(MAP).line((0, 0), (10**9, 0)), "at most"),
        (lambda: tw.Paths(MAP).slide_many([(0, 0)] * 2, [(1, 1)] * 3), "2 and 3"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(tw.WorldError, match=message):
        mistake()
