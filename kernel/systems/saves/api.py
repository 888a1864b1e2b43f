"""`tw.saves`: saving and loading from a game's own code.

Each happens as the tick ends, in live play only, and the next tick has the event that tells of it.
"""

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.saves.orders import (
    LOAD_ASKED,
    QUICK_SLOT,
    SAVE_ASKED,
    Loaded,
    LoadFailed,
    Saved,
    SaveFailed,
    slot_named,
)
from tickwork.kernel.systems.saves.orders import SaveSlots as Slots
from tickwork.kernel.world import World

__all__ = ["LoadFailed", "Loaded", "SaveFailed", "Saved", "Slots", "exists", "load", "save"]


def save(world: World, slot: str = QUICK_SLOT) -> None:
    """Ask the host to save the world in a slot. `Saved` or `SaveFailed` follows."""
    world.emit(SAVE_ASKED, slot=slot_named(slot))


def load(world: World, slot: str = QUICK_SLOT) -> None:
    """It follows the tick's saves. Of several loads in a tick, the last counts."""
    world.emit(LOAD_ASKED, slot=slot_named(slot))


def exists(world: World, slot: str = QUICK_SLOT) -> bool:
    """Whether a slot holds a save. The game must declare `Slots`."""
    if world.blueprint.types.get(Slots.__name__) is not Slots:
        raise WorldError("the game is not told of its slots. Call game.declare(tw.saves.Slots).")
    return slot_named(slot) in world[Slots].names
