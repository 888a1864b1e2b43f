"""Keeping what is in use, and as much of the rest as a budget allows."""

from collections import Counter
from collections.abc import Hashable, Set
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Cache(Generic[K, V]):
    """Counts the holders of each key, whether or not its value has come yet."""

    def __init__(self) -> None:
        self.values: dict[K, V] = {}
        self._sizes: dict[K, int] = {}
        self._holders: Counter[K] = Counter()
        # The values that nothing holds, from the one used longest ago.
        self._idle: dict[K, None] = {}
        self.idle_bytes = 0

    def is_held(self, key: K) -> bool:
        return key in self._holders

    def exchange(self, old: Set[K], new: Set[K]) -> None:
        """One holder lets go of `old` and takes `new`."""
        for key in new - old:
            self._holders[key] += 1
            self._wake(key)
        for key in old - new:
            self._holders[key] -= 1
            if not self._holders[key]:
                del self._holders[key]
                self.use(key)

    def use(self, key: K) -> V | None:
        """The value, which is now the last that would be evicted."""
        self._wake(key)
        if key in self.values and key not in self._holders:
            self._idle[key] = None
            self.idle_bytes += self._sizes[key]
        return self.values.get(key)

    def put(self, key: K, value: V, size_bytes: int) -> None:
        self._wake(key)
        self.values[key], self._sizes[key] = value, size_bytes
        self.use(key)

    def drop(self, key: K) -> V:
        self._wake(key)
        del self._sizes[key]
        return self.values.pop(key)

    def trim(self, idle_bytes_max: int) -> list[V]:
        """Evict until those that nothing holds are within the budget. Returns the evicted."""
        evicted = []
        while self.idle_bytes > idle_bytes_max:
            evicted.append(self.drop(next(iter(self._idle))))
        return evicted

    def _wake(self, key: K) -> None:
        if key in self._idle:
            del self._idle[key]
            self.idle_bytes -= self._sizes[key]
