"""Compiling the engine, or loading it from the cache, before any tick waits for it.

Run as a program, it helps with a first compile: it works from the far end of the list, through the
cache.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from tickwork.content.compiled import helper_process

_MODULES = ("stepping", "probing", "walking")


@contextmanager
def _compiling() -> Iterator[None]:
    """numba makes so many objects that looking for garbage among them takes a fifth of its time.

    Our loops are vectorised by hand or are a few corners long, so LLVM's tries only slow them.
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
            gc.enable()


def _entries() -> list[tuple[Any, tuple[Any, ...]]]:
    for module in _MODULES:
        import_module(f"{__package__}.{module}")
    entries: list[tuple[Any, tuple[Any, ...]]] = import_module(f"{__package__}.compiled").ENTRIES
    return entries


def load() -> None:
    with _compiling(), ExitStack() as stack:
        entries, shown = _entries(), -1
        from tickwork.kernel.systems.physics.compiled import FOLDER

        cached = {file.name.partition("-")[0].partition(".")[2] for file in FOLDER.glob("*/*.nbc")}
        is_slow = not cached >= {dispatcher.__name__ for dispatcher, _ in entries}
        for number, (dispatcher, signature) in enumerate(entries):
            if is_slow and shown < 0:
                stack.enter_context(helper_process(__name__))
            if is_slow and (percent := 10 * (10 * number // len(entries))) > shown:
                _show(shown := percent)
            dispatcher.compile(signature)
            dispatcher.disable_compile()
            is_slow |= bool(dispatcher.stats.cache_misses)  # as for another CPU
    if is_slow:
        _show(100)


def _show(percent: int) -> None:
    end = "\r" if sys.stderr.isatty() and percent < 100 else "\n"
    print(
        f"Compiling the physics, just this once: {percent}%", end=end, file=sys.stderr, flush=True
    )


if __name__ == "__main__":
    with _compiling():
        for dispatcher, signature in reversed(_entries()):
            dispatcher.compile(signature)
