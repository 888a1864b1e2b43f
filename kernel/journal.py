"""The recent past of a world, which any number of readers follow at their own pace."""

from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import Generic, TypeVar
from weakref import WeakSet

from msgspec import Struct

from tickwork.messages.orders import Event, Order, Outcome

T = TypeVar("T")

JOURNAL_TICKS = 1024
JOURNAL_EVENTS = 16_384


class Entry(Struct, frozen=True):
    """One tick: its orders, the outcome of each, and its events."""

    tick: int
    orders: Sequence[Order]
    outcomes: Sequence[Outcome]
    events: Sequence[Event]


class Log(Generic[T]):
    """Records numbered from 0, of which the oldest are forgotten once it is full."""

    def __init__(self, capacity: int) -> None:
        self.records: deque[T] = deque(maxlen=capacity)
        self.end = 0
        self._cursors: WeakSet[Cursor[T]] = WeakSet()

    @property
    def start(self) -> int:
        return self.end - len(self.records)

    def since(self, position: int) -> list[T]:
        count = self.end - max(position, self.start)
        return list(islice(reversed(self.records), max(count, 0)))[::-1]

    def cursor(self, position: int | None = None) -> "Cursor[T]":
        """A reader of the records from `position`, or of those still to come."""
        cursor = Cursor(self, self.end if position is None else position)
        self._cursors.add(cursor)
        return cursor

    def cut(self, end: int, keep_earlier: bool) -> None:
        """Carry on from `end`. Cursors beyond it come back to it."""
        dropped = self.end - end if keep_earlier else len(self.records)
        for _ in range(min(dropped, len(self.records))):
            self.records.pop()
        self.end = end
        for cursor in self._cursors:
            cursor.position = min(cursor.position, end)


class Cursor(Generic[T]):
    def __init__(self, log: Log[T], position: int) -> None:
        self._log, self.position = log, position
        # How many records were forgotten before this cursor read them.
        self.missed = 0

    def read(self) -> list[T]:
        """Every record since the last read."""
        self.missed += max(self._log.start - self.position, 0)
        records = self._log.since(self.position)
        self.position = max(self.position, self._log.end)
        return records


class Journal:
    """`ticks` has the entry of tick n at position n - 1, and `events` is by sequence number."""

    def __init__(self) -> None:
        self.ticks: Log[Entry] = Log(JOURNAL_TICKS)
        self.events: Log[Event] = Log(JOURNAL_EVENTS)
        # `origin` is where its course began: the start, or the last restore from elsewhere.
        self.last = self.origin = Entry(0, (), (), ())

    def append(self, entry: Entry) -> None:
        self.last = entry
        self.ticks.records.append(entry)
        self.ticks.end += 1
        if entry.events:
            self.events.records.extend(entry.events)
            self.events.end += len(entry.events)

    def return_to(self, entry: Entry, event_count: int) -> None:
        """Make `entry` the last. What came before it is kept only if it is this journal's."""
        back = self.ticks.end - entry.tick
        ours = 0 <= back < len(self.ticks.records) and self.ticks.records[-1 - back] is entry
        self.ticks.cut(entry.tick, ours)
        self.events.cut(event_count, ours)
        self.last, self.origin = entry, self.origin if ours else entry
