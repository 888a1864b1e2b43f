"""Cells that are saved chunk by chunk, so that a tick pays only for the chunks that it touches."""

from sys import getrefcount
from typing import Any

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.leases import UNSHARED
from tickwork.kernel.systems.grids.grid import Cell, Grid, PackedGrid
from tickwork.messages.grids import (
    CHUNK,
    chunk_area,
    chunks_across,
    chunks_over,
    pack_chunk,
    unpack_chunk,
)

SIDE_MAX, CELLS_MAX = 2**16, 2**26
# By the kind of array that the cells come from.
DTYPES = {"U": "<U1", "b": "|b1", "i": "<i4", "u": "<i4"}


def check_size(width: Any, height: Any) -> None:
    sides = (width, height)
    is_whole = all(isinstance(side, int | np.integer) and 0 < side <= SIDE_MAX for side in sides)
    if not is_whole or int(width) * int(height) > CELLS_MAX:
        raise WorldError(
            f"a TileGrid has from 1 to {SIDE_MAX:,} cells a side and {CELLS_MAX:,} in all, "
            f"not {width!r} by {height!r}"
        )


def codes_of(cells: np.ndarray) -> np.ndarray:
    """The same memory as numbers: characters as their code points."""
    return cells.view(np.uint8 if cells.dtype.kind == "b" else np.int32)


class Chunked(PackedGrid):
    """The packed chunks are the truth. The array is filled from them only where it is looked at."""

    __slots__ = ("_chunks", "_dirty", "_held", "_is_lent", "_shadow", "_unread")

    def _become(self, dtype: str, width: int, height: int, chunks: list[bytes]) -> None:
        check_size(width, height)
        if dtype not in DTYPES.values() or len(chunks) != chunks_across(width) * chunks_across(
            height
        ):
            raise WorldError("a saved grid is damaged")
        # In a list, to count the references to it.
        self._held = [np.empty((height, width), dtype)]
        self._chunks = chunks
        self._unread = set(range(len(chunks)))
        self._dirty: set[int] = set()
        # Once `array` has been handed out, the cells as they were last packed.
        self._shadow: np.ndarray | None = None
        self._is_lent = False

    def _take(self, cells: np.ndarray) -> None:
        if cells.dtype.kind not in DTYPES or (cells.dtype.kind == "U" and cells.itemsize != 4):
            raise WorldError("a TileGrid holds single characters, bools or whole numbers")
        height, width = cells.shape
        check_size(width, height)
        if cells.dtype.kind in "iu" and not -(2**31) <= cells.min() <= cells.max() < 2**31:
            raise WorldError("a TileGrid's numbers have 32 bits")
        count = chunks_across(width) * chunks_across(height)
        self._become(DTYPES[cells.dtype.kind], width, height, [b""] * count)
        self._held[0][...] = cells
        self._unread, self._dirty = set(), self._unread

    @property
    def array(self) -> np.ndarray:
        """Every cell is compared afterwards to find what was written. `view` only reads."""
        self._area(0, 0, self.width, self.height, writes=False)
        if self._shadow is None:
            self._shadow = codes_of(self._held[0]).copy()
        self._is_lent = True
        return self._held[0]

    @array.setter
    def array(self, cells: np.ndarray) -> None:
        if cells is not self._held[0]:  # as it is after `grid.array += 1`
            self._take(Grid.of(cells).array)

    def __getitem__(self, cell: Cell) -> Any:
        at = self._index(cell)
        if self._unread:
            self._read(self._chunk_of(cell))
        return self._held[0].item(at)

    def __setitem__(self, cell: Cell, value: Any) -> None:
        at, index = self._index(cell), self._chunk_of(cell)
        self._read(index)
        self._held[0][at] = self._checked(value)
        self._dirty.add(index)

    @property
    def holds_text(self) -> bool:
        return self._held[0].dtype.kind == "U"

    def codes(self, at: Cell, size: Cell) -> np.ndarray:
        """As `view`, with characters as their code points."""
        return codes_of(self.view(at, size))

    def set_codes(self, xs: np.ndarray, ys: np.ndarray, codes: np.ndarray) -> None:
        """Many cells, or if any is wrong, none. The last code for a cell is the one that counts."""
        cells = self._held[0]
        is_outside = (xs < 0) | (xs >= self.width) | (ys < 0) | (ys >= self.height)
        if is_outside.any():
            self._index((xs.item(at := is_outside.argmax()), ys.item(at)))
        if cells.dtype.kind != "i":
            end = 0x110000 if self.holds_text else 2
            if ((codes < 0) | (codes >= end) | (codes >> 11 == 0xD800 >> 11)).any():
                raise WorldError(f"{self!r} cannot hold one of those codes")
        indices = set((ys // CHUNK * chunks_across(self.width) + xs // CHUNK).tolist())
        for index in indices:
            self._read(index)
        places, lasts = np.unique((ys * self.width + xs)[::-1], return_index=True)
        codes_of(cells).put(places, codes[::-1][lasts])
        self._dirty |= indices

    def chunks(self) -> list[bytes]:
        """It is never changed: any edit makes another list."""
        if self._is_lent:
            self._find_writes()
        if self._dirty:
            codes, chunks, is_changed = codes_of(self._held[0]), self._chunks.copy(), False
            for index in self._dirty:
                area = chunk_area(index, codes.shape[1])
                if self._shadow is not None:
                    self._shadow[area] = codes[area]
                if (data := pack_chunk(codes[area])) != chunks[index]:
                    chunks[index], is_changed = data, True
            self._chunks, self._dirty = chunks if is_changed else self._chunks, set()
        return self._chunks

    def _find_writes(self) -> None:
        # Whoever still holds the array, or a view of it, may write again.
        self._is_lent = max(map(getrefcount, self._held)) > UNSHARED
        differs = codes_of(self._held[0]) != self._shadow
        starts = np.arange(0, self.width, CHUNK)
        for band in np.unique(np.flatnonzero(differs.any(axis=1)) // CHUNK).tolist():
            columns = differs[band * CHUNK : (band + 1) * CHUNK].any(axis=0)
            found = np.flatnonzero(np.logical_or.reduceat(columns, starts))
            self._dirty.update((found + band * len(starts)).tolist())

    def _memory(self) -> np.ndarray:
        return self._held[0]

    def _area(self, left: int, top: int, right: int, bottom: int, writes: bool) -> np.ndarray:
        if writes or self._unread:
            indices = list(chunks_over(left, top, right, bottom, self.width))
            for index in self._unread.intersection(indices):
                self._read(index)
            self._dirty.update(indices if writes else ())
        return self._held[0][top:bottom, left:right]

    def _chunk_of(self, cell: Cell) -> int:
        return int(cell[1] // CHUNK * chunks_across(self._held[0].shape[1]) + cell[0] // CHUNK)

    def _read(self, index: int) -> None:
        if index in self._unread:
            area = codes_of(self._held[0])[chunk_area(index, self.width)]
            try:
                unpack_chunk(self._chunks[index], area)
            except (ValueError, IndexError, TypeError):
                raise WorldError("a saved grid is damaged") from None
            self._unread.remove(index)
