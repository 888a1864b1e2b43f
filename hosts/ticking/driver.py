"""Turning clock readings into ticks. It reads no clock itself."""

from msgspec import Struct

from tickwork.launch.profile import Clock

# A nanosecond adds the tick rate to the phase, and a tick takes this much from it. In whole
# numbers, a second is exactly `rate` ticks however frames split it.
PHASE_PER_TICK = 10**9


class ClockTotals(Struct):
    """Accepted, clamped and excluded time add up to the span of the readings."""

    accepted_ns: int = 0
    # Beyond the frame clamp.
    clamped_ns: int = 0
    # While paused or held, or while a turn-based game waits.
    excluded_ns: int = 0
    # Accepted, but beyond the catch-up budget.
    discarded_ticks: int = 0
    regressions: int = 0


class TickDriver:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.totals = ClockTotals()
        self.phase = 0
        self.paused = False
        self._latest_ns: int | None = None
        self._interrupted = True

    def advance(self, now_ns: int) -> list[int]:
        """When each tick that is now due fell due, oldest first."""
        previous_ns = now_ns if self._latest_ns is None else self._latest_ns
        if now_ns < previous_ns:
            self.totals.regressions += 1
            return []
        self._latest_ns, elapsed_ns = now_ns, now_ns - previous_ns
        if self.paused or self._interrupted:
            self._interrupted = False
            self.totals.excluded_ns += elapsed_ns
            return []
        accepted_ns = min(elapsed_ns, self._clock.clamp_ms * 10**6)
        self.totals.accepted_ns += accepted_ns
        self.totals.clamped_ns += elapsed_ns - accepted_ns
        owed, self.phase = divmod(self.phase + accepted_ns * self._clock.rate, PHASE_PER_TICK)
        count = min(owed, self._clock.catch_up_ticks)
        self.totals.discarded_ticks += owed - count
        return [
            now_ns - (self.phase + back * PHASE_PER_TICK) // self._clock.rate
            for back in reversed(range(count))
        ]

    def next_due_ns(self) -> int | None:
        """The earliest reading that `advance` has a use for, or None while paused."""
        if self.paused:
            return None
        if self._interrupted or self._latest_ns is None:
            return self._latest_ns or 0
        wait_ns = -((self.phase - PHASE_PER_TICK) // self._clock.rate)
        # Under a clamp shorter than a tick, sleeping until the tick would lose time to it.
        return self._latest_ns + min(wait_ns, self._clock.clamp_ms * 10**6 // 2)

    def stand_by(self, now_ns: int) -> None:
        """Exclude the time so far, but for one tick's worth, so an order need not wait."""
        latest_ns = now_ns if self._latest_ns is None else self._latest_ns
        elapsed_ns = max(now_ns - latest_ns, 0)
        self.totals.excluded_ns += elapsed_ns
        self.phase = min(self.phase + elapsed_ns * self._clock.rate, PHASE_PER_TICK)
        self._latest_ns, self._interrupted = latest_ns + elapsed_ns, False

    def interrupt(self) -> None:
        """Forget the debt, and exclude the time up to the next reading: nothing is caught up."""
        self.phase, self._interrupted = 0, True

    def set_clock(self, clock: Clock) -> None:
        self._clock = clock

    def set_paused(self, paused: bool) -> None:
        if paused != self.paused:
            self.paused = paused
            self.interrupt()
