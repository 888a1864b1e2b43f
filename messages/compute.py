"""What a compute kernel is asked to do, wherever it runs."""

from msgspec import Struct

from tickwork.messages.errors import GameFault

Size = tuple[int, int, int]
BLOCK_THREADS_MAX = 1024
THREADS_MAX = 2**31 - 1
# In steps: a thread takes one to start, and one for each turn of a loop.
BUDGET = 2**31


class KernelFault(GameFault):
    """A kernel failed as it ran. The message names it, the line and the thread."""


class Launch(Struct, frozen=True, omit_defaults=True):
    grid: Size
    block: Size
    # For an `extern __shared__` array.
    shared_bytes: int = 0
    budget: int = BUDGET
