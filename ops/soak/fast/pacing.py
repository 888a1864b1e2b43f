"""When the disturbed run's ticks fall due: the real driver, on a clock that misbehaves."""

from collections import deque
from random import Random

from tickwork.hosts.switchboard.lockstep import Lockstep
from tickwork.hosts.ticking.driver import TickDriver
from tickwork.ops.soak.fast.clock import Clock
from tickwork.ops.soak.watching.failures import Broken

_JITTERY_READINGS = 60
# Far more than waiting out any jump back takes.
_READINGS_MAX = 1000


class Pacing:
    def __init__(self, driver: TickDriver, clock: Clock) -> None:
        self._driver, self._clock = driver, clock
        self._due: deque[int] = deque()
        self._lateness_ns: deque[int] = deque()
        self._skew_ns = self._last_due_ns = 0

    def jump(self, by_ns: int) -> None:
        """The readings leap either way, though no time has passed for the services."""
        self._skew_ns += by_ns
        self._clock.epoch_ns += by_ns

    def jitter(self, late_ns_max: int, random: Random) -> None:
        self._lateness_ns += [random.randint(0, late_ns_max) for _ in range(_JITTERY_READINGS)]

    def next_tick(self, lockstep: Lockstep) -> int:
        """Wait for it, and return when it fell due."""
        if lockstep.held:
            lockstep.held = False
            self._driver.interrupt()
            self._due.clear()
        for _ in range(_READINGS_MAX):
            if self._due:
                return self._checked(self._due.popleft())
            clock, wake_ns = self._clock, (self._driver.next_due_ns() or 0) - self._skew_ns
            clock.now_ns = max(clock.now_ns, wake_ns)
            clock.now_ns += self._lateness_ns.popleft() if self._lateness_ns else 0
            self._due += self._driver.advance(clock.now_ns + self._skew_ns)
        raise Broken("stall", "time passes, and no tick falls due", "clock")

    def _checked(self, due_ns: int) -> int:
        if due_ns <= self._last_due_ns:
            raise Broken("stall", "a tick fell due before the one that it follows", "clock")
        self._last_due_ns = due_ns
        return due_ns - self._skew_ns
