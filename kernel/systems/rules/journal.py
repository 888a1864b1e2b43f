"""Reading the journal: from a number, with a cursor, and as a chain of causes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from weakref import ReferenceType, ref

from tickwork.content.rules.catalog import Happening
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.routines import Handle
from tickwork.kernel.systems.rules.asking import Asking, whole
from tickwork.kernel.systems.rules.holdings import title_of
from tickwork.kernel.systems.rules.results import Entry
from tickwork.kernel.systems.rules.running import Running
from tickwork.kernel.systems.rules.telling import Teller, entry_of, numbered, sighted

CHAIN_MAX = 256
# The amount of these says nothing to a reader.
_WITHOUT_AMOUNT = ("Depleted", "Drawn")


@dataclass(slots=True)
class Cursor:
    """An onlooker's place in the journal. A new one is at the oldest row that is kept."""

    position: int = 0
    # Of the last read: where it began, whether that was back at a rollback or a load, and how
    # many rows were no longer kept.
    began: int = 0
    was_cut: bool = False
    missed: int = 0
    _running: ReferenceType[Running] | None = field(default=None, repr=False)
    _loads: int = field(default=0, repr=False)
    # The side that it last read as, and whom that saw.
    _sighted: tuple[int, dict[int, bool]] | None = field(default=None, repr=False)

    def _follow(self, running: Running) -> None:
        is_same = self._running is not None and self._running() is running
        loads = running.loads - self._loads * is_same
        cut = min(islice(reversed(running.cuts), loads), default=self.position if is_same else 1)
        self.was_cut = self._running is not None and (cut < self.position or not is_same)
        if self.was_cut:
            self.position, self._sighted = cut, self._sighted if is_same else None
        self._running, self._loads = ref(running), running.loads


class JournalReads(Handle):
    @property
    def next_entry(self) -> int:
        """The number that the next row will have."""
        return Asking(self.world).running.next_event

    def journal(self, since: int = 0, *, history: bool = True) -> list[Entry]:
        """Within a tick, as a side or without `history`, only the rows that are state."""
        ask = Asking(self.world)
        found = _rows(ask, whole(since, "since"), history and not self.world.is_stepping)
        if ask.side and found:
            found = Teller(ask, sighted(ask), self._has_own_sight()).told(found)
        return [entry_of(ask, row) for row in found]

    def cursor(self) -> Cursor:
        """At the end of the journal."""
        cursor = Cursor(self.next_entry)
        self.read(cursor)
        return cursor

    def read(self, cursor: Cursor) -> list[Entry]:
        """The rows since the cursor last read."""
        return [entry_of(Asking(self.world), row) for row in self._unread(cursor)]

    def title(self, actor: Entity | None) -> str:
        """Its archetype's title, even once it is gone, for as long as the journal tells of that."""
        ask = Asking(self.world)
        number = _archetype_of(ask, ask.id_of(actor)) if actor is not None else 0
        return title_of(ask.catalog.definitions[number])

    def describe(self, entry: Entry) -> str:
        """An entry of the journal as a line of text."""
        ask = Asking(self.world)
        has_amount = entry.amount and entry.kind not in _WITHOUT_AMOUNT
        what = " ".join(
            filter(None, (entry.kind, str(entry.amount) * bool(has_amount), entry.name))
        )
        is_own = Happening.Activate <= ask.names.event.get(entry.kind, 0) <= Happening.Refused
        words = ("by", "at") if is_own and entry.kind != "Contact" else ("on", "from")
        for word, actor in zip(words, (entry.subject, entry.source), strict=True):
            what += f" {word} {_called(ask, actor)}" if actor else ""
        is_other = entry.by and entry.by.partition(".")[0] != entry.name
        notes = (
            f"through {entry.by}" * bool(is_other),
            "prevented" * entry.prevented,
            entry.reason,
        )
        return f"tick {entry.tick}: {', '.join((what, *filter(None, notes)))}"

    def why(self, entry: Entry, among: Iterable[Entry] | None = None) -> list[str]:
        """A line for each event that led to it, as far back as rows are kept, and then its own.

        `among` has the rows to look in, such as a forecast's, in place of the journal.
        """
        if among is None and (own := self._entry(entry.number)) and _key(own) != _key(entry):
            raise WorldError("that row is not this journal's. For a forecast's, give its entries.")
        find = self._entry if among is None else {each.number: each for each in among}.get
        chain = [entry]
        while chain[-1].cause and len(chain) < CHAIN_MAX:
            cause = find(chain[-1].cause)
            if not cause or cause.number >= chain[-1].number:
                break
            chain.append(cause)
        return [self.describe(each) for each in reversed(chain)]

    def _entry(self, number: int) -> Entry | None:
        ask = Asking(self.world)
        found = _rows(ask, number, not self.world.is_stepping, most=1)
        if ask.side and found:
            found = Teller(ask, sighted(ask), self._has_own_sight()).told(found)
        return entry_of(ask, found[0]) if found and found[0].number == number else None

    def _has_own_sight(self) -> bool:
        """Any handle can read within a side's preview, and must then assume so."""
        return True

    def _unread(self, cursor: Cursor) -> list[Any]:
        ask = Asking(self.world)
        if self.world.is_stepping or ask.running.previews:
            raise WorldError(
                "a cursor is no state, so it reads only between ticks, and outside previews. Keep "
                "`rules.next_entry` instead, and read `rules.journal(since)`."
            )
        cursor._follow(ask.running)
        found = _rows(ask, cursor.position, with_history=True)
        cursor.began = found[0].number if found else ask.running.next_event
        cursor.missed = max(cursor.began - cursor.position, 0) if cursor.position else 0
        cursor.position = ask.running.next_event
        return found


def _rows(ask: Asking, since: int, with_history: bool, most: int | None = None) -> list[Any]:
    if since >= ask.running.next_event:
        return []
    first, events = ask.running.events_since(since, with_history)
    return numbered(first, events[:most])


def _key(entry: Entry) -> tuple[int, str, str]:
    return entry.tick, entry.kind, entry.name


def _called(ask: Asking, actor: Entity) -> str:
    kind = ask.catalog.definitions[_archetype_of(ask, actor.id)].name
    return f"{kind or 'actor'} {actor.id & SLOT_MASK}"


def _archetype_of(ask: Asking, actor: int) -> int:
    """A side is not told that of one which is gone, as it may never have seen it."""
    if (number := int(ask.row(actor)["definition"])) or ask.side:
        return number
    _, events = ask.running.events_since(0, not ask.world.is_stepping)
    names = events["name"][(events["kind"] == Happening.Destroyed) & (events["subject"] == actor)]
    return -int(names[-1]) if len(names) else 0
