"""Calming a stick or a trigger, since each change of its level goes in the journal."""

import math

RAW_MAX = 32767
STICK_DEAD_ZONE = 0.2
TRIGGER_DEAD_ZONE = 0.05
# Worn sticks stop short of the end of their range.
FULL_AT = 0.95
STEPS = 32
# Over half a step, so that noise on the border between two steps cannot flip between them.
HYSTERESIS_STEPS = 0.8


def settle(name: str, raw: int, last: float) -> float:
    """The level of the axis `name`, given SDL's reading and the level last returned."""
    dead_zone = TRIGGER_DEAD_ZONE if name.endswith("trigger") else STICK_DEAD_ZONE
    travel = (abs(raw) / RAW_MAX - dead_zone) / (FULL_AT - dead_zone)
    steps = math.copysign(min(max(travel, 0), 1) * STEPS, raw)
    return last if abs(steps - last * STEPS) < HYSTERESIS_STEPS else round(steps) / STEPS
