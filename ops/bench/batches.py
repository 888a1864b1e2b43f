"""`batch`: the same matches of `duel` through `tw.batch`, on one worker and on two."""

from collections.abc import Iterator
from time import monotonic

import tickwork as tw
from tickwork.messages.errors import TickworkError
from tickwork.ops.bench.measure import Row, row

_WORLDS, _FLOOR = 200, 1.7
# Without the pauses for showing cards, a match is short.
_BRISK = {"Flourish": 1, "Mind.Flourish": 1, "Ponder.windup": 1}


def batch() -> Iterator[Row]:
    """Each time is a whole call's, with starting Dask and the workers."""
    _timed(1, worlds=1)  # so that neither side pays for imports, or for a first compile
    (hashes, one_ms), (again, two_ms) = _timed(1, _WORLDS), _timed(2, _WORLDS)
    if hashes != again:
        raise TickworkError("batch: two workers gave other hashes than one did")
    yield row("batch", two_ms, "1 worker", one_ms, _FLOOR)


def _timed(workers: int, worlds: int) -> tuple[list[str], float]:
    started_s = monotonic()
    table = tw.batch(
        "duel", worlds, grid=_BRISK, until="rules.winner", workers=workers, progress=False
    )
    spent_ms = (monotonic() - started_s) * 1000
    if not table.is_whole:
        raise KeyboardInterrupt
    if table.failures:
        raise TickworkError(f"batch: {table.failures[0]['error']}")
    return table["hash"].tolist(), spent_ms
