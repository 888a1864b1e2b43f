"""Queries over many points. Every argument is checked here, since compiled code checks no index.

A point is near another if the distance between them is at most the radius. One that is NaN or
infinite is near nothing. With `others`, indices of the second kind are into those; without, the
points are compared among themselves, and none is its own neighbour.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.near import limits
from tickwork.kernel.systems.near.loading import load
from tickwork.kernel.systems.points import (
    Coordinates,
    Points,
    amount_of,
    amounts_of,
    coordinates_of,
)

Pairs = tuple[np.ndarray, np.ndarray]
# Its square, and its reciprocal's, are ordinary floats.
_RADIUS_MIN, _RADIUS_MAX = 1e-100, 1e100


class Flock(NamedTuple):
    """For each point: how many neighbours it has, the way to their centre, their mean velocity."""

    neighbors: np.ndarray
    to_center_x: np.ndarray
    to_center_y: np.ndarray
    vx: np.ndarray
    vy: np.ndarray


def pairs(points: Points, radius: float, others: Points | None = None) -> Pairs:
    """Two arrays of indices, sorted by the first and then the second. Within one set, i < j."""
    own, theirs = _sets(points, others)
    buckets = _buckets(own, theirs, radius)
    return _sorted(own, theirs, lambda room: load().list_pairs(*buckets, *own, own is theirs, room))


def overlaps(
    points: Points, radii: Any, others: Points | None = None, other_radii: Any = 0
) -> Pairs:
    """The `pairs` of circles that overlap or touch. Radii are one for all, or one for each."""
    own, theirs = _sets(points, others)
    radii = amounts_of(radii, len(own[0]), "radii")
    other_radii = radii if own is theirs else amounts_of(other_radii, len(theirs[0]), "other_radii")
    is_swapped = len(theirs[0]) > len(own[0])  # a point costs more to put in a tree than to ask
    held, asking = ((*own, radii), (*theirs, other_radii))[:: 1 if is_swapped else -1]
    tree = _tree(*held)

    def list_into(room: np.ndarray) -> int:
        count: int = load().list_overlaps(*tree, *asking, own is theirs, room)
        if is_swapped:
            listed = room[: 2 * max(count, 0)].reshape(-1, 2)
            listed[...] = listed[:, ::-1]
        return count

    return _sorted(own, theirs, list_into)


def counts(points: Points, radius: float, others: Points | None = None) -> np.ndarray:
    """How many are near each point."""
    own, theirs = _sets(points, others)
    found = np.zeros(len(own[0]), np.int64)
    load().count_near(*_buckets(own, theirs, radius), *own, own is theirs, found)
    return found


def nearest(
    points: Points, others: Points | None = None, *, radius: float = math.inf
) -> tuple[np.ndarray, np.ndarray]:
    """For each point, an index and a distance, or -1 and infinity. Ties go to the lower index."""
    found, distances = nearest_k(points, 1, others, radius=radius)
    return found[:, 0], distances[:, 0]


def nearest_k(
    points: Points, k: int, others: Points | None = None, *, radius: float = math.inf
) -> tuple[np.ndarray, np.ndarray]:
    """As `nearest`, with a row of `k` for each point, the nearest first."""
    own, theirs = _sets(points, others)
    if not isinstance(k, int | np.integer) or not 0 < k <= limits.NEAREST_MAX:
        raise WorldError(f"k must be a whole number from 1 to {limits.NEAREST_MAX:,}, not {k!r}")
    k, radius = int(k), amount_of(radius, "radius")
    if (size := len(own[0]) * k) > limits.RESULTS_MAX:
        raise WorldError(f"a query lists at most {limits.RESULTS_MAX:,} neighbours, not {size:,}")
    found, squares = np.full(size, -1), np.full(size, np.inf)
    tree = _tree(*theirs, np.zeros(len(theirs[0])))
    if not load().nearest(*tree, *own, own is theirs, radius, k, found, squares):
        raise _crowded()
    return found.reshape(-1, k), np.sqrt(squares).reshape(-1, k)


def separation(points: Points, radius: float, *, limit: float = 1) -> Coordinates:
    """For each point, a push away from its neighbours, no longer than `limit`.

    Each pushes by 1 from the same place, falling evenly to 0 at `radius`.
    """
    own, _ = _sets(points, None)
    buckets, limit = _buckets(own, own, radius), amount_of(limit, "limit")
    xs, ys = np.zeros((2, len(own[0])))
    load().separate(*buckets, limit, np.zeros(2 * len(xs), np.int64), xs, ys)
    return xs, ys


def flock(points: Points, velocities: Points, radius: float) -> Flock:
    """What cohesion and alignment need. It is all 0 for a point with no neighbours."""
    (own, _), moving = _sets(points, None), coordinates_of(velocities, "velocities")
    if len(moving[0]) != (size := len(own[0])):
        raise WorldError(f"there are {size} points, but {len(moving[0])} velocities")
    found, means = np.zeros(size, np.int64), np.zeros(4 * size)
    load().gather(*_buckets(own, own, radius), *moving, found, means)
    return Flock(found, *means.reshape(4, size))


def _sets(points: Points, others: Points | None) -> tuple[Coordinates, Coordinates]:
    own = coordinates_of(points, "points")
    theirs = own if others is None else coordinates_of(others, "others")
    if (size := max(len(own[0]), len(theirs[0]))) > limits.POINTS_MAX:
        raise WorldError(f"a query takes at most {limits.POINTS_MAX:,} points, not {size:,}")
    return own, theirs


def _buckets(asking: Coordinates, held: Coordinates, radius: float) -> tuple[Any, ...]:
    radius, size = amount_of(radius, "radius"), len(held[0])
    if radius and not _RADIUS_MIN <= radius <= _RADIUS_MAX:
        raise WorldError(f"radius must be 0, or from {_RADIUS_MIN} to {_RADIUS_MAX}, not {radius}")
    # A cell is a little wider than the radius, to allow for rounding. Any width suits radius 0.
    scale = 0.999 / (radius or 2**-10)
    starts = np.zeros(4 * size + 62, np.uint32)
    places, ids, found = (
        np.empty(2 * size),
        np.empty(size, np.uint32),
        np.empty(size + 1, np.uint32),
    )
    load().fill(*held, found, starts, places, ids, scale)
    could_be_slow = size * len(asking[0]) > limits.TESTS_MAX
    if could_be_slow and load().count_tests(*asking, starts, scale) > limits.TESTS_MAX:
        raise _crowded()
    return starts, places, ids, scale, radius, found


def _tree(xs: np.ndarray, ys: np.ndarray, radii: np.ndarray) -> tuple[Any, ...]:
    depth = (max(len(xs) - 1, 0) // limits.LEAF_SIZE).bit_length()
    places, nodes = np.empty(4 * len(xs)), np.empty(limits.NODE_SIZE << depth + 1)
    count = load().build(xs, ys, radii, places, nodes, depth)
    return places, nodes, depth, count, np.empty(depth + 2, np.int64)


def _sorted(own: Coordinates, theirs: Coordinates, list_into: Callable[[np.ndarray], int]) -> Pairs:
    size = max(len(own[0]), len(theirs[0]))
    room = np.empty(2 * min(16 * size, limits.RESULTS_MAX), np.uint32)
    count = list_into(room)
    if not 0 <= count <= limits.RESULTS_MAX:
        raise _crowded()
    if 2 * count > len(room):
        list_into(room := np.empty(2 * count, np.uint32))
    firsts, seconds = np.empty((2, count), np.int64)
    spare, tallies = np.empty(2 * count, np.uint32), np.empty(size, np.uint32)
    load().sort_pairs(room, spare, tallies, firsts, seconds)
    return firsts, seconds


def _crowded() -> WorldError:
    return WorldError(
        f"too many points are near one another: a query tests at most {limits.TESTS_MAX:,} pairs "
        f"and lists at most {limits.RESULTS_MAX:,}. Use a smaller radius, or spread them out."
    )
