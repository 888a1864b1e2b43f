"""Land beyond the terrain's square, so that the world does not end in a cut."""

import numpy as np

from tickwork.content.land.description import Relief
from tickwork.content.land.noise import Grid, axis, mixed, ramp
from tickwork.content.land.seeded import COARSE_CELLS, seeded
from tickwork.content.land.shores import has_sea, shelf

# Its width, in the terrain's.
SIDES = 4


def surroundings(relief: Relief, heights: Grid) -> Grid:
    """It meets the terrain's edge, and sinks to one level at its own."""
    cells = min(max(relief.cells // 4, 16), COARSE_CELLS)
    inner = heights[:: relief.cells // cells, :: relief.cells // cells]
    margin = cells * (SIDES - 1) // 2
    line = axis(cells * SIDES, SIDES)
    x, z = abs(line[None, :]), abs(line[:, None])
    if has_sea(relief):
        outer = np.full((len(line), len(line)), shelf(relief), np.float32)
    elif relief.heightmap:
        rim = np.sort(np.concatenate((inner[0], inner[-1], inner[:, 0], inner[:, -1])))
        outer = np.full((len(line), len(line)), rim[len(rim) // 4], np.float32)
    else:
        sinking = ramp(np.sqrt(x * x + z * z), SIDES / 2 - 0.6, SIDES / 2 - 0.05)
        outer = mixed(seeded(relief, cells, SIDES), 0.04, sinking) * relief.height + relief.base
    gap = np.pad(inner - outer[margin:-margin, margin:-margin], margin, mode="edge")
    out_x, out_z = np.maximum(x - 0.5, 0), np.maximum(z - 0.5, 0)
    return outer + gap * ramp(np.sqrt(out_x * out_x + out_z * out_z), 0.3, 0.0)
