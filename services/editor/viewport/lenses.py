"""Between the world and the screen's pixels. Points have three coordinates, in 2D too."""

from math import tan
from typing import NamedTuple

import numpy as np

# In pixels: left, top, right and bottom.
Area = tuple[float, float, float, float]
AXES = np.eye(3)
# A ray that is nearer than this to a plane's or a line's direction meets it nowhere useful.
_GRAZING = 1e-3


class Ray(NamedTuple):
    start: np.ndarray
    # One unit long.
    way: np.ndarray


class FlatLens(NamedTuple):
    """A world point is at the pixel `origin + point * scale`."""

    origin: np.ndarray
    scale: float

    def pixels(self, points: np.ndarray) -> np.ndarray:
        found: np.ndarray = points[..., :2] * self.scale + self.origin
        return found

    def ray(self, pixel: np.ndarray) -> Ray:
        return Ray(np.array([*(pixel - self.origin) / self.scale, -1.0]), AXES[2])

    def pixel_length(self, _point: np.ndarray) -> float:
        return 1 / self.scale

    @property
    def ahead(self) -> np.ndarray:
        return np.array([0.0, 0.0, 1.0])


class DeepLens(NamedTuple):
    eye: np.ndarray
    # The rows are its right, up and forward.
    turn: np.ndarray
    centre: np.ndarray
    # The pixels across one metre, a metre away.
    focal: float

    @classmethod
    def filling(cls, area: Area, eye: np.ndarray, turn: np.ndarray, fov: float) -> "DeepLens":
        left, top, right, bottom = area
        centre = np.array([left + right, top + bottom]) / 2
        return cls(eye, turn, centre, (bottom - top) / 2 / tan(fov / 2))

    def pixels(self, points: np.ndarray) -> np.ndarray:
        """NaN for what is behind the eye."""
        own = (points - self.eye) @ self.turn.T
        depth = np.where(own[..., 2:] > 1e-6, own[..., 2:], np.nan)
        found: np.ndarray = own[..., :2] / depth * (self.focal, -self.focal) + self.centre
        return found

    def ray(self, pixel: np.ndarray) -> Ray:
        across, down = (pixel - self.centre) / self.focal
        way = np.array([across, -down, 1.0]) @ self.turn
        return Ray(self.eye, way / np.linalg.norm(way))

    def pixel_length(self, point: np.ndarray) -> float:
        """How long a pixel is at that point."""
        return max(float((point - self.eye) @ self.ahead), 1e-6) / self.focal

    @property
    def ahead(self) -> np.ndarray:
        return np.asarray(self.turn[2])


Lens = FlatLens | DeepLens


def on_plane(ray: Ray, point: np.ndarray, normal: np.ndarray) -> np.ndarray | None:
    """Where the ray meets the plane, or None if it looks past it."""
    slope = float(ray.way @ normal)
    if abs(slope) < _GRAZING or (length := float((point - ray.start) @ normal) / slope) < 0:
        return None
    return np.asarray(ray.start + ray.way * length)


def along_line(ray: Ray, point: np.ndarray, way: np.ndarray) -> float | None:
    """How far from `point` the line comes nearest to the ray, or None past its vanishing point."""
    facing = ray.way - way * (ray.way @ way)
    met = on_plane(ray, point, facing / max(float(np.linalg.norm(facing)), _GRAZING))
    return None if met is None else float((met - point) @ way)


def cut_at_eye(lens: DeepLens, lines: np.ndarray) -> np.ndarray:
    """Pairs of points, less whatever of each line is behind the eye."""
    depths = (lines - lens.eye) @ lens.ahead - 0.01
    seen = depths.max(axis=1) > 0
    lines, depths = lines[seen], depths[seen][..., None]
    with np.errstate(all="ignore"):
        cut = lines + (lines[:, ::-1] - lines) * depths / (depths - depths[:, ::-1])
    return np.asarray(np.where(depths < 0, cut, lines))


def are_inside(pixels: np.ndarray, area: Area) -> np.ndarray:
    x, y = pixels[..., 0], pixels[..., 1]
    return np.asarray((x >= area[0]) & (y >= area[1]) & (x <= area[2]) & (y <= area[3]))
