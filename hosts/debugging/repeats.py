"""Marking ticks that are made again or only tried out, which print nothing and stop nowhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# The name of a standard stream, and some text for it.
Printed = tuple[str, str]

_REPEATING = ContextVar("repeating", default=False)
_HELD: ContextVar[list[Printed] | None] = ContextVar("held", default=None)
# Set under --debug, where a trace function is a debugger's and not, say, a coverage tool's.
DEBUGGING = ContextVar("debugging", default=False)


def is_repeating() -> bool:
    return _REPEATING.get()


def hold_print(stream: str, text: str) -> None:
    """Keep what a tick that may yet count has printed, to "stdout" or "stderr"."""
    if (held := _HELD.get()) is not None:
        held.append((stream, text))


def _set_trace(tracer: object) -> None:
    """The debugger of VS Code and PyCharm warns of `sys.settrace`, and has its own."""
    getattr(sys.modules.get("pydevd_tracing"), "SetTrace", sys.settrace)(tracer)  # type: ignore[arg-type]


@contextmanager
def repeating(held: list[Printed] | None = None) -> Iterator[None]:
    """`held` is given what would have been printed."""
    token, holding, hook = _REPEATING.set(True), _HELD.set(held), sys.breakpointhook
    tracer = sys.gettrace() if DEBUGGING.get() else None
    sys.breakpointhook = lambda *_, **__: None
    if tracer:
        _set_trace(None)
    try:
        yield
    finally:
        if tracer:
            _set_trace(tracer)
        sys.breakpointhook = hook
        _HELD.reset(holding)
        _REPEATING.reset(token)
