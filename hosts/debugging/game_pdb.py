"""Python's debugger, kept to the game's own lines."""

import linecache
import os
import sys
import sysconfig
from bdb import BdbQuit
from pdb import Pdb
from types import FrameType
from typing import Any

from tickwork.hosts.authoring.faults import game_fault
from tickwork.hosts.debugging.frames import is_engines_file, is_sample, without_engine
from tickwork.hosts.debugging.repeats import is_repeating
from tickwork.kernel.errors import Refusal

_LIBRARIES = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib"))


def _is_games(frame: FrameType) -> bool:
    """Not the engine's, and not in a library, which the engine calls far more than a game does."""
    filename = frame.f_code.co_filename
    is_library = filename.startswith(_LIBRARIES) and not is_sample(filename)
    return not (is_engines_file(filename) or is_library or filename.startswith("<"))


class GamePdb(Pdb):
    """One serves a whole run, so that it keeps its breakpoints and displays."""

    def __init__(self) -> None:
        super().__init__(nosigint=True)
        self._examined: Exception | None = None
        self._has_quit = False

    def stop(self, *_: Any, **__: Any) -> None:
        """For `sys.breakpointhook`."""
        if not self._has_quit:
            self.set_trace(sys._getframe(1))

    def examine(self, error: Exception) -> None:
        """The post-mortem, for `Routine.on_failure`."""
        self._has_quit |= isinstance(error, BdbQuit)
        trace = without_engine(error.__traceback__)
        passing = isinstance(error, Refusal) or error is self._examined or is_repeating()
        if trace and not (passing or self._has_quit):
            self._examined = error
            self.detach()
            self.reset()
            self.message(str(game_fault(error)))
            self.interaction(None, trace)

    def detach(self) -> None:
        if getattr(sys.gettrace(), "__self__", None) is self:
            sys.settrace(None)

    def canonic(self, filename: str) -> str:
        """A recording's files have no place on the disk."""
        is_recorded = not os.path.isabs(filename) and filename in linecache.cache
        return filename if is_recorded else super().canonic(filename)

    def stop_here(self, frame: FrameType) -> bool:
        """Off the end of one of the game's functions, `next` goes to the start of the next."""
        if not super().stop_here(frame):
            return False
        if not (is_games := _is_games(frame)):
            self.set_step()
        return is_games
