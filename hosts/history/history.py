"""Answering questions about the past, and doing their work in the gaps between the run's ticks."""

from collections.abc import Callable
from time import monotonic, monotonic_ns
from typing import Any

import msgspec

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.history.course import Course, Work
from tickwork.hosts.history.fields import Watched
from tickwork.hosts.history.kept import Kept
from tickwork.hosts.history.recorded import Recorded
from tickwork.hosts.history.side import Side
from tickwork.hosts.history.visitor import Visitor, guarded
from tickwork.hosts.history.words import happenings_of
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.supervision.plan import Act
from tickwork.hosts.switchboard.peers import Peer
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.journal import Entry
from tickwork.kernel.world import World
from tickwork.messages import history as asked
from tickwork.messages.errors import ProtocolError, TickworkError
from tickwork.messages.history import Happenings, Line, Timeline

# The run gets its turn after this long, or after one tick of a side world if that is longer.
SLICE_NS = 2 * 10**6
# With nobody left who asked, it is kept this long, so that a restarted editor finds it.
LINGER_S = 60.0
VISITORS_MAX = 4


class History:
    def __init__(self, session: Session) -> None:
        self._session, self._simulation = session, session.simulation
        replay = session.replay
        self.course: Course = Recorded(replay) if replay else Kept(session.simulation)
        self._visitors: dict[Peer, Visitor] = {}
        self._attended_s = monotonic()
        self._surveying = guarded(self._survey(), lambda _: None) if replay else None
        # Where a visitor wants the run to go on from.
        self._wanted: Visitor | None = None

    def ticked(self, entry: Entry) -> None:
        if isinstance(self.course, Kept):
            self.course.ticked(entry)

    def jumped(self, reason: str | None) -> None:
        """None is for a rollback."""
        if isinstance(course := self.course, Kept):
            self._forget_after(course.jumped(reason) if reason else course.rolled_back())

    def _forget_after(self, position: int) -> None:
        for visitor in self._visitors.values():
            visitor.forget_after(position)

    def _survey(self) -> Work:
        """A recording holds no events, so it is played through once for their marks."""
        course, side = self.course, Side(self.course, self._simulation)
        for position in range(course.first, course.last + 1):
            if course.era_at(position).position == position:
                yield from side.seek(position)
            else:
                side.step()
                course.marks.note(position, side.world.journal.last)
            yield
        side.close()

    @property
    def is_busy(self) -> bool:
        visitors = self._visitors.values()
        return bool(visitors) and (
            self._surveying is not None or any(each.seeking or each.searching for each in visitors)
        )

    def work(self) -> None:
        """One slice. Call it between ticks."""
        for peer in [peer for peer in self._visitors if peer.lost]:
            self._visitors.pop(peer).close()
        if self._visitors:
            self._attended_s = monotonic()
        elif monotonic() - self._attended_s > LINGER_S:
            self._session.history = None
        if self.is_busy:
            end_ns = monotonic_ns() + SLICE_NS
            with repeating():
                for visitor in self._visitors.values():
                    visitor.seeking = _carried_on(visitor.seeking, end_ns)
                for visitor in self._visitors.values():
                    visitor.searching = _carried_on(visitor.searching, end_ns)
                self._surveying = _carried_on(self._surveying, end_ns)

    def answer(self, peer: Peer, plain: Any) -> Any:
        if not peer.ready or peer.spec.kind == "lockstep":
            raise ProtocolError("the history is for a follower or a source, after its Ready")
        if self._simulation.is_view:
            raise ProtocolError("this world is a server's view, so it has no history of its own")
        request, visitor = _request_of(plain), self._visitor(peer)
        match request:
            case asked.Visit(position=None):
                visitor.leave()
            case asked.Visit(position=int(position)):
                visitor.visit(self._within_reach(position))
            case asked.GoOn():
                self._go_on(visitor)
            case asked.ReadTick():
                with games_code():
                    return self._happenings(visitor, request.search)
            case asked.FindChange():
                watched = Watched(request.entity, request.owner, request.field)
                watched.check(visitor.side.world if peer.past else self._simulation.world)
                start = visitor.seen if request.position is None else request.position
                visitor.find(watched, self._within_reach(start))
                return visitor.found
            case asked.ReadSearch():
                return visitor.found
        return self._timeline(visitor, getattr(request, "search", ""))

    def _visitor(self, peer: Peer) -> Visitor:
        if peer not in self._visitors:
            if sum(not each.lost for each in self._visitors) >= VISITORS_MAX:
                raise ProtocolError(f"only {VISITORS_MAX} services can use the history at once")
            self._visitors[peer] = Visitor(self._session, self.course, peer)
        return self._visitors[peer]

    def _within_reach(self, position: int) -> int:
        """The reach moves while the question travels, so a miss is no mistake."""
        return min(max(position, self.course.first), self.course.last)

    def _timeline(self, visitor: Visitor, search: str) -> Timeline:
        course = self.course
        return Timeline(
            list(course.eras),
            course.last,
            course.now,
            visitor.position,
            visitor.seeking is not None,
            isinstance(course, Recorded),
            course.marks.spread(search, course.last - course.first),
            *course.marks.around(search, visitor.seen),
            visitor.notice,
        )

    def _happenings(self, visitor: Visitor, search: str) -> Happenings:
        course, position = self.course, visitor.seen
        if visitor.seeking:
            return Happenings(course.tick_at(self._within_reach(position)), [])
        world = self._simulation.world if visitor.position is None else visitor.side.world
        if position < course.first:  # it has stayed on a tick that is no longer kept
            return happenings_of(world.journal.last, search)
        if (era := course.era_at(position)).position == position and era.reason != "kept":
            return Happenings(era.tick, [Line("jump", era.reason)])
        kept = None if visitor.position is None else course.entry(position)
        return happenings_of(kept or world.journal.last, search)

    def _go_on(self, visitor: Visitor) -> None:
        session = self._session
        if visitor.peer.spec.kind != "source":
            raise ProtocolError("only a source can move the run")
        if session.inbox.seat is not None or self._simulation.final_tick is not None:
            raise ProtocolError("a match cannot be rewound")
        if visitor.position is None:
            raise ProtocolError("visit a tick first")
        if isinstance(self.course, Recorded):
            session.hub.acts.append(Act("seek", count=self.course.place_of(visitor.position)[1]))
            visitor.leave()
        elif visitor.seeking:
            raise ProtocolError("that tick is still being made")
        else:
            self._wanted = visitor
            session.hub.acts.append(Act("go_on"))

    def go_on(self, prepare: Callable[[], None]) -> None:
        """Between ticks. `prepare` makes the run ready for a jump, or raises why it is not."""
        visitor, self._wanted = self._wanted, None
        if visitor is None or visitor.seeking or (position := visitor.position) is None:
            return
        session, simulation, course = self._session, self._simulation, self.course
        back = course.last - position
        is_near = back <= simulation.world.tick - simulation.oldest_tick
        is_near &= position >= course.eras[-1].position
        try:
            world = None if is_near else self._fitted(visitor.side)
            prepare()
        except TickworkError as error:
            visitor.notice = str(error)
            return
        visitor.leave()
        if world is None:
            session.rollback(simulation.world.tick - back)
            return
        if isinstance(course, Kept) and position >= course.first:
            course.cut(position)
            self._forget_after(position)
        session.restore(world.snapshot(), "rewind")
        session.lockstep.held = True

    def _fitted(self, side: Side) -> World:
        """As a load makes it: for the game as it is now, and with the user's profile."""
        game, save = self._simulation.game, side.session.simulation.save()
        place, states = f"tick {side.world.tick}", self._session.outside.states(game)
        return world_from(save, game, place, states=states)


def _request_of(plain: Any) -> asked.AnyRequest:
    try:
        request: asked.AnyRequest = msgspec.convert(msgspec.to_builtins(plain), asked.AnyRequest)
    except (msgspec.ValidationError, TypeError) as error:
        raise ProtocolError(f"that is no question about the history: {error}") from None
    return request


def _carried_on(work: Work | None, end_ns: int) -> Work | None:
    """None once it is done."""
    if work is not None and monotonic_ns() >= end_ns:
        return work
    for _ in work or ():
        if monotonic_ns() >= end_ns:
            return work
    return None
