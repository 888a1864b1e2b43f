"""Where each cascade lies, so that its texels stay put while the camera moves and turns."""

from math import atan2, ceil, hypot, sqrt, tan
from typing import NamedTuple

import numpy as np

from tickwork.services.render.spatial.sight import Camera
from tickwork.services.render.spatial.views import axes

# The cascades' ends rise in equal ratios from the first of these, in metres, to the second.
_START, REACH = 2.5, 250.0
# A camera whose `near` is outside these is in a smaller or a larger world, and all scales with it.
_USUAL_NEAR = 0.05, 0.5
# Casters count up to so many times `REACH` toward the light.
_CASTER_REACHES = 8
# A cascade moves in steps of about this share of its side, so that most pictures reuse its view.
_STEP_SHARE = 1 / 128
# As in shared/shadows.wgsl.
DEPTH_RADII = 4.0


class Cascade(NamedTuple):
    """A box along the light's right, up and toward. It goes `length` from its back to the light."""

    x: float
    y: float
    back: float
    radius: float
    length: float


def light_axes(direction: np.ndarray) -> np.ndarray:
    """The rows are right, up and toward the light, as a camera at the light would have them."""
    x, y, z = direction.tolist()
    turn = axes(atan2(-x, -z), atan2(-y, hypot(x, z)), 0.0)
    turn[2] *= -1
    return turn


def world_scale(camera: Camera) -> float:
    return camera.near / min(max(camera.near, _USUAL_NEAR[0]), _USUAL_NEAR[1])


def ends(scale: float, detail: float, count: int) -> list[float]:
    """The distance from the eye that each cascade serves."""
    return [scale * _START * (REACH * detail / _START) ** ((n + 1) / count) for n in range(count)]


def cone_sphere(fov: float, aspect: float) -> tuple[float, float]:
    """How far ahead, and how large, the sphere is that holds all in view within a metre.

    Its radius is the same however the camera turns, and goes in steps as it zooms.
    """
    slope = tan(fov / 2) * hypot(1, aspect)
    cosine = 1 / sqrt(1 + slope * slope)
    ahead, radius = (cosine, slope * cosine) if slope > 1 else (0.5 / cosine, 0.5 / cosine)
    return ahead, ceil(radius * 16 + 0.5) / 16


def fit(
    camera: Camera, aspect: float, turn: np.ndarray, reaches: list[float], size: int, turning: bool
) -> list[Cascade]:
    """Each is on a grid of its own texels.

    A `turning` light swings that grid about its origin, which is then kept near the eye.
    """
    ahead, share = cone_sphere(camera.fov, aspect)
    eye, forward = (turn @ camera.eye).tolist(), (turn @ camera.turn[2]).tolist()
    toward = _CASTER_REACHES * REACH * world_scale(camera)
    cascades, rows, place = [], turn.tolist(), camera.eye.tolist()
    for reach in reaches:
        radius = share * reach
        step = 2 * radius / size * ceil(size * _STEP_SHARE)
        east, up, south = (round(each / radius) * radius * turning for each in place)
        origin = [a * east + b * up + c * south for a, b, c in rows]
        x, y, z = (
            start + round((at + along * ahead * reach - start) / step) * step
            for at, along, start in zip(eye, forward, origin, strict=True)
        )
        cascades.append(Cascade(x, y, z - radius, radius, 2 * radius + toward))
    return cascades


def projection(cascade: Cascade, turn: np.ndarray) -> np.ndarray:
    """World to clip. Depth is 0 at its back, and 1 at `DEPTH_RADII` from there."""
    x, y, back, radius, _ = cascade
    rows = zip(turn.tolist(), (x, y, back), (radius, radius, DEPTH_RADII * radius), strict=True)
    scaled = [(a / side, b / side, c / side, -start / side) for (a, b, c), start, side in rows]
    return np.array([*scaled, (0.0, 0.0, 0.0, 1.0)])
