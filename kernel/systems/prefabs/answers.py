"""Entities as plain data with links, from which a service spawns them with its own lent ids."""

from typing import Any

from tickwork.kernel.systems.extraction import find_entities, read_entity
from tickwork.kernel.systems.family.rehearsal import Cast, Rehearsal
from tickwork.kernel.systems.prefabs import objects, spawning
from tickwork.kernel.systems.prefabs.describing import describe_parts
from tickwork.kernel.systems.prefabs.library import library_of
from tickwork.kernel.world import World
from tickwork.messages.orders import Ref


def parts(
    world: World, name: str, spot: spawning.Spot, fields: dict[str, Any], cast: Cast
) -> list[dict[str, Any]]:
    """As `ReadPrefab` gives them. The first of a cast is the parent, and the rest its line."""
    found = spawning.parts_of(world, library_of(world.blueprint).named(name), (), fields or {})
    parent = Rehearsal(world, cast).copy_of(cast[0][0]) if cast else None
    return describe_parts(found, spot, parent)


def map_objects(world: World, map: str, **options: Any) -> dict[str, Any]:
    """The parts of all the prefabs of a map's objects, and the indices of the roots."""
    if "classes" in options:
        options["classes"] = {k: v or None for k, v in dict(options["classes"]).items()}
    scratch = World(world.blueprint, start=False)
    with scratch.scope.within(0, 0):
        roots = objects.spawn_objects(scratch, map, **options).ids.tolist()
    scratch.settle_if_idle()
    indices = {each: n for n, each in enumerate(sorted(find_entities(scratch, [])))}
    return {
        "parts": [_linked(read_entity(scratch, each) or {}, indices) for each in indices],
        "roots": [indices[root] for root in roots],
    }


def _linked(components: dict[str, dict[str, Any]], indices: dict[int, int]) -> dict[str, Any]:
    links = []
    for component, fields in components.items():
        for name, value in list(fields.items()):
            refs = value if isinstance(value, list) else [value]
            if any(isinstance(each, Ref) for each in refs):
                found = [indices[each.id] if each else None for each in refs]
                links.append([component, name, found if refs is value else found[0]])
                del fields[name]
    return {"components": components, "links": links, "shifts": []}


ANSWERS = {"parts": parts, "map_objects": map_objects}
