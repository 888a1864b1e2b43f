"""Scrolling every generator, and giving a turn to those that have work."""

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.worldgen.components import WorldGen
from tickwork.kernel.systems.worldgen.generating import Turn
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND

# Whole pixels are exact up to here, with room for the frames ahead.
SCROLL_MAX = 2.0**52


def step(world: World) -> None:
    (generators,) = world.query(WorldGen, write=[WorldGen])
    scroll, age = generators.scroll, generators.age
    scroll += generators.speed / TICKS_PER_SECOND
    age += 1
    if np.count_nonzero(np.abs(scroll) < SCROLL_MAX) < len(scroll):
        raise WorldError(f"a generator's speed or scroll is not finite, or past {SCROLL_MAX:.2g}")
    is_due = (scroll >= generators.wake_scroll) | (age >= generators.wake_age)
    if np.count_nonzero(is_due):
        for entity in generators.entities(is_due):
            Turn(entity).take()
