"""Where a ray first meets the ground or a cylinder."""

from collections.abc import Iterator
from math import ceil, floor, inf, sqrt
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.land.description import METRES_MAX
from tickwork.content.land.ground import Surface
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.animation.access import alive
from tickwork.kernel.systems.camera import picture_size
from tickwork.kernel.systems.points import amount_of
from tickwork.kernel.systems.scatter.finding import Placement
from tickwork.kernel.systems.spatial.angles import Vector, along, axes_of, place_of
from tickwork.kernel.systems.spatial.bodies import Cylinder, OnGround, Walker
from tickwork.kernel.systems.spatial.cylinders import Cylinders, cylinders_of
from tickwork.kernel.systems.spatial.outdoors import ground_in
from tickwork.kernel.systems.spatial.sheets import sheet_of
from tickwork.kernel.systems.spatial.transforms import Camera3D, Transform
from tickwork.kernel.systems.spatial.trunks import woods_in
from tickwork.kernel.world import World
from tickwork.messages import maths
from tickwork.messages.viewing import FOV_LIMITS

REACH_MAX = 100_000.0
# Trunks are looked for in a row of circles, each over this much of the ray.
_STRETCH = 8.0


class Hit(NamedTuple):
    """With neither an `entity` nor a `placement`, it is the ground."""

    distance: float
    x: float
    y: float
    z: float
    normal: tuple[float, float, float]
    entity: Entity | None = None
    placement: Placement | None = None


def ray(
    world: World,
    origin: Any,
    direction: Any,
    reach: float = 1000.0,
    *,
    ignore: Entity | None = None,
    cylinders: bool = True,
) -> Hit | None:
    """The first thing within `reach` metres. It passes out of a cylinder that it starts in."""
    return cast(world, ground_in(world), origin, direction, reach, cylinders, ignore)


def cast(
    world: World,
    ground: Surface,
    origin: Any,
    direction: Any,
    reach: float,
    cylinders: bool,
    ignore: Entity | None = None,
) -> Hit | None:
    origin, direction = _checked(origin, direction)
    reach = min(amount_of(reach, "the reach"), REACH_MAX)
    hits = []
    if (distance := to_ground(ground, origin, direction, reach)) <= reach:
        x, y, z = _point(origin, direction, reach := distance)
        east, up, south = map(float, ground.normal_at(x, z))
        hits.append(Hit(distance, x, y, z, (east, up, south)))
    if cylinders:
        hits += _entity_hits(world, origin, direction, ignore)
        hits += _trunk_hits(world, ground, origin, direction, reach)
    near = [hit for hit in hits if hit.distance <= reach]
    return min(near, key=lambda hit: hit.distance, default=None)


def sightline(world: World, camera: Entity, x: float, y: float) -> Vector:
    """The direction from a camera to what it shows at a point of the picture, one metre long."""
    return sightline_of(world, camera[Transform], camera[Camera3D].fov, x, y)


def sightline_of(world: World, turn: Transform, fov: float, x: float, y: float) -> Vector:
    width, height = picture_size(world)
    unit = 2 * maths.tan(maths.clamp(fov, *FOV_LIMITS) / 2) / height
    left, up = (width / 2 - x) * unit, (height / 2 - y) * unit
    length = sqrt(left * left + up * up + 1)
    return along(axes_of(turn.yaw, turn.pitch, turn.roll), (left / length, up / length, 1 / length))


def to_ground(ground: Surface, origin: Vector, direction: Vector, reach: float) -> float:
    """The distance, or infinity. It is exact: the ground is straight between triangles' edges."""
    (x, y, z), (east, up, south), half = origin, direction, ground.size / 2
    edges = (x + half, east, 0), (z + half, south, 0), (x - z, east - south, -ground.cells)
    parts = [np.array([0.0, reach])]
    for start, rate, lowest in edges:
        low, high = sorted((start / ground.step, (start + rate * reach) / ground.step))
        if low < high:
            lines = np.arange(max(ceil(low), lowest), min(floor(high), ground.cells) + 1)
            parts.append((lines * ground.step - start) / rate)
    distances = np.sort(np.concatenate(parts)).clip(0, reach)
    gaps = y + up * distances - ground.height_at(x + east * distances, z + south * distances)
    first = int((gaps < 0).argmax())
    if gaps[first] >= 0:
        return inf
    if not first:
        return 0.0
    (near, far), (above, below) = distances[first - 1 : first + 1], gaps[first - 1 : first + 1]
    return float(near + (far - near) * above / (above - below))


def _checked(origin: Any, direction: Any) -> tuple[Vector, Vector]:
    x, y, z = map(float, place_of(origin, "a ray's origin"))
    east, up, south = map(float, place_of(direction, "a ray's direction"))
    if not all(abs(each) <= METRES_MAX for each in (x, y, z)):
        raise WorldError(f"a ray must start within {METRES_MAX:g} metres of 0, not at {(x, y, z)}")
    if not 0 < (length := sqrt(east * east + up * up + south * south)) < inf:
        raise WorldError(f"a ray's direction needs a length, which {(east, up, south)} lacks")
    return (x, y, z), (east / length, up / length, south / length)


def _point(origin: Vector, direction: Vector, distance: Any) -> Vector:
    x, y, z = (start + rate * distance for start, rate in zip(origin, direction, strict=True))
    return x, y, z


def _entity_hits(
    world: World, origin: Vector, direction: Vector, ignore: Entity | None
) -> Iterator[Hit]:
    world.count(Cylinder)  # between ticks, a query carries out what is pending
    sheet = sheet_of(world, Cylinder, Transform).catch_up(Cylinder, Transform, Walker, OnGround)
    found = cylinders_of(sheet)
    found = found.picked(alive(world, found.id) & (found.id != (ignore.id if ignore else 0)))
    for hit, row in _first(found, origin, direction):
        yield hit._replace(entity=world.entity(found.id[row]))


def _trunk_hits(
    world: World, ground: Surface, origin: Vector, direction: Vector, reach: float
) -> Iterator[Hit]:
    x, _, z = _point(origin, direction, np.arange(0, reach + _STRETCH, _STRETCH))
    for wood in woods_in(world, ground):
        for _, found in wood.touching(x, z, np.full(len(x), _STRETCH / 2)):
            for hit, row in _first(found, origin, direction):
                yield hit._replace(placement=wood.placement(int(found.id[row])))


def spans(found: Cylinders, origin: Vector, direction: Vector) -> tuple[np.ndarray, ...]:
    """The distances at which a line enters and leaves each, and meets its endless side."""
    (x, y, z), (east, up, south) = origin, direction
    dx, dz, level = x - found.x, z - found.z, east * east + south * south
    outside = dx * dx + dz * dz - found.radius * found.radius
    with np.errstate(all="ignore"):
        if level:
            toward = -(dx * east + dz * south)
            root = np.sqrt(toward * toward - level * outside)  # NaN for a miss
            side_in, side_out = (toward - root) / level, (toward + root) / level
        else:
            side_in, side_out = np.where(outside < 0, -inf, inf), np.full(len(dx), inf)
        ends = (found.bottom - y) / up, (found.top - y) / up
        enters = np.maximum(side_in, np.minimum(*ends))
        leaves = np.minimum(side_out, np.maximum(*ends))
    return enters, leaves, side_in


def _first(found: Cylinders, origin: Vector, direction: Vector) -> Iterator[tuple[Hit, int]]:
    """The hit on the nearest, if there is one, and its row."""
    (enters, leaves, side_in), up = spans(found, origin, direction), direction[1]
    (rows,) = ((enters >= 0) & (enters <= leaves) & (enters < inf) & (found.radius > 0)).nonzero()
    for row in rows[np.lexsort((found.id[rows], enters[rows]))[:1]].tolist():
        x, y, z = _point(origin, direction, distance := float(enters[row]))
        out = (x - found.x[row]) / found.radius[row], (z - found.z[row]) / found.radius[row]
        cap = 0.0, -1.0 if up > 0 else 1.0, 0.0
        normal = (float(out[0]), 0.0, float(out[1])) if distance == side_in[row] else cap
        yield Hit(distance, x, y, z, normal), row
