"""A script's questions about scatters, and what its orders do."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.scatter import finding, harvesting, placing
from tickwork.kernel.systems.scatter.finding import Found
from tickwork.kernel.systems.scatter.generating import Placements, generate
from tickwork.kernel.systems.scatter.stored import Scattered
from tickwork.kernel.world import World
from tickwork.messages.scatter import Bounds, Head, Recipe

LISTED_MAX = 65_536


class _Spawning(msgspec.Struct, forbid_unknown_fields=True):
    recipe: Recipe
    room: str
    keep_outs: list[Bounds] = []
    area: Bounds | None = None
    at: tuple[float, float] = (0, 0)
    scale: float = 1.0
    flip_y: bool = False
    layer: int = -1


def _prepared(world: World, fields: dict[str, Any]) -> tuple[Head, Placements]:
    try:
        given = msgspec.convert(fields, _Spawning, strict=False)  # Lua's 80 / 2 is a float
    except msgspec.ValidationError as error:
        raise WorldError(f"scatter: {error}") from None
    made = generate(given.recipe, given.room, world.seed, given.keep_outs, given.area)
    return placing.head_for(world, made, given.at, given.scale, given.flip_y, given.layer), made


def place_on(world: World, entity: int, fields: dict[str, Any]) -> None:
    handle = world.entity(entity)
    if not (0 <= entity < 2**63 and handle.alive and handle.has(Scattered)):
        raise WorldError(f"{entity} is not an entity with the tag Scattered")
    head, made = _prepared(world, fields)
    placing.store(world, entity, head, made.data)


def harvest(world: World, room: str, ids: list[int], floor: int) -> None:
    if ids and not 0 <= min(ids) <= max(ids) < 2**63:
        raise WorldError("a placement's id must be from 0 to 2**63 - 1")
    with world.scope.within(world.scope.owner, max(floor, 0)):
        harvesting.harvest_ids(world, {room: np.array(ids, np.int64)})


def _trial(world: World, fields: dict[str, Any]) -> int:
    """So that a mistake raises at the script's line."""
    return len(_prepared(world, fields)[1])


def _listed(find: Callable[..., Found]) -> Callable[..., list[dict[str, Any]]]:
    def answer(world: World, floor: int = 0, **fields: Any) -> list[dict[str, Any]]:
        with world.scope.within(world.scope.owner, max(floor, 0)):
            found = find(world, **fields)
        if len(found) > LISTED_MAX:
            raise WorldError(
                f"{len(found):,} placements are there, and a script is given {LISTED_MAX:,} at "
                "most. Ask about a smaller area."
            )
        return [each._asdict() for each in found]

    return answer


ANSWERS = {
    "trial": _trial,
    "in_box": _listed(finding.in_box),
    "in_circle": _listed(finding.in_circle),
    "harvestable": _listed(harvesting.harvestable),
    "exhaustions": harvesting.exhaustions,
}
