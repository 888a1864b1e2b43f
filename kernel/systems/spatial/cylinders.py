"""Cylinders as arrays, and how far they push one another."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.kernel.systems.spatial.bodies import Cylinder, OnGround, Walker
from tickwork.kernel.systems.spatial.circles import RADIUS_MAX, Circles
from tickwork.kernel.systems.spatial.sheets import Sheet
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.messages import draws

# An overlap of less is let be, or rounding to 32 bits would keep things trembling.
SLOP = 0.001
# How many others in a strip of ground a moving cylinder feels at once.
CROWD_MAX = 16
# Pushes are added as whole numbers of these to a metre, so that their order cannot show.
_GRAINS = 2.0**24


class Cylinders(NamedTuple):
    id: np.ndarray
    x: np.ndarray
    z: np.ndarray
    radius: np.ndarray
    bottom: np.ndarray
    top: np.ndarray

    def picked(self, rows: Any) -> "Cylinders":
        return Cylinders._make([column[rows] for column in self])

    def circles(self) -> Circles:
        return Circles(self.x, self.z, self.radius, self.id)


def cylinders_of(sheet: Sheet) -> Cylinders:
    """An entity with no `Cylinder` has one of no size."""
    x, y, z, scale, radius, height, walking, standing = sheet.floats(
        (Transform, "x y z scale"),
        (Cylinder, "radius height"),
        (Walker, "offset"),
        (OnGround, "offset"),
    )
    scale, bottom = abs(scale), y - np.where(sheet.having(Walker), walking, standing)
    radius = np.minimum(np.maximum(radius * scale, 0.0), RADIUS_MAX)
    return Cylinders(sheet.ids(), x, z, radius, bottom, bottom + np.maximum(height * scale, 0.0))


def overlaps(pushed: Cylinders, other: Cylinders) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each pair, how deep the first is in, and the x and z of one metre of its way out."""
    east, south = pushed.x - other.x, pushed.z - other.z
    apart = np.sqrt(east * east + south * south)
    depth = pushed.radius + other.radius - apart
    if len(dead := (apart < 1e-9).nonzero()[0]):
        east[dead], south[dead] = _any_way(pushed.id[dead], other.id[dead])
        apart[dead] = np.sqrt(east[dead] * east[dead] + south[dead] * south[dead])
    return depth, east / apart, south / apart


def _any_way(pushed: np.ndarray, other: np.ndarray) -> np.ndarray:
    """For two on one axis: a way that their ids decide, opposite for each, never of length 0."""
    low, high = np.minimum(pushed, other), np.maximum(pushed, other)
    bits = draws.draw(low.astype(np.uint64), high.astype(np.uint64))
    way: np.ndarray = np.array([bits & 0xFFFF, bits >> 48], np.float64) - 32767.5
    way *= np.where(pushed < other, 1, -1)
    return way


def jostling(crowd: Cylinders) -> tuple[np.ndarray, np.ndarray] | None:
    """How far the others push each along x and z. Two share their overlap equally."""
    first, second = crowd.circles().touching(crowd.x, crowd.z, crowd.radius, CROWD_MAX)
    if not len(pairs := (first != second).nonzero()[0]):
        return None
    rows = first.take(pairs)
    pushed, other = crowd.picked(rows), crowd.picked(second.take(pairs))
    depth, east, south = overlaps(pushed, other)
    is_felt = (depth > SLOP) & (pushed.bottom < other.top) & (other.bottom < pushed.top)
    grains = depth * (is_felt & (pushed.radius > 0) & (other.radius > 0)) * (_GRAINS / 2)
    east, south = (
        np.bincount(rows, np.rint(grains * way), len(crowd.id)) / _GRAINS for way in (east, south)
    )
    # In the thick of a crowd the sum could throw one right through its neighbours.
    share = crowd.radius / np.maximum(np.sqrt(east * east + south * south), crowd.radius + 1e-12)
    return east * share, south * share
