import math

import numpy as np
import pytest
from render.kit import (
    BLUE,
    GREEN,
    RED,
    WHITE,
    ink,
    keyframe,
    png,
    rgb,
    show,
    start,
    view,
    where,
)

from tickwork.messages.drawing import Image, Rect, Text
from tickwork.messages.protocol import Frame
from tickwork.services.render import text
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.target import Offscreen


def drawn(render, *shapes):
    return show(render, Frame(drawing=list(shapes)))


def test_shapes_cover_the_world_in_order_and_stay_until_replaced(render):
    start(render, {"images/a.png": png(np.full((2, 3, 3), rgb(BLUE)))})
    shapes = [Rect(0, 0, 20, 20, RED), Image(2, 2, "a", scale=4), Rect(4, 4, 2, 2, GREEN)]
    show(render, keyframe(drawing=shapes))
    pixels = show(render, keyframe(view("Box", [1], 10, 10, width=30, layer=32767)))
    assert [where(pixels, color) for color in (RED, BLUE, GREEN, WHITE)] == [
        (0, 0, 20, 20),
        (2, 2, 14, 10),
        (4, 4, 6, 6),
        (20, 8, 25, 12),
    ]
    assert where(drawn(render), RED) is None


@pytest.mark.parametrize(
    ("anchor", "corner"),
    [("top_left", (30, 20)), ("center", (25, 17)), ("bottom", (25, 14)), ("right", (20, 17))],
)
def test_anchors(render, anchor, corner):
    start(render)
    assert ink(drawn(render, Rect(30, 20, 10, 6, anchor=anchor)))[:2] == corner


def test_text_is_anchored_by_its_box_and_has_its_exact_colour(render):
    start(render, size=(200, 100))
    pixels = drawn(render, Text(100, 50, "HHH", 40, 0xC86432FF, "center"))
    left, top, right, bottom = where(pixels, 0xC86432FF)
    assert (left + right) / 2 == pytest.approx(100, abs=1)
    assert (top + bottom) / 2 == pytest.approx(50, abs=2)
    assert bottom - top == pytest.approx(40 * 0.656, abs=1)  # the font's cap height


def test_lines_are_aligned_as_the_anchor_is(render):
    start(render, size=(200, 100))
    pixels = drawn(render, Text(190, 0, "HHHH\r\nH", 20, anchor="top_right"))
    first, second = ink(pixels[:25]), ink(pixels[25:50])
    assert first[1::2] == second[1::2]
    assert first[2] == pytest.approx(second[2], abs=1)
    assert second[0] - first[0] > 30


def test_pairs_are_kerned(render):
    start(render, size=(400, 100))
    mixed, sorted_ = (ink(drawn(render, Text(0, 0, each, 60)))[2] for each in ("TATATA", "TTTAAA"))
    assert mixed < sorted_ - 8


def test_unicode(render):
    start(render)
    pictures = [drawn(render, Text(4, 4, each, 24)).tobytes() for each in "eéЖΩ漢"]
    assert len(set(pictures)) == 5
    assert drawn(render, Text(4, 4, "e\u0301", 24)).tobytes() == pictures[1]


def test_text_is_rasterised_at_the_targets_scale(render):
    start(render, size=(192, 144))
    native = drawn(render, Text(12, 12, "Sharp", 48))
    start(render)
    render.target = Offscreen(open_gpu(), (192, 144))
    assert (drawn(render, Text(4, 4, "Sharp", 16)) == native).all()


def test_another_shape_of_target_is_letterboxed(render):
    start(render)
    render.target = Offscreen(open_gpu(), (200, 96))
    everywhere = view("Box", [1], width=999, height=999, color=RED)
    pixels = show(render, keyframe(everywhere, drawing=[Rect(-9, 10, 19, 5, GREEN)]))
    assert where(pixels, RED) == (36, 0, 164, 96)
    assert where(pixels, GREEN) == (36, 20, 56, 30)
    assert not pixels[:, :36].any()


def test_odd_shapes_do_no_harm(render):
    start(render)
    odd = [
        Text(math.nan, 0, "a"),
        Text(math.inf, 1e300, "a"),
        Text(0, 0, ""),
        Text(-99, 0, "\0\t\U0001f600", 1e-9),
        Text(0, 9999, "W", 1024),
        Rect(0, 0, math.inf, math.nan),
    ]
    assert ink(drawn(render, *odd, Rect(1, 1, 2, 2))) == (1, 1, 3, 3)


def test_a_full_glyph_atlas_is_recycled(render, monkeypatch, capfd):
    monkeypatch.setattr(text, "ATLAS_SIDE_MAX", 256)
    start(render)
    first = drawn(render, Text(0, 0, "Wave", 30))
    for size in range(100, 110):
        assert ink(drawn(render, Text(-20, -60, "MW@", size)))
    assert (drawn(render, Text(0, 0, "Wave", 30)) == first).all()
    assert capfd.readouterr().err == ""
    drawn(render, Text(0, 0, "ABCDEFGH", 200))
    assert "left out" in capfd.readouterr().err
