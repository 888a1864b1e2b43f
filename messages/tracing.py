"""Tracing a service from outside, so that it needs no code for that."""

from collections import deque
from os import getpid
from time import monotonic_ns

from tickwork.messages import spans
from tickwork.messages.protocol import SPANS_MAX, Frame, Message, Spans
from tickwork.messages.service import Service
from tickwork.messages.spans import Span

# How long spans wait to be passed on, and so about how much a killed process loses.
FLUSH_NS = 100 * 10**6
# A renderer polls hundreds of times a second only to find that nothing is due.
_IDLE_POLL_NS = 100_000


def frame_identity(service: str, frame: Message) -> tuple[object, ...]:
    return service, frame.incarnation, frame.timeline, frame.tick, frame.sequence


def trace_service(service: Service, name: str) -> None:
    """Call after each `start`."""

    def handled(span: Span, _: object, message: Message) -> None:
        span.name, span.notes = f"{name}: {type(message).__name__}", {"tick": message.tick}
        if type(message) is Frame:
            spans.arrow_end("to", span, *frame_identity(name, message))

    def polled(span: Span, *_: object) -> bool:
        return span.ended_ns - span.began_ns > _IDLE_POLL_NS

    spans.probe(service, "handle", "", "service", handled)
    spans.probe(service, "poll", f"{name}: poll", "service", polled)
    service.trace()


def drained(waiting: deque[Span]) -> list[Span]:
    """Other threads may add to it meanwhile."""
    return [waiting.popleft() for _ in range(len(waiting))]


class Outbox:
    """The spans of a service's own process, on their way to the kernel."""

    def __init__(self) -> None:
        # While there is no kernel to take them, the oldest are dropped.
        self._waiting: deque[Span] = deque(maxlen=SPANS_MAX)
        self._due_ns = 0
        spans.listeners.append(self._waiting.append)
        spans.probe_collections()

    def take(self, at_once: bool = False) -> Spans | None:
        now_ns = monotonic_ns()
        if not (self._waiting and (at_once or now_ns >= self._due_ns)):
            return None
        self._due_ns = now_ns + FLUSH_NS
        return Spans(drained(self._waiting)[:SPANS_MAX], getpid(), now_ns)

    def close(self) -> None:
        spans.listeners.remove(self._waiting.append)
