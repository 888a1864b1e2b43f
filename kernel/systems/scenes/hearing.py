"""Which events a scene reads: none from before it began, and none from while it was frozen.

Those of the tick on which it froze are put by, for the systems that had not yet read them.
"""

from tickwork.kernel.events import BEFORE_SYSTEMS, Events
from tickwork.kernel.plain import pack, unpack
from tickwork.kernel.systems.scenes.stack import SceneEntry
from tickwork.kernel.world import World
from tickwork.messages.orders import Event


def events_of(world: World) -> Events:
    events = world.records["events"]
    assert isinstance(events, Events)
    return events


def put_by(world: World, entry: SceneEntry) -> None:
    """With each sender's name, as its place may be another after a reload."""
    names = _system_names(world)
    unread = unpack(entry.unread) if entry.unread and entry.thawed_at == world.tick else []
    unread += [
        (at, "" if at == BEFORE_SYSTEMS else names[at], event.name, event.data)
        for at, event in events_of(world).coming
        if event.sequence >= entry.hears_from
    ]
    entry.unread = pack(unread) if unread else b""


def heard(world: World, entry: SceneEntry, name: str, place: int, told: list[Event]) -> list[Event]:
    if told:
        told = [event for event in told if event.sequence >= entry.hears_from]
    since = world.tick - entry.thawed_at
    if not entry.unread or entry.frozen_at is not None or since > 1:
        return told
    # The tick that froze it is taken up where it broke off, and the next reads the rest.
    names = _system_names(world)
    owed = [
        Event(name, data, entry.thawed_at, 0)
        for at, sender, called, data in unpack(entry.unread)
        if called == name and (_place_now(names, at, sender) >= place) == bool(since)
    ]
    return owed + told


def _system_names(world: World) -> list[str]:
    return [system.name for system in world.blueprint.systems()]


def _place_now(names: list[str], place: int, sender: str) -> int:
    if place == BEFORE_SYSTEMS or names[place : place + 1] == [sender]:
        return place
    return names.index(sender) if sender in names else place
