"""The supervisor and the kernel's socket, simulated: it starts services and hears of their loss."""

from collections import deque
from collections.abc import Callable
from typing import Any, cast

from tickwork.hosts.supervision.plan import Expect, Gone, Loaded, Lost, Plan, Pulse, Serving
from tickwork.hosts.switchboard.hub import Hub
from tickwork.hosts.ticking.supervisor_link import SupervisorLink
from tickwork.launch.profile import ServiceSpec
from tickwork.messages.errors import TickworkError
from tickwork.messages.protocol import Hello, Message
from tickwork.messages.service import Service, make_service
from tickwork.ops.soak.fast.clock import Clock
from tickwork.ops.soak.fast.process import Process
from tickwork.ops.soak.watching.failures import Broken

# With no tick between. Any fault is over well within these.
_PATIENCE_S, _LOSSES_MAX = 120, 8
# So that a follower skips frames, as a slow one does.
_FOLLOWER_LATENCY_NS = 100 * 10**6


class _Socket:
    def __init__(self, processes: list[Process]) -> None:
        self._processes, self.is_open = processes, True

    def send(self, route: bytes, message: Message) -> None:
        for process in self._processes:
            if process.route == route and self.is_open:
                process.deliver(message)


class Supervision(SupervisorLink):
    """One run, which outlasts its kernels. `make` builds a service that is not inline."""

    def __init__(
        self, plan: Plan, clock: Clock, make: Callable[[str], Service] = make_service
    ) -> None:
        self.plan, self.describe, self.listening = plan, Pulse, ""
        self._clock, self._make = clock, make
        self.processes: list[Process] = []
        self._socket = _Socket(self.processes)
        self.server = cast(Any, self._socket)
        self.hub: Hub
        # By name, the instance that serves, or is on its way to an empty seat.
        self.current: dict[str, Expect] = {}
        self.answer = Pulse()
        self._words: deque[Message] = deque()
        self._started: dict[int, Expect] = {}
        self._waited_ms = self._losses = 0

    def progressed(self) -> None:
        self._waited_ms = self._losses = 0

    def start(self, name: str, spec: ServiceSpec) -> Expect:
        expected = Expect(name, len(self._started) + 1, spec)
        self._started[expected.instance] = expected
        self._words.append(expected)
        if spec.placement != "inline":
            hello = Hello(name, spec.kind, expected.instance)
            process = Process(self._make(spec.handler), hello, self._clock, self._run_kernel)
            process.latency_ns = _FOLLOWER_LATENCY_NS * (spec.kind == "follower")
            self.processes.append(process)
        return expected

    def process_of(self, name: str) -> Process | None:
        instance = self.current[name].instance
        return next((each for each in self.processes if each.instance == instance), None)

    def lose_kernel(self) -> None:
        """Inline services die with it. The others live on, and must find the next one."""
        self._socket.is_open = False
        self.hub.close()
        self._socket.is_open = True
        self._words.clear()
        self.plan.incarnation += 1
        for process in self.processes:
            process.reconnect()

    def receive(self, wait_ms: int) -> tuple[bytes, Any] | None:
        if (received := self._next()) or not wait_ms:
            return received
        self._clock.now_ns += wait_ms * 10**6
        self._waited_ms += wait_ms
        if self._waited_ms > _PATIENCE_S * 1000:
            empty = [name for name, seat in self.hub.seats.items() if not seat.peer]
            told = f"the run has waited {_PATIENCE_S} s for {' and '.join(empty) or 'a service'}"
            raise Broken("stall", told, " ".join(empty))
        return self._next()

    def _next(self) -> tuple[bytes, Any] | None:
        for process in () if self._words else self.processes[:]:
            if (message := process.heard()) is not None:
                return process.route, message
            if process.is_dead and process in self.processes:
                self._end(process.name, process.instance)
        return (self.plan.supervisor_route, self._words.popleft()) if self._words else None

    def _run_kernel(self) -> None:
        self.hub.pump(1)

    def send(self, message: Message) -> None:
        match message:
            case Loaded():
                for name, spec in self.plan.profile.services.items():
                    if name in self.current and self.process_of(name):
                        self._words.append(self.current[name])
                    elif name not in message.unneeded:
                        self.current[name] = self.start(name, spec)
            case Serving() if message.instance in self._started:
                self.current[message.name] = self._started[message.instance]
            case Lost():
                self._losses += 1
                if message.unfit or self._losses > _LOSSES_MAX:
                    raise TickworkError(f"{message.name} {message.cause}")
                self._end(message.name, message.instance)
            case Pulse() if message.ticket:
                self.answer = message

    def _end(self, name: str, instance: int) -> None:
        for process in [each for each in self.processes if each.instance == instance]:
            process.is_dead = True
            self.processes.remove(process)
        self._words.append(Gone(name, instance))
        if name in self.current and self.current[name].instance == instance:
            self.current[name] = self.start(name, self.current[name].spec)

    def pulse_if_due(self) -> None:
        """A kernel that hangs does so in real time, which whoever runs the trial watches."""
