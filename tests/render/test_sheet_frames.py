import json

import numpy as np
import pytest
from render.kit import GREEN, RED, keyframe, png, rgb, show, start, view, where

import tickwork as tw

WHOLE = {"w": 8, "h": 8}
FRAMES = {
    "stand": {"frame": WHOLE},
    "duck": {
        "frame": {"x": 8, "w": 4, "h": 2},
        "spriteSourceSize": {"x": 1, "y": 6, "w": 4, "h": 2},
        "sourceSize": WHOLE,
    },
    "torn": {"frame": WHOLE, "sourceSize": {"w": 2, "h": 2}},
}
FILES = {
    "sheets/hero.json": json.dumps({"frames": FRAMES, "meta": {}}).encode(),
    "sheets/hero.png": png(np.array([[rgb(RED), rgb(GREEN)]]).repeat(8, 0).repeat(8, 1)),
}


def draw(render, name):
    return show(render, keyframe(view("Sprite", [1], x=14, y=14), names=[name]))


@pytest.mark.parametrize(
    ("name", "red", "green"),
    [
        ("hero", (10, 10, 18, 18), None),
        ("hero#duck", None, (11, 16, 15, 18)),
        ("hero#1", None, (11, 16, 15, 18)),
    ],
)
def test_a_frame_by_name_or_number_lies_where_it_did_untrimmed(render, name, red, green):
    start(render, FILES)
    pixels = draw(render, name)
    assert (where(pixels, RED), where(pixels, GREEN)) == (red, green)


@pytest.mark.parametrize(("name", "said"), [("hero#dock", "'duck'"), ("hero#torn", "sizes")])
def test_a_bad_frame_is_said_once(render, capsys, name, said):
    start(render, FILES)
    for _ in range(2):
        assert where(draw(render, name), 0xFF00FFFF)
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


def test_a_panel_has_the_slice_of_the_frame_that_it_shows(render):
    frames = {name: {"frame": {"w": 16, "h": 8}} for name in ("1", "0")}
    keys = [{"frame": n, "bounds": {"x": 8 * n, "y": 0, **WHOLE}} for n in (0, 1)]
    sheet = {"frames": frames, "meta": {"slices": [{"name": "face", "keys": keys}]}}
    start(render, {**FILES, "sheets/hero.json": json.dumps(sheet).encode()}, pixel_art=True)
    screen = tw.Screen((64, 48))
    screen.panel("hero#0", (0, 0), (8, 8), slice="face")
    assert where(show(render, keyframe(drawing=screen.shapes)), GREEN) == (0, 0, 8, 8)
