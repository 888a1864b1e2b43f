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
from tickwork.kernel.world import World

_ORIGIN = (0.0, 0.0, 0.0)


def describe_prefab(blueprint: Blueprint, name: str) -> list[dict[str, Any]]:
    library = library_of(blueprint)
    return describe_parts(library.parts(library.named(name)))


def describe_parts(
    parts: list[Part],
    spot: Spot = _ORIGIN,
    parent: Entity | None = None,
    known: list[Part] | None = None,
) -> list[dict[str, Any]]:
    """As it would be spawned there. The root's tie to `parent` is left for the caller to set.

    Fields are left out where the parts that are `known` have the same value at the origin.
    """
    scratch = World()
    check(scratch, parts, None)
    entities = placed(parts, spot, parent)
    if parent:
        entities[0][Child]["parent"] = None
    usual: list[Given] = placed(known, _ORIGIN) if known else [{}] * len(parts)
    return [
        {"path": part.path, "parent": part.parent, "shifts": _shifts(given)}
        | _plain(given, before, scratch)
        for part, given, before in zip(parts, entities, usual, strict=True)
    ]


def _plain(given: Given, usual: Given, scratch: World) -> dict[str, Any]:
    components: dict[str, dict[str, Any]] = {kind.__name__: {} for kind in given}
    links = []
    for kind, values in given.items():
        for field in fields_of(kind):
            value = values[field.name]
            if field.codec.kind == "entity" and value:
                parts = with_own(value, lambda part: part)
                links.append([kind.__name__, field.name, list(parts) if field.length else parts])
            elif kind not in usual or not _is_same(value, usual[kind][field.name]):
                stored = field.array([field.encode(value, scratch)])
                components[kind.__name__][field.name] = field.plain_all(stored, scratch)[0]
    return {"components": components, "links": links}


def _is_same(value: Any, other: Any) -> bool:
    return value is other or (type(value) is type(other) is float and value.hex() == other.hex())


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
