"""The kernel's end of each service, whether behind a socket or in the same process."""

import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from tickwork.hosts.supervision.patience import Patience
from tickwork.hosts.supervision.plan import Expect
from tickwork.hosts.switchboard.cues import Cues
from tickwork.hosts.switchboard.missed import Missed
from tickwork.kernel.journal import Cursor
from tickwork.kernel.systems.extraction import Feed
from tickwork.kernel.systems.holding import Holdings
from tickwork.launch.profile import ServiceSpec
from tickwork.messages import protocol
from tickwork.messages.drawing import AnyShape
from tickwork.messages.errors import ContentError, GameFault, ProtocolError
from tickwork.messages.metering import measure
from tickwork.messages.orders import Event, Fields
from tickwork.messages.protocol import Message, Subscription
from tickwork.messages.service import Service, as_fault, respond

if TYPE_CHECKING:
    from tickwork.hosts.history.visitor import Visitor
    from tickwork.hosts.switchboard.hub import Hub

# Beyond this, the oldest are dropped.
SOUNDS_OWED_MAX = 16_384


class Seat:
    """A service's name and place in the run, which outlast any one instance."""

    def __init__(self, name: str, spec: ServiceSpec, listed: bool = True) -> None:
        self.name, self.spec = name, spec
        # Whether the profile names it. Others come and go as they like.
        self.listed = listed
        self.peer: Peer | None = None
        # The sequence number of the first event that no instance has confirmed.
        self.events_seen: int | None = None
        # What its last instance said of its picture and its window.
        self.viewing = protocol.Viewing()
        self.restarts = 0
        # The end of the confirmed events that it has dealt with.
        self.heard = 0

    @property
    def awaited(self) -> bool:
        """Whether the run waits for it, to begin and to finish."""
        is_near = self.spec.placement != "remote" or self.spec.kind == "lockstep"
        return self.listed and is_near and not self.spec.background


class Peer:
    """One instance of a service."""

    feed: Feed
    holdings: Holdings
    cursor: Cursor[Event]

    def __init__(self, hub: "Hub", name: str, instance: int, spec: ServiceSpec) -> None:
        self.hub, self.name, self.instance, self.spec = hub, name, instance, spec
        self.subscription = Subscription()
        self.ready = self.lost = False
        # A source that has given its last order.
        self.is_spent = False
        self.silent_s = self.waited_s = 0.0
        self._sequence = 0
        # The type of message that a request is waiting for, and that message once it has come.
        self.awaiting: type | None = None
        self.reply: Any = None
        # How many of the next ids went to the lockstep services asked before this one.
        self.ids_skipped = 0
        # How many it used on its last tick.
        self.ids_used = 0
        # For each frame not yet answered, the end of its events.
        self.unseen: deque[int] = deque()
        self.events_sent = 0
        # Where it says that it had got to with an earlier kernel.
        self.events_had: int | None = None
        self.cues = Cues()
        # With `all_cues`, the sounds that its next frame will have, each with its tick.
        self.sounds_owed: deque[tuple[int, Fields]] = deque(maxlen=SOUNDS_OWED_MAX)
        # What the last frame showed: timeline, tick, whether paused, which overlay and what size.
        self.shown: tuple[object, ...] | None = None
        self.drawing: list[AnyShape] | None = None
        self.missed = Missed()
        # It starts with the picture and window of one just like it, but is not taken for hidden.
        seat = hub.seats.get(name)
        last = seat.viewing if seat and seat.spec == spec else protocol.Viewing()
        self.viewing = protocol.Viewing(last.size, window=last.window)
        # While it is hidden, when it may have its next frame.
        self.rests_until_ns = 0
        self.timings: protocol.Timings | None = None
        # While it is shown a past tick, what gives it frames and answers.
        self.past: Visitor | None = None
        # How often what it is shown has jumped while the world did not.
        self.detours = 0

    def subscribed(self, events: Iterable[Event]) -> list[Event]:
        names = self.subscription.events
        if not names:
            return []
        return list(events) if "*" in names else [event for event in events if event.name in names]

    def send(self, message: Message, tick: int | None = None) -> None:
        simulation = self.hub.simulation
        message.incarnation = self.hub.incarnation
        message.timeline = simulation.timeline + self.detours
        message.tick = simulation.world.tick if tick is None else tick
        message.sequence = self._sequence
        self._sequence += 1
        self._deliver(message)

    def _deliver(self, message: Message) -> None:
        raise NotImplementedError


class SocketPeer(Peer):
    def __init__(self, hub: "Hub", route: bytes, joiner: Expect) -> None:
        super().__init__(hub, joiner.name, joiner.instance, joiner.spec)
        self.route, self.joiner = route, joiner
        self._with_silence, self._with_answers = Patience(joiner.pid), Patience(joiner.pid)

    def hang(self, elapsed_s: float) -> str:
        """How it has hung, if it has, now that so much more time has passed."""
        self.silent_s += elapsed_s
        self.waited_s = self.waited_s + elapsed_s if self.awaiting or self.unseen else 0.0
        silence_s = self.spec.silence_s if self.ready else self.spec.ready_s
        if self._with_silence.has_run_out(self.silent_s, silence_s):
            return f"hung: no heartbeat for {self.silent_s:.1f} s"
        if self._with_answers.has_run_out(self.waited_s, self.spec.answer_s):
            self.silent_s = self.waited_s
            return f"hung: no answer for {self.waited_s:.1f} s"
        return ""

    def _deliver(self, message: Message) -> None:
        self.hub.server.send(self.route, message)


class InlinePeer(Peer):
    """Also the `Host` that its service sees. Messages pass as they are, unencoded."""

    service: Service

    def _deliver(self, message: Message) -> None:
        if type(message) is protocol.Welcome:
            self._guard(lambda: [protocol.Ready(self.service.start(message, self))], message)
        elif type(message) is protocol.Stop:
            self._guard(lambda: self.service.close() or (), message)  # type: ignore[func-returns-value]
        elif type(message) is protocol.Refused:
            print(f"[{self.name}] the kernel refused a message: {message.reason}", file=sys.stderr)
        elif type(message) is protocol.Measure:
            self._guard(lambda: self._measure(message), message)
        else:
            self._guard(lambda: respond(self.service, message), message)

    def _measure(self, request: protocol.Measure) -> Iterable[Message]:
        self.service, timings = measure(self.service, request)
        return timings

    def due_ns(self) -> int | None:
        try:
            return self.service.due_ns() if self.ready and not self.lost else None
        except Exception as error:
            self._crash(error)
            return None

    def poll(self, now_ns: int) -> None:
        due_ns = self.due_ns()
        if due_ns is not None and due_ns <= now_ns:
            self._guard(lambda: self.service.poll(now_ns), protocol.Heartbeat())

    def _crash(self, error: BaseException) -> None:
        traceback.print_exception(error)
        self.hub.lose(self, f"raised {type(error).__name__}: {error}")

    def _guard(self, work: Callable[[], Iterable[Message]], asked: Message) -> None:
        try:
            replies = list(work())
        except (ContentError, GameFault) as error:
            replies = [as_fault(error)]
        except (Exception, SystemExit) as error:
            self._crash(error)
            return
        for reply in replies:
            reply.tick, reply.timeline = asked.tick, asked.timeline
            if not self.lost:
                self.hub.dispatch(self, reply)

    def ask(self, query: protocol.AnyQuery) -> Any:
        answer = self.hub.answer(self, query)
        if answer.error:
            raise ProtocolError(answer.error)
        return answer.value

    def beat(self) -> None:
        self.hub.link.pulse_if_due()
