"""One line that says how far a batch has come."""

import sys
from time import monotonic

_TERMINAL_S, _LOG_S = 0.2, 10.0


class Progress:
    def __init__(self, total: int) -> None:
        self._total, self._done, self._failed = total, 0, 0
        self._is_live = sys.stderr.isatty()
        self._shown_at = monotonic()
        self._first_at: float | None = None
        if self._is_live:
            self._show()

    def count(self, has_failed: bool) -> None:
        self._done, self._failed, now = self._done + 1, self._failed + has_failed, monotonic()
        self._first_at = self._first_at or now
        if now - self._shown_at >= (_TERMINAL_S if self._is_live else _LOG_S):
            self._show()

    def close(self) -> None:
        if self._is_live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def _show(self) -> None:
        self._shown_at = now = monotonic()
        line = f"{self._done:,} of {self._total:,} worlds"
        line += f", {self._failed:,} failed" * bool(self._failed)
        if self._first_at and self._done > 1 and now - self._first_at > 1:
            rate = (self._done - 1) / (now - self._first_at)
            minutes, seconds = divmod(round((self._total - self._done) / rate), 60)
            line += f", {rate:,.1f} a second, {minutes}:{seconds:02} left"
        print(f"\r{line}\x1b[K" if self._is_live else f"{line}\n", end="", file=sys.stderr)
        sys.stderr.flush()
