"""Moving cylinders over the ground, in strides so short that they pass through nothing."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.content.land.ground import Surface
from tickwork.kernel.systems.spatial.cylinders import SLOP, Cylinders, jostling
from tickwork.kernel.systems.spatial.footing import Going, Limits
from tickwork.kernel.systems.spatial.obstacles import Obstacles
from tickwork.kernel.systems.spatial.outdoors import Waters

# A stride is this share of the radius, so two that meet head on stay on their own sides.
_STRIDE_SHARE = 0.9
STRIDE_MIN, STRIDE_MAX = 0.05, 0.5
# In one tick. This is what limits speed.
STRIDES_MAX = 64


class Course(NamedTuple):
    ground: Surface
    waters: Waters | None
    obstacles: Obstacles


def travel(
    course: Course, start: Cylinders, limits: Limits, east: np.ndarray, south: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The x and z at which each ends up, and the top of the obstacle that it is then over."""
    far = np.sqrt(east * east + south * south)
    longest = np.minimum(np.maximum(start.radius * _STRIDE_SHARE, STRIDE_MIN), STRIDE_MAX)
    longest[start.radius == 0] = STRIDE_MAX
    if not np.count_nonzero(is_fast := far > longest):
        return _stride(course, start, limits, east, south)
    strides = np.maximum(np.ceil(far / longest), 1)
    east, south = east / strides, south / strides
    x, z, floor = _stride(course, start, limits, east, south)
    # Only the fast ones take more, with whoever is in their way.
    reach = start.radius + np.minimum(far, STRIDES_MAX * longest)
    around = start.circles().touching(x[is_fast], z[is_fast], reach[is_fast], STRIDES_MAX)[1]
    rows = np.union1d(is_fast.nonzero()[0], around)
    now, limits = start.picked(rows), Limits._make(each[rows] for each in limits)
    hugs = limits.walks & (now.bottom - course.ground.height_at(now.x, now.z) <= SLOP)
    for taken in range(1, min(int(strides.max()), STRIDES_MAX)):
        height = course.ground.height_at(x[rows], z[rows])
        rise = np.where(
            hugs, height - now.bottom, np.maximum(height - now.bottom, 0) * limits.walks
        )
        now = now._replace(x=x[rows], z=z[rows], bottom=now.bottom + rise, top=now.top + rise)
        goes = strides[rows] > taken
        x[rows], z[rows], floor[rows] = _stride(
            course, now, limits, east[rows] * goes, south[rows] * goes
        )
    return x, z, floor


def _stride(
    course: Course, start: Cylinders, limits: Limits, east: Any, south: Any
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    going = Going(course.ground, course.waters, (start.x, start.z), limits)
    now = start._replace(x=start.x + east, z=start.z + south)
    if len(now.id) > 1 and (pushes := jostling(now)):
        now = now._replace(x=now.x + pushes[0], z=now.z + pushes[1])
    going.keep_to(now.x, now.z)
    return now.x, now.z, _keep_clear(course.obstacles, going, start, now, limits.step)


def _keep_clear(
    obstacles: Obstacles, going: Going, start: Cylinders, now: Cylinders, step: np.ndarray
) -> np.ndarray:
    """Changes the x and z of `now`. Gives the top of the obstacle that each is over."""
    if not obstacles:
        return np.full(len(step), -np.inf)
    pushed, left = obstacles.push_out(now, start, step)
    if len(pushed):
        is_barred = going.barriers(pushed, now.x[pushed], now.z[pushed])[0] != 0
        if len(stuck := pushed[is_barred | (left.depth[pushed] > 0)]):
            # Wedged: it goes back, unless it was no better off there.
            before = obstacles.contact(start.picked(stuck), step[stuck])
            goes_back = before.depth <= left.depth[stuck]
            rows = stuck[goes_back]
            now.x[rows], now.z[rows] = start.x[rows], start.z[rows]
            left.floor[rows] = before.floor[goes_back]
    return left.floor
