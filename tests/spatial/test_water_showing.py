"""The mirror is never skipped, nor narrowed, where water shows."""

import numpy as np
import pytest
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.services.render.spatial.views import MAIN, MIRROR


def seen_water(shoot, lakes):
    """For each pixel, the level of the water in front of what was really drawn there, or NaN."""
    main = shoot.scene._views[MAIN]
    steps = shoot.positions() - main.eye
    seen = np.full(steps.shape[:2], np.nan)
    for x, level, z, yaw, radius_x, radius_z in sorted(lakes, key=lambda lake: lake[1]):
        share = (level - main.eye[1]) / steps[..., 1]
        east, south = (main.eye[n] + share * steps[..., n] - at for n, at in ((0, x), (2, z)))
        shows = (level < main.eye[1]) & (share > 0) & (share < 1)
        if radius_x:
            sine, cosine = np.sin(yaw), np.cos(yaw)
            turned = east * cosine - south * sine, east * sine + south * cosine
            shows &= np.hypot(turned[0] / radius_x, turned[1] / radius_z) < 1
        seen[shows] = level
    return seen


def flood(shoot, x, y, z, yaw, radius_x, radius_z):
    place = tw.Transform(x=x, y=y, z=z, yaw=yaw)
    return shoot.world.spawn(place, tw.Water(radius_x=radius_x, radius_z=radius_z))


@pytest.mark.parametrize("seed", range(3))
def test_all_water_that_shows_is_within_the_mirror(seed):
    random, shown, skipped = np.random.default_rng(seed), 0, 0
    with Shoot((64, 40), reflection=0.5, cascades=0, detail=0.1) as shoot:
        shoot.world.spawn(tw.Terrain(seed=seed, size=400, height=70, cells=128))
        shoot.look((0, 99, 0), (0, 0, 1))
        shoot.picture()
        ground = shoot.scene._sight.shared["ground"]
        level = float(np.float32(np.quantile(ground.heights, 0.2)))
        lakes = [(0, level, 0, 0, 0, 0)] if seed == 0 else []
        for _ in range(2 * seed):
            x, z = random.uniform(-150, 150, 2)
            lakes.append((x, level, z, random.uniform(0, 6), *random.uniform(10, 120, 2)))
        for lake in lakes:
            flood(shoot, *lake)
        shoot.picture()
        for _ in range(36):
            x, z = random.uniform(-230, 230, 2)
            y = max(ground.height_at(x, z), level) + random.choice([0.05, 1.7, 1.7, 8, 60])
            shoot.look((x, y, z), (x, y, z) + random.normal(size=3) * (1, 0.4, 1))
            shoot.camera[tw.Transform].roll = random.choice([0, random.uniform(-3, 3)])
            shoot.camera[tw.Camera3D].fov = random.uniform(0.3, 2.0)
            shoot.picture()
            mirror, is_wet = shoot.scene._views[MIRROR], seen_water(shoot, lakes) == level
            skipped += not mirror.is_on
            if is_wet.any():
                shown += 1
                assert mirror.is_on, (x, y, z)
                left, top, width, height = mirror.scissor
                down, across = (np.argwhere(is_wet).T + 0.5) / 2
                columns, rows = 32 - across - left, down - top
                assert columns.min() >= 0 and columns.max() <= width, (x, y, z)
                assert rows.min() >= 0 and rows.max() <= height, (x, y, z)
    assert shown >= 3 and skipped >= 3


def is_mirrored(shoot, eye, at):
    shoot.look(eye, at)
    shoot.picture()
    return "mirror" in shoot.scene.draws


def test_the_mirror_is_skipped_for_water_out_of_view():
    with Shoot(reflection=0.5) as shoot:
        flood(shoot, 0, 0, 40, 0, 10, 10)
        assert is_mirrored(shoot, (0, 5, 0), (0, 0, 40))
        _, _, width, height = shoot.scene._views[MIRROR].scissor
        assert width * height < 0.3 * 48 * 32
        assert not is_mirrored(shoot, (0, 5, 0), (0, 0, -40))
        assert not is_mirrored(shoot, (0, 5, 0), (0, 50, 40))
        assert not is_mirrored(shoot, (0, 5, 0), (0, 0, 0.1))
        assert not is_mirrored(shoot, (0, -1, 40), (0, 0, 45))
        shoot.set_quality(reflection=0.0)
        assert not is_mirrored(shoot, (0, 5, 0), (0, 0, 40))


def test_the_mirror_is_skipped_for_water_under_or_behind_the_land():
    with Shoot(reflection=0.5, cascades=0) as shoot:
        shoot.world.spawn(tw.Terrain(size=400, height=0, base=2, cells=256))
        flood(shoot, 0, 0, 100, 0, 60, 60)
        assert not is_mirrored(shoot, (0, 12, -60), (0, 0, 100))
        shoot.world.spawn(tw.Transform(z=100), tw.Landform(radius=20, rise=-6))
        assert is_mirrored(shoot, (0, 12, -60), (0, 0, 100))
        shoot.world.spawn(tw.Transform(z=0), tw.Landform(radius=35, rise=20))
        assert not is_mirrored(shoot, (0, 12, -60), (0, 0, 100))
        assert is_mirrored(shoot, (0, 120, -60), (0, 0, 100))


def test_the_level_that_fills_most_of_the_view_has_the_mirror():
    with Shoot(reflection=0.5) as shoot:
        flood(shoot, -20, 0, 20, 0, 15, 15)
        flood(shoot, 20, 3, 20, 0, 15, 15)
        for x, level in ((-12, 0), (12, 3)):
            assert is_mirrored(shoot, (x, 10, 0), (x, 0, 20))
            assert shoot.scene._views[MIRROR].eye[1] == pytest.approx(2 * level - 10)
