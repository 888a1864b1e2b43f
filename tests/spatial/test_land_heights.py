"""The heights that the kernel and the renderer share."""

from hashlib import sha256
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from tickwork.content.files import Content
from tickwork.content.inspection import Inspector, inspector_of
from tickwork.content.land.description import land_of
from tickwork.content.land.ground import ground_of
from tickwork.kernel.component import fields_of
from tickwork.kernel.systems.spatial.land import Landform, Terrain
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.messages.errors import ContentError

NAMES = ["", "map", "path", "mud"]


def columns(kinds, rows):
    found = {"id": np.array([row.get("id", n) for n, row in enumerate(rows)])}
    for field in (field for kind in kinds for field in fields_of(kind)):
        values = [row.get(field.name, field.default) for row in rows]
        stored = [NAMES.index(each) if isinstance(each, str) else each for each in values]
        found[field.key] = np.array(stored, field.dtype)
    return found


def ground(*forms, files={}, **terrain):  # noqa: B006
    terrains = columns([Terrain], [{"cells": 128} | terrain])
    land = land_of(terrains, columns([Landform, Transform], forms), NAMES)
    content = Content(None, files)
    return ground_of(land, content.hashes, content.read)


def png(values):
    Image.fromarray(values).save(data := BytesIO(), "PNG")
    return data.getvalue()


def digests():
    lake = {"x": 30, "y": -3, "level": 1, "radius": 40, "length": 90, "yaw": 0.7, "cover": "mud"}
    steps = (np.arange(35 * 21).reshape(35, 21) * 977 % 65536).astype(np.uint16)
    grounds = (
        ground(seed=1, cells=1024),
        ground(lake, {"rise": 9, "radius": 3, "edge": 50}, seed=2, valley=200, cells=256),
        ground(seed=3, island=300, coast=90),
        ground(heightmap="map", files={"heights/map.png": png(steps)}),
    )
    return " ".join(
        sha256(b"".join((each.heights, *each.paint.values()))).hexdigest()[:12] for each in grounds
    )


def test_one_place_and_many_give_the_same_bits():
    land = ground(seed=4, size=777)
    x, z = np.random.default_rng(0).uniform(-450, 450, (2, 500))
    x[:4] = np.nan, np.inf, -np.inf, 388.5
    singly = [land.facet_at(*place) for place in zip(x.tolist(), z.tolist(), strict=True)]
    assert np.array_equal(np.transpose(singly), land.facet_at(x, z))


def test_the_surface_goes_through_its_points_and_its_normals_are_square_to_it():
    land = ground(seed=4)
    line = np.arange(129) * 8.0 - 512
    assert np.allclose(land.height_at(line[None, :], line[:, None]), land.heights)
    for x, z in ((405, 402), (402, 405)):
        run = 0.3, land.height_at(x + 0.3, z + 0.2) - land.height_at(x, z), 0.2
        assert abs(run[1]) > 0.001
        assert np.dot(run, land.normal_at(x, z)) == pytest.approx(0, abs=1e-9)


def test_bounds_hold_the_ground():
    land = ground(seed=5)
    x, z = np.random.default_rng(1).uniform(-512, 512, (2, 5000))
    heights, (least, most) = land.height_at(x, z), land.block_bounds(8)
    blocks = ((z + 512) // 64).astype(int), ((x + 512) // 64).astype(int)
    assert ((least[blocks] <= heights) & (heights <= most[blocks])).all()
    low, high = land.bounds(0, 0, 200, 100)
    inside = heights[(x > 0) & (x < 200) & (z > 0) & (z < 100)]
    assert land.lowest <= low <= inside.min() and inside.max() <= high < land.highest


def test_fewer_cells_give_the_same_land_more_coarsely():
    fine, coarse = ground(seed=6, cells=500), ground(seed=6, cells=64)
    assert fine.cells == 512
    assert abs(fine.heights[::8, ::8] - coarse.heights).mean() < 1


@pytest.mark.parametrize("seed", range(4))
def test_a_valley_has_a_gentle_floor_between_mountains(seed):
    land, along = ground(seed=seed, valley=200), np.linspace(-150, 150, 30)
    assert land.slope_at(0 * along, along).max() < 0.25
    assert land.height_at(0 * along, along).max() < 15
    assert min(land.bounds(x, -200, x + 200, 200)[1] for x in (-500, 300)) > 60


def test_an_island_keeps_its_heart_and_a_coast_all_but_its_margin():
    flat = {"heightmap": "map", "files": {"heights/map.png": png(np.full((2, 2), 51, np.uint8))}}
    turns = np.linspace(0, 6.28, 99)
    island = ground(island=200, fall=100, sea=5, **flat)
    assert np.allclose(island.height_at(185 * np.cos(turns), 185 * np.sin(turns)), 32)
    assert (island.height_at(300 * np.cos(turns), 300 * np.sin(turns)) < 5).all()
    coast = ground(coast=100, sea=5, **flat)
    assert np.allclose(coast.bounds(-400, -400, 399, 399), 32)
    assert max(coast.heights[[0, -1]].max(), coast.heights[:, [0, -1]].max()) < 5


def test_a_strand_widens_the_beach():
    beaches = [(abs(ground(island=250, strand=each).heights) < 1).sum() for each in (0, 4)]
    assert beaches[1] > 1.5 * beaches[0] > 0


def test_a_landform_levels_all_within_its_radius_and_nothing_far_off():
    plain, turns = ground(size=128), np.linspace(0, 6.28, 50)
    camp = ground({"x": 20, "y": 7, "z": -10, "level": 1, "radius": 9, "edge": 6}, size=128)
    assert (camp.height_at(20 + 7 * np.cos(turns), 7 * np.sin(turns) - 10) == 7).all()
    x, z = 20 + 22 * np.cos(turns), 22 * np.sin(turns) - 10
    assert np.array_equal(camp.height_at(x, z), plain.height_at(x, z))


def test_a_long_landform_climbs_the_way_that_it_faces_and_later_ids_come_after():
    road = {"id": 1, "yaw": np.pi / 2, "length": 40, "level": 1, "climb": 8, "cover": "path"}
    pit = {"id": 2, "x": 30, "radius": 2, "edge": 1, "rise": -3, "cover": "mud"}
    land = ground(pit, road, size=128)
    assert land.height_at(np.array([0, 20, 30, 40]), 0) == pytest.approx([0, 4, 3, 8], abs=1e-4)
    assert land.painted_at(np.array([20, 30, -40]), 0, "path").tolist() == [1, 0, 0]
    assert (land.painted_at(30, 0), land.painted_at(30, 0, "mud")) == (1, 1)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf, 0, -5, 1e-30, 3e38])
@pytest.mark.filterwarnings("error")
def test_any_value_gives_finite_heights(bad):
    def floats(*kinds):
        return [f.name for kind in kinds for f in fields_of(kind) if f.dtype.kind == "f"]

    form = {"level": 0.5, "length": 9, "cover": "mud"}
    forms = [form | {name: bad} for name in floats(Landform, Transform)]
    for name in floats(Terrain):
        land = ground(*forms, **{"cells": 0, "island": 99, "valley": 50, name: bad})
        assert np.isfinite(land.heights).all() and np.isfinite(land.surroundings.heights).all()


RAMP = np.array([[0, 13107, 26214], [0, 13107, 26214], [0, 13107, 65535]], "<u2")


@pytest.mark.parametrize(
    ("suffix", "data", "bits"),
    [
        ("r16", RAMP.tobytes(), 16),
        ("png", png(RAMP), 16),
        ("png", png((RAMP >> 8).astype(np.uint8)), 8),
        ("png", png(np.dstack([(RAMP >> 8).astype(np.uint8)] * 3)), 8),
    ],
    ids=["raw", "deep", "grey", "colour"],
)
def test_a_height_map_spans_the_square_with_its_top_towards_minus_z(suffix, data, bits):
    files = {(path := f"heights/map.{suffix}"): data}
    land = ground(heightmap="map", height=100, base=-10, files=files)
    found = land.height_at(np.array([-512, 0, 512, 512]), np.array([-512, -512, -512, 512]))
    assert found == pytest.approx([-10, 10, 30, 90], abs=1e-3)
    described = inspector_of(path)(Inspector(Content(None, files)), path)
    assert described == f"height map, 3x3, {bits} bits"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "no height map 'map'. Put a .png"),
        ({"heights/maps.r16": b"\0\0"}, "Did you mean 'maps'"),
        ({"heights/map.r16": bytes(12)}, "map.r16: its 12 bytes are not a square"),
        ({"heights/map.r16": b""}, "not a square"),
        ({"heights/map.png": png(RAMP)[:50]}, "map.png: the image is damaged"),
    ],
)
def test_a_bad_height_map_is_named(files, message):
    with pytest.raises(ContentError, match=message):
        ground(heightmap="map", files=files)


def test_the_surroundings_meet_the_edge():
    land, along = ground(seed=7), np.arange(-512.0, 513, 32)
    assert np.allclose(
        land.surroundings.height_at(512.0, along), land.height_at(512.0, along), atol=1e-3
    )
