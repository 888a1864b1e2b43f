"""Compiling a package's library, or loading it from the cache, before any tick waits for it.

Run as a program, it helps with a first compile: it works from the far end of the list, through the
cache.
"""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from tickwork.content.compiled import helper_process

if TYPE_CHECKING:
    from tickwork.kernel.systems.compiling.decorators import Library


@contextmanager
def _compiling() -> Iterator[None]:
    """numba makes so many objects that looking for garbage among them takes a fifth of its time.

    Our loops are vectorised by hand or are a few turns long, so LLVM's tries only slow them.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    from numba.core import config

    vectorises, config.LOOP_VECTORIZE = config.LOOP_VECTORIZE, 0
    try:
        yield
    finally:
        config.LOOP_VECTORIZE = vectorises
        if was_enabled:
            gc.collect(1)  # or each young generation would search them in turn
            gc.enable()


def _library(package: str, modules: Sequence[str]) -> "Library":
    for module in modules:
        import_module(f"{package}.{module}")
    library: Library = import_module(f"{package}.compiled").LIBRARY
    return library


def load(package: str, modules: Sequence[str], title: str) -> None:
    """`modules` are those of the package that have entries. `title` is shown with the progress."""
    with _compiling(), ExitStack() as stack:
        library, shown = _library(package, modules), -1
        files, entries = library.folder.glob("*/*.nbc"), library.entries
        cached = {file.name.partition("-")[0].partition(".")[2] for file in files}
        is_slow = not cached >= {dispatcher.__name__ for dispatcher, _ in entries}
        for number, (dispatcher, signature) in enumerate(entries):
            if is_slow and shown < 0 and len(entries) > 1:
                stack.enter_context(helper_process(__name__, package, *modules))
            if is_slow and (percent := 10 * (10 * number // len(entries))) > shown:
                _show(title, shown := percent)
            if not dispatcher.signatures:  # another thread may have come first
                _spare_compiler(dispatcher._cache)
                dispatcher.compile(signature)
                dispatcher.disable_compile()
            is_slow |= bool(dispatcher.stats.cache_misses)  # as for another CPU
    if is_slow:
        _show(title, 100)


def _spare_compiler(cache: Any) -> None:
    """Before it reads its cache, numba readies its compiler and allocator, and imports scipy.

    That takes longer than the reading. Our code allocates nothing, and a compile readies both.
    """

    def load_overload(signature: Any, context: Any) -> Any:
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache.load_overload = load_overload


def _show(title: str, percent: int) -> None:
    end = "\r" if sys.stderr.isatty() and percent < 100 else "\n"
    print(f"Compiling {title}, just this once: {percent}%", end=end, file=sys.stderr, flush=True)


if __name__ == "__main__":
    with _compiling():
        for dispatcher, signature in reversed(_library(sys.argv[1], sys.argv[2:]).entries):
            dispatcher.compile(signature)
