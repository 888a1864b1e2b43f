"""What `tw.family` would make of the first entity of a cast."""

from typing import Any

from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.family import api
from tickwork.kernel.systems.family.rehearsal import Cast, Rehearsal
from tickwork.kernel.world import World


def attached(world: World, cast: Cast, parent: Entity, **options: Any) -> dict[str, Any]:
    rehearsal, child = Rehearsal(world, cast), cast[0][0]
    api.attach(rehearsal.copy_of(child), rehearsal.copy_of(parent), **options)
    return rehearsal.read(child)


def detached(world: World, cast: Cast) -> dict[str, Any]:
    rehearsal, child = Rehearsal(world, cast), cast[0][0]
    api.detach(rehearsal.copy_of(child))
    return rehearsal.read(child)


ANSWERS = {"attached": attached, "detached": detached}
