"""Ending all that a process has started, even what has left its group or lost its parent."""

import ctypes
import os
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Only Linux can."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_descendants() -> None:
    """Again and again, since one may have started another meanwhile."""
    if sys.platform == "win32":
        return  # nothing leaves a `Group` there
    with suppress(ChildProcessError):  # which is how it ends: there are none left
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                import psutil  # most leave nothing, and then need not pay

                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
                os.wait()
