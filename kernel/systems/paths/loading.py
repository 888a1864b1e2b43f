"""The way to this package's compiled functions."""

from functools import cache
from types import ModuleType

from tickwork.kernel.systems.compiling import loading


@cache
def load() -> ModuleType:
    loading.load(__package__, ["entries"], "the paths")
    from tickwork.kernel.systems.paths import entries

    return entries
