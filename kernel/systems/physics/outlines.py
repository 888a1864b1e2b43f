"""Chains, tiles and terrain, as the segments that bodies collide with."""

import struct
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.grids.grid import Grid
from tickwork.kernel.systems.physics import patches, terrain, tiles
from tickwork.kernel.systems.physics.polygons import PARTS_MAX, REACH_MAX, as_points, line_corners

CELLS_MAX = 2**26
POINTS_MAX = 2**23
# The square of a shorter length is lost in a float32.
_LENGTH_MIN = 1e-12
# Packed bytes are kept in saves, so a layout never changes: docs/terrain.md describes each.
_TILES, _TERRAIN = 1, 2
# The layout's number, and two counts.
_HEAD = struct.Struct("<BII")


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
        array = cells.view() if isinstance(cells, Grid) else np.asarray(cells)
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
    return _HEAD.pack(_TILES, columns, rows) + np.packbits(array != 0).tobytes()


def pack_terrain(shapes: Iterable[Iterable[Any]]) -> bytes:
    """Each shape is the corners of a polygon, listed either way round."""
    try:
        listed = [each if isinstance(each, np.ndarray) else list(each) for each in shapes]
        counts = np.array([len(each) for each in listed], np.intp)
        points = np.concatenate(listed) if listed else np.empty((0, 2))
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.ndim != 2 or counts.min(initial=3) < 3:
        raise WorldError(
            "terrain is a list of polygons, each a list of three or more (x, y). Put even a "
            "single polygon in a list, and use Collider.chain for a line."
        )
    return pack_polygons(points, counts)


def pack_polygons(points: np.ndarray, counts: np.ndarray) -> bytes:
    """Terrain from the corners of one polygon after another, and how many each has."""
    check_points(len(points))
    corners, after, fills = terrain.join(as_points(points).astype(np.float64), counts)
    tiles.check_parts(len(corners) + len(fills))
    arrays = corners.astype("<f4"), fills.astype("<f4"), after.astype("<u4")
    return _HEAD.pack(_TERRAIN, len(corners), len(fills)) + b"".join(a.tobytes() for a in arrays)


def check_points(count: int) -> None:
    if count > POINTS_MAX:
        raise WorldError(
            f"terrain may be made from {POINTS_MAX:,} points, and this has {count:,} or more. "
            "Divide it among several colliders."
        )


def outline_of(
    shape: str, width: float, height: float, points: tuple[float, ...], data: bytes
) -> Outline:
    """`shape` is "chain", "loop", "tiles", "terrain" or "patch". Bad data raises `WorldError`."""
    if shape == "tiles":
        outline = _tiles(width, height, data)
    elif shape == "patch":
        outline = _patch(width, height, data)
    else:
        outline = _terrain(data) if shape == "terrain" else _line(points, loop=shape == "loop")
    way = outline.segments[:, 2] - outline.segments[:, 1]
    if (np.maximum(np.abs(way.real), np.abs(way.imag)) < _LENGTH_MIN).any():
        raise WorldError(
            f"a collider has an edge that is shorter than {_LENGTH_MIN:g}. Move its points apart."
        )
    return outline


def _line(points: tuple[float, ...], loop: bool) -> Outline:
    corners = _places(line_corners(points, loop))
    # An open line is one ring that goes out and comes back.
    rings = (corners, corners[::-1]) if loop else (np.concatenate((corners, corners[-2:0:-1])),)
    rows = [np.column_stack([np.roll(ring, step) for step in (1, 0, -1, -2)]) for ring in rings]
    return Outline(np.concatenate(rows), np.empty((0, 4), np.complex64))


def _tiles(width: float, height: float, data: bytes) -> Outline:
    columns, rows = _counts(_TILES, data, "tiles")
    _check_grid(columns, rows)
    if len(data) != _HEAD.size + (columns * rows + 7) // 8:
        raise _damaged("tiles")
    lines = []
    for size, count in ((width, columns), (height, rows)):
        if not 1e-6 <= size <= REACH_MAX / max(count, 1):
            raise WorldError(
                f"{count:,} tiles of size {size:g} do not fit. A size must be from 1e-06, and the "
                f"whole grid within {REACH_MAX:g}."
            )
        lines.append(np.minimum(np.arange(count + 1) * float(size), REACH_MAX).astype(np.float32))
    bits = np.unpackbits(np.frombuffer(data, np.uint8)[_HEAD.size :], count=columns * rows)
    found = tiles.trace(bits.reshape(rows, columns).view(bool))
    return Outline(*(_places(np.stack((lines[0][x], lines[1][y]), axis=-1)) for x, y in found))


def _terrain(data: bytes) -> Outline:
    count, fill_count = _counts(_TERRAIN, data, "terrain")
    if count + fill_count > PARTS_MAX or len(data) != _HEAD.size + 12 * count + 32 * fill_count:
        raise _damaged("terrain")
    words = np.frombuffer(data[_HEAD.size :], "<u4")
    numbers, after = np.split(words, [len(words) - count])
    pairs, index = numbers.view("<f4").reshape(-1, 2), np.arange(count)
    if not (np.abs(pairs) <= REACH_MAX).all() or (np.sort(after) != index).any():
        raise _damaged("terrain")
    fills = pairs[count:].reshape(-1, 4, 2)
    if not _are_convex(fills.astype(np.float64)):
        raise _damaged("terrain")
    before = np.empty_like(index)
    before[after] = index
    segments = _places(pairs[:count])[np.column_stack((before, index, after, after[after]))]
    return Outline(segments, _places(fills.copy()))


def _patch(width: float, height: float, data: bytes) -> Outline:
    with suppress(ValueError):
        if data[:1] == bytes([patches.CELLS]):
            return Outline(*patches.unpack_cells(data, width, height))
        segments, fills = patches.unpack_pieces(data)
        is_sound = all(np.abs(each).max(initial=0) <= REACH_MAX for each in (segments, fills))
        if (
            is_sound
            and len(segments) + len(fills) <= PARTS_MAX
            and _are_convex(fills.astype(float))
        ):
            return Outline(_places(segments), _places(fills))
    raise WorldError("a patch's data is damaged. Only a tw.TileGrid makes such colliders.")


def _are_convex(fills: np.ndarray) -> bool:
    """And clockwise, with an area."""
    sides = np.roll(fills, -1, axis=1) - fills
    nexts = np.roll(sides, -1, axis=1)
    turns = sides[..., 0] * nexts[..., 1] - sides[..., 1] * nexts[..., 0]
    return bool((turns >= 0).all() and (turns[:, 0] > 0).all())


def _check_grid(columns: int, rows: int) -> None:
    if columns * rows > CELLS_MAX or max(columns, rows) > PARTS_MAX:
        raise WorldError(
            f"a grid of tiles may have {CELLS_MAX:,} cells and {PARTS_MAX:,} a side, and this is "
            f"{columns:,} by {rows:,}. Divide it among several colliders."
        )


def _counts(layout: int, data: bytes, shape: str) -> tuple[int, ...]:
    if len(data) < _HEAD.size or data[0] != layout:
        raise _damaged(shape)
    return _HEAD.unpack_from(data)[1:]


def _damaged(shape: str) -> WorldError:
    return WorldError(
        f"a collider's data is not {shape}, or is damaged, or comes from a newer Tickwork. Make "
        f"it with Collider.{shape}."
    )


def _places(pairs: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]
