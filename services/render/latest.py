"""Work that is redone only when what it was done on is replaced."""

from collections.abc import Callable
from operator import is_
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Latest(Generic[T]):
    """Calls `function` again only when an argument is another object than last time."""

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        self._last: tuple[tuple[Any, ...], T] | None = None

    def __call__(self, *arguments: Any) -> T:
        if self._last is None or not all(map(is_, arguments, self._last[0])):
            self._last = arguments, self._function(*arguments)
        return self._last[1]
