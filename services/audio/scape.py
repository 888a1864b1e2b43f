"""The world's loops and bus volumes, as of each tick on which they changed.

A frame's columns show only its last tick. Its events say what each change replaced, so undoing
them gives the ticks that were skipped.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from msgspec import Struct

from tickwork.messages.mirror import Mirror
from tickwork.messages.notices import Notices
from tickwork.messages.orders import Event, Ref
from tickwork.messages.protocol import Changes, Preferences
from tickwork.services.audio.cues import Bus, Gain, Loop, Name, checked

VIEWS = {
    "SoundLoop": [f"SoundLoop.{name}" for name in Loop.__struct_fields__],
    "SoundBus": ["SoundBus"],
}
# The user's own volumes ride along as two more buses.
_USERS_MUSIC, _USERS_EFFECTS = "tw:music", "tw:effects"


class Scape(Struct):
    loops: dict[int, Loop] = {}
    buses: dict[str, float] = {}

    def volume(self, bus: str) -> float:
        own = 1.0 if bus == "master" else self.buses.get(bus, 1.0)
        users = self.buses.get(_USERS_MUSIC if bus == "music" else _USERS_EFFECTS, 1.0)
        return own * self.buses.get("master", 1.0) * users


class Change(NamedTuple):
    """`key` is a loop's entity or a bus's name. None stands for no loop."""

    tick: int
    sequence: int
    key: int | str
    was: Any
    now: Any


class _LoopChange(Struct, forbid_unknown_fields=True):
    loop: Any
    was: Loop | None = None
    now: Loop | None = None


class _BusChange(Struct, forbid_unknown_fields=True):
    mix: Name
    was: Gain
    now: Gain


def read_change(event: Event) -> Change | None:
    """None for a one-shot. Raises `ValueError` for bad data."""
    if "mix" in event.data:
        bus = checked(event.data, _BusChange)
        return Change(event.tick, event.sequence, bus.mix, bus.was, bus.now)
    if "loop" not in event.data:
        return None
    change = checked(event.data, _LoopChange)
    if not isinstance(change.loop, Ref):
        raise ValueError("Expected an entity - at `loop`")
    return Change(event.tick, event.sequence, change.loop.id, change.was, change.now)


def history(newest: Scape, changes: list[Change]) -> tuple[Scape, dict[int, Scape]]:
    """The scape before `changes`, and as of each of their ticks."""
    first = scape = _with(newest, [(change.key, change.was) for change in reversed(changes)])
    by_tick = {}
    for tick, together in groupby(changes, lambda change: change.tick):
        by_tick[tick] = scape = _with(scape, [(change.key, change.now) for change in together])
    return first, by_tick


def _with(scape: Scape, values: Iterable[tuple[int | str, Any]]) -> Scape:
    made = Scape(dict(scape.loops), dict(scape.buses))
    for key, value in values:
        if isinstance(key, str):
            made.buses[key] = value
        elif value is None:
            made.loops.pop(key, None)
        else:
            made.loops[key] = value
    return made


class Watch:
    """Keeps `scape` as the newest columns have it."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._mirror = Mirror()
        self.scape = Scape()
        self._users: dict[str, float] = {}

    def prefer(self, volumes: Preferences | None) -> None:
        if volumes:
            self._users = {_USERS_MUSIC: volumes.music, _USERS_EFFECTS: volumes.effects}
            self.scape = Scape(self.scape.loops, self.scape.buses | self._users)

    def apply(self, changes: Changes | None) -> None:
        if changes is not None:
            self._mirror.apply(changes)
            buses = {bus.name: bus.volume for _, bus in self._rows("SoundBus", Bus)}
            self.scape = Scape(dict(self._rows("SoundLoop", Loop)), buses | self._users)

    def _rows(self, view: str, kind: type) -> Iterator[tuple[int, Any]]:
        columns = {key: each.tolist() for key, each in self._mirror.views.get(view, {}).items()}
        columns |= self._mirror.lists.get(view, {})
        for row, entity in enumerate(columns.pop("id", [])):
            fields = {key.partition(".")[2]: values[row] for key, values in columns.items()}
            try:
                yield entity, checked(fields, kind)
            except ValueError as error:
                self._notices.say(f"Skipping a {view} with bad data. {error}.")
