"""Where the sun and the moon are, with the same bits on every machine.

The sun rises toward +x at 6, stands highest toward +z at 12 and sets toward -x at 18. `yaw` turns
all of that as it turns a transform.
"""

from tickwork.messages import maths

Direction = tuple[float, float, float]
# How far the noon sun is from straight up.
LATITUDE = 0.6
_RISE, _LEAN = maths.cos(LATITUDE), maths.sin(LATITUDE)


def sun_direction(hour: float, yaw: float = 0.0) -> Direction:
    """Toward the sun. Its y is above 0 by day."""
    angle = (12 - hour) * (maths.tau / 24)
    height = maths.cos(angle)
    return turned((maths.sin(angle), height * _RISE, height * _LEAN), yaw)


def moon_direction(hour: float, phase: float, yaw: float = 0.0) -> Direction:
    """It is where the sun was `phase` of a day ago, so a full moon rises at sunset."""
    return sun_direction(hour - 24 * phase, yaw)


def moon_fullness(phase: float) -> float:
    """The share of its disc that is lit."""
    return 0.5 - 0.5 * maths.cos(maths.tau * phase)


def pole_direction(yaw: float = 0.0) -> Direction:
    """What the sun, the moon and the stars go round."""
    return turned((0.0, _LEAN, -_RISE), yaw)


def turned(direction: Direction, yaw: float) -> Direction:
    (x, y, z), sine, cosine = direction, maths.sin(yaw), maths.cos(yaw)
    return x * cosine + z * sine, y, z * cosine - x * sine
