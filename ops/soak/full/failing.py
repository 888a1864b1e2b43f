"""How any part of a full trial ends it."""

import os
import re
from time import monotonic

import psutil

from tickwork.messages.errors import TickworkError
from tickwork.ops.soak.trial import Check, Failure
from tickwork.ops.soak.watching.failures import failure_of


class Failed(Exception):
    def __init__(self, check: Check, tick: int, message: str, place: str = "") -> None:
        super().__init__(message)
        self.failure = Failure(check, tick, message, place)

    @classmethod
    def of(cls, failure: Failure) -> "Failed":
        return cls(failure.check, failure.tick, failure.message, failure.place)


class Patience:
    """A time limit that stretches while more processes want to run than there are cores."""

    def __init__(self, seconds: float) -> None:
        self._left_s, self._read_at = seconds, monotonic()

    def is_spent(self) -> bool:
        # Capped, so that a machine that was suspended does not wake to find the time gone.
        elapsed_s, self._read_at = min(monotonic() - self._read_at, 1), monotonic()
        self._left_s -= elapsed_s / max(psutil.getloadavg()[0] / (os.cpu_count() or 1), 1)
        return self._left_s < 0


def place_in(words: str) -> str:
    """The line of code that a log blames. With none, its last words less paths and numbers."""
    if ":" in (place := failure_of(TickworkError(words), 0).place):
        return place
    return re.sub(r"/\S+/|\d+", "", words.strip().rpartition("\n")[2])[:120]
