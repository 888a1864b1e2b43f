"""A service as if in a process: the real loop and codec, over a simulated connection."""

from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Any
from unittest.mock import patch

from tickwork.messages import loop, protocol
from tickwork.messages.codec import Codec
from tickwork.messages.protocol import HEARTBEAT_NS, Message
from tickwork.messages.service import Service
from tickwork.ops.soak.fast.clock import Clock

_ROUTES = (b"%d" % number for number in count())
_DOWN, _UP = Codec(protocol.ToService), Codec(protocol.FromService)


class Process:
    """Also the `Client` that its loop sees. As over TCP, messages keep their order.

    `await_kernel` lets the kernel run while the service waits for an answer.
    """

    def __init__(
        self,
        service: Service,
        hello: protocol.Hello,
        clock: Clock,
        await_kernel: Callable[[], None],
    ) -> None:
        self.service, self.name, self.instance = service, hello.name, hello.instance
        self._clock, self._await_kernel = clock, await_kernel
        self.route = next(_ROUTES)
        # Each message with the time at which it arrives.
        self._down: deque[tuple[int, list[bytes]]] = deque()
        self._up: deque[tuple[int, list[bytes]]] = deque()
        self.latency_ns = self.frozen_until_ns = self.cut_until_ns = self.slow_until_ns = 0
        # Whether it dies as it next asks or answers.
        self.is_doomed = False
        self.is_dead = self._is_running = self._is_asking = False
        self._beat_ns = 0
        with patch.object(loop, "Client", lambda accepted: self):
            self._loop = loop.Connection(service, hello, "ipc:///")
        self.send(hello)

    @property
    def is_well(self) -> bool:
        until_ns = max(self.frozen_until_ns, self.cut_until_ns, self.slow_until_ns)
        return not self.is_dead and until_ns <= self._clock.now_ns

    def reconnect(self) -> None:
        """What was on its way is lost, and the kernel sees a stranger."""
        self.route = next(_ROUTES)
        self._down.clear()
        self._up.clear()

    def deliver(self, message: Message) -> None:
        self._down.append((self._arrival_ns(), list(map(bytes, _DOWN.encode(message)))))

    def heard(self) -> Any:
        """Let it run, and return its next message to have reached the kernel, or None."""
        now_ns = self._clock.now_ns
        if not self._is_running and now_ns >= self.frozen_until_ns:
            while not self.is_dead and (self._has_come(self._down) or now_ns >= self._beat_ns):
                self._turn()
        return _UP.decode(self._up.popleft()[1]) if self._has_come(self._up) else None

    def _turn(self) -> None:
        self._is_running, self._beat_ns = True, self._clock.now_ns + HEARTBEAT_NS // 2
        try:
            self._loop._turn()
        except Exception as error:
            self._loop._fail(error)
        finally:
            self._is_running = False
        self.is_dead |= self._loop._stopped

    def _arrival_ns(self) -> int:
        now_ns = self._clock.now_ns
        return now_ns + self.latency_ns + max(self.slow_until_ns - now_ns, 0) // 4

    def _has_come(self, queue: deque[tuple[int, list[bytes]]]) -> bool:
        return bool(queue) and max(queue[0][0], self.cut_until_ns) <= self._clock.now_ns

    def connect(self, address: str) -> None:
        """It always is."""

    def send(self, message: Message) -> None:
        self._is_asking |= type(message) is protocol.Ask
        self.is_dead |= self.is_doomed and type(message) is not protocol.Heartbeat
        if not self.is_dead:
            self._up.append((self._arrival_ns(), list(map(bytes, _UP.encode(message)))))

    def receive(self, wait_ms: int) -> Any:
        if self._is_asking and not (self.is_dead or self._has_come(self._down)):
            self._await_kernel()
        if self.is_dead:
            return protocol.Stop()
        message = _DOWN.decode(self._down.popleft()[1]) if self._has_come(self._down) else None
        self._is_asking &= not isinstance(
            message, protocol.Answer | protocol.Rejoin | protocol.Stop
        )
        return message
