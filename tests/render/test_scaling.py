import random

import numpy as np
import pytest
from render.kit import BACKGROUND, RED, keyframe, png, rgb, start, view, where

from tickwork.messages.drawing import Rect
from tickwork.messages.game import GameInfo
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.target import Offscreen
from tickwork.services.render.viewport import expanded_size, fit


def game(scaling, size=(320, 180)):
    return GameInfo(name="test", size=size, scaling=scaling)


def picture(render, size, frame):
    render.handle(frame)
    target = Offscreen(open_gpu(), size)
    render._painter.paint_whole(render._playback.newest, target.texture)
    return target.read()


@pytest.mark.parametrize(
    ("scaling", "target", "fitted"),
    [
        ("letterbox", (800, 600), (0, 75, 800, 450, 2.5)),
        ("pixel", (800, 600), (80, 120, 640, 360, 2)),
        ("pixel", (960, 540), (0, 0, 960, 540, 3)),
        ("pixel", (959, 540), (159, 90, 640, 360, 2)),
        ("pixel", (160, 160), (0, 35, 160, 90, 0.5)),
        ("expand", (800, 600), (0, 0, 800, 600, 2.5)),
    ],
)
def test_fit(scaling, target, fitted):
    assert fit(game(scaling), target) == (target, *fitted)


@pytest.mark.parametrize("scaling", ["letterbox", "pixel", "expand"])
def test_the_area_and_its_bars_cover_any_target(scaling):
    chance = random.Random(1)
    for _ in range(300):
        size, target = ((chance.randint(1, 90), chance.randint(1, 90)) for _ in range(2))
        viewport, covered = fit(game(scaling, size), target), np.zeros(target, bool)
        for x, y, width, height in (viewport[1:5], *viewport.bars()):
            assert 0 <= x < x + width <= target[0] and 0 <= y < y + height <= target[1]
            covered[x : x + width, y : y + height] = True
        assert covered.all()
        assert size[0] * viewport.scale < viewport.width + 1
        assert size[1] * viewport.scale < viewport.height + 1


def test_only_an_expanding_picture_has_a_size_of_its_own():
    assert expanded_size(game("expand"), (800, 600)) == (320, 240)
    assert expanded_size(game("expand"), (1000, 360)) == (500, 180)
    assert expanded_size(game("pixel"), (800, 600)) is None


def test_pixel_scaling_gives_every_texel_the_same_square(render):
    texels = np.random.default_rng(1).integers(0, 256, (48, 64, 3))
    start(render, {"images/noise.png": png(texels)}, scaling="pixel")
    pixels = picture(render, (221, 151), keyframe(view("Sprite", [1], 32, 24), ["noise"]))
    expected = np.zeros((151, 221, 3))
    expected[3:147, 14:206] = texels.repeat(3, axis=0).repeat(3, axis=1)
    assert (pixels == expected).all()


def test_expanding_shows_more_of_the_world_and_no_bars(render):
    start(render, scaling="expand")
    views = view("Box", [1], 150, 100, color=RED) | view("Camera", [2], 100, 100)
    pixels = picture(render, (256, 96), keyframe(views, drawing=[Rect(126, 46, 2, 2, 0xFF00FFFF)]))
    assert where(pixels, RED) == (224, 44, 232, 52)
    assert where(pixels, 0xFF00FFFF) == (252, 92, 256, 96)
    assert (pixels[:, 0] == rgb(BACKGROUND)).all()
