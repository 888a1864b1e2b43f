"""Compiling the engine, or loading it from the cache, before any tick waits for it."""

from tickwork.kernel.systems.compiling import loading


def load() -> None:
    loading.load(__package__, ("stepping", "probing", "walking"), "the physics")
