"""Where a grid lies in the world, and reading the cells that a game names."""

import math
from contextlib import suppress
from operator import index
from typing import Any, NamedTuple

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.points import Coordinates, coordinates_of

# Cells further out than this are taken to be this far out, so that their squares can be added.
REACH = 2**30


class Layout(NamedTuple):
    left: float
    top: float
    size: float

    def cell(self, x: float, y: float) -> tuple[int, int]:
        return _floor((x - self.left) / self.size), _floor((y - self.top) / self.size)

    def cells(self, xs: np.ndarray, ys: np.ndarray) -> Coordinates:
        with np.errstate(over="ignore"):
            return _floors((xs - self.left) / self.size), _floors((ys - self.top) / self.size)

    def center(self, x: Any, y: Any) -> tuple[Any, Any]:
        return self.left + (x + 0.5) * self.size, self.top + (y + 0.5) * self.size


def cell_of(given: Any, name: str) -> tuple[int, int]:
    with suppress(TypeError, ValueError):
        x, y = (given.x, given.y) if hasattr(given, "y") else given
        return min(max(index(x), -REACH), REACH), min(max(index(y), -REACH), REACH)
    raise WorldError(
        f"{name} takes a cell: two whole numbers, not {given!r:.80}. "
        "`paths.cell(position)` gives the cell of a position."
    )


def cells_of(given: Any, name: str) -> Coordinates:
    xs, ys = coordinates_of(given, name)
    if (np.floor(xs) != xs).any() or (np.floor(ys) != ys).any():
        raise WorldError(
            f"{name} takes cells, which are whole numbers. "
            "`paths.cells(positions)` gives the cells of positions."
        )
    return _floors(xs), _floors(ys)


def _floor(place: float) -> int:
    return math.floor(min(place, REACH)) if place > -REACH else -REACH


def _floors(places: np.ndarray) -> np.ndarray:
    """NaN lies outside every grid."""
    floors: np.ndarray = np.floor(np.fmin(np.fmax(places, -REACH), REACH)).astype(np.int64)
    return floors
