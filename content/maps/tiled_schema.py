"""The parts of Tiled's files that are read, under Tiled's own names and with its defaults."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from tickwork.content.maps.grid import Orientation, RenderOrder
from tickwork.content.maps.values import Property
from tickwork.content.reading import Count, Fraction, Real, Side, Whole

Gid = Annotated[int, Meta(ge=0, lt=2**32)]
TileId = Annotated[int, Meta(ge=0, lt=2**28)]
# Shaped one by one, so that an error can name the layer or the object.
Nodes = list[dict[str, Any]]


class Classed(Struct, kw_only=True):
    name: str = ""
    # Tiled 1.9 wrote `class` for objects and tiles, where the versions around it write `type`.
    class_: str = field(default="", name="class")
    type: str = ""
    properties: list[Property] = []


class Imaged(Classed, kw_only=True):
    image: str = ""
    imagewidth: Count = 0
    imageheight: Count = 0
    transparentcolor: str = ""


class Point(Struct):
    x: Real = 0
    y: Real = 0


class Text(Struct):
    text: str = ""
    fontfamily: str = "sans-serif"
    pixelsize: Count = 16
    color: str = ""
    wrap: bool = False
    bold: bool = False
    italic: bool = False
    underline: bool = False
    strikeout: bool = False
    kerning: bool = True
    halign: Literal["left", "center", "right", "justify"] = "left"
    valign: Literal["top", "center", "bottom"] = "top"


class Object(Classed, kw_only=True):
    id: Gid = 0
    x: Real = 0
    y: Real = 0
    width: Real = 0
    height: Real = 0
    rotation: Real = 0
    visible: bool = True
    opacity: Fraction = 1
    gid: Gid = 0
    template: str = ""
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    text: Text | None = None


class Template(Struct):
    object: dict[str, Any]
    tileset: dict[str, Any] | None = None


class Chunk(Struct):
    x: Whole
    y: Whole
    width: Count
    height: Count
    data: str | list[Gid]


class Layer(Imaged, kw_only=True):
    id: Gid = 0
    visible: bool = True
    opacity: Fraction = 1
    tintcolor: str = ""
    mode: str = "normal"
    offsetx: Real = 0
    offsety: Real = 0
    parallaxx: Real = 1
    parallaxy: Real = 1
    x: Whole = 0
    y: Whole = 0
    width: Count = 0
    height: Count = 0
    encoding: Literal["csv", "base64"] = "csv"
    compression: Literal["", "zlib", "gzip", "zstd"] = ""
    data: str | list[Gid] = ""
    chunks: list[Chunk] = []
    objects: Nodes = []
    draworder: Literal["topdown", "index"] = "topdown"
    repeatx: bool = False
    repeaty: bool = False
    layers: Nodes = []


class Frame(Struct):
    tileid: TileId
    duration: Count


class Tile(Imaged, kw_only=True):
    id: TileId
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    animation: list[Frame] = []
    objectgroup: Layer | None = None


class TilesetGrid(Struct):
    orientation: str = "orthogonal"
    width: Count = 0
    height: Count = 0


class Tileset(Imaged, kw_only=True):
    tilewidth: Count
    tileheight: Count
    margin: Count = 0
    spacing: Count = 0
    tileoffset: Point = field(default_factory=Point)
    grid: TilesetGrid = field(default_factory=TilesetGrid)
    objectalignment: str = "unspecified"
    tilerendersize: Literal["tile", "grid"] = "tile"
    fillmode: Literal["stretch", "preserve-aspect-fit"] = "stretch"
    tiles: list[Tile] = []


class TilesetUse(Struct):
    firstgid: Annotated[int, Meta(ge=1, lt=2**28)]
    source: str = ""


class Map(Classed, kw_only=True):
    orientation: Orientation
    width: Count
    height: Count
    tilewidth: Side
    tileheight: Side
    renderorder: RenderOrder = "right-down"
    staggeraxis: Literal["x", "y"] = "y"
    staggerindex: Literal["odd", "even"] = "odd"
    hexsidelength: Count = 0
    skewx: Whole = 0
    skewy: Whole = 0
    infinite: bool = False
    backgroundcolor: str = ""
    parallaxoriginx: Real = 0
    parallaxoriginy: Real = 0
    tilesets: Nodes = []
    layers: Nodes = []
