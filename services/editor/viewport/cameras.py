"""The editor's own cameras. They are put into the moment that is painted, never into the world."""

from math import atan2, hypot, pi, sin
from typing import NamedTuple

import numpy as np

from tickwork.messages.drawing import Look
from tickwork.messages.maths import clamp
from tickwork.messages.viewing import ZOOM_MAX, ZOOM_MIN
from tickwork.services.editor.viewport.lenses import AXES, DeepLens, FlatLens, Ray, on_plane
from tickwork.services.render.playback import Moment
from tickwork.services.render.spatial.views import axes

# How much of the picture a framed selection fills.
_FILL = 0.6
# A thing with no size is framed as if it were this large, in units and in metres.
_FLAT_SIZE_MIN, _RADIUS_MIN = 64.0, 1.0
_DISTANCE_LIMITS = 0.01, 1e5
_PITCH_MAX = pi / 2 - 0.01


class FlatCamera(NamedTuple):
    x: float
    y: float
    zoom: float

    def panned(self, lens: FlatLens, pixels: np.ndarray) -> "FlatCamera":
        across, down = (pixels / lens.scale).tolist()
        return self._replace(x=self.x - across, y=self.y - down)

    def zoomed(self, ray: Ray, factor: float) -> "FlatCamera":
        """What is under the ray stays under it."""
        zoom = clamp(self.zoom * factor, ZOOM_MIN, ZOOM_MAX)
        (x, y), share = ray.start[:2].tolist(), self.zoom / zoom
        return FlatCamera(x + (self.x - x) * share, y + (self.y - y) * share, zoom)

    def framing(self, lens: FlatLens, points: np.ndarray, size: np.ndarray) -> "FlatCamera":
        low, high = points.min(axis=0)[:2], points.max(axis=0)[:2]
        scale = float((size * _FILL / np.maximum(high - low, _FLAT_SIZE_MIN)).min())
        x, y = ((low + high) / 2).tolist()
        return FlatCamera(x, y, clamp(self.zoom * scale / lens.scale, ZOOM_MIN, ZOOM_MAX))

    def put_in(self, moment: Moment) -> Moment:
        """It has the whole picture, and does not shake."""
        views = {name: view for name, view in moment.views.items() if name not in ("Pane", "Shake")}
        drawing = [*moment.drawing, Look(x=self.x, y=self.y, zoom=self.zoom)]
        return moment._replace(views=views, before=views, lag=0.0, drawing=drawing)


class DeepCamera(NamedTuple):
    """It orbits the point that is `distance` ahead of it."""

    eye: np.ndarray
    yaw: float
    pitch: float
    distance: float
    fov: float
    near: float

    @classmethod
    def like(cls, eye: np.ndarray, ahead: np.ndarray, fov: float, near: float) -> "DeepCamera":
        x, y, z = ahead.tolist()
        ground = on_plane(Ray(eye, ahead), np.zeros(3), AXES[1])
        distance = 10.0 if ground is None else clamp(float((ground - eye) @ ahead), 1.0, 50.0)
        return cls(eye, atan2(x, z), atan2(y, hypot(x, z)), distance, fov, near)

    @property
    def turn(self) -> np.ndarray:
        return axes(self.yaw, self.pitch, 0.0)

    @property
    def target(self) -> np.ndarray:
        return np.asarray(self.eye + self.turn[2] * self.distance)

    def turned(self, right: float, down: float) -> "DeepCamera":
        pitch = clamp(self.pitch - down, -_PITCH_MAX, _PITCH_MAX)
        return self._replace(yaw=self.yaw - right, pitch=pitch)

    def orbited(self, right: float, down: float) -> "DeepCamera":
        turned = self.turned(right, down)
        return turned._replace(eye=self.target - turned.turn[2] * self.distance)

    def flown(self, right_up_ahead: np.ndarray) -> "DeepCamera":
        return self._replace(eye=self.eye + right_up_ahead @ self.turn)

    def panned(self, lens: DeepLens, pixels: np.ndarray) -> "DeepCamera":
        across, down = pixels * self.distance / lens.focal
        return self.flown(np.array([-across, down, 0.0]))

    def zoomed(self, ray: Ray, factor: float) -> "DeepCamera":
        distance = clamp(self.distance / factor, *_DISTANCE_LIMITS)
        step = (self.distance - distance) / float(ray.way @ self.turn[2])
        return self._replace(eye=self.eye + ray.way * step, distance=distance)

    def framing(self, lens: DeepLens, points: np.ndarray, size: np.ndarray) -> "DeepCamera":
        low, high = points.min(axis=0), points.max(axis=0)
        radius = max(float(np.linalg.norm(high - low)) / 2, _RADIUS_MIN)
        distance = radius / sin(atan2(size.min() / 2 * _FILL, lens.focal))
        return self._replace(eye=(low + high) / 2 - self.turn[2] * distance, distance=distance)

    def put_in(self, moment: Moment) -> Moment:
        x, y, z = self.eye.tolist()
        place = {"x": x, "y": y, "z": z, "yaw": self.yaw, "pitch": self.pitch, "roll": 0.0}
        fields = {f"Transform.{name}": value for name, value in place.items()}
        fields |= {"Transform.scale": 1.0, "Camera3D.fov": self.fov, "Camera3D.near": self.near}
        fields |= {"Camera3D.player": -1, "id": -1}
        view = {key: np.array([value]) for key, value in fields.items()}
        views = moment.views | {"Camera3D": view}
        return moment._replace(views=views, before=views, lag=0.0)
