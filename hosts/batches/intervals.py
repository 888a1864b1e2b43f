"""Means and rates, with 95% confidence intervals."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

_Z = 1.959964
# Student's t for 1 to 4 degrees of freedom. From 5 on, the series is within 0.002.
_FEW = (12.7062, 4.3027, 3.1824, 2.7764)


class Estimate(Struct):
    """`low` and `high` are None for the mean of one world."""

    mean: float
    low: float | None
    high: float | None
    count: int
    is_rate: bool = False

    def __str__(self) -> str:
        if self.low is None or self.high is None or self.low == self.high:
            return f"{self.mean:.6g}"
        if self.is_rate:
            return f"{self.mean:.1%} ({self.low * 100:.1f}-{self.high * 100:.1f})"
        margin = self.high - self.mean
        places = max(1 - math.floor(math.log10(margin)), 0) if 0 < margin < math.inf else 0
        return f"{self.mean:.{places}f} ±{margin:.{places}f}"


def rate_of(truths: Sequence[bool]) -> Estimate:
    """Wilson's interval, which holds near 0 and 1 too."""
    count, rate = len(truths), sum(truths) / len(truths)
    scale = 1 + _Z**2 / count
    middle = (rate + _Z**2 / (2 * count)) / scale
    margin = _Z * math.sqrt(rate * (1 - rate) / count + (_Z / (2 * count)) ** 2) / scale
    return Estimate(rate, max(middle - margin, 0), min(middle + margin, 1), count, True)


def mean_of(numbers: Sequence[float]) -> Estimate:
    values, count = np.array(numbers, float), len(numbers)
    if count == 1 or values.min() == values.max():
        end = None if count == 1 else float(values[0])
        return Estimate(float(values[0]), end, end, count)
    with np.errstate(all="ignore"):
        mean, deviation = float(values.mean()), float(values.std(ddof=1))
    margin = _student(count - 1) * deviation / math.sqrt(count)
    return Estimate(mean, mean - margin, mean + margin, count)


def _student(freedom: int) -> float:
    if freedom <= len(_FEW):
        return _FEW[freedom - 1]
    z = _Z
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return z + sum(term / freedom ** (power + 1) for power, term in enumerate(terms))
