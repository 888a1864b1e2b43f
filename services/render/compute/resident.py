"""Arrays that stay on the graphics device."""

from itertools import count
from typing import Any

import numpy as np
import wgpu
from numpy.typing import ArrayLike, NDArray

from tickwork.content.kernels import ir
from tickwork.messages.errors import ContentError
from tickwork.services.render.gpu import Buffer, Gpu

_serials = count()


class Resident:
    """A bool takes four bytes in `buffer`, which has room for one item even if `length` is 0."""

    def __init__(self, gpu: Gpu, buffer: Buffer, type: ir.Type, length: int) -> None:
        assert buffer.size == _bytes(type, length)
        self._gpu, self.buffer, self.type, self.length = gpu, buffer, type, length
        # Unlike its address, never another's.
        self.serial = next(_serials)

    def write(self, values: ArrayLike, start: int = 0) -> None:
        """Takes effect before whatever is next submitted."""
        items = np.ascontiguousarray(np.asarray(values, self.type), _stored(self.type)).ravel()
        assert 0 <= start <= self.length - len(items)
        if len(items):
            self._gpu.queue.write_buffer(self.buffer, start * items.itemsize, items)

    def read(self) -> NDArray[Any]:
        self.read_into(array := np.empty(self.length, self.type))
        return array

    def read_into(self, array: NDArray[Any]) -> None:
        """Waits for all that was submitted. wgpu's `read_buffer` would make one more copy."""
        device, size = self._gpu.device, self.buffer.size
        staging = device.create_buffer(size=size, usage="COPY_DST|MAP_READ")
        encoder = device.create_command_encoder()
        encoder.copy_buffer_to_buffer(self.buffer, 0, staging, 0, size)
        self._gpu.queue.submit([encoder.finish()])
        staging.map_sync("READ_NOSYNC")
        items = np.frombuffer(staging.read_mapped(copy=False), _stored(self.type), self.length)
        array[...] = items.reshape(array.shape)
        del items
        staging.destroy()


def create_resident(gpu: Gpu, type: ir.Type, length: int) -> Resident:
    """Of zeros."""
    size, limits = _bytes(type, length), gpu.device.limits
    most = min(limits["max-storage-buffer-binding-size"], limits["max-buffer-size"])
    if size > most:
        raise ContentError(
            f"a buffer of {size:,} bytes is over this GPU's limit of {most:,}. Split it in several."
        )
    try:
        buffer = gpu.device.create_buffer(size=size, usage="STORAGE|VERTEX|COPY_SRC|COPY_DST")
    except wgpu.GPUError:
        raise ContentError(
            f"the GPU has no room for a buffer of {size:,} bytes. Use fewer or smaller buffers."
        ) from None
    return Resident(gpu, buffer, type, length)


def _stored(type: ir.Type) -> np.dtype[Any]:
    return np.dtype("uint32" if type == "bool" else type)


def _bytes(type: ir.Type, length: int) -> int:
    return max(length, 1) * _stored(type).itemsize
