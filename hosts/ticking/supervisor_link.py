"""The kernel's socket, and its line to the supervisor on it."""

import sys
from collections import deque
from collections.abc import Callable
from time import monotonic_ns
from typing import Any

from tickwork.hosts.supervision.plan import Plan, Pulse, ToKernel
from tickwork.messages import protocol
from tickwork.messages.endpoints import Keys, Server
from tickwork.messages.protocol import HEARTBEAT_NS, Message


class Abandoned(BaseException):
    """The supervisor has gone."""


class SupervisorLink:
    def __init__(self, plan: Plan, abandoned: Callable[[], bool]) -> None:
        self.plan, self._abandoned = plan, abandoned
        self.server = Server(protocol.FromService | ToKernel, plan.address)
        self.describe: Callable[[], Pulse] = Pulse
        self._early: deque[tuple[bytes, Any]] = deque()
        self._attached = False
        self._pulsed_ns = 0
        self.listening = ""

    def listen(self) -> None:
        if listen := self.plan.profile.listen:
            allowed = [Keys.load(path, secret=False) for path in listen.allow]
            own = Keys.load(listen.key, secret=True)
            self.listening = self.server.listen(listen.address, own, allowed)
            print(f"listening on {self.listening}", file=sys.stderr)

    def receive(self, wait_ms: int) -> tuple[bytes, Any] | None:
        return self._early.popleft() if self._early else self.server.receive(wait_ms)

    def forget_window_events(self) -> None:
        """Those that have piled up count as one loss of the focus, which releases every key."""
        windows = set()
        while received := self.server.receive(0):
            if type(received[1]) is protocol.WindowEvents:
                windows.add(received[0])
            elif type(received[1]) is not protocol.Heartbeat:
                self._early.append(received)
        blur = protocol.WindowEvents([protocol.WindowEvent("blur", "", 0)])
        self._early += [(route, blur) for route in windows]

    def send(self, message: Message) -> None:
        if not self._attached:
            self._await_supervisor()
        message.incarnation = self.plan.incarnation
        self.server.send(self.plan.supervisor_route, message)

    def pulse_if_due(self) -> None:
        now_ns = monotonic_ns()
        if now_ns - self._pulsed_ns >= HEARTBEAT_NS:
            if self._abandoned():
                raise Abandoned
            self._pulsed_ns = now_ns
            self.send(self.describe())
            if self.server.door:
                self.server.door.check()

    def _await_supervisor(self) -> None:
        """A server can address only those that it has heard from."""
        while not self._attached:
            if self._abandoned():
                raise Abandoned
            if received := self.server.receive(100):
                self._early.append(received)
                self._attached = received[0] == self.plan.supervisor_route
