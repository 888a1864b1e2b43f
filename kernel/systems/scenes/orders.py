"""The orders that do what `tw.scenes` does, for menus, scripts and tests."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import field
from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.systems.scenes import asking, owning
from tickwork.kernel.systems.scenes.stack import SceneChange
from tickwork.kernel.systems.scenes.transitions import SceneTransition
from tickwork.kernel.world import World


class _Naming(Order):
    def __post_init__(self) -> None:
        """A `tw.Scene` will do for its name."""
        for key in {"scene", "to"} & vars(self).keys():
            vars(self)[key] = getattr(vars(self)[key], "name", vars(self)[key])


class Push(_Naming):
    NAME = "tw:push_scene"
    scene: str
    args: dict[str, Any] = field(default_factory=dict)
    transition: SceneTransition | None = None
    freeze: bool | None = None
    opaque: bool | None = None


class Switch(_Naming):
    NAME = "tw:switch_scene"
    scene: str
    args: dict[str, Any] = field(default_factory=dict)
    transition: SceneTransition | None = None
    clear: bool = False


class Pop(_Naming):
    NAME = "tw:pop_scene"
    to: str | None = None
    args: dict[str, Any] = field(default_factory=dict)
    transition: SceneTransition | None = None


class Give(_Naming):
    NAME = "tw:give_to_scene"
    entity: Entity
    scene: str | None = None


class ActAs(_Naming):
    """This tick's later orders come from that scene, or with None from the game."""

    NAME = "tw:act_as_scene"
    scene: str | None = None


def _push(world: World, order: Push) -> None:
    with _refusing():
        options = order.transition, order.freeze, order.opaque
        _ask(world, asking.to_begin(world, "push", order.scene, order.args, *options))


def _switch(world: World, order: Switch) -> None:
    with _refusing():
        action = "clear" if order.clear else "switch"
        _ask(world, asking.to_begin(world, action, order.scene, order.args, order.transition))


def _pop(world: World, order: Pop) -> None:
    with _refusing():
        _ask(world, asking.to_pop(world, order.to, order.args, order.transition))


def _give(order: Give) -> None:
    with _refusing():
        owning.give(order.entity, order.scene)


def _act_as(world: World, order: ActAs) -> None:
    with _refusing():
        world.scope.owner = owning.level_of(world, order.scene)


def _ask(world: World, change: SceneChange) -> None:
    if reason := asking.ask(world, change):
        raise WorldError(reason)


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except WorldError as error:
        raise Refusal(str(error)) from None


HANDLERS = (_push, _switch, _pop, _give, _act_as)
