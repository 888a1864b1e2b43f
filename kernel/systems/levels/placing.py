"""A level's place among the scenes. In a game with none, everything is the game's."""

from collections.abc import Sequence
from typing import Any

from tickwork.kernel.world import World


def _entries(world: World) -> Sequence[Any]:
    if world.blueprint.conductor is None:
        return ()
    from tickwork.kernel.systems.scenes.stack import stack_of  # only a game with scenes pays

    return stack_of(world).entries


def calling_visit(world: World) -> int:
    entries = _entries(world)
    return int(entries[min(world.scope.owner, len(entries) - 1)].number) if entries else 0


def place_of(world: World, visit: int) -> int:
    """Where that visit is on the stack. The game's is 0, as is one that a migration dropped."""
    return next((n for n, entry in enumerate(_entries(world)) if entry.number == visit), 0)


def places_within(world: World, visit: int) -> set[int]:
    """Those whose new entities are the level's: all but other scenes that were pushed."""
    unpushed = {n for n, entry in enumerate(_entries(world)) if not entry.pushed}
    return {0, place_of(world, visit), *unpushed}
