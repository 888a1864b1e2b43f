"""`batch`: the same matches of `duel` through `tw.batch`, on one worker and on two."""

from collections.abc import Iterator
from time import monotonic
from typing import NamedTuple

import tickwork as tw
from tickwork.messages.errors import TickworkError
from tickwork.ops.bench.measure import Row, row

_WORLDS, _FLOOR = 32, 1.7
# Without the pauses for showing cards, matches are short, so the last one idles a worker less.
_BRISK = {"Flourish": 1, "Mind.Flourish": 1, "Ponder.windup": 1}


class _Timed(NamedTuple):
    hashes: list[str]
    world_ms: float
    call_ms: float


def batch() -> Iterator[Row]:
    """The floor is on the time for a world. The whole call also starts Dask and the workers."""
    _timed(1, worlds=1)  # so that neither side pays for imports, or for a first compile
    one, two = _timed(1, _WORLDS), _timed(2, _WORLDS)
    if one.hashes != two.hashes:
        raise TickworkError("batch: two workers gave other hashes than one did")
    yield row("batch, a world", two.world_ms, "1 worker", one.world_ms, _FLOOR)
    yield row(f"batch, a call of {_WORLDS}", two.call_ms, "1 worker", one.call_ms)


def _timed(workers: int, worlds: int) -> _Timed:
    started = monotonic()
    columns = {"ended_at": lambda play: monotonic()}  # every process has the same clock
    table = tw.batch(
        "duel",
        worlds,
        grid=_BRISK,
        until="rules.winner",
        columns=columns,
        workers=workers,
        progress=False,
    )
    call_s = monotonic() - started
    if not table.is_whole:
        raise KeyboardInterrupt
    if table.failures:
        raise TickworkError(f"batch: {table.failures[0]['error']}")
    # Each worker's first world was played before that span, for all or most of its time.
    span_s = table["ended_at"].max() - table["ended_at"].min()
    world_ms = float(span_s) / max(worlds - workers, 1) * 1000
    return _Timed(table["hash"].tolist(), world_ms, call_s * 1000)
