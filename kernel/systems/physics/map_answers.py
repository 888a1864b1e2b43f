"""A map as plain data, for a service that is about to load it."""

from typing import Any

import numpy as np

from tickwork.content.maps.model import ClassValue, FileRef, Map, MapObject, ObjectLayer, ObjectRef
from tickwork.content.pictures import Color, Picture
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.physics import maps, orders
from tickwork.kernel.systems.physics.components import Point
from tickwork.kernel.systems.prefabs.objects import Spawner, middle_of
from tickwork.kernel.systems.typed.converting import order_from
from tickwork.kernel.world import World
from tickwork.messages.drawing import pack_color
from tickwork.messages.errors import ContentError
from tickwork.messages.maths import pi

Data = dict[str, Any]


def describe(
    world: World, map: str, level: str, at: Point, solid: Data | None = None, spawn: Any = None
) -> Data:
    """`solid` is a `tw:spawn_map` to try on a world of its own, so that a refusal is known at once.

    `spawn` has the options of a `spawn_objects`, and `spawned` the ids of its roots' objects.
    """
    spawned = []
    try:
        source, found = maps.level_of(world, map, level)
        if spawn:
            classes = {name: prefab or None for name, prefab in dict(spawn["classes"]).items()}
            spawner = Spawner(world, found, classes, spawn["strict"])
            with source.blamed():
                spawned = [each.source.id for each in spawner.objects(spawn.get("layers"))]
        if solid:
            scratch = World(world.blueprint, start=False)
            order: Any = order_from(solid, orders.SpawnMap, scratch)
            orders.spawn_map(scratch, order)
    except ContentError as error:
        raise WorldError(str(error)) from None
    objects = [
        _object(each, layer, found, at)
        for layer in found.flat_layers()
        if isinstance(layer, ObjectLayer)
        for each in layer.objects
    ]
    return _measures(found) | {
        "level": found.name,
        "properties": _value(found.properties),
        "objects": objects,
        "spawned": spawned,
    }


def properties(world: World, entity: Entity) -> Any:
    return _value(maps.map_properties(world, entity))


def _measures(level: Map) -> Data:
    grid = level.grid
    # Two cells of each side, as a staggered grid sticks out on every second one.
    ends = (np.clip([0, 1, n - 2, n - 1], 0, max(n - 1, 0)) for n in (grid.columns, grid.rows))
    xs, ys = grid.origins(*np.meshgrid(*ends))
    size = np.ptp(xs) + grid.cell_width, np.ptp(ys) + grid.cell_height
    width, height = (level.box.width, level.box.height) if level.box else size
    return {
        "width": int(width),
        "height": int(height),
        "columns": grid.columns,
        "rows": grid.rows,
        "tile_width": grid.cell_width,
        "tile_height": grid.cell_height,
    }


def _object(each: MapObject, layer: ObjectLayer, level: Map, at: Point) -> Data:
    (x, y), (left, top) = middle_of(each, level), level.offset_of(layer)
    return {
        "id": each.id,
        "name": each.name,
        "class": each.kind or (each.tile.kind if each.tile else ""),
        "layer": layer.name,
        "shape": each.shape,
        "x": at[0] + left + x,
        "y": at[1] + top + y,
        "width": each.width,
        "height": each.height,
        "angle": each.rotation_degrees * (pi / 180),
        "points": each.points,
        "properties": _value((each.tile.properties if each.tile else {}) | each.properties),
    }


def _value(value: Any) -> Any:
    match value:
        case dict():
            return {name: _value(each) for name, each in value.items()}
        case list():
            return [False if each is None else _value(each) for each in value]
        case ClassValue():
            return _value(value.members)
        case Color():
            return pack_color(tuple(value))
        case FileRef():
            return value.path
        case Picture():
            return value.image
        case ObjectRef():
            return value.id
    return value


ANSWERS = {"map": describe, "map_properties": properties}
