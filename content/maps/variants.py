"""A layer of a map as a value for each cell, and the few different things that its cells show."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.maps.model import Map, TileColumns, TileLayer
from tickwork.content.maps.tiled_cells import Entry, tile_box
from tickwork.content.reading import Flaw

CELLS_MAX = 2**26
# The cells between two samples, which no tile's shapes reach across.
SPACING = 256


class Variants(NamedTuple):
    # The column and row of the first cell, which are not 0 in an infinite map.
    corner: tuple[int, int]
    # By row and column: an IntGrid's value, or else the top tile's place in `Map.tiles` from 1.
    values: np.ndarray
    # By row and column, the sample of what the author put there.
    authored: np.ndarray
    # The value of each sample, and for each value the sample of a cell that is changed to it.
    sample_values: list[int]
    plain: dict[int, int]
    # A layer with sample n in column n * SPACING of its first row, in that order.
    samples: TileLayer


def variants_of(level: Map, layer: TileLayer) -> Variants:
    cells, grid = layer.tiles, layer.grid
    corner, shape = _extent(level, layer)
    column, row = cells.column - corner[0], cells.row - corner[1]
    inside = np.flatnonzero((column >= 0) & (column < shape[1]) & (row >= 0) & (row < shape[0]))
    place = row[inside].astype(np.int64) * shape[1] + column[inside]
    order = place.argsort(kind="stable")
    place, cells = place[order], _taken(cells, inside[order])
    left, top = grid.origins(cells.column, cells.row)
    cells = replace(cells, x=(cells.x - left).astype("f4"), y=(cells.y - top).astype("f4"))

    values = np.zeros(shape[0] * shape[1], np.int32)
    if layer.values is None:
        is_top = np.diff(place, append=-1) != 0
        values[place[is_top]] = cells.tile[is_top] + 1
    else:
        values[:] = layer.values.ravel()
    firsts, authored = _alike(values, place, cells)
    starts, ends = (place.searchsorted(firsts, side) for side in ("left", "right"))
    rows = np.concatenate([np.arange(*span) for span in zip(starts, ends, strict=True)])
    found = replace(
        _taken(cells, rows), column=np.arange(len(firsts), dtype="i4").repeat(ends - starts)
    )

    sample_values: list[int] = values[firsts].tolist()
    if layer.values is None:
        plain = {index + 1: len(firsts) + index for index in range(len(level.tiles))}
        sample_values += plain
        found = _joined(found, _each_tile(level, layer, len(firsts)))
    else:
        # LDtk's rules are not run, so a value looks as it most often does.
        counts = np.bincount(authored)
        plain = {sample_values[at]: at for at in counts.argsort(kind="stable").tolist()}
        for value in [value for value in layer.value_names if value not in plain]:
            plain[value] = len(sample_values)
            sample_values.append(value)
        plain.pop(0, None)
    samples = _laid_out(layer, found, sample_values)
    return Variants(
        corner, values.reshape(shape), authored.reshape(shape), sample_values, plain, samples
    )


def _extent(level: Map, layer: TileLayer) -> tuple[tuple[int, int], tuple[int, int]]:
    """The first column and row, and the rows and columns."""
    cells, grid = layer.tiles, layer.grid
    if grid.orientation != "orthogonal" or layer.parallax != (1, 1):
        raise Flaw("only an orthogonal layer with no parallax can be a grid")
    corner, shape = (0, 0), (max(grid.rows, 1), max(grid.columns, 1))
    if level.infinite and len(cells.tile):
        corner = int(cells.column.min()), int(cells.row.min())
        shape = int(cells.row.max()) + 1 - corner[1], int(cells.column.max()) + 1 - corner[0]
    if shape[0] * shape[1] > CELLS_MAX:
        raise Flaw(f"it spans {shape[1]:,} by {shape[0]:,} cells, and a grid has {CELLS_MAX:,}")
    return corner, shape


def _alike(
    values: np.ndarray, place: np.ndarray, cells: TileColumns
) -> tuple[np.ndarray, np.ndarray]:
    """The first of each set of cells that are the same in every way, and each cell's set."""
    piece = np.zeros(len(place), np.int64)
    for field in fields(cells)[2:]:
        if len(column := getattr(cells, field.name)) and (column != column[0]).any():
            piece = _ranks(piece * len(place) + _ranks(column))
    kind, depth = _ranks(values), np.arange(len(place)) - place.searchsorted(place)
    for level in range(depth.max(initial=-1) + 1):
        kind *= len(place) + 1
        kind[place[depth == level]] += piece[depth == level] + 1
        kind = _ranks(kind)
    return np.unique(kind, return_index=True)[1], kind.astype(np.int32)


def _ranks(column: np.ndarray) -> np.ndarray:
    return np.asarray(np.unique(column).searchsorted(column), np.int64)


def _each_tile(level: Map, layer: TileLayer, first: int) -> TileColumns:
    homes = {id(tile): tileset for tileset in level.tilesets for tile in tileset.tiles.values()}
    boxes = [tile_box(Entry(homes[id(tile)], tile), layer.grid) for tile in level.tiles]
    x, y, width, height = np.array(boxes, np.float32).reshape(-1, 4).T
    index, top = np.arange(len(boxes), dtype=np.int32), y + layer.grid.cell_height - height
    flips, opacity = np.zeros(len(index), np.uint8), np.ones(len(index), np.float32)
    return TileColumns(index + first, index, index, flips, x, top, width, height, opacity)


def _laid_out(layer: TileLayer, found: TileColumns, sample_values: list[int]) -> TileLayer:
    column, values = found.column * SPACING, None
    # As float64, which is exact this far out.
    x: Any = found.x + column.astype(np.float64) * layer.grid.cell_width
    if layer.values is not None:
        values = np.zeros((1, len(sample_values) * SPACING), np.int32)
        values[0, ::SPACING] = sample_values
    tiles = replace(found, column=column, row=np.zeros_like(column), x=x)
    return replace(layer, tiles=tiles, values=values, offset=(0, 0))


def _taken(cells: TileColumns, rows: np.ndarray) -> TileColumns:
    return TileColumns(*(getattr(cells, field.name)[rows] for field in fields(cells)))


def _joined(*parts: TileColumns) -> TileColumns:
    names = [field.name for field in fields(TileColumns)]
    return TileColumns(*(np.concatenate([getattr(each, name) for each in parts]) for name in names))
