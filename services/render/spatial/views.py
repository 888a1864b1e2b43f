"""The points of view that one picture is made from, and the textures of those that are lit."""

from math import ceil, cos, hypot, sin, tan
from typing import Literal

import numpy as np

from tickwork.services.render.spatial.programs import DEPTH_FORMAT
from tickwork.services.render.spatial.studio import Named, Span, Studio
from tickwork.services.render.viewport import Size

# As in shared/frame.wgsl. The cascades come after the mirror, nearest first.
MAIN, MIRROR, FIRST_CASCADE, VIEWS_MAX = 0, 1, 2, 6
Phase = Literal["shadow", "prepass", "surface", "blended", "outline"]
# As `Packed` in shared/surface.wgsl.
SURFACES = {"surfaces": "rgba16uint", "glows": "rgba16float"}
LIT_FORMAT = "rgba16float"
# A part of a view: its left, bottom, right and top, from -1 to 1.
Window = tuple[float, float, float, float]
# Each plane of the frustum, as a sum of the rows of a projection.
_PLANES = np.array(
    [[1, 0, 0, 1], [-1, 0, 0, 1], [0, 1, 0, 1], [0, -1, 0, 1], [0, 0, -1, 1], [0, 0, 1, 0]], float
)


class View:
    def __init__(self, index: int, record: np.ndarray, span: Span) -> None:
        self.index, self._record = index, record
        self.resources = Named(view=span)
        self.size, self.samples = (0, 0), 1
        # Whether it is drawn in this picture.
        self.is_on = False
        # The pixels of the window that it was last narrowed to: x, y, width and height.
        self.scissor: tuple[int, int, int, int] | None = None
        self.eye, self.to_clip, self.planes = np.zeros(3), np.eye(4), np.zeros((6, 4))
        self._aimed: tuple[object, ...] = ()

    def aim(
        self,
        to_clip: np.ndarray,
        eye: np.ndarray,
        size: Size,
        window: Window | None = None,
        depth_max: float = 1.0,
    ) -> None:
        """Turns it on. A point is inside where its product with each of `planes` is positive."""
        self.is_on = True
        if self._aimed == (aimed := (to_clip.tobytes(), eye.tobytes(), size, window, depth_max)):
            return
        self._aimed, sums = aimed, _PLANES.copy()
        sums[4, 3] = depth_max
        if window:
            left, bottom, right, top = window
            sums[:4, 3] = -left, right, -bottom, top
            x, y = int((1 + left) * size[0] / 2), int((1 - top) * size[1] / 2)
            width, height = ceil((1 + right) * size[0] / 2), ceil((1 - bottom) * size[1] / 2)
            self.scissor = x, y, width - x, height - y
        planes = sums @ to_clip
        self.planes = planes / [[max(hypot(*each[:3]), 1e-12)] for each in planes.tolist()]
        self.eye, self.to_clip, self.size = eye, to_clip, size
        focal = hypot(*to_clip[1, :3].tolist()) * size[1] / 2
        # Nothing is lit as a cascade sees it.
        from_clip = np.linalg.inv(to_clip) if self.index < FIRST_CASCADE else to_clip
        self._record[...] = to_clip.T, from_clip.T, self.planes, eye, self.index, size, focal

    def fit_textures(self, studio: Studio, samples: int) -> None:
        """Have the surfaces, `depths` and `lit` at its size."""
        lit = self.resources.get("lit")
        if lit and (lit.texture.size[:2], self.samples) == (self.size, samples):
            return
        self.samples = samples
        for name, kind in (SURFACES | {"depths": DEPTH_FORMAT}).items():
            made = studio.texture(self.size, kind, "RENDER_ATTACHMENT", sample_count=samples)
            self.resources[name] = made
        usage = "RENDER_ATTACHMENT|STORAGE_BINDING"
        self.resources["lit"] = studio.texture(self.size, LIT_FORMAT, usage)


def make_views(studio: Studio) -> list[View]:
    records = studio.uniform("shared", "views")
    span, size = studio.resources["views"], records.dtype.itemsize
    return [
        View(index, records[index : index + 1], Span(span.buffer, span.offset + index * size, size))
        for index in range(VIEWS_MAX)
    ]


def axes(yaw: float, pitch: float, roll: float) -> np.ndarray:
    """The rows are a camera's right, up and forward."""
    east, south, rise, level = sin(yaw), cos(yaw), sin(pitch), cos(pitch)
    # Before it rolls, for each coordinate: its right and its up.
    upright = (-south, -east * rise), (0.0, level), (east, -south * rise)
    along, across = cos(roll), sin(roll)
    rights = [right * along - up * across for right, up in upright]
    ups = [up * along + right * across for right, up in upright]
    return np.array([rights, ups, (east * level, rise, south * level)])


def perspective(
    eye: np.ndarray, turn: np.ndarray, fov: float, aspect: float, near: float
) -> np.ndarray:
    """World to clip, for the `axes` in `turn`. Depth is 1 at `near` and 0 at infinity."""
    focal = 1 / tan(fov / 2)
    x, y, z = eye.tolist()
    across, up, ahead = (
        (a * zoom, b * zoom, c * zoom, -(a * x + b * y + c * z) * zoom)
        for (a, b, c), zoom in zip(turn.tolist(), (focal / aspect, focal, 1.0), strict=True)
    )
    return np.array([across, up, (0.0, 0.0, 0.0, near), ahead])
