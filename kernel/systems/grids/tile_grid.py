"""`TileGrid`: a grid with a place in the world and a legend."""

from collections.abc import Mapping
from dataclasses import astuple
from functools import lru_cache
from math import floor
from types import MappingProxyType
from typing import Any, NamedTuple

import msgpack
import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.chunked import Chunked, check_size
from tickwork.kernel.systems.grids.grid import Cell, Grid, PackedGrid
from tickwork.kernel.systems.grids.legend import NO_LEGEND, Legend, Tile, tiles_of

Point = tuple[float, float]
_REACH_MAX = 1e7


class Source(NamedTuple):
    """The layer of a map that a grid was made from. `solid` is None where the map decides."""

    map: str
    level: str
    layer: str
    solid: bool | None


class TileGrid(Chunked):
    """While it is a field of a state, it is drawn and collided with, as its legend says.

    `at` is its top left corner in the world. It is drawn under the entities of its `layer`.
    """

    __slots__ = ("_at", "_cell_size", "_layer", "_legend", "_visible", "source")
    # False until this process makes one, so that other games never look for any.
    is_used = False

    def __init__(
        self,
        width: int,
        height: int,
        fill: bool | int | str = 0,
        legend: Legend = NO_LEGEND,
        *,
        cell_size: float | Point = 16,
        at: Point = (0, 0),
        layer: int = 0,
        visible: bool = True,
    ) -> None:
        check_size(width, height)
        self._take(np.broadcast_to(Grid(1, 1, fill).array, (height, width)))
        self.legend, self.cell_size, self.at = legend, cell_size, at
        self.layer, self.visible = layer, visible
        self.source: Source | None = None
        TileGrid.is_used = True

    @classmethod
    def of(
        cls,
        cells: Any,
        legend: Legend = NO_LEGEND,
        *,
        cell_size: float | Point = 16,
        at: Point = (0, 0),
        layer: int = 0,
        visible: bool = True,
    ) -> "TileGrid":
        """A copy of a grid, a 2-D array, a list of rows, or lines of text padded with spaces."""
        grid = cls(1, 1, cell_size=cell_size, at=at, layer=layer, visible=visible)
        grid._take((cells if isinstance(cells, Grid) else Grid.of(cells)).view())
        grid.legend = legend
        return grid

    @property
    def legend(self) -> Mapping[Any, Tile]:
        """Read-only. Assign another, such as `{**grid.legend, "D": "door_open"}`."""
        return _legend_from(self._legend)

    @legend.setter
    def legend(self, legend: Legend) -> None:
        rows = [
            (self._checked(key).item(), astuple(tile)) for key, tile in tiles_of(legend).items()
        ]
        self._legend: bytes = msgpack.packb(sorted(rows, key=lambda row: row[0]))

    @property
    def cell_size(self) -> Point:
        """A cell's width and height, in the world's units."""
        return self._cell_size

    @cell_size.setter
    def cell_size(self, size: float | Point) -> None:
        self._cell_size = cell_size_of(size)

    @property
    def at(self) -> Point:
        """Where its top left corner lies in the world."""
        return self._at

    @at.setter
    def at(self, point: Point) -> None:
        self._at = _pair(point, -_REACH_MAX, "a grid's place is (x, y), within 1e7 of 0")

    @property
    def layer(self) -> int:
        """The layer that it is drawn on."""
        return self._layer

    @layer.setter
    def layer(self, layer: int) -> None:
        if type(layer) is not int or not -(2**15) <= layer < 2**15:
            raise WorldError(f"a grid's layer is a whole number of 16 bits, not {layer!r}")
        self._layer = layer

    @property
    def visible(self) -> bool:
        """Whether it is drawn."""
        return self._visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._visible = bool(visible)

    def cell_at(self, x: float, y: float) -> Cell:
        """The cell that holds a point of the world. It may be outside the grid."""
        (left, top), (width, height) = self._at, self._cell_size
        return floor((x - left) / width), floor((y - top) / height)

    def center_of(self, cell: Cell) -> Point:
        """The middle of a cell, in the world's units."""
        return self.corner_of((cell[0] + 0.5, cell[1] + 0.5))

    def corner_of(self, cell: Point) -> Point:
        """Its top left, in the world."""
        (left, top), (width, height) = self._at, self._cell_size
        return left + cell[0] * width, top + cell[1] * height

    def meaning(self) -> tuple[Any, ...]:
        """Equal for grids whose chunks line up, and in which the same bytes show the same."""
        return self._memory().dtype.str, self.width, self.height, self._legend, self.source

    def packed(self) -> list[Any]:
        placing = [list(self._cell_size), list(self._at), self._layer, self._visible]
        *form, source = self.meaning()
        return [*form, source and list(source), *placing, self.chunks()]

    def unpack(self, packed: list[Any]) -> None:
        dtype, width, height, self._legend, source, *placing, chunks = packed
        self._become(dtype, width, height, chunks)
        self.cell_size, self.at, self.layer, self.visible = placing
        self.source, TileGrid.is_used = source and Source(*source), True
        _legend_from(self._legend)

    def __reduce__(self) -> tuple[Any, ...]:
        """For `copy` and `pickle`, which cannot take `array` for the slot that it hides."""
        return _unpacked, (msgpack.packb(self.packed()),)


PackedGrid.KINDS["TileGrid"] = TileGrid


def cell_size_of(size: Any) -> Point:
    pair = size if isinstance(size, tuple | list) else (size, size)
    return _pair(pair, 1e-3, "a cell's size is a number or (width, height), from 0.001 to 1e7")


def _pair(given: Any, least: float, rule: str) -> Point:
    try:
        x, y = given
        if least <= x <= _REACH_MAX and least <= y <= _REACH_MAX:
            return float(x) + 0.0, float(y) + 0.0
    except (TypeError, ValueError):
        pass
    raise WorldError(f"{rule}, not {given!r}")


def _unpacked(data: bytes) -> TileGrid:
    return TileGrid.unpacked(msgpack.unpackb(data))


@lru_cache(64)
def _legend_from(data: bytes) -> Mapping[Any, Tile]:
    return MappingProxyType({key: Tile(*fields) for key, fields in msgpack.unpackb(data)})
