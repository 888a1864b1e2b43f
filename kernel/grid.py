"""A rectangle of cells, for a state to hold."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from numbers import Real
from textwrap import dedent
from typing import Any

import numpy as np

from tickwork.kernel.errors import WorldError

# The kinds of numpy array that a state can hold.
ARRAY_KINDS = "biufU"


class Grid:
    """`grid[x, y]` is a bool, an int, a float or one character, as `fill` is.

    `array` is the same cells in numpy, indexed `[y, x]`.
    """

    __slots__ = ("array",)

    def __init__(self, width: int, height: int, fill: bool | int | float | str = 0) -> None:
        if not isinstance(fill, int | float | str) or isinstance(fill, Enum):
            raise WorldError(f"a grid holds numbers or characters, not {fill!r}")
        self.array = np.empty((height, width), "<U1" if isinstance(fill, str) else type(fill))
        self.array[...] = self._checked(fill)

    @classmethod
    def of(cls, cells: Any) -> "Grid":
        """A copy of a 2-D array, a list of rows, or lines of text padded with spaces."""
        if isinstance(cells, str):
            lines = dedent(cells.replace("\r\n", "\n")).strip("\n").split("\n")
            cells = [list(line.ljust(max(map(len, lines)))) for line in lines]
        grid = cls.__new__(cls)
        with suppress(ValueError):
            grid.array = np.array(cells, order="C")
            if grid.array.ndim == 2 and grid.array.dtype.kind in ARRAY_KINDS:
                return grid
        raise WorldError("a grid takes rows of equal length, of numbers or characters")

    @property
    def width(self) -> int:
        return int(self.array.shape[1])

    @property
    def height(self) -> int:
        return int(self.array.shape[0])

    def __contains__(self, cell: tuple[int, int]) -> bool:
        height, width = self.array.shape
        return bool(0 <= cell[0] < width and 0 <= cell[1] < height)

    def __getitem__(self, cell: tuple[int, int]) -> Any:
        return self.array.item(self._index(cell))

    def __setitem__(self, cell: tuple[int, int], value: Any) -> None:
        self.array[self._index(cell)] = self._checked(value)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """Every (x, y), row by row."""
        return ((x, y) for y in range(self.height) for x in range(self.width))

    def find(self, value: Any) -> list[tuple[int, int]]:
        """The (x, y) of each cell that holds `value`, row by row."""
        return [(x, y) for y, x in np.argwhere(self.array == value).tolist()]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and np.array_equal(self.array, other.array)

    def __repr__(self) -> str:
        return f"<{self.width} by {self.height} grid of {self.array.dtype}>"

    def _index(self, cell: tuple[int, int]) -> tuple[int, int]:
        if cell not in self:  # numpy would wrap a negative index round
            raise IndexError(f"{cell} is outside {self!r}. Test with `(x, y) in grid`.")
        return cell[1], cell[0]

    def _checked(self, value: Any) -> Any:
        """Refuse what numpy would silently cut short."""
        with suppress(TypeError, ValueError, OverflowError):
            stored = np.array(value, self.array.dtype)
            if stored.item() == value or (stored.dtype.kind == "f" and isinstance(value, Real)):
                return stored
        raise WorldError(f"{self!r} cannot hold {value!r}. Choose its type with `fill`.")
