"""Scenes whose code runs between ticks, in a script, and so follows the stack from outside.

A script is told afterwards of all but its scene's end, which it must meet while the scene's
entities are still there. So it asks what is about to end, and a change that it could not foresee
waits a tick for it.
"""

from dataclasses import dataclass, field
from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.systems.scenes.stack import SceneEntry, SceneStack, stack_of
from tickwork.kernel.world import World


@dataclass
class ScriptedEntry(SceneEntry):
    began_at: int = 0
    # Whether its script has something to do before it ends.
    holds_end: bool = False
    # Each `cover` and `uncover` of the last tick: the tick, the moment and its arguments.
    calls: list[list[Any]] = field(default_factory=list)


class HoldSceneEnd(Order):
    NAME = "tw:hold_scene_end"
    number: int
    holds: bool


class CancelSceneTimer(Order):
    """As `CancelTimer`, but it spares other scenes' timers of that name."""

    NAME = "tw:cancel_scene_timer"
    name: str


def ending(stack: SceneStack) -> list[SceneEntry]:
    """The entries that the waiting changes end, from the top."""
    names, lowest = [entry.name for entry in stack.entries], len(stack.entries)
    for change in stack.changes:
        if (level := change.ends_from(names)) < len(names):
            del names[level:]
            lowest = min(lowest, level)
        if change.action != "pop" and change.scene not in names:
            names.append(change.scene)
    return stack.entries[lowest:][::-1]


def is_held(stack: SceneStack) -> bool:
    return any(isinstance(entry, ScriptedEntry) and entry.holds_end for entry in ending(stack))


def _hold_end(world: World, order: HoldSceneEnd) -> None:
    world.scope.revision += 1
    for entry in stack_of(world).entries:
        if isinstance(entry, ScriptedEntry) and entry.number == order.number:
            entry.holds_end = order.holds


def _cancel_timer(world: World, order: CancelSceneTimer) -> None:
    world.timers.cancel(order.name, world.scope.owner)


HANDLERS = (_hold_end, _cancel_timer)
