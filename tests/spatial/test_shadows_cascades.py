"""Shadows fall where rays say that they should, and hold still."""

import numpy as np
import pytest
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.messages.heavens import sun_direction
from tickwork.services.render.spatial.shadows import fitting
from tickwork.services.render.spatial.sight import Camera
from tickwork.services.render.spatial.views import axes


def block(shoot, center, sides, **options):
    place = tw.Transform(**dict(zip("xyz", center, strict=True)))
    return shoot.world.spawn(place, tw.Model(name="tw:box", stretch=sides, **options))


def stage(hour, size=(96, 64), **quality):
    shoot = Shoot(size, **{"cascades": 4, "shadow_size": 1024, "detail": 1.0} | quality)
    shoot.world.spawn(tw.Sky(hour=hour, clouds=0))
    block(shoot, (0, -0.5, 0), (800, 1, 800), roughness=1.0)
    return shoot


def sunlit_shares(shoot):
    """Of each pixel's red light, what the shadows leave."""
    shoot.picture()
    shaded = shoot.light()[..., 0]
    count = shoot.scene.studio.quality.cascades
    shoot.set_quality(cascades=0)
    shoot.picture()
    shoot.set_quality(cascades=count)
    return shaded / shoot.light()[..., 0]


def is_behind(points, sun, center, sides, margin):
    ends = (center + np.multiply.outer([-1, 1], np.divide(sides, 2) + margin))[:, None] - points
    enters, leaves = (ends / sun).min(axis=0).max(axis=1), (ends / sun).max(axis=0).min(axis=1)
    return (enters < leaves) & (leaves > 0)


@pytest.mark.parametrize(("seed", "hour"), [(0, 7.0), (1, 11.0), (2, 15.0), (3, 17.3)])
def test_shadows_agree_with_rays_in_every_cascade(seed, hour):
    random, sun = np.random.default_rng(seed), np.array(sun_direction(hour, 0.0))
    boxes = []
    for away in (4, 12, 40, 120):
        sides = random.uniform(0.15, 0.3, 3) * away
        boxes.append(((random.uniform(-0.4, 0.4) * away, sides[1] / 2, away), tuple(sides)))
    with stage(hour, (160, 120)) as shoot:
        for box in boxes:
            block(shoot, *box)
        shoot.look((0, 4, 0), (0, 0, 9))
        shares, points = sunlit_shares(shoot).ravel(), shoot.positions().reshape(-1, 3)
    away = np.linalg.norm(points - (0, 4, 0), axis=1)
    is_floor = (abs(points[:, 1]) < 1e-4 * away) & (away < 190)
    for box in boxes:
        is_floor &= (abs(points - box[0]) > np.divide(box[1], 2) + 0.01).any(axis=1)
    deep, near = (
        np.any([is_behind(points, sun, *box, share * box[0][2]) for box in boxes], axis=0)
        for share in (-0.03, 0.03)
    )
    assert (is_floor & deep).sum() > 30
    assert shares[is_floor & deep].max() < 0.75
    assert shares[is_floor & ~near].min() > 0.99


@pytest.mark.parametrize("hour", [6.3, 12.0, 17.7])
@pytest.mark.parametrize(("cascades", "size"), [(2, 512), (4, 1024)])
def test_open_ground_does_not_shade_itself(hour, cascades, size):
    with stage(hour, cascades=cascades, shadow_size=size) as shoot:
        shoot.look((3, 1.7, 0), (9, 0, 9))
        assert sunlit_shares(shoot).min() > 0.99


def test_a_shadow_begins_at_the_foot_of_a_thin_wall_in_a_low_sun():
    with stage(17.4, shadow_size=2048) as shoot:
        block(shoot, (0, 0.5, 0), (0.04, 1, 4))
        shoot.look((0.5, 1.2, 0), (0.1, 0, 0))
        shares, (x, y, z) = sunlit_shares(shoot), np.moveaxis(shoot.positions(), 2, 0)
    at_foot = (abs(y) < 1e-3) & (x > 0.02) & (x < 0.07) & (abs(z) < 0.5)
    further = (abs(y) < 1e-3) & (x > 0.3) & (abs(z) < 0.5)
    assert at_foot.sum() > 20
    assert shares[at_foot].max() < shares[further].mean() + 0.03 < 0.8


@pytest.mark.parametrize("casts", [True, False])
def test_a_caster_far_outside_the_view_counts(casts):
    with stage(10.0) as shoot:
        block(shoot, 600 * np.array(sun_direction(10.0, 0.0)), (9, 9, 9), casts_shadow=casts)
        shoot.look((0, 2, -1), (0, 0, 0))
        assert (sunlit_shares(shoot)[32, 48] < 0.5) == casts


def test_a_casters_texels_are_the_same_however_the_camera_moves():
    random, shapes = np.random.default_rng(5), set()
    with Shoot(cascades=1, shadow_size=256, detail=0.1) as shoot:
        shoot.world.spawn(tw.Sky(hour=9.0))
        block(shoot, (0, 0, 0), (3, 2, 4))[tw.Transform].yaw = 0.4
        for _ in range(12):
            shoot.look(random.uniform(-4, 4, 3) - (0, 0, 10), random.uniform(-2, 2, 3))
            shoot.picture()
            depths = shoot.read(shoot.scene.studio.resources["shadow_atlas"], np.uint16, 1)
            texels = np.argwhere(depths[..., 0] > 0)
            assert len(texels) > 100
            shapes.add((texels - texels.min(axis=0)).tobytes())
    assert len(shapes) == 1


@pytest.mark.parametrize("turning", [False, True])
def test_each_cascade_holds_all_in_view_within_its_reach(turning):
    random = np.random.default_rng(6)
    for _ in range(200):
        fov, aspect = random.uniform(0.1, 2.6), random.uniform(0.4, 3)
        camera = Camera(random.uniform(-3e3, 3e3, 3), axes(*random.uniform(-3, 3, 3)), fov, 0.1)
        turn, reaches = fitting.light_axes(random.normal(size=3)), fitting.ends(1.0, 1.0, 4)
        spots = random.choice([-1, 0, 0.5, 1], (30, 2)) * np.tan(fov / 2) * (aspect, 1)
        rays = np.column_stack((spots, np.ones(30))) @ camera.turn
        rays *= random.choice([0, 0.5, 1], (30, 1)) / np.linalg.norm(rays, axis=1, keepdims=True)
        cascades = fitting.fit(camera, aspect, turn, reaches, 1024, turning)
        for cascade, reach in zip(cascades, reaches, strict=True):
            points = np.column_stack((camera.eye + rays * reach, np.ones(30)))
            clips = points @ fitting.projection(cascade, turn).T
            assert abs(clips[:, :2]).max() <= 1 and clips[:, 2].min() >= 0


def test_a_long_shadow_has_no_seam_between_cascades():
    with stage(12.0, (64, 256)) as shoot:
        block(shoot, (-20, 9, 100), (40, 0.1, 400))
        shoot.look((0, 3, 0), (0, 0, 12), fov=0.5)
        shares, points = sunlit_shares(shoot), shoot.positions()
    rows = (abs(points[:, 32, 1]) < 0.02) & (points[:, 32, 2] < 190)
    assert rows.sum() > 200
    assert shares[rows, 0].min() > 0.99 and shares[rows, -1].max() < 0.5
    assert abs(np.diff(shares[rows], axis=0)).max() < 0.12


def test_quality_changes_live_and_a_size_too_large_falls_back(capsys):
    with stage(10.0) as shoot:
        block(shoot, (0, 1, 5), (2, 2, 2))
        shoot.look((0, 4, 0), (0, 0, 5))
        first = shoot.picture()
        studio = shoot.scene.studio
        for cascades, size, extent in ((1, 256, (256, 256)), (3, 512, (1024, 1024))):
            shoot.set_quality(cascades=cascades, shadow_size=size)
            shoot.picture()
            assert studio.resources["shadow_atlas"].texture.size[:2] == extent
        shoot.set_quality(cascades=4, shadow_size=1024)
        assert abs(shoot.picture() - first).max() <= 1
        atlas = shoot.scene.shadows.atlas
        atlas.fit(4, studio.device.limits["max-texture-dimension-2d"])
        assert atlas.layout.size == 1024
        assert "Using 4 of 1024" in capsys.readouterr().err
