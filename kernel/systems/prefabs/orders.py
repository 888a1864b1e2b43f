"""The orders that spawn prefabs and change families. A handler loads its code when first called."""

from dataclasses import field
from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.typed.refusing import refusing
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError


class SpawnPrefab(Order):
    NAME = "tw:spawn"

    prefab: str
    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0
    fields: dict[str, Any] = field(default_factory=dict)
    name: str = ""
    parent: Entity | None = None


class SpawnObjects(Order):
    NAME = "tw:spawn_objects"

    map: str
    level: str = ""
    at: tuple[float, float] = (0.0, 0.0)
    layers: list[str] | None = None
    classes: dict[str, str | None] = field(default_factory=dict)
    strict: bool = True


class Attach(Order):
    NAME = "tw:attach"

    child: Entity
    parent: Entity
    at: tuple[float, float] | None = None
    upright: bool = False
    loose: bool = False


class Detach(Order):
    """With `children`, it is the entity's children that are let go."""

    NAME = "tw:detach"

    entity: Entity
    children: bool = False


def spawn_prefab(world: World, order: SpawnPrefab) -> Entity:
    from tickwork.kernel.systems.prefabs.prefab import Prefab

    with refusing(ContentError):
        given = dict(vars(order))
        return Prefab(given.pop("prefab")).spawn(world, **given)


def spawn_objects(world: World, order: SpawnObjects) -> None:
    from tickwork.kernel.systems.prefabs import objects

    with refusing(ContentError):
        objects.spawn_objects(world, **vars(order))


def attach(order: Attach) -> None:
    from tickwork.kernel.systems.family import api

    with refusing(ContentError):
        api.attach(**vars(order))


def detach(order: Detach) -> None:
    from tickwork.kernel.systems.family import api

    with refusing(ContentError):
        api.detach(api.children(order.entity) if order.children else order.entity)


HANDLERS = (spawn_prefab, spawn_objects, attach, detach)
