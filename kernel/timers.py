"""Events that are due on later ticks."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, unpack
from tickwork.messages.orders import Fields

TIMERS_MAX = 1_000_000
TIMER_TICKS_MAX = 2**48


class Timer(NamedTuple):
    due_tick: int
    # Timers due together fire in the order that they were started.
    number: int
    name: str
    every_ticks: int
    data: Fields


class Timers:
    def __init__(self) -> None:
        self.heap: list[Timer] = []
        self._started = 0
        self._saved: bytes | None = None

    def start(self, now: int, ticks: int, every_ticks: int, name: str, data: Fields) -> None:
        if not (0 <= ticks <= TIMER_TICKS_MAX and 0 <= every_ticks <= TIMER_TICKS_MAX):
            raise WorldError(f"timer {name!r}: its time must be from 0 to 2**48 ticks")
        if len(self.heap) == TIMERS_MAX:
            raise WorldError(f"timer {name!r}: {TIMERS_MAX} are running already. Cancel some.")
        heapq.heappush(self.heap, Timer(now + ticks, self._started, name, every_ticks, data))
        self._started += 1
        self._saved = None

    def cancel(self, name: str) -> None:
        self.heap = sorted(timer for timer in self.heap if timer.name != name)
        self._saved = None

    def take_due(self, tick: int) -> Iterator[Timer]:
        while self.heap and self.heap[0].due_tick <= tick:
            timer = heapq.heappop(self.heap)
            if timer.every_ticks:
                heapq.heappush(self.heap, timer._replace(due_tick=tick + timer.every_ticks))
            self._saved = None
            yield timer

    def save(self) -> bytes:
        if self._saved is None:
            self._saved = pack([self._started, sorted(self.heap)])
        return self._saved

    def load(self, data: bytes) -> None:
        if data != self._saved:
            self._started, timers = unpack(data)
            self.heap, self._saved = [Timer(*timer) for timer in timers], data
