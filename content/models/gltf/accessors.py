"""Accessors, as arrays with a row for each element."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwork.content.models.gltf import schema
from tickwork.content.models.gltf.document import EXPORT_AGAIN, Document, pick
from tickwork.content.models.model import Floats, Indices
from tickwork.content.reading import Flaw, at

_DTYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Accessors:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._floats: dict[tuple[int, tuple[str, ...], bool], Floats] = {}

    def floats(self, index: int, *types: str, mends: bool = False) -> Floats:
        """If it `mends`, NaN and infinity are read as zero. Callers share the array."""
        if (key := (index, types, mends)) not in self._floats:
            stored = self._stored(index, types)
            values = stored.astype(np.float32)
            if stored.dtype.kind != "f":
                if self._document.gltf.accessors[index].normalized:
                    values = np.maximum(values / np.float32(np.iinfo(stored.dtype).max), -1)
            elif not (finite := np.isfinite(values)).all():
                if not mends:
                    cause = f"element {finite.all(axis=1).argmin()} is NaN or infinite"
                    raise Flaw(f"{cause}. {EXPORT_AGAIN}", f"accessors[{index}]")
                values[~finite] = 0
            self._floats[key] = values
        return self._floats[key]

    def whole(self, index: int, type: str) -> Indices:
        stored = self._stored(index, (type,))
        if stored.dtype.kind != "u":
            raise Flaw(f"it must hold unsigned integers. {EXPORT_AGAIN}", f"accessors[{index}]")
        return stored.astype(np.uint32)

    def _stored(self, index: int, types: tuple[str, ...]) -> NDArray[Any]:
        accessor = pick(self._document.gltf.accessors, index, "accessors")
        with at(f"accessors[{index}]"):
            if accessor.type not in types:
                wanted = " or ".join(types)
                raise Flaw(f"its type is {accessor.type[:20]!r}, not {wanted}. {EXPORT_AGAIN}")
            shape, dtype = (
                (accessor.count, _WIDTHS[accessor.type]),
                _DTYPES[accessor.component_type],
            )
            self._document.spend("numbers", shape[0] * shape[1])
            if accessor.buffer_view is None:
                values = np.zeros(shape, dtype)
            else:
                values = self._rows(accessor.buffer_view, accessor.byte_offset, shape, dtype)
            with at("sparse"):
                return self._patched(values, accessor.sparse) if accessor.sparse else values

    def _rows(self, view: int, offset: int, shape: tuple[int, int], dtype: str) -> NDArray[Any]:
        data, size = self._document.view(view), np.dtype(dtype).itemsize
        row_bytes = size * shape[1]
        stride = self._document.gltf.buffer_views[view].byte_stride or row_bytes
        if stride < row_bytes:
            raise Flaw(f"its elements of {row_bytes} bytes lie {stride} apart. {EXPORT_AGAIN}")
        if not shape[0]:
            return np.zeros(shape, dtype)
        if (end := offset + stride * (shape[0] - 1) + row_bytes) > len(data):
            raise Flaw(
                f"it ends at byte {end:,} of bufferViews[{view}], which has {len(data):,}. "
                f"{EXPORT_AGAIN}"
            )
        return np.ndarray(shape, dtype, data, offset, (stride, size))

    def _patched(self, values: NDArray[Any], sparse: schema.Sparse) -> NDArray[Any]:
        where, what, (count, width) = sparse.indices, sparse.values, values.shape
        self._document.spend("numbers", sparse.count * width)
        dtype = _DTYPES[where.component_type]
        rows = self._rows(where.buffer_view, where.byte_offset, (sparse.count, 1), dtype)[:, 0]
        if len(rows) and rows.max() >= count:
            raise Flaw(f"it replaces element {rows.max()} of {count}. {EXPORT_AGAIN}")
        patched = values.copy()
        shape = sparse.count, width
        patched[rows] = self._rows(what.buffer_view, what.byte_offset, shape, values.dtype.str)
        return patched
