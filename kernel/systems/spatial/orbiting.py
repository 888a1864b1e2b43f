"""Cameras that stay behind their targets, above the ground and out of trunks."""

import numpy as np

from tickwork.content.land.description import METRES_MAX
from tickwork.kernel.systems.spatial.angles import Vector, sin_cos
from tickwork.kernel.systems.spatial.bodies import Orbit
from tickwork.kernel.systems.spatial.cylinders import Cylinders
from tickwork.kernel.systems.spatial.obstacles import Obstacles
from tickwork.kernel.systems.spatial.outdoors import ground_in, waters_in
from tickwork.kernel.systems.spatial.rays import spans, to_ground
from tickwork.kernel.systems.spatial.sheets import Sheet
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.world import World

# It comes in at once, and keeps this share of that on each tick after the way is clear.
_KEPT_IN = 0.9
_ARRIVED = 0.001
# Obstacles are looked for along this much of the way in.
_FELT_METRES = 20.0


def orbit(world: World, cameras: Sheet, jumped: set[int]) -> None:
    """A game has few, so each is worked out by itself."""
    if not cameras.count:
        return
    settings = cameras.floats(
        (Transform, "yaw pitch"), (Orbit, "distance height side clearance drawn_in")
    )
    placed, has_target = np.zeros((4, cameras.count)), np.zeros(cameras.count, bool)
    targets = cameras.stored("Orbit.target").tolist()
    for row, (target, own) in enumerate(zip(targets, settings.T.tolist(), strict=True)):
        if at := _place_of(world, target):
            if target in jumped:
                jumped.add(int(cameras.ids()[row]))
                own[-1] = 0.0
            placed[:, row], has_target[row] = _behind(world, at, *own), True
    cameras.put(Transform, {"x": placed[0], "y": placed[1], "z": placed[2]}, has_target)
    cameras.put(Orbit, {"drawn_in": placed[3]}, has_target)


def _place_of(world: World, entity: int) -> Vector | None:
    if not world.storage.registry.alive(entity):
        return None
    table, row = world.storage.locate(entity)
    if Transform not in table.components:
        return None
    x, y, z = (table.columns[f"Transform.{axis}"].cells[row] for axis in "xyz")
    return (x, y, z) if abs(x) + abs(y) + abs(z) <= 3 * METRES_MAX else None


def _behind(world: World, at: Vector, *settings: float) -> tuple[float, float, float, float]:
    """Its x, y and z, and by how much it is drawn in."""
    yaw, pitch, distance, height, side, clearance, drawn_in = settings
    (sy, cy), (sp, cp), ground = sin_cos(yaw), sin_cos(pitch), ground_in(world)
    x, y, z = at[0] - cy * side, at[1] + height, at[2] + sy * side
    if distance <= 0:
        return x, max(y, ground.height_at(x, z) + clearance), z, 0.0
    back = -sy * cp, -sp, -cy * cp
    # What it looks at may itself be nearer the ground than the clearance.
    margin = min(clearance, (y - ground.height_at(x, z)) / 2)
    free = to_ground(ground, (x, y - margin, z), back, distance)
    drawn_in = drawn_in * _KEPT_IN if drawn_in > _ARRIVED else 0.0
    drawn_in = min(max(drawn_in, distance - free), distance)
    out = _short_of(Obstacles(world, ground), (x, y, z), back, distance - drawn_in, clearance)
    drawn_in = max(drawn_in, distance - out)
    x, z = x + back[0] * out, z + back[2] * out
    lowest, level = ground.height_at(x, z), waters_in(world).level_at(x, z)
    lowest = max(lowest, level) if level < y else lowest  # it dives only with its target
    return x, max(y + back[1] * out, lowest + clearance), z, drawn_in


def _short_of(obstacles: Obstacles, start: Vector, back: Vector, out: float, gap: float) -> float:
    """The furthest distance up to `out` that is `gap` clear of every obstacle.

    One that only stands between is let pass, or the camera would lunge at each tree of a wood.
    """
    if not obstacles:
        return out
    half = min(out, _FELT_METRES) / 2
    x, z = (start[axis] + back[axis] * (out - half) for axis in (0, 2))
    around = Cylinders._make(np.array([[0], [x], [z], [half + gap], [0], [0]], float))
    if not (touching := obstacles.touching(around)):
        return out
    near = touching[1].picked(touching[1].radius > 0)
    wide = near._replace(radius=near.radius + gap, bottom=near.bottom - gap, top=near.top + gap)
    enters, leaves, _ = spans(wide, start, back)
    while np.count_nonzero(is_inside := (enters > 0) & (enters < out) & (out < leaves)):
        out = float(enters[is_inside].min())
    return out
