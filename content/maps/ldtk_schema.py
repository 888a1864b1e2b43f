"""The parts of LDtk's files that are read. LDtk starts the names of derived values with `__`."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from tickwork.content.maps.fitting import Fit
from tickwork.content.reading import Count, Fraction, Real, Side, Whole


class _Camel(Struct, rename="camel"):
    pass


class TileRect(_Camel):
    tileset_uid: int
    x: Count
    y: Count
    w: Count
    h: Count


class Point(_Camel):
    cx: Whole
    cy: Whole


class EntityRef(_Camel):
    entity_iid: str
    level_iid: str


class Field(_Camel):
    name: str = field(name="__identifier")
    type: str = field(name="__type")
    value: Any = field(name="__value")


class Entity(_Camel):
    px: tuple[Real, Real]
    width: Real
    height: Real
    name: str = field(name="__identifier")
    iid: str = ""
    def_uid: int = -1
    pivot: tuple[Real, Real] = field(name="__pivot", default=(0, 0))
    tags: tuple[str, ...] = field(name="__tags", default=())
    tile: TileRect | None = field(name="__tile", default=None)
    field_instances: list[Field] = []


class Tile(Struct, gc=False):
    px: tuple[Whole, Whole]
    src: tuple[Count, Count]
    f: Annotated[int, Meta(ge=0, le=3)] = 0
    a: Fraction = 1


class Layer(_Camel):
    layer_def_uid: int
    name: str = field(name="__identifier")
    type: Literal["IntGrid", "Entities", "Tiles", "AutoLayer"] = field(name="__type")
    columns: Count = field(name="__cWid")
    rows: Count = field(name="__cHei")
    grid_size: Side = field(name="__gridSize")
    opacity: Fraction = field(name="__opacity", default=1)
    offset_x: Real = field(name="__pxTotalOffsetX", default=0)
    offset_y: Real = field(name="__pxTotalOffsetY", default=0)
    tileset_uid: int | None = field(name="__tilesetDefUid", default=None)
    iid: str = ""
    visible: bool = True
    int_grid_csv: list[Count] = []
    auto_layer_tiles: list[Tile] = []
    grid_tiles: list[Tile] = []
    entity_instances: list[Entity] = []


class Backdrop(_Camel):
    top_left_px: tuple[Real, Real]
    scale: tuple[Real, Real]
    crop_rect: tuple[Real, Real, Real, Real]


class Neighbour(_Camel):
    dir: str
    level_iid: str = ""


class Level(_Camel):
    identifier: str
    px_wid: Count
    px_hei: Count
    iid: str = ""
    world_x: Whole = 0
    world_y: Whole = 0
    world_depth: Whole = 0
    color: str | None = field(name="__bgColor", default=None)
    bg_rel_path: str | None = None
    bg_pos: str | None = None
    backdrop: Backdrop | None = field(name="__bgPos", default=None)
    neighbours: list[Neighbour] = field(name="__neighbours", default_factory=list)
    external_rel_path: str | None = None
    field_instances: list[Field] = []
    layer_instances: list[Layer] | None = None


class World(_Camel):
    identifier: str
    levels: list[Level]
    world_layout: str | None = None


class IntGridValue(_Camel):
    value: int
    identifier: str | None = None
    color: str | None = None


class EntityDef(_Camel):
    uid: int
    tile_render_mode: Fit = "Stretch"
    tile_opacity: Fraction = 1
    nine_slice_borders: tuple[Count, ...] = ()


class LayerDef(_Camel):
    uid: int
    parallax_factor_x: Real = 0
    parallax_factor_y: Real = 0
    parallax_scaling: bool = True
    tile_pivot_x: Real = 0
    tile_pivot_y: Real = 0
    int_grid_values: list[IntGridValue] = []


class CustomData(_Camel):
    tile_id: int
    data: str


class EnumTag(_Camel):
    enum_value_id: str
    tile_ids: list[int]


class TilesetDef(_Camel):
    uid: int
    identifier: str
    px_wid: Count
    px_hei: Count
    tile_grid_size: Side
    rel_path: str | None = None
    spacing: Count = 0
    padding: Count = 0
    custom_data: list[CustomData] = []
    enum_tags: list[EnumTag] = []


class Definitions(_Camel):
    layers: list[LayerDef]
    tilesets: list[TilesetDef]
    entities: list[EntityDef] = []


class Project(_Camel):
    defs: Definitions
    default_grid_size: Side = 16
    world_layout: str | None = None
    levels: list[Level] = []
    worlds: list[World] = []
