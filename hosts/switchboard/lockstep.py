"""Requests that the world waits for: a tick's orders, a viewer's drawing, a service's last word."""

from collections.abc import Callable
from time import monotonic_ns
from typing import Any

from tickwork.hosts.authoring.faults import Stopped
from tickwork.hosts.debugging.repeats import hold_print, is_repeating, repeating
from tickwork.hosts.scripted.answers import assign_settings, plain_settings
from tickwork.hosts.scripted.orders import Hearing
from tickwork.hosts.switchboard.hub import Hub
from tickwork.hosts.switchboard.peers import Peer, Seat
from tickwork.kernel.ordering import service_stream
from tickwork.kernel.systems.players import controls_of
from tickwork.kernel.systems.saves.orders import news_among
from tickwork.messages import protocol
from tickwork.messages.lobby import OFFLINE, NetStatus
from tickwork.messages.menus import Edits
from tickwork.messages.orders import Borrow, Event, Order, last_written
from tickwork.messages.protocol import Message

# Most ticks spawn few things, or about as many as the last. `LendIds` gives more.
IDS_LENT, _IDS_LENT_MAX = 8, 1024
# A wait this long is a held tick, whose time is excluded rather than caught up.
HOLD_NS = 100 * 10**6
# A stop lets a request or a restart run this long, since only a world at rest can finish in order.
_PATIENCE_NS = 10**9
_WAIT_MS = 20


def _changes(peer: Peer) -> protocol.Changes | None:
    changes = peer.feed.changes()
    if peer.holdings.held and (patches := peer.holdings.patches()):
        changes = changes or protocol.Changes()
        changes.held = patches
    return changes


class Lockstep:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._simulation = hub, hub.simulation
        # Asked while the world waits. Whoever runs the loop provides it.
        self.should_stop: Callable[[], bool] = bool
        # By name, so that their orders apply alike in every profile.
        lockstep = [seat for seat in hub.seats.values() if seat.spec.kind == "lockstep"]
        self.seats = [seat for seat in lockstep if not seat.spec.computes]
        # The trial of a replacement for the compute service, which is asked for no tick.
        self.try_computer: Callable[[Peer], None] = lambda peer: None
        self.hearing = Hearing(hub.simulation)
        # For the tick in hand: what the host tells it of saves, which scripts hear at once.
        self._news: list[Event] = []
        self.held = False
        # In all, for services behind a socket.
        self.waited_ns = 0
        self._lent: tuple[object, list[int]] = (None, [])

    def orders(self, from_sources: list[Order]) -> list[Order]:
        """The next tick's orders: what was borrowed, then the sources', then each service's."""
        controls = controls_of(self._simulation.world).preview(from_sources)
        self._news = news_among(from_sources) if from_sources else []
        borrowed: list[Order] = []
        given: list[Order] = []
        ids_skipped = 0
        for seat in self.seats:
            reply, attempt = None, 0
            while reply is None:
                peer = seat.peer or self._await(seat)
                reply = self._ask_tick(peer, controls, ids_skipped, attempt)
                attempt += 1
            if reply.refusals:
                self.hearing.hear(reply.refusals)
            for line in reply.printed:
                hold_print("stderr", f"{line}\n")
            peer.ids_used = reply.ids_used
            if reply.ids_used or reply.draws_used:
                borrowed.append(Borrow(reply.ids_used, reply.draws_used, by=seat.name))
                ids_skipped += reply.ids_used
            for order in reply.orders:
                order.by = seat.name
            given += reply.orders
        return borrowed + from_sources + given

    def _ask_tick(
        self, peer: Peer, controls: list[Any], ids_skipped: int, attempt: int
    ) -> protocol.Orders | None:
        world, last = self._simulation.world, self._simulation.world.journal.last
        stream = service_stream(peer.name)
        count = min(IDS_LENT + 2 * peer.ids_used, _IDS_LENT_MAX)
        lease = (self._simulation.timeline, world.storage.registry.revision, ids_skipped, count)
        if lease != self._lent[0]:
            self._lent = (lease, self._simulation.lend_ids(ids_skipped, count))
        peer.ids_skipped = ids_skipped
        request = protocol.TickRequest(
            _changes(peer),
            peer.subscribed(last.events) if last.events else [],
            [each for each in last.outcomes if each.by == peer.name] if last.outcomes else [],
            controls,
            self._lent[1],
            world.stream(stream).key,
            world.streams.positions.get(stream, 0),
            attempt,
            is_repeating(),
            calls=self.hearing.calls,
        )
        if self._news:
            request.events = self._news + request.events
        reply: protocol.Orders | None = self._ask(peer, request, protocol.Orders, world.tick + 1)
        if reply is not None and (breach := self._breach(reply, request, ids_skipped)):
            self._hub.lose(peer, f"broke the protocol: {breach}")
            return None
        if reply is not None and (reply.orders or peer.holdings.written):
            peer.holdings.written = last_written(reply.orders)
        return reply

    def _breach(self, reply: protocol.Orders, request: Message, ids_skipped: int) -> str:
        if reply.tick != request.tick or reply.timeline != request.timeline:
            return f"its Orders are for tick {reply.tick}, not {request.tick}, or another timeline"
        if reply.ids_used and (
            reply.ids_used > protocol.ORDERS_PER_MESSAGE_MAX
            or ids_skipped + reply.ids_used > self._simulation.world.storage.registry.room()
        ):
            return f"it used {reply.ids_used} ids, more than it could be lent"
        return "it gave a Borrow order" if Borrow in map(type, reply.orders) else ""

    def drawing(
        self,
        paused: bool,
        size: tuple[float, float] | None,
        edits: Edits | None = None,
        player: int = 0,
        net: NetStatus = OFFLINE,
    ) -> protocol.Drawing:
        whole, game = protocol.Drawing(), self._simulation.game
        for seat in self.seats:
            reply = None
            while reply is None and (peer := seat.peer or self._await(seat)).subscription.draws:
                request = protocol.DrawRequest(_changes(peer), player, paused, size, edits)
                request.settings, request.net = plain_settings(game), net
                request.withheld = self._simulation.is_view
                request.input = controls_of(self._simulation.world).current()
                reply = self._ask(peer, request, protocol.Drawing)
            if reply:
                whole.scenes += [(name, len(whole.shapes) + end) for name, end in reply.scenes]
                whole.arriving |= reply.arriving
                whole.shapes += reply.shapes
                whole.menus += reply.menus
                whole.front += reply.front
                assign_settings(game, reply.settings)
        return whole

    def check_invariants(self) -> None:
        """Of the services that have any. One that does not hold is its service's fault."""
        for seat in self.seats:
            reply = None
            while reply is None and (peer := seat.peer or self._await(seat)).subscription.checks:
                request = protocol.DrawRequest(_changes(peer), checks=True)
                request.input = controls_of(self._simulation.world).current()
                reply = self._ask(peer, request, protocol.Drawing)

    def wanted(self, player: int) -> dict[str, Any] | None:
        """By the first service that has an autopilot running, as Python's would return it."""
        for seat in self.seats:
            reply: protocol.Drawing | None = None
            while reply is None and (peer := seat.peer or self._await(seat)).subscription.pilots:
                request = protocol.DrawRequest(_changes(peer), player, pilots=True)
                request.settings = plain_settings(self._simulation.game)
                request.withheld = self._simulation.is_view
                request.input = controls_of(self._simulation.world).current()
                reply = self._ask(peer, request, protocol.Drawing)
            if reply and reply.wanted is not None:
                return reply.wanted | ({"orders": reply.calls} if reply.calls else {})
        return None

    def try_candidates(self, can_tick: bool = True) -> None:
        """Seat each replacement that gets one request right. Its answer is not used."""
        while self._hub.candidates:
            peer = self._hub.candidates.popleft()
            if peer.lost:
                continue
            if peer.spec.computes:
                self.try_computer(peer)
            elif peer.spec.kind == "lockstep":
                if can_tick:  # or the game's own fault would be held against it
                    with repeating():
                        self._ask_tick(peer, controls_of(self._simulation.world).preview(()), 0, 0)
            elif peer.subscription.views or peer.subscription.drawing:
                self._ask(peer, protocol.Frame(peer.feed.changes(), paused=True), protocol.Seen)
            if not peer.lost:
                self._hub.seat(peer)

    def events_wanted(self) -> set[str]:
        """By any of the services. Like a tick, it waits for one that is being restarted."""
        peers = [seat.peer or self._await(seat) for seat in self.seats]
        return {event for peer in peers for event in peer.subscription.events}

    def at_rest(self) -> bool:
        """Whether every lockstep service is there, with no request outstanding."""
        return all(seat.peer and not seat.peer.awaiting for seat in self.seats)

    def finish(self, seat: Seat, send_last_frame: Callable[[Peer], None]) -> None:
        """Have a service write its output. If it dies first, its replacement does."""
        if seat.spec.computes:  # it has none, and may be down or deep in a job
            return
        while seat.name in self._hub.seats and (seat.peer or seat.awaited):
            if (peer := seat.peer) is None:
                self.wait()
                continue
            if peer.spec.kind != "lockstep":
                send_last_frame(peer)
            if not peer.lost and self._ask(peer, protocol.Finish(), protocol.Finished):
                return

    def _ask(self, peer: Peer, request: Message, reply_type: type, tick: int | None = None) -> Any:
        """The reply, or None if the peer was lost first."""
        peer.reply, peer.awaiting, peer.waited_s = None, reply_type, 0.0
        peer.send(request, tick)
        if peer.reply is None:
            if peer in self._hub.inline and not self._hub.fault:
                self._hub.lose(peer, f"gave no {reply_type.__name__}")
            started_ns = monotonic_ns()
            while peer.reply is None and not peer.lost:
                self.wait(peer, stoppable=monotonic_ns() - started_ns > _PATIENCE_NS)
            self.note_wait(started_ns)
        return peer.reply

    def note_wait(self, started_ns: int) -> None:
        waited_ns = monotonic_ns() - started_ns
        self.waited_ns += waited_ns
        self.held |= waited_ns > HOLD_NS

    def _await(self, seat: Seat) -> Peer:
        self.held, started_ns = True, monotonic_ns()
        while (peer := self.seated(seat)) is None:
            self.wait(stoppable=monotonic_ns() - started_ns > _PATIENCE_NS)
        self.waited_ns += monotonic_ns() - started_ns
        return peer

    def seated(self, seat: Seat) -> Peer | None:
        """An empty seat goes with no trial to one that came to replace its last instance."""
        if seat.peer is None:
            for candidate in [peer for peer in self._hub.candidates if peer.name == seat.name]:
                self._hub.candidates.remove(candidate)
                if not candidate.lost:
                    self._hub.seat(candidate)
        return seat.peer

    def wait(
        self, until_reply: Peer | None = None, stoppable: bool = True, wait_ms: int = _WAIT_MS
    ) -> None:
        if self._hub.fault:
            raise self._hub.fault
        if stoppable and self.should_stop():
            raise Stopped
        self._hub.pump(wait_ms, until_reply)
