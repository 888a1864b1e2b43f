"""Timing two or more sides fairly, and the rows that report them."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

from msgspec import Struct

_ROUNDS = 15
_ROUND_S = 0.04


class Row(Struct, omit_defaults=True):
    """`speedup` is the peer's time over ours. `floor` and `met` are empty for a row without one."""

    name: str
    ours_ms: float
    peer: str
    peer_ms: float
    speedup: float
    floor: str = ""
    met: bool | None = None
    # Of the two figures, where they are not times.
    unit: str = "ms"


class MemoryRow(Struct):
    name: str
    ours_mb: float
    limit_mb: float
    met: bool


class LimitRow(Struct, omit_defaults=True):
    """A figure with no peer. `parts` may say what it is made of."""

    name: str
    ours_ms: float
    floor: str = ""
    met: bool | None = None
    unit: str = "ms"
    parts: dict[str, float] | None = None

    @classmethod
    def of(
        cls,
        name: str,
        figure: float,
        limit: float,
        unit: str = "ms",
        parts: dict[str, float] | None = None,
    ) -> "LimitRow":
        floor, met = (f"{limit:.4g} {unit}", figure <= limit) if limit else ("", None)
        return cls(name, round(figure, 5), floor, met, unit, parts)


def row(
    name: str, ours_ms: float, peer: str, peer_ms: float, speedup: float = 0, limit_ms: float = 0
) -> Row:
    """The floor is a `speedup` to reach, a `limit_ms` to stay under, or both."""
    result = Row(name, round(ours_ms, 5), peer, round(peer_ms, 5), round(peer_ms / ours_ms, 3))
    floors = [f"{speedup:g}x"] * bool(speedup) + [f"{limit_ms:g} ms"] * bool(limit_ms)
    if floors:
        result.floor = " and ".join(floors)
        result.met = peer_ms / ours_ms >= speedup and ours_ms <= (limit_ms or ours_ms)
    return result


def race(*sides: Callable[[], object]) -> list[float]:
    """Each side's median milliseconds a call. Rounds alternate, so that noise falls on all."""
    calls = [max(round(_ROUND_S / _time(side, 3)), 1) for side in sides]
    rounds = [
        [_time(side, count) for side, count in zip(sides, calls, strict=True)]
        for _ in range(_ROUNDS)
    ]
    return [median(times) * 1000 for times in zip(*rounds, strict=True)]


def _time(side: Callable[[], object], count: int) -> float:
    side()  # the side before has had the caches
    started = perf_counter()
    for _ in range(count):
        side()
    return (perf_counter() - started) / count
