"""`tw.spatial`: the ground, water, rays and directions of a 3D world.

A place on the ground is an x and a z, which may be numbers or arrays.
"""

from typing import Any

import numpy as np

from tickwork.content.land.ground import Surface
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.spatial.angles import facing, heading, look_at, over, turn
from tickwork.kernel.systems.spatial.daytime import moon, sun
from tickwork.kernel.systems.spatial.outdoors import Waters, ground_in, waters_in
from tickwork.kernel.systems.spatial.posing import clip_seconds
from tickwork.kernel.systems.spatial.rays import Hit, ray, sightline
from tickwork.kernel.world import World
from tickwork.messages import maths

__all__ = [
    "Hit", "clip_seconds", "facing", "ground_height", "ground_normal", "ground_slope", "heading",
    "look_at", "moon", "ray", "sightline", "sun", "turn", "water_depth", "water_level",
]  # fmt: skip


def ground_height(world: World, x: Any, z: Any) -> Any:
    """Of the triangles that are drawn. With no `Terrain`, the ground is flat at 0."""
    return ground_in(world).height_at(*checked_place(x, z))


def ground_normal(world: World, x: Any, z: Any) -> tuple[Any, Any, Any]:
    """The unit vector that stands square to the ground there."""
    return ground_in(world).normal_at(*checked_place(x, z))


def ground_slope(world: World, x: Any, z: Any) -> Any:
    """In radians from level."""
    return slope_of(ground_in(world), *checked_place(x, z))


def water_level(world: World, x: Any, z: Any) -> Any:
    """Of the highest `Water` whose outline has that place, or else minus infinity."""
    return waters_in(world).level_at(*checked_place(x, z))


def water_depth(world: World, x: Any, z: Any) -> Any:
    """0 on dry land."""
    return depth_of(ground_in(world), waters_in(world), *checked_place(x, z))


def slope_of(ground: Surface, x: Any, z: Any) -> Any:
    return over(maths.atan, ground.slope_at(x, z))


def depth_of(ground: Surface, waters: Waters, x: Any, z: Any) -> Any:
    return maths.clamp(waters.level_at(x, z) - ground.height_at(x, z), 0.0, np.inf)


def checked_place(x: Any, z: Any) -> tuple[Any, Any]:
    if type(x) is float and type(z) is float:
        return x, z
    try:
        xs, zs = np.broadcast_arrays(x, z)
        if xs.dtype.kind in "iuf" and zs.dtype.kind in "iuf":
            return (xs.astype(float), zs.astype(float)) if xs.ndim else (float(x), float(z))
    except ValueError:
        pass
    raise WorldError(
        f"x and z must be numbers or arrays of one length, not {x!r:.60} and {z!r:.60}"
    )
