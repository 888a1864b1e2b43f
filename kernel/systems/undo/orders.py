"""Undo for whoever has only orders and queries.

A script's own tables are not states, so it gives what it wants back as a step's `note`.
"""

from typing import Any

from tickwork.kernel.declared import Order
from tickwork.kernel.errors import Refusal
from tickwork.kernel.plain import from_plain
from tickwork.kernel.systems.typed.refusing import refusing_data
from tickwork.kernel.systems.undo.history import Undo
from tickwork.kernel.systems.undo.stacks import FUTURE, PAST
from tickwork.kernel.world import World

__all__ = ["ClearSteps", "MarkStep", "RedoStep", "UndoStep"]

# Each has the history's `name`, and the `note` of the step that was returned to.
UNDONE, REDONE = "tw:undone", "tw:redone"


class MarkStep(Order):
    """`Undo.mark` as an order, for the history called `name`."""

    NAME = "tw:mark_step"
    parts: tuple[str, ...] = ()
    note: Any = None
    name: str = "main"
    steps_max: int = 10_000


class UndoStep(Order):
    """`note` is of the present, which a redo gives back."""

    NAME = "tw:undo"
    note: Any = None
    name: str = "main"


class RedoStep(Order):
    """`note` is of the present, which an undo gives back."""

    NAME = "tw:redo"
    note: Any = None
    name: str = "main"


class ClearSteps(Order):
    """`Undo.clear` as an order."""

    NAME = "tw:clear_steps"
    name: str = "main"


def mark_step(world: World, order: MarkStep) -> None:
    with refusing_data():
        Undo(*order.parts, name=order.name, steps_max=order.steps_max).mark(world, order.note)


def undo_step(world: World, order: UndoStep) -> Any:
    return _move(world, order, PAST)


def redo_step(world: World, order: RedoStep) -> Any:
    return _move(world, order, FUTURE)


def clear_steps(world: World, order: ClearSteps) -> None:
    with refusing_data():
        Undo(name=order.name).clear(world)


HANDLERS = (mark_step, undo_step, redo_step, clear_steps)


def read_steps(world: World, name: str) -> dict[str, int]:
    """The answer to `ReadSteps`."""
    history = Undo(name=name)
    return {"undo": history.depth(world), "redo": history.redo_depth(world)}


def _move(world: World, order: UndoStep | RedoStep, side: int) -> Any:
    """Returns the step's note in a list, so that a script's draft can have it at once."""
    with refusing_data():
        has_moved, note = Undo(name=order.name).move(world, side, order.note)
    if not has_moved:
        raise Refusal(f"there is nothing to {'undo' if side == PAST else 'redo'}")
    world.emit(UNDONE if side == PAST else REDONE, name=order.name, note=from_plain(note, world))
    return [note]
