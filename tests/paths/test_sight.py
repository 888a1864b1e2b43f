import math
from itertools import pairwise

import numpy as np
from paths.plain import Case

import tickwork as tw


def test_sight_is_symmetric_and_the_same_singly_in_batches_and_as_a_field_of_view():
    for seed in range(120):
        case = Case(seed)
        paths, eye, radius = case.paths, case.any_cell(), [0, 2.5, 5, math.inf][seed % 4]
        expected = [case.sees(eye, cell) for cell in case.cells]
        assert [paths.sees(cell, eye) for cell in case.cells] == expected
        assert paths.sees_many(eye, case.cells).tolist() == expected
        assert paths.sees_many([*case.cells, (-1, 0), (0, 99)], eye).tolist() == [*expected, 0, 0]
        view = paths.visible(eye, radius)
        assert view == [cell for cell in case.cells if cell in view]
        for cell, is_seen in zip(case.cells, expected, strict=True):
            is_near = math.dist(eye, cell) <= radius
            if cell in case.open or is_seen or not is_near:
                assert (cell in view) == (is_seen and is_near)


def test_a_line_is_unbroken_the_same_both_ways_and_clear_where_there_is_sight():
    for seed in range(300):
        case = Case(seed)
        a, b = case.any_cell(), case.any_cell()
        line = case.paths.line(a, b)
        assert (line[0], line[-1]) == (a, b) and line == case.paths.line(b, a)[::-1]
        assert all(np.abs(np.subtract(*step)).max() == 1 for step in pairwise(line))
        assert all(cell in case.open for cell in line[1:-1]) == case.sees(a, b)


def test_every_wall_of_a_room_is_in_view():
    walls = np.pad(np.zeros((5, 20), bool), 1, constant_values=True)
    assert len(tw.Paths(np.pad(walls, 2)).visible((3, 3))) == walls.size


def test_a_thin_forest_makes_many_beams():
    paths = tw.Paths(np.random.default_rng(0).random((301, 301)) < 0.004)
    cells = np.indices((301, 301)).T.reshape(-1, 2)
    seen = {*map(tuple, cells[paths.sees_many((150, 150), cells)].tolist())}
    assert all(not paths.is_open(cell) for cell in seen ^ {*paths.visible((150, 150))})
