"""What stands in the showroom. It is scaled to fit a sphere of one metre about the origin."""

from math import atan2, hypot, tan
from typing import NamedTuple

import numpy as np

import tickwork as tw
from tickwork.content.files import Content
from tickwork.content.models.library import read_model
from tickwork.content.models.model import Bounds, Camera, Model
from tickwork.content.models.reach import swept_points
from tickwork.content.models.surfaces import unit
from tickwork.content.skies import read_hdr
from tickwork.ops.showroom.lighting import studio_sky
from tickwork.ops.subjects import moved

SKY = "shown"
_SKY_PATH = f"skies/{SKY}.hdr"
# An orthographic camera is stood in for by a lens so long, from as far back as that takes.
_LONG_LENS = 0.01
_NEAR = 0.002
# A mirror, brushed metal, glossy red and matt white.
_BALLS = ("white", 1.0, 0.0), ("white", 1.0, 0.4), ("#b01818", 0.0, 0.15), ("white", 0.0, 1.0)

Lens = tuple[tw.Transform, tw.Camera3D]


class Exhibit(NamedTuple):
    entities: list[tuple[tw.Transform, tw.Model]]
    files: dict[str, bytes]
    # What must be in the picture, and the yaw and pitch that it is first seen from.
    points: np.ndarray
    turn: tuple[float, float]
    # Seconds by name.
    clips: dict[str, float] = {}
    cameras: dict[str, Lens] = {}
    notes: tuple[str, ...] = ()
    is_outdoors: bool = False


def model_exhibit(content: Content, path: str) -> Exhibit:
    model = read_model(path, content.read, content.place)
    bounds = Bounds.around(points := _points(model))
    center, scale = bounds.center.astype(float), 1 / (bounds.radius or 1.0)
    name, files = moved(content, path, "models")
    x, y, z = (-center * scale).tolist()
    cameras = {
        _unique(camera, number, model): _lens(model, camera, center, scale)
        for number, camera in enumerate(model.cameras)
    }
    return Exhibit(
        [(tw.Transform(x, y, z, scale=scale), tw.Model(name))],
        files | {_SKY_PATH: studio_sky()},
        (points - center) * scale,
        _best_turn(*(bounds.high - bounds.low).tolist()),
        {clip.name: clip.seconds for clip in model.clips},
        cameras,
        model.notes if model.primitives else (*model.notes, "it has no triangles to show"),
    )


def sky_exhibit(content: Content, path: str) -> Exhibit:
    balls = [
        (tw.Transform(x, scale=0.4), tw.Model("tw:sphere", color, metallic=metal, roughness=rough))
        for x, (color, metal, rough) in zip((-0.75, -0.25, 0.25, 0.75), _BALLS, strict=True)
    ]
    points = np.array([[-1.4, 0.0, 0.0], [1.4, 0.0, 0.0]])
    return Exhibit(balls, sky_files(content, path), points, (0.0, -0.15), is_outdoors=True)


def sky_files(content: Content, path: str) -> dict[str, bytes]:
    read_hdr(str(content.place(path)), content.read(path))
    return {_SKY_PATH: content.read(path)}


def _points(model: Model) -> np.ndarray:
    if model.rig and model.clips:
        return swept_points(model)
    parts = [each.positions for each in model.primitives]
    return np.concatenate(parts) if parts else np.zeros((1, 3))


def _best_turn(width: float, height: float, depth: float) -> tuple[float, float]:
    """A floor is seen from above. The flatter anything else is, the more from its front."""
    if height < 0.05 * min(width, depth):
        return 0.0, 1.0
    return 0.55 * min(depth / (width or 1), 1), 0.3 * min(depth / (height or 1), 1)


def _unique(camera: Camera, number: int, model: Model) -> str:
    is_own = camera.name and sum(each.name == camera.name for each in model.cameras) == 1
    return camera.name if is_own else str(number)


def _lens(model: Model, camera: Camera, center: np.ndarray, scale: float) -> Lens:
    rest = np.nan_to_num(model.nodes[camera.node].rest)
    right, up, back = unit(rest[:3, :3].T).astype(float)
    behind = 0.0 if camera.fov > 0 else camera.height * scale / 2 / tan(_LONG_LENS / 2)
    x, y, z = ((rest[:3, 3] - center) * scale + back * behind).clip(-1e6, 1e6).tolist()
    level = hypot(back[0], back[2])
    if level > 1e-4:
        yaw, roll = atan2(-back[0], -back[2]), atan2(-right[1], up[1])
    else:  # straight up or down, a roll is a yaw
        yaw, roll = atan2(up[0] * back[1], up[2] * back[1]), 0.0
    place = tw.Transform(x, y, z, yaw, atan2(-back[1], level), roll)
    return place, tw.Camera3D(camera.fov if camera.fov > 0 else _LONG_LENS, behind + _NEAR)
