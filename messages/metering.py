"""Timing a service from outside, so that it needs no code for that and pays nothing otherwise."""

from collections.abc import Callable, Sequence
from time import monotonic_ns, thread_time_ns
from typing import Any

from tickwork.messages.protocol import (
    TICK_NS,
    Frame,
    Measure,
    Message,
    Subscription,
    TickRequest,
    Timings,
    Welcome,
)
from tickwork.messages.service import Host, Service


class Tally:
    """Frame times since the last `take`."""

    def __init__(self) -> None:
        self._frames = self._total_ns = self._worst_ns = 0
        self._since_ns = monotonic_ns()

    def add(self, spent_ns: int) -> None:
        self._frames += 1
        self._total_ns += spent_ns
        self._worst_ns = max(self._worst_ns, spent_ns)

    def take(self) -> Timings:
        now_ns = monotonic_ns()
        timings = Timings(self._frames, self._total_ns, self._worst_ns, now_ns - self._since_ns)
        self._frames = self._total_ns = self._worst_ns = 0
        self._since_ns = now_ns
        return timings


class Metered(Service):
    """Stands in for a service while it is being measured.

    A frame is all that it does from one `Frame` or `TickRequest` to the next, or in a tick's
    length while none comes. For one that counts `frames_made`, it is each call that makes one.
    """

    def __init__(self, service: Service) -> None:
        self.service, self.tally, self.wakes = service, Tally(), service.wakes
        # In all of its calls.
        self.spent_ns = 0
        self._frame_ns: int | None = None
        self._frame_ends_ns = 0

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        return self.service.start(welcome, host)

    def handle(self, message: Message) -> Sequence[Message]:
        return self._timed(self.service.handle, message)

    def due_ns(self) -> int | None:
        return self.service.due_ns()

    def poll(self, now_ns: int) -> Sequence[Message]:
        return self._timed(self.service.poll, now_ns)

    def close(self) -> None:
        self.service.close()

    def timings(self) -> Timings:
        if monotonic_ns() >= self._frame_ends_ns:
            self._end_frame()
        timings = self.tally.take()
        timings.gauges = {name: float(value) for name, value in self.service.gauges().items()}
        return timings

    def _timed(self, call: Callable[[Any], Sequence[Message]], argument: Any) -> Sequence[Message]:
        made, began_ns, cpu_ns = self.service.frames_made, monotonic_ns(), thread_time_ns()
        replies = call(argument)
        spent_ns = monotonic_ns() - began_ns
        self.spent_ns += spent_ns
        if made is None:
            self._add_to_frame(spent_ns, began_ns, isinstance(argument, Frame | TickRequest))
        elif made != self.service.frames_made:
            # CPU time, since waiting for the display is no work.
            self.tally.add(thread_time_ns() - cpu_ns)
        return replies

    def _add_to_frame(self, spent_ns: int, began_ns: int, is_a_tick: bool) -> None:
        if is_a_tick or began_ns >= self._frame_ends_ns:
            self._end_frame()
            # The next tick may be late, and should still be what ends this frame.
            self._frame_ends_ns = began_ns + (2 * TICK_NS if is_a_tick else TICK_NS)
        self._frame_ns = (self._frame_ns or 0) + spent_ns

    def _end_frame(self) -> None:
        if self._frame_ns is not None:
            self.tally.add(self._frame_ns)
        self._frame_ns = None


def unmetered(service: Service) -> Service:
    return service.service if isinstance(service, Metered) else service


def measure(service: Service, request: Measure) -> tuple[Service, Sequence[Message]]:
    """What to run in the service's place from now on, and the answer to `request`."""
    if not request.on:
        return unmetered(service), ()
    if isinstance(service, Metered):
        return service, [service.timings()]
    return Metered(service), ()
