"""What a map is, whichever editor made it. Lengths are pixels, y is down, turns are clockwise."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwork.content.maps.grid import Cells, Grid
from tickwork.content.pictures import Color, Picture, Rect

# The bits of `flips`. The transpose applies first, and the turns, which only hexagons have, last.
FLIP_X, FLIP_Y, TRANSPOSE, TURN_60, TURN_120 = 1, 2, 4, 8, 16
WHITE = Color(255, 255, 255)

Pair = tuple[float, float]
# A value is None, a bool, int, float, str, Color or Picture, one of the next four, or a list.
Properties = dict[str, Any]
Shape = Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "tile", "text"]


class FileRef(NamedTuple):
    path: str


class ObjectRef(NamedTuple):
    """`level` is the `Map.id` that it lies in, or empty for the same map."""

    id: int | str
    level: str = ""


class Cell(NamedTuple):
    column: int
    row: int


class ClassValue(NamedTuple):
    """`members` has those that differ from the class's defaults, which a map does not store."""

    kind: str
    members: Properties


class TileFrame(NamedTuple):
    picture: Picture | None
    duration_ms: int


@dataclass(frozen=True, slots=True)
class Tile:
    tileset: str
    id: int
    picture: Picture | None
    # How far it is drawn from where it is placed.
    offset: Pair = (0, 0)
    kind: str = ""
    properties: Properties = field(default_factory=dict)
    animation: tuple[TileFrame, ...] = ()
    # For collision, measured from the picture's top left corner.
    shapes: tuple["MapObject", ...] = ()
    # An isometric tileset measures them instead along this one cell, at the picture's foot.
    shape_grid: Grid | None = None


@dataclass(frozen=True, slots=True)
class Tileset:
    name: str
    tiles: dict[int, Tile]
    # The pivot of objects that show its tiles, or None for the map's usual one.
    pivot: Pair | None = None
    fits_grid: bool = False
    keeps_aspect: bool = False
    kind: str = ""
    properties: Properties = field(default_factory=dict)

    def pictures(self) -> Iterator[Picture]:
        return (tile.picture for tile in self.tiles.values() if tile.picture)


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    font: str
    size: int
    color: Color
    wrap: bool
    bold: bool
    italic: bool
    underline: bool
    strikeout: bool
    kerning: bool
    align: tuple[str, str]


@dataclass(frozen=True, slots=True)
class MapObject:
    id: int | str = 0
    name: str = ""
    kind: str = ""
    shape: Shape = "rectangle"
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    # The point of its box that lies at x, y and that it turns about, as fractions of its size.
    pivot: Pair = (0, 0)
    rotation_degrees: float = 0
    visible: bool = True
    opacity: float = 1
    # Measured from x, y.
    points: tuple[Pair, ...] = ()
    tile: Tile | None = None
    flips: int = 0
    # Parts of the tile's picture and the boxes that they fill in its own, if it is not stretched.
    pieces: tuple[tuple[Picture, Rect], ...] = ()
    text: Text | None = None
    tags: tuple[str, ...] = ()
    properties: Properties = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class TileColumns:
    """A row for each tile, from back to front. Empty cells have none, and a cell may have many."""

    column: Cells
    row: Cells
    # An index into `Map.tiles`.
    tile: NDArray[np.int32]
    flips: NDArray[np.uint8]
    # The box that the flipped picture fills, before its layer's offset.
    x: NDArray[np.float32]
    y: NDArray[np.float32]
    width: NDArray[np.float32]
    height: NDArray[np.float32]
    opacity: NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class Layer:
    name: str
    id: int | str = 0
    kind: str = ""
    visible: bool = True
    opacity: float = 1
    tint: Color = WHITE
    blend: str = "normal"
    offset: Pair = (0, 0)
    # 1 moves with the map, and 0 stays with the camera.
    parallax: Pair = (1, 1)
    # LDtk can make a far layer smaller as well.
    parallax_scales: bool = False
    properties: Properties = field(default_factory=dict)

    @property
    def scale(self) -> float:
        return max(self.parallax[0], 0.01) if self.parallax_scales else 1


@dataclass(frozen=True, kw_only=True)
class TileLayer(Layer):
    grid: Grid
    tiles: TileColumns
    # An IntGrid's values by row and column, and what those other than 0 are called.
    values: NDArray[np.int32] | None = None
    value_names: dict[int, str] = field(default_factory=dict)
    value_colors: dict[int, Color] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ObjectLayer(Layer):
    objects: tuple[MapObject, ...]
    sorts_by_y: bool = False


@dataclass(frozen=True, kw_only=True)
class ImageLayer(Layer):
    picture: Picture | None
    box: Rect
    repeats: tuple[bool, bool] = (False, False)


@dataclass(frozen=True, kw_only=True)
class Group(Layer):
    layers: tuple[Layer, ...]


@dataclass(frozen=True, kw_only=True)
class Map:
    name: str
    grid: Grid
    # From back to front.
    layers: tuple[Layer, ...]
    tilesets: tuple[Tileset, ...]
    tiles: tuple[Tile, ...]
    infinite: bool = False
    background: Color | None = None
    parallax_origin: Pair = (0, 0)
    kind: str = ""
    properties: Properties = field(default_factory=dict)
    # The rest place an LDtk level among the others. A neighbour is a direction and an id.
    id: str = ""
    world: str = ""
    box: Rect | None = None
    depth: int = 0
    neighbours: tuple[tuple[str, str], ...] = ()

    def flat_layers(self) -> Iterator[Layer]:
        """Every layer but the groups, each with what it inherits from them applied."""
        return _flattened(self.layers)

    def offset_of(self, layer: Layer) -> Pair:
        """Where the layer's origin lies when the camera is at `parallax_origin`."""
        (x, y), (across, down) = layer.offset, layer.parallax
        if not layer.parallax_scales:
            return x, y
        # Such a layer is in place when the camera is at the level's corner.
        left, top = (1 - across) * self.parallax_origin[0], (1 - down) * self.parallax_origin[1]
        return left + x * layer.scale, top + y * layer.scale

    def pictures(self) -> Iterator[Picture]:
        """Those that its layers show."""
        for layer in self.flat_layers():
            found: list[Picture | None] = []
            if isinstance(layer, ImageLayer):
                found = [layer.picture]
            elif isinstance(layer, ObjectLayer):
                found = _pictures_of([each.tile for each in layer.objects if each.tile])
            elif isinstance(layer, TileLayer):
                found = _pictures_of([self.tiles[index] for index in np.unique(layer.tiles.tile)])
            yield from filter(None, found)


def _pictures_of(tiles: list[Tile]) -> list[Picture | None]:
    distinct = {id(tile): tile for tile in tiles}.values()
    frames = [frame.picture for tile in distinct for frame in tile.animation]
    return [tile.picture for tile in distinct] + frames


def _flattened(layers: tuple[Layer, ...]) -> Iterator[Layer]:
    for layer in layers:
        if isinstance(layer, Group):
            yield from (_within(layer, inner) for inner in _flattened(layer.layers))
        else:
            yield layer


def _within(group: Group, layer: Layer) -> Layer:
    return replace(
        layer,
        visible=group.visible and layer.visible,
        opacity=group.opacity * layer.opacity,
        tint=Color(*(round(a * b / 255) for a, b in zip(group.tint, layer.tint, strict=True))),
        offset=(group.offset[0] + layer.offset[0], group.offset[1] + layer.offset[1]),
        parallax=(group.parallax[0] * layer.parallax[0], group.parallax[1] * layer.parallax[1]),
    )
