"""The server's half: it sends each member its view, as a difference from one that it has."""

from collections import deque
from collections.abc import Sequence
from contextlib import nullcontext
from functools import cache, partial
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec import Raw

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.net.authority.framing import Moment, shape_of
from tickwork.hosts.net.authority.inward import OUT_OF_SIGHT, Unknown, translated
from tickwork.hosts.net.authority.labels import Labels
from tickwork.hosts.net.authority.news import Happenings, Reporter
from tickwork.hosts.net.authority.plan import Plan
from tickwork.hosts.net.authority.wire import KEPT_VIEWS, Answer, Contents, Encoder, Heading
from tickwork.hosts.net.messages import PLAYERS
from tickwork.hosts.net.modes import Match, Member
from tickwork.kernel.events import Events
from tickwork.kernel.journal import Entry
from tickwork.kernel.plain import pack
from tickwork.kernel.systems import audio
from tickwork.kernel.systems.looking import reading
from tickwork.messages.errors import ProtocolError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import SOUND_EVENT, Call, Event, Order

if TYPE_CHECKING:
    from tickwork.hosts.ticking.session import Session

# A longer message would seldom arrive whole over a bad link, so it is posted, one at a time.
POSTED_FROM_BYTES = 6000
# While one is on its way, a longer one is not sent at all.
SENT_BYTES_MAX = 64_000
ANSWERS_MAX = 1024
# The id of no entity.
_NOBODY = 1


class _Stream:
    """The views of one member."""

    def __init__(self, plan: Plan, member: Member) -> None:
        self.member, self.labels = member, Labels()
        self.reporter = Reporter(plan, member.player, self.labels)
        self.number = 0
        # The newest that it has, or is sure to get.
        self.base = Contents()
        self.sent: deque[Contents] = deque(maxlen=KEPT_VIEWS)
        self.news: deque[tuple[int, Raw]] = deque(maxlen=KEPT_VIEWS)

    def take_acknowledgement(self) -> None:
        acknowledged = self.member.acknowledged
        while acknowledged <= self.number and self.sent:
            if self.sent[0].heading.number > acknowledged:
                break
            if (view := self.sent.popleft()).heading.number == acknowledged:
                self.base = view
        while self.news and self.news[0][0] <= self.base.heading.number:
            self.news.popleft()

    def deliver(self, view: Contents, data: bytes) -> None:
        may_post = self.member.acknowledged >= self.base.heading.number
        if view.heading.is_last or (may_post and len(data) >= POSTED_FROM_BYTES):
            self.member.line.post(data)
            self.base = view
            self.sent.clear()
        elif len(data) <= SENT_BYTES_MAX:
            self.member.line.send(data)
            self.sent.append(view)


class AuthorityDownlink:
    def __init__(self, session: "Session", match: Match) -> None:
        self._world, game = session.simulation.world, session.simulation.game
        self._plan = Plan(game)
        self._encoder = Encoder(cache(partial(shape_of, self._plan)))
        self._period = max(round(TICKS_PER_SECOND / game.net.views_per_second), 1)
        self._streams: dict[Member, _Stream] = {}
        self._moment: Moment | None = None
        self._happened = Happenings()
        self._sound_sources = audio.SOURCES.setdefault(self._world, {})
        self._first_event = cast(Events, self._world.records["events"]).count
        # The rules' own actor as of the last view, and the number of their next row.
        self._journal = (0, 0)
        # By slot, its generation and the tick that it has had it since.
        self._generations, self._born = np.empty(0, np.uint32), np.empty(0, np.int64)
        self._revision, self._is_finished = -1, False

    def admit(self, member: Member) -> None:
        self._streams[member] = _Stream(self._plan, member)
        if self._is_finished:
            self._send_views([self._streams[member]])

    def dismiss(self, member: Member) -> None:
        self._streams.pop(member, None)

    def hear(self, member: Member, data: bytes) -> None:
        raise ProtocolError("a client sends nothing but orders to a server with authority")

    def inward(self, member: Member, order: Order) -> Order | None:
        if type(order) is not Call:
            return order
        stream, rules = self._streams[member], self._moment.rules if self._moment else None
        try:
            return translated(order, self._plan.game, stream.labels, rules)
        except Unknown:
            if len(stream.reporter.answers) < ANSWERS_MAX:
                refusal = Answer(self._world.tick + 1, 0, order.name, OUT_OF_SIGHT)
                stream.reporter.answers.append(refusal)
            return None

    def ticked(self, entry: Entry, from_sources: Sequence[Order]) -> None:
        self._note_births(entry.tick)
        for event in entry.events:
            if self._plan.event_audience(event.name) != "none":
                self._happened.add(event, self._source_of(event))
        self._sound_sources.clear()
        if any(type(order) is Call for order in from_sources):
            self._note_outcomes(entry)
        if not entry.tick % self._period:
            self._send_views(list(self._streams.values()))

    def finish(self) -> None:
        self._is_finished = True
        self._send_views(list(self._streams.values()))

    def last_view(self, member: Member) -> Contents:
        """Once the match has finished, what that member must come to hold."""
        return self._streams[member].base

    def _source_of(self, event: Event) -> int:
        """Where a start function played a sound was not noted, so it may have been anywhere."""
        is_early = event.sequence < self._first_event and event.name == SOUND_EVENT
        if is_early and "name" in event.data:
            return _NOBODY
        return self._sound_sources.get(event.sequence, 0)

    def _note_births(self, tick: int) -> None:
        registry = self._world.storage.registry
        if registry.revision != self._revision:
            now, known = registry.generation.data[: registry.slot_count].copy(), len(self._born)
            born = np.full(len(now), tick)
            born[:known] = np.where(now[:known] == self._generations, self._born, tick)
            self._generations, self._born, self._revision = now, born, registry.revision

    def _note_outcomes(self, entry: Entry) -> None:
        streams = {stream.member.player: stream for stream in self._streams.values()}
        for order, outcome in zip(entry.orders, entry.outcomes, strict=True):
            if not (isinstance(order, Call) and order.by == PLAYERS):
                continue
            if stream := streams.get(order.player):
                batch = stream.member.taken_batch
                answer = Answer(entry.tick, batch, order.name, outcome.refused, outcome.entity)
                stream.reporter.answers.append(answer)

    def _send_views(self, streams: list[_Stream]) -> None:
        happened, self._happened = self._happened, Happenings()
        if not streams:
            self._journal = (0, 0)
            return
        asks_game = self._plan.shares.sights or self._plan.game.space.fog
        with games_code(), reading(self._world) if asks_game else nullcontext():
            self._moment = moment = Moment(self._world, self._plan, self._moment)
            self._gather_rows(moment, happened)
            for stream in streams:
                self._send_view(stream, moment, happened)

    def _gather_rows(self, moment: Moment, happened: Happenings) -> None:
        if moment.rules:
            running, (anchor, first) = moment.rules.running, self._journal
            is_same = running.anchor == anchor
            first, happened.rows = running.events_since(first if is_same else 1, bool(anchor))
            happened.first_row, self._journal = first, (running.anchor, running.next_event)
        else:
            self._journal = (-1, 0)

    def _send_view(self, stream: _Stream, moment: Moment, happened: Happenings) -> None:
        member = stream.member
        stream.take_acknowledgement()
        stream.number += 1
        taken = member.taken_batch, member.taken_tick
        heading = Heading(stream.number, self._world.tick, *taken, self._is_finished)
        view = moment.contents(heading, member.player, stream.labels)
        news = stream.reporter.news(
            stream.number, happened, moment.census, moment.rules, self._born
        )
        if news:
            stream.news.append((stream.number, Raw(pack(news))))
        unheard = [raw for _, raw in stream.news]
        stream.deliver(view, self._encoder.encode(view, stream.base, moment.census.texts, unheard))
