"""A clock and timeouts that are fine enough to pace ticks by."""

import sys
import time


def sharpen() -> None:
    """On Windows both move in steps of 15.6 ms. Call before importing any name from `time`.

    A reading of `monotonic_ns` is then never to be compared with one of `monotonic`.
    """
    if sys.platform == "win32":
        import ctypes

        ctypes.WinDLL("winmm").timeBeginPeriod(1)
        if sys.version_info < (3, 13):
            # What Python itself does from 3.13. All processes read the same counter.
            # `time.monotonic` must stay coarse: Dask spins until two of its readings are equal.
            time.monotonic_ns = time.perf_counter_ns
