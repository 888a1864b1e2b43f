"""The edges and rectangles of a grid's solid cells, in whole cells."""

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.physics.polygons import PARTS_MAX

Corners = tuple[np.ndarray, np.ndarray]


def trace(solid: np.ndarray) -> tuple[Corners, Corners]:
    """The x and y of the rows of `Outline.segments`, and of `Outline.fills`."""
    rows, columns = solid.shape
    padded = np.zeros((rows + 2, columns + 2), np.uint8)
    padded[1:-1, 1:-1] = solid
    pairs = padded[:, :-1] + 2 * padded[:, 1:]
    # Which of the four cells around each point are solid: 1 and 2 above it, 4 and 8 below.
    around = pairs[:-1] + 4 * pairs[1:]
    is_corner = (pairs[:-1] != pairs[1:]) & (around != 3) & (around != 12)
    check_parts(int(np.count_nonzero(is_corner)))
    found = np.flatnonzero(is_corner)
    kind = around.ravel()[found]
    # Where cells touch only at a point, two corners lie there. Each joins the sides of an empty
    # cell, so that the point is a hollow like any other, which nothing slips through or catches on.
    found = np.repeat(found, 1 + ((kind == 6) | (kind == 9)))
    kind = around.ravel()[found]
    y, x = np.divmod(found, columns + 1)
    segments, fills = _segments(x, kind), _fills(padded)
    check_parts(len(segments) + len(fills[0]))
    return (x[segments], y[segments]), fills


def check_parts(count: int) -> None:
    if count > PARTS_MAX:
        raise WorldError(
            f"a collider may have {PARTS_MAX:,} edges and inner pieces, and this has {count:,} or "
            "more. Divide it among several colliders."
        )


def _segments(x: np.ndarray, kind: np.ndarray) -> np.ndarray:
    """Along any line of the grid, corners pair off as the two ends of an edge."""
    index = np.arange(len(x))
    down = index.copy()
    twins = np.flatnonzero(kind == 9)[::2]
    down[twins], down[twins + 1] = twins + 1, twins
    down = down[np.argsort(x, kind="stable")]
    left, right, top, bottom = index[::2], index[1::2], down[::2], down[1::2]
    # The solid lies to the right of the way that an edge runs.
    rightward, upward = kind[left] & 8 > 0, kind[top] & 8 > 0
    after = np.empty_like(index)
    after[np.where(rightward, left, right)] = np.where(rightward, right, left)
    after[np.where(upward, bottom, top)] = np.where(upward, top, bottom)
    before = np.empty_like(index)
    before[after] = index
    return np.column_stack((before, index, after, after[after]))


def _fills(padded: np.ndarray) -> Corners:
    """Each row's runs, joined to those just like them in the rows below."""
    changes = np.flatnonzero(padded[1:-1, :-1] != padded[1:-1, 1:])
    y, left = np.divmod(changes[::2], padded.shape[1] - 1)
    order = np.argsort(left, kind="stable")
    y, left, right = y[order], left[order], (left + changes[1::2] - changes[::2])[order]
    first = np.ones(len(y), bool)
    first[1:] = (left[1:] != left[:-1]) | (right[1:] != right[:-1]) | (y[1:] != y[:-1] + 1)
    top, bottom, left, right = y[first], y[np.roll(first, -1)] + 1, left[first], right[first]
    return np.column_stack((left, right, right, left)), np.column_stack((top, top, bottom, bottom))
