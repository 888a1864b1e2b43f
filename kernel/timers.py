"""Events that are due on later ticks."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, unpack
from tickwork.kernel.scope import Scope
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
    level: int = 0


class Timers:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        # Those of frozen scenes, each with the ticks that it has left for its `due_tick`.
        self.held: list[Timer] = []
        self._started = 0
        self._saved: bytes | None = None
        self._run([])

    def _run(self, timers: Iterable[Timer]) -> None:
        # A cancelled timer stays in the heap until it is due, so that cancelling needs no search.
        self._heap = sorted(timers)
        self.running = {timer.number: timer for timer in self._heap}
        self.numbers_by_name: dict[str, set[int]] = {}
        for timer in self._heap:
            self.numbers_by_name.setdefault(timer.name, set()).add(timer.number)

    def _push(self, timer: Timer) -> None:
        heapq.heappush(self._heap, timer)
        self.running[timer.number] = timer
        self.numbers_by_name.setdefault(timer.name, set()).add(timer.number)

    def _stop(self, timer: Timer) -> None:
        del self.running[timer.number]
        self.numbers_by_name[timer.name].remove(timer.number)
        if not self.numbers_by_name[timer.name]:
            del self.numbers_by_name[timer.name]

    def start(self, now: int, ticks: int, every_ticks: int, name: str, data: Fields) -> None:
        if not (0 <= ticks <= TIMER_TICKS_MAX and 0 <= every_ticks <= TIMER_TICKS_MAX):
            raise WorldError(f"timer {name!r}: its time must be from 0 to 2**48 ticks")
        if len(self.running) + len(self.held) >= TIMERS_MAX:
            raise WorldError(f"timer {name!r}: {TIMERS_MAX} are running already. Cancel some.")
        rest = self._started, name, every_ticks, data, self._scope.owner
        if self._scope.is_frozen:
            self.held.append(Timer(ticks, *rest))
        else:
            self._push(Timer(now + ticks, *rest))
        self._started += 1
        self._saved = None

    def cancel(self, name: str, level: int | None = None) -> None:
        """Frozen code stops frozen timers, and running code running ones: of `level`, or all."""
        self._saved = None
        if self._scope.is_frozen:
            self.held = sorted(
                each for each in self.held if each.name != name or level not in (None, each.level)
            )
            return
        for number in [*self.numbers_by_name.get(name, ())]:
            if level in (None, self.running[number].level):
                self._stop(self.running[number])
        if len(self._heap) > 2 * len(self.running):
            self._run(self.running.values())

    def sort_out(self, now: int, running: int, top: int) -> None:
        """Hold those of the levels below `running`, run the rest, and drop those above `top`."""
        thawed = (each._replace(due_tick=now + each.due_tick) for each in self.held)
        timers = [*self.running.values(), *thawed]
        self._run(each for each in timers if running <= each.level <= top)
        frozen = (each for each in timers if each.level < running)
        self.held = [each._replace(due_tick=each.due_tick - now) for each in frozen]
        self._saved = None

    def take_due(self, tick: int) -> Iterator[Timer]:
        while self._heap and self._heap[0].due_tick <= tick:
            timer = heapq.heappop(self._heap)
            if timer.number in self.running:
                self._stop(timer)
                if timer.every_ticks:
                    self._push(timer._replace(due_tick=tick + timer.every_ticks))
                self._saved = None
                yield timer

    def save(self) -> bytes:
        if self._saved is None:
            timers = [each if each.level else each[:-1] for each in sorted(self.running.values())]
            self._saved = pack([self._started, timers, *([sorted(self.held)] if self.held else [])])
        return self._saved

    def load(self, data: bytes) -> None:
        if data != self._saved:
            self._started, timers, *held = unpack(data)
            self.held = [Timer(*timer) for timers_held in held for timer in timers_held]
            self._run(Timer(*timer) for timer in timers)
            self._saved = data
