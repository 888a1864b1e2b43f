"""Noticing that the graphics device has gone, as after a driver's reset.

Some calls then raise, which ends the service by itself. For the rest, wgpu only logs it.
"""

import logging

import wgpu

from tickwork.messages.errors import TickworkError
from tickwork.services.render.gpu import Gpu, open_gpu


def working_gpu() -> Gpu:
    """The process's device, or a new one if an inline service before this one lost that."""
    try:
        open_gpu().device.create_buffer(size=4, usage="COPY_DST").destroy()
    except wgpu.GPUError:
        open_gpu.cache_clear()
    return open_gpu()


class LossWatch(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._is_lost = False
        wgpu.logger.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        self._is_lost |= record.getMessage().startswith("The WGPU device was lost")
        return True

    def check(self) -> None:
        """Ends the service, whose replacement opens a new device."""
        if self._is_lost:
            open_gpu.cache_clear()
            raise TickworkError("the graphics device was lost")

    def close(self) -> None:
        wgpu.logger.removeFilter(self)
