"""From an exception in a trial to its `Failure`."""

import re
import traceback
from pathlib import Path

from tickwork.hosts.playtest.invariants import InvariantBroken
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.save import Save
from tickwork.messages.errors import TickworkError
from tickwork.ops.soak.trial import Check, Failure
from tickwork.ops.soak.watching.endless import STILL_RUNNING

_TRACED = re.compile(r'File "([^"]+)", line (\d+)')
_NAMED = re.compile(r"([^\s:\"']+\.(?:py|lua|rules|cu)):(\d+)")


class Broken(Exception):
    """One of a trial's own checks has failed."""

    def __init__(self, check: Check, message: str, place: str) -> None:
        super().__init__(message)
        self.check, self.place = check, place


def failure_of(error: BaseException, tick: int) -> Failure:
    if isinstance(error, Broken):
        return Failure(error.check, tick, str(error), error.place)
    if isinstance(error, InvariantBroken):
        return Failure("invariant", tick, str(error), error.place)
    is_told = isinstance(error, TickworkError)
    told = str(error) if is_told else "".join(traceback.format_exception(error)).rstrip()
    if endless := STILL_RUNNING.search(told):  # it is stopped at any line of its loop
        return Failure("stall", tick, told, endless[1])
    lines = _NAMED.findall(told)[:1] or _TRACED.findall(told)[-1:]
    place = f"{Path(lines[0][0]).name}:{lines[0][1]}" if lines else type(error).__name__
    return Failure("error", tick, told, place)


def hash_failure(undisturbed: Save, disturbed: Save, tick: int) -> Failure:
    """It names the first entity and field that differ."""
    told = "the world differs from the undisturbed run's"
    if not (found := first_difference(undisturbed, disturbed)):
        return Failure("hash", tick, f"{told}, which itself comes out differently each time")
    field = re.sub(r"\[.*", "", found.field)
    return Failure("hash", tick, f"{told}: {found}", f"{found.component}.{field}".strip("."))
