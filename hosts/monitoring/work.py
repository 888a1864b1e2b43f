"""What a kernel counts for `--metrics`."""

from bisect import bisect_left

from msgspec import Struct, field

from tickwork.hosts.ticking.driver import ClockTotals

# One bound is the length of a tick at 60 a second.
TICK_BOUNDS_S = (0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.0167, 0.033, 0.1, 0.25, 1.0)


class Work(Struct):
    # How many ticks took up to each bound and more than the one before; then all the longer ones.
    ticks: list[int] = field(default_factory=lambda: [0] * (len(TICK_BOUNDS_S) + 1))
    spent_s: float = 0.0
    checkpoints: int = 0
    clock: ClockTotals = field(default_factory=ClockTotals)

    def ticked(self, spent_s: float) -> None:
        self.ticks[bisect_left(TICK_BOUNDS_S, spent_s)] += 1
        self.spent_s += spent_s

    def __add__(self, other: "Work") -> "Work":
        clock = ClockTotals(
            clamped_ns=self.clock.clamped_ns + other.clock.clamped_ns,
            discarded_ticks=self.clock.discarded_ticks + other.clock.discarded_ticks,
        )
        ticks = [ours + theirs for ours, theirs in zip(self.ticks, other.ticks, strict=True)]
        checkpoints = self.checkpoints + other.checkpoints
        return Work(ticks, self.spent_s + other.spent_s, checkpoints, clock)
