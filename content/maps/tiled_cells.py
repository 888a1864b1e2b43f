"""A Tiled layer's stored cells in, columns of placed tiles out."""

import base64
import gzip
import zlib
from io import BytesIO
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from tickwork.content.maps import tiled_schema as schema
from tickwork.content.maps.grid import Cells, Grid
from tickwork.content.maps.model import (
    FLIP_X,
    FLIP_Y,
    TRANSPOSE,
    TURN_60,
    TURN_120,
    Tile,
    TileColumns,
    Tileset,
)
from tickwork.content.reading import SAVE_AGAIN, Flaw, Source, at

# The top four bits of a global id are its flips.
_FLAG_SHIFT = 28
_ID_MASK = 2**_FLAG_SHIFT - 1
_PIECE_CELLS = 2**13
Gids = NDArray[np.uint32]


class Entry(NamedTuple):
    tileset: Tileset
    tile: Tile


class Palette:
    """The tiles of a map or a template, by global id."""

    def __init__(self, tilesets: list[tuple[int, Tileset]], grid: Grid | None) -> None:
        self.grid, self.tilesets = grid, tuple(tileset for _, tileset in tilesets)
        self.entries: dict[int, Entry] = {}
        ordered = sorted(tilesets, key=lambda use: use[0])
        # A tileset that has grown since the map was saved stops where the next one starts.
        ends = [first for first, _ in ordered[1:]] + [_ID_MASK + 1]
        for (first, tileset), end in zip(ordered, ends, strict=False):
            for tile in sorted(tileset.tiles.values(), key=lambda tile: tile.id):
                if first + tile.id < end:
                    self.entries[first + tile.id] = Entry(tileset, tile)
        # The last is past every id, so that a search always lands on an element.
        self._gids = np.array([*self.entries, _ID_MASK + 1], np.uint32)
        hexagonal = grid is not None and grid.orientation == "hexagonal"
        bits = (FLIP_X, FLIP_Y, *((TURN_60, TURN_120) if hexagonal else (TRANSPOSE, 0)))
        flips = [sum(bit for n, bit in enumerate(bits) if flags & 8 >> n) for flags in range(16)]
        self._flips = np.array(flips, np.uint8)
        boxes = [tile_box(entry, grid) for entry in self.entries.values()] if grid else []
        self._boxes = np.array(boxes, np.float32).reshape(-1, 4).T.copy()

    def find(self, gid: int) -> tuple[Entry, int]:
        """The tile and its flips."""
        if gid & _ID_MASK not in self.entries:
            raise _no_tile(gid)
        return self.entries[gid & _ID_MASK], int(self._flips[gid >> _FLAG_SHIFT])

    def place(self, grid: Grid, column: Cells, row: Cells, gids: Gids) -> TileColumns:
        tile = np.searchsorted(self._gids, gids & _ID_MASK)
        for bad in np.flatnonzero(self._gids[tile] != gids & _ID_MASK)[:1]:
            with at(f"cell {column[bad]}, {row[bad]}"):
                raise _no_tile(int(gids[bad]))
        flips = self._flips[gids >> _FLAG_SHIFT]
        shift_x, shift_y, width, height = (each[tile] for each in self._boxes)
        turned = (flips & TRANSPOSE) != 0
        width, height = np.where(turned, height, width), np.where(turned, width, height)
        left, top = grid.origins(column, row)
        # A tile stands on the bottom left corner of its cell.
        x = (left + shift_x).astype(np.float32)
        y = (top + grid.cell_height + shift_y - height).astype(np.float32)
        opacity = np.ones(len(tile), np.float32)
        return TileColumns(column, row, tile.astype(np.int32), flips, x, y, width, height, opacity)


def tile_box(entry: Entry, grid: Grid) -> tuple[float, float, float, float]:
    """How far a tile is from its cell's bottom left corner, and its size as drawn."""
    tileset, tile = entry
    if tile.picture is None:
        return 0, 0, grid.cell_width, grid.cell_height
    (x, y), (_, _, width, height) = tile.offset, tile.picture.rect
    if not tileset.fits_grid:
        return x, y, width, height
    across, down = grid.cell_width / width, grid.cell_height / height
    if tileset.keeps_aspect:
        across = down = min(across, down)
    spare_x, spare_y = grid.cell_width - width * across, grid.cell_height - height * down
    return x * across + spare_x / 2, y * down - spare_y / 2, width * across, height * down


def _no_tile(gid: int) -> Flaw:
    return Flaw(f"no tileset has a tile {gid & _ID_MASK}. Erase it, or put its tileset back.")


def filled_cells(layer: schema.Layer, infinite: bool, source: Source) -> tuple[Cells, Cells, Gids]:
    """The column, row and global id of each cell that has a tile."""
    whole = schema.Chunk(layer.x, layer.y, layer.width, layer.height, layer.data)
    found = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.uint32))]
    for chunk in layer.chunks if infinite or layer.chunks else [whole]:
        with at("data" if chunk is whole else f"chunk at {chunk.x}, {chunk.y}"):
            source.spend("cells", chunk.width * chunk.height)
            gids = _decode(chunk, layer)
        filled = np.flatnonzero(gids & _ID_MASK).astype(np.int32)
        row, column = np.divmod(filled, max(chunk.width, 1))
        found.append((column + chunk.x, row + chunk.y, gids[filled]))
    column, row, gids = map(np.concatenate, zip(*found, strict=True))
    return column, row, gids


def _decode(chunk: schema.Chunk, layer: schema.Layer) -> Gids:
    count = chunk.width * chunk.height
    if isinstance(chunk.data, list):
        gids = _from_list(chunk.data)
    elif layer.encoding == "csv":
        gids = _from_csv(chunk.data, count)
    else:
        gids = _from_base64(chunk.data, layer.compression, count)
    if len(gids) != count:
        raise _wrong_count(len(gids), count)
    return gids


def _wrong_count(found: int, count: int) -> Flaw:
    number = "more" if found > count else f"{found:,}"
    return Flaw(f"its size calls for {count:,} cells, and it has {number}. {SAVE_AGAIN}")


def _from_list(numbers: list[int]) -> Gids:
    """In pieces, as one long call would keep the GIL from the thread that draws."""
    gids = np.empty(len(numbers), np.uint32)
    for first in range(0, len(numbers), _PIECE_CELLS):
        gids[first : first + _PIECE_CELLS] = numbers[first : first + _PIECE_CELLS]
    return gids


def _from_csv(text: str, count: int) -> Gids:
    if text.count(",") > count:
        raise _wrong_count(count + 1, count)
    try:
        return _from_list(msgspec.json.decode(f"[{text}]", type=list[schema.Gid]))
    except msgspec.DecodeError:
        raise Flaw(f"it must be tile numbers with commas between. {SAVE_AGAIN}") from None


def _from_base64(text: str, compression: str, count: int) -> Gids:
    try:
        # One cell more than is due shows that there are too many, without unpacking them all.
        data = _unpack(base64.b64decode(text), compression, 4 * count + 4)
        return np.frombuffer(data, "<u4")
    except (ValueError, OSError, EOFError, zlib.error, zstandard.ZstdError) as error:
        raise Flaw(f"the {compression or 'base64'} is damaged ({error}). {SAVE_AGAIN}") from None


def _unpack(data: bytes, compression: str, size_max: int) -> bytes:
    match compression:
        case "zlib":
            return zlib.decompressobj().decompress(data, size_max)
        case "gzip":
            return gzip.GzipFile(fileobj=BytesIO(data)).read(size_max)
        case "zstd":
            return zstandard.ZstdDecompressor().stream_reader(data).read(size_max)
    return data
