"""Compiling the engine, or loading it from the cache, before any tick waits for it."""

import sys
from functools import cache
from importlib import import_module

from tickwork.kernel.systems.physics import compiled

_MODULES = ("stepping", "probing", "walking")


@cache
def load() -> None:
    for module in _MODULES:
        import_module(f"{__package__}.{module}")
    is_slow = False
    for number, (dispatcher, signature) in enumerate(compiled.ENTRIES):
        is_slow = is_slow or not any(compiled.FOLDER.glob(f"*/*.{dispatcher.__name__}-*.nbc"))
        if is_slow:
            _show(100 * number // len(compiled.ENTRIES))
        dispatcher.compile(signature)
        dispatcher.disable_compile()
        is_slow |= bool(dispatcher.stats.cache_misses)
    if is_slow:
        _show(100)


def _show(percent: int) -> None:
    end = "\r" if sys.stderr.isatty() and percent < 100 else "\n"
    print(f"Compiling the physics, just this once: {percent}%", end=end, file=sys.stderr)
