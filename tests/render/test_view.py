"""`tickwork view`: its keys, its sheets and what it adds to a map."""

import json

import numpy as np
import pytest
from PIL import Image
from render.kit import BLUE, RED, png, where
from render.test_maps import ldtk

import tickwork as tw
from tickwork.content.files import Content
from tickwork.messages.protocol import WindowEvents
from tickwork.messages.window import WindowEvent
from tickwork.ops.cli import main
from tickwork.ops.subjects import subject_of
from tickwork.ops.view import Viewer


@pytest.fixture
def viewer(tmp_path):
    frames = [{"frame": {"x": 8 * n, "w": 8, "h": 8}, "duration": 50 * (n + 1)} for n in range(3)]
    tags = [{"name": "back", "from": 1, "to": 2, "direction": "reverse"}]
    (tmp_path / "s.json").write_text(json.dumps({"frames": frames, "meta": {"frameTags": tags}}))
    (tmp_path / "s.png").write_bytes(png(np.zeros((8, 24, 3))))
    return Viewer("s", subject_of(Content(tmp_path), "s.json", ""), is_still=False)


def hear(viewer, what, *keys):
    viewer.hear(WindowEvents([WindowEvent(what, key, 0) for key in keys]))


def test_keys_pan_zoom_and_fit(viewer):
    world = viewer.game.world()

    def camera():
        world.step()
        return viewer._camera[tw.Pos].x, viewer._camera[tw.Pos].y, viewer._camera[tw.Camera].zoom

    first = camera()
    hear(viewer, "down", "right", "w", "equal")
    assert np.sign(np.subtract(moved := camera(), first)).tolist() == [1, -1, 1]
    hear(viewer, "up", "right", "w", "equal")
    assert camera() == moved
    hear(viewer, "down", "0")
    assert camera() == first


def test_a_sheet_plays_by_its_durations(viewer):
    world = viewer.game.world()

    def shown(ticks):
        names = [(world.step(), viewer._played[tw.Sprite].image)[1] for _ in range(ticks)]
        return "".join(name[-1] for name in names)

    assert shown(20) == "00" + "1" * 6 + "2" * 9 + "000"
    hear(viewer, "down", "tab")
    assert shown(16) == "2" * 9 + "1" * 6 + "2"


def test_an_int_grid_with_no_tiles_shows_its_colours_over_the_level_s(tmp_path):
    layer = {"__type": "IntGrid", "intGridCsv": [0] * 9 + [1] + [0] * 38}
    values = [{"value": 1, "color": "#ff0000"}]
    project = json.loads(ldtk(layer, {"intGridValues": values})["maps/m.ldtk"])
    project["levels"][0]["__bgColor"] = "#0000ff"
    (tmp_path / "m.ldtk").write_text(json.dumps(project))
    assert main(["view", str(tmp_path / "m.ldtk"), "--screenshot", str(tmp_path / "s.png")]) == 0
    pixels = np.asarray(Image.open(tmp_path / "s.png"))
    assert (where(pixels, RED), where(pixels, BLUE)) == ((8, 8, 16, 16), (0, 0, 64, 48))
