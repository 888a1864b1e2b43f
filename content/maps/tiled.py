"""Reading Tiled's maps, tilesets and templates, in XML or JSON."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, TypeVar

from tickwork.content.images import image_size
from tickwork.content.maps import model, tiled_xml
from tickwork.content.maps import tiled_schema as schema
from tickwork.content.maps.atlas import cut
from tickwork.content.maps.fitting import fitted
from tickwork.content.maps.grid import Grid
from tickwork.content.maps.model import Map, MapObject, Tile, TileFrame, Tileset
from tickwork.content.maps.tiled_cells import Palette, filled_cells
from tickwork.content.maps.tiled_xml import Node
from tickwork.content.maps.values import parse_color, read_properties
from tickwork.content.pictures import Color, Picture, Rect
from tickwork.content.reading import Flaw, Place, Read, Source, at, parse_json, parse_xml, shaped
from tickwork.messages.errors import suggest

T = TypeVar("T")
_XML_SUFFIXES = (".tmx", ".tsx", ".tx", ".xml")
_CHAIN_MAX = 4
_PIVOTS: dict[str, model.Pair | None] = {
    "unspecified": None,
    "topleft": (0, 0), "top": (0.5, 0), "topright": (1, 0),
    "left": (0, 0.5), "center": (0.5, 0.5), "right": (1, 0.5),
    "bottomleft": (0, 1), "bottom": (0.5, 1), "bottomright": (1, 1),
}  # fmt: skip
_LAYER_TYPES = ("tilelayer", "objectgroup", "imagelayer", "group")
# What an object may override in its template: Tiled's name for it, and ours.
_OVERRIDES = {
    "id": "id", "name": "name", "x": "x", "y": "y", "width": "width", "height": "height",
    "rotation": "rotation_degrees", "visible": "visible", "opacity": "opacity",
}  # fmt: skip


def read_map(path: str, read: Read, place: Place = str) -> Map:
    return _read(Source(path, read, place), "map", _Loader().map)


def read_tileset(path: str, read: Read, place: Place = str) -> Tileset:
    return _read(Source(path, read, place), "tileset", _Loader().tileset)


def read_template(path: str, read: Read, place: Place = str) -> MapObject:
    return _read(Source(path, read, place), "template", _Loader().template)


def _read(source: Source, kind: str, build: Callable[[Node, Source], T]) -> T:
    with source.blamed():
        data = source.read()
    return _parse(data, source, kind, build)


def _parse(data: bytes, source: Source, kind: str, build: Callable[[Node, Source], T]) -> T:
    with source.blamed():
        is_xml = source.path.lower().endswith(_XML_SUFFIXES)
        node = tiled_xml.as_json(parse_xml(data)) if is_xml else parse_json(data, Node)
        if node.get("type", kind) != kind:
            raise Flaw(f"this is a {node['type']!r}, not a {kind}. Name a Tiled {kind} instead.")
        return build(node, source)


class _Loader:
    """One load, in which each tileset and template is read once."""

    def __init__(self) -> None:
        self._grid: Grid | None = None
        self._infinite = False
        self._linked: dict[tuple[str, str], Any] = {}
        self._palettes: dict[tuple[tuple[int, int], ...], Palette] = {}

    def map(self, node: Node, source: Source) -> Map:
        given = shaped(node, schema.Map)
        self._infinite = given.infinite
        self._grid = grid = Grid(
            *(given.width, given.height, given.tilewidth, given.tileheight),
            *(given.orientation, given.renderorder, given.staggeraxis, given.staggerindex),
            *(given.hexsidelength, (given.skewx, given.skewy)),
        )
        uses = [self._tileset_use(each, source) for each in given.tilesets]
        palette = self._palette(uses, source)
        return Map(
            name=PurePosixPath(source.path).stem,
            grid=grid,
            layers=self._layers(given.layers, grid, palette, source),
            tilesets=palette.tilesets,
            tiles=tuple(entry.tile for entry in palette.entries.values()),
            infinite=given.infinite,
            background=parse_color(given.backgroundcolor),
            parallax_origin=(given.parallaxoriginx, given.parallaxoriginy),
            kind=given.class_,
            properties=read_properties(given.properties, source),
        )

    def tileset(self, node: Node, source: Source) -> Tileset:
        given = shaped(node, schema.Tileset)
        if (alignment := given.objectalignment) not in _PIVOTS:
            raise Flaw(f"there is no alignment {alignment!r}. {suggest(alignment, _PIVOTS)}")
        pictures = _tile_pictures(given, source)
        offset = (given.tileoffset.x, given.tileoffset.y)
        tiles = {id: Tile(given.name, id, picture, offset) for id, picture in pictures.items()}
        cell = given.grid
        slanted = cell.orientation == "isometric" and cell.height > 0
        shape_grid = Grid(1, 1, cell.width, cell.height, "isometric") if slanted else None
        for each in given.tiles:
            with at(f"tile {each.id}"):
                tile = replace(tiles[each.id], shape_grid=shape_grid)
                tiles[each.id] = self._described(tile, each, pictures, source)
        return Tileset(
            given.name,
            tiles,
            pivot=_PIVOTS[alignment],
            fits_grid=given.tilerendersize == "grid",
            keeps_aspect=given.fillmode != "stretch",
            kind=given.class_,
            properties=read_properties(given.properties, source),
        )

    def template(self, node: Node, source: Source) -> MapObject:
        given = shaped(node, schema.Template)
        uses = [self._tileset_use(given.tileset, source)] if given.tileset else []
        return self._objects([given.object], self._palette(uses, source), source)[0]

    def _link(self, source: Source, name: str, kind: str, build: Callable[[Node, Source], T]) -> T:
        other = source.beside(name)
        key = (kind, other.path)
        if key not in self._linked:
            if sum(value is None for value in self._linked.values()) == _CHAIN_MAX:
                raise Flaw(f"{name!r} is at the end of too long a chain of files. Detach it.")
            self._linked[key] = None
            self._linked[key] = _parse(other.read(), other, kind, build)
        found: T | None = self._linked[key]
        if found is None:
            raise Flaw(f"{name!r} refers to itself, in a circle. Detach the template.")
        return found

    def _tileset_use(self, node: Node, source: Source) -> tuple[int, Tileset]:
        with at(f"tileset {node.get('source') or node.get('name', '')!r}"):
            use = shaped(node, schema.TilesetUse)
            if not use.source:
                return use.firstgid, self.tileset(node, source)
            return use.firstgid, self._link(source, use.source, "tileset", self.tileset)

    def _palette(self, uses: list[tuple[int, Tileset]], source: Source) -> Palette:
        """Kept, since a map's many templates mostly share one tileset."""
        key = tuple((first, id(tileset)) for first, tileset in uses)
        if key not in self._palettes:
            source.spend("tile ids", sum(len(tileset.tiles) for _, tileset in uses))
            self._palettes[key] = Palette(uses, self._grid)
        return self._palettes[key]

    def _described(
        self, tile: Tile, given: schema.Tile, pictures: dict[int, Picture | None], source: Source
    ) -> Tile:
        for frame in given.animation:
            if frame.tileid not in pictures:
                raise Flaw(f"its animation shows tile {frame.tileid}, which is gone. Remove it.")
        shapes = given.objectgroup.objects if given.objectgroup else []
        return replace(
            tile,
            kind=given.type or given.class_,
            properties=read_properties(given.properties, source),
            animation=tuple(TileFrame(pictures[f.tileid], f.duration) for f in given.animation),
            shapes=self._objects(shapes, self._palette([], source), source),
        )

    def _layers(
        self, nodes: list[Node], grid: Grid, palette: Palette, source: Source
    ) -> tuple[model.Layer, ...]:
        source.spend("layers and objects", len(nodes))
        layers = []
        for node in nodes:
            with at(f"layer {node.get('name', '')!r}"):
                layers.append(self._layer(shaped(node, schema.Layer), grid, palette, source))
        return tuple(layers)

    def _layer(
        self, given: schema.Layer, grid: Grid, palette: Palette, source: Source
    ) -> model.Layer:
        common = _common(given, source)
        match given.type:
            case "tilelayer":
                column, row, gids = filled_cells(given, self._infinite, source)
                order = grid.drawing_order(column, row)
                tiles = palette.place(grid, column[order], row[order], gids[order])
                return model.TileLayer(grid=grid, tiles=tiles, **common)
            case "objectgroup":
                objects = self._objects(given.objects, palette, source)
                by_y = given.draworder == "topdown"
                return model.ObjectLayer(objects=objects, sorts_by_y=by_y, **common)
            case "imagelayer":
                picture = _whole_picture(given, source) if given.image else None
                box = picture.rect if picture else Rect(0, 0, 0, 0)
                repeats = (given.repeatx, given.repeaty)
                return model.ImageLayer(picture=picture, box=box, repeats=repeats, **common)
            case "group":
                layers = self._layers(given.layers, grid, palette, source)
                return model.Group(layers=layers, **common)
        raise Flaw(f"there is no type {given.type!r}. {suggest(given.type, _LAYER_TYPES)}")

    def _objects(
        self, nodes: list[Node], palette: Palette, source: Source
    ) -> tuple[MapObject, ...]:
        source.spend("layers and objects", len(nodes))
        objects = []
        for node in nodes:
            with at(f"object {node.get('id', '')}".strip()):
                objects.append(self._object(node, palette, source))
        return tuple(objects)

    def _object(self, node: Node, palette: Palette, source: Source) -> MapObject:
        given, base = shaped(node, schema.Object), MapObject()
        if given.template:
            base = self._link(source, given.template, "template", self.template)
        changes = {ours: getattr(given, name) for name, ours in _OVERRIDES.items() if name in node}
        changes |= _tile_shape(given, base, palette, source) if given.gid else _shape(given)
        source.spend("properties", len(base.properties))
        properties = base.properties | read_properties(given.properties, source)
        kind = given.type or given.class_ or base.kind
        return replace(base, kind=kind, properties=properties, **changes)


def _common(given: schema.Layer, source: Source) -> dict[str, Any]:
    # Before they had offsets, image layers were placed by x and y.
    x, y = (given.x, given.y) if given.type == "imagelayer" else (0, 0)
    return {
        "name": given.name,
        "id": given.id,
        "kind": given.class_,
        "visible": given.visible,
        "opacity": given.opacity,
        "tint": parse_color(given.tintcolor) or model.WHITE,
        "blend": given.mode,
        "offset": (given.offsetx or x, given.offsety or y),
        "parallax": (given.parallaxx, given.parallaxy),
        "properties": read_properties(given.properties, source),
    }


def _whole_picture(given: schema.Imaged, source: Source) -> Picture:
    image = source.beside(given.image)
    width, height = given.imagewidth, given.imageheight
    if not width or not height:
        width, height = image_size(str(image.place(image.path)), image.read())
    return Picture(image.path, Rect(0, 0, width, height), parse_color(given.transparentcolor))


def _tile_pictures(given: schema.Tileset, source: Source) -> dict[int, Picture | None]:
    source.spend("tiles", len(given.tiles))
    pictures: dict[int, Picture | None] = dict.fromkeys(tile.id for tile in given.tiles)
    if given.image:
        whole, size = _whole_picture(given, source), (given.tilewidth, given.tileheight)
        pictures.update(enumerate(cut(whole, size, given.margin, given.spacing, source)))
    for tile in (tile for tile in given.tiles if tile.image):
        with at(f"tile {tile.id}"):
            whole = _whole_picture(tile, source)
        width, height = tile.width or whole.rect.width, tile.height or whole.rect.height
        pictures[tile.id] = whole._replace(rect=Rect(tile.x, tile.y, width, height))
    return pictures


def _tile_shape(
    given: schema.Object, base: MapObject, palette: Palette, source: Source
) -> dict[str, Any]:
    (tileset, tile), flips = palette.find(given.gid)
    isometric = palette.grid is not None and palette.grid.orientation == "isometric"
    natural = tile.picture.rect if tile.picture else Rect(0, 0, 0, 0)
    size = given.width or base.width or natural.width, given.height or base.height or natural.height
    picture = tile.picture if tileset.keeps_aspect else None
    return {
        "shape": "tile",
        "tile": tile,
        "flips": flips,
        "pivot": tileset.pivot or (0.5 * isometric, 1),
        "width": size[0],
        "height": size[1],
        "pieces": fitted(picture, size, "FitInside", (0.5, 0.5), source) if picture else (),
    }


def _shape(given: schema.Object) -> dict[str, Any]:
    for shape, points in (("polygon", given.polygon), ("polyline", given.polyline)):
        if points is not None:
            return {"shape": shape, "points": tuple((point.x, point.y) for point in points)}
    if given.text:
        return {"shape": "text", "text": _text(given.text)}
    marked = [shape for shape in ("ellipse", "capsule", "point") if getattr(given, shape)]
    return {"shape": marked[0]} if marked else {}


def _text(given: schema.Text) -> model.Text:
    color = parse_color(given.color) or Color(0, 0, 0)
    return model.Text(
        *(given.text, given.fontfamily, given.pixelsize, color, given.wrap),
        *(given.bold, given.italic, given.underline, given.strikeout, given.kerning),
        align=(given.halign, given.valign),
    )
