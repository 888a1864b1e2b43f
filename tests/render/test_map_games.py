"""Maps from a folder on disk, through `run` and `view`."""

import json

import numpy as np
import pytest
from PIL import Image
from render.kit import RED, png, rgb, where

from tickwork.content.files import Content
from tickwork.ops.cli import main

MAP = """<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
<tileset firstgid="1" source="../art/set.tsx"/>
<layer width="2" height="1"><data encoding="csv">0,1</data></layer></map>"""
TILESET = """<tileset name="t" tilewidth="8" tileheight="8">
<image source="{}" width="8" height="8"/></tileset>"""
GAME = """
import tickwork as tw
game = tw.Game("g", size=(64, 48))
{}
@game.start
def start(world: tw.World):
    {}
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user"))
    for name in ("maps", "art"):
        (tmp_path / name).mkdir()
    (tmp_path / "maps/one.tmx").write_text(MAP)
    (tmp_path / "art/set.tsx").write_text(TILESET.format("red.png"))
    for name in ("red", "unused"):
        (tmp_path / f"art/{name}.png").write_bytes(png(np.full((8, 8, 3), rgb(RED))))
    return tmp_path


def pinned(folder):
    content = Content(folder)
    content.pin_assets()
    return set(content.hashes)


def test_what_a_map_names_is_pinned_with_it(folder):
    (folder / "maps/bad.tmx").write_text("<map")
    assert pinned(folder) == {"maps/bad.tmx", "maps/one.tmx", "art/set.tsx", "art/red.png"}


def test_a_sheet_s_image_is_pinned_with_it(folder):
    (folder / "sheets").mkdir()
    frames = [{"frame": {"w": 8, "h": 8}}]
    sheet = {"frames": frames, "meta": {"image": "../art/unused.png"}}
    (folder / "sheets/hero.json").write_text(json.dumps(sheet))
    assert {"sheets/hero.json", "art/unused.png"} < pinned(folder)


def test_a_map_cannot_pin_code(folder):
    (folder / "secret.py").write_text("")
    (folder / "art/set.tsx").write_text(TILESET.format("../secret.py"))
    assert pinned(folder) == {"maps/one.tmx", "art/set.tsx"}


@pytest.mark.parametrize(
    ("classes", "spawn", "expected"),
    [
        ("", "world.spawn(tw.Pos(), tw.TileMap('one'), tw.Camera(zoom=2))", (48, 24, 64, 40)),
        (
            "class Camera(tw.Component):\n    shake: int = 0\nclass TileMap(tw.State): n: int = 0",
            "world.spawn(tw.Pos(8, 8), tw.Box(4, 4, '#ff0000'), Camera())",
            (6, 6, 10, 10),
        ),
    ],
    ids=["built in", "the game's own"],
)
def test_a_game_with_a_camera(folder, classes, spawn, expected):
    (folder / "g.py").write_text(GAME.format(classes, spawn))
    flags = "--profile", "offscreen", "--ticks", "2", "--screenshot", str(folder / "s.png")
    assert not main(["run", str(folder / "g.py"), *flags])
    assert where(np.asarray(Image.open(folder / "s.png")), RED) == expected


@pytest.mark.parametrize(("file", "width"), [("maps/one.tmx", 16), ("art/red.png", 8)])
def test_view_fits_the_picture(folder, file, width):
    assert main(["view", str(folder / file), "--screenshot", str(folder / "s.png")]) == 0
    pixels = np.asarray(Image.open(folder / "s.png"))
    assert (pixels.shape, where(pixels, RED)) == ((8, width, 3), (width - 8, 0, width, 8))


@pytest.mark.parametrize(
    ("file", "said"), [("no.tmx", "no such file"), ("art/set.tsx", "cannot be shown")]
)
def test_view_refuses_what_it_cannot_show(folder, capsys, file, said):
    assert main(["view", str(folder / file)]) == 2
    assert said in capsys.readouterr().err
