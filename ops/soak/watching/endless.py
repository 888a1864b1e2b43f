"""Stopping a function of the game's that never returns, so that its trial still has a verdict."""

import re
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from traceback import walk_stack
from types import FrameType

from tickwork.hosts.authoring.importing import GameImporter
from tickwork.launch.profile import load_profile
from tickwork.messages.system.signals import repeating

# A server passes on only the text of its game's error, so that is where the place is found.
STILL_RUNNING = re.compile(r"TimeoutError: (\S+ in .+) is still running after [\d.]+ s\.")
LIMIT_S = load_profile("server").kernel.silence_s
_LOOK_S = 0.5
# Recording and shrinking a hang repeat it many times, so a known one gets less.
_LIMIT_AGAIN_S = 2.0
known_places: set[str] = set()


def stopping_endless_calls() -> AbstractContextManager[None]:
    """On the main thread. It goes by processor time, so a busy machine raises no alarm."""
    return repeating(_Watch().look, _LOOK_S, cpu=True)


class _Watch:
    def __init__(self) -> None:
        # With its caller, since a generator keeps one frame over many ticks.
        self._call: tuple[FrameType, FrameType | None] | None = None
        self._seconds = 0.0

    def look(self, *_: object) -> None:
        frames = [frame for frame, _ in walk_stack(sys._getframe())]
        own = [
            each for each in frames if isinstance(each.f_globals.get("__loader__"), GameImporter)
        ]
        if not own or any(map(_is_preparing, frames[: frames.index(own[-1]) + 1])):
            return
        call, code = (own[-1], own[-1].f_back), own[-1].f_code
        self._call, self._seconds = call, self._seconds + _LOOK_S if call == self._call else 0.0
        place = f"{code.co_qualname} in {Path(code.co_filename).name}"
        limit_s = min(LIMIT_S, _LIMIT_AGAIN_S) if place in known_places else LIMIT_S
        if self._seconds >= limit_s:
            known_places.add(place)
            told = f"{place} is still running after {limit_s:g} s. Is a loop endless?"
            raise TimeoutError(told)


def _is_preparing(frame: FrameType) -> bool:
    """Importing and compiling take long, but only once."""
    return frame.f_code.co_name == "<module>" or frame.f_globals.get("__package__") == "numba.core"
