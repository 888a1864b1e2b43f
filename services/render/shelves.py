"""Packing rectangles in rows."""

from bisect import bisect_left
from dataclasses import dataclass, field
from operator import attrgetter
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
    # From the left edge to the right edge of each run that was given back.
    gaps: dict[int, int] = field(default_factory=dict)

    def suits(self, height: int) -> bool:
        return height <= self.height <= 2 * height + 8


class Shelves:
    """`size` doubles as they fill, up to `side_max`."""

    def __init__(self, side: int, side_max: int) -> None:
        self.size, self._side_max = (min(side, side_max),) * 2, side_max
        self._shelves: list[_Shelf] = []
        # In pixels: of all the runs that were ever given out, and of the gaps among them.
        self.area = self.gap_area = 0

    def place(self, width: int, height: int) -> Region | None:
        if self.gap_area and (region := self._fill_gap(width, height)):
            return region
        size = self.size
        while (shelf := self._find_shelf(width, height, size)) is None:
            if min(size) >= self._side_max:
                return None
            size = self._doubled(size, width)
        self.size = size
        shelf.used_width += width
        self.area += width * shelf.height
        return Region(shelf.used_width - width, shelf.y, width, height)

    def free(self, region: Region) -> None:
        shelf = self._shelves[bisect_left(self._shelves, region.y, key=attrgetter("y"))]
        right = shelf.gaps.pop(region.x + region.width, region.x + region.width)
        left = next((left for left, end in shelf.gaps.items() if end == region.x), region.x)
        shelf.gaps[left] = right
        self.gap_area += region.width * shelf.height

    def clear(self) -> None:
        self._shelves.clear()
        self.area = self.gap_area = 0

    def _fill_gap(self, width: int, height: int) -> Region | None:
        for shelf in self._shelves:
            for left, right in shelf.gaps.items() if shelf.suits(height) else ():
                if left + width <= right:
                    del shelf.gaps[left]
                    if left + width < right:
                        shelf.gaps[left + width] = right
                    self.gap_area -= width * shelf.height
                    return Region(left, shelf.y, width, height)
        return None

    def _find_shelf(self, width: int, height: int, size: tuple[int, ...]) -> _Shelf | None:
        for shelf in self._shelves:
            if shelf.suits(height) and shelf.used_width + width <= size[0]:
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
