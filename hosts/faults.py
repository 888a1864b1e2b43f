"""Turning an exception in a game's code into a message about the game's own lines."""

import os
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tickwork
from tickwork.messages.errors import ContentError, GameFault, TickworkError

_ENGINE = Path(tickwork.__file__).parent.parent
_ENGINE_PARTS = tuple(
    f"{root / part}{os.sep}"
    for part in ("kernel", "hosts", "messages")
    for root in (_ENGINE, _ENGINE / "tickwork")
)


def _games_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((*_ENGINE_PARTS, "<frozen"))
        and Path(frame.filename).name != "contextlib.py"
    ]


def game_fault(error: BaseException) -> TickworkError:
    """With the game's own traceback. If the engine alone raised, all of it is kept."""
    if isinstance(error, ContentError | GameFault):
        return error
    frames = _games_frames(error)
    if not frames and not isinstance(error, TickworkError):
        return GameFault("".join(traceback.format_exception(error)).rstrip())
    lines = ["Traceback (most recent call last):\n"] if frames else []
    lines += traceback.format_list(frames) + traceback.format_exception_only(error)
    return GameFault(re.sub(r"(?m)^tickwork\.[\w.]+\.", "", "".join(lines).rstrip()))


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
