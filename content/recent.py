"""Remembering the latest results of a pure function, for every thread of a process."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, Protocol, TypeVar


class Weighed(Protocol):
    @property
    def nbytes(self) -> int: ...


V = TypeVar("V", bound=Weighed)


class Recent(Generic[V]):
    """It keeps the last few whatever their size, since they are in use."""

    _KEPT_MIN = 2

    def __init__(self, count_max: int, bytes_max: int) -> None:
        self._count_max, self._bytes_max = count_max, bytes_max
        self._values: OrderedDict[Hashable, V] = OrderedDict()
        self._bytes = 0
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], V]) -> V:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
            value = self._values[key] = make()
            self._bytes += value.nbytes
            while len(self._values) > self._KEPT_MIN and (
                len(self._values) > self._count_max or self._bytes > self._bytes_max
            ):
                self._bytes -= self._values.popitem(last=False)[1].nbytes
            return value

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
            self._bytes = 0
