"""Buffers and arrays as the `Values` that shapes name, with the blobs that carry the inputs."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from tickwork.content.kernels import ir
from tickwork.content.kernels.arguments import array_for, check_dtype
from tickwork.kernel.entity import Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute.ledger import Ledger
from tickwork.kernel.systems.compute.values import cells_of
from tickwork.kernel.systems.gpu.buffer import GpuBuffer
from tickwork.kernel.world import World
from tickwork.messages.drawing import (
    BLOB_BYTES_MAX,
    WHITE,
    AnyShape,
    Blob,
    GpuShape,
    Pixels,
    Points,
    Sent,
    Setting,
    Values,
)

_DRAWABLE = ("float32", "int32", "uint32")


class Inputs:
    """Those of one call."""

    def __init__(self, world: World, lends: bool = False) -> None:
        """If it `lends`, a blob names the world's buffer in place of holding its bytes."""
        self.world, self._lends = world, lends
        self._blobs: list[AnyShape] = []

    def around(self, shape: GpuShape, setting: Setting | None, level: int) -> list[AnyShape]:
        """The call's shapes. One that has a layer is in the world, whatever the setting."""
        shape.level = level
        if isinstance(shape, Points | Pixels):
            is_layered = shape.layer is not None
            shape.setting = replace(setting or Setting(), world=True) if is_layered else setting
        return [*self._blobs, shape]

    def blob(self, data: bytes, buffer: int | None = None) -> int:
        key = xxh3_64_intdigest(data) >> 1
        lent = buffer if self._lends else None
        self._blobs.append(Blob(0.0, 0.0, key, data if lent is None else None, lent))
        return key

    def argument(self, kernel: ir.Kernel, parameter: ir.Array, given: Any) -> Values:
        """For a parameter that the kernel only reads, unless it is a GPU buffer."""
        if isinstance(given, GpuBuffer):
            check_dtype(kernel, parameter, given.dtype)
            return given.resident
        if isinstance(given, Entity):
            dtype, data = self._contents(given)
            check_dtype(kernel, parameter, dtype)
            return self._sent(dtype, data, parameter.name, given.id)
        array = array_for(kernel, parameter, cells_of(given))
        return self._sent(parameter.type, array, parameter.name)

    def numbers(self, given: Any, what: str, colors: int | None = None) -> Values:
        """To draw from. For so many `colors`, whole numbers are one each, or else channels."""
        if isinstance(given, GpuBuffer):
            return given.resident
        if isinstance(given, Entity):
            dtype, data = self._contents(given)
            if dtype in _DRAWABLE:
                return self._sent(dtype, data, what, given.id)
            given = np.frombuffer(data, dtype)
        array = _array(given, what)
        if colors is not None and array.dtype.kind in "iu":
            if array.size == colors and array.itemsize > 1:
                return self._sent("uint32", _packed(array, what), what)
            array = array / np.float32(255)
        with np.errstate(over="ignore"):
            return self._sent("float32", array.astype("<f4", copy=False), what)

    def _contents(self, buffer: Entity) -> tuple[str, bytes]:
        own(self.world, buffer)
        return Ledger(self.world).contents(buffer.id)

    def _sent(
        self, dtype: Any, data: bytes | np.ndarray, what: str, buffer: int | None = None
    ) -> Sent:
        size_bytes = len(data) if isinstance(data, bytes) else data.nbytes
        count = size_bytes // np.dtype(dtype).itemsize
        if (needed := max(size_bytes, 4 * count)) > BLOB_BYTES_MAX:
            raise WorldError(
                f"{what} takes {needed:,} bytes, and one input to the GPU may take "
                f"{BLOB_BYTES_MAX:,}. Make the numbers in a GPU buffer instead."
            )
        key = self.blob(data if isinstance(data, bytes) else data.tobytes(), buffer)
        return Sent(key, count, dtype)


def filled(shapes: list[AnyShape], world: World) -> list[AnyShape]:
    """A script's shapes, with the bytes of each buffer of the world that was lent."""
    return [
        Blob(0.0, 0.0, shape.key, _lent(shape.buffer, world))
        if type(shape) is Blob and shape.buffer is not None
        else shape
        for shape in shapes
    ]


def _lent(buffer: int, world: World) -> bytes:
    try:
        return Ledger(world).contents(buffer)[1][:BLOB_BYTES_MAX]
    except WorldError:  # only a foreign service names a wrong one, and the viewer says so
        return b""


def _array(given: Any, what: str) -> np.ndarray:
    try:
        array = np.asarray(cells_of(given))
    except (TypeError, ValueError):
        array = np.zeros(())
    if array.ndim == 0 or array.dtype.kind not in "biuf":
        raise WorldError(f"{what} must be a buffer or an array of numbers, not {given!r:.80}")
    return array


def _packed(array: np.ndarray, what: str) -> np.ndarray:
    if array.itemsize > 4 and array.size and not 0 <= array.min() <= array.max() <= WHITE:
        raise WorldError(f"whole numbers in {what} are colours, from 0 to 0xFFFFFFFF")
    return array.astype("<u4", copy=False)
