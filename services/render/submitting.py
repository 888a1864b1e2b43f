"""Handing work to the GPU without seeming to hang."""

import time
from collections.abc import Callable
from typing import Any

from tickwork.services.render.gpu import Gpu

_POLL_S = 0.001
# Past this it is a hang after all.
_PATIENCE_S = 60.0


def submit(gpu: Gpu, encoder: Any, beat: Callable[[], None]) -> None:
    """A software adapter takes no work until the last is done, and that may compile for seconds."""
    if gpu.is_software:
        deadline_s = time.monotonic() + _PATIENCE_S
        while gpu.is_busy() and time.monotonic() < deadline_s:
            beat()
            time.sleep(_POLL_S)
    gpu.queue.submit([encoder.finish()])
