"""A script's questions about the ground, water, rays and clips."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tickwork.content.land.description import Columns, land_of
from tickwork.content.land.ground import Surface
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.systems.points import packed_floats, unpacked_floats
from tickwork.kernel.systems.spatial import api, rays
from tickwork.kernel.systems.spatial.land import Landform, Terrain
from tickwork.kernel.systems.spatial.outdoors import Waters, ground_from, ground_in, waters_in
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.systems.spatial.water import Water
from tickwork.kernel.world import World
from tickwork.messages.heavens import moon_direction

# Each has an entity's `id`, and the fields of its components.
Rows = list[dict[str, Any]]


def _columns(rows: Rows, names: list[str], *kinds: type[Component]) -> Columns:
    """As the world will store them. Texts are added to `names`."""
    columns = {"id": np.array([row["id"] for row in rows], np.int64)}
    for field in (field for kind in kinds for field in fields_of(kind)):
        values = [row[field.name] for row in rows]
        if field.codec.kind == "name":
            names += values
            values = list(range(len(names) - len(values), len(names)))
        columns[field.key] = np.array(values, field.dtype)
    return columns


def _outdoors(world: World, fresh: dict[str, Rows] | None) -> tuple[Surface, Waters]:
    """A script that has just spawned some of them tells of them all, as the world cannot know."""
    if fresh is None:
        return ground_in(world), waters_in(world)
    names: list[str] = []
    terrains = _columns(fresh["Terrain"], names, Terrain)
    land = land_of(terrains, _columns(fresh["Landform"], names, Landform, Transform), names)
    return ground_from(world, land), Waters(_columns(fresh["Water"], names, Water, Transform))


def _of_places(measure: Callable[[Surface, Waters, Any, Any], Any]) -> Callable[..., list[Any]]:
    def answer(world: World, x: Any, z: Any, floor: int, fresh: Any = None) -> list[Any]:
        x, z = api.checked_place(*(unpacked_floats(v) if type(v) is bytes else v for v in (x, z)))
        with world.scope.within(world.scope.owner, max(floor, 0)):
            found = measure(*_outdoors(world, fresh), x, z)
        plain = float if isinstance(x, float) else packed_floats
        return [plain(each) for each in (found if isinstance(found, tuple) else (found,))]

    return answer


def _ray(world: World, floor: int, fresh: Any = None, **fields: Any) -> dict[str, Any] | None:
    with world.scope.within(world.scope.owner, max(floor, 0)):
        hit = rays.cast(world, _outdoors(world, fresh)[0], **fields)
    if hit is None:
        return None
    normal = dict(zip("xyz", hit.normal, strict=True))
    placement = hit.placement and hit.placement._asdict()
    found = hit._asdict() | {"normal": normal, "placement": placement}
    return {name: value for name, value in found.items() if value is not None}


def _sightline(world: World, turn: dict[str, float], fov: float, x: float, y: float) -> list[float]:
    return list(rays.sightline_of(world, Transform(**turn), fov, x, y))


ANSWERS = {
    "ground_height": _of_places(lambda ground, _, x, z: ground.height_at(x, z)),
    "ground_normal": _of_places(lambda ground, _, x, z: ground.normal_at(x, z)),
    "ground_slope": _of_places(lambda ground, _, x, z: api.slope_of(ground, x, z)),
    "water_level": _of_places(lambda _, waters, x, z: waters.level_at(x, z)),
    "water_depth": _of_places(api.depth_of),
    "ray": _ray,
    "sightline": _sightline,
    # The sun is where a new moon is.
    "moon": lambda _, hour, phase, yaw: list(moon_direction(hour, phase, yaw)),
    "clip_seconds": api.clip_seconds,
}
