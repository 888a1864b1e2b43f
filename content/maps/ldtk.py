"""Reading an LDtk project: a map for each level."""

from collections.abc import Iterator
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwork.content.maps import ldtk_schema as schema
from tickwork.content.maps import model
from tickwork.content.maps.atlas import cut
from tickwork.content.maps.fitting import fitted
from tickwork.content.maps.grid import Grid
from tickwork.content.maps.model import Map, MapObject, Tile, TileColumns, Tileset
from tickwork.content.maps.values import parse_color
from tickwork.content.pictures import Picture, Rect
from tickwork.content.reading import SAVE_AGAIN, Flaw, Place, Read, Source, at, parse_json, shaped

_PLAIN: dict[str, type] = {"Int": int, "Float": float, "Bool": bool}


class _Atlas(NamedTuple):
    given: schema.TilesetDef
    tileset: Tileset
    # Empty for the editor's own icons, which a project does not hold.
    image: str
    # Where its tiles start in `Map.tiles`, and its size in tiles.
    first: int
    columns: int
    rows: int


def read_project(path: str, read: Read, place: Place = str) -> list[Map]:
    source = Source(path, read, place)
    with source.blamed():
        project = parse_json(source.read(), schema.Project)
        loader = _Loader(project, source)
        worlds = project.worlds or [schema.World("", project.levels, project.world_layout)]
        return [level for world in worlds for level in loader.world(world)]


class _Loader:
    def __init__(self, project: schema.Project, source: Source) -> None:
        self._source, self._cell_size = source, project.default_grid_size
        self._layer_defs = {each.uid: each for each in project.defs.layers}
        self._entity_defs = {each.uid: each for each in project.defs.entities}
        self._atlases: dict[int, _Atlas] = {}
        tiles: list[Tile] = []
        for given in project.defs.tilesets:
            with at(f"tileset {given.identifier!r}"):
                self._atlases[given.uid] = atlas = _atlas(given, len(tiles), source)
            tiles += atlas.tileset.tiles.values()
        self._tiles = tuple(tiles)
        self._tilesets = tuple(atlas.tileset for atlas in self._atlases.values())

    def world(self, world: schema.World) -> Iterator[Map]:
        x = y = 0
        for level in world.levels:
            # Levels in a line are stored with no position.
            if world.world_layout not in ("LinearHorizontal", "LinearVertical"):
                x, y = level.world_x, level.world_y
            with at(f"level {level.identifier!r}"):
                found = self._stored(level, world.identifier, (x, y))
            yield found
            x += level.px_wid * (world.world_layout == "LinearHorizontal")
            y += level.px_hei * (world.world_layout == "LinearVertical")

    def _stored(self, level: schema.Level, world: str, corner: model.Pair) -> Map:
        if level.layer_instances is not None or not level.external_rel_path:
            return self._level(level, world, corner)
        file = self._source.beside(level.external_rel_path)
        data = file.read()
        with file.blamed():  # the paths in it still start from the project
            return self._level(parse_json(data, schema.Level), world, corner)

    def _level(self, level: schema.Level, world: str, corner: model.Pair) -> Map:
        self._source.spend("layers and objects", 1 + len(level.layer_instances or ()))
        layers = list(self._backdrop(level))
        for layer in reversed(level.layer_instances or []):
            with at(f"layer {layer.name!r}"):
                layers.append(self._layer(layer))
        size = self._cell_size
        return Map(
            name=level.identifier,
            grid=Grid(-(-level.px_wid // size), -(-level.px_hei // size), size, size),
            layers=tuple(layers),
            tilesets=self._tilesets,
            tiles=self._tiles,
            background=parse_color(level.color),
            parallax_origin=(level.px_wid / 2, level.px_hei / 2),
            properties=self._fields(level.field_instances),
            id=level.iid,
            world=world,
            box=Rect(*corner, level.px_wid, level.px_hei),
            depth=level.world_depth,
            neighbours=tuple((each.dir, each.level_iid) for each in level.neighbours),
        )

    def _backdrop(self, level: schema.Level) -> Iterator[model.Layer]:
        if level.bg_rel_path and (given := level.backdrop):
            crop, repeats = Rect(*given.crop_rect), level.bg_pos == "Repeat"
            box = Rect(
                *given.top_left_px, crop.width * given.scale[0], crop.height * given.scale[1]
            )
            picture = Picture(self._source.resolve(level.bg_rel_path), crop)
            yield model.ImageLayer(name="", picture=picture, box=box, repeats=(repeats, repeats))

    def _layer(self, layer: schema.Layer) -> model.Layer:
        if (definition := self._layer_defs.get(layer.layer_def_uid)) is None:
            raise Flaw(f"the project has no layer with uid {layer.layer_def_uid}. {SAVE_AGAIN}")
        common: dict[str, Any] = {
            "name": layer.name,
            "id": layer.iid,
            "kind": layer.type,
            "visible": layer.visible,
            "opacity": layer.opacity,
            "offset": (layer.offset_x, layer.offset_y),
            "parallax": (1 - definition.parallax_factor_x, 1 - definition.parallax_factor_y),
            "parallax_scales": definition.parallax_scaling,
        }
        if layer.type == "Entities":
            self._source.spend("layers and objects", len(layer.entity_instances))
            objects = tuple(map(self._entity, layer.entity_instances))
            return model.ObjectLayer(objects=objects, **common)
        self._source.spend("properties", len(definition.int_grid_values))
        colors = {each.value: parse_color(each.color) for each in definition.int_grid_values}
        return model.TileLayer(
            grid=Grid(layer.columns, layer.rows, layer.grid_size, layer.grid_size),
            tiles=self._columns(layer, definition),
            values=self._int_grid(layer) if layer.type == "IntGrid" else None,
            value_names={each.value: each.identifier or "" for each in definition.int_grid_values},
            value_colors={value: color for value, color in colors.items() if color},
            **common,
        )

    def _int_grid(self, layer: schema.Layer) -> NDArray[np.int32]:
        count, found = layer.columns * layer.rows, len(layer.int_grid_csv)
        self._source.spend("cells", count)
        if found != count:
            raise Flaw(f"its size calls for {count:,} cells, and it has {found:,}. {SAVE_AGAIN}")
        return np.array(layer.int_grid_csv, np.int32).reshape(layer.rows, layer.columns)

    def _columns(self, layer: schema.Layer, definition: schema.LayerDef) -> TileColumns:
        tiles = layer.auto_layer_tiles + layer.grid_tiles
        self._source.spend("cells", len(tiles))
        x, y = _pairs(tiles, "px")
        index, size = np.empty(0, np.int32), 0
        if tiles:
            atlas = self._atlas(layer.tileset_uid)
            index, size = _indices(tiles, atlas), atlas.given.tile_grid_size
        spare, sizes = layer.grid_size - size, np.full(len(tiles), size, np.float32)
        flips = np.fromiter(map(attrgetter("f"), tiles), np.uint8)
        # The editor flips a tile about the middle of its cell.
        across, down = definition.tile_pivot_x, definition.tile_pivot_y
        return TileColumns(
            column=x // layer.grid_size,
            row=y // layer.grid_size,
            tile=index,
            flips=flips,
            x=(x + spare * np.where(flips & model.FLIP_X, 1 - across, across)).astype(np.float32),
            y=(y + spare * np.where(flips & model.FLIP_Y, 1 - down, down)).astype(np.float32),
            width=sizes,
            height=sizes,
            opacity=np.fromiter(map(attrgetter("a"), tiles), np.float32),
        )

    def _atlas(self, uid: int | None) -> _Atlas:
        if uid is None or uid not in self._atlases:
            raise Flaw(f"the project has no tileset with uid {uid}. Choose a tileset for it.")
        return self._atlases[uid]

    def _picture(self, rect: schema.TileRect) -> Picture | None:
        image = self._atlas(rect.tileset_uid).image
        return Picture(image, Rect(rect.x, rect.y, rect.w, rect.h)) if image else None

    def _entity(self, entity: schema.Entity) -> MapObject:
        with at(f"entity {entity.name!r} at {entity.px[0]:g}, {entity.px[1]:g}"):
            look = self._entity_defs.get(entity.def_uid) or schema.EntityDef(entity.def_uid)
            tile = None
            if entity.tile:
                tileset = self._atlas(entity.tile.tileset_uid).tileset
                tile = Tile(tileset.name, -1, self._picture(entity.tile))
            return MapObject(
                id=entity.iid,
                kind=entity.name,
                shape="tile" if tile else "rectangle",
                x=entity.px[0],
                y=entity.px[1],
                width=entity.width,
                height=entity.height,
                pivot=entity.pivot,
                opacity=look.tile_opacity if tile else 1,
                tile=tile,
                pieces=self._pieces(entity, look, tile.picture) if tile and tile.picture else (),
                tags=entity.tags,
                properties=self._fields(entity.field_instances),
            )

    def _pieces(
        self, entity: schema.Entity, look: schema.EntityDef, picture: Picture
    ) -> tuple[tuple[Picture, Rect], ...]:
        size, fit = (entity.width, entity.height), look.tile_render_mode
        return fitted(picture, size, fit, entity.pivot, self._source, look.nine_slice_borders)

    def _fields(self, fields: list[schema.Field]) -> model.Properties:
        self._source.spend("properties", len(fields))
        properties = {}
        for each in fields:
            with at(f"field {each.name!r}"):
                properties[each.name] = self._value(each.type, each.value)
        return properties

    def _value(self, kind: str, value: Any) -> Any:
        if value is None:
            return None
        if kind.startswith("Array<"):
            inner = kind.removeprefix("Array<").removesuffix(">")
            return [self._value(inner, item) for item in shaped(value, list[Any])]
        match kind:
            case "Color":
                return parse_color(shaped(value, str))
            case "FilePath":
                return model.FileRef(self._source.resolve(shaped(value, str)))
            case "Point":
                point = shaped(value, schema.Point)
                return model.Cell(point.cx, point.cy)
            case "EntityRef":
                target = shaped(value, schema.EntityRef)
                return model.ObjectRef(target.entity_iid, target.level_iid)
            case "Tile":
                return self._picture(shaped(value, schema.TileRect))
        return shaped(value, _PLAIN.get(kind, str))


def _atlas(given: schema.TilesetDef, first: int, source: Source) -> _Atlas:
    image = source.resolve(given.rel_path) if given.rel_path else ""
    size, step = given.tile_grid_size, given.tile_grid_size + given.spacing
    # LDtk counts a tile that the image's edge cuts short.
    columns, rows = (
        max(-((2 * given.padding - side) // step), 0) for side in (given.px_wid, given.px_hei)
    )
    padded = Rect(0, 0, given.padding + columns * step, given.padding + rows * step)
    pictures = cut(Picture(image, padded), (size, size), given.padding, given.spacing, source)
    tiles = {
        id: Tile(given.identifier, id, picture if image else None)
        for id, picture in enumerate(pictures)
    }
    for note in given.custom_data:
        if note.tile_id in tiles:
            tiles[note.tile_id].properties["data"] = note.data
    for tag in given.enum_tags:
        for id in tiles.keys() & tag.tile_ids:
            tiles[id].properties.setdefault("tags", []).append(tag.enum_value_id)
    return _Atlas(given, Tileset(given.identifier, tiles), image, first, columns, rows)


def _pairs(tiles: list[schema.Tile], name: str) -> NDArray[np.int32]:
    flat = np.fromiter(chain.from_iterable(map(attrgetter(name), tiles)), np.int32)
    return flat.reshape(-1, 2).T


def _indices(tiles: list[schema.Tile], atlas: _Atlas) -> NDArray[np.int32]:
    step = atlas.given.tile_grid_size + atlas.given.spacing
    column, row = (_pairs(tiles, "src") - atlas.given.padding) // step
    outside = (column < 0) | (row < 0) | (column >= atlas.columns) | (row >= atlas.rows)
    for bad in np.flatnonzero(outside)[:1]:
        x, y = tiles[bad].px
        raise Flaw("it is outside its tileset's image. Erase it.", f"tile at {x}, {y}")
    return np.asarray(atlas.first + row * atlas.columns + column, np.int32)
