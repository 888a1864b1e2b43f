"""A prefab as plain data, from which a service can spawn it with ordinary orders."""

from typing import Any

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import fields_of
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.family.components import Child
from tickwork.kernel.systems.physics.components import Joint
from tickwork.kernel.systems.prefabs.expanding import Part
from tickwork.kernel.systems.prefabs.library import library_of
from tickwork.kernel.systems.prefabs.prefab import Given
from tickwork.kernel.systems.prefabs.spawning import Spot, check, placed, with_own
from tickwork.kernel.systems.typed.describing import plain_all
from tickwork.kernel.world import World


def describe_prefab(blueprint: Blueprint, name: str) -> list[dict[str, Any]]:
    library = library_of(blueprint)
    return describe_parts(library.parts(library.named(name)))


def describe_parts(
    parts: list[Part], spot: Spot = (0.0, 0.0, 0.0), parent: Entity | None = None
) -> list[dict[str, Any]]:
    """As it would be spawned there. The root's tie to `parent` is left for the caller to set."""
    scratch = World()
    check(scratch, parts, None)
    entities = placed(parts, spot, parent)
    if parent:
        entities[0][Child]["parent"] = None
    return [
        {"path": part.path, "parent": part.parent, "shifts": _shifts(given)}
        | _plain(given, scratch)
        for part, given in zip(parts, entities, strict=True)
    ]


def _plain(given: Given, scratch: World) -> dict[str, Any]:
    components: dict[str, dict[str, Any]] = {kind.__name__: {} for kind in given}
    links = []
    for kind, values in given.items():
        for field in fields_of(kind):
            value = values[field.name]
            if field.codec.kind == "entity" and value:
                parts = with_own(value, lambda part: part)
                links.append([kind.__name__, field.name, list(parts) if field.length else parts])
            else:
                stored = field.array([field.encode(value, scratch)])
                components[kind.__name__][field.name] = plain_all(field, stored, scratch)[0]
    return {"components": components, "links": links}


def _shifts(given: Given) -> list[list[str]]:
    """The pairs of fields that hold a point of the world."""
    shifts = [["Pos", "x", "y"]]
    if Child in given:
        shifts.append(["Child", "world_x", "world_y"])
        if given[Child]["parent"] is None:
            shifts.append(["Child", "x", "y"])
    if Joint in given and given[Joint]["a"] is None:
        shifts.append(["Joint", "ax", "ay"])
    return shifts
