"""How any part of a full trial ends it."""

import os
import re
from time import monotonic

from tickwork.ops.soak.trial import Check, Failure

_FRAME = re.compile(r'File "(?:[^"]*/)?([^"/]+)", line (\d+)')


class Failed(Exception):
    def __init__(self, check: Check, tick: int, message: str, place: str = "") -> None:
        super().__init__(message)
        self.failure = Failure(check, tick, message, place)


class Patience:
    """A time limit that stretches while more processes want to run than there are cores."""

    def __init__(self, seconds: float) -> None:
        self._left_s, self._read_at = seconds, monotonic()

    def is_spent(self) -> bool:
        # Capped, so that a machine that was suspended does not wake to find the time gone.
        elapsed_s, self._read_at = min(monotonic() - self._read_at, 1), monotonic()
        self._left_s -= elapsed_s / max(os.getloadavg()[0] / (os.cpu_count() or 1), 1)
        return self._left_s < 0


def place_in(words: str) -> str:
    """A traceback's last line of code. With none, the words without their paths and numbers."""
    if frames := _FRAME.findall(words):
        return ":".join(frames[-1])
    return re.sub(r"/\S+/|\d+", "", words.strip().rpartition("\n")[2])[:120]
