"""Grids through the real painter, and grids that come from maps."""

import json

import numpy as np
import pytest
from render.kit import BACKGROUND, BLUE, GREEN, RED, png, rgb, where
from render.stage import Stage

import tickwork as tw
from tickwork.content.files import Content

ART = np.random.default_rng(1).integers(0, 200, (8, 8, 3), np.uint8)
STRIP = np.hstack((np.array([[rgb(RED), rgb(GREEN), rgb(BLUE)]]).repeat(8, 0).repeat(8, 1), ART))
SLOPE = {"x": 0, "y": 8, "polygon": [{"x": 0, "y": 0}, {"x": 8, "y": -8}, {"x": 8, "y": 0}]}
BLOCK = {"x": 0, "y": 0, "width": 8, "height": 8}
TILESET = {"name": "set", "image": "strip.png", "tilewidth": 8, "tileheight": 8, "type": "tileset"}
TILESET["tiles"] = [
    {"id": 0, "type": "brick", "objectgroup": {"type": "objectgroup", "objects": [BLOCK]}},
    {"id": 1, "type": "slope", "objectgroup": {"type": "objectgroup", "objects": [SLOPE]}},
]
FRAMES = [{"frame": {"x": 8 * at, "y": 0, "w": 8, "h": 8}, "duration": 100} for at in range(3)]
SHEET = {"frames": FRAMES, "meta": {"frameTags": [{"name": "flow", "from": 1, "to": 2}]}}
FILES = {
    "images/art.png": png(ART),
    "images/strip.png": png(STRIP),
    "maps/strip.png": png(STRIP),
    "maps/set.tsj": json.dumps(TILESET).encode(),
    "sheets/water.png": png(STRIP),
    "sheets/water.json": json.dumps(SHEET).encode(),
}
LEGEND = {
    "a": "art",
    "c": "#ff0000",
    "f": "water#2",
    "t": "set#1",
    "p": tw.Tile("strip", part=(24, 0, 8, 8)),
    "w": "water#flow",
    "s": tw.Tile(("art", "set#3", "water#0"), color="#ffffff"),
}


def tiled(*layers):
    listed = [
        {"type": "tilelayer", "name": name, "width": len(rows[0]), "height": len(rows)}
        | {"data": np.ravel(rows).tolist()}
        for name, rows in layers
    ]
    level = {"orientation": "orthogonal", "tilewidth": 8, "tileheight": 8, "layers": listed}
    level |= {key: listed[0][key] for key in ("width", "height")}
    level["tilesets"] = [{"firstgid": 1, "source": "set.tsj"}]
    return {"maps/m.tmj": json.dumps(level).encode()}


def with_files(game, folder, files):
    for path, data in (FILES | files).items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(data)
    game.content = Content(folder)
    return game


def staged(folder, files={}, **options):  # noqa: B006
    stage = Stage(files=FILES | files, **options)
    with_files(stage.game, folder, files)
    return stage


def on_screen(stage, draw):
    stage.game.draws.clear()
    stage.game.draw(draw)
    stage.send(drawing=stage.game.screen(stage.world).shapes)
    return stage.see()


def test_each_kind_of_look_in_the_world_and_on_the_screen(tmp_path):
    stage = staged(tmp_path)
    grid = tw.grids.put(stage.world, "g", tw.TileGrid.of("acftpws.", LEGEND, cell_size=8))
    plain = [np.full((8, 8, 3), rgb(color)) for color in (RED, GREEN, BLUE, BACKGROUND)]
    expected = [ART, plain[0], plain[2], plain[1], ART, plain[1], plain[0], plain[3]]
    assert (stage.play()[:8] == np.hstack(expected)).all()
    expected[5] = plain[2]
    assert (stage.play(6)[:8] == np.hstack(expected)).all()
    grid.visible = False
    pixels = on_screen(stage, lambda screen: screen.grid(tw.Grid.of(str(grid)), (0, 16), 8, LEGEND))
    assert (pixels[16:24] == np.hstack(expected)).all()
    assert (pixels[:16] == rgb(BACKGROUND)).all()


def test_edits_rewinds_restarts_and_layers(tmp_path):
    stage, world = (stage := staged(tmp_path)), stage.world
    grid = tw.grids.put(world, "g", tw.TileGrid(900, 900, ".", LEGEND, cell_size=8, layer=1))
    world.spawn(tw.Pos(4000 + 32, 4000 + 24), tw.Camera())
    grid[500, 500] = "c"
    assert where(stage.play(), RED) == (0, 0, 8, 8)
    before = world.snapshot()
    grid.array[501, 502] = "c"
    assert where(edited := stage.play(), RED) == (0, 0, 24, 16)
    ((_, tiles),) = stage.painter._sceneries[0].draws
    assert tiles.instances.count == 2
    stage.restart()
    assert (stage.play() == edited).all()
    stage.jump(before)
    box = world.spawn(tw.Pos(4008, 4004), tw.Box(8, 8, BLUE))
    assert where(stage.play(), BLUE) == (8, 0, 12, 8)
    box[tw.Box].layer = 1
    assert where(stage.play(), BLUE) == (4, 0, 12, 8)
    tw.grids.remove(world, "g")
    assert not (stage.play() == rgb(RED)).all(axis=2).any()


@pytest.mark.parametrize("size", [8, 5.3])
def test_no_gap_opens_at_any_zoom(tmp_path, size):
    stage = staged(tmp_path, window=(173, 130))
    grid = tw.grids.put(stage.world, "g", tw.TileGrid(300, 300, "t", LEGEND, cell_size=size))
    camera = stage.world.spawn(tw.Pos(0, 0), tw.Camera())
    for step, zoom in enumerate([0.37, 1, 1.1, 2.3] * 2):
        camera.add(tw.Pos(200 + step * 141.25, 230.5 + step * 133.37), tw.Camera(zoom))
        assert (stage.play()[1:-1] == rgb(GREEN)).all()
    grid.visible = False
    assert (
        on_screen(stage, lambda screen: screen.grid(grid, (-700.3, -9)))[1:-1] == rgb(GREEN)
    ).all()
    assert len(stage.game.screen(stage.world).shapes) < 300


def test_a_map_s_layer_looks_the_same_until_it_is_edited(tmp_path):
    flipped = [4 | flags << 29 for flags in range(8)]
    layers = ("back", [[3] * 8] * 2), ("mid", [flipped, [1] * 8]), ("top", [[0] * 8, [2] + [0] * 7])
    stage, world = (stage := staged(tmp_path, tiled(*layers))), stage.world
    world.spawn(tw.Pos(0, 8), tw.TileMap("m"))
    expected = stage.play()
    grid = tw.grids.put(world, "g", tw.grids.from_map(world, "m", "mid", at=(0, 8)))
    assert str(grid) == "4 4 4 4 4 4 4 4\n1 1 1 1 1 1 1 1"
    assert (stage.play() == expected).all()
    assert (
        on_screen(stage, lambda screen: screen.grid(grid, (0, 30)))[30:38] == expected[8:16]
    ).all()
    grid[3, 1], grid[5, 0], grid[6, 1] = 0, tw.grids.value_of(world, grid, "brick"), 4
    expected[16:24, 24:32], expected[8:16, 40:48] = rgb(BLUE), rgb(RED)
    expected[16:24, 48:56] = ART
    assert (stage.play()[:30] == expected[:30]).all()


def physical(folder, files):
    game = tw.Game("mapped")
    game.physics()
    return with_files(game, folder, files).world()


def test_a_map_s_shapes_collide_as_they_did_and_go_with_their_tiles(tmp_path):
    random = np.random.default_rng(2)
    kinds = [0] * 8 + [1, 3, *(2 | flags << 29 for flags in range(8))]
    files = tiled(
        ("ground", random.choice(kinds, (40, 70))), ("roof", [[1] * 70] + [[0] * 70] * 39)
    )
    ours, theirs = physical(tmp_path, files), physical(tmp_path, files)
    grid = tw.grids.put(ours, "g", tw.grids.from_map(ours, "m", "ground", at=(3, 5)))
    for world in (ours, theirs):
        tw.physics.spawn_map(world, "m", at=(3, 5))
    for start, end in random.uniform((0, 14), (570, 330), (300, 2, 2)).tolist():
        inside = [bool(tw.physics.overlap_point(world, start)) for world in (ours, theirs)]
        assert inside[0] == inside[1]
        a, b = (tw.physics.raycast(world, start, end) for world in (ours, theirs))
        assert inside[0] or (a and a.point) == (b and pytest.approx(b.point, abs=0.01))
    grid.fill(0)
    assert tw.physics.raycast(ours, (99, 400), (99, 0)).point[1] == pytest.approx(13, abs=0.01)
    with pytest.raises(tw.WorldError, match="before spawn_map"):
        tw.grids.from_map(theirs, "m", "ground")
    with pytest.raises(tw.ContentError, match=r"m\.tmj.*Did you mean 'ground'"):
        tw.grids.from_map(ours, "m", "grund")


def test_a_ball_rolls_down_a_slope_of_several_chunks_as_down_one_polygon(tmp_path):
    y, x = np.mgrid[:80, :80]
    files, speeds = tiled(("hill", (x + y == 85) * 2 + (x + y > 85))), []
    for as_grid in (True, False):
        world = physical(tmp_path, files)
        if as_grid:
            tw.grids.put(world, "g", tw.grids.from_map(world, "m", "hill"))
        tw.physics.spawn_map(world, "m")
        ball = world.spawn(tw.Pos(600, 80), tw.Collider.circle(5), tw.Body())
        speeds.append([world.step() and ball[tw.Body].vx for _ in range(170)])
        assert ball[tw.Pos].x < 250
    assert speeds[0] == pytest.approx(speeds[1], abs=1)


def test_an_int_grid_keeps_its_auto_tiles_and_a_changed_cell_takes_the_usual_one(tmp_path):
    tileset = {"uid": 2, "identifier": "T", "relPath": "strip.png", "tileGridSize": 8}
    values = [{"value": 1, "identifier": "rock"}, {"value": 2, "identifier": "ladder"}]
    tiles = [
        {"px": [8 * x, 0], "src": [8 * tile, 0]} for x, tile in ((0, 0), (1, 1), (2, 1), (0, 3))
    ]
    layer = {"layerDefUid": 1, "__identifier": "Walls", "__type": "IntGrid", "__tilesetDefUid": 2}
    layer |= {"__cWid": 5, "__cHei": 1, "__gridSize": 8, "autoLayerTiles": tiles}
    layer["intGridCsv"] = [1, 1, 1, 0, 2]
    project = {
        "defs": {
            "layers": [{"uid": 1, "intGridValues": values}],
            "tilesets": [tileset | {"pxWid": 32, "pxHei": 8}],
        },
        "levels": [{"identifier": "A", "pxWid": 40, "pxHei": 8, "layerInstances": [layer]}],
    }
    stage = staged(tmp_path, files := {"maps/w.ldtk": json.dumps(project).encode()})
    stage.world.spawn(tw.Pos(0, 0), tw.TileMap("w"))
    expected, world = stage.play(), physical(tmp_path, files)
    made = tw.grids.GridFromMap("g", "w", "Walls", "A", legend={"ladder": {"sensor": True}})
    edit = tw.grids.SetCells("g", [(1, 0, 0), (3, 0, "rock")])
    for each in (stage.world, world):
        assert not any(outcome.refused for outcome in each.step([made, edit]).outcomes)
    expected[:8, 8:16], expected[:8, 24:32] = rgb(BACKGROUND), rgb(GREEN)
    assert (stage.play() == expected).all() and (expected[:8, :8] == ART).all()
    hits = [bool(tw.physics.raycast(world, (x, -9), (x, 20))) for x in range(4, 40, 8)]
    assert hits == [True, False, True, True, False]
