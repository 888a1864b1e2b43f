"""Directions and turns, with the same bits on every machine. They take numbers or arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.messages import maths

Vector = tuple[Any, Any, Any]
# Short of straight up, where yaw would mean nothing.
PITCH_MAX = 1.5
# Up to this many, a series is quicker for each number alone. The bits are the same.
_FEW = 12


def over(function: Callable[..., Any], *values: Any) -> Any:
    """A function of `maths`, over numbers or over arrays of one shape."""
    if isinstance(values[0], np.ndarray) and values[0].ndim == 1 and len(values[0]) <= _FEW:
        return np.array(list(map(function, *(each.tolist() for each in values))), np.float64)
    return function(*values)


def sin_cos(angle: Any) -> tuple[Any, Any]:
    return over(maths.sin, angle), over(maths.cos, angle)


def wrapped(angle: Any) -> Any:
    """From -pi to pi."""
    return angle - (angle + maths.pi) // maths.tau * maths.tau


def axes_of(yaw: Any, pitch: Any, roll: Any) -> tuple[Vector, Vector, Vector]:
    """Where a transform's own x, y and z point: to its left, up and ahead."""
    (sy, cy), (sp, cp), (sr, cr) = sin_cos(yaw), sin_cos(pitch), sin_cos(roll)
    ux, uz = -sy * sp, -cy * sp
    left = cy * cr + ux * sr, cp * sr, uz * sr - sy * cr
    up = ux * cr - cy * sr, cp * cr, uz * cr + sy * sr
    return left, up, (sy * cp, sp, cy * cp)


def along(axes: tuple[Vector, Vector, Vector], offset: Vector) -> Vector:
    x, y, z = (a * offset[0] + b * offset[1] + c * offset[2] for a, b, c in zip(*axes, strict=True))
    return x, y, z


def angles_of(left: Vector, ahead: Vector) -> Vector:
    """The yaw, pitch and roll that give those axes."""
    x, y, z = ahead
    yaw, level = over(maths.atan2, x, z), np.sqrt(x * x + z * z)
    # Measured against the yaw that was found, the roll is right even when it points straight up.
    sy, cy = sin_cos(yaw)
    rise = left[1] * level - y * (left[0] * sy + left[2] * cy)
    return yaw, over(maths.atan2, y, level), over(maths.atan2, rise, left[0] * cy - left[2] * sy)


def place_of(given: Any, name: str) -> Vector:
    """Of an entity, a `Transform` or (x, y, z)."""
    given = _row(given)
    try:
        x, y, z = (given.x, given.y, given.z) if hasattr(given, "z") else given
        return x + 0.0, y + 0.0, z + 0.0
    except (TypeError, ValueError):
        raise WorldError(
            f"{name} must be an entity, a Transform or (x, y, z), not {given!r:.80}"
        ) from None


def facing(transform: Any) -> Vector:
    """The way that an entity or a `Transform` faces, one metre long."""
    transform = _row(transform)
    (sy, cy), (sp, cp) = sin_cos(transform.yaw), sin_cos(transform.pitch)
    return sy * cp, sp, cy * cp


def heading(yaw: Any, right: Any, forward: Any) -> tuple[Any, Any]:
    """The x and z of a push on a stick, for one who faces `yaw`. It is never longer than 1."""
    sine, cosine = sin_cos(yaw)
    length = maths.clamp(maths.hypot(right, forward), 1.0, np.inf)
    return (sine * forward - cosine * right) / length, (cosine * forward + sine * right) / length


def look_at(transform: Any, target: Any, *, level: bool = False) -> None:
    """Turn an entity or a `Transform` to face a place. With `level`, its pitch is left alone."""
    transform = _row(transform)
    x, y, z = place_of(target, "the target")
    x, y, z = x - _wide(transform.x), y - _wide(transform.y), z - _wide(transform.z)
    transform.yaw = maths.atan2(x, z)
    if not level:
        transform.pitch = maths.atan2(y, maths.hypot(x, z))


def turn(transform: Any, right: Any, down: Any = 0.0) -> None:
    """Turn an entity or a `Transform` by radians, as a mouse does. It never tips over."""
    transform = _row(transform)
    transform.yaw = wrapped(_wide(transform.yaw) - right)
    transform.pitch = maths.clamp(_wide(transform.pitch) - down, -PITCH_MAX, PITCH_MAX)


def _row(given: Any) -> Any:
    return given[Transform] if isinstance(given, Entity) else given


def _wide(value: Any) -> Any:
    return value.astype(np.float64) if isinstance(value, np.ndarray) else value
