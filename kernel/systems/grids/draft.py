"""The grids and histories of a world as they will be after a script's orders of this tick.

The orders' own handlers are run on a scratch world that has the same states and no entities, so a
script reads its own writes and the real world does not change.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from tickwork.kernel.errors import Refusal, WorldError
from tickwork.kernel.plain import unpack
from tickwork.kernel.stores import Store
from tickwork.kernel.systems.grids import orders as grid_orders
from tickwork.kernel.systems.typed.converting import order_from
from tickwork.kernel.systems.undo import orders as undo_orders
from tickwork.kernel.systems.undo.stacks import PREFIX
from tickwork.kernel.world import World

_HANDLERS = {
    handler.__annotations__["order"].NAME: handler
    for handler in (*grid_orders.HANDLERS, *undo_orders.HANDLERS)
}


class Draft:
    def __init__(self, world: World) -> None:
        self.world = World(world.blueprint, world.seed, start=False)
        self._no_events = self.world.records["events"].save()
        self._begun, self.count = (-1, 0), 0

    def catch_up(self, world: World, known: int, edits: Sequence[bytes]) -> None:
        """`known` is how many of this tick's orders it was given before."""
        if not known:
            self._begin(world)
        elif (self._begun, self.count) != ((world.tick, world.restores), known):
            raise WorldError("the earlier edits of this tick are not known. Send them all.")
        for edit in edits:
            with suppress(Refusal):  # as the world will refuse it
                self.apply(edit)
        self.count = known + len(edits)

    def apply(self, edit: bytes) -> Any:
        """`edit` is the msgpack of an order's name and fields."""
        name, fields = unpack(edit)
        handler: Any = _HANDLERS[name]
        order = order_from(fields or {}, handler.__annotations__["order"], self.world)
        return handler(self.world, order)

    def _begin(self, world: World) -> None:
        scratch, was_touched = self.world, world.states.touched
        scratch.states.load(world.states.save())
        world.states.touched = was_touched
        scratch.records["events"].load(self._no_events)
        for name in {*scratch.stores, *(name for name in world.stores if name.startswith(PREFIX))}:
            scratch.stores.setdefault(name, Store()).restore(
                world.stores.get(name, Store()).frozen()
            )
        if conductor := world.blueprint.conductor:
            conductor.rest(scratch)
        self._begun = world.tick, world.restores


_DRAFTS: WeakKeyDictionary[World, Draft] = WeakKeyDictionary()


def draft_of(world: World, known: int, edits: Sequence[bytes]) -> Draft:
    if world not in _DRAFTS:
        _DRAFTS[world] = Draft(world)
    _DRAFTS[world].catch_up(world, known, edits)
    return _DRAFTS[world]


def drafted(answer: Callable[..., Any]) -> Callable[..., Any]:
    """The same answer, about the world after the `edits` that a question may bring."""

    def ask(world: World, known: int = 0, edits: Sequence[bytes] = (), **fields: Any) -> Any:
        return answer(draft_of(world, known, edits).world if known or edits else world, **fields)

    return ask
