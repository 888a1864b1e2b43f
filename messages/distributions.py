"""Numbers, choices and shuffles from the draws of one key."""

import operator
from collections.abc import MutableSequence, Sequence
from itertools import accumulate
from math import inf
from typing import Any, TypeVar, overload

import numpy as np

from tickwork.messages import draws, maths
from tickwork.messages.errors import WorldError

T = TypeVar("T")


class Random:
    """Like `random.Random`. With `size`, a method gives that many of its draws as an array."""

    def __init__(self, key: Any) -> None:
        self.key = key
        self._position = 0

    def _advance(self, count: int) -> int:
        self._position += count
        return self._position - count

    def _bits(self, size: int | None) -> Any:
        if size is None:
            return draws.draw(self.key, self._advance(1))
        size = operator.index(size)  # a numpy integer would become the stream's position
        if size < 0 or isinstance(self.key, np.ndarray):
            raise WorldError("`size` must be 0 or more, and not go with an array of addresses")
        start = self._advance(size)
        return draws.draw(self.key, np.arange(start, start + size, dtype=np.uint64))

    @overload
    def random(self) -> float: ...
    @overload
    def random(self, size: int) -> np.ndarray: ...
    def random(self, size: int | None = None) -> Any:
        """From 0 up to but not including 1."""
        return draws.unit(self._bits(size))

    @overload
    def uniform(self, low: float, high: float) -> float: ...
    @overload
    def uniform(self, low: float, high: float, size: int) -> np.ndarray: ...
    def uniform(self, low: float, high: float, size: int | None = None) -> Any:
        """From `low` up to `high`."""
        return low + (high - low) * draws.unit(self._bits(size))

    @overload
    def randint(self, low: int, high: int) -> int: ...
    @overload
    def randint(self, low: int, high: int, size: int) -> np.ndarray: ...
    def randint(self, low: int, high: int, size: int | None = None) -> Any:
        """From `low` to `high`, both included."""
        low, high = operator.index(low), operator.index(high)
        if not 0 <= high - low < draws.BOUND_MAX:
            raise WorldError(f"randint({low}, {high}) must span 1 to {draws.BOUND_MAX} numbers")
        drawn = draws.below(self._bits(size), high - low + 1)
        return low + (drawn.astype(np.int64) if isinstance(drawn, np.ndarray) else drawn)

    def gauss(self, mean: float = 0.0, deviation: float = 1.0, size: int | None = None) -> Any:
        """Normally distributed, by the Box-Muller transform."""
        if size is None:
            first, second = self.random(), self.random()
        else:
            first, second = self.random(2 * size).reshape(-1, 2).T
        radius = maths.sqrt(-2 * maths.log(1 - first))
        return mean + deviation * radius * maths.cos(maths.tau * second)

    def chance(self, probability: float, size: int | None = None) -> Any:
        """True with that probability."""
        return draws.unit(self._bits(size)) < probability

    def choice(self, items: Sequence[T], weights: Sequence[float] | None = None) -> T:
        """One of `items`, each as likely as its weight if there are `weights`."""
        if not len(items):
            raise WorldError("there is nothing to choose from")
        if weights is None:
            return items[self.randint(0, len(items) - 1)]
        totals = list(accumulate(weights))
        if len(totals) != len(items) or min(weights) < 0 or not 0 < totals[-1] < inf:
            raise WorldError("each item needs a weight of 0 or more, and one must be above 0")
        drawn = self.random() * totals[-1]
        return next(item for item, total in zip(items, totals, strict=True) if drawn < total)

    def shuffle(self, items: MutableSequence[Any] | np.ndarray) -> None:
        """Put `items` in a random order, in place."""
        # The rows of an array are views, which swapping would overwrite.
        mixed = list(items.copy() if isinstance(items, np.ndarray) else items)
        for last in range(len(items) - 1, -1, -1):
            other = self.randint(0, last) if last else 0
            items[last], mixed[other] = mixed[other], mixed[last]
