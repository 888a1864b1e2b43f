"""Results that a system works out again only when what they were made from has changed."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from tickwork.kernel.table import Table
from tickwork.kernel.world import World

T = TypeVar("T")


def version_of(tables: Iterable[Table], keys: Iterable[str]) -> list[Any]:
    """Equal for as long as the tables keep their rows, and no write is made to those columns."""
    version: list[Any] = []
    for table in tables:
        columns = table.columns
        version += table, table.count, table.slots.writes
        version += [columns[key].writes for key in keys if key in columns]
    return version


class Memo(Generic[T]):
    """One result for each world, which must not refer to it. Losing one changes nothing."""

    def __init__(self) -> None:
        self._kept: WeakKeyDictionary[World, tuple[int, object, T]] = WeakKeyDictionary()

    def get(self, world: World, version: object, make: Callable[[], T]) -> T:
        kept = self._kept.get(world)
        if kept is None or kept[0] != world.restores or kept[1] != version:
            kept = self._kept[world] = world.restores, version, make()
        return kept[2]
