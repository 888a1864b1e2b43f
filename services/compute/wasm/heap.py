"""A wasmtime store and its one memory, in which buffers are handed out."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np
import wasmtime

from tickwork.messages.compute import KernelFault
from tickwork.services.compute.wasm import layout
from tickwork.services.compute.wasm.modules import engine

BYTES_MAX = 3 * 2**30
_PAGE = 2**16
# Processors take addresses that are a multiple of 4 KiB apart for the same, and stall.
_STAGGER = 5 * 64


class Heap:
    def __init__(self) -> None:
        # Of the buffers, as (start, end) in order.
        self._taken: list[tuple[int, int]] = []
        self._open(layout.HEAP + _PAGE)

    def _open(self, size: int) -> None:
        self.store = wasmtime.Store(engine())
        limits = wasmtime.Limits(-(-size // _PAGE), None)
        self.memory = wasmtime.Memory(self.store, wasmtime.MemoryType(limits))
        self._map()

    def _map(self) -> None:
        raw = self.memory.get_buffer_ptr(self.store)
        # A view that outlives its store's use must still point at something.
        raw.store = self.store  # type: ignore[attr-defined]
        self.bytes = memoryview(raw).cast("B")

    @property
    def end(self) -> int:
        return (self._taken[-1][1] if self._taken else layout.HEAP) + layout.MARGIN

    def renew(self) -> None:
        """Move to a new store. Only so does wasmtime let go of instances, and of grown memory."""
        old = self.bytes
        self._open(self.end)
        for start, end in self._taken:
            self.bytes[start:end] = old[start:end]

    def take(self, size: int) -> int:
        """The address of the first gap that fits."""
        size = layout.aligned(size) + _STAGGER
        at, address = 0, layout.HEAP
        for start, end in self._taken:
            if start - address >= size:
                break
            at, address = at + 1, end
        # With 2**31 elements, a negative index could pass for one inside.
        if size >= 2**31 or address + size - layout.HEAP > BYTES_MAX:
            raise KernelFault(
                f"there is no room for a buffer of {size - _STAGGER:,} bytes: kernels have "
                f"{BYTES_MAX // 2**30} GiB in all, and under 2 for each. "
                "Use fewer buffers at once, or smaller ones."
            )
        if (lack := address + size + layout.MARGIN - len(self.bytes)) > 0:
            self.memory.grow(self.store, -(-lack // _PAGE))
            self._map()
        self._taken.insert(at, (address, address + size))
        return address

    def give_back(self, address: int) -> None:
        del self._taken[bisect(self._taken, (address,))]


@dataclass(slots=True, eq=False)
class Resident:
    """A buffer in a machine's memory."""

    heap: Heap
    # 0 once it is freed.
    address: int
    dtype: np.dtype
    length: int

    @property
    def view(self) -> np.ndarray:
        """Ask again after any other call to the machine, which may have moved its memory."""
        assert self.address, "this buffer was freed"
        return np.frombuffer(self.heap.bytes, self.dtype, self.length, self.address)
