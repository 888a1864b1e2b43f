"""What a 3D world shows, as the turned bounds of its models."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from tickwork.services.editor.viewport.lenses import Area, DeepLens, Ray, are_inside, cut_at_eye
from tickwork.services.editor.viewport.shapes import Measure
from tickwork.services.render.playback import Views
from tickwork.services.render.spatial.sight import TRANSFORM

_CORNERS = np.array(list(product((-1, 1), repeat=3)), np.float32)
_EDGES = np.array([pair for pair in combinations(range(8), 2) if pair[0] ^ pair[1] in (1, 2, 4)])
# So that a plane is a box too. In metres.
_HALF_MIN = 1e-3


class Solids(NamedTuple):
    ids: np.ndarray
    middles: np.ndarray
    # For each, the rows are its own x, y and z.
    axes: np.ndarray
    halves: np.ndarray

    def only(self, rows: np.ndarray) -> "Solids":
        return Solids._make(column[rows] for column in self)

    def under(self, lens: DeepLens, pixel: np.ndarray) -> np.ndarray:
        """The ids, nearest first."""
        ids, lengths = self.hits(lens.ray(pixel))
        return np.asarray(ids[lengths.argsort()])

    def hits(self, ray: Ray) -> tuple[np.ndarray, np.ndarray]:
        """The ids, and how far off each is. A box that the ray starts in counts by its far side."""
        start, way = ray
        arms = self.middles - start
        aside = _squares(arms) - (arms @ way) ** 2
        near = self.only(np.flatnonzero(aside <= _squares(self.halves) * 1.001))
        own_start, own_way = (
            np.einsum("nij,nj->ni", near.axes, start - near.middles),
            near.axes @ way,
        )
        with np.errstate(all="ignore"):
            ends = (-near.halves - own_start) / own_way, (near.halves - own_start) / own_way
        enters, leaves = np.minimum(*ends).max(axis=1), np.maximum(*ends).min(axis=1)
        hit = (enters <= leaves) & (leaves > 0)
        return near.ids[hit], np.where(enters > 0, enters, leaves)[hit]

    def within(self, lens: DeepLens, area: Area) -> np.ndarray:
        """The ids of those that lie wholly inside."""
        near = self.only(np.flatnonzero(are_inside(lens.pixels(self.middles), area)))
        return np.asarray(near.ids[are_inside(lens.pixels(near._corners()), area).all(axis=1)])

    def extremes(self) -> np.ndarray:
        """Points whose bounds are those of the boxes."""
        reach = np.einsum("ni,nij->nj", self.halves, abs(self.axes))
        return np.concatenate((self.middles - reach, self.middles + reach))

    def lines(self, lens: DeepLens) -> np.ndarray:
        """The edges, as pairs of pixels."""
        return lens.pixels(cut_at_eye(lens, self._corners()[:, _EDGES].reshape(-1, 2, 3)))

    def own_axes(self) -> np.ndarray:
        """Of the first."""
        return np.asarray(self.axes[0], float)

    def _corners(self) -> np.ndarray:
        return np.asarray(self.middles[:, None] + (_CORNERS * self.halves[:, None]) @ self.axes)


def solids_of(views: Views, measure: Measure) -> Solids:
    """`measure` gives each model's least and greatest corner, or NaN until it has loaded."""
    view = views.get("Model", {})
    if not len(view.get("id", ())):
        return Solids(np.empty(0, np.int64), *map(np.empty, [(0, 3), (0, 3, 3), (0, 3)]))
    x, y, z, yaw, pitch, roll, scale = (view[key] for key in TRANSFORM)
    # Entities are the last axis for the arithmetic, as numpy is slow on rows of three.
    low, high = np.ascontiguousarray(measure(view["Model.name"]).transpose(1, 2, 0))
    with np.errstate(all="ignore"):
        size = np.ascontiguousarray(view["Model.stretch"].T) * scale / 2
        axes, arms = axes_of(yaw, pitch, roll), (low + high) * size
        middles = (np.array([x, y, z]) + (arms[:, None] * axes.transpose(1, 2, 0)).sum(axis=0)).T
        halves = np.maximum(abs((high - low) * size), _HALF_MIN).T
        is_seen = np.isfinite(_squares(middles) + _squares(halves)) & ~view["Model.hidden"]
    found = Solids(view["id"].view(np.int64), middles, axes, halves)
    return found if is_seen.all() else found.only(is_seen)


def axes_of(yaw: np.ndarray, pitch: np.ndarray, roll: np.ndarray) -> np.ndarray:
    """As `turn_of` in render/spatial/shared/basics.wgsl."""
    (sy, sp, sr), (cy, cp, cr) = np.sin([yaw, pitch, roll]), np.cos([yaw, pitch, roll])
    left, up = np.array([cy, 0 * cy, -sy]), np.array([-sy * sp, cp, -cy * sp])
    rows = left * cr + up * sr, up * cr - left * sr, (sy * cp, sp, cy * cp)
    return np.array(rows).transpose(2, 0, 1)


def _squares(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ni,ni->n", vectors, vectors))
