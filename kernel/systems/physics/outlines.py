"""Chains, tiles and terrain, as the segments that bodies collide with."""

import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.grid import Grid
from tickwork.kernel.systems.physics import tiles
from tickwork.kernel.systems.physics.polygons import PARTS_MAX, REACH_MAX, line_corners

CELLS_MAX = 2**26
# Packed bytes are kept in saves, so a layout never changes: docs/terrain.md describes each.
_TILES, _TERRAIN = 1, 2
_TILES_HEAD = struct.Struct("<BII")


class Outline(NamedTuple):
    """Places are complex64, x + yj, measured in the collider's own frame."""

    # A row for each segment: the point before it, its start, its end, and the point after it. It is
    # solid from one side: its outward normal is its direction times -1j, so one that runs to the
    # right is a floor. Where nothing joins it, the point beyond is its own other end.
    segments: np.ndarray
    # Convex polygons that fill the inside, for queries and sensors: a row of four corners for
    # each, clockwise on the screen. A triangle repeats its last corner.
    fills: np.ndarray


def pack_tiles(cells: Any) -> bytes:
    """`cells` is indexed [y, x], and solid where it is true or not zero."""
    try:
        array = cells.array if isinstance(cells, Grid) else np.asarray(cells)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.dtype.kind in "US":
        raise WorldError(
            "tiles cannot tell which characters are solid. Compare a tw.Grid's cells with them, "
            "as in `grid.array == '#'`."
        )
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        raise WorldError("tiles take a tw.Grid, or rows of equal length, of bools or numbers")
    rows, columns = array.shape
    _check_grid(columns, rows)
    return _TILES_HEAD.pack(_TILES, columns, rows) + np.packbits(array != 0).tobytes()


def pack_terrain(shapes: Iterable[Iterable[Any]]) -> bytes:
    raise NotImplementedError


def outline_of(
    shape: str, width: float, height: float, points: tuple[float, ...], data: bytes
) -> Outline:
    """`shape` is "chain", "loop", "tiles" or "terrain". Raises `WorldError` for bad data."""
    if shape == "tiles":
        return _tiles(width, height, data)
    return _line(points, loop=shape == "loop")


def _line(points: tuple[float, ...], loop: bool) -> Outline:
    corners = _places(line_corners(points, loop))
    # An open line is one ring that goes out and comes back.
    rings = (corners, corners[::-1]) if loop else (np.concatenate((corners, corners[-2:0:-1])),)
    rows = [np.column_stack([np.roll(ring, step) for step in (1, 0, -1, -2)]) for ring in rings]
    return Outline(np.concatenate(rows), np.empty((0, 4), np.complex64))


def _tiles(width: float, height: float, data: bytes) -> Outline:
    columns, rows = _head(_TILES_HEAD, _TILES, data, "tiles")
    _check_grid(columns, rows)
    if len(data) != _TILES_HEAD.size + (columns * rows + 7) // 8:
        raise _damaged("tiles")
    lines = []
    for size, count in ((width, columns), (height, rows)):
        if not 1e-6 <= size <= REACH_MAX / max(count, 1):
            raise WorldError(
                f"{count:,} tiles of size {size:g} do not fit. A size must be from 1e-06, and the "
                f"whole grid within {REACH_MAX:g}."
            )
        lines.append(np.minimum(np.arange(count + 1) * float(size), REACH_MAX).astype(np.float32))
    bits = np.unpackbits(np.frombuffer(data, np.uint8)[_TILES_HEAD.size :], count=columns * rows)
    found = tiles.trace(bits.reshape(rows, columns).view(bool))
    return Outline(*(_places(np.stack((lines[0][x], lines[1][y]), axis=-1)) for x, y in found))


def _check_grid(columns: int, rows: int) -> None:
    if columns * rows > CELLS_MAX or max(columns, rows) > PARTS_MAX:
        raise WorldError(
            f"a grid of tiles may have {CELLS_MAX:,} cells and {PARTS_MAX:,} a side, and this is "
            f"{columns:,} by {rows:,}. Divide it among several colliders."
        )


def _head(layout: struct.Struct, version: int, data: bytes, shape: str) -> tuple[int, ...]:
    if len(data) < layout.size or data[0] != version:
        raise _damaged(shape)
    return layout.unpack_from(data)[1:]


def _damaged(shape: str) -> WorldError:
    return WorldError(
        f"a collider's data is not {shape}, or is damaged, or comes from a newer Tickwork. Make "
        f"it with Collider.{shape}."
    )


def _places(pairs: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]
