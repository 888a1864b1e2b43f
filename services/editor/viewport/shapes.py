"""What a 2D world shows, as turned boxes and ellipses. It agrees with render/entities.wgsl."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.services.editor.viewport.lenses import Area, FlatLens, are_inside
from tickwork.services.render.entities import KINDS
from tickwork.services.render.playback import Columns, Views

# From indices of names to the images' widths and heights.
Measure = Callable[[np.ndarray], np.ndarray]
# However small a thing is, it can be hit from this far away.
REACH_MIN_PX = 3.0
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], np.float32)
_STEPS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_RIM = np.column_stack((np.cos(_STEPS), np.sin(_STEPS)))


class Shapes(NamedTuple):
    """One row for each look, so an entity may have several."""

    ids: np.ndarray
    x: np.ndarray
    y: np.ndarray
    angle: np.ndarray
    half_x: np.ndarray
    half_y: np.ndarray
    # From `Pos` to its middle, before it is turned.
    arm_x: np.ndarray
    arm_y: np.ndarray
    is_round: np.ndarray
    layer: np.ndarray
    # What orders it within its layer, before its id.
    depth: np.ndarray

    def only(self, rows: np.ndarray) -> "Shapes":
        return Shapes._make(column[rows] for column in self)

    def under(self, lens: FlatLens, pixel: np.ndarray) -> np.ndarray:
        """The ids, topmost first."""
        (x, y), least = lens.ray(pixel).start[:2].tolist(), REACH_MIN_PX / lens.scale
        reach = self.half_x + self.half_y + np.abs(self.arm_x) + np.abs(self.arm_y) + 2 * least
        near = self.only(np.flatnonzero((abs(self.x - x) <= reach) & (abs(self.y - y) <= reach)))
        x, y, cos, sin = x - near.x, y - near.y, np.cos(near.angle), np.sin(near.angle)
        across = abs(x * cos + y * sin - near.arm_x) / np.maximum(near.half_x, least)
        down = abs(y * cos - x * sin - near.arm_y) / np.maximum(near.half_y, least)
        hit = near.only(np.where(near.is_round, np.hypot(across, down), np.fmax(across, down)) <= 1)
        return np.asarray(hit.ids[np.lexsort((hit.ids, hit.depth, hit.layer))[::-1]])

    def within(self, lens: FlatLens, area: Area) -> np.ndarray:
        """The ids of those that lie wholly inside."""
        middles, halves = self._upright()
        low, high = (lens.pixels(middles + halves * side) for side in (-1, 1))
        return np.asarray(self.ids[are_inside(low, area) & are_inside(high, area)])

    def extremes(self) -> np.ndarray:
        """Points whose bounds are those of the shapes."""
        middles, halves = self._upright()
        return np.pad(np.concatenate((middles - halves, middles + halves)), ((0, 0), (0, 1)))

    def lines(self, lens: FlatLens) -> np.ndarray:
        """The outlines, as pairs of pixels."""
        loops = self.only(~self.is_round)._points(_CORNERS), self.only(self.is_round)._points(_RIM)
        pairs = [np.stack((each, np.roll(each, 1, 1)), 2).reshape(-1, 2, 2) for each in loops]
        return lens.pixels(np.concatenate(pairs))

    def own_axes(self) -> np.ndarray:
        """Of the first."""
        cos, sin = np.cos(self.angle[0]), np.sin(self.angle[0])
        return np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)], float)

    def _points(self, units: np.ndarray) -> np.ndarray:
        x = self.arm_x[:, None] + self.half_x[:, None] * units[:, 0]
        y = self.arm_y[:, None] + self.half_y[:, None] * units[:, 1]
        cos, sin = np.cos(self.angle)[:, None], np.sin(self.angle)[:, None]
        turned = self.x[:, None] + x * cos - y * sin, self.y[:, None] + x * sin + y * cos
        return np.stack(turned, 2)

    def _upright(self) -> tuple[np.ndarray, np.ndarray]:
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        x = self.x + self.arm_x * cos - self.arm_y * sin
        y = self.y + self.arm_x * sin + self.arm_y * cos
        cos, sin = abs(cos), abs(sin)
        halves = self.half_x * cos + self.half_y * sin, self.half_x * sin + self.half_y * cos
        return np.array([x, y]).T, np.array(halves).T


def shapes_of(views: Views, measure: Measure, y_sorted: Sequence[int]) -> Shapes:
    """Less what is hidden, has no size or is nowhere."""
    kinds = [kind for kind in KINDS if len(views.get(kind, {}).get("id", ()))]
    if not kinds:
        return Shapes._make(np.empty(0, kind) for kind in "qfffffff?hf")
    with np.errstate(all="ignore"):
        parts = [_of_kind(kind, views, measure, y_sorted) for kind in kinds]
        found = Shapes._make(map(np.concatenate, zip(*parts, strict=True)))
        is_seen = np.isfinite(sum(found[1:8])) & (found.half_x > 0) & (found.half_y > 0)
    return found if is_seen.all() else found.only(is_seen)


def _of_kind(kind: str, views: Views, measure: Measure, y_sorted: Sequence[int]) -> Shapes:
    view = views[kind]
    ids, layer = view["id"].view(np.int64), view[f"{kind}.layer"]
    width, height = (np.array(side, np.float32) for side in _size(kind, view, measure))
    arm_x, arm_y, raised = np.zeros((3, len(ids)), np.float32)
    if len((style := views.get("Style", {})).get("id", ())):
        _, rows, own = np.intersect1d(view["id"], style["id"], True, return_indices=True)
        width[rows] *= style["Style.stretch_x"][own] * ~style["Style.hidden"][own]
        height[rows] *= style["Style.stretch_y"][own]
        # The pivot is a point of the image, so it goes with a flip.
        flip_x = view["Sprite.flip_x"][rows] if kind == "Sprite" else False
        flip_y = style["Style.flip_y"][own]
        arm_x[rows] = (0.5 - style["Style.pivot_x"][own]) * np.where(flip_x, -1, 1) * width[rows]
        arm_y[rows] = (0.5 - style["Style.pivot_y"][own]) * np.where(flip_y, -1, 1) * height[rows]
        raised[rows] = style["Style.depth"][own]
    x, y, half_x, half_y = view["Pos.x"], view["Pos.y"], abs(width) / 2, abs(height) / 2
    angle = view.get(f"{kind}.angle", np.zeros(len(ids), np.float32))
    depth = (y + arm_y + half_y + raised) * np.isin(layer, y_sorted)
    is_round = np.full(len(ids), kind == "Circle")
    return Shapes(ids, x, y, angle, half_x, half_y, arm_x, arm_y, is_round, layer, depth)


def _size(kind: str, view: Columns, measure: Measure) -> tuple[np.ndarray, np.ndarray]:
    if kind == "Box":
        return view["Box.width"], view["Box.height"]
    if kind == "Circle":
        across = np.maximum(view["Circle.radius"], 0) * 2
        return across, across
    width, height = measure(view["Sprite.image"]).T
    return width * view["Sprite.scale"], height * view["Sprite.scale"]
