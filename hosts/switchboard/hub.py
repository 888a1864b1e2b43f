"""The kernel's switchboard: who is connected, who serves, and where each message goes."""

import sys
import traceback
from collections import deque
from collections.abc import Callable, Collection
from time import monotonic_ns
from typing import Any

from tickwork.hosts.supervision import plan as control
from tickwork.hosts.switchboard.admission import Admission
from tickwork.hosts.switchboard.peers import InlinePeer, Peer, Seat, SocketPeer
from tickwork.hosts.switchboard.windows import Windows
from tickwork.hosts.ticking.inbox import Inbox
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.hosts.ticking.supervisor_link import SupervisorLink
from tickwork.hosts.tracing.tracer import Tracer
from tickwork.kernel.systems.extraction import Feed
from tickwork.kernel.systems.holding import Holdings
from tickwork.launch.profile import ServiceSpec
from tickwork.messages import protocol
from tickwork.messages.errors import ContentError, GameFault, ProtocolError, TickworkError
from tickwork.messages.metering import unmetered
from tickwork.messages.protocol import HEARTBEAT_NS, HEARTBEAT_S, Message
from tickwork.messages.service import make_service

_WATCH_NS = HEARTBEAT_NS // 2
# So that a flood of messages cannot keep the world from ticking.
_MESSAGES_PER_PUMP_MAX = 256
_REFUSALS_TOLD_MAX = 20
_EDITS_WAITING_MAX = 256
# One that keeps sending any of these sends no heartbeat, and must still learn that it is unknown.
_UNPROMPTED = (
    protocol.Heartbeat
    | protocol.Submit
    | protocol.Heard
    | protocol.Results
    | protocol.Command
    | protocol.WindowEvents
    | protocol.Viewing
)


def _code_in(command: protocol.Command) -> str:
    """For any other action a target is a path, which no service may choose."""
    return command.text if command.action in ("join", "spectate") else ""


class Hub:
    def __init__(
        self,
        link: SupervisorLink,
        simulation: Simulation,
        specs: dict[str, ServiceSpec],
        inbox: Inbox,
    ) -> None:
        self.link, self.server, self.incarnation = link, link.server, link.plan.incarnation
        self.simulation, self.inbox = simulation, inbox
        self.seats = {name: Seat(name, spec) for name, spec in sorted(specs.items())}
        # The peers that get frames, and those that run in this process.
        self.watchers: list[Peer] = []
        self.inline: list[InlinePeer] = []
        # Ready to replace a peer that still serves, once they have passed a trial.
        self.candidates: deque[Peer] = deque()
        self.acts: deque[control.Act] = deque()
        # An editor's requests, which wait for the gap between two ticks.
        self.edits: deque[tuple[Peer, protocol.Edit]] = deque()
        self.served: control.Served | None = None
        self.on_results: Callable[[Peer, protocol.Results], None] = lambda peer, results: None
        self.on_recall: Callable[[Peer, Any], Any] = lambda peer, request: None
        self.fault: TickworkError | None = None
        # Whether no edit to the game could mend it.
        self.fault_is_final = False
        # Not just those who are here now, since a guest is away for a moment at each reload.
        self.has_had_viewer = False
        self.begun = link.plan.incarnation > 1
        self._admission = Admission(self.seats)
        self._connected: dict[bytes, SocketPeer] = {}
        self._dismissed: list[Peer] = []
        self.windows = Windows(lambda: self.watchers)
        self._watched_ns = monotonic_ns()
        self._refusals_told = 0
        self._preferences: protocol.Preferences | None = None

    def pump(self, wait_ms: int, until_reply: Peer | None = None) -> None:
        """Deal with what has come, waiting up to `wait_ms` for the first of it."""
        for _ in range(_MESSAGES_PER_PUMP_MAX):
            received = self.link.receive(wait_ms)
            if received is None:
                break
            self._route(*received)
            if until_reply is not None and until_reply.reply is not None:
                return
            wait_ms = 0
        now_ns = monotonic_ns()
        for peer in self.inline:
            peer.poll(now_ns)
        if now_ns - self._watched_ns >= _WATCH_NS:
            self._watch(now_ns)

    def _route(self, route: bytes, message: Any) -> None:
        if route == self.link.plan.supervisor_route:
            self._obey(message)
            return
        peer = self._connected.get(route)
        try:
            if isinstance(message, ProtocolError):
                raise message
            if type(message) is protocol.Hello:
                if peer is None:  # or it was said twice, as a Rejoin crossed the first
                    self._greet(route, message)
            elif peer is not None:
                peer.silent_s = 0.0
                self.dispatch(peer, message)
            elif isinstance(message, _UNPROMPTED):
                self.server.send(route, protocol.Rejoin(incarnation=self.incarnation))
        except ProtocolError as error:
            fatal = peer is None
            self.server.send(
                route, protocol.Refused(str(error), fatal, incarnation=self.incarnation)
            )
            self._tell_refusal(peer, error)

    def _obey(self, message: Message) -> None:
        match message:
            case control.Act():
                self.acts.append(message)
            case control.Served():
                self.served = message
            case control.Expect():
                if message.spec.placement == "inline":
                    self.start_inline(message)
                elif early := self._admission.expect(message):
                    self._route(*early)
            case control.Gone():
                self._admission.forget(message.instance)
                for peer in [*self._connected.values(), *self.inline]:
                    if (peer.name, peer.instance) == (message.name, message.instance):
                        self._drop(peer)
                if message.for_good:
                    self.seats.pop(message.name, None)
            case control.Restarted() if message.name in self.seats:
                self.seats[message.name].restarts = message.restarts

    def _greet(self, route: bytes, hello: protocol.Hello) -> None:
        if joiner := self._admission.vet(route, hello, len(self._connected)):
            peer = self._connected[route] = SocketPeer(self, route, joiner)
            self._welcome(peer)

    def start_inline(self, expected: control.Expect) -> None:
        peer = InlinePeer(self, expected.name, expected.instance, expected.spec)
        try:
            peer.service = make_service(expected.spec.handler)
            if peer.service.kind != peer.spec.kind:
                raise ContentError(f"it must be a {peer.spec.kind} service")
        except (Exception, SystemExit) as error:
            unfit = isinstance(error, ContentError)
            cause = str(error) if unfit else traceback.format_exception_only(error)[-1].strip()
            self.link.send(
                control.Lost(peer.name, peer.instance, f"could not start: {cause}", unfit=unfit)
            )
            return
        self.inline = [*self.inline, peer]
        self._welcome(peer)

    def _welcome(self, peer: Peer) -> None:
        peer.send(
            protocol.Welcome(
                self.simulation.info,
                self.simulation.world.seed,
                peer.spec.options,
                late=self.begun,
                paced=self.link.plan.settings.paced,
                inline=isinstance(peer, InlinePeer),
                run=self.link.plan.run,
                window=peer.viewing.window,
                preferences=None if peer.spec.kind == "lockstep" else self._preferences,
                trace=Tracer.current is not None,
            )
        )

    def prefer(self, preferences: protocol.Preferences) -> None:
        if preferences != self._preferences:
            self._preferences = preferences
            for peer in [*self._connected.values(), *self.inline]:
                if peer.spec.kind != "lockstep":
                    peer.send(protocol.Prefer(preferences))
                    peer.shown = None

    def dispatch(self, peer: Peer, message: Message) -> None:
        """Act on one message from a service."""
        kind = type(message)
        if type(message) is protocol.Results and peer.spec.computes:
            self.on_results(peer, message)
        elif kind is peer.awaiting:
            peer.reply, peer.awaiting = message, None
        elif kind is not protocol.Heartbeat:
            try:
                self._take(peer, message)
            except ProtocolError as error:
                peer.send(protocol.Refused(str(error)))
                self._tell_refusal(peer, error)

    def _take(self, peer: Peer, message: Message) -> None:
        serving = self.serves(peer)
        match message:
            case protocol.Ask(query=protocol.Edit() as edit) if peer.spec.kind == "source":
                if sum(asker is peer for asker, _ in self.edits) >= _EDITS_WAITING_MAX:
                    raise ProtocolError(f"{_EDITS_WAITING_MAX} edits are waiting already")
                self.edits.append((peer, edit))
            case protocol.Ask():
                peer.send(self.answer(peer, message.query))
            case protocol.Seen() if peer.unseen:
                self.seats[peer.name].events_seen = peer.unseen.popleft()
                peer.waited_s = 0.0
            case protocol.Heard():
                if serving:
                    self.seats[peer.name].heard = message.events_to
            case protocol.Ready() if not peer.ready:
                peer.events_had = message.events_from
                self._admit(peer, message.subscription)
            case protocol.Fault():
                self._take_fault(peer, message)
            case protocol.Submit() | protocol.Command() | protocol.WindowEvents() if not serving:
                if not peer.ready:
                    raise ProtocolError("send Ready first")
            case protocol.Submit():
                self.inbox.submit(peer, message)
            case protocol.Command():
                self.acts.append(control.Act(message.action, target=_code_in(message)))
            case protocol.WindowEvents():
                self.windows.take(peer, message.events)
            case protocol.Viewing():
                peer.viewing = message
                if serving:
                    self.seats[peer.name].viewing = message
            case protocol.Spans() if Tracer.current:
                Tracer.current.take(peer.name, message, is_remote=not peer.instance)
            case protocol.Timings():
                peer.timings = message
            case _:
                raise ProtocolError(f"{type(message).__name__} was not asked for")

    def _take_fault(self, peer: Peer, fault: protocol.Fault) -> None:
        seat = self.seats.get(peer.name)
        # Neither a guest nor a would-be replacement may end the run.
        if seat is None or not seat.listed or seat.peer not in (None, peer):
            self.lose(peer, f"faulted: {fault.reason}", unfit=True)
        else:
            kind = ContentError if fault.content else GameFault
            self.fault = self.fault or kind(f"{peer.name}: {fault.reason}")
            self.fault_is_final |= peer.spec.kind != "lockstep"
            # It has done its part, and is not to be taken for hung while the world is held.
            peer.awaiting = None
            self.link.send(control.Serving(peer.name, peer.instance))

    def answer(self, peer: Peer, query: protocol.AnyQuery) -> protocol.Answer:
        try:
            if isinstance(query, protocol.Edit):
                raise ProtocolError("only a source in a process of its own can edit")
            if isinstance(query, protocol.Hold | protocol.Release):
                return protocol.Answer(self._hold(peer, query))
            if isinstance(query, protocol.Recall):
                return protocol.Answer(self.on_recall(peer, query.request))
            if peer.past:
                return protocol.Answer(peer.past.answer(query))
            return protocol.Answer(self.simulation.answer(query, peer.name, peer.ids_skipped))
        except TickworkError as error:
            return protocol.Answer(error=str(error))

    @staticmethod
    def _hold(peer: Peer, query: protocol.Hold | protocol.Release) -> Any:
        if peer.spec.kind != "lockstep" or peer.awaiting not in (protocol.Orders, protocol.Drawing):
            raise ProtocolError("holdings are for a lockstep service, while it has a request")
        if isinstance(query, protocol.Hold):
            return peer.holdings.hold(query)
        return peer.holdings.release(query.numbers)

    def serves(self, peer: Peer) -> bool:
        return peer.name in self.seats and self.seats[peer.name].peer is peer

    def _admit(self, peer: Peer, subscription: protocol.Subscription) -> None:
        try:
            peer.feed = Feed(self.simulation.world, peer.name, subscription, self.inbox.player)
            peer.holdings = Holdings(self.simulation.world)
            # A state that cannot be sent is this service's mistake, and must not fault the game.
            for state in subscription.states:
                self.simulation.answer(protocol.ReadState(state))
        except TickworkError as error:
            self.lose(peer, f"has a wrong subscription: {error}", unfit=True)
            return
        peer.subscription, peer.ready = subscription, True
        if peer.name in self.seats and self.seats[peer.name].peer is not None and peer.instance:
            self.candidates.append(peer)
        else:
            self.seat(peer)

    def seat(self, peer: Peer) -> None:
        """Make `peer` the one that serves under its name, starting from a keyframe."""
        seat = self.seats.get(peer.name) or Seat(peer.name, peer.spec, bool(peer.instance))
        # First, or the supervisor could take the old one's exit for a death.
        self.link.send(control.Serving(peer.name, peer.instance))
        if (old := seat.peer) is not None:
            # It will still work through the frames that it has been sent, unless it was cut off.
            if not (seat.listed and old.spec.placement == "remote"):
                seat.events_seen = old.events_sent
            self._drop(old)
        self.seats[peer.name], seat.peer, seat.spec = seat, peer, peer.spec
        seat.viewing = peer.viewing
        world = self.simulation.world
        peer.feed, peer.holdings = self._feed_for(peer), Holdings(world)
        # Its own word counts too, since its last answers may have been lost with a link.
        seen = max((n for n in (peer.events_had, seat.events_seen) if n is not None), default=None)
        # After a power cut, it may have had events that the world has yet to come to again.
        peer.cursor = world.journal.events.cursor(seen and min(seen, world.journal.events.end))
        seat.events_seen = peer.events_sent = peer.cursor.position
        if peer.spec.kind != "lockstep":
            self.watchers = [*self.watchers, peer]
            self.has_had_viewer |= peer.subscription.drawing

    def _feed_for(self, peer: Peer) -> Feed:
        return Feed(self.simulation.world, peer.name, peer.subscription, self.inbox.player)

    def sit_at(self, seat: int | None) -> None:
        """Make this machine one player of a match or, with None, all the players of its game."""
        if seat != self.inbox.seat:
            self.inbox.sit_at(seat)
            for peer in self.watchers:
                peer.feed, peer.shown = self._feed_for(peer), None

    def dismiss(self, names: Collection[str] | None = None) -> None:
        """Part with every service, or those named, until `recall`. None of them is stopped."""
        peers = [*self._connected.values(), *self.inline]
        self._dismissed = [peer for peer in peers if names is None or peer.name in names]
        self.link.send(control.Dismissed([peer.name for peer in self._dismissed]))
        if self.windows.owner in self._dismissed:
            self.windows.owner = None
        for peer in self._dismissed:
            self._drop(peer, stop=False)

    def recall(self) -> None:
        """Have those that were dismissed start again, from the game as it is now."""
        dismissed, self._dismissed, self.fault = self._dismissed, [], None
        for old in dismissed:
            if isinstance(old, InlinePeer):
                peer = InlinePeer(self, old.name, old.instance, old.spec)
                peer.service, self.inline = unmetered(old.service), [*self.inline, peer]
                self._welcome(peer)
            elif isinstance(old, SocketPeer):
                if old.instance:
                    self._admission.expect(old.joiner)
                old.send(protocol.Rejoin())

    def lose(self, peer: Peer, cause: str, unfit: bool = False) -> None:
        """Give up on an instance. It is `unfit` if another just like it would do no better."""
        if not peer.lost:
            # Those from outside have no number, so the loss would be laid to the one that serves.
            seat = self.seats.get(peer.name)
            if peer.instance or not seat or seat.peer in (None, peer):
                self.link.send(control.Lost(peer.name, peer.instance, cause, peer.silent_s, unfit))
            # The supervisor ends its own. One from outside that was only cut off finds its way
            # back by its next heartbeat.
            if not peer.instance:
                peer.send(protocol.Refused(f"{peer.name} {cause}", fatal=unfit))
            self._drop(peer, stop=isinstance(peer, InlinePeer))

    def _drop(self, peer: Peer, stop: bool = True) -> None:
        peer.lost = True
        self.watchers = [other for other in self.watchers if other is not peer]
        self.inline = [other for other in self.inline if other is not peer]
        if isinstance(peer, SocketPeer):
            del self._connected[peer.route]
        if stop:
            peer.send(protocol.Stop())
        if self.serves(peer):
            self.seats[peer.name].peer = None
            self.inbox.release(peer.name)
            if peer.subscription.window_events:  # a rewind key may be down
                self.acts.append(control.Act("end_rewind"))
            if not self.seats[peer.name].listed:
                del self.seats[peer.name]
        self.windows.forget(peer)

    def _watch(self, now_ns: int) -> None:
        # Capped, so that time for which the kernel itself was away counts against nobody.
        elapsed_s = min((now_ns - self._watched_ns) / 1e9, HEARTBEAT_S)
        self._watched_ns = now_ns
        self.link.pulse_if_due()
        for peer in list(self._connected.values()):
            if hang := peer.hang(elapsed_s):
                self.lose(peer, hang)

    def _tell_refusal(self, peer: Peer | None, error: ProtocolError) -> None:
        self._refusals_told += 1
        if self._refusals_told <= _REFUSALS_TOLD_MAX:
            more = " (no more will be shown)" if self._refusals_told == _REFUSALS_TOLD_MAX else ""
            sender = peer.name if peer else "a stranger"
            print(f"refused a message from {sender}: {str(error)!r}{more}", file=sys.stderr)

    def close(self) -> None:
        for peer in [*self._connected.values(), *self.inline]:
            if not peer.lost:
                self._drop(peer)
