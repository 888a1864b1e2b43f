"""What `breakpoint()` and a fault do in a run, with `--debug` and without."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from traceback import walk_stack
from types import FrameType
from typing import Any

from tickwork.hosts.debugging.frames import is_routine_call
from tickwork.hosts.debugging.repeats import DEBUGGING, is_repeating
from tickwork.hosts.supervision.plan import Settings
from tickwork.kernel.systems.routines import Routine
from tickwork.messages.notices import Notices


def _remind(notices: Notices, flag: str, /, *_: Any, **__: Any) -> None:
    caller = sys._getframe(1)
    place = f"{caller.f_code.co_filename}:{caller.f_lineno}"
    notices.say(f"{place}: breakpoint() is passed over. To stop there, run with {flag}.")


def take_interrupt(frame: FrameType | None, is_stuck: bool) -> bool:
    """Whether Ctrl-C is the debugger's: to drop a line there, or to break into an endless loop."""
    stack = [each for each, _ in walk_stack(frame)] if frame else []
    if any(each.f_code.co_name == "cmdloop" for each in stack):
        raise KeyboardInterrupt
    in_game = any(map(is_routine_call, stack))
    if not (is_stuck and in_game and os.isatty(0)) or is_repeating():
        return False
    # An IDE has a button for this.
    set_trace = getattr(getattr(sys.breakpointhook, "__self__", None), "set_trace", None)
    if set_trace:
        set_trace(frame)
    return set_trace is not None


@contextmanager
def debugging(settings: Settings) -> Iterator[None]:
    """An IDE's debugger, or the one that PYTHONBREAKPOINT names, is left to do its own work."""
    chosen = os.environ.get("PYTHONBREAKPOINT", "")
    in_ide = sys.breakpointhook is not sys.__breakpointhook__
    with ExitStack() as undo:
        undo.callback(DEBUGGING.reset, DEBUGGING.set(settings.debug))
        undo.callback(setattr, sys, "breakpointhook", sys.breakpointhook)
        if settings.debug:
            from tickwork.hosts.debugging.game_pdb import GamePdb  # pdb is slow to import

            pdb = GamePdb()
            undo.callback(pdb.detach)
            if not (in_ide or chosen):
                sys.breakpointhook = pdb.stop
            if settings.replay or (os.isatty(0) and not (in_ide or sys.gettrace())):
                Routine.on_failure = pdb.examine
                undo.callback(setattr, Routine, "on_failure", None)
        elif not in_ide and chosen != "0":
            flag = "--pdb" if settings.replay else "--debug"
            sys.breakpointhook = partial(_remind, Notices(), flag)
        yield
