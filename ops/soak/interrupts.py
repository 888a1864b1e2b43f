"""Ctrl-C and SIGTERM, both as a `KeyboardInterrupt` that never lands inside a write."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interrupts:
    def __init__(self) -> None:
        # The first that came, or 0.
        self.signal = 0
        self._is_held = self._is_pending = False

    def __enter__(self) -> "Interrupts":
        self._before = {number: signal.signal(number, self._take) for number in _SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    @contextmanager
    def held(self) -> Iterator[None]:
        self._is_held, self._is_pending = True, False
        try:
            yield
        finally:
            self._is_held = False
        if self._is_pending:
            raise KeyboardInterrupt

    def _take(self, number: int, _: object) -> None:
        self.signal, self._is_pending = self.signal or number, True
        if not self._is_held:
            raise KeyboardInterrupt
