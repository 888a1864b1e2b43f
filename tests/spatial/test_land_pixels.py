"""The terrain as it is drawn."""

import gc
import io
from collections import Counter

import numpy as np
import pytest
import wgpu
from PIL import Image
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.ops.cli import main

RED, BLUE = "#c02020", "#2020c0"
FLAT = {"height": 0, "cells": 64, "size": 128}


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def ground(shoot):
    return shoot.scene.land.held.ground


def points(shoot):
    """Where each pixel of a new picture is, by its depth. The sky's are NaN."""
    shoot.picture()
    view = shoot.scene._views[0]
    depth = shoot.read(view.resources["depths"], np.float32, 1)[..., 0].astype(float)
    rows, columns = (np.indices(depth.shape) + 0.5) / np.reshape(depth.shape, (2, 1, 1))
    clip = np.dstack((2 * columns - 1, 1 - 2 * rows, depth, np.ones_like(depth)))
    found = clip @ np.linalg.inv(view.to_clip).T
    return found[..., :3] / np.where(depth > 0, found[..., 3], np.nan)[..., None]


def albedos(shoot):
    return shoot.surfaces().albedo


def from_above(shoot):
    """For each pixel, its place and whether it is blue rather than red."""
    shoot.look((0, 110, 0), (0, 0, 0.01))
    return points(shoot), albedos(shoot)[..., 2] > albedos(shoot)[..., 0]


@pytest.fixture(scope="module")
def hills():
    with Shoot((160, 90), cascades=0) as shoot:
        shoot.look((0, 200, 0), (0, 0, 1))
        shoot.world.spawn(tw.Terrain(seed=5, size=512, height=90, cells=256, mountains=0.8))
        shoot.world.spawn(tw.Transform(10, 30, 5), tw.Landform(radius=12, level=1, length=30))
        shoot.picture()
        yield shoot


@pytest.mark.parametrize("seed", range(4))
def test_near_the_camera_the_drawn_ground_is_the_kernels(hills, seed):
    x, z = np.random.default_rng(seed).uniform(-180, 180, 2) * (seed > 0)
    y = tw.spatial.ground_height(hills.world, x, z)
    hills.look((x, y + 12, z), (x + 9, y, z + 7))
    seen = points(hills).reshape(-1, 3)
    near = seen[np.hypot(seen[:, 0] - x, seen[:, 2] - z) < 60][::7]
    heights = [tw.spatial.ground_height(hills.world, each[0], each[2]) for each in near]
    assert len(near) > 500
    assert np.abs(near[:, 1] - heights).max() < 0.01


@pytest.mark.parametrize("seed", range(8))
def test_no_sky_shows_through_the_ground_nor_beyond_its_square(hills, seed):
    chance = np.random.default_rng(seed)
    x, z, turn = *chance.uniform(-400, 400, 2), chance.uniform(0, 7)
    y = chance.uniform(120, 200)
    hills.look((x, y, z), (x + np.sin(turn), y - 0.9, z + np.cos(turn)))
    assert np.isfinite(points(hills)).all()


def test_the_ground_does_not_jump_as_the_camera_moves(hills):
    """The eye backs along its line of sight, through a lens so long that the rays hardly part."""
    hills.camera[tw.Camera3D].fov, errors = 0.01, []
    for away in np.arange(50, 170, 2.0):
        hills.look((180 - away, 110, 150), (180, 0, 150))
        place = hills.camera[tw.Transform]
        place.y, place.pitch = ground(hills).height_at(180, 150) + 2 * away, -np.arctan(2)
        middle = points(hills)[44:46, 79:81].mean(axis=(0, 1))
        errors.append(middle[1] - ground(hills).height_at(middle[0], middle[2]))
    hills.camera[tw.Camera3D].fov = tw.Camera3D().fov
    assert np.abs(np.diff(errors)).max() < 0.3 * np.ptp(errors)


def test_only_the_patches_in_view_are_drawn(hills):
    def count(at):
        hills.look((0, 150, 0), at)
        hills.picture()
        draws = hills.gpu.queue.read_buffer(hills.scene.land.held.patches.draws)
        return np.frombuffer(draws, np.uint32)[1]

    assert count((0, 0, 1)) < count((0, 100, 200)) < 200
    assert count((0, 300, 1)) < 8


@pytest.mark.parametrize(
    ("rule", "inside", "outside"),
    [
        ({"low": 10}, 0, 45),
        ({"high": 10}, 45, 0),
        ({"slope_min": 0.5}, 20, 0),
        ({"shore": 1}, 45, 0),
    ],
)
def test_a_cover_lies_where_its_rule_says(rule, inside, outside):
    with Shoot(cascades=0) as shoot:
        for each in (tw.Terrain(**FLAT), tw.Cover(color=RED), tw.Cover(color=BLUE, **rule)):
            shoot.world.spawn(each)
        shoot.world.spawn(tw.Transform(), tw.Landform(radius=10, edge=20, rise=20, ragged=0))
        shoot.world.spawn(tw.Transform(y=0.5), tw.Water())
        places, is_blue = from_above(shoot)
        radii = np.hypot(places[..., 0], places[..., 2])
        assert is_blue[abs(radii - inside) < 4].mean() > 0.95
        assert not is_blue[abs(radii - outside) < 4].any()


def test_patches_take_their_share_and_paint_lies_over_them():
    with Shoot(cascades=0) as shoot:
        shoot.world.spawn(tw.Terrain(**FLAT))
        shoot.world.spawn(tw.Cover("soil", color=RED))
        moss = shoot.world.spawn(tw.Cover("moss", color=BLUE, patch=8))
        for coverage in (0.25, 0.75):
            moss[tw.Cover].coverage = coverage
            assert from_above(shoot)[1].mean() == pytest.approx(coverage, abs=0.12)
        shoot.world.spawn(tw.Transform(20), tw.Landform(radius=15, edge=2, cover="soil"))
        places, is_blue = from_above(shoot)
        assert not is_blue[np.hypot(places[..., 0] - 20, places[..., 2]) < 12].any()


def test_an_image_is_neither_stretched_on_a_cliff_nor_repeated_in_step():
    spots = np.random.default_rng(0).integers(60, 250, (16, 16, 1), np.uint8).repeat(3, axis=2)
    with Shoot((128, 128), {"images/spots.png": png(spots)}, cascades=0) as shoot:
        shoot.world.spawn(tw.Terrain(**FLAT))
        shoot.world.spawn(tw.Cover(albedo="spots", tile=8))
        shoot.look((0, 32, 0), (0, 0, 1e-3), fov=np.pi / 2)
        shoot.picture()
        level = albedos(shoot)[..., 1]
        assert level.std() > 15
        # A tile is 16 pixels.
        assert np.corrcoef(level[:, 48:].ravel(), level[:, :-48].ravel())[0, 1] < 0.6
        shoot.world.spawn(tw.Transform(z=60), tw.Landform(radius=50, edge=4, rise=60, ragged=0))
        shoot.look((0, 30, -2), (0, 30, 10))
        shoot.picture()
        down, across = (np.abs(np.diff(albedos(shoot)[..., 1], axis=n)).mean() for n in (0, 1))
        assert 0.6 < down / across < 1.6


def test_a_pixel_on_a_ridge_is_lit_as_the_ridge_and_as_what_is_behind_it():
    with Shoot(cascades=0, samples=4) as shoot:
        shoot.world.spawn(tw.Terrain(**FLAT))
        shoot.world.spawn(tw.Cover(color=RED))
        shoot.world.spawn(tw.Cover(name="top", color=BLUE, low=2))
        shoot.world.spawn(tw.Transform(0, 12, 0), tw.Landform(radius=14, level=1))
        shoot.look((0, 30, -30), (0, 12, 0))
        shoot.picture()
        light = shoot.light()
        shoot.set_quality(samples=1)
        shoot.picture()
        blues = [each[..., 2] / (each[..., 0] + each[..., 2]) for each in (light, shoot.light())]
    smooth, stepped = (((each > 0.25) & (each < 0.75)).sum() for each in blues)
    assert smooth > stepped + 15 and np.median(abs(blues[0] - blues[1])) < 0.01


def test_a_hill_hides_the_sky_and_shades_ground_beyond_the_cascades():
    with Shoot(cascades=1) as shoot:
        for each in (
            tw.Terrain(height=0, cells=128, size=4096),
            tw.Cover(),
            tw.Sky(16.5, clouds=0),
        ):
            shoot.world.spawn(each)
        shoot.world.spawn(tw.Transform(), tw.Landform(radius=200, edge=100, rise=400, ragged=0))
        shoot.look((0, 3000, 0), (0, 0, 1))
        places, light = points(shoot), shoot.light().sum(axis=2)
        sun = shoot.scene._sight.light_direction[::2]
        sunny, shaded = (
            light[np.linalg.norm(places[..., ::2] - side * sun, axis=2) < 120].mean()
            for side in (600, -600)
        )
        assert shaded < 0.7 * sunny
        outline = shoot.read(shoot.scene.studio.resources["ground_outline"], np.float16)
        assert outline[64, 69, 1] < 0.85 and outline[64, 94, 1] > 0.97


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([tw.Terrain(cells=16, heightmap="isle")], "there is no height map 'isle'"),
        ([tw.Terrain(cells=16), tw.Cover(albedo="mud")], "there is no image 'mud'"),
        ([tw.Terrain(cells=16), tw.Cover(pattern="rok")], "Did you mean 'rock'?"),
        ([tw.Terrain(cells=16), tw.Landform(cover="sandy")], "Did you mean 'sand'?"),
        ([tw.Terrain(cells=16), *[tw.Cover()] * 9], "Only the first 8 covers"),
    ],
)
def test_a_mistake_is_said_once(parts, message, capfd):
    with Shoot(cascades=0) as shoot:
        shoot.look((0, 200, 0), (0, 0, 1))
        for each in parts:
            shoot.world.spawn(tw.Transform(), each)
        shoot.picture()
        shoot.picture()
    assert capfd.readouterr().err.count(message) == 1


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e30, 0.0])
def test_any_number_gives_a_picture(bad):
    def spoiled(kind, **kept):
        usual = kind(**kept)
        names = [name for name in kind.__annotations__ if type(getattr(usual, name)) is float]
        return kind(**dict.fromkeys(names, bad), **kept)

    with Shoot((32, 32)) as shoot:
        shoot.look((0, 3, 0), (0, 0, 3))
        terrain = shoot.world.spawn(tw.Terrain(**FLAT))
        for kind in (tw.Cover, tw.Landform, tw.Grass):
            shoot.world.spawn(tw.Transform(), spoiled(kind))
        for _ in range(2):
            shoot.picture()
            assert np.isfinite(shoot.light()).all()
            terrain.destroy()
            terrain = shoot.world.spawn(spoiled(tw.Terrain, cells=16))


def live():
    """How many objects of each kind the GPU has, and their bytes."""
    gc.collect()
    kinds = wgpu.diagnostics.object_counts.get_dict()
    return Counter({(kind, key): n for kind, row in kinds.items() for key, n in row.items()})


def test_changing_the_land_again_and_again_leaks_nothing_and_leaves_no_trace():
    with Shoot(cascades=1) as shoot:
        shoot.look((0, 40, 0), (0, 0, 30))
        shoot.world.spawn(tw.Sky(clouds=0))
        shoot.world.spawn(tw.Wind(0))
        terrain, cover = (shoot.world.spawn(each) for each in (tw.Terrain(), tw.Cover()))
        grass = shoot.world.spawn(tw.Grass())

        def change(n):
            terrain[tw.Terrain].seed, terrain[tw.Terrain].cells = n, 16 << n % 3
            cover[tw.Cover].pattern, grass[tw.Grass].density = ("sand", "snow")[n % 2], 1 + n % 3
            shoot.picture()
            shade = shoot.read(shoot.scene.studio.resources["ground_shade"], np.float16)
            return albedos(shoot).tobytes(), shade.tobytes()

        first, before = change(0), live()
        assert all(change(n) != first for n in range(1, 6))
        assert change(0) == first
        assert live() == before and before["Texture", "resource_mem"] > 0


def test_each_version_of_a_height_map_is_drawn_and_let_go():
    def height_of(value):
        with Shoot(files={"heights/map.png": png(np.full((9, 9), value, np.uint8))}) as shoot:
            shoot.world.spawn(tw.Terrain(heightmap="map", height=25.5, cells=16))
            return np.median(from_above(shoot)[0][..., 1])

    height_of(0)
    before = live()
    assert [height_of(value) for value in (50, 120, 250)] == pytest.approx([5, 12, 25], abs=0.01)
    assert live() == before


def test_check_reads_height_maps(tmp_path, capfd):
    (tmp_path / "heights").mkdir()
    (tmp_path / "game.py").write_text('import tickwork as tw\ngame = tw.Game("isle")\n')
    (tmp_path / "heights/isle.r16").write_bytes(bytes(2 * 5 * 5))
    assert not main(["check", str(tmp_path / "game.py")])
    (tmp_path / "heights/isle.r16").write_bytes(bytes(7))
    assert main(["check", str(tmp_path / "game.py")])
    assert "isle.r16: its 7 bytes are not a square" in "".join(capfd.readouterr())
