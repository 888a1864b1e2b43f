"""A rectangle of cells, for a state to hold."""

import copy
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from numbers import Real
from operator import index
from textwrap import dedent
from typing import Any, ClassVar, Self

import numpy as np

from tickwork.kernel.errors import WorldError

# The kinds of numpy array that a state can hold.
ARRAY_KINDS = "biufU"
_SIDES = ((0, -1), (1, 0), (0, 1), (-1, 0))
_AROUND = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))

Cell = tuple[int, int]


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
            cells = dedent(cells.replace("\r\n", "\n")).strip("\n").split("\n")
        if isinstance(cells, list | tuple) and all(isinstance(line, str) for line in cells):
            width = max(map(len, cells), default=0)
            cells = [list(line.ljust(width)) for line in cells]
        grid = cls.__new__(cls)
        with suppress(ValueError):
            grid.array = np.array(cells, order="C")
            if grid.array.ndim == 2 and grid.array.dtype.kind in ARRAY_KINDS:
                return grid
        raise WorldError("a grid takes rows of equal length, of numbers or characters")

    @property
    def width(self) -> int:
        """In cells."""
        return int(self._memory().shape[1])

    @property
    def height(self) -> int:
        """In cells."""
        return int(self._memory().shape[0])

    def __contains__(self, cell: Cell) -> bool:
        height, width = self._memory().shape
        return bool(0 <= cell[0] < width and 0 <= cell[1] < height)

    def __getitem__(self, cell: Cell) -> Any:
        return self.array.item(self._index(cell))

    def __setitem__(self, cell: Cell, value: Any) -> None:
        self.array[self._index(cell)] = self._checked(value)

    def __iter__(self) -> Iterator[Cell]:
        """Every (x, y), row by row."""
        return ((x, y) for y in range(self.height) for x in range(self.width))

    def get(self, cell: Cell, outside: Any = None) -> Any:
        """The cell's value, or `outside` if it is off the grid."""
        return self[cell] if cell in self else outside  # noqa: SIM401

    def view(self, at: Cell = (0, 0), size: Cell | None = None) -> np.ndarray:
        """The cells of a rectangle, or all, as a read-only array. What is outside is left out."""
        cells = self._area(*self._cut(at, size), writes=False)
        cells.flags.writeable = False
        return cells

    def find(self, value: Any) -> list[Cell]:
        """The (x, y) of each cell that holds `value`, row by row."""
        return [(x, y) for y, x in np.argwhere(self.view() == value).tolist()]

    def count(self, value: Any) -> int:
        """How many cells hold `value`."""
        return int(np.count_nonzero(self.view() == value))

    def neighbors(self, cell: Cell, diagonal: bool = False) -> list[Cell]:
        """Those within the grid, clockwise from the one above."""
        around = ((cell[0] + x, cell[1] + y) for x, y in (_AROUND if diagonal else _SIDES))
        return [each for each in around if each in self]

    def fill(self, value: Any, at: Cell = (0, 0), size: Cell | None = None) -> None:
        """Set a rectangle, or every cell. What is outside the grid is left out."""
        value = self._checked(value)
        self._area(*self._cut(at, size), writes=True)[...] = value

    def paste(self, other: "Grid", at: Cell = (0, 0)) -> None:
        """Copy another's cells in, with its corner `at`. What is outside the grid is left out."""
        left, top, right, bottom = edges = self._cut(at, (other.width, other.height))
        cells = other.view((left - at[0], top - at[1]), (right - left, bottom - top))
        for value in np.unique(cells).tolist() if cells.dtype != self._memory().dtype else ():
            self._checked(value)
        self._area(*edges, writes=True)[...] = cells

    def crop(self, at: Cell, size: Cell) -> "Grid":
        """A copy of a rectangle."""
        return Grid.of(self.view(at, size))

    def copy(self) -> Self:
        """A grid that shares nothing with this one."""
        return copy.deepcopy(self)

    def __str__(self) -> str:
        """A line for each row: characters as `Grid.of` takes them, or numbers with spaces."""
        gap = "" if self._memory().dtype.kind == "U" else " "
        return "\n".join(gap.join(map(str, row)) for row in self.view().tolist())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grid) and np.array_equal(self.view(), other.view())

    def __repr__(self) -> str:
        return f"<{self.width} by {self.height} grid of {self._memory().dtype}>"

    def _as_array(self) -> np.ndarray:
        """As events and messages carry it."""
        return self.view()

    def _memory(self) -> np.ndarray:
        """For its shape and type alone."""
        return self.array

    def _area(self, left: int, top: int, right: int, bottom: int, writes: bool) -> np.ndarray:
        return self.array[top:bottom, left:right]

    def _cut(self, at: Cell, size: Cell | None) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of what the grid has of that rectangle."""
        height, width = self._memory().shape
        try:
            x, y = map(index, at)
            across, down = (width - x, height - y) if size is None else map(index, size)
        except (TypeError, ValueError):
            raise WorldError(
                f"a rectangle of cells is two pairs of whole numbers, not {at!r} and {size!r}"
            ) from None
        left, top = min(max(x, 0), width), min(max(y, 0), height)
        return left, top, min(max(x + across, left), width), min(max(y + down, top), height)

    def _index(self, cell: Cell) -> Cell:
        if cell not in self:  # numpy would wrap a negative index round
            raise IndexError(f"{cell} is outside {self!r}. Test with `(x, y) in grid`.")
        return cell[1], cell[0]

    def _checked(self, value: Any) -> Any:
        """Refuse what numpy would silently cut short."""
        with suppress(TypeError, ValueError, OverflowError):
            stored = np.array(value, self._memory().dtype)
            if stored.item() == value or (stored.dtype.kind == "f" and isinstance(value, Real)):
                return stored
        raise WorldError(f"{self!r} cannot hold {value!r}. Choose its type with `fill`.")


class PackedGrid(Grid):
    """A kind of grid that keeps its own saved form. States know each kind by its name."""

    __slots__ = ()
    KINDS: ClassVar[dict[str, type["PackedGrid"]]] = {}

    def packed(self) -> list[Any]:
        """What msgpack takes. Neither side may change it afterwards."""
        raise NotImplementedError

    def unpack(self, packed: list[Any]) -> None:
        """Become what `packed` was taken from."""
        raise NotImplementedError

    @classmethod
    def unpacked(cls, packed: list[Any]) -> Self:
        grid = cls.__new__(cls)
        grid.unpack(packed)
        return grid
