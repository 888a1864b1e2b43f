"""Handing work to the GPU without seeming to hang."""

import time
from collections.abc import Callable
from typing import Any

from tickwork.services.render.gpu import Gpu

_POLL_S = 0.001
# Far more than the error of reading two clocks in turn.
_PROGRESS_S = 0.005


def submit(gpu: Gpu, encoder: Any, beat: Callable[[], None]) -> None:
    await_software(gpu, beat)
    gpu.queue.submit([encoder.finish()])


def await_software(gpu: Gpu, beat: Callable[[], None]) -> None:
    """A software adapter blocks a call until its last work is done, which may compile for seconds.

    It works on threads of this process. Once those stand still, it is a hang after all.
    """
    if gpu.is_software:
        seen_s = _other_threads_s()
        while gpu.is_busy():
            time.sleep(_POLL_S)
            if (worked_s := _other_threads_s()) > seen_s + _PROGRESS_S:
                seen_s = worked_s
                beat()


def _other_threads_s() -> float:
    return time.process_time() - time.thread_time()
