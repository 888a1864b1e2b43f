"""One service's dealings with a history: the tick that it is shown, and its search."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic_ns
from typing import Any

from tickwork.hosts.authoring.faults import Stopped, games_code
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.history.course import Course, Work
from tickwork.hosts.history.fields import Watched
from tickwork.hosts.history.searching import Searcher
from tickwork.hosts.history.side import Side
from tickwork.hosts.switchboard.peers import Peer
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.systems.extraction import Feed
from tickwork.kernel.world import World
from tickwork.messages import protocol
from tickwork.messages.blobs import abridged
from tickwork.messages.drawing import AnyShape
from tickwork.messages.errors import ProtocolError, TickworkError
from tickwork.messages.history import Search


def guarded(work: Work, fail: Callable[[str], None]) -> Work:
    """Whatever goes wrong in a side world, the run goes on."""
    try:
        with games_code():
            yield from work
    except (TickworkError, Stopped) as error:
        fail(str(error) or "the game stopped there")


class Visitor:
    def __init__(self, session: Session, course: Course, peer: Peer) -> None:
        self._session, self._course, self.peer = session, course, peer
        self.side, self._searched = (Side(course, session.simulation) for _ in range(2))
        # None in the present.
        self.position: int | None = None
        self.notice = ""
        self.seeking: Work | None = None
        self.searching: Work | None = None
        self._searcher: Searcher | None = None
        self._feed: tuple[World, Feed] | None = None

    @property
    def seen(self) -> int:
        return self._course.now if self.position is None else self.position

    def visit(self, position: int) -> None:
        self.position, self.notice = position, ""
        self.seeking = guarded(self._arrive(position), self.leave)

    def _arrive(self, position: int) -> Work:
        yield from self.side.seek(position)
        world, peer = self.side.session.simulation.world, self.peer
        if not (self._feed and self._feed[0] is world):
            player = self._session.inbox.player
            self._feed = world, Feed(world, peer.name, peer.subscription, player)
        peer.past = self

    def leave(self, notice: str = "") -> None:
        """Its next frame is a keyframe of the present, and has none of the events since."""
        self.position, self.seeking, self._feed, self.notice = None, None, None, notice
        if notice:
            self.side.close()
        if self.peer.past:
            self.peer.past, self.peer.detours = None, self.peer.detours + 1
            self._session.publisher.start_afresh(self.peer)

    def send_frame(self) -> None:
        peer, size = self.peer, self._session.publisher.size_for(self.peer)
        if self.seeking or not self._feed or peer.shown == (shown := (self.position, size)):
            return
        try:
            with games_code(), repeating():
                changes = self._feed[1].changes()
        except (TickworkError, Stopped) as error:
            self.leave(str(error))
            return
        tick, drawing = self.side.world.tick, self._drawing(size)
        frame = protocol.Frame(changes, [], peer.events_sent, peer.events_sent, monotonic_ns())
        frame.paused, frame.began = True, tick
        frame.drawing = None if drawing is None else abridged(drawing, peer.drawing)
        peer.shown, peer.drawing, peer.detours = shown, drawing, peer.detours + 1
        peer.unseen.append(frame.events_to)
        peer.send(frame, tick)

    def _drawing(self, size: tuple[float, float] | None) -> list[AnyShape] | None:
        """A tick that cannot be drawn is still worth a look, so it shows its entities alone."""
        if not self.peer.subscription.drawing:
            return None
        with suppress(TickworkError, Stopped), games_code(), repeating():
            return self.side.session.publisher.drawing(size)
        self.side.end_session()
        return []

    def answer(self, query: protocol.AnyQuery) -> Any:
        if isinstance(query, protocol.ReadFile):
            with suppress(ProtocolError):
                return self._session.simulation.answer(query)
        with repeating():
            return self.side.session.simulation.answer(query, self.peer.name)

    def find(self, watched: Watched, start: int) -> None:
        self._searcher = searcher = Searcher(self._course, self._searched, watched, start)
        self.searching = guarded(searcher.work(), self._end_search)

    def _end_search(self, error: str) -> None:
        self.found.is_done, self.found.error, self.searching = True, error, None
        self._searched.close()

    @property
    def found(self) -> Search:
        if self._searcher is None:
            raise ProtocolError("nothing is being searched for. Ask FindChange first")
        return self._searcher.found

    def forget_after(self, position: int) -> None:
        for side in (self.side, self._searched):
            side.forget_after(position)
        if self.position is not None and self.position > position:
            self.leave("the run went back to before that tick")
        elif self.position is not None and self.side.position is None:
            self.visit(self.position)
        if self._searcher and self.searching and self._searcher.start > position:
            self._end_search("the run went back during the search")

    def close(self) -> None:
        self.side.close()
        self._searched.close()
