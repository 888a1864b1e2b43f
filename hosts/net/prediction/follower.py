"""`AuthorityFollower`: the client's half of server authority."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from tickwork.hosts.net.authority.reader import View, ViewReader
from tickwork.hosts.net.messages import PLAYERS
from tickwork.hosts.net.modes import Line, Match, Pending
from tickwork.hosts.net.prediction.predictor import Predictor
from tickwork.hosts.net.prediction.renaming import in_plain
from tickwork.hosts.net.prediction.showing import put_on_show
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.snapshot import Snapshot
from tickwork.messages.orders import Call, Event, Order, Outcome

# Whatever the game's window, a guess may run for a view's age and a round trip of 400 ms.
AHEAD_TICKS_LEAST = 30
_OUTCOMES_KEPT = 1024


class AuthorityFollower:
    def __init__(self, session: Session, match: Match, line: Line) -> None:
        self._session, self._match = session, match
        self._predictor = Predictor(session.simulation.game, match.player)
        self.reader = ViewReader(self._predictor.guess.world, match.player)
        self.view: View | None = None
        self.is_ready = self._is_settled = False
        self.confirmed_tick = self.tick = self.taken_batch = self.acknowledged = 0
        # Whether the guess has yet to go back to `view`, and the last batch that it has had.
        self._is_stale, self._played_batch = False, 0
        self._asked_tick = self._replayed_ticks = 0
        self._outcomes: deque[tuple[str, Outcome]] = deque(maxlen=_OUTCOMES_KEPT)
        # Known once the match has ended.
        self.holds_last_view = False

    def hear(self, data: bytes) -> None:
        self.reader.hear(data)
        self.acknowledged = self.reader.acknowledged

    def outward(self, order: Order) -> Order | None:
        """One that names what only a guess has made is dropped, as the server knows no such id."""
        if not isinstance(order, Call):
            return order
        labels: list[int] = []

        def label(entity: int) -> int:
            labels.append(self._predictor.ties.label_of(entity))
            return labels[-1]

        fields = in_plain(order.fields, label)
        return replace(order, fields=fields) if all(labels) else None

    def take_outcomes(self) -> list[tuple[str, Outcome]]:
        taken = list(self._outcomes)
        self._outcomes.clear()
        return taken

    def run_to(self, tick: int, pending: Mapping[int, Sequence[Pending]]) -> None:
        if self._is_settled or (self.is_ready and tick <= self._asked_tick):
            return
        elapsed = tick - self._asked_tick if self.is_ready else 0
        self._take(pending)
        if self.view is None:
            return
        self._asked_tick, predictor = tick, self._predictor
        if self._match.player is None:  # with no orders to stamp, it only has to move evenly
            tick = self.tick + elapsed
        farthest = self.view.tick + max(self._match.window_ticks, AHEAD_TICKS_LEAST)
        tick = max(min(tick, farthest), self.view.tick, self.tick)
        if self._is_stale:
            self._is_stale, self._replayed_ticks = False, max(self.tick - self.view.tick, 0)
            self._guess_to(self.tick, pending)
            predictor.correct()
        self._guess_to(tick, pending)
        try:
            self._show(*predictor.picture(elapsed))
        except Exception as error:  # a guess that does not fit the view, which then stands alone
            predictor.guess.fail(error)
            self._show(*predictor.picture(0))

    def settle(self, tick: int) -> bool:
        if not self._is_settled:
            self._take({})
            if self.view and self.view.tick >= tick:
                self._is_settled = True
                self._show(*self._predictor.last_picture(self.view))
                world = self._session.simulation.world
                self.holds_last_view = self._predictor.holds(world, self.view)
        return self._is_settled

    def gauges(self) -> dict[str, Any]:
        predictor = self._predictor
        return {
            "ahead_ticks": self.tick - self.confirmed_tick,
            "behind_ticks": round(predictor.easing.trail.behind_ticks, 1),
            "replayed_ticks": self._replayed_ticks,
            "error": round(predictor.easing.last_error, 2),
            "ties": predictor.ties.count,
            "faults": predictor.guess.faults,
            "holds_last_view": self.holds_last_view,
        }

    def _take(self, pending: Mapping[int, Sequence[Pending]]) -> None:
        if (view := self.reader.take()) is None:
            return
        self.view, self.confirmed_tick, self.taken_batch = view, view.tick, view.taken_batch
        self._is_stale = True
        self._played_batch = view.taken_batch
        self._predictor.begin(view, is_overdue=bool(self._due(pending, view.tick)))
        for each in view.outcomes:
            entity = self._predictor.ties.ids.get(each.entity, each.entity)
            self._outcomes.append((each.name, Outcome(PLAYERS, each.refused, entity)))

    def _due(self, pending: Mapping[int, Sequence[Pending]], tick: int) -> list[Pending]:
        """A batch that missed its tick is played on the first that is still open."""
        batches = (each for on, listed in pending.items() if on <= tick for each in listed)
        due = [each for each in batches if each.batch > self._played_batch]
        return sorted(due, key=lambda each: each.batch)

    def _guess_to(self, tick: int, pending: Mapping[int, Sequence[Pending]]) -> None:
        guess, ids = self._predictor.guess, self._predictor.ties.ids
        while guess.tick < tick:
            due = self._due(pending, guess.tick + 1)
            self._played_batch = due[-1].batch if due else self._played_batch
            guess.step([_with_ids(order, ids) for each in due for order in each.orders])

    def _show(self, snapshot: Snapshot, news: list[Event]) -> None:
        session, simulation = self._session, self._session.simulation
        if not self.is_ready:
            session.guess_from(snapshot, stride=1, reach=1)
            simulation.is_view = True
        for seat in session.lockstep.seats:
            if seat.peer:  # a script's draw pass is then told of its shared fields
                seat.peer.feed.before_jump()
        if self.is_ready and snapshot.tick <= self.tick:
            # A frame is made only for a new tick or a new timeline.
            simulation.timeline, simulation.began = simulation.timeline + 1, snapshot.tick
            session.publisher.after_jump(rollback=True)
        put_on_show(simulation.world, snapshot, news)
        self.tick, self.is_ready = snapshot.tick, True


def _with_ids(order: Order, ids: Mapping[int, int]) -> Order:
    """A pending order is as the server must have it."""
    if ids and isinstance(order, Call):
        return replace(order, fields=in_plain(order.fields, lambda label: ids.get(label, label)))
    return order
