"""The client's end: it pieces views together, and gives each as a snapshot of its world."""

from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.authority import wire
from tickwork.hosts.net.authority.framing import shape_of
from tickwork.hosts.net.authority.plan import Plan
from tickwork.hosts.net.authority.sheets import WORD
from tickwork.hosts.net.authority.wire import KEPT_VIEWS, Answer, Contents, News, Tie
from tickwork.hosts.net.authority.writing import Writer
from tickwork.kernel.plain import to_plain, unpack
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.rules.rows import STORED_EVENT
from tickwork.kernel.world import World
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Event

__all__ = ["Answer", "Tie", "View", "ViewReader"]

# Views that are kept as bases may hold this much in all, besides the two that must stay.
_KEPT_BYTES_MAX = 256 * 2**20


@dataclass(frozen=True, slots=True)
class View:
    """One tick as the server told it, with all that has happened since the view before."""

    tick: int
    taken_batch: int
    taken_tick: int
    is_last: bool
    snapshot: Snapshot
    # The ids of the player's own entities.
    own: np.ndarray
    events: list[Event]
    outcomes: list[Answer]
    ties: list[Tie]


class ViewReader:
    """It never changes `world`. Anything wrong with a view is a `ProtocolError`."""

    def __init__(self, world: World, player: int | None) -> None:
        self._world, self._plan = world, Plan(cast(Game, world.blueprint))
        self._writer = Writer(world, self._plan, player)
        self._views = {0: Contents()}
        self._news: deque[News] = deque(maxlen=2 * KEPT_VIEWS)
        # The numbers of the newest view, and of the last that was taken.
        self.acknowledged = self._taken = 0
        self._next_row = 1

    def hear(self, data: bytes) -> None:
        """One that is old, or whose base is still on its way, is passed over."""
        message = wire.decode(data)
        number, base = message.heading.number, self._views.get(message.base)
        if number <= self.acknowledged or base is None:
            return
        view = wire.apply(message, base, partial(shape_of, self._plan))
        news = [wire.decoded(raw, News) for raw in message.news[-KEPT_VIEWS:]]
        self._news += (each for each in news if self.acknowledged < each.number <= number)
        self._views = {n: kept for n, kept in self._views.items() if n >= message.base}
        most = min(2 * KEPT_VIEWS, _KEPT_BYTES_MAX // (_size_of(view) + 1) + 2)
        for old in list(self._views)[1:-most]:
            del self._views[old]
        self._views[number], self.acknowledged = view, number

    @property
    def newest(self) -> Contents:
        return self._views[self.acknowledged]

    def take(self) -> View | None:
        """The newest, unless it has been taken."""
        if self._taken == self.acknowledged:
            return None
        self._taken, news = self.acknowledged, list(self._news)
        self._news.clear()
        try:
            return self._written(self.newest, news)
        except ProtocolError:
            raise
        except Exception as error:  # states and stored words have many ways to be wrong
            raise ProtocolError(f"a view does not fit the game: {error!s:.200}") from error

    def _written(self, view: Contents, news: list[News]) -> View:
        events = [
            Event(name, self._fields(name, data), tick, 0)
            for each in news
            for name, data, tick in each.events
        ]
        first, rows = self._journal(news)
        snapshot = self._writer.snapshot(view, events, first, rows)
        self._next_row = first + len(rows) // STORED_EVENT.itemsize
        heading = view.heading
        return View(
            *(heading.tick, heading.taken_batch, heading.taken_tick, heading.is_last),
            snapshot=snapshot,
            own=np.frombuffer(view.blobs.get(wire.OWN, b""), WORD),
            events=events,
            outcomes=[answer for each in news for answer in each.answers],
            ties=[tie for each in news for tie in each.ties],
        )

    def _fields(self, name: str, data: bytes) -> dict[str, object]:
        """Only what the game shares, so that a server cannot ask a client to save or to load."""
        fields = to_plain(unpack(data), self._world)
        if self._plan.event_audience(name) == "none" or not isinstance(fields, dict):
            raise ProtocolError(f"a view has the event {name!r:.80}, which the game never shares")
        return fields

    def _journal(self, news: list[News]) -> tuple[int, bytes]:
        """After an outage that the server's memory did not span, only the rows past the gap."""
        first = end = self._next_row
        parts: list[bytes] = []
        for each in (each for each in news if each.rows):
            if each.first_row != end:
                first, parts = each.first_row, []
            parts.append(each.rows)
            end = each.first_row + len(each.rows) // STORED_EVENT.itemsize
        return first, b"".join(parts)


def _size_of(view: Contents) -> int:
    return sum(rows.nbytes for rows in view.sheets.values()) + sum(map(len, view.blobs.values()))
