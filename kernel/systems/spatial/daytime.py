"""Moving the sky's hour on."""

import numpy as np

from tickwork.kernel.systems.animation.access import Stored
from tickwork.kernel.systems.spatial.light import Sky
from tickwork.kernel.world import World


def step(world: World) -> None:
    skies = Stored(world, Sky)
    for row, day_seconds in enumerate(skies["day_seconds"].tolist()):
        if day_seconds > 0:
            hour = (float(skies["hour"][row]) + 24 * world.dt / day_seconds) % 24
            skies.put(row, hour=hour if np.isfinite(hour) else 0.0)
