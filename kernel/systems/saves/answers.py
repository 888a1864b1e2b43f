"""What a script asks about saves."""

from typing import Any

from tickwork.kernel.systems.extraction import read_state
from tickwork.kernel.systems.saves.orders import SaveSlots, slot_named
from tickwork.kernel.world import World


def _slot(world: World, name: str) -> dict[str, Any]:
    slot = slot_named(name)
    return {"name": slot, "exists": slot in read_state(world, SaveSlots)["names"]}


ANSWERS = {"slot": _slot}
