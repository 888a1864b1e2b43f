"""numpy arrays that are given for several parameters of one launch."""

import numpy as np

from tickwork.content.kernels import ir
from tickwork.messages.errors import ContentError


def first_names(kernel: ir.Kernel, arrays: dict[str, np.ndarray]) -> dict[str, str]:
    """For each parameter, the first that was given the same array."""
    firsts: dict[str, str] = {}
    for name, array in arrays.items():
        where = f"{kernel.file}: kernel {kernel.name!r}"
        if name in kernel.writes and not array.flags.writeable:
            raise ContentError(
                f"{where} writes {name!r}, but that array is read-only. Pass a copy."
            )
        first = name
        for other in firsts:
            if not np.shares_memory(array, arrays[other]):
                continue
            if array.__array_interface__ == arrays[other].__array_interface__:
                first = firsts[other]
            elif {name, other} & kernel.writes:
                raise ContentError(
                    f"{where}: the arrays for {other!r} and {name!r} partly overlap, and one is "
                    "written. Pass the same array for both, or a copy for one."
                )
        firsts[name] = first
    return firsts
