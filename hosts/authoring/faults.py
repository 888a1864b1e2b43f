"""Turning an exception in a game's code into a message about the game's own lines."""

import re
import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import StackSummary, TracebackException

from tickwork.hosts.debugging.frames import is_engines_file, without_engine
from tickwork.hosts.debugging.repeats import DEBUGGING
from tickwork.messages.errors import ContentError, GameFault, TickworkError

TRACEBACK = "Traceback (most recent call last):"
_NEEDS_DEBUG = "a debugger was started, and it has no terminal. Run the game with --debug."


class Stopped(Exception):
    """The run was told to stop in the middle of a tick, by its user or by the game."""


def _games_frames(error: BaseException) -> StackSummary:
    return traceback.extract_tb(without_engine(error.__traceback__))


def _drop_engine(told: TracebackException) -> bool:
    """From it, its causes and its group. Returns whether it is worth showing as a context."""
    frames = [frame for frame in told.stack if not is_engines_file(frame.filename)]
    worth_showing, told.stack = bool(frames or not told.stack), StackSummary.from_list(frames)
    for other in filter(None, [told.__cause__, *(told.exceptions or ())]):
        _drop_engine(other)
    if told.__context__ and not _drop_engine(told.__context__):
        told.__suppress_context__ = True
    return worth_showing


def game_fault(error: BaseException) -> TickworkError | Stopped:
    """With the game's own traceback. If the engine alone raised, all of it is kept."""
    if isinstance(error, ContentError | GameFault | Stopped):
        return error
    if isinstance(error, BdbQuit):
        return Stopped() if DEBUGGING.get() else GameFault(_NEEDS_DEBUG)
    told = TracebackException.from_exception(error)
    if not (without_engine(error.__traceback__) or isinstance(error, TickworkError)):
        return GameFault("".join(told.format()).rstrip())
    _drop_engine(told)
    return GameFault(re.sub(r"(?m)^tickwork\.[\w.]+\.", "", "".join(told.format()).rstrip()))


@contextmanager
def games_code() -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise game_fault(error) from error


@contextmanager
def declaring(place: object) -> Iterator[None]:
    """Around the loading of a game: any failure is a mistake in a file, told in one line."""
    try:
        yield
    except (BdbQuit, Stopped) as error:
        raise game_fault(error) from None
    except SyntaxError as error:
        raise ContentError(f"{error.filename or place}:{error.lineno or 1}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        folder = str(Path(str(place).split(": ")[0]).parent)
        own = [
            frame
            for frame in _games_frames(error)
            # A game's folder often holds its virtual environment.
            if frame.filename.startswith(folder)
            and "site-packages" not in frame.filename.removeprefix(folder)
        ]
        if isinstance(error, ContentError) and str(error).startswith(folder):
            raise
        where = f"{own[-1].filename}:{own[-1].lineno}" if own else place
        kind = "" if isinstance(error, TickworkError) else f"{type(error).__name__}: "
        raise ContentError(f"{where}: {kind}{error}") from error
