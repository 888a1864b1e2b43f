"""A layer of a map as a grid that can be edited."""

from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import DEAD
from tickwork.kernel.systems.grids.held import grids_in
from tickwork.kernel.systems.grids.legend import NO_LEGEND, Legend
from tickwork.kernel.systems.grids.pictures import authored_of
from tickwork.kernel.systems.grids.tile_grid import Point, Source, TileGrid
from tickwork.kernel.systems.physics.map_parts import MapPart
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest


def from_map(
    world: World,
    map: str,
    layer: str,
    level: str = "",
    *,
    at: Point = (0, 0),
    solid: bool | None = None,
    legend: Legend = NO_LEGEND,
) -> TileGrid:
    """In a state, it takes that layer's place in a `TileMap` at `at`, and in `spawn_map`.

    It collides as the layer would in `spawn_map`: with `solid`, as if `layers` named it, or never.
    """
    from tickwork.kernel.systems.grids.authored import grid_of  # the readers are slow to import

    source = Source(str(map), str(level), str(layer), None if solid is None else bool(solid))
    grid = grid_of(world, source, at)
    grid.legend = legend
    _refuse_stale_colliders(world, grid, source)
    return grid


def value_of(world: World, grid: TileGrid, name: str) -> int:
    """In a grid from a map, that of an IntGrid value, a tile's class, or "tileset#id"."""
    if (source := authored_of(world, grid)) is None:
        raise WorldError(f"{grid!r} is not from a map, so its values have no names")
    if name not in (names := source.names):
        raise WorldError(f"the map has no tile or value {name[:200]!r}. {suggest(name, names)}")
    return names[name]


def layers_taken(world: World, map: str, level_id: str) -> set[int]:
    """The numbers of those that the world's grids have taken the place of."""
    sources = (authored_of(world, grid) for grid in grids_in(world).values())
    taken = (source.replaced for source in sources if source)
    return {each.number for each in taken if (each.map, each.level) == (map, level_id)}


def _refuse_stale_colliders(world: World, grid: TileGrid, source: Source) -> None:
    """A map's layers are merged into its colliders, and cannot be taken out again."""
    found = authored_of(world, grid)
    if found is None or world.blueprint.met.get("MapPart") is not MapPart or not found.stamps:
        return
    if found.number in layers_taken(world, source.map, found.level.id):
        return
    registry, names = world.storage.registry, ("", found.level.name, found.level.id)
    levels = names[found.level.id != _first_level_id(world, source.map) :]
    # Those that were spawned on this tick count too.
    for table in (table for table in world.storage.tables if MapPart in table.components):
        maps, level = (
            table.columns[f"MapPart.{key}"].data[: table.count] for key in ("map", "level")
        )
        for row in (maps == source.map).nonzero()[0].tolist():
            if level[row] in levels and registry.generation.data[table.slots.data[row]] < DEAD:
                raise WorldError(
                    f"the map {source.map!r} has its colliders already, so its layer "
                    f"{source.layer!r} would stay solid. Put the grid in a state before spawn_map."
                )


def _first_level_id(world: World, map: str) -> str:
    from tickwork.kernel.systems.physics.maps import level_of

    return level_of(world, map, "")[1].id
