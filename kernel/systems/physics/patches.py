"""One chunk of a grid's solid ground, whose edges know their neighbours in the chunks around."""

import struct
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tickwork.kernel.systems.physics import terrain
from tickwork.kernel.systems.physics.polygons import REACH_MAX

# Packed bytes are kept in saves, so a layout never changes: docs/terrain.md describes each.
CELLS, PIECES = 3, 4
# The layout's number, two counts, and the column and row of the first cell.
HEAD = struct.Struct("<BIIII")
# Left, top, right and bottom.
Box = tuple[float, float, float, float]
# The points of one polygon after another, and how many each has.
Polygons = tuple[np.ndarray, np.ndarray]
_STEPS = 2**16
_SIDE_MAX = 256
# The way from an edge's end to the point beyond, by the two cells there: 1 on the solid's side and
# 2 on the other. Where cells touch only at a corner it is a hollow, as in tiles.py.
_BEFORE, _AFTER = np.array([1j, -1, -1j, -1j]), np.array([1j, 1, -1j, -1j])


def pack_cells(solid: np.ndarray, column: int, row: int) -> bytes:
    """`solid` has a rim of one cell from the chunks around."""
    rows, columns = solid.shape
    if not solid[1:-1, 1:-1].any():
        return b""
    return HEAD.pack(CELLS, columns - 2, rows - 2, column, row) + np.packbits(solid).tobytes()


def pack_pieces(near: Polygons, own: Polygons, box: Box) -> bytes:
    """The edges of `near` that lie in the box, and the inside of `own`."""
    corners, after, _ = terrain.join(*near)
    index = np.arange(len(after))
    before = np.empty_like(index)
    before[after] = index
    segments = within(corners[np.column_stack((before, index, after, after[after]))], box)
    segments = segments.astype("<f4")
    segments = segments[(segments[:, 1] != segments[:, 2]).any(axis=1)]
    fills = terrain.join(*own).fills.astype("<f4") if len(own[1]) else segments[:0]
    head = HEAD.pack(PIECES, len(segments), len(fills), 0, 0)
    return b"".join((head, segments.tobytes(), fills.tobytes()))


def unpack_pieces(data: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Segments and fills, each a row of four x and y. Raises `ValueError` if it is damaged."""
    layout, segments, fills, *_ = HEAD.unpack_from(data.ljust(HEAD.size, b"\0"))
    body = data[HEAD.size :]
    if data and (layout != PIECES or len(body) != 32 * (segments + fills)):
        raise ValueError
    points = np.frombuffer(body, "<f4").reshape(-1, 4, 2)
    return points[:segments], points[segments:]


def unpack_cells(data: bytes, width: float, height: float) -> tuple[np.ndarray, np.ndarray]:
    """Likewise, as complex64. Each edit calls it, so it takes few steps of numpy."""
    _, columns, rows, column, row = HEAD.unpack_from(data.ljust(HEAD.size, b"\0"))
    count, reach = (
        (columns + 2) * (rows + 2),
        max((column + columns) * width, (row + rows) * height),
    )
    is_sized = 0 < min(columns, rows) <= max(columns, rows) <= _SIDE_MAX and reach <= REACH_MAX
    if not (is_sized and min(width, height) >= 1e-6 and len(data) == HEAD.size + (count + 7) // 8):
        raise ValueError
    solid = np.unpackbits(np.frombuffer(data, np.uint8, offset=HEAD.size), count=count)
    segments = _segments(solid, _walk(columns, rows))
    points = np.concatenate((segments, _fills(solid.reshape(rows + 2, -1)[1:-1])))
    points += complex(column, row)
    points.real *= width
    points.imag *= height
    points = points.astype(np.complex64)
    return points[: len(segments)], points[len(segments) :]


class _Walk(NamedTuple):
    """Along every line of cells, in each of the four ways, with the solid on the right."""

    # For each step: the cell on the right, the cell on the left, and whether it is the chunk's own.
    inner: np.ndarray
    outer: np.ndarray
    is_own: np.ndarray
    # Where the step starts, and which way it goes.
    start: np.ndarray
    way: np.ndarray


@lru_cache(16)
def _walk(columns: int, rows: int) -> _Walk:
    y, x = np.mgrid[-1 : rows + 1, -1 : columns + 1]
    index, middles = np.arange(y.size).reshape(y.shape), x + 0.5 + (y + 0.5) * 1j
    is_own, parts = (x >= 0) & (x < columns) & (y >= 0) & (y < rows), []
    for turns, way in enumerate((1, 1j, -1, -1j)):
        cells, own, middle = (np.rot90(each, turns) for each in (index, is_own, middles))
        start = middle[1:-1] - (0.5 + 0.5j) * way
        parts.append((cells[1:-1], cells[:-2], own[1:-1], start, np.full(start.shape, way + 0j)))
    return _Walk(*(np.concatenate(each, axis=None) for each in zip(*parts, strict=True)))


def _segments(solid: np.ndarray, walk: _Walk) -> np.ndarray:
    beside = solid[walk.inner] + 2 * solid[walk.outer]
    is_edge = (beside == 1) & walk.is_own
    ends = (is_edge[1:] != is_edge[:-1]).nonzero()[0] + 1
    first, after = ends[::2], ends[1::2]
    way, segments = walk.way[first], np.empty((len(first), 4), complex)
    segments[:, 1:3] = walk.start[ends].reshape(-1, 2)
    segments[:, 0] = segments[:, 1] + way * _BEFORE[beside[first - 1]]
    segments[:, 3] = segments[:, 2] + way * _AFTER[beside[after]]
    return segments


def _fills(lines: np.ndarray) -> np.ndarray:
    """Each run of cells, as tall as the rows that are alike."""
    lines[:, 0] = lines[:, -1] = 0
    edges = np.concatenate(([True], (lines[1:] != lines[:-1]).any(axis=1), [True])).nonzero()[0]
    bands = lines[edges[:-1]]
    band, x = (bands[:, 1:] != bands[:, :-1]).nonzero()
    fills = np.empty((len(x) // 2, 4), complex)
    fills[:, :2] = (x + 1j * edges[band]).reshape(-1, 2)
    fills[:, :1:-1] = (x + 1j * edges[band + 1]).reshape(-1, 2)
    return fills


def within(segments: np.ndarray, box: Box) -> np.ndarray:
    """What the box has of each. One that runs along a side belongs with the solid beside it."""
    start, low, high = segments[:, 1], np.array(box[:2]), np.array(box[2:])
    way = segments[:, 2] - start
    inward, is_along = way[:, ::-1] * (-1, 1), way == 0
    is_beside = ((start > low) | ((start == low) & (inward > 0))) & (
        (start < high) | ((start == high) & (inward < 0))
    )
    shares = np.stack((low - start, high - start)) / np.where(is_along, 1, way)
    enters = np.where(is_along, 0, shares.min(axis=0)).max(axis=1, initial=0)
    leaves = np.where(is_along, 1, shares.max(axis=0)).min(axis=1, initial=1)
    shares = np.column_stack((enters, leaves))[..., None]
    cut = np.rint((start[:, None] + shares * way[:, None]) * _STEPS) / _STEPS
    cut = np.where((shares == 0) | (shares == 1), segments[:, 1:3], cut)
    is_kept = (enters < leaves) & (is_beside | ~is_along).all(axis=1)
    return _cut_to(segments[is_kept], cut[is_kept])


def _cut_to(segments: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """What is cut off an end becomes its neighbour, so nothing catches there."""
    is_cut = (ends != segments[:, 1:3]).any(axis=2, keepdims=True)
    beyond = np.where(is_cut, segments[:, 1:3], segments[:, ::3])
    return np.concatenate((beyond[:, :1], ends, beyond[:, 1:]), axis=1)
