"""Lending a live session to matches: its world is put by, and its devices order one seat."""

from collections.abc import Callable
from contextlib import ExitStack

from tickwork.hosts.net.modes import Follower, Match, Mode
from tickwork.hosts.net.playing.answers import Answers
from tickwork.hosts.ticking.live import Live
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.saves.orders import LOAD_ASKED
from tickwork.messages.controls import NOBODY
from tickwork.messages.orders import Order


class Sitting:
    """`comes_back` says whether there is a local game to return to."""

    def __init__(self, live: Live, comes_back: bool, match: Callable[[], Match | None]) -> None:
        self._live, self._session, self._comes_back = live, live.session, comes_back
        self._simulation, self._inbox = live.session.simulation, live.session.inbox
        self._lent: ExitStack | None = None
        self._own: Snapshot | None = None
        self._answers = Answers()
        self._match = match
        # The timeline of the world that this match has yet to replace, and the last tick looked at.
        self._before: int | None = None
        self._seen_tick = 0

    @property
    def is_lent(self) -> bool:
        return self._lent is not None

    @property
    def has_world(self) -> bool:
        return self.is_lent and self._before is None

    def prepare(self, mode: Mode) -> None:
        """Before each match, and each return to one, can touch the world."""
        if self._lent is None:
            self._lent = self._lend(mode)
        self._before = self._simulation.timeline
        self._answers.give_up()

    def _lend(self, mode: Mode) -> ExitStack:
        lent, chronicle = ExitStack(), self._session.chronicle
        self._session.publisher.motion = None
        lent.enter_context(self._live.standing_by())
        if self._comes_back:
            self._own = self._simulation.world.snapshot()
        # Views cannot be made again from orders, so no journal or recording can have them.
        if self._comes_back or mode == "authority":
            lent.enter_context(chronicle.aside())
        if mode == "authority" and chronicle.recorder:
            self._session.tell("Only the server can record this match: tickwork serve --record")
            if self._comes_back:
                lent.callback(setattr, chronicle, "recorder", chronicle.recorder)
                chronicle.recorder = None
            else:
                chronicle.close()
        return lent

    def follow(self, follower: Follower | None, is_running: bool) -> None:
        """After the client has had its turn."""
        self._take_seat()
        if not (follower and is_running and self.has_world):
            self._answers.give_up()
            return
        ticks, tick = self._simulation.world.journal.ticks, self._simulation.world.tick
        entries, self._seen_tick = ticks.since(self._seen_tick), tick
        if (told := follower.take_outcomes()) is None:
            self._answers.hear(entries, follower.confirmed_tick)
        else:
            self._answers.hear_server(told, follower.confirmed_tick)
        if any(event.name == LOAD_ASKED for entry in entries for event in entry.events):
            self._session.tell("Nothing can be loaded online")

    def _take_seat(self) -> None:
        """Only with the match's world, since the one before may have no such player."""
        if self._before not in (None, self._simulation.timeline) and (match := self._match()):
            self._before, self._seen_tick = None, self._simulation.world.tick
            self._session.hub.sit_at(NOBODY if match.player is None else match.player)

    def orders(self, tick: int, until_ns: int | None = None) -> list[Order]:
        """The devices', the menus' and the other sources', which are meant for that tick."""
        self._take_seat()
        orders = self._inbox.take(until_ns)
        self._answers.expect(self._inbox.hand_over(), tick)
        return [] if self._inbox.seat is None else orders

    def give_back(self) -> None:
        self._answers.give_up()
        if self._lent is None:
            return
        self._lent.close()
        own, self._lent, self._own = self._own, None, None
        if own:
            self._session.publisher.flush()
            self._session.hub.sit_at(None)
            self._session.restore(own, "load")
