"""The orders that do what `tw.scenes` does, for menus, scripts and tests."""

from dataclasses import field
from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.scenes import asking, owning
from tickwork.kernel.systems.scenes.stack import SceneChange
from tickwork.kernel.systems.scenes.transitions import SceneTransition
from tickwork.kernel.systems.typed.refusing import refusing
from tickwork.kernel.world import World


class _Naming(Order):
    def __post_init__(self) -> None:
        """A `tw.Scene` will do for its name."""
        for key in {"scene", "to"} & vars(self).keys():
            vars(self)[key] = getattr(vars(self)[key], "name", vars(self)[key])


class Push(_Naming):
    """`tw.scenes.push` as an order."""

    NAME = "tw:push_scene"
    scene: str
    args: dict[str, Any] = field(default_factory=dict)
    transition: SceneTransition | None = None
    freeze: bool | None = None
    opaque: bool | None = None

    def change(self, world: World) -> SceneChange:
        options = self.transition, self.freeze, self.opaque
        return asking.to_begin(world, "push", self.scene, self.args, *options)


class Switch(_Naming):
    """`tw.scenes.switch` as an order."""

    NAME = "tw:switch_scene"
    scene: str
    args: dict[str, Any] = field(default_factory=dict)
    transition: SceneTransition | None = None
    clear: bool = False

    def change(self, world: World) -> SceneChange:
        action = "clear" if self.clear else "switch"
        return asking.to_begin(world, action, self.scene, self.args, self.transition)


class Pop(_Naming):
    """`tw.scenes.pop` as an order."""

    NAME = "tw:pop_scene"
    to: str | None = None
    args: dict[str, Any] = field(default_factory=dict)
    transition: SceneTransition | None = None

    def change(self, world: World) -> SceneChange:
        return asking.to_pop(world, self.to, self.args, self.transition)


class Give(_Naming):
    """`tw.scenes.give` as an order."""

    NAME = "tw:give_to_scene"
    entity: Entity
    scene: str | None = None


class ActAs(_Naming):
    """This tick's later orders come from that scene, or with None from the game."""

    NAME = "tw:act_as_scene"
    scene: str | None = None


def _push(world: World, order: Push) -> None:
    _ask(world, order)


def _switch(world: World, order: Switch) -> None:
    _ask(world, order)


def _pop(world: World, order: Pop) -> None:
    _ask(world, order)


def _give(order: Give) -> None:
    with refusing():
        owning.give(order.entity, order.scene)


def _act_as(world: World, order: ActAs) -> None:
    with refusing():
        world.scope.owner = owning.level_of(world, order.scene)


def _ask(world: World, order: Push | Switch | Pop) -> None:
    with refusing():
        if reason := asking.ask(world, order.change(world)):
            raise WorldError(reason)


HANDLERS = (_push, _switch, _pop, _give, _act_as)
