"""Where physics meets grids. A game with none loads no more than this."""

import numpy as np

from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.grids.held import GridPart
from tickwork.kernel.systems.grids.tile_grid import TileGrid
from tickwork.kernel.systems.physics import stored
from tickwork.kernel.world import World


def before_step(world: World) -> None:
    """A new grid collides at once, unless that would commit what the game itself has asked for."""
    is_quiet = not world.storage.pending
    if _keep_up(world, may_spawn=is_quiet) and is_quiet and world.storage.pending:
        world.storage.commit()


def before_query(world: World) -> None:
    if TileGrid.is_used and not world.read_only:
        world.settle_if_idle()
        _keep_up(world, may_spawn=not (world.is_stepping or world.storage.pending))


def after_commit(world: World) -> None:
    if getattr(world.blueprint, "physics_settings", None):
        _keep_up(world, may_spawn=True)


def _keep_up(world: World, may_spawn: bool) -> bool:
    if not (TileGrid.is_used or world.storage.matching((GridPart,))):
        return False
    from tickwork.kernel.systems.grids.colliders import keep_up

    keep_up(world, may_spawn)
    return True


def as_whole(world: World, contacts: np.ndarray) -> np.ndarray:
    """With each chunk's collider as its group's first, so that no contact ends at a seam."""
    tables, registry = world.storage.matching((GridPart,)), world.storage.registry
    if not (tables and len(contacts)):
        return contacts
    contacts, ids = contacts.copy(), stored.colliders_of(contacts)[0]
    slots = np.minimum(ids & SLOT_MASK, registry.slot_count - 1)
    places = registry.place.data[slots] * (registry.generation.data[slots] == ids >> 32)
    for table in tables:
        if (here := places == table.number).any():
            names, group, chunk = (
                table.columns[f"GridPart.{key}"].data[: table.count]
                for key in ("grid", "group", "chunk")
            )
            rows = registry.row.data[slots[here]]
            for first in np.flatnonzero(chunk == 0).tolist():
                is_its = (group[rows] == group[first]) & (names[rows] == names[first])
                at, slot = np.flatnonzero(here)[is_its], int(table.slots.data[first])
                rest = contacts["key"][at] & (1 << stored.A_SHIFT) - 1
                contacts["key"][at] = rest | slot + 1 << stored.A_SHIFT
                contacts["generation_a"][at] = registry.generation.data[slot]
    return contacts
