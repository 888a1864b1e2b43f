"""`tw.scenes`: changing scenes, and asking about them.

A change lands as the tick ends. Each call returns False if it will not happen, as when the scene
is already there or a transition is under way.
"""

import copy
from typing import Any

from tickwork.kernel.systems.scenes import asking
from tickwork.kernel.systems.scenes.code import SceneLike
from tickwork.kernel.systems.scenes.conductor import conductor_of
from tickwork.kernel.systems.scenes.orders import ActAs, Give, Pop, Push, Switch
from tickwork.kernel.systems.scenes.owning import acting_as, give, keep, owner, seeing_all
from tickwork.kernel.systems.scenes.stack import stack_of
from tickwork.kernel.systems.scenes.transitions import SceneTransition as Transition
from tickwork.kernel.systems.scenes.transitions import fade, transition, wipe
from tickwork.kernel.world import World
from tickwork.messages.game import TICKS_PER_SECOND

__all__ = [
    "ActAs", "Give", "Pop", "Push", "Switch", "Transition", "acting_as", "arguments", "current",
    "fade", "give", "in_transition", "is_running", "keep", "owner", "pop", "push", "seeing_all",
    "stack", "switch", "time", "transition", "wipe",
]  # fmt: skip


def push(
    world: World,
    scene: SceneLike,
    /,
    *,
    transition: Transition | None = None,
    freeze: bool | None = None,
    opaque: bool | None = None,
    **args: Any,
) -> bool:
    """Begin a scene on top of the others. `freeze` and `opaque` overrule the scene's own."""
    change = asking.to_begin(world, "push", scene, args, transition, freeze, opaque)
    return not asking.ask(world, change)


def switch(
    world: World,
    scene: SceneLike,
    /,
    *,
    transition: Transition | None = None,
    clear: bool = False,
    **args: Any,
) -> bool:
    """End the calling scene and those on it, or with `clear` every scene, and begin this one."""
    change = asking.to_begin(world, "clear" if clear else "switch", scene, args, transition)
    return not asking.ask(world, change)


def pop(
    world: World,
    /,
    *,
    to: SceneLike | None = None,
    transition: Transition | None = None,
    **args: Any,
) -> bool:
    """End the calling scene and those on it, or all that are on `to`. `args` go to `uncover`."""
    return not asking.ask(world, asking.to_pop(world, to, args, transition))


def current(world: World) -> str | None:
    """The name of the scene on top."""
    return stack_of(world).entries[-1].name or None


def stack(world: World) -> list[str]:
    """The scenes' names, from the bottom."""
    return [entry.name for entry in stack_of(world).entries[1:]]


def is_running(world: World, scene: SceneLike) -> bool:
    """Whether it is on the stack, and not frozen."""
    return world.scope.levels.get(conductor_of(world).find(scene).name, -1) >= world.scope.running


def in_transition(world: World) -> bool:
    """Whether a fade or a wipe is under way."""
    return stack_of(world).transition is not None


def arguments(world: World) -> dict[str, Any]:
    """A copy of those that the calling scene was given, as plain data."""
    return copy.deepcopy(stack_of(world).entries[world.scope.owner].args)


def time(world: World) -> float:
    """As `world.time`, but it stands still while the calling scene is frozen."""
    entry = stack_of(world).entries[world.scope.owner]
    tick = world.tick if entry.frozen_at is None else entry.frozen_at
    return (tick - entry.lost_ticks) / TICKS_PER_SECOND
