"""Packing rectangles in rows."""

from dataclasses import dataclass
from typing import NamedTuple


class Region(NamedTuple):
    x: int
    y: int
    width: int
    height: int


@dataclass(slots=True)
class _Shelf:
    y: int
    height: int
    used_width: int = 0


class Shelves:
    """`size` doubles as they fill, up to `side_max`."""

    def __init__(self, side: int, side_max: int) -> None:
        self.size, self._side_max = (min(side, side_max),) * 2, side_max
        self._shelves: list[_Shelf] = []

    def place(self, width: int, height: int) -> Region | None:
        size = self.size
        while (shelf := self._find_shelf(width, height, size)) is None:
            if min(size) >= self._side_max:
                return None
            size = self._doubled(size, width)
        self.size = size
        shelf.used_width += width
        return Region(shelf.used_width - width, shelf.y, width, height)

    def clear(self) -> None:
        self._shelves.clear()

    def _find_shelf(self, width: int, height: int, size: tuple[int, ...]) -> _Shelf | None:
        for shelf in self._shelves:
            if height <= shelf.height <= 2 * height + 8 and shelf.used_width + width <= size[0]:
                return shelf
        top = self._shelves[-1].y + self._shelves[-1].height if self._shelves else 0
        # Rounded up, so that pictures of nearly one height share a shelf.
        shelf = _Shelf(top, -(-height // 8) * 8)
        if width > size[0] or top + shelf.height > size[1]:
            return None
        self._shelves.append(shelf)
        return shelf

    def _doubled(self, size: tuple[int, ...], width_wanted: int) -> tuple[int, int]:
        width, height = size
        if width < self._side_max and (width < height or width < width_wanted):
            return min(2 * width, self._side_max), height
        if height < self._side_max:
            return width, min(2 * height, self._side_max)
        return min(2 * width, self._side_max), height
