"""Which parts of the world are shown, and where."""

from collections.abc import Sequence
from math import dist, floor, isfinite
from typing import NamedTuple

import numpy as np

from tickwork.messages.drawing import AnyShape, Look
from tickwork.messages.game import GameInfo
from tickwork.messages.notices import Notices
from tickwork.messages.viewing import JUMP_SHARE, ZOOM_MAX, ZOOM_MIN, limited, within
from tickwork.services.render.pins import Pins
from tickwork.services.render.playback import Columns, Moment
from tickwork.services.render.shake import shaking
from tickwork.services.render.viewport import Box, Viewport

_FOLLOW = [f"Follow.{name}" for name in ("target", "seen", "offset_x", "offset_y")]
VIEWS = {"Camera": ["Pos", "Camera"], "Pane": ["Pane"], "Shake": ["Shake"], "Follow": _FOLLOW}
PANES_MAX = 16
# `Scene.nudge` in scene.wgsl, for pixel art.
NUDGE_PX = 1 / 64
_FIELDS = [f"Camera.{name}" for name in ("zoom", "left", "top", "right", "bottom")]
_EDGES = [f"Pane.{name}" for name in ("left", "top", "right", "bottom")]

Point = tuple[float, float]


class Eye(NamedTuple):
    """The world's point at the picture's centre, and how far it sees to each side."""

    x: float
    y: float
    half_width: float
    half_height: float
    zoom: float
    # Pixels to a unit if the picture moves by whole pixels, or else 0.
    grain: float = 0.0

    def snapped(self, shift: float) -> float:
        """A shift of scenery, made so that it does not shimmer."""
        if not self.grain:
            return shift
        return float(np.ceil(shift * self.grain - 0.5 - NUDGE_PX)) / self.grain


class Shot(NamedTuple):
    """What one camera shows. A world point is at the pixel `origin + point * scale`."""

    box: Box
    eye: Eye
    origin: Point
    scale: float
    player: int = 0
    # Pixel art has its origin on a whole pixel, so that scenery does not shimmer. This is the way
    # back to the exact one. What moves takes it, or else it would jitter against the camera.
    slip: Point = (0.0, 0.0)


class Framing(NamedTuple):
    """There is at least one shot. Later ones are drawn over earlier ones."""

    viewport: Viewport
    shots: list[Shot]
    # A longer move between the two frames is a jump.
    move_max: float


class _Pane(NamedTuple):
    box: Box
    # In the view of cameras.
    row: int | None
    player: int = 0
    # Whether it is the whole picture, under any that have a `Pane`.
    is_main: bool = True


def last_look(drawing: Sequence[AnyShape]) -> Look | None:
    return next((shape for shape in reversed(drawing) if isinstance(shape, Look)), None)


def frame(
    moment: Moment,
    game: GameInfo,
    viewport: Viewport,
    notices: Notices | None = None,
    chosen: Look | None = None,
) -> Framing:
    """`chosen` is the viewer's own, in place of the camera that fills the picture."""
    move_max = JUMP_SHARE * min(game.size) * moment.ticks
    shots = []
    for pane in _panes(moment, viewport, notices):
        half = pane.box[2] / viewport.scale / 2, pane.box[3] / viewport.scale / 2
        eye = None
        if chosen and pane.is_main:
            eye = _as_chosen(moment, chosen, pane.row, half, move_max)
        if eye is None and pane.row is not None:
            eye = look(moment, pane.row, half, move_max)
        # With no camera, or one that is nowhere, the game's own area.
        area = Eye(game.size[0] / 2, game.size[1] / 2, *half, 1.0)
        shots.append(_shot(pane, eye or area, viewport.scale, snaps=game.pixel_art or not eye))
    return Framing(viewport, shots, move_max)


def look(moment: Moment, row: int, half: Point, move_max: float) -> Eye | None:
    """Through the camera in that row, which at a zoom of 1 sees `half` to each side."""
    entity = int(moment.views["Camera"]["id"][row])
    before, now = ends(moment, "Camera", row, _FIELDS, move_max)
    if start := _start_of(moment, entity):
        before = now = [*start, *now[2:]]
    return _eye(moment, row, before, now, half, move_max)


def _as_chosen(
    moment: Moment, chosen: Look, row: int | None, half: Point, move_max: float
) -> Eye | None:
    x, y, zoom = chosen.x, chosen.y, chosen.zoom
    if chosen.entity is not None:
        across, down = Pins([chosen.entity]).places(moment, move_max)[0, :2].tolist()
        x, y = x + across, y + down
    if chosen.fit and min(chosen.fit) > 0:
        zoom *= 2 * min(half[0] / chosen.fit[0], half[1] / chosen.fit[1])
    camera = [x, y, zoom, *chosen.bounds]
    return _eye(moment, row, camera, camera, half, move_max)


def _eye(
    moment: Moment,
    row: int | None,
    before: list[float],
    now: list[float],
    half: Point,
    move_max: float,
) -> Eye | None:
    """Between two settings of a camera, with the shake of the one in `row`."""
    if not all(map(isfinite, now[:3])):
        return None
    shakes = moment.views.get("Shake", {})
    shake = None if row is None else _find(shakes, moment.views["Camera"]["id"][row])
    reach, across, down = (0.0, 0.0, 0.0) if shake is None else shaking(moment, shake)
    # It draws back from its bounds, so as to shake within them.
    room = half[0] + reach, half[1] + reach
    # Each end is bounded by itself, so that bounds may be infinite or come and go.
    old, new = _bounded(before, room), _bounded(now, room)
    if not dist(old[:2], new[:2]) <= move_max:
        old = new
    x, y, zoom = between(old, new, moment.lag)
    return Eye(x + across / zoom, y + down / zoom, half[0] / zoom, half[1] / zoom, zoom)


def ends(
    moment: Moment, kind: str, row: int, fields: list[str], move_max: float
) -> tuple[list[float], list[float]]:
    """A row's x, y and `fields`, a frame ago and now. After a jump, it was where it is."""
    view, names = moment.views[kind], ["Pos.x", "Pos.y", *fields]
    now, old = [float(view[name][row]) for name in names], moment.before.get(kind, view)
    if (old_row := _find(old, view["id"][row])) is not None:
        before = [float(old[name][old_row]) for name in names]
        if all(map(isfinite, before[:3])) and dist(before[:2], now[:2]) <= move_max:
            return before, now
    return now, now


def between(before: list[float], now: list[float], lag: float) -> list[float]:
    return [new + (old - new) * lag for old, new in zip(before, now, strict=True)]


def _panes(moment: Moment, viewport: Viewport, notices: Notices | None) -> list[_Pane]:
    """From the back to the front."""
    whole = viewport.x, viewport.y, viewport.width, viewport.height
    ids, view = moment.views.get("Camera", {}).get("id", ()), moment.views.get("Pane", {})
    if not len(ids) or not len(view.get("id", ())):
        return [_Pane(whole, int(np.argmin(ids)) if len(ids) else None)]
    _, rows, own_rows = np.intersect1d(ids, view["id"], assume_unique=True, return_indices=True)
    order = view["Pane.layer"][own_rows].argsort(kind="stable")
    edges = limited(np.array([view[edge][own_rows] for edge in _EDGES]).T, 1)
    if moment.seat is not None and moment.seat >= 0:
        owners, layers = view["Pane.player"][own_rows], view["Pane.layer"][own_rows]
        order = order[_take_own(edges, owners, layers, moment.seat)[order]]
    if len(order) > PANES_MAX and notices:
        notices.say(f"Only {PANES_MAX} cameras with a Pane are shown. Use fewer.")
    shown, shares = own_rows[order[:PANES_MAX]], edges[order[:PANES_MAX]]
    # Each edge is rounded by itself, so neighbours meet on the same pixel.
    edges = np.floor(shares * (whole[2:] * 2) + 0.5).astype(int) + whole[:2] * 2
    panes = [
        _Pane((left, top, right - left, bottom - top), int(row), int(player), False)
        for (left, top, right, bottom), row, player in zip(
            edges.tolist(), rows[order], view["Pane.player"][shown], strict=False
        )
        if left < right and top < bottom
    ]
    if len(plain := np.delete(np.arange(len(ids)), rows)):
        return [_Pane(whole, int(plain[np.argmin(np.take(ids, plain))])), *panes]
    # A minimap needs the game's area under it. The gaps of a split screen do not.
    is_split = 2 * sum(pane.box[2] * pane.box[3] for pane in panes) > whole[2] * whole[3]
    return panes if is_split else [_Pane(whole, None), *panes]


def _take_own(edges: np.ndarray, owners: np.ndarray, layers: np.ndarray, seat: int) -> np.ndarray:
    """Which panes one player of a match is shown. Theirs of a split screen grows, in `edges`."""
    shown = np.ones(len(owners), bool)
    for layer in set(layers.tolist()):
        alike = layers == layer
        own = alike & (owners == seat)
        if own.any() and (alike & ~own).any():
            shown &= own | ~alike
            area = (edges[alike, 2:] - edges[alike, :2]).prod(axis=1).sum()
            if own.sum() == 1 and area > 0.5:
                edges[own] = 0, 0, 1, 1
    return shown


def _shot(pane: _Pane, eye: Eye, pixels_a_unit: float, snaps: bool) -> Shot:
    scale, (left, top, width, height) = pixels_a_unit * eye.zoom, pane.box
    x, y = left + width / 2 - eye.x * scale, top + height / 2 - eye.y * scale
    if not snaps:
        return Shot(pane.box, eye, (x, y), scale, pane.player)
    # Halves go as an entity's edges do, so a camera on an entity moves when that entity does.
    origin = float(floor(x + 0.5 + NUDGE_PX)), float(floor(y + 0.5 + NUDGE_PX))
    slip = x - origin[0], y - origin[1]
    eye = eye._replace(x=eye.x + slip[0] / scale, y=eye.y + slip[1] / scale, grain=scale)
    return Shot(pane.box, eye, origin, scale, pane.player, slip)


def _start_of(moment: Moment, entity: int) -> Point | None:
    """Where a new `Follow` will begin. It is in one frame before the world first steps it."""
    follows = moment.views.get("Follow", {})
    if (row := _find(follows, entity)) is None or follows["Follow.seen"][row]:
        return None
    target, _, across, down = (follows[name][row].item() for name in _FOLLOW)
    for view in moment.views.values():
        if "Pos.x" in view and (found := _find(view, target)) is not None:
            return float(view["Pos.x"][found]) + across, float(view["Pos.y"][found]) + down
    return None


def _find(view: Columns, entity: int) -> int | None:
    if not len(view.get("id", ())):
        return None
    rows = np.flatnonzero(view["id"] == entity)
    return int(rows[0]) if len(rows) else None


def _bounded(camera: list[float], half: Point) -> list[float]:
    zoom = min(max(camera[2], ZOOM_MIN), ZOOM_MAX)
    center, low, high, half_seen = np.array([camera[:2], camera[3:5], camera[5:], half])
    return [*within(center, low, high, half_seen / zoom).tolist(), zoom]
