"""Blades of grass: where they stand, and how they look."""

import numpy as np
import pytest
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.services.render.spatial.layouts import dtype_of
from tickwork.services.render.spatial.linking import library

BLADE = dtype_of(library("grass land"), "Blade")
CURVED, FLOWER, STRAIGHT = range(3)


@pytest.fixture
def meadow():
    with Shoot((128, 72), cascades=0) as shoot:
        shoot.look((0, 2, 0), (0, 0, 8))
        shoot.world.spawn(tw.Terrain(height=0, cells=128, size=256))
        shoot.world.spawn(tw.Cover("grass", grass=1))
        shoot.world.spawn(tw.Cover("earth", coverage=0))
        shoot.grass = shoot.world.spawn(tw.Grass())
        shoot.wind = shoot.world.spawn(tw.Wind(0))
        yield shoot


def blades(shoot, shapes=(CURVED, STRAIGHT)):
    shoot.picture()
    field, read = shoot.scene.grass.field, shoot.gpu.queue.read_buffer
    counts = np.frombuffer(read(field.resources["blade_counts"]), np.uint32)
    assert (counts < np.diff(field.starts)).all(), "a list is full"
    every = np.frombuffer(read(field.resources["blades"]), BLADE)
    return np.concatenate([every[field.starts[n] :][: counts[n]] for n in shapes])


def surface(shoot):
    shoot.picture()
    return shoot.surfaces().albedo


def test_blades_stand_on_the_ground_but_not_under_water_nor_on_a_path(meadow):
    meadow.world.spawn(tw.Transform(-9, 0, 14), tw.Landform(radius=2, edge=8, rise=-3))
    meadow.world.spawn(tw.Transform(y=-1), tw.Water())
    path = tw.Landform(radius=4, length=200, edge=1, ragged=0, cover="earth")
    meadow.world.spawn(tw.Transform(8), path)
    x, y, z = blades(meadow)["root"].astype(float).T
    assert len(x) > 3000
    assert np.abs(y - meadow.scene.land.held.ground.height_at(x, z)).max() < 1e-3
    assert -1 < y.min() < -0.6
    assert not (abs(x - 8) < 2).any() and (x > 14).any()


def test_blades_keep_their_places_as_the_camera_moves_and_none_is_behind_it(meadow):
    def ahead():
        roots = blades(meadow)["root"]
        assert roots[:, 2].min() > -2
        return {tuple(each) for each in roots.tolist() if abs(each[0]) < 2 and 4 < each[2] < 9}

    before = ahead()
    meadow.look((0.1, 2, 0.2), (0, 0, 8))
    assert len(before & ahead()) > 0.95 * len(before) > 100


def test_grass_thins_evenly_and_ends_in_the_colour_of_the_ground(meadow):
    meadow.look((0, 2, 0), (0, 2, 8))
    meadow.grass[tw.Grass].flowers = 0
    away = np.linalg.norm(blades(meadow)["root"], axis=1)
    rings = np.histogram(away, np.geomspace(6, 48, 13))[0]
    assert rings.max() < 1.8 * rings.min()
    meadow.look((0, 12, 0), (0, 0, 70))
    meadow.camera[tw.Camera3D].fov = 0.1
    grown = surface(meadow), meadow.light()
    meadow.grass[tw.Grass].density = 0
    bare = surface(meadow), meadow.light()
    assert (grown[0] != bare[0]).any()
    assert grown[1].mean(axis=(0, 1)) == pytest.approx(bare[1].mean(axis=(0, 1)), rel=0.04)


def test_the_number_follows_the_quality_and_the_density_within_the_budget(meadow):
    def count(quality, density=1.0):
        meadow.set_quality(grass=quality)
        meadow.grass[tw.Grass].density = density
        return len(blades(meadow))

    usual = count(1.0)
    assert 3 * usual + 4 * len(blades(meadow, [CURVED])) < 500_000
    assert count(0.25) / usual == pytest.approx(0.25, rel=0.25)
    assert count(1.0, 0.25) / usual == pytest.approx(0.25, rel=0.1)
    meadow.set_quality(grass=0)
    meadow.picture()
    assert meadow.scene.grass.field is None


def test_the_lists_hold_a_field_of_flowers_through_the_widest_lens(meadow):
    meadow.camera[tw.Camera3D].fov, meadow.grass[tw.Grass].flowers = 3.0, 1.0
    meadow.look((0, 0.5, 0), (0, 0, 0.01))
    assert len(blades(meadow, [FLOWER])) > 1000


def test_wind_bends_blades_its_own_way_and_calm_leaves_them_still(meadow):
    def lean():
        return blades(meadow)["form"][:, 0].copy().view(np.float16)[::2].astype(float).mean()

    calm = surface(meadow)
    assert (surface(meadow) != calm).mean() < 1e-3 and abs(lean()) < 0.02
    meadow.wind[tw.Wind].strength, meadow.wind[tw.Wind].yaw = 1.5, np.pi / 2
    assert lean() > 0.08
    assert (surface(meadow) != surface(meadow)).mean() > 0.05


def test_flowers_show_and_the_blades_take_their_colour(meadow):
    meadow.grass[tw.Grass].flowers = 0
    assert surface(meadow)[40:, :, 0].max() < 190
    meadow.grass[tw.Grass].flowers = 0.3
    assert (surface(meadow)[40:, :, 0] > 200).sum() > 20
    meadow.grass[tw.Grass].flowers, meadow.grass[tw.Grass].color = 0, "#ff3030"
    red, green, _ = surface(meadow)[40:].mean(axis=(0, 1))
    assert red > 2 * green


def test_grass_glows_against_a_low_sun(meadow):
    meadow.world.spawn(tw.Sky(hour=17.3, clouds=0))
    meadow.picture()
    x, _, z = meadow.scene._sight.light_direction
    greens = []
    for side in (1, -1):
        meadow.look((0, 1, 0), (6 * side * x, 0, 6 * side * z))
        meadow.picture()
        light = meadow.light()[40:]
        greens.append((light[..., 1] - light[..., 2]).mean())
    assert greens[0] > 1.2 * greens[1]
