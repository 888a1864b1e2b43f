"""Changing a world between ticks by the ordinary orders, so that it shows with no tick of play."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.editing.subject import Refused
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.ordering import apply_orders
from tickwork.kernel.systems.family import components as family
from tickwork.kernel.systems.spatial import carrying
from tickwork.kernel.systems.spatial.bodies import Mount
from tickwork.kernel.world import World
from tickwork.messages.orders import AddComponent, Fields, Order, RemoveComponent, SetFields

Components = dict[str, Fields]


def differences(entity: int, before: Components, after: Components) -> Iterator[Order]:
    """They leave alone what is the same in both, which play may have changed since."""
    for name in sorted(before.keys() - after.keys()):
        yield RemoveComponent(entity, name)
    for name, fields in after.items():
        if name not in before:
            yield AddComponent(entity, name, fields)
        elif changed := {f: v for f, v in fields.items() if differs(before[name].get(f, ...), v)}:
            yield SetFields(entity, name, changed)


def differs(a: Any, b: Any) -> bool:
    """By their spelling, since -0.0 equals 0.0 and NaN nothing."""
    return a is not b and repr(a) != repr(b)


def give(world: World, orders: list[Order]) -> list[int]:
    """Returns the entity that each spawned."""
    outcomes = apply_orders(world, orders, ())
    for outcome in outcomes:
        if outcome.refused:
            raise Refused(outcome.refused)
    world.storage.commit()
    return [outcome.entity for outcome in outcomes]


def place_children(world: World) -> None:
    """As a tick's end would."""
    if world.storage.matching((family.Child,)):
        family.step(world)
    if world.storage.matching((Mount,)):
        carrying.step(world)


@contextmanager
def jumping(session: Session) -> Iterator[World]:
    """Change the world in the block. It is put back, and then jumps to the result, if any."""
    world = session.simulation.world
    with games_code(), world.preview():
        yield world
        place_children(world)
        edited = world.snapshot()
    session.restore(edited, "edit")
    session.lockstep.held = True
