"""How far a batch has come."""

from time import monotonic

from tickwork.messages.wording import clock


class Tally:
    def __init__(self, total: int) -> None:
        self._total, self._done, self._failed = total, 0, 0
        self._first_at = 0.0

    def count(self, has_failed: bool) -> None:
        self._first_at = self._first_at or monotonic()
        self._done, self._failed = self._done + 1, self._failed + has_failed

    def line(self) -> str:
        line = f"{self._done:,} of {self._total:,} worlds"
        line += f", {self._failed:,} failed" * bool(self._failed)
        if self._done > 1 and (spent_s := monotonic() - self._first_at) > 1:
            rate = (self._done - 1) / spent_s
            line += f", {rate:,.1f} a second, {clock((self._total - self._done) / rate)} left"
        return line
