"""Which water may show, and where in the picture. It errs only toward showing.

The plane around the eye is cut into wedges, and those into rings. Going out along a wedge, the
land raises a horizon that hides what is beyond. That does not depend on how the camera is turned,
and holds for any eye in a small cube, so most pictures only have to project a few quads.
"""

from math import cos, pi
from typing import NamedTuple

import numpy as np

from tickwork.services.render.spatial.views import View, Window
from tickwork.services.render.spatial.water.lows import Lows

# The side of the cube, in metres.
EYE_STEP = 1.0
# Only so many, the largest as seen from the eye, may have the mirror.
CANDIDATES_MAX = 16
_WEDGES = 64
_HALF_WEDGE = pi / _WEDGES
_TURNS = np.arange(2 * _WEDGES + 1) * _HALF_WEDGE
_WAYS = np.column_stack((np.sin(_TURNS), np.cos(_TURNS)))
_MIDDLES, _SIDES = _WAYS[1::2], np.stack((_WAYS[:-1:2], _WAYS[2::2]), axis=1)
_RINGS = np.array([0.0, *(2 * 1.1 ** np.arange(125)), 1e12])
_CENTERS = (_RINGS[1:] + _RINGS[:-1]) / 2
# Of a disc that holds a ring's part of a wedge, for any eye in the cube.
_RADII = np.hypot(_RINGS[1:] - _CENTERS, _RINGS[1:] * _HALF_WEDGE) + EYE_STEP * 0.71
# The land's triangles are at most this share of their distance wide (land/patches.wgsl).
_COARSENESS = 1 / 28
# Sums of a projection's rows: left, bottom, right and top, each counted outward, then the depth,
# and then how far past each side a point is.
_EDGES = np.array([[-1.0, 0, 0, 0], [0, -1, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]])
_OUTWARD = np.vstack((_EDGES, (0, 0, 0, 1), _EDGES - (0, 0, 0, 1)))


class Stretches(NamedTuple):
    """For each wedge in which a body may show, a quad that holds all that does."""

    levels: np.ndarray
    # By coordinate (x and z from the eye, the level, and 1), then by corner, then by quad.
    corners: np.ndarray
    # About how much of the view each fills.
    angles: np.ndarray


def stretches(bodies: np.ndarray, lows: Lows | None, eye: np.ndarray) -> Stretches:
    """For any eye in the cube around that one."""
    top = eye[1] + EYE_STEP / 2
    bodies = bodies[bodies["center"][:, 1] < top]
    scales = np.hypot(bodies["to_disc"][:, ::2], bodies["to_disc"][:, 1::2], dtype=float)
    sizes = 1 / np.maximum(scales.min(axis=1), 1e-12)
    away = np.hypot(*(bodies["center"] - eye)[:, ::2].T)
    chosen = np.argsort(away / sizes, kind="stable")[:CANDIDATES_MAX]
    bodies, scales = bodies[chosen], scales[chosen]
    count = int(_RINGS[:-1].searchsorted((away + sizes)[chosen].max(initial=0) + EYE_STEP))
    x, z = (eye[2 * n] + _MIDDLES[:, n, None] * _CENTERS[:count] for n in range(2))
    floors = _floors(lows, x, z, top) if lows else np.full(x.shape, -np.inf)
    levels = bodies["center"][:, 1].astype(float)
    wedge, ring = np.nonzero(floors < levels.max(initial=-np.inf))
    shows = np.zeros((len(bodies), *x.shape), bool)
    shows[:, wedge, ring] = (floors[wedge, ring] < levels[:, None]) & _touches(
        bodies, scales, x[wedge, ring], z[wedge, ring], _RADII[ring]
    )
    body, wedge = np.nonzero(shows.any(axis=2))
    rings = shows[body, wedge]
    near, far = _RINGS[rings.argmax(axis=1)], _RINGS[count - rings[:, ::-1].argmax(axis=1)]
    return _quads(levels[body], wedge, near, far, top)


def _floors(lows: Lows, x: np.ndarray, z: np.ndarray, top: float) -> np.ndarray:
    """The level that water must be above, to be neither under the land nor behind it."""
    count = x.shape[1]
    near, far = _RINGS[:count], _RINGS[1 : count + 1]
    above = max(top - lows.ground.lowest, 0.0)
    floors = lows.around(x, z, _RADII[:count] + np.hypot(far, above) * _COARSENESS).astype(float)
    horizons = np.maximum.accumulate((floors - top) / far, axis=1)[:, :-1]
    hidden = top + np.minimum(horizons * near[1:], horizons * far[1:])
    floors[:, 1:] = np.maximum(floors[:, 1:], hidden)
    return floors


def _touches(
    bodies: np.ndarray, scales: np.ndarray, x: np.ndarray, z: np.ndarray, radii: np.ndarray
) -> np.ndarray:
    """Whether each body's outline may hold any of each disc."""
    offsets = np.array([x, z]) - bodies["center"][:, ::2, None]
    along = np.abs(bodies["to_disc"].reshape(-1, 2, 2) @ offsets)
    found: np.ndarray = (np.maximum(along - scales[..., None] * radii, 0) ** 2).sum(axis=1) <= 1
    return found


def _quads(
    levels: np.ndarray, wedges: np.ndarray, near: np.ndarray, far: np.ndarray, top: float
) -> Stretches:
    ends = np.column_stack((near, far / cos(_HALF_WEDGE)))
    corners = np.ones((len(levels), 4, 4))
    corners[..., ::2] = (ends[:, :, None, None] * _SIDES[wedges, None]).reshape(-1, 4, 2)
    corners[..., 1] = levels[:, None]
    angles = np.arctan2(top - levels, near) - np.arctan2(top - levels, far)
    return Stretches(levels, corners.T.copy(), angles)


def most_shown(found: Stretches, view: View) -> tuple[float, Window] | None:
    """The level that fills most of the view, and the part of the view that it is within."""
    x, y, z = view.eye.tolist()
    outward = _OUTWARD @ view.to_clip
    outward[:, 3] = outward @ (x, 0.0, z, 1.0)
    clips = (outward @ found.corners.reshape(4, -1)).reshape(9, 4, -1)
    shown = (clips[5:].min(axis=1).max(axis=0) <= 0) & (found.levels < y)
    shown &= clips[4].max(axis=0) > 0
    levels = found.levels[shown]
    if not len(levels):
        return None
    if len(set(levels.tolist())) > 1:
        distinct, which = np.unique(levels, return_inverse=True)
        levels = distinct[np.bincount(which, found.angles[shown]).argmax(0, keepdims=True)]
        shown &= found.levels == levels
    return levels.item(0), _bounds(clips[:5].compress(shown, axis=2).reshape(5, -1))


def _bounds(clips: np.ndarray) -> Window:
    """A quad that goes behind the eye is open on each side that its corners there are past."""
    is_ahead = clips[4] > 0
    ahead, behind = clips.compress(is_ahead, axis=1), clips.compress(~is_ahead, axis=1)
    most = (ahead[:4] / ahead[4]).max(axis=1)
    if behind.size:
        most[(behind[:4] > most[:, None] * behind[4]).any(axis=1)] = 1.0
    left, bottom, right, top = (min(max(each, -1.0), 1.0) for each in most.tolist())
    return -left, -bottom, right, top
