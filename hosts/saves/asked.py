"""Carrying out the saves, loads and photographs that a game asks for, and telling it of them."""

from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from tickwork.hosts.ticking.inbox import HOST
from tickwork.kernel.journal import Entry
from tickwork.kernel.plain import pack
from tickwork.kernel.systems.photographs import PHOTOGRAPH_ASKED
from tickwork.kernel.systems.saves.orders import (
    LOAD_ASKED,
    SAVE_ASKED,
    Loaded,
    LoadFailed,
    Saved,
    SaveFailed,
    SaveNews,
    SaveSlots,
    is_slot,
)
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Order

if TYPE_CHECKING:
    from tickwork.hosts.ticking.session import Session

SLOTS_MAX = 256
# A script that lists this among its events is told which slots there are.
_SLOTS_WANTED = "tw:save_slots"


class _Owed(Struct):
    """What the journal keeps, so that a new kernel neither loses nor repeats any of it."""

    saves: list[str] = []
    load: str = ""
    # Each is an event's name, a slot and a reason.
    news: list[tuple[str, str, str]] = []


def _slots_named(entry: Entry, name: str) -> list[str]:
    slots = [event.data.get("slot") for event in entry.events if event.name == name]
    # Any script or source can emit an event, so these are not yet known to be safe.
    return [slot.lower() for slot in slots if isinstance(slot, str) and is_slot(slot)]


def slots_asked_for(entry: Entry) -> list[str]:
    """Those that the tick asked to be saved to."""
    return list(dict.fromkeys(_slots_named(entry, SAVE_ASKED)))


def keep_save(slots: MutableMapping[str, bytes], slot: str, data: bytes) -> None:
    if slot not in slots and len(slots) >= SLOTS_MAX:
        raise ContentError(f"{slot!r} is not saved: a game has {SLOTS_MAX} slots at most")
    slots[slot] = data


class AskedSaves:
    """Only live play has one, so a replay or a tick that is made again saves and loads nothing.

    `load` jumps to a save, given its bytes and its slot, within `loading`.
    """

    def __init__(
        self,
        session: "Session",
        slots: MutableMapping[str, bytes],
        load: Callable[[bytes, str], None],
        complain: Callable[[str], None],
    ) -> None:
        self._session, self._simulation = session, session.simulation
        self.slots, self._load, self._complain = slots, load, complain
        self._owed = _Owed()
        # The timeline in which the world was last told of the slots.
        self._listed_in: int | None = None
        session.on_tick, session.chronicle.owed_saves = self._ticked, lambda: pack(self._owed)

    def resume(self, data: bytes) -> None:
        self._owed = msgspec.msgpack.decode(data, type=_Owed) if data else _Owed()

    @property
    def needs_disk(self) -> bool:
        return bool(self._owed.saves or self._owed.load)

    @contextmanager
    def standing_by(self) -> Iterator[None]:
        """While ticks that have passed are made again."""
        self._session.on_tick = lambda entry: None
        try:
            yield
        finally:
            self._session.on_tick = self._ticked

    def _ticked(self, entry: Entry) -> None:
        """Whatever was owed before a tick was done before it was first made."""
        owed = self._owed
        if owed.news or owed.saves or owed.load:
            owed = self._owed = _Owed()
        if entry.events:
            owed.saves = slots_asked_for(entry)
            owed.load = ["", *_slots_named(entry, LOAD_ASKED)][-1]
            if asked := [each for each in entry.events if each.name == PHOTOGRAPH_ASKED]:
                self._session.hub.windows.photograph(str(asked[-1].data.get("name", ""))[:200])

    def carry_out(self) -> None:
        """The world waits for the disk, so that the news comes on the next tick in every run."""
        owed, chronicle = self._owed, self._session.chronicle
        data = self._simulation.save().encode() if owed.saves else b""
        while owed.saves:
            self._save(owed.saves[0], data)
            del owed.saves[0]
            chronicle.note_saves()
        if slot := owed.load:
            reason = "missing"
            try:
                if slot not in self.slots:
                    raise ContentError(f"Nothing is saved in the slot {slot!r}")
                reason = "unreadable"
                self._load(self.slots[slot], slot)
            except ContentError as error:
                owed.load = ""
                self._complain(str(error))
                self.note(LoadFailed.NAME, slot, reason)
                chronicle.note_saves()

    @contextmanager
    def loading(self, slot: str) -> Iterator[None]:
        """Around the jump, since its checkpoint must hold the news. With no jump there is none."""
        owed, timeline = self._owed, self._simulation.timeline
        self._owed = _Owed()  # the rest was for the world that is being left
        self.note(Loaded.NAME, slot)
        try:
            yield
        finally:
            if self._simulation.timeline == timeline:
                self._owed = owed

    def _save(self, slot: str, data: bytes) -> None:
        try:
            keep_save(self.slots, slot, data)
        except ContentError as error:
            self._complain(str(error))
            self.note(SaveFailed.NAME, slot)
        else:
            self.note(Saved.NAME, slot)

    def list_again(self) -> None:
        self._listed_in = None

    def note(self, event: str, slot: str, reason: str = "") -> None:
        self.list_again()
        self._owed.news.append((event, slot, reason))

    def has_orders(self) -> bool:
        """Whether the game would be told anything, were there a next tick."""
        if orders := self.orders():
            self.list_again()
        return bool(orders)

    def orders(self) -> list[Order]:
        """For the next tick. A game that does not listen is given none, and so keeps its hash."""
        simulation = self._simulation
        if self._listed_in == simulation.timeline and not self._owed.news:
            return []
        world, wanted = simulation.world, self._session.lockstep.events_wanted()
        wants_all = simulation.game.types.get(SaveSlots.__name__) is SaveSlots
        news = [SaveNews(*each) for each in self._owed.news if wants_all or each[0] in wanted]
        self._listed_in = simulation.timeline
        if wants_all or _SLOTS_WANTED in wanted:
            known = world.states.objects.get(SaveSlots) or SaveSlots()
            if (names := sorted(self.slots)) != known.names:
                news.insert(0, SaveNews(slots=names))
        return [msgspec.structs.replace(world.call_of(each), by=HOST) for each in news]
