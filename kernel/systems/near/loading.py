"""The way to this package's compiled functions."""

from functools import cache
from types import ModuleType

from tickwork.kernel.systems.compiling import loading


@cache
def load() -> ModuleType:
    loading.load(__package__, ["entries"], "the neighbour queries")
    from tickwork.kernel.systems.near import entries

    return entries
