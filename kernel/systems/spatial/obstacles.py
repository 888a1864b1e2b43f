"""What cannot be pushed, and keeping moving cylinders out of it."""

from typing import NamedTuple

import numpy as np

from tickwork.content.land.ground import Surface
from tickwork.kernel.component import fields_of
from tickwork.kernel.systems.memo import Memo, version_of
from tickwork.kernel.systems.spatial.bodies import Cylinder, OnGround
from tickwork.kernel.systems.spatial.circles import Circles, crossing
from tickwork.kernel.systems.spatial.cylinders import SLOP, Cylinders, cylinders_of, overlaps
from tickwork.kernel.systems.spatial.sheets import Sheet
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.systems.spatial.trunks import woods_in
from tickwork.kernel.world import World

# Each pushes a cylinder out of the one that it is deepest in.
_PASSES = 3
# How many obstacles in a strip of ground a cylinder feels at once.
_FELT_MAX = 256
_KEYS = [field.key for kind in (Cylinder, Transform, OnGround) for field in fields_of(kind)]
_KEYS.append("Walker.offset")
_FIXED: Memo[tuple[Cylinders, Circles]] = Memo()


class Contact(NamedTuple):
    """Of each cylinder: its deepest overlap, its way out, and the two radii together."""

    depth: np.ndarray
    east: np.ndarray
    south: np.ndarray
    reach: np.ndarray
    # The highest top that it is on.
    floor: np.ndarray


class Obstacles:
    def __init__(self, world: World, ground: Surface) -> None:
        self._woods = woods_in(world, ground)
        tables = [
            table
            for table in world.storage.matching((Cylinder, Transform))
            if np.count_nonzero(table.columns["Cylinder.fixed"].data[: table.count])
        ]
        version = version_of(tables, _KEYS)
        self._fixed = (
            _FIXED.get(world, version, lambda: _fixed(Sheet(world, tables))) if tables else None
        )

    def __bool__(self) -> bool:
        return bool(self._fixed or self._woods)

    def contact(self, moving: Cylinders, step: np.ndarray) -> Contact:
        """What is no more than `step` above a cylinder's bottom is its floor, and no wall."""
        found = Contact._make(np.zeros((len(Contact._fields), len(step))))
        found.floor.fill(-np.inf)
        if not (touching := self.touching(moving)):
            return found
        rows, other = touching
        pushed = moving.picked(rows)
        depth, east, south = overlaps(pushed, other)
        is_felt = (depth > SLOP) & (pushed.radius > 0) & (other.bottom < pushed.top)
        is_under = other.top <= pushed.bottom + step.take(rows) + SLOP
        np.maximum.at(found.floor, rows, np.where(is_felt & is_under, other.top, -np.inf))
        if len(walls := (is_felt & ~is_under).nonzero()[0]):
            walls = walls[np.lexsort((east[walls], south[walls], -depth[walls]))]
            rows, firsts = np.unique(rows[walls], return_index=True)
            for into, values in zip(
                found, (depth, east, south, pushed.radius + other.radius), strict=False
            ):
                into[rows] = values[walls[firsts]]
        return found

    def push_out(
        self, moving: Cylinders, start: Cylinders, step: np.ndarray
    ) -> tuple[np.ndarray, Contact]:
        """Changes their x and z. Gives the rows that were pushed, and the contacts that remain."""
        left = self.contact(moving, step)
        pushed = rows = left.depth.nonzero()[0]
        last = None
        for _ in range(_PASSES):
            if not len(rows):
                break
            depth, east, south, reach, _ = (each[rows] for each in left)
            x, z = moving.x[rows] + depth * east, moving.z[rows] + depth * south
            ring = np.array([x - reach * east, z - reach * south, reach])
            if last is not None:
                # Pushed from one to the other and back, it would tremble in their corner.
                corner = crossing(last, ring, start.x[rows], start.z[rows])
                x, z = np.where(np.isfinite(corner), corner, (x, z))
            moving.x[rows], moving.z[rows] = x, z
            now = self.contact(moving.picked(rows), step[rows])
            for into, values in zip(left, now, strict=True):
                into[rows] = values
            rows, last = rows[now.depth > 0], ring[:, now.depth > 0]
        return pushed, left

    def touching(self, moving: Cylinders) -> tuple[np.ndarray, Cylinders] | None:
        circles = moving.x, moving.z, moving.radius, _FELT_MAX
        found = [each for wood in self._woods for each in wood.touching(*circles)]
        if self._fixed and len((pairs := self._fixed[1].touching(*circles))[0]):
            found.append((pairs[0], self._fixed[0].picked(pairs[1])))
        if len(found) < 2:
            return found[0] if found else None
        columns = zip(*(cylinders for _, cylinders in found), strict=True)
        rows = np.concatenate([rows for rows, _ in found])
        return rows, Cylinders._make(map(np.concatenate, columns))


def _fixed(sheet: Sheet) -> tuple[Cylinders, Circles]:
    found = cylinders_of(sheet)
    found = found.picked(sheet.stored("Cylinder.fixed") & (found.radius > 0))
    return found, found.circles()
