import json

import numpy as np
import pytest
from render.kit import (
    BACKGROUND,
    BLUE,
    GREEN,
    RED,
    frame,
    keyframe,
    png,
    rgb,
    show,
    start,
    view,
    where,
)

MAGENTA = 0xFF00FFFF
ART = np.random.default_rng(1).integers(0, 200, (8, 8, 3), np.uint8)
COLORS = np.array([[rgb(RED), rgb(GREEN), rgb(BLUE)]]).repeat(8, 0).repeat(8, 1)
FILES = {"maps/art.png": png(ART), "maps/colors.png": png(COLORS)}


def tileset(image, first=1, **more):
    return {"firstgid": first, "name": "t", "image": image, "tilewidth": 8, "tileheight": 8, **more}


def cells(rows, **more):
    data = np.ravel(rows).tolist()
    return {"type": "tilelayer", "width": len(rows[0]), "height": len(rows), "data": data, **more}


def load(render, layers, tilesets=(), files=(), pixel_art=True, **more):
    level = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8, "layers": layers}
    level |= {"orientation": "orthogonal", "tilesets": tilesets or [tileset("colors.png")], **more}
    files = {**FILES, **dict(files), "maps/m.tmj": json.dumps(level).encode()}
    return start(render, files, pixel_art=pixel_art)


def draw(render, views=(), **fields):
    views = view("TileMap", [0], **fields) | dict(views)
    return show(render, keyframe(views, names=["", "m", "other"]))


@pytest.mark.parametrize("pixel_art", [True, False])
def test_all_eight_flips_are_exact(render, pixel_art):
    layer = cells([[1 | flags << 29 for flags in range(8)]])
    load(render, [layer], [tileset("art.png")], pixel_art=pixel_art)
    pixels = draw(render)
    for flags in range(8):
        expected = ART.transpose(1, 0, 2) if flags & 1 else ART
        expected = expected[:: -1 if flags & 2 else 1, :: -1 if flags & 4 else 1]
        assert (pixels[:8, 8 * flags : 8 * flags + 8] == expected).all(), flags


def test_negative_chunks_and_a_collection_with_gaps_before_a_second_tileset(render):
    sizes = {0: (8, 8), 5: (4, 6), 40: (8, 12)}
    files = {f"maps/{id}.png": png(np.full((h, w, 3), id + 1)) for id, (w, h) in sizes.items()}
    tiles = [{"id": id, "image": f"{id}.png"} for id in sizes]
    chunk = {"x": -4, "y": -2, "width": 4, "height": 1, "data": [1, 6, 41, 43]}
    tilesets = [tileset("", tiles=tiles), tileset("colors.png", 42)]
    load(render, [{"type": "tilelayer", "chunks": [chunk]}], tilesets, files, infinite=True)
    pixels = draw(render, view("Camera", [1]))
    found = [where(pixels, color) for color in (0x010101FF, 0x060606FF, 0x292929FF, GREEN)]
    assert found == [(0, 8, 8, 16), (8, 10, 12, 16), (16, 4, 24, 16), (24, 8, 32, 16)]


@pytest.mark.parametrize(
    ("grid", "corner"),
    [
        ({"orientation": "isometric"}, (0, 4)),
        ({"orientation": "staggered"}, (4, 4)),
        ({"orientation": "hexagonal", "hexsidelength": 4}, (4, 6)),
    ],
)
def test_other_orientations(render, grid, corner):
    load(render, [cells([[1, 0], [2, 0]])], **grid)
    assert where(draw(render), GREEN) == (*corner, corner[0] + 8, corner[1] + 8)


@pytest.mark.parametrize("pixel_art", [True, False])
def test_no_bleed_or_gap_at_fractional_zoom_as_the_camera_moves(render, pixel_art):
    sheet = np.full((24, 24, 3), rgb(MAGENTA))
    sheet[8:16, 8:16] = rgb(GREEN)
    layers, files = [cells(np.full((150, 150), 5))], {"maps/s.png": png(sheet)}
    load(render, layers, [tileset("s.png")], files, pixel_art)
    for step, zoom in enumerate([0.37, 0.75, 1, 1.1, 1.5, 2.3, 3.7] * 3):
        camera = view("Camera", [1], x=120 + step * 41.25, y=130.5 + step * 33.37, zoom=zoom)
        assert (draw(render, camera) == rgb(GREEN)).all(), (step, zoom)


def test_only_what_is_near_is_drawn_and_overlaps_keep_their_order_across_chunks(render):
    wide = tileset("w.png", tilewidth=16)
    stripes = np.array([[rgb(RED), rgb(GREEN)]]).repeat(8, 0).repeat(8, 1)
    layers, files = [cells(np.ones((300, 300), int))], {"maps/w.png": png(stripes)}
    load(render, layers, [wide], files, renderorder="left-up")
    for x in range(1000, 1300, 50):
        assert (draw(render, view("Camera", [1], x=x, y=x)) == rgb(GREEN)).all()
        ((_, tiles),) = render._painter._sceneries[0].draws
        instances = tiles.instances
        assert instances.count < 3000


def test_entities_go_between_layers(render):
    load(render, [cells([[1, 1]]), cells([[0, 2]])])
    box = view("Box", [1], x=8, y=4, color=BLUE)
    assert where(draw(render, box), BLUE) == (6, 2, 10, 6)
    assert where(draw(render, box, layer_step=1), BLUE) == (6, 2, 8, 6)
    assert where(draw(render, box, layer=1), BLUE) is None


def test_opacity_tint_visibility_and_parallax(render):
    inner = [cells([[1]], tintcolor="#800000"), cells([[2]], visible=False)]
    group = {"type": "group", "opacity": 0.5, "layers": inner}
    load(render, [group, cells([[3]], parallaxx=0.5, offsety=10)])
    pixels = draw(render, view("Camera", [1], x=20, y=24))
    assert pixels[0, 12].tolist() == pytest.approx([72, 16, 24], abs=1)
    assert where(pixels, BLUE) == (22, 10, 30, 18)


def test_tile_objects_stretch_and_turn_about_their_corner(render):
    shown = {"gid": 1, "x": 20, "y": 10, "width": 16, "height": 8, "rotation": 90}
    hidden = {"gid": 2, "x": 0, "y": 8, "visible": False}
    load(render, [{"type": "objectgroup", "objects": [shown, hidden]}])
    pixels = draw(render, x=3)
    assert (where(pixels, RED), where(pixels, GREEN)) == ((23, 10, 31, 26), None)


def test_an_image_layer_repeats_and_drops_its_transparent_colour(render):
    layer = {"type": "imagelayer", "image": "colors.png", "repeatx": True, "offsety": 4}
    load(render, [layer | {"transparentcolor": "#00ff00"}])
    pixels = draw(render, x=2408)
    row = [rgb(BLUE), rgb(RED), rgb(BACKGROUND)] * 3
    assert pixels[4, ::8].tolist() == row[:8]
    assert where(pixels, RED) == (8, 4, 64, 12)


def test_tiles_are_animated_by_the_tick(render):
    loops = [[(1, 100), (2, 50)], [(2, 50), (0, 50)]]
    tiles = [
        {"id": id, "animation": [{"tileid": tile, "duration": ms} for tile, ms in loop]}
        for id, loop in enumerate(loops)
    ]
    load(render, [cells([[1, 2]])], [tileset("colors.png", tiles=tiles)])
    draw(render)
    for tick, colors in {5: (GREEN, RED), 6: (BLUE, BLUE), 9: (GREEN, RED)}.items():
        pixels = show(render, frame(tick, {}, paused=True))
        assert pixels[0, :16:8].tolist() == [rgb(color) for color in colors]


@pytest.mark.parametrize(
    ("gid", "image", "fields", "said"),
    [
        (1, "colors.png", {"map": 2}, "there is no map 'other'"),
        (1, "colors.png", {"level": 2}, "there is no level 'other'"),
        (99, "colors.png", {}, "no tileset has a tile 99"),
        (1, "gone.png", {}, "maps/gone.png"),
    ],
)
def test_a_bad_map_is_said_once_and_drawn_as_chequers(render, capsys, gid, image, fields, said):
    load(render, [cells([[gid]])], [tileset(image, imagewidth=24, imageheight=8)])
    for x in (0, 1):
        assert where(draw(render, x=x, **fields), MAGENTA)
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


def test_a_hexagon_turns_clockwise_about_its_centre(render):
    bar = np.zeros((16, 16, 4))
    bar[6:10, 12:] = (*rgb(RED), 255)
    tilesets = [tileset("bar.png", tilewidth=16, tileheight=16)]
    grid = {"orientation": "hexagonal", "tilewidth": 16, "tileheight": 16, "hexsidelength": 8}
    load(render, [cells([[1 | 3 << 28]])], tilesets, {"maps/bar.png": png(bar)}, **grid)
    assert where(draw(render), RED) == (0, 6, 4, 10)
    load(render, [cells([[1 | 2 << 28]])], tilesets, {"maps/bar.png": png(bar)}, **grid)
    assert draw(render)[13, 11].tolist() == rgb(RED)


def test_a_tile_that_overhangs_its_image_is_not_stretched(render):
    short = tileset("short.png", imagewidth=8, imageheight=8)
    load(render, [cells([[1]])], [short], {"maps/short.png": png(COLORS[:5, :6])})
    assert where(draw(render), RED) == (0, 0, 6, 5)


@pytest.mark.parametrize("path", ["maps/m.ldtk", "maps/m.json"])
def test_an_ldtk_level_is_picked_by_name(render, path):
    def level(name, source):
        layer = {"layerDefUid": 1, "__identifier": "L", "__type": "Tiles", "__tilesetDefUid": 2}
        layer |= {"__cWid": 2, "__cHei": 1, "__gridSize": 8}
        layer["gridTiles"] = [{"px": [8, 0], "src": [source, 0]}]
        return {"identifier": name, "pxWid": 16, "pxHei": 8, "layerInstances": [layer]}

    tiles = {"uid": 2, "identifier": "T", "relPath": "colors.png", "tileGridSize": 8}
    defs = {"layers": [{"uid": 1}], "tilesets": [tiles | {"pxWid": 24, "pxHei": 8}]}
    project = {"jsonVersion": "1.5", "defs": defs, "levels": [level("a", 0), level("other", 16)]}
    start(render, {**FILES, path: json.dumps(project).encode()})
    assert where(draw(render), RED) == where(draw(render, level=2), BLUE) == (8, 0, 16, 8)


def test_a_flipped_tile_that_overhangs_its_image_leaves_the_other_side_clear(render):
    short = tileset("short.png", imagewidth=8, imageheight=8)
    load(render, [cells([[1 | 5 << 29]])], [short], {"maps/short.png": png(COLORS[:5, :6])})
    assert where(draw(render), RED) == (3, 0, 8, 6)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("add", [255, 32, 48]), ("multiply", [16, 0, 0]), ("screen", [255, 32, 48]), ("burn", None)],
)
def test_blend_modes(render, capsys, mode, expected):
    load(render, [cells([[1]], mode=mode)])
    assert draw(render)[0, 0].tolist() == (expected or rgb(RED))
    assert ("drawn as a normal one" in capsys.readouterr().err) == (expected is None)


def test_an_oblique_map(render):
    shown = {"type": "objectgroup", "objects": [{"gid": 3, "x": 16, "y": 16}]}
    load(render, [cells([[1, 0], [0, 2]]), shown], orientation="oblique", skewx=3, skewy=2)
    pixels = draw(render)
    assert [where(pixels, color)[:2] for color in (RED, GREEN, BLUE)] == [
        (3, 0),
        (14, 10),
        (22, 12),
    ]


def test_reduced_tiles_do_not_shimmer(render):
    stripes = np.zeros((8, 8, 3))
    stripes[:, ::2] = 200
    load(render, [cells(np.ones((60, 60), int))], [tileset("s.png")], {"maps/s.png": png(stripes)})
    for x in (200, 201, 202.5):
        assert abs(draw(render, view("Camera", [1], x=x, y=200, zoom=0.25)) - 100.0).max() < 30


def ldtk(layer, definition=(), entities=()):
    layer = {"layerDefUid": 1, "__identifier": "L", "__tilesetDefUid": 2, "__gridSize": 8} | layer
    level = {"identifier": "a", "pxWid": 64, "pxHei": 48}
    level["layerInstances"] = [{"__type": "Tiles", "__cWid": 8, "__cHei": 6} | layer]
    tiles = {"uid": 2, "identifier": "T", "relPath": "colors.png", "tileGridSize": 8}
    defs = {"layers": [{"uid": 1, **dict(definition)}], "entities": entities}
    defs["tilesets"] = [tiles | {"pxWid": 24, "pxHei": 8}]
    return {**FILES, "maps/m.ldtk": json.dumps({"defs": defs, "levels": [level]}).encode()}


@pytest.mark.parametrize(
    ("scales", "expected"), [(True, (20, 16, 24, 20)), (False, (12, 8, 20, 16))]
)
def test_ldtk_parallax(render, scales, expected):
    definition = {"parallaxFactorX": 0.5, "parallaxFactorY": 0.5, "parallaxScaling": scales}
    layer = {"gridTiles": [{"px": [8, 8], "src": [0, 0]}], "__pxTotalOffsetX": 8}
    start(render, ldtk(layer, definition))
    assert where(draw(render, view("Camera", [1], x=40, y=24)), RED) == expected


@pytest.mark.parametrize(("flips", "expected"), [(0, (0, 8, 8, 16)), (3, (8, 0, 16, 8))])
def test_an_ldtk_tile_smaller_than_its_cell_lies_at_the_pivot(render, flips, expected):
    layer = {"gridTiles": [{"px": [0, 0], "src": [0, 0], "f": flips}], "__gridSize": 16}
    start(render, ldtk(layer, {"tilePivotY": 1}))
    assert where(draw(render), RED) == expected


@pytest.mark.parametrize(
    ("mode", "size", "row"),
    [
        ("Stretch", (48, 8), "RRRRGGGGBBBB"),
        ("FitInside", (48, 8), "......RRGGBB"),
        ("Cover", (32, 16), "....GGGGBBBB"),
        ("FullSizeCropped", (16, 8), "........GGBB"),
        ("FullSizeUncropped", (16, 8), "......RRGGBB"),
        ("Repeat", (36, 8), "...RRGGBBRRG"),
        ("NineSlice", (44, 16), ".RRGGGGGGGBB"),
    ],
)
def test_an_ldtk_entity_fits_its_tile_as_its_definition_says(render, mode, size, row):
    entity = {"__identifier": "E", "defUid": 5, "px": [48, 0], "__pivot": [1, 0]}
    entity |= {"width": size[0], "height": size[1]}
    entity["__tile"] = {"tilesetUid": 2, "x": 0, "y": 0, "w": 24, "h": 8}
    look = {"uid": 5, "tileRenderMode": mode, "nineSliceBorders": [2, 8, 2, 8]}
    start(render, ldtk({"__type": "Entities", "entityInstances": [entity]}, entities=[look]))
    colors = {"R": RED, "G": GREEN, "B": BLUE, ".": BACKGROUND}
    assert draw(render)[4, 2:48:4].tolist() == [rgb(colors[each]) for each in row]
