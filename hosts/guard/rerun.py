"""Finding the line that made a change, by running the code again under a trace function."""

import io
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from time import monotonic
from types import FrameType
from typing import Any, NamedTuple

from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.guard.owning import Owner
from tickwork.hosts.guard.sites import Site
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.world import World
from tickwork.messages.orders import Order

# Well within the time that a supervisor gives a kernel. Past it, the line is read from the source.
_SEARCH_S = 2.0


class Stretch(NamedTuple):
    start: Snapshot
    orders: list[Sequence[Order]]


class _Over(BaseException):
    pass


class Search:
    """`changed` says whether it has happened, and `undo` takes it back."""

    def __init__(self, owner: Owner, changed: Callable[[], bool], undo: Callable[[], None]) -> None:
        self._owner, self._changed, self._undo = owner, changed, undo
        self._deadline = monotonic() + _SEARCH_S
        self._at: Site | None = None
        self.site: Site | None = None
        self.happened = False

    def in_call(self, call: Callable[[], object]) -> None:
        tracer = sys.gettrace()
        with _quietly():
            sys.settrace(self._entered)
            try:
                call()
            finally:
                sys.settrace(tracer)
        self._undo()

    def in_last_tick(self, world: World, stretch: Stretch) -> None:
        """The ticks are made in a world of their own, which lacks any edits made by hand."""
        with _quietly():
            copy = _copy(world, stretch)
            for orders in stretch.orders[:-1]:
                self._keep_time()
                copy.step(orders)
            self._undo()
            self.in_call(lambda: copy.step(stretch.orders[-1]))
        self._undo()

    def in_any_tick(self, world: World, stretch: Stretch) -> None:
        count = 0
        with _quietly():
            copy = _copy(world, stretch)
            while count < len(stretch.orders) and not self.happened:
                self._keep_time()
                copy.step(stretch.orders[count])
                count, self.happened = count + 1, self._changed()
        self._undo()
        if self.happened:
            self._deadline = monotonic() + _SEARCH_S
            self.in_last_tick(world, Stretch(stretch.start, stretch.orders[:count]))

    def _keep_time(self) -> None:
        if monotonic() > self._deadline:
            raise _Over

    def _entered(self, frame: FrameType, event: str, _: Any) -> Any:
        return self._traced(frame, event, None) if self._owner.owns(frame.f_globals) else None

    def _traced(self, frame: FrameType, event: str, _: Any) -> Any:
        if self._changed():
            self.site, self.happened = self._at, True
            raise _Over
        self._keep_time()
        at: FrameType | None = frame
        if event != "line":
            at = frame.f_back if event != "exception" else frame
            while at and not self._owner.owns(at.f_globals):
                at = at.f_back
        if at:
            self._at = Site(at.f_code.co_filename, at.f_lineno)
        return self._traced


def _copy(world: World, stretch: Stretch) -> World:
    copy = World(world.blueprint, world.seed, start=False)
    copy.restore(stretch.start)
    return copy


@contextmanager
def _quietly() -> Iterator[None]:
    """What the game says it has said once already, and a failure only ends the search."""
    logs, nowhere = logging.root.manager.disable, io.StringIO()
    logging.disable()
    try:
        with repeating(), redirect_stdout(nowhere), redirect_stderr(nowhere):  # noqa: SIM117
            with suppress(Exception, SystemExit, _Over):
                yield
    finally:
        logging.disable(logs)
