"""Spans of time, for traces, the pacing report and `top`.

The engine's hot code has no calls to this. `probe` wraps its functions once somebody asks, so a
run that nobody looks at pays nothing.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from threading import get_native_id
from time import monotonic_ns
from typing import Any
from zlib import crc32

from tickwork.messages.span_record import Notes as Notes
from tickwork.messages.span_record import Shape
from tickwork.messages.span_record import Span as Span

# In place of a thread's id.
GPU_THREAD = 0
# The categories of the spans that are a game's to make cheaper.
COSTS = ("system", "draw", "routine", "lua", "game")
# Told of a call that has ended: its span, its result (None if it raised) and its arguments. It
# may change the span, and returns False to drop it.
Describe = Callable[..., bool | None]

# Each is given every span of this process, as that ends.
listeners: list[Callable[[Span], None]] = []
_collecting_since_ns = 0


def emit(ended: Span) -> None:
    for listener in listeners:
        listener(ended)


def emit_since(began_ns: int, name: str, category: str, notes: Notes | None = None) -> None:
    emit(Span(name, category, began_ns, monotonic_ns(), get_native_id(), notes))


def mark(name: str, category: str, notes: Notes | None = None, at_ns: int = 0) -> None:
    at_ns = at_ns or monotonic_ns()
    emit(Span(name, category, at_ns, at_ns, get_native_id(), notes, "mark"))


def count(name: str, values: Notes) -> None:
    now_ns = monotonic_ns()
    emit(Span(name, "counter", now_ns, now_ns, get_native_id(), values, "counter"))


def arrow_end(shape: Shape, within: Span, *identity: object) -> None:
    """Two ends with the same `identity` make an arrow, whatever their processes."""
    text = repr(identity).encode()
    # JSON's numbers are exact to 53 bits.
    arrow = crc32(text) << 21 | crc32(text[::-1]) >> 11
    at_ns = within.began_ns + 50
    emit(Span("frame", "flow", at_ns, at_ns, within.thread, None, shape, arrow))


@contextmanager
def span(name: str) -> Iterator[None]:
    """Have a block of the game's show under this name in a trace and in the pacing report."""
    began_ns = monotonic_ns()
    try:
        yield
    finally:
        if listeners:
            emit_since(began_ns, str(name), "game")


def probe(
    owner: object, attribute: str, name: str, category: str, describe: Describe | None = None
) -> None:
    """From now on, each call of that function is a span while anybody listens."""
    function = getattr(owner, attribute)
    if hasattr(function, "is_probed"):
        return

    @wraps(function)
    def probed(*arguments: Any, **options: Any) -> Any:
        if not listeners:
            return function(*arguments, **options)
        result, began_ns = None, monotonic_ns()
        try:
            result = function(*arguments, **options)
            return result
        finally:
            ended = Span(name, category, began_ns, monotonic_ns(), get_native_id())
            if not describe or describe(ended, result, *arguments, **options) is not False:
                emit(ended)

    probed.is_probed = True  # type: ignore[attr-defined]
    setattr(owner, attribute, probed)


def probe_collections() -> None:
    if _note_collection not in gc.callbacks:
        gc.callbacks.append(_note_collection)


def _note_collection(phase: str, info: dict[str, int]) -> None:
    global _collecting_since_ns
    if phase == "start":
        _collecting_since_ns = monotonic_ns()
    elif _collecting_since_ns:
        emit_since(_collecting_since_ns, "garbage collection", "gc", {**info})
