"""A growable array that knows whether it has changed since it was last copied or hashed."""

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import msgpack
import numpy as np
from xxhash import xxh3_128_digest

from tickwork.kernel.nans import packed_with_one_nan, with_one_nan

_ROWS_AT_LEAST = 16
# Copies an array, perhaps into memory that it has used before, but always as a new object.
Copier = Callable[[np.ndarray], np.ndarray]


class Column:
    """Its owner keeps the count of live rows, and calls `touch` for every write.

    A column's version is its frozen copy: the same object means the same content, in any
    snapshot, frame or timeline. It is held weakly, so it costs nothing once nobody wants it.
    """

    __slots__ = ("_digest", "_frozen", "cells", "data", "joined", "writes")

    def __init__(self, dtype: Any, shape: tuple[int, ...] = ()) -> None:
        # Goes up with each `touch` or restore, for a cache that cannot afford a frozen copy.
        self.writes = 0
        self._replace(np.empty((0, *shape), dtype))
        self.touch()

    def _replace(self, data: np.ndarray) -> None:
        self.data = data
        # The fastest way to read and write one row.
        self.cells: Any = data.data if data.ndim == 1 and not data.dtype.hasobject else data
        self.joined: tuple[np.ndarray, list[Column], list[int]] | None = None

    def touch(self) -> None:
        self._frozen: weakref.ref[np.ndarray] | None = None
        self._digest: bytes | None = None
        self.writes += 1

    def reserve(self, count: int, kept: int) -> None:
        """Make room for `count` rows, keeping the first `kept`."""
        if count > len(self.data):
            rows = max(count, kept + kept // 2, _ROWS_AT_LEAST)
            grown = np.empty((rows, *self.data.shape[1:]), self.data.dtype)
            grown[:kept] = self.data[:kept]
            self._replace(grown)

    def release(self) -> None:
        self._replace(self.data[:0].copy())

    def frozen(self, count: int, copier: Copier = np.ndarray.copy) -> np.ndarray:
        """A read-only copy of the live rows, shared for as long as they are unchanged."""
        copy = self._frozen() if self._frozen else None
        if copy is None:
            copy = copier(self.data[:count])
            copy.setflags(write=False)
            self._frozen = weakref.ref(copy)
        return copy

    def restore(self, frozen: np.ndarray) -> None:
        if self._frozen is None or self._frozen() is not frozen:
            self.reserve(len(frozen), 0)
            self.data[: len(frozen)] = frozen
            self._frozen, self._digest = weakref.ref(frozen), None
            self.writes += 1

    def digest(self, count: int) -> bytes:
        if self._digest is None:
            self._digest = _digest_of(self.data[:count], one_nan=True)
        return self._digest

    def signed_digest(self, count: int) -> bytes:
        """With each NaN as it is."""
        return _digest_of(self.data[:count], one_nan=False)

    @staticmethod
    def as_joined(columns: list["Column"], counts: Sequence[int]) -> np.ndarray | None:
        """The one array that `join` made of exactly these rows, if they still lie in it."""
        joined = columns[0].joined
        if joined and joined[1:] == (columns, counts) and all(c.joined is joined for c in columns):
            return joined[0]
        return None

    @staticmethod
    def join(columns: list["Column"], counts: list[int]) -> np.ndarray:
        """Move several tables' rows into one array, which from now on is their storage.

        A query over many tables so needs no copy back, and no copy at all until a table changes.
        """
        whole = np.concatenate([c.data[:count] for c, count in zip(columns, counts, strict=True)])
        joined, start = (whole, columns, counts), 0
        for column, count in zip(columns, counts, strict=True):
            column._replace(whole[start : start + count])
            column.joined = joined
            start += count
        return whole


def _digest_of(live: np.ndarray, one_nan: bool) -> bytes:
    if live.dtype.hasobject:
        packed = msgpack.packb(live.tolist())
        return xxh3_128_digest(packed_with_one_nan(packed) if one_nan else packed)
    return xxh3_128_digest((with_one_nan(live) if one_nan else live).data)
