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
