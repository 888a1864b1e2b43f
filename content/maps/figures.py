"""The shapes of objects and of tiles as points, lying where the map is drawn."""

from functools import lru_cache
from math import ceil, pi, sqrt
from typing import NamedTuple

import numpy as np

from tickwork.content.maps import model
from tickwork.content.maps.grid import Grid
from tickwork.content.maps.model import MapObject, Properties
from tickwork.content.maps.placing import Placed, turned
from tickwork.messages import maths

_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float64)
_FLAT = Grid(1, 1, 1, 1)


class Figure(NamedTuple):
    # Rows of x and y, of a polygon if it is closed and otherwise of a line.
    points: np.ndarray
    closed: bool
    properties: Properties


def object_figures(each: MapObject, grid: Grid) -> list[Figure]:
    """Its own shape, if it has one. That of a tile object is its box."""
    size = np.array((each.width, each.height), np.float64)
    if each.shape in ("polygon", "polyline"):
        points = np.array(each.points, np.float64).reshape(-1, 2)
    elif each.shape in ("point", "text") or not size.any():
        return []
    elif not size.all():
        points = _SQUARE[::2] * size
    elif each.shape in ("ellipse", "capsule"):
        round_part = size if each.shape == "ellipse" else np.sign(size) * np.abs(size).min()
        points = _rounded_box(size, round_part / 2)
    else:
        points = (_SQUARE - each.pivot) * size
    if len(points) < 2:
        return []
    # The editor slants a shape with the grid, and then turns it on the screen.
    x, y = grid.project(each.x, each.y)
    across, down = points.T
    if each.shape != "tile":
        across, down = np.subtract(grid.project(across, down), np.c_[list(grid.project(0, 0))])
    across, down = turned(across, down, each.rotation_degrees * (pi / 180))
    closed = each.shape != "polyline" and len(points) > 2
    return [Figure(np.column_stack((x + across, y + down)), closed, each.properties)]


def tile_figures(shown: Placed, row: int) -> list[Figure]:
    """The collision shapes of one picture, measured from the top left of its box."""
    tile, flips = shown.tiles[shown.tile[row]], int(shown.flips[row])
    size, grid = shown.box[row, 2:].astype(np.float64), tile.shape_grid
    natural = np.maximum(tile.picture.rect[2:] if tile.picture else size, 1)
    foot = natural[1] - grid.cell_height if grid else 0
    axes = [1, 0] if flips & model.TRANSPOSE else [0, 1]
    stretch = size / natural[axes] * np.where(flips & np.array((model.FLIP_X, model.FLIP_Y)), -1, 1)
    found = []
    for figure in (each for shape in tile.shapes for each in object_figures(shape, grid or _FLAT)):
        x, y = ((figure.points + np.array((0, foot)) - natural / 2)[:, axes] * stretch).T
        points = np.column_stack(turned(x, y, float(shown.angle[row]))) + size / 2
        found.append(figure._replace(points=points))
    return found


def _rounded_box(size: np.ndarray, radii: np.ndarray) -> np.ndarray:
    # With this many sides, none is more than about a quarter of a pixel inside the curve.
    arc = _arc(min(max(ceil(1.1 * sqrt(np.abs(radii).max())), 3), 32))
    quarters = -arc, arc[::-1] * (1, -1), arc, arc[::-1] * (-1, 1)
    centers = radii + _SQUARE * (size - 2 * radii)
    points = np.concatenate([at + each * radii for at, each in zip(centers, quarters, strict=True)])
    return np.asarray(points)


@lru_cache
def _arc(sides: int) -> np.ndarray:
    sines = maths.sin(np.arange(sides + 1) * (pi / 2 / sides))
    return np.column_stack((sines[::-1], sines))
