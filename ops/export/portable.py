"""The engine's compiled code, made for any CPU and found wherever the folder lies.

Run as a program with the names of parts, it compiles them and prints the folder of each.
"""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from numba.core import caching, config

from tickwork.ops.export.program import PORTABLE


class Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    """numba's own goes by the source's whole path and, once frozen, by the program's bytes.

    The engine's folders are named for their sources already.
    """

    @classmethod
    def from_function(cls, function: Any, file: str) -> Any:
        is_engines = str(function.__module__).startswith("tickwork.") and config.CACHE_DIR
        return super().from_function(function, file) if is_engines else None

    @classmethod
    def get_suitable_cache_subpath(cls, file: str) -> str:
        return PORTABLE

    def get_source_stamp(self) -> str:
        return PORTABLE


def _compile(part: str) -> list[Path]:
    package = f"tickwork.kernel.systems.{part}"
    if part != "rules":
        import_module(f"{package}.loading").load()
        return [import_module(f"{package}.compiled").LIBRARY.folder / PORTABLE]
    import_module(f"{package}.machine").load()
    answering = import_module(f"{package}.answering")
    answers = [
        Path(each._cache.cache_path) for each in (answering.from_column(), answering.from_grid())
    ]
    return [import_module(f"{package}.engine.compiled").LIBRARY.folder / PORTABLE, answers[0]]


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(*_compile(name), sep="\n")
