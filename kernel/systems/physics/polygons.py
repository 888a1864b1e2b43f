"""Lists of points as a game gives them, checked and tidied."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tickwork.kernel.errors import WorldError

CORNERS_MAX = 8
# Of any length or place, in units. A float32 still has whole units here.
REACH_MAX = 1e7
PARTS_MAX = 2**20


def as_point(point: Any) -> tuple[float, float]:
    try:
        x, y = point
        if -REACH_MAX <= x <= REACH_MAX and -REACH_MAX <= y <= REACH_MAX:
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    raise WorldError(f"a point is (x, y), within {REACH_MAX:g} of 0, not {repr(point)[:80]}.")


def as_points(points: Iterable[Any]) -> np.ndarray:
    """Rows of x and y."""
    try:
        rows = np.array(points if isinstance(points, np.ndarray) else list(points), np.float64)
    except (TypeError, ValueError):
        rows = np.empty(0)
    if rows.ndim != 2 or rows.shape[1] != 2:
        raise WorldError(f"points are a list of (x, y), not {repr(points)[:80]}")
    if not (np.abs(rows) <= REACH_MAX).all():
        raise WorldError(f"a point must be a number within {REACH_MAX:g} of the origin")
    # Adding zero makes -0.0, which compares equal to 0.0, the same in every bit.
    return rows.astype(np.float32) + np.float32(0)


def line_corners(flat: Sequence[float], loop: bool) -> np.ndarray:
    """Less any point that repeats the one before."""
    if len(flat) % 2:
        raise WorldError(f"points are x and y in turn, and there are {len(flat)} numbers")
    rows = as_points(np.reshape(flat, (-1, 2)))
    differs = (rows != np.roll(rows, 1, axis=0)).any(axis=1)
    differs[:1] |= not loop
    if (count := np.count_nonzero(differs)) < 2 + loop or count > PARTS_MAX // 2:
        raise WorldError(
            f"this needs from {2 + loop} to {PARTS_MAX // 2} different points, and has {count}"
        )
    kept: np.ndarray = rows[differs]
    return kept


@lru_cache(maxsize=4096)
def convex_corners(flat: tuple[float, ...]) -> tuple[complex, ...]:
    """Clockwise on the screen, and less any that lie on a straight edge."""
    corners = [complex(x, y) for x, y in line_corners(flat, loop=True).tolist()]
    around = zip(corners[-1:] + corners[:-1], corners, corners[1:] + corners[:1], strict=True)
    turns = [(here, _turn(here - before, after - here)) for before, here, after in around]
    corners = [corner for corner, turn in turns if turn]
    if len(corners) < 3:
        raise WorldError("a polygon's points lie on one line. Use Collider.chain for a line.")
    if len(corners) > CORNERS_MAX:
        raise WorldError(
            f"a polygon may have {CORNERS_MAX} corners, and this has {len(corners)}. Give the "
            "body several colliders, or use Collider.terrain for one that does not move."
        )
    if _turn(corners[1] - corners[0], corners[2] - corners[1]) < 0:
        corners.reverse()
    edges = zip(corners, corners[1:] + corners[:1], strict=True)
    if any(_turn(end - start, other - start) < 0 for start, end in edges for other in corners):
        raise WorldError(
            "a polygon must be convex. Give the body several colliders, or use Collider.terrain "
            "for one that does not move."
        )
    return tuple(corners)


def _turn(a: complex, b: complex) -> int:
    """1 if `b` lies clockwise of `a`, -1 if anticlockwise, and 0 if nearly along it."""
    cross, dot = a.real * b.imag - a.imag * b.real, a.real * b.real + a.imag * b.imag
    return 0 if abs(cross) <= 1e-5 * abs(dot) else 1 if cross > 0 else -1
