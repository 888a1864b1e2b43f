"""Where things are in the one memory that a machine shares with all its modules."""

from dataclasses import dataclass

from tickwork.content.kernels import ir
from tickwork.content.kernels.limits import LOCAL_BYTES_MAX, SHARED_BYTES_MAX
from tickwork.content.kernels.types import BYTES
from tickwork.messages.compute import BLOCK_THREADS_MAX

# This many neighbouring threads run together, as a gang. It decides what a racing program and a
# float atomicAdd give, so it is part of the language and can never change.
LANES = 8
ALL = 2**LANES - 1
GANGS_MAX = BLOCK_THREADS_MAX // LANES

# A loop fails when fewer steps are left than this int64, which is 0 until a job is interrupted.
FLOOR = 0
# Of a fault: the lanes that were on, their row's first thread and their place along it, and the
# first lane's index or those of all.
ON, ROW, ALONG, DETAIL = 8, 12, 16, 20
INDICES = 32
# Lanes that are off store here.
NOWHERE = 128
# What changes as a job runs: the steps left, those at which to pause, the next block, a site.
STEPS, PAUSE, BLOCK_INDEX, SITE = 192, 200, 208, 220
GRID, BLOCK, SHARED_BYTES = 224, 236, 248
# Eight bytes each: a scalar, or a buffer's address and length.
PARAMETERS = 256

# Indices this far apart in neighbouring lanes are checked by their ends alone.
STRIDE_MAX = 16
# Lanes that are off may then reach this far outside an array. They change nothing there.
MARGIN = LANES * STRIDE_MAX * 8
_ARRAYS = 4096
# Buffers begin here. Pages below that no kernel has used take no memory.
HEAP = 4 * BLOCK_THREADS_MAX * LOCAL_BYTES_MAX
FRAME_BYTES_MAX = (HEAP - 2**22) // GANGS_MAX


def aligned(size: int, to: int = 64) -> int:
    return -(-size // to) * to


def size_of(array: ir.Array) -> int:
    """A local array keeps each element's lanes side by side."""
    return aligned(array.length * BYTES[array.type] * (LANES if array.space == "local" else 1))


@dataclass(frozen=True, slots=True)
class Layout:
    # By name. A local array's is within its gang's frame.
    addresses: dict[str, int]
    # Where the shared arrays begin, and where those of a fixed length end.
    shared: int
    extern: int
    # Of the first frame. Only a kernel with barriers needs more than one.
    frames: int
    local_bytes: int


def layout_of(kernel: ir.Kernel) -> Layout:
    addresses: dict[str, int] = {}

    def place(space: ir.Space, address: int) -> int:
        for array in kernel.arrays:
            if array.space == space and array.length:
                addresses[array.name] = address
                address += size_of(array)
        return address

    shared = place("constant", _ARRAYS)
    extern = place("shared", shared)
    # As in CUDA, all `extern __shared__` arrays begin at one address.
    addresses |= {array.name: extern for array in kernel.arrays if not array.length}
    return Layout(addresses, shared, extern, extern + SHARED_BYTES_MAX, place("local", 0))
