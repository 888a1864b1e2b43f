import struct
from collections import Counter
from hashlib import sha256

import numpy as np
import pytest

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.systems.physics.outlines import outline_of, pack_terrain, pack_tiles
from tickwork.kernel.systems.physics.polygons import REACH_MAX
from tickwork.messages import maths


def tiles(cells, width=1, height=1):
    return outline_of("tiles", width, height, (), pack_tiles(cells))


def terrain(shapes):
    return outline_of("terrain", 0, 0, (), pack_terrain(shapes))


def box(x, y, width=16, height=16):
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def cross(a, b):
    return (a.astype(complex).conj() * b).imag


def corners(outline):
    return {(at.real, at.imag) for at in outline.segments[:, 1].tolist()}


def rows(segments):
    return Counter(map(tuple, segments.tolist()))


def winding(start, end, points):
    a, b = start - points[:, None], end - points[:, None]
    return np.rint(np.angle(b / a).sum(axis=1) / (2 * np.pi))


def area_of(outline, slack=1e-4):
    """After checking that it is closed, and that its fills are just as large."""
    segments, fills = outline
    assert segments.dtype == fills.dtype == np.complex64
    assert rows(segments[:, :3]) == rows(segments[:, 1:])
    assert (segments[:, 1] != segments[:, 2]).all()
    area = cross(segments[:, 1], segments[:, 2]).sum() / 2
    filled = cross(fills, np.roll(fills, -1, axis=1)).sum(axis=1) / 2
    assert (filled > 0).all()
    assert filled.sum() == pytest.approx(area, slack, slack)
    return area


def star(random, size):
    count = random.integers(4, 12)
    angles = (np.arange(count) + random.random(count) * 0.9) * maths.tau / count
    ways = np.column_stack((maths.cos(angles), maths.sin(angles)))
    points = random.random(2) * size + ways * (5 + 25 * random.random((count, 1)))
    return points[:: random.choice([1, -1])]


def test_a_chain_has_both_sides_and_turns_round_at_its_ends():
    a, b, c = 0, 4, 4 + 3j
    segments, fills = outline_of("chain", 0, 0, (0, 0, 4, 0, 4, 0, 4, 3), b"")
    assert segments.tolist() == [[b, a, b, c], [a, b, c, b], [b, c, b, a], [c, b, a, b]]
    assert fills.shape == (0, 4)
    loop = outline_of("loop", 0, 0, (0, 0, 4, 0, 4, 3), b"").segments.tolist()
    assert len(loop) == 6 and [c, a, b, c] in loop and [c, b, a, c] in loop


def test_a_floor_of_tiles_is_one_box():
    grid = Grid(200, 3)
    grid.array[1:] = 7
    outline = tiles(grid, 16, 8)
    assert outline.fills.tolist() == [[8j, 3200 + 8j, 3200 + 24j, 24j]]
    assert len(outline.segments) == 4
    assert [24j, 8j, 3200 + 8j, 3200 + 24j] in outline.segments.tolist()


@pytest.mark.parametrize("cells", [[[1, 0], [0, 1]], [[0, 1], [1, 0]]])
def test_cells_that_touch_at_a_point_make_two_hollows(cells):
    meeting = [row for row in tiles(cells).segments if row[2] == 1 + 1j]
    assert [cross(row[2] - row[1], row[3] - row[2]) for row in meeting] == [-1, -1]


@pytest.mark.parametrize("seed", range(40))
def test_random_grids_face_outward_and_match_the_same_squares_as_terrain(seed):
    random = np.random.default_rng(seed)
    cells = random.random(random.integers(1, 14, 2)) < random.random()
    outline = tiles(cells, 2, 3)
    assert area_of(outline) == 6 * cells.sum()
    _, start, end, after = outline.segments.T
    assert cross(end - start, after - end).all()
    for side, solid in ((-0.1j, False), (0.1j, True)):
        beside = (start + end) / 2 + side * (end - start) / abs(end - start)
        at = (beside.imag // 3 + 1).astype(int), (beside.real // 2 + 1).astype(int)
        assert (np.pad(cells, 1)[at] == solid).all()
    squares = terrain(box(2 * x, 3 * y, 2, 3) for y, x in np.argwhere(cells))
    assert area_of(squares) == 6 * cells.sum()
    assert rows(squares.segments) == rows(outline.segments)


@pytest.mark.parametrize("seed", range(20))
def test_slopes_meet_squares_with_no_seam_even_when_drawn_by_hand(seed):
    random = np.random.default_rng(seed)
    slopes = [[(16, 16), (32, 8), (32, 16)], [(32, 16), (48, 16), (48, 0), (32, 8)]]
    shapes = [box(0, 16, 40), box(40, 16, 24), box(48, 0), *slopes]
    outline = terrain(each + random.uniform(-1e-3, 1e-3, (len(each), 2)) for each in shapes)
    found = sorted((round(x), round(y)) for x, y in corners(outline))
    assert found == [(0, 16), (0, 32), (16, 16), (48, 0), (64, 0), (64, 32)]


def test_a_partly_shared_slope_cancels():
    above = [[(0, 0), (10, 0), (10, 3.334)], [(10, 0), (30, 0), (30, 10), (10, 3.334)]]
    assert corners(terrain([[(0, 0), (30, 10), (0, 10)], *above])) == set(box(0, 0, 30, 10))


@pytest.mark.parametrize("seed", range(40))
def test_overlapping_concave_polygons_become_their_union(seed):
    random = np.random.default_rng(seed)
    shapes = [star(random, 100) for _ in range(random.integers(1, 25))]
    shapes += [np.array(box(*random.integers(0, 10, 2) * 8)) for _ in range(seed % 5)]
    outline = terrain(shapes + shapes[:1])
    area_of(outline)
    _, start, end, _ = outline.segments.astype(complex).T
    long = abs(end - start) > 1
    middles, inward = (start + end)[long] / 2, (1j * (end - start) / abs(end - start))[long]
    points = np.concatenate((random.uniform(-30, 130, (300, 2)) @ (1, 1j), middles + inward / 20))
    points = np.concatenate((points, middles - inward / 20))
    rings = [each @ (1, 1j) for each in shapes]
    solid = np.any([winding(ring, np.roll(ring, -1), points) for ring in rings], axis=0)
    # A point may fall within the slack of an edge.
    assert (winding(start, end, points) != solid).sum() <= 1
    inner, outer = solid[300:].reshape(2, -1)
    assert (inner & ~outer).mean() > 0.95


def test_tangles_of_nearly_equal_edges_stay_closed_and_filled():
    random = np.random.default_rng(0)
    for _ in range(300):
        shape = (random.integers(1, 8), random.integers(3, 8), 2)
        area_of(terrain(random.integers(0, 6, shape) + random.random(shape) * 0.005), slack=2e-3)


def test_a_fine_curve_keeps_its_shape_and_a_tall_wall_is_no_harder_than_a_floor():
    angles = np.arange(20_000) * maths.tau / 20_000
    disc = terrain([np.column_stack((np.cos(angles), np.sin(angles))) * 100])
    assert area_of(disc) == pytest.approx(np.pi * 100**2, rel=1e-4)
    wall = np.column_stack((np.random.default_rng(0).uniform(1, 90, 20_000), np.arange(20_000)))
    assert area_of(terrain([[*wall, (0, 20_000), (0, 0)]])) == pytest.approx(91e4, rel=0.01)


def test_nothing_solid_is_an_empty_outline():
    for outline in (tiles([[0]]), tiles([[]]), terrain([]), terrain([[(0, 0), (1, 1), (2, 2)]])):
        assert outline.segments.shape == outline.fills.shape == (0, 4)


def test_the_packed_forms_stay_as_saves_have_them():
    assert pack_tiles([[1, 0, 0], [1, 1, 0]]) == bytes.fromhex("01 03000000 02000000 98")
    stored = struct.pack("<BII14f3I", 2, 3, 1, 0, 0, 4, 0, 0, 4, 0, 0, 4, 0, 0, 4, 0, 4, 1, 2, 0)
    assert area_of(outline_of("terrain", 0, 0, (), stored)) == 8
    turns = np.arange(60.0).reshape(12, 5)
    soup = np.stack((maths.sin(turns * turns), maths.cos(turns * 1.3)), axis=-1) * 100
    assert sha256(pack_terrain(soup)).hexdigest()[:16] == "484e56ca199e8513"


@pytest.mark.parametrize("shape", ["tiles", "terrain"])
def test_damaged_bytes_are_refused_or_harmless(shape):
    random = np.random.default_rng(1)
    both = {"tiles": pack_tiles(np.eye(9)), "terrain": pack_terrain([star(random, 9)])}
    good = both.pop(shape)
    for bad in (*both.values(), good + b"\0", *(good[:size] for size in range(len(good)))):
        with pytest.raises(WorldError, match=f"Collider.{shape}"):
            outline_of(shape, 1, 1, (), bad)
    for _ in range(1000):
        bad = bytearray(good)
        bad[random.integers(len(bad))] = random.choice([0, 127, 255, random.integers(256)])
        try:
            segments, fills = outline_of(shape, 1, 1, (), bytes(bad))
        except WorldError:
            continue
        assert (abs(np.concatenate((segments, fills)).view(np.float32)) <= REACH_MAX).all()
        assert (segments[:, 1] != segments[:, 2]).all()
        assert rows(segments[:, :3]) == rows(segments[:, 1:])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: tiles(Grid.of("#.")), "array == '#'"),
        (lambda: tiles([[1], [1, 1]]), "equal length"),
        (lambda: tiles([[1]], float("nan")), "size"),
        (lambda: tiles([[1, 1]], 1e7), "size"),
        (lambda: tiles([[1]], 0), "size"),
        (lambda: tiles(np.tile(np.eye(2), (500, 500))), "several colliders"),
        (lambda: terrain(box(0, 0)), "list of polygons"),
        (lambda: terrain([[(0, 0), (1, 1)]]), "three or more"),
        (lambda: terrain([box(0, float("inf"))]), "within"),
        (lambda: outline_of("chain", 0, 0, (0, 0, 1e-30, 0), b""), "shorter"),
        (lambda: outline_of("loop", 0, 0, (), b""), "different points"),
    ],
)
def test_bad_input_is_explained(make, words):
    with pytest.raises(WorldError, match=words):
        make()
