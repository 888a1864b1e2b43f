"""Scatters for whoever has only orders and queries. Every game imports this, so it stays light."""

from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.systems.typed.refusing import refusing_data
from tickwork.kernel.world import World


class PlaceScatter(Order):
    """`entity` is spawned first, with its tag. `fields` are those of `tw.scatter.spawn`."""

    NAME = "tw:place_scatter"
    entity: int
    fields: dict[str, Any]


class Harvest(Order):
    """Those that are harvestable and still standing, in the scenes from `floor` up."""

    NAME = "tw:harvest"
    room: str
    ids: list[int]
    floor: int = 0


class ForgetHarvest(Order):
    NAME = "tw:forget_harvest"
    room: str | None = None


def place_scatter(world: World, order: PlaceScatter) -> None:
    from tickwork.kernel.systems.scatter import answers  # only its users pay

    with refusing_data():
        answers.place_on(world, order.entity, order.fields)


def harvest(world: World, order: Harvest) -> None:
    from tickwork.kernel.systems.scatter import answers

    with refusing_data():
        answers.harvest(world, order.room, order.ids, order.floor)


def forget_harvest(world: World, order: ForgetHarvest) -> None:
    from tickwork.kernel.systems.scatter import harvesting

    harvesting.forget(world, order.room)


HANDLERS = (place_scatter, harvest, forget_harvest)
