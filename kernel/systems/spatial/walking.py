"""One tick of everything that walks, falls, is pushed or stands on the ground."""

from typing import Any, NamedTuple

import numpy as np

from tickwork.content.land.ground import Surface
from tickwork.kernel.systems.memo import Memo, version_of
from tickwork.kernel.systems.spatial.angles import over, wrapped
from tickwork.kernel.systems.spatial.bodies import Cylinder, Mount, OnGround, Walker
from tickwork.kernel.systems.spatial.cylinders import SLOP, Cylinders, cylinders_of
from tickwork.kernel.systems.spatial.footing import Limits
from tickwork.kernel.systems.spatial.obstacles import Obstacles
from tickwork.kernel.systems.spatial.outdoors import ground_in, waters_in
from tickwork.kernel.systems.spatial.sheets import Sheet, sheet_of
from tickwork.kernel.systems.spatial.striding import Course, travel
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.world import World
from tickwork.messages import maths
from tickwork.messages.zeros import at_least, between

# Just short of a wall, so that its tangent is a number.
_STEEPEST_MAX = 1.5707
# A walker that goes down a slope keeps to it, unless it falls by more than this in a metre.
_HUGGED_FALL = 2.0
_STANDING = ("Transform.x", "Transform.y", "Transform.z", "OnGround.offset")
# For each table, its version when it was last put on the ground.
_STOOD: Memo[dict[int, list[Any]]] = Memo()
_RISES: Memo[np.ndarray] = Memo()


class _Gait(NamedTuple):
    """The fields of `Walker`, which are all 0 for a cylinder that is only pushed."""

    vx: np.ndarray
    vz: np.ndarray
    vy: np.ndarray
    gravity: np.ndarray
    offset: np.ndarray
    steepest: np.ndarray
    step: np.ndarray
    deepest: np.ndarray
    turn_speed: np.ndarray
    on_ground: np.ndarray
    footing: np.ndarray


def step(world: World) -> None:
    matching = world.storage.matching
    standing = matching((OnGround, Transform), (Walker, Mount))
    moving = matching((Walker, Transform), (Mount,)) + [
        table
        for table in matching((Cylinder, Transform), (Walker, Mount))
        if not table.columns["Cylinder.fixed"].data[: table.count].all()
    ]
    if standing or moving:
        ground = ground_in(world)
        _stand(world, ground)
        if moving:
            _move(world, ground, Sheet(world, moving))
            _stand(world, ground)


def _stand(world: World, ground: Surface) -> None:
    """Doing it twice is the same as doing it once, so a table that is unchanged is passed over."""
    stood = _STOOD.get(world, ground, dict)
    for table in sheet_of(world, OnGround, Transform, without=(Walker, Mount)).tables:
        if stood.get(table.number) != version_of([table], _STANDING):
            sheet = Sheet(world, [table])
            x, z, offset = sheet.floats((Transform, "x z"), (OnGround, "offset"))
            sheet.put(Transform, {"y": ground.height_at(x, z) + offset})
            stood[table.number] = version_of([table], _STANDING)


def _move(world: World, ground: Surface, sheet: Sheet) -> None:
    values = sheet.floats((Walker, " ".join(_Gait._fields)), (Cylinder, "fixed"))
    gait, is_loose = _Gait(*values[:-1]), values[-1] == 0
    start = cylinders_of(sheet)
    limits = _limits(world, sheet, start, gait)
    # One that was put under the ground stands on it.
    sunk = np.maximum(ground.height_at(start.x, start.z) - start.bottom, 0.0) * limits.walks
    gait.on_ground[sunk > 0] = 1
    start = start._replace(
        radius=start.radius * is_loose, bottom=start.bottom + sunk, top=start.top + sunk
    )
    waters = waters_in(world) if np.count_nonzero(limits.deepest >= 0) else None
    course = Course(ground, waters, Obstacles(world, ground))
    x, z, floor = travel(course, start, limits, gait.vx * world.dt, gait.vz * world.dt)
    edge = np.where(limits.walks, np.maximum(ground.size / 2 - start.radius, 0.0), np.inf)
    x, z = between(np.array((x, z)), -edge, edge)
    sheet.put(Transform, {"x": x, "z": z}, limits.walks | is_loose)
    floor = at_least(floor, ground.height_at(x.astype(np.float32), z.astype(np.float32)))
    _fall(sheet, gait, start.bottom, floor, abs(x - start.x) + abs(z - start.z))
    _turn(sheet, gait)


def _limits(world: World, sheet: Sheet, start: Cylinders, gait: _Gait) -> Limits:
    walks = sheet.having(Walker)

    def rises() -> np.ndarray:
        return np.where(walks, over(maths.tan, gait.steepest.clip(0, _STEEPEST_MAX)), np.inf)

    # Tables can move their rows only by a write to the slots, which the version has.
    rise_max = _RISES.get(world, version_of(sheet.tables, ["Walker.steepest"]), rises)
    footing = np.where(gait.on_ground, -np.inf, np.minimum(gait.footing, start.bottom))
    deepest = np.where(walks, gait.deepest, -1.0)
    return Limits(walks, rise_max, deepest, np.maximum(gait.step, 0.0), footing)


def _fall(sheet: Sheet, gait: _Gait, feet: np.ndarray, floor: np.ndarray, gone: np.ndarray) -> None:
    lost = gait.gravity * World.dt
    feet, vy = feet + (gait.vy - lost / 2) * World.dt, gait.vy - lost
    hugs = (gait.on_ground > 0) & (gait.gravity > 0)
    within = np.where(hugs, np.maximum(gait.step, SLOP) + gone * _HUGGED_FALL, 0.0)
    stands = (gait.vy <= 0) & (feet - floor <= within)
    feet = np.where(stands, floor, np.maximum(feet, floor))
    footing = np.where(stands, floor, gait.footing)
    sheet.put(Transform, {"y": feet + gait.offset}, sheet.having(Walker))
    sheet.put(Walker, {"vy": np.where(stands, 0.0, vy), "on_ground": stands, "footing": footing})


def _turn(sheet: Sheet, gait: _Gait) -> None:
    turns = (gait.turn_speed > 0) & ((gait.vx != 0) | (gait.vz != 0))
    if np.count_nonzero(turns):
        (yaw,), most = sheet.floats((Transform, "yaw")), gait.turn_speed[turns] * World.dt
        off = wrapped(over(maths.atan2, gait.vx[turns], gait.vz[turns]) - yaw[turns])
        yaw[turns] = wrapped(yaw[turns] + np.minimum(np.maximum(off, -most), most))
        sheet.put(Transform, {"yaw": yaw}, turns)
