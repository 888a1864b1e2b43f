"""What a compute kernel is asked to do, wherever it runs."""

from msgspec import Struct
from xxhash import xxh3_128_digest

from tickwork.messages.errors import GameFault

Size = tuple[int, int, int]
BLOCK_THREADS_MAX = 1024
THREADS_MAX = 2**31 - 1
# In steps: a thread takes one to start, and one for each turn of a loop.
BUDGET = 2**31
# The lockstep service whose results a world takes.
SERVICE = "compute"


class KernelFault(GameFault):
    """A kernel failed as it ran. The message names it, the line and the thread."""


class Launch(Struct, frozen=True, omit_defaults=True):
    grid: Size
    block: Size
    # For an `extern __shared__` array.
    shared_bytes: int = 0
    budget: int = BUDGET


key_of = xxh3_128_digest


class Data(Struct, frozen=True, tag=True, array_like=True):
    """An array's bytes, and `key_of` them."""

    key: bytes
    data: bytes


class Output(Struct, frozen=True, tag=True, array_like=True):
    """An array that an earlier job writes: its `outputs[index]`."""

    job: bytes
    index: int


Argument = bool | int | float | Data | Output


class Job(Struct, frozen=True):
    """One launch and all that it reads. Jobs with the same `key` have the same result.

    Arguments are in the order of the parameters, whose types say how to read the bytes. No two
    arrays share memory, even if they are equal. An `Output` becomes `Data` once its job has landed,
    and the key stays.
    """

    key: bytes
    source: str
    # What messages call the source.
    file: str
    kernel: str
    launch: Launch
    arguments: tuple[Argument, ...]
    # The tick whose orders must have its result.
    due: int = 0


class Result(Struct, frozen=True, omit_defaults=True):
    """Each array that the job may write, in the order of the parameters, or else why it failed."""

    key: bytes
    outputs: tuple[bytes, ...] = ()
    fault: str = ""


def output_key(job: bytes, index: int) -> bytes:
    """A name for an output, before its bytes are known."""
    return key_of(job + index.to_bytes(4, "little"))
