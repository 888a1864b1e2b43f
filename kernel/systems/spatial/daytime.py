"""Moving the sky's hour and clouds on, and where that puts the sun and the moon."""

from math import isfinite

from tickwork.kernel.systems.animation.access import Stored
from tickwork.kernel.systems.spatial.light import Sky, Wind
from tickwork.kernel.systems.spatial.sheets import sheet_of
from tickwork.kernel.world import World
from tickwork.messages import heavens, maths

# In metres a second, in a wind of strength 1.
_CLOUD_SPEED = 25.0
_STRENGTH_MAX, _STRENGTH_WITH_NO_WIND = 4.0, 0.3


def step(world: World) -> None:
    skies = Stored(world, Sky)
    for row, day_seconds in enumerate(skies["day_seconds"].tolist()):
        if day_seconds > 0:
            hour = (float(skies["hour"][row]) + 24 * world.dt / day_seconds) % 24
            skies.put(row, hour=_finite(hour))
        if skies["clouds"][row] > 0 and not skies["image"][row]:
            for field, blown in zip(("drift_x", "drift_z"), _blown(world), strict=True):
                skies.put(row, **{field: _finite(float(skies[field][row]) + blown)})


def sun(world: World) -> heavens.Direction:
    """The way to it, whose y is above 0 by day."""
    hour, _, yaw = _sky(world)
    return heavens.sun_direction(hour, yaw)


def moon(world: World) -> heavens.Direction:
    """The way to it, as for `sun`."""
    return heavens.moon_direction(*_sky(world))


def _sky(world: World) -> list[float]:
    world.count(Sky)  # between ticks, a query carries out what is pending
    usual = Sky()
    found = sheet_of(world, Sky).catch_up(Sky).lowest(Sky, "hour moon_phase yaw")
    return found or [usual.hour, usual.moon_phase, usual.yaw]


def _blown(world: World) -> tuple[float, float]:
    strength, yaw = sheet_of(world, Wind).lowest(Wind, "strength yaw") or (
        _STRENGTH_WITH_NO_WIND,
        0.0,
    )
    metres = world.dt * _CLOUD_SPEED * min(max(strength, 0.0), _STRENGTH_MAX)
    return metres * maths.sin(yaw), metres * maths.cos(yaw)


def _finite(value: float) -> float:
    return value if isfinite(value) else 0.0
