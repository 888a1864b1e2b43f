import numpy as np
import pytest
from render.kit import GREEN, RED, frame, keyframe, show, start, view, where

from tickwork.messages.drawing import Rect
from tickwork.services.render.camera import look
from tickwork.services.render.playback import TICK_NS, Playback

BOX = view("Box", [1], x=100, y=100, color=RED)


@pytest.mark.parametrize(
    ("camera", "expected"),
    [
        ({}, (30, 22, 34, 26)),
        ({"zoom": 2}, (28, 20, 36, 28)),
        ({"left": 90, "right": 500, "top": -np.inf, "bottom": 110}, (8, 36, 12, 40)),
        ({"left": 90, "right": 500, "zoom": 2}, (16, 20, 24, 28)),
        ({"left": 80, "right": 100}, (40, 22, 44, 26)),
    ],
)
def test_the_world_is_seen_from_the_camera_and_shapes_are_not(render, camera, expected):
    start(render)
    views = BOX | view("Camera", [5], x=100, y=100, **camera)
    shape = Rect(x=0, y=0, width=3, height=2, color=GREEN, anchor="top_left")
    pixels = show(render, keyframe(views, drawing=[shape]))
    assert where(pixels, RED) == expected
    assert where(pixels, GREEN) == (0, 0, 3, 2)


def test_the_lowest_id_counts_and_one_that_is_nowhere_does_not(render):
    start(render)
    pixels = show(render, keyframe(BOX | view("Camera", [9, 4], x=[0, 110], y=100)))
    assert where(pixels, RED) == (20, 22, 24, 26)
    views = view("Box", [1], x=10, y=10, color=RED) | view("Camera", [4], x=np.nan)
    assert where(show(render, keyframe(views)), RED) == (8, 8, 12, 12)


@pytest.mark.parametrize(("to", "expected"), [(8, (4, 1.5)), (500, (500, 2))])
def test_it_is_interpolated_unless_it_jumps(to, expected):
    playback = Playback(paced=True)
    playback.push(keyframe(view("Camera", [1]), tick=1, due_ns=TICK_NS), TICK_NS)
    playback.push(frame(2, view("Camera", [1], x=to, zoom=2)), 2 * TICK_NS)
    eye = look(playback.at(5 * TICK_NS // 2), (64, 48), move_max=12)
    assert (eye.x, eye.zoom) == pytest.approx(expected)
