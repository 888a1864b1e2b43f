"""Random numbers: named streams whose positions are state, and draws found by address."""

import operator
from collections.abc import MutableSequence, Sequence
from hashlib import blake2b
from itertools import accumulate
from math import inf
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import pack, unpack
from tickwork.messages import draws, maths

if TYPE_CHECKING:
    from tickwork.kernel.world import World

T = TypeVar("T")


class Random:
    """Like `random.Random`. With `size`, a method gives that many of its draws as an array."""

    def __init__(self, key: Any) -> None:
        self.key = key
        self._position = 0

    @staticmethod
    def at(seed: int, domain: str, address: Sequence[Any]) -> "Random":
        key: Any = draws.stream_key(seed, f"@{domain}")
        for part in address:
            if isinstance(part, Entity | Entities):
                part = part.id if isinstance(part, Entity) else part.ids
            if isinstance(part, np.ndarray) and part.ndim and part.dtype.kind in "iu":
                key = draws.draw(key, part.astype(np.uint64))
            else:
                key = draws.draw(key, operator.index(part) & draws.MASK)
        return Random(key)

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


class _Stream(Random):
    def __init__(self, world: "World", name: str) -> None:
        super().__init__(world.streams.key_of(name))
        self._world, self._name = world, name

    def _advance(self, count: int) -> int:
        self._world.check_writable("draw on a random stream (`random_at` is allowed)")
        return self._world.streams.advance(self._name, count)


class Streams:
    def __init__(self, world: "World") -> None:
        self._world = world
        self._streams: dict[str, Random] = {}
        # A stream that was never drawn on is not here, so asking for one leaves no trace.
        self.positions: dict[str, int] = {}
        # A client has no seed, and is told the keys of the streams that are shared.
        self.told_keys: dict[str, int] = {}

    def key_of(self, name: str) -> int:
        if name not in self._world.blueprint.shared_streams:
            return draws.stream_key(self._world.seed, name)
        # The usual hash could be run backwards to the seed, and so to every other stream.
        digest = blake2b(pack([self._world.seed, name]), digest_size=8).digest()
        return self.told_keys.get(name, int.from_bytes(digest, "little"))

    def named(self, name: str) -> Random:
        if name not in self._streams:
            self._streams[name] = _Stream(self._world, name)
        return self._streams[name]

    def advance(self, name: str, count: int) -> int:
        start = self.positions.get(name, 0)
        if count:
            self.positions[name] = (start + count) % 2**63
        return start

    def addressed(self, domain: str, address: Sequence[Any]) -> Random:
        return Random.at(self._world.seed, domain, address)

    def save(self) -> bytes:
        told = sorted(self.told_keys.items())
        return pack([self._world.seed, sorted(self.positions.items()), *told])

    def load(self, data: bytes) -> None:
        seed, positions, *told = unpack(data)
        self.positions = dict(positions)
        if seed != self._world.seed or dict(told) != self.told_keys:
            self._world.seed, self.told_keys = seed, dict(told)
            for name, stream in self._streams.items():
                stream.key = self.key_of(name)
