"""What a layer of any kind shows, as one list of turned boxes."""

from collections.abc import Sequence
from dataclasses import replace
from math import pi
from typing import Any, NamedTuple

import numpy as np

from tickwork.content.maps import model
from tickwork.content.maps.grid import Grid
from tickwork.content.maps.model import Layer, Map, MapObject, Tile
from tickwork.content.pictures import Rect
from tickwork.messages import maths


class Placed(NamedTuple):
    """A row for each picture, from back to front, before its layer's offset."""

    tiles: Sequence[Tile]
    # An index into `tiles`.
    tile: np.ndarray
    # Left, top, width and height, and the radians by which that box is turned about its centre.
    box: np.ndarray
    angle: np.ndarray
    flips: np.ndarray
    opacity: np.ndarray

    def centers(self) -> np.ndarray:
        centers: np.ndarray = self.box[:, :2] + self.box[:, 2:] / 2
        return centers

    def reaches(self) -> np.ndarray:
        """How far each extends from its centre, across and down."""
        half = np.abs(self.box[:, 2:]) / 2
        along, across = np.abs(np.cos(self.angle))[:, None], np.abs(np.sin(self.angle))[:, None]
        reaches: np.ndarray = half * along + half[:, ::-1] * across
        return reaches


def placed(level: Map, layer: Layer) -> Placed:
    if isinstance(layer, model.TileLayer):
        return _cells(level, layer.tiles)
    if isinstance(layer, model.ObjectLayer):
        return _objects(level.grid, layer)
    if isinstance(layer, model.ImageLayer) and layer.picture:
        return _listed([Tile("", 0, layer.picture)], [(*layer.box, 0, 0, 1)])
    return _listed([], [])


def extent(level: Map) -> tuple[float, float, float, float]:
    """Left, top, right and bottom: an LDtk level's own, or else around all that is shown."""
    if level.box:
        return 0, 0, level.box.width, level.box.height
    grid, points = level.grid, []
    for layer in level.flat_layers():
        if layer.visible and len((shown := placed(level, layer)).tile):
            centers, reaches = shown.centers() + layer.offset, shown.reaches()
            points += [(centers - reaches).min(axis=0), (centers + reaches).max(axis=0)]
    if not points or (grid.orientation == "orthogonal" and not level.infinite):
        points += [(0, 0), (grid.columns * grid.cell_width, grid.rows * grid.cell_height)]
    (left, top), (right, bottom) = np.min(points, axis=0).tolist(), np.max(points, axis=0).tolist()
    return left, top, right, bottom


def turned(x: Any, y: Any, angle: float) -> tuple[Any, Any]:
    """Numbers or columns, with the same bits on every machine, since colliders are placed by it."""
    if not angle:
        return x, y
    cos, sin = maths.cos(angle), maths.sin(angle)
    return x * cos - y * sin, x * sin + y * cos


def _cells(level: Map, cells: model.TileColumns) -> Placed:
    used = np.bincount(cells.tile, minlength=1) > 0
    tiles = [level.tiles[index] for index in np.flatnonzero(used)]
    sixths = (cells.flips & (model.TURN_60 | model.TURN_120)) // model.TURN_60
    box = np.column_stack((cells.x, cells.y, cells.width, cells.height))
    angle = sixths * np.float32(pi / 3)
    return Placed(tiles, (used.cumsum() - 1)[cells.tile], box, angle, cells.flips, cells.opacity)


def _objects(grid: Grid, layer: model.ObjectLayer) -> Placed:
    shown = [(each, each.tile) for each in layer.objects if each.tile and each.visible]
    if layer.sorts_by_y:
        shown.sort(key=lambda pair: grid.project(pair[0].x, pair[0].y)[1])
    pieces = [(each, *piece) for each, tile in shown for piece in _pieces(each, tile)]
    return _listed([tile for _, tile, _ in pieces], [_piece(grid, *piece) for piece in pieces])


def _pieces(each: MapObject, tile: Tile) -> list[tuple[Tile, Rect]]:
    pieces = [(replace(tile, picture=picture), box) for picture, box in each.pieces]
    return pieces or [(tile, Rect(0, 0, each.width, each.height))]


def _piece(grid: Grid, each: MapObject, tile: Tile, box: Rect) -> tuple[float, ...]:
    width, height, angle = box.width, box.height, each.rotation_degrees * (pi / 180)
    across = box.x + width / 2 - each.pivot[0] * each.width
    down = box.y + height / 2 - each.pivot[1] * each.height
    if tile.picture:  # a tile's offset is stretched with it
        across += tile.offset[0] * width / max(tile.picture.rect.width, 1)
        down += tile.offset[1] * height / max(tile.picture.rect.height, 1)
    x, y = grid.project(each.x, each.y)
    across, down = turned(across, down, angle)
    x, y = x + across, y + down
    return x - width / 2, y - height / 2, width, height, angle, each.flips, each.opacity


def _listed(tiles: list[Tile], rows: list[tuple[float, ...]]) -> Placed:
    """Each row is a box, an angle, flips and an opacity."""
    table = np.array(rows, np.float32).reshape(-1, 7)
    flips = table[:, 5].astype(np.uint8)
    return Placed(tiles, np.arange(len(tiles)), table[:, :4], table[:, 4], flips, table[:, 6])
