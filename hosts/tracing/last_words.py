"""Getting the last ticks out of a kernel that is stuck, crashing or about to be ended."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

from tickwork.hosts.ticking.session import Session
from tickwork.hosts.tracing.last_ticks import leave
from tickwork.hosts.tracing.tracer import Tracer
from tickwork.messages.system import signals

_PATIENCE_S = 2.0
_running: list[Session] = []


@contextmanager
def leaving_last_ticks(session: Session) -> Iterator[None]:
    _running.append(session)
    try:
        yield
    except BaseException:
        leave(session)
        raise
    finally:
        _running.remove(session)


def answer_signals() -> None:
    """Both end the process. The first is for a hang, and also writes down where it is."""
    signals.handle(signals.USER_1, _leave_and_die)
    signals.handle(signals.USER_2, _leave_and_die)
    signals.show_stack_on(signals.USER_1, sys.stderr.fileno())


def _leave_and_die(number: int, _: object) -> None:
    # This thread may be inside the game's code, where the guard lets no file be opened.
    writer = Thread(target=_write_down)
    writer.start()
    writer.join(_PATIENCE_S)
    signals.die_of(number)


def _write_down() -> None:
    for session in _running:
        leave(session)
    if Tracer.current:
        Tracer.current.flush()
