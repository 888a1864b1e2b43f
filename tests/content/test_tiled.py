import base64
import gzip
import json
import zlib

import numpy as np
import pytest
import zstandard

from tickwork.content import reading
from tickwork.content.files import Content
from tickwork.content.maps import model
from tickwork.content.maps.tiled import read_map
from tickwork.messages.errors import ContentError

ATLAS = """<tileset firstgid="1" name="t" tilewidth="8" tileheight="8" margin="1" spacing="2">
<image source="../t.png" width="20" height="20" trans="ff00ff"/></tileset>"""
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}
X, Y, D = 1 << 31, 1 << 30, 1 << 29


def load(text, path="maps/a.tmx", **others):
    files = {path: text} | {f"maps/{name.replace('_', '.')}": t for name, t in others.items()}
    return read_map(path, Content(None, {n: t.encode() for n, t in files.items()}).read)


def tmx(body, tilesets=ATLAS, **attributes):
    given = {"orientation": "orthogonal", "tilewidth": 8, "tileheight": 8} | attributes
    listed = " ".join(f'{name}="{value}"' for name, value in given.items())
    return f'<map width="2" height="2" {listed}>{tilesets}{body}</map>'


def tmj(*layers, **more):
    image = {"image": "t.png", "imagewidth": 16, "imageheight": 16}
    tileset = {"firstgid": 1, "tilewidth": 8, "tileheight": 8, **image}
    sizes = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}
    document = {"orientation": "orthogonal", "tilesets": [tileset], "layers": layers}
    return json.dumps(document | sizes | more)


def layer(data, attributes='encoding="csv"', width=2, height=2):
    size = f'width="{width}" height="{height}"'
    return f'<layer name="L" {size}><data {attributes}>{data}</data></layer>'


def packed(gids, compression):
    return base64.b64encode(PACKERS[compression](np.array(gids, "<u4").tobytes())).decode()


def rows(found, *names):
    tiles = found.layers[0].tiles
    return list(zip(*(getattr(tiles, name).tolist() for name in names), strict=True))


def encodings(gids):
    yield tmx(layer("\n" + ",\n".join(map(str, gids)))), "maps/a.tmx"
    yield tmx(layer("".join(f'<tile gid="{g}"/>' if g else "<tile/>" for g in gids), "")), "a/a.tmx"
    plain = {"type": "tilelayer", "width": 2, "height": 2}
    yield tmj(plain | {"data": gids}), "a.tmj"
    for name in PACKERS:
        data = packed(gids, name)
        yield tmx(layer(f"\n {data}\n", f'encoding="base64" compression="{name}"')), "maps/a.tmx"
        yield tmj(plain | {"data": data, "encoding": "base64", "compression": name}), "a.json"


def test_every_encoding_gives_the_same_cells():
    for text, path in encodings([1, 0, 4 | X, 2]):
        cells = rows(load(text, path), "column", "row", "tile", "flips")
        assert cells == [(0, 0, 0, 0), (0, 1, 3, model.FLIP_X), (1, 1, 1, 0)]


def test_an_atlas_is_cut_by_margin_and_spacing():
    assert load(tmx("")).tiles[3].picture == ("t.png", (11, 11, 8, 8), (255, 0, 255, 255))


def test_chunks_lie_at_negative_coordinates():
    chunks = """<chunk x="0" y="0" width="1" height="1">1</chunk>
    <chunk x="-2" y="-16" width="2" height="1">0,2</chunk>"""
    found = load(tmx(layer(chunks), infinite=1))
    assert rows(found, "column", "row", "x", "y") == [(-1, -16, -8, -128), (0, 0, 0, 0)]
    assert rows(load(tmx(layer(""), infinite=1)), "x") == []


COLLECTION = """<tileset firstgid="1" name="c" tilewidth="8" tileheight="24" {}>
<tileoffset x="1" y="2"/>
<tile id="0"><image source="a.png" width="8" height="24"/></tile>
<tile id="5" x="4" width="4"><image source="b.png" width="8" height="8"/></tile>
<tile id="40" class="lamp"><image source="c.png" width="8" height="8"/>
 <animation><frame tileid="5" duration="70"/></animation>
 <objectgroup><object id="1" x="1" width="3" height="4"><ellipse/></object></objectgroup>
</tile></tileset>"""


def test_a_collection_with_gaps_comes_before_a_second_tileset():
    tilesets = COLLECTION.format("") + ATLAS.replace('firstgid="1"', 'firstgid="42"')
    found = load(tmx(layer("1,6,41,42"), tilesets))
    tiles = [found.tiles[index] for index in found.layers[0].tiles.tile]
    assert [(t.tileset, t.id) for t in tiles] == [("c", 0), ("c", 5), ("c", 40), ("t", 0)]
    assert rows(found, "x", "y", "width", "height")[:2] == [(1, -14, 8, 24), (9, 2, 4, 8)]
    lamp, (shape,) = tiles[2], tiles[2].shapes
    assert (lamp.kind, lamp.animation) == ("lamp", ((("maps/b.png", (4, 0, 4, 8), None), 70),))
    assert (shape.shape, shape.x, shape.height) == ("ellipse", 1, 4)
    with pytest.raises(ContentError, match="layer 'L': cell 1, 0: no tileset has a tile 2"):
        load(tmx(layer("1,2,41,42"), tilesets))


def test_tall_tiles_turn_about_the_bottom_left_and_can_fit_the_grid():
    turned = load(tmx(layer(f"{1 | D},0,0,0"), COLLECTION.format("")))
    assert rows(turned, "x", "y", "width", "height") == [(1, 2, 24, 8)]
    fitted = load(tmx(layer("0,6,0,0"), COLLECTION.format('tilerendersize="grid"')))
    assert rows(fitted, "x", "y", "width", "height") == [(10, 2, 8, 8)]


def test_all_eight_flips_and_the_turns_of_hexagons():
    gids = [1 | x | y | d for d in (0, D) for y in (0, Y) for x in (0, X)] + [1 | 1 << 28]
    body = layer(",".join(map(str, gids)), width=9, height=1)
    assert load(tmx(body)).layers[0].tiles.flips.tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 0]
    hexagons = load(tmx(body, orientation="hexagonal"))
    assert hexagons.layers[0].tiles.flips.tolist() == [0, 1, 2, 3, 8, 9, 10, 11, 16]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"renderorder": "left-up"}, [(3, 16, 8), (2, 0, 8), (1, 16, 0), (0, 0, 0)]),
        ({"orientation": "isometric"}, [(0, 8, 0), (2, 0, 4), (1, 16, 4), (3, 8, 8)]),
        ({"orientation": "staggered"}, [(0, 0, 0), (1, 16, 0), (2, 8, 4), (3, 24, 4)]),
        (
            {"orientation": "hexagonal", "hexsidelength": 4},
            [(0, 0, 0), (1, 16, 0), (2, 8, 6), (3, 24, 6)],
        ),
        (
            {
                "orientation": "hexagonal",
                "hexsidelength": 8,
                "staggeraxis": "x",
                "staggerindex": "even",
            },
            [(1, 12, 0), (0, 0, 4), (3, 12, 8), (2, 0, 12)],
        ),
    ],
)
def test_each_orientation_places_and_orders_its_cells(attributes, expected):
    found = load(tmx(layer("1,2,3,4"), tilewidth=16, **attributes))
    assert rows(found, "tile", "x", "y") == expected


def test_isometric_objects_are_projected_and_stand_on_their_middle():
    body = '<objectgroup><object gid="1" x="8" y="0"/></objectgroup>'
    found = load(tmx(body, orientation="isometric", tilewidth=16))
    (thing,) = found.layers[0].objects
    assert (found.grid.project(thing.x, thing.y), thing.pivot) == ((24, 4), (0.5, 1))


def test_layers_inherit_from_their_groups():
    body = """<group offsetx="3" opacity="0.5" parallaxx="0.5" tintcolor="#ff8000" visible="0">
    <imagelayer offsetx="4" opacity="0.5" parallaxx="0.5" tintcolor="#8080ffff" repeatx="1">
    <image source="sky.png" width="5" height="6"/></imagelayer></group>"""
    (sky,) = load(tmx(body)).flat_layers()
    assert (sky.offset, sky.opacity, sky.parallax, sky.visible) == ((7, 0), 0.25, (0.25, 1), False)
    assert (sky.tint, sky.repeats, sky.box) == ((128, 128, 0, 128), (True, False), (0, 0, 5, 6))


def test_object_shapes():
    body = """<objectgroup><object/><object><point/></object><object><capsule/></object>
    <object><polygon points="0,0 1.5,-2"/></object><object><polyline points="1,2"/></object>
    <object><text bold="1" halign="right">hé</text></object></objectgroup>"""
    objects = load(tmx(body)).layers[0].objects
    assert " ".join(o.shape for o in objects) == "rectangle point capsule polygon polyline text"
    assert objects[3].points == ((0, 0), (1.5, -2))
    text = objects[5].text
    assert (text.text, text.bold, text.align) == ("hé", True, ("right", "top"))


def test_a_template_has_its_own_tile_ids_and_can_be_overridden():
    template = """<template><tileset firstgid="7" source="s.tsx"/>
    <object name="n" type="k" gid="8" width="3" height="4"><properties>
    <property name="a" value="1"/><property name="b" value="2"/></properties></object></template>"""
    body = """<objectgroup><object id="9" template="o.tx" x="5" width="6">
    <properties><property name="b" type="int" value="3"/></properties></object></objectgroup>"""
    (thing,) = load(tmx(body, ""), o_tx=template, s_tsx=ATLAS).layers[0].objects
    assert (thing.id, thing.name, thing.kind, thing.tile.id) == (9, "n", "k", 1)
    assert (thing.x, thing.width, thing.height) == (5, 6, 4)
    assert thing.properties == {"a": "1", "b": 3}
    with pytest.raises(ContentError, match="in a circle"):
        load(tmx(body), o_tx='<template><object template="o.tx"/></template>')


def test_properties_are_typed():
    body = """<properties><property name="s">a\nb</property>
    <property name="f" type="float" value="2"/><property name="c" type="color" value="#01020304"/>
    <property name="p" type="file" value="..\\x.txt"/><property name="o" type="object" value="4"/>
    <property name="l" type="list"><item type="int" value="1"/><item value="x"/></property>
    <property name="k" type="class" propertytype="K"><properties>
    <property name="b" type="bool" value="false"/></properties></property></properties>"""
    assert load(tmx(body)).properties == {
        "s": "a\nb",
        "f": 2.0,
        "c": (2, 3, 4, 1),
        "p": model.FileRef("x.txt"),
        "o": model.ObjectRef(4),
        "l": [1, "x"],
        "k": model.ClassValue("K", {"b": False}),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tmx(layer("1,2,3")), "layer 'L': data: its size calls for 4 cells, and it has 3"),
        (tmx(layer("1,x,3,4")), "layer 'L': data: it must be tile numbers"),
        (tmx(layer("AAAA", 'encoding="base64" compression="gzip"')), "the gzip is damaged"),
        (tmx(layer("", width=10**6, height=10**6)), "cells, and the limit is"),
        (tmx("", ATLAS.replace('"20"', '"999999"')), "tileset 't': this makes .* tiles"),
        (tmx("", ATLAS.replace("../", "../../")), "not inside the game's folder"),
        (tmx("", ATLAS.replace("../", "/")), "not inside the game's folder"),
        (tmx("", ATLAS.replace("../", "C:\\")), "not inside the game's folder"),
        (tmx("", '<tileset firstgid="1" source="b.tsx"/>'), "tileset 'b.tsx': .*no such file"),
        (tmx('<objectgroup><object id="3" x="nan"/></objectgroup>'), "object 3: x: expected"),
        (tmx("", orientation="round"), "orientation: .*'round'"),
        (tmx("<group>" * 70 + "</group>" * 70), "line 2: it nests deeper"),
        ('<!DOCTYPE map [<!ENTITY a "b">]>' + tmx(""), "line 1: XML entities"),
        (tmx("<layer>"), "line 2: this is not valid XML"),
        (ATLAS, "this is a 'tileset', not a map"),
    ],
)
def test_refusals_name_file_place_and_cause(text, message):
    with pytest.raises(ContentError, match=f"^maps/a.tmx: .*{message}"):
        load(text)


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_packed_data_may_not_outgrow_its_layer(compression):
    data = packed([0] * 10**5, compression)
    with pytest.raises(ContentError, match="calls for 4 cells, and it has more"):
        load(tmx(layer(data, f'encoding="base64" compression="{compression}"')))


def test_json_is_measured_before_it_is_parsed(monkeypatch):
    assert load("\ufeff" + tmj(**{"class": '\\"' + "[" * 99}), "a.tmj").kind.endswith("[")
    with pytest.raises(ContentError, match="nests deeper"):
        load("[" * 10**5, "a.tmj")
    with pytest.raises(ContentError, match="line 3: this is not JSON"):
        load('{\n"a": 1,\n}', "a.tmj")
    for limit in ("JSON_VALUES_MAX", "DOCUMENT_BYTES_MAX"):
        monkeypatch.setattr(reading, limit, 9)
        with pytest.raises(ContentError, match=r"limit (of|is) 9"):
            load(tmj(), "a.tmj")
        monkeypatch.undo()


def test_a_list_within_a_class_has_typed_items():
    items = [{"type": "color", "value": "#ff010203"}, {"type": "list", "value": [{"value": "x"}]}]
    given = {"name": "p", "type": "class", "propertytype": "C", "value": {"items": items}}
    found = load(tmj(properties=[given]), "maps/a.tmj").properties["p"]
    assert found.members == {"items": [(1, 2, 3, 255), ["x"]]}
