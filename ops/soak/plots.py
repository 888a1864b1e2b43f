"""The geometry of a report's plots, with as few points for a million trials as for a hundred."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tickwork.messages.wording import clock
from tickwork.ops.soak.flags import KINDS
from tickwork.ops.soak.tally import Row, Tally

# The box inside the axes, in the units of the SVG.
WIDTH, HEIGHT = 440, 170
_POINTS_MAX = 80
_SUFFIXES = ((1e9, "G"), (1e6, "M"), (1e3, "k"))
_STEPS = [digit * 10**power for power in range(20) for digit in (1, 2, 5)]
_TIME_STEPS = [
    *(unit * count for unit in (1, 60) for count in (1, 2, 5, 10, 15, 30)),
    *(3600 * count for count in _STEPS),
]
_Points = list[tuple[float, float]]


class Lines(NamedTuple):
    title: str
    across: str
    series: dict[str, _Points]
    x_marks: list[tuple[float, str]]
    y_marks: list[tuple[float, str]]


class Bar(NamedTuple):
    label: str
    # Of the longest: the solid part, and the pale part behind it.
    share: float
    pale_share: float
    text: str


def line_plots(tally: Tally) -> Iterator[Lines]:
    rows = sorted(tally.rows.values(), key=lambda row: row.at_s)
    if not rows:
        return
    failed = np.cumsum([bool(row.cause) for row in rows])
    picked = np.unique(np.linspace(0, len(rows) - 1, _POINTS_MAX).round().astype(int))
    counts: dict[str, _Points] = {
        "trials": [(0, 0), *((rows[index].at_s, index + 1) for index in picked)],
        "failures": [(0, 0), *((rows[index].at_s, failed[index]) for index in picked)],
    }
    yield _lines("Trials and failures", "time", counts)
    rows.sort()
    if speeds := _by_kind([row for row in rows if row.ticks and row.seconds], _speed):
        yield _lines("Ticks a second, on one worker", "trial", speeds)
    # One kind counts what the game holds, and another whole processes, so they share no scale.
    for kind, points in _by_kind([row for row in rows if row.memory_bytes], _peak).items():
        yield _lines("Peak of watched memory, in bytes", "trial", {kind: points})


def _speed(rows: Sequence[Row]) -> float:
    return sum(row.ticks for row in rows) / sum(row.seconds for row in rows)


def _peak(rows: Sequence[Row]) -> float:
    return max(row.memory_bytes for row in rows)


def _by_kind(rows: list[Row], measure: Callable[[Sequence[Row]], float]) -> dict[str, _Points]:
    series: dict[str, _Points] = {}
    for kind in KINDS:
        if own := [row for row in rows if row.kind == kind]:
            size = math.ceil(len(own) / _POINTS_MAX)
            groups = (own[start : start + size] for start in range(0, len(own), size))
            series[kind] = [(group[-1].number, measure(group)) for group in groups]
    return series


def _lines(title: str, across: str, series: Mapping[str, _Points]) -> Lines:
    spell, steps = (clock, _TIME_STEPS) if across == "time" else (_short, _STEPS)
    xs = _marks(max(x for points in series.values() for x, _ in points), steps)
    ys = _marks(max(y for points in series.values() for _, y in points), _STEPS)
    x_scale, y_scale = WIDTH / xs[-1], HEIGHT / ys[-1]
    placed = {
        name: [(round(x * x_scale, 1), round(HEIGHT - y * y_scale, 1)) for x, y in points]
        for name, points in series.items()
    }
    x_marks = [(round(x * x_scale, 1), spell(x)) for x in xs]
    y_marks = [(round(HEIGHT - y * y_scale, 1), _short(y)) for y in ys]
    return Lines(title, across, placed, x_marks, y_marks)


def _marks(top: float, steps: list[int]) -> range:
    """At most six steps of a round whole size, from 0 to `top` or beyond."""
    step = next(step for step in steps if step * 6 >= top)
    return range(0, max(math.ceil(top / step), 1) * step + 1, step)


def _short(value: float) -> str:
    size, suffix = next(((s, x) for s, x in _SUFFIXES if value >= s), (1, ""))
    return f"{value / size:.4g}{suffix}"


def fault_bars(tally: Tally) -> list[Bar]:
    top = max(tally.faults.values(), default=0) or 1
    return [Bar(kind, count / top, 0, f"{count:,}") for kind, count in tally.faults.most_common()]


def recovery_bars(tally: Tally) -> list[Bar]:
    spans = {
        kind: (float(np.median(times_ms)), max(times_ms))
        for kind, times_ms in tally.recoveries_ms.items()
        if times_ms
    }
    top = max((worst for _, worst in spans.values()), default=0) or 1
    return [
        Bar(kind, median / top, worst / top, f"{median:,.1f} / {worst:,.1f}")
        for kind, (median, worst) in sorted(spans.items(), key=lambda item: -item[1][1])
    ]
