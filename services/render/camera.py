"""Which part of the world is shown."""

from math import dist, isfinite
from typing import NamedTuple

import numpy as np

from tickwork.messages.game import GameInfo
from tickwork.services.render.playback import Moment
from tickwork.services.render.viewport import Box, Size, Viewport

VIEWS = {"Camera": ["Pos", "Camera"]}
# A move in one tick of more than this share of the game's shorter side is a jump.
JUMP_SHARE = 0.25
ZOOM_MIN, ZOOM_MAX = 1 / 4096, 4096.0
_FIELDS = [f"Camera.{name}" for name in ("zoom", "left", "top", "right", "bottom")]


class Eye(NamedTuple):
    """The world's point at the picture's centre, and how far it sees to each side."""

    x: float
    y: float
    half_width: float
    half_height: float
    zoom: float


class Shot(NamedTuple):
    """What one camera shows. A world point is at the pixel `origin + point * scale`."""

    box: Box
    eye: Eye
    origin: tuple[float, float]
    scale: float
    player: int = 0


class Framing(NamedTuple):
    """There is at least one shot. Later ones are drawn over earlier ones."""

    viewport: Viewport
    shots: list[Shot]
    # A longer move between the two frames is a jump.
    move_max: float


def frame(moment: Moment, game: GameInfo, viewport: Viewport) -> Framing:
    move_max = JUMP_SHARE * min(game.size) * moment.ticks
    eye = look(moment, game.size, move_max)
    scale = viewport.scale * eye.zoom
    x = viewport.x - (eye.x - eye.half_width) * scale
    y = viewport.y - (eye.y - eye.half_height) * scale
    box = viewport.x, viewport.y, viewport.width, viewport.height
    return Framing(viewport, [Shot(box, eye, (x, y), scale)], move_max)


def look(moment: Moment, size: Size, move_max: float) -> Eye:
    """With no camera, or one that is nowhere, the game's own area."""
    width, height = size[0] / 2, size[1] / 2
    ids = moment.views.get("Camera", {}).get("id", np.empty(0))
    if len(ids):
        before, now = ends(moment, "Camera", int(ids.argmin()), _FIELDS, move_max)
        if all(map(isfinite, now[:3])):
            # Each end is bounded by itself, so that bounds may be infinite or come and go.
            old, new = _bounded(before, width, height), _bounded(now, width, height)
            if not dist(old[:2], new[:2]) <= move_max:
                old = new
            x, y, zoom = between(old, new, moment.lag)
            return Eye(x, y, width / zoom, height / zoom, zoom)
    return Eye(width, height, width, height, 1.0)


def ends(
    moment: Moment, kind: str, row: int, fields: list[str], move_max: float
) -> tuple[list[float], list[float]]:
    """A row's x, y and `fields`, a frame ago and now. After a jump, it was where it is."""
    view, names = moment.views[kind], ["Pos.x", "Pos.y", *fields]
    now, old = [float(view[name][row]) for name in names], moment.before.get(kind, view)
    for old_row in np.flatnonzero(old["id"] == view["id"][row]):
        before = [float(old[name][old_row]) for name in names]
        if all(map(isfinite, before[:3])) and dist(before[:2], now[:2]) <= move_max:
            return before, now
    return now, now


def between(before: list[float], now: list[float], lag: float) -> list[float]:
    return [new + (old - new) * lag for old, new in zip(before, now, strict=True)]


def _bounded(camera: list[float], half_width: float, half_height: float) -> list[float]:
    x, y, zoom, left, top, right, bottom = camera
    zoom = min(max(zoom, ZOOM_MIN), ZOOM_MAX)
    x, y = _within(x, left, right, half_width / zoom), _within(y, top, bottom, half_height / zoom)
    return [x, y, zoom]


def _within(center: float, low: float, high: float, half: float) -> float:
    if not low < high:
        return center
    if high - low < 2 * half:
        return (low + high) / 2
    return min(max(center, low + half), high - half)
