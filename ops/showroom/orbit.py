"""A camera that circles a point."""

from math import pi, tan

import numpy as np

import tickwork as tw
from tickwork.ops.showroom.exhibits import Exhibit, Lens
from tickwork.services.render.spatial.views import axes

_FOV_INDOORS, _FOV_OUTDOORS = 0.55, 1.1
# What is shown takes up at most so much of the picture's width and height.
_FILL = 0.88
_DISTANCES = 0.01, 1000.0


class Orbit:
    """With a yaw and a pitch of 0 it is at +z, and they take it right and up from there."""

    def __init__(self, exhibit: Exhibit, turn: tuple[float, float], aspect: float) -> None:
        self._fov = _FOV_OUTDOORS if exhibit.is_outdoors else _FOV_INDOORS
        self._yaw = self._pitch = 0.0
        self.turn(*turn)
        self._target = np.zeros(3)
        across, up, ahead = self._axes() @ exhibit.points.T
        wanted = np.maximum(np.abs(across) / aspect, np.abs(up)) / (_FILL * tan(self._fov / 2))
        # Never inside the exhibit, as it might be for a rod that is seen end on.
        self._distance = max(float((wanted - ahead).max()), 1.2)

    def turn(self, yaw: float, pitch: float) -> None:
        self._yaw = (self._yaw + yaw) % (2 * pi)
        self._pitch = min(max(self._pitch + pitch, -pi / 2), pi / 2)

    def zoom(self, ratio: float) -> None:
        self._distance = min(max(self._distance / ratio, _DISTANCES[0]), _DISTANCES[1])

    def slide(self, right: float, up: float) -> None:
        """Moves what is seen by those shares of the picture's height."""
        height = 2 * self._distance * tan(self._fov / 2)
        self._target -= np.array([right, up, 0.0]) @ self._axes() * height

    def lens(self) -> Lens:
        x, y, z = (self._target - self._axes()[2] * self._distance).tolist()
        place = tw.Transform(x, y, z, self._yaw - pi, -self._pitch)
        return place, tw.Camera3D(self._fov, self._distance / 100)

    def _axes(self) -> np.ndarray:
        return axes(self._yaw - pi, -self._pitch, 0.0)
