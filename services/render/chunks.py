"""A layer's quads, kept so that those in view are found without looking at the rest."""

from math import floor
from typing import Protocol

import numpy as np

# The attributes of `tile` in tiles.wgsl.
QUAD = np.dtype([("box", "f4", 4), ("angle", "f4"), ("look", "u4", 4)])
# Of one layer in one picture.
QUADS_MAX = 1 << 21
_CHUNK_TILES = 16
_CHUNKS_A_SIDE_MAX = 1 << 14

# Left, top, right and bottom, in a layer's pixels.
Area = tuple[float, float, float, float]
# The first column and row, and those after the last. Equal spans have the same quads.
Span = tuple[int, ...]


class Quads(Protocol):
    @property
    def size_bytes(self) -> int: ...

    def span(self, area: Area) -> Span: ...

    def quads(self, span: Span) -> np.ndarray: ...


class Chunks:
    """Files each quad under the square that holds its centre."""

    def __init__(self, quads: np.ndarray, centers: np.ndarray, reaches: np.ndarray) -> None:
        self._quads = quads
        low, high = (np.array([end(axis) for axis in centers.T]) for end in (np.min, np.max))
        typical = 2 * float(reaches.mean()) * _CHUNK_TILES
        self._side = max(typical, float((high - low).max()) / _CHUNKS_A_SIDE_MAX, 1.0)
        self._low: list[float] = low.tolist()
        # One more, for rounding.
        self._reach: list[float] = [float(axis.max()) + 1 for axis in reaches.T]
        column, row = ((centers - low) / self._side).astype(np.int32).T
        self._counts = int(column.max()) + 1, int(row.max()) + 1
        keys = row * np.int32(self._counts[0]) + column
        self._order = keys.argsort(kind="stable").astype(np.int32)
        self._keys = keys[self._order]
        self.size_bytes = quads.nbytes + self._order.nbytes + self._keys.nbytes

    def span(self, area: Area) -> Span:
        (left, right), (top, bottom) = (self._range(axis, *area[axis::2]) for axis in (0, 1))
        return left, top, right, bottom

    def quads(self, span: Span) -> np.ndarray:
        """In the layer's own order, since tiles overlap across the edges of chunks."""
        left, top, right, bottom = span
        rows = np.arange(top, bottom, dtype=np.int32) * self._counts[0]
        starts, ends = self._keys.searchsorted(rows + left), self._keys.searchsorted(rows + right)
        runs = [self._order[start:end] for start, end in zip(starts, ends, strict=True)]
        return self._quads.take(np.sort(np.concatenate([self._order[:0], *runs])))

    def _range(self, axis: int, low: float, high: float) -> tuple[int, int]:
        start, reach, count = self._low[axis], self._reach[axis], self._counts[axis]
        first = floor((low - reach - start) / self._side)
        last = floor((high + reach - start) / self._side)
        return min(max(first, 0), count), min(max(last + 1, 0), count)


class Repeated:
    """One quad, laid side by side without end along either axis."""

    def __init__(self, quad: np.ndarray, repeats: tuple[bool, bool]) -> None:
        self._quad, self._repeats, self.size_bytes = quad, repeats, quad.nbytes
        self._box: list[float] = quad["box"][0].tolist()

    def span(self, area: Area) -> Span:
        (left, right), (top, bottom) = (self._range(axis, *area[axis::2]) for axis in (0, 1))
        return left, top, right, bottom

    def quads(self, span: Span) -> np.ndarray:
        left, top, right, bottom = span
        count = min((right - left) * (bottom - top), QUADS_MAX + 1)
        row, column = np.divmod(np.arange(count), min(right - left, count))
        quads = self._quad.repeat(count)
        quads["box"][:, 0] += (column + float(left)) * self._box[2]
        quads["box"][:, 1] += (row + float(top)) * self._box[3]
        return quads

    def _range(self, axis: int, low: float, high: float) -> tuple[int, int]:
        start, step = self._box[axis::2]
        if not self._repeats[axis] or step <= 0:
            return 0, 1
        return floor((low - start) / step), floor((high - start) / step) + 1
