"""Keeping Python's garbage collector away from the engine's own modules."""

import gc
import sys
from importlib import import_module
from types import ModuleType


def import_for_good(name: str) -> ModuleType:
    """For a process that is the engine's own, and has loaded no game yet.

    What exists by the end is never searched for garbage: not meanwhile, in play or at exit.
    """
    if name in sys.modules or not gc.isenabled():
        return import_module(name)
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()
