"""What scatters keep in a world. Every game imports this, so it stays light."""

from collections.abc import Mapping

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, Name, f32, u32
from tickwork.kernel.world import World

# Under each scatter's entity id: its head, and its placements.
HEADS, PLACEMENTS = "tw:scatters", "tw:placements"
# These two are followed by a room's name.
TOMBSTONES, REGROWTH = "tw:tombstones/", "tw:regrowth/"


class Scattered(Component):
    """The tag of a scatter. Its placements go with the entity."""


class PlacementOutline(Component):
    """A rim `width` metres wide around a placement's model, while it stands with that ordinal."""

    room: Name
    placement: int
    ordinal: u32 = 0
    color: Color = "white"
    width: f32 = 0.02


def tables_of(world: World, store: str) -> Mapping[int, bytes]:
    """An empty store is no part of the state, so a restored world may lack it."""
    return world.stores[store].tables if store in world.stores else {}


def after_commit(world: World) -> None:
    if tables_of(world, HEADS):
        from tickwork.kernel.systems.scatter.tending import tend  # only its users pay

        tend(world)


COMPONENTS = (Scattered, PlacementOutline)
