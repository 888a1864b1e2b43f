"""Marking ticks that are made again or only tried out, which print nothing and stop nowhere."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_REPEATING = ContextVar("repeating", default=False)
# Set under --debug, where a trace function is a debugger's and not, say, a coverage tool's.
DEBUGGING = ContextVar("debugging", default=False)


def is_repeating() -> bool:
    return _REPEATING.get()


def _set_trace(tracer: object) -> None:
    """The debugger of VS Code and PyCharm warns of `sys.settrace`, and has its own."""
    getattr(sys.modules.get("pydevd_tracing"), "SetTrace", sys.settrace)(tracer)  # type: ignore[arg-type]


@contextmanager
def repeating() -> Iterator[None]:
    token, hook = _REPEATING.set(True), sys.breakpointhook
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
        _REPEATING.reset(token)
