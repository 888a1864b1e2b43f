"""Telling a leak from a cache that fills, or from a game that grows for a while."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tickwork.ops.soak.watching.sizes import Holder

# Growth counts as a leak once it has lasted this long: two minutes of play.
LEAK_TICKS = 7200
# For each tick. Slower growth takes days to matter.
_RATES_MIN = {"entities": 1 / 30, "bytes": 1.0}
_QUARTERS, _SAMPLES = 4, 12
_STRIDE_TICKS_MIN = 4
_IF_MEANT = "If it is meant to, name it in `game.may_grow`."


def keeps_growing(samples: Sequence[tuple[int, int]], rate_min: float) -> bool:
    """Of (tick, size) in order: whether each quarter's least size passes the one before.

    It must do so by `rate_min` a tick, and at the end by half as much as at the start. The least
    size sees through what comes and goes.
    """
    if len(samples) < _QUARTERS:
        return False
    edges = [len(samples) * quarter // _QUARTERS for quarter in range(_QUARTERS + 1)]
    floors = [(samples[a][0], min(size for _, size in samples[a:b])) for a, b in pairwise(edges)]
    rates = [(b[1] - a[1]) / max(b[0] - a[0], 1) for a, b in pairwise(floors)]
    return min(rates) >= rate_min and rates[-1] >= rates[0] / 2


class Leak(NamedTuple):
    holder: Holder
    told: str


class GrowthWatch:
    """Measures a run of `ticks`, which goes on for as long as `goal` says."""

    def __init__(self, ticks: int) -> None:
        self.goal = ticks
        self._stride = max(ticks // _SAMPLES, _STRIDE_TICKS_MIN)
        self._samples: list[tuple[int, dict[Holder, int]]] = []
        self._suspects: set[Holder] | None = None

    def ticked(self, played: int, measure: Callable[[], dict[Holder, int]]) -> Leak | None:
        if not played % self._stride:
            self._samples.append((played, measure()))
        if played < self.goal or len(self._samples) < _SAMPLES:
            return None
        holders = {holder for holder in self._samples[-1][1] if holder.can_leak}
        holders &= holders if self._suspects is None else self._suspects
        self._suspects = {h for h in holders if keeps_growing(self._of(h), _RATES_MIN[h.unit])}
        if self._suspects and played >= LEAK_TICKS:
            return self._leak(min(self._suspects, key=self._blame))
        if self._suspects:
            self.goal, self._stride, self._samples = (
                played * 2,
                self._stride * 2,
                self._samples[1::2],
            )
        return None

    def bytes_in_use(self) -> list[tuple[int, int]]:
        return [
            (played, sum(size for holder, size in sizes.items() if holder.unit == "bytes"))
            for played, sizes in self._samples
        ]

    def _of(self, holder: Holder) -> list[tuple[int, int]]:
        return [(played, sizes.get(holder, 0)) for played, sizes in self._samples]

    def _blame(self, holder: Holder) -> tuple[object, ...]:
        """Entities explain their bytes, and a game's own component says more than `Pos`."""
        return holder.unit != "entities", not holder.is_own, holder.name

    def _leak(self, holder: Holder) -> Leak:
        (early, first), *_, (late, last) = self._of(holder)
        told = f"{first:,} {holder.unit} after {early:,} ticks, and {last:,} after {late:,}"
        return Leak(holder, f"{holder.name} keeps growing: {told}. {_IF_MEANT}")
