"""What a script asks about the stack."""

import copy
from typing import Any

from tickwork.kernel.plain import unpack
from tickwork.kernel.systems.scenes import asking, hearing, orders
from tickwork.kernel.systems.scenes.changing import advance_transition, must_wait
from tickwork.kernel.systems.scenes.scripted import ending
from tickwork.kernel.systems.scenes.stack import stack_of
from tickwork.kernel.systems.typed.converting import order_from
from tickwork.kernel.world import World
from tickwork.messages.orders import SOUND_EVENT

_KINDS = {kind.NAME: kind for kind in (orders.Push, orders.Switch, orders.Pop)}


def _foresee(world: World, asked: list[dict[str, Any]]) -> dict[str, Any]:
    """Were these orders given on the next tick: why the last is refused, and which visits end."""
    stack, refused = copy.deepcopy(stack_of(world)), ""
    for each in asked:
        order: Any = order_from(each.get("fields", {}), _KINDS[each["name"]], world)
        with world.scope.within(each["level"], world.scope.floor):
            refused = asking.add(world, stack, order.change(world))
    advance_transition(stack)
    lands = stack.changes and not must_wait(stack)
    return {"refused": refused, "ending": [e.number for e in ending(stack)] if lands else []}


def _heard(world: World, level: int) -> list[Any]:
    """The last tick's events for a scene that began or thawed in it, after those that waited."""
    entry = stack_of(world).entries[level]
    waited = unpack(entry.unread) if entry.unread and entry.thawed_at == world.tick else []
    last = hearing.events_of(world).published()
    events = [each[2:] for each in waited]
    events += [[each.name, each.data] for each in last if each.sequence >= entry.hears_from]
    return [each for each in events if each[0] != SOUND_EVENT]


ANSWERS = {"foresee": _foresee, "heard": _heard}
