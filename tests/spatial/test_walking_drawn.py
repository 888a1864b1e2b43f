"""What stands on the ground is drawn on the ground."""

import numpy as np
import pytest
from spatial.kit3d import Shoot

import tickwork as tw


@pytest.mark.parametrize("offset", [0.03, -0.03])
def test_beads_show_just_above_the_ground_and_not_just_under_it(offset):
    with Shoot((240, 240)) as shoot:
        world = shoot.world
        # Cells of two metres, so that a wrong diagonal would be far more than a bead out.
        world.spawn(tw.Terrain(seed=5, size=64, height=20, cells=32))
        x, z = np.mgrid[-1.5:2:0.5, -1.5:2:0.5].reshape(2, -1)
        bead = tw.Model("tw:box", "magenta", stretch=(0.05, 0.002, 0.05), glow=50)
        east, up, south = tw.spatial.ground_normal(world, x + 0.1, z)
        lying = tw.Transform(x + 0.1, 0, z, 0, np.arctan2(-south, up), -np.arcsin(east))
        world.spawn_many(len(x), lying, tw.OnGround(offset), bead)
        middle = tw.spatial.ground_height(world, 0, 0)
        shoot.look((0, middle + 6, -0.01), (0, middle, 0))
        shoot.picture()
        red, green, blue = np.moveaxis(shoot.light(), -1, 0)
    is_bead = (red > 5 * green) & (blue > 5 * green)
    # Each is a small patch, so each has one pixel that is near no earlier one.
    rows, columns = is_bead.nonzero()
    near = (abs(rows[:, None] - rows) < 5) & (abs(columns[:, None] - columns) < 5)
    assert np.count_nonzero(~np.tril(near, -1).any(1)) == (len(x) if offset > 0 else 0)


def test_a_sightline_leads_to_what_is_drawn_at_its_point():
    with Shoot((120, 64)) as shoot:
        world, points = shoot.world, [(10, 8), (100, 20), (47, 55)]
        eye = world.spawn(tw.Transform(1, 2, 3, 0.7, -0.4, 0.3), tw.Camera3D(fov=1.2))
        for x, y in points:
            way = np.array(tw.spatial.sightline(world, eye, x + 0.5, y + 0.5))
            bead = tw.Model("tw:sphere", "magenta", glow=50)
            world.spawn(tw.Transform(*(5 * way + (1, 2, 3)), scale=0.08), bead)
        shoot.picture()
        red, green, _ = np.moveaxis(shoot.light(), -1, 0)
    assert [(x, y) for y, x in np.argwhere(red > 5 * green).tolist()] == points
