"""What a script asks about the match."""

from dataclasses import asdict
from typing import Any

from tickwork.kernel.systems.net import api
from tickwork.kernel.world import World


def _roster(world: World) -> dict[str, Any]:
    seats, result = [asdict(seat) for seat in api.seats(world)], api.result(world)
    return {"online": api.is_online(world), "seats": seats, "result": result and asdict(result)}


ANSWERS = {"roster": _roster, "name": api.name}
