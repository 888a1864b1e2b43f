"""Letting the game's own exception out of a playtest, with only the game's own frames."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from tickwork.hosts.debugging.frames import without_engine
from tickwork.hosts.debugging.prints import stamping_prints
from tickwork.messages.errors import GameFault, TickworkError

Given = ParamSpec("Given")
Result = TypeVar("Result")


def runs_game(method: Callable[Given, Result]) -> Callable[Given, Result]:
    @wraps(method)
    def guarded(*arguments: Given.args, **options: Given.kwargs) -> Result:
        __tracebackhide__ = True  # pytest's way to leave a frame out
        try:
            with stamping_prints():
                return method(*arguments, **options)
        except Exception as caught:
            cause = caught.__cause__ if isinstance(caught, GameFault) else None
            error = cause or caught
        trace = without_engine(error.__traceback__)
        # A bug of the engine's own keeps its frames.
        is_told = trace or isinstance(error, TickworkError | AssertionError)
        raise error.with_traceback(trace if is_told else error.__traceback__)

    return guarded
