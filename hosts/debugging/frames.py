"""Telling the game's frames from the engine's."""

import os
from inspect import unwrap
from pathlib import Path
from types import FrameType, TracebackType

import tickwork
from tickwork.kernel.systems.routines import Routine
from tickwork.messages.packages import PACKAGES

# A trace wraps the method, in code that all its wrappers share.
_ROUTINE_CALL = unwrap(Routine.call).__code__

_PACKAGE = Path(tickwork.__file__).parent
# In a checkout the parts lie beside the package, which has links to them.
_ROOTS = {_PACKAGE, (_PACKAGE / "hosts").resolve().parent}
_ENGINE = tuple(f"{root / part}{os.sep}" for root in _ROOTS for part in PACKAGES)
_SAMPLES = tuple(f"{root / 'content' / 'games'}{os.sep}" for root in _ROOTS)
_DEBUGGERS = ("bdb", "pdb")


def is_sample(filename: str) -> bool:
    return filename.startswith(_SAMPLES)


def is_engines_file(filename: str) -> bool:
    if filename.startswith(_ENGINE):
        return not is_sample(filename)
    return filename.startswith("<frozen") or os.path.basename(filename) == "contextlib.py"


def without_engine(trace: TracebackType | None) -> TracebackType | None:
    """A copy of a traceback, with only the frames of the game and of the libraries that it uses."""
    kept = []
    while trace:
        if not is_engines_file(trace.tb_frame.f_code.co_filename):
            kept.append(trace)
        trace = trace.tb_next
    for each in reversed(kept):
        trace = TracebackType(trace, each.tb_frame, each.tb_lasti, each.tb_lineno)
    return trace


def is_debuggers(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") in _DEBUGGERS


def is_routine_call(frame: FrameType) -> bool:
    """Whether the engine calls one of the game's functions from it."""
    return frame.f_code is _ROUTINE_CALL
