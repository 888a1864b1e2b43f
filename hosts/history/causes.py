"""Taking one tick with a look at a field after each order and each system."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from tickwork.hosts.history.fields import NO_ENTITY, NO_FIELD, Watched, value_of
from tickwork.hosts.history.words import name_of, order_words
from tickwork.hosts.tracing.systems import built_in_name
from tickwork.kernel.systems import built_in
from tickwork.kernel.systems.compute.stored import has_tickets
from tickwork.kernel.systems.looking import rows_of
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.world import World
from tickwork.messages.history import Cause, Write
from tickwork.messages.orders import Order
from tickwork.messages.packages import is_engines_function

_WRITES_MAX = 32
_ENGINE = Cause("built_in", "engine")
# What is at work: an order, a routine, or one of the engine's last systems.
Actor = Order | Routine | Callable[[World], None]


def write_of(cause: Cause, old: bytes, new: bytes) -> Write:
    if NO_ENTITY in (old, new):
        return Write(cause, "spawned" if old == NO_ENTITY else "destroyed", value_of(new))
    if NO_FIELD in (old, new):
        return Write(cause, "added" if old == NO_FIELD else "removed", value_of(new))
    return Write(cause, "set", value_of(new))


class _Witness:
    def __init__(self, world: World, watched: Watched) -> None:
        self._world, self._watched = world, watched
        self._reading = watched.read(world)
        self._actors: list[Actor] = []
        # Results land before anything else of a tick.
        self._outside = Cause("built_in", "compute") if has_tickets(world) else _ENGINE
        self.writes: list[Write] = []

    def around(self, function: Any, world_at: int, actor_at: int) -> Callable[..., Any]:
        def witnessed(*arguments: Any) -> Any:
            if arguments[world_at] is not self._world or not self._world.is_stepping:
                return function(*arguments)
            self.look()
            self._actors.append(arguments[actor_at])
            try:
                result = function(*arguments)
                self.look()
                return result
            finally:
                self._actors.pop()

        return witnessed

    def look(self) -> None:
        if (rows := rows_of(self._world)).out:
            rows.store()
        if (reading := self._watched.read(self._world)) != self._reading:
            self.writes.append(write_of(self._cause(), self._reading, reading))
            self._reading = reading
        self._outside = _ENGINE

    def _cause(self) -> Cause:
        if not self._actors:
            return self._outside
        outer, inner = self._actors[0], self._actors[-1]
        if isinstance(outer, Order):
            handler = (
                inner.name
                if isinstance(inner, Routine) and not is_engines_function(inner.function)
                else ""
            )
            return Cause("order", name_of(outer), outer.by, order_words(outer), handler)
        if not isinstance(inner, Routine):
            assert not isinstance(inner, Order)
            return Cause("built_in", built_in_name(inner))
        if inner.function is built_in.built_in_systems:
            return _ENGINE
        return Cause("built_in" if is_engines_function(inner.function) else "system", inner.name)


def writes_during(step: Callable[[], None], world: World, watched: Watched) -> list[Write]:
    """The functions are wrapped only for this step, so that no other tick pays."""
    witness = _Witness(world, watched)
    # Each with the places of the world and of the actor among its arguments.
    probes: list[tuple[object, str, int, int]] = [
        (Routine, "call", 1, 0),
        (built_in, "run_step", 1, 0),
    ]
    with ExitStack() as wrapped:
        appliers = world.blueprint.appliers
        wrapped.callback(appliers.update, dict(appliers))
        appliers |= {kind: witness.around(applier, 0, 1) for kind, applier in appliers.items()}
        for owner, name, world_at, actor_at in probes:
            wrapped.callback(setattr, owner, name, function := getattr(owner, name))
            setattr(owner, name, witness.around(function, world_at, actor_at))
        step()
    witness.look()
    return witness.writes[-_WRITES_MAX:]
