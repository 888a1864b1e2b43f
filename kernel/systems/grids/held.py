"""Which grids a world has, and what it calls them."""

from typing import NamedTuple

from tickwork.kernel.component import Component, State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import u32
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

GRIDS_MAX = 1024
_NAME_LENGTH_MAX = 200


class NamedGrids(State):
    """Those of orders and scripts. A world has this state only once it has had such a grid."""

    grids: dict[str, TileGrid] = {}
    # For each, the number of the visit to the scene that put it. The game's is 0.
    visits: dict[str, int] = {}


# No class of a game's can have this name.
NamedGrids.__name__ = "tw:grids"


class GridPart(Component):
    """On the colliders that the engine keeps for the grid of this name."""

    NEEDS = "physics"

    grid: str
    # Tiles with the same collider options are a group, which has a collider for each chunk.
    group: u32 = 0
    chunk: u32 = 0


class Held(NamedTuple):
    grid: TileGrid
    # The place on the stack of the scene that it belongs to. The game's is 0.
    level: int


def held_in(world: World) -> dict[str, Held]:
    """A state's field is called "State.field". A grid that is held twice has its first name."""
    found: dict[str, Held] = {}
    for kind, state in world.states.objects.items() if TileGrid.is_used else ():
        if kind is NamedGrids:
            visits = _visits(world)
            for name, grid in state.grids.items():
                if (visit := state.visits.get(name, 0)) in visits:
                    found[name] = Held(grid, visits.index(visit))
        for name, value in vars(state).items():
            if type(value) is TileGrid and (level := _level_of(world, kind)) is not None:
                found[f"{kind.__name__}.{name}"] = Held(value, level)
    if len(found) < 2:
        return found
    firsts = {id(found[name].grid): name for name in sorted(found, reverse=True)}
    return {name: found[name] for name in sorted(firsts.values())}


def grids_in(world: World) -> dict[str, TileGrid]:
    return {name: grid for name, (grid, _) in held_in(world).items()}


def _visits(world: World) -> list[int]:
    """By level."""
    if world.blueprint.conductor is None:
        return [0]
    from tickwork.kernel.systems.scenes.stack import stack_of

    return [entry.number for entry in stack_of(world).entries]


def _level_of(world: World, state: type[State]) -> int | None:
    """None for the state of a scene that is not on the stack."""
    scenes = getattr(world.blueprint.conductor, "scenes", {})
    owners = [name for name, scene in scenes.items() if state in scene.states]
    levels = [world.scope.levels[name] for name in owners if name in world.scope.levels]
    return max(levels, default=None if owners else 0)


def get(world: World, name: str) -> TileGrid:
    """One that was `put`, or the field "State.field"."""
    grid, world.states.touched = look(world, name), True
    return grid


def look(world: World, name: str) -> TileGrid:
    """As `get`, for reading only."""
    grids = grids_in(world)
    if name not in grids:
        raise WorldError(f"there is no grid {name[:200]!r}. {suggest(name[:200], grids)}")
    return grids[name]


def names(world: World) -> list[str]:
    """The names of the world's grids."""
    return list(grids_in(world))


def put(world: World, name: str, grid: TileGrid) -> TileGrid:
    """Keep a grid in the world with no state of your own, in place of any of that name.

    Like an entity, it belongs to the calling scene, and goes when that ends.
    """
    world.check_writable("put a grid")
    if type(name) is not str or not 0 < len(name) <= _NAME_LENGTH_MAX or "." in name:
        raise WorldError(f"a grid's name has 1 to {_NAME_LENGTH_MAX} characters and no dot")
    if type(grid) is not TileGrid:
        raise WorldError(f"only a tw.TileGrid can be put in the world, not {grid!r}")
    named, visits = world[NamedGrids], _visits(world)
    for ended in [each for each, visit in named.visits.items() if visit not in visits]:
        remove(world, ended)
    if name not in named.grids and len(named.grids) >= GRIDS_MAX:
        raise WorldError(f"a world may have {GRIDS_MAX:,} named grids. Remove one.")
    named.grids[name], named.visits[name] = grid, visits[world.scope.owner]
    return grid


def remove(world: World, name: str) -> None:
    """Take away one that was `put`, if it is there."""
    world.check_writable("remove a grid")
    if NamedGrids in world.states.objects:
        world[NamedGrids].grids.pop(name, None)
        world[NamedGrids].visits.pop(name, None)
