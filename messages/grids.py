"""Grids of tiles as they are stored and sent: square chunks of cells, and what each value shows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

import numpy as np
from msgspec import Struct

# Cells a side. Chunks are numbered row by row, and those at the right and bottom may be smaller.
CHUNK = 32
# The bits of `Piece.flips`, as in a map. The transpose applies first.
FLIP_X, FLIP_Y, TRANSPOSE = 1, 2, 4
_BITS = (1 << np.arange(16, dtype=np.uint16))[:, None]

Box = tuple[float, float, float, float]


class Still(Struct, frozen=True, array_like=True):
    """An image by its name, or the `part` of it that has this left, top, width and height."""

    image: str
    part: Box | None = None
    duration_ms: int = 0


class Piece(Struct, frozen=True, omit_defaults=True):
    """One picture of a cell. With no frames it is a plain `color`, which otherwise tints it."""

    frames: tuple[Still, ...] = ()
    color: int = 0xFFFFFFFF
    # Left, top, width and height, in cells.
    box: Box = (0, 0, 1, 1)
    flips: int = 0


class MapLayer(Struct, frozen=True):
    """The layer of a map that a grid takes the place of. `level` is the level's id."""

    map: str
    level: str
    number: int
    color: int
    blend: str


class GridForm(Struct, frozen=True):
    width: int
    height: int
    cell_size: tuple[float, float]
    at: tuple[float, float]
    layer: int
    visible: bool
    # The place on the stack of the scene that it belongs to.
    level: int = 0
    replaces: MapLayer | None = None


class GridChange(Struct, omit_defaults=True):
    """With `fresh`, what the service had of this grid is void, and all of it follows."""

    form: GridForm
    fresh: bool = False
    chunks: dict[int, bytes] = {}
    # For each number that those chunks hold and that was not sent before, from back to front.
    looks: dict[int, tuple[Piece, ...]] = {}


class SentGrid(NamedTuple):
    """A service's copy. Whatever is unchanged from an earlier one is the same object."""

    form: GridForm
    chunks: Sequence[bytes]
    looks: Mapping[int, Sequence[Piece]]


def grids_after(
    changes: Mapping[str, GridChange | None], before: Mapping[str, SentGrid]
) -> Mapping[str, SentGrid]:
    grids = {name: grid for name, grid in before.items() if name not in changes}
    for name, change in changes.items():
        if change is not None:
            empty = SentGrid(change.form, [b""] * len(change.chunks), {})
            _, old, looks = empty if change.fresh else before[name]
            chunks = list(old)
            for index, data in change.chunks.items():
                chunks[index] = data
            looks = {**looks, **change.looks} if change.looks else looks
            grids[name] = SentGrid(change.form, chunks, looks)
    return grids if changes else before


def differing(old: Sequence[bytes], new: Sequence[bytes]) -> list[int]:
    """The indices of the chunks that changed: all, if there were none."""
    if old is new:
        return []
    return list(compress(count(), map(ne, old, new)) if old else range(len(new)))


def file_image(path: str, color_key: bytes = b"") -> str:
    """The name of any image of the game's folder, less a colour. No name under images/ is so."""
    return f"/{color_key.hex()}/{path}"


def image_file(name: str) -> tuple[str, bytes] | None:
    """The path and the colour that `file_image` was given, if it made this name."""
    found = re.fullmatch(r"/((?:[0-9a-f]{6})?)/(.+)", name)
    return (found[2], bytes.fromhex(found[1])) if found else None


def chunks_across(cells: int) -> int:
    return -(-cells // CHUNK)


def chunk_area(index: int, width: int) -> tuple[slice, slice]:
    """Its rows and columns in a grid that wide."""
    row, column = divmod(index, chunks_across(width))
    return slice(row * CHUNK, (row + 1) * CHUNK), slice(column * CHUNK, (column + 1) * CHUNK)


def chunks_over(left: int, top: int, right: int, bottom: int, width: int) -> Iterator[int]:
    """Those that hold any of these cells, which must lie within the grid."""
    if left < right and top < bottom:
        across = chunks_across(width)
        for row in range(top // CHUNK, chunks_across(bottom)):
            yield from range(row * across + left // CHUNK, row * across + chunks_across(right))


def pack_chunk(cells: np.ndarray) -> bytes:
    """A u16 count, that many i32 values in order, and a plane for each bit of the cells' indices.

    It is hashed, so it cannot be left to a library whose output may change.
    """
    flat = cells.ravel()
    ordered = np.sort(flat)
    values = ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))]
    bits = _BITS[: (len(values) - 1).bit_length()]
    planes = np.packbits(values.searchsorted(flat).astype(np.uint16) & bits != 0, axis=1)
    return len(values).to_bytes(2, "little") + values.astype("<i4").tobytes() + planes.tobytes()


def chunk_values(data: bytes) -> np.ndarray:
    return np.frombuffer(data, "<i4", int.from_bytes(data[:2], "little"), 2)


def unpack_chunk(data: bytes, into: np.ndarray) -> None:
    """Raises `ValueError` or `IndexError` if it is damaged."""
    values = chunk_values(data)
    if len(values) == 1:
        into[...] = values[0]
        return
    planes = np.frombuffer(data, np.uint8, offset=2 + values.nbytes)
    bits = np.unpackbits(planes.reshape(-1, -(-into.size // 8)), axis=1, count=into.size)
    into[...] = values[(1 << np.arange(len(bits))) @ bits].reshape(into.shape)


def still_at(frames: tuple[Still, ...], time_ms: int) -> Still:
    left_ms = time_ms % max(sum(frame.duration_ms for frame in frames), 1)
    for frame in frames:
        if (left_ms := left_ms - frame.duration_ms) < 0:
            return frame
    return frames[0]
