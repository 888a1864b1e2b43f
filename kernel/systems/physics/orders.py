"""The order that gives a map its colliders. Its handler loads the readers when first called."""

from dataclasses import field
from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.systems.typed.refusing import refusing
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError


class SpawnMap(Order):
    NAME = "tw:spawn_map"

    map: str
    level: str = ""
    at: tuple[float, float] = (0.0, 0.0)
    layers: list[str] | None = None
    # The IntGrid values that are solid, and the options of those that have their own.
    values: list[int | str] | None = None
    value_options: list[tuple[int | str, dict[str, Any]]] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)


def spawn_map(world: World, order: SpawnMap) -> None:
    from tickwork.kernel.systems.physics import maps
    from tickwork.kernel.systems.physics.system import settings_of

    own = dict(order.value_options)
    values = None if order.values is None else {each: own.get(each, {}) for each in order.values}
    chosen: dict[str, Any] = {"at": order.at, "layers": order.layers, "values": values}
    with refusing(ContentError, TypeError):
        settings_of(world)
        maps.spawn_map(world, order.map, order.level, **chosen, **order.options)


HANDLERS = (spawn_map,)
