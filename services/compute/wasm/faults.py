"""What a module left in memory as it failed, in words."""

import struct

from tickwork.content.kernels import ir
from tickwork.messages.compute import KernelFault, Launch
from tickwork.services.compute.wasm import layout
from tickwork.services.compute.wasm.code import Site


def fault_of(
    memory: memoryview,
    kernel: ir.Kernel,
    launch: Launch,
    sites: tuple[Site, ...],
    lengths: dict[str, int],
) -> KernelFault:
    """It names the first thread of its gang to fail."""
    site = sites[struct.unpack_from("<I", memory, layout.SITE)[0] - 1]
    on, row, along, detail = struct.unpack_from("<IIIi", memory, layout.ON)
    lanes = [lane for lane in range(layout.LANES) if on >> lane & 1]
    lane, line = lanes[0], site.line
    match site:
        case Site("index", array=ir.Array(name=name)):
            indices, length = _indices(memory, site, detail), lengths[name]
            lane = next(lane for lane in lanes if not 0 <= indices[lane] < length)
            cause = f"index {indices[lane]} is outside {name!r}, whose length is {length}."
        case Site("division"):
            cause = "whole-number division by zero."
        case Site("budget"):
            cause = (
                f"the budget of {launch.budget:,} steps ran out. A thread takes one to start, and "
                "one for each turn of a loop. Look for a loop that never ends, or raise the budget."
            )
        case _:
            # The detail is the site at which the others waited, unless they came to the end.
            line = sites[detail - 1].line if detail > 0 else line
            cause = (
                "only some threads of the block reach this __syncthreads(). All that have not "
                "returned must, so move it out of any condition that differs between them."
            )
    rows, x = divmod(row + along + lane, launch.block[0])
    z, y = divmod(rows, launch.block[1])
    block = struct.unpack_from("<3I", memory, layout.BLOCK_INDEX)
    who = f"kernel {kernel.name!r}, thread {(x, y, z)} of block {block}"
    return KernelFault(f"{kernel.file}:{line}: {who}: {cause}")


def _indices(memory: memoryview, site: Site, first: int) -> list[int]:
    if site.stride is None:
        indices = list(struct.unpack_from(f"<{layout.LANES}I", memory, layout.INDICES))
    else:
        indices = [first + lane * site.stride for lane in range(layout.LANES)]
    least = -(2**31) if site.signed else 0
    return [(index - least) % 2**32 + least for index in indices]
