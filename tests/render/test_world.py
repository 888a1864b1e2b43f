import math

import numpy as np
import pytest
from render.kit import (
    BACKGROUND,
    BLUE,
    GREEN,
    RED,
    WHITE,
    frame,
    ink,
    keyframe,
    png,
    rgb,
    show,
    start,
    view,
    where,
)

from tickwork.messages.protocol import Changes, Frame
from tickwork.services.render import images

MAGENTA = 0xFF00FFFF


def solid(color, width=4, height=4):
    return png(np.full((height, width, 3), rgb(color)))


def noise(width, height):
    return np.random.default_rng(width).integers(0, 256, (height, width, 3))


def test_a_box_covers_exactly_its_pixels(render):
    start(render)
    pixels = show(render, keyframe(view("Box", [1], 20, 10, width=10, height=6, color=0x8A4B17FF)))
    expected = np.full((48, 64, 3), rgb(BACKGROUND))
    expected[7:13, 15:25] = rgb(0x8A4B17FF)
    assert (pixels == expected).all()


def test_every_byte_value_comes_out_unchanged(render):
    start(render, size=(256, 1))
    level = np.arange(256)
    colors = level << 24 | (255 - level) << 16 | level << 8 | 255
    pixels = show(render, keyframe(view("Box", level, level + 0.5, 0.5, width=1, color=colors)))
    assert (pixels[0] == np.stack((level, 255 - level, level), axis=1)).all()


def test_alpha_blends(render):
    start(render, background=BLUE)
    pixels = show(render, keyframe(view("Box", [1], 8, 8, color=0xFF000080)))
    assert pixels[8, 8].tolist() == pytest.approx([128, 0, 127], abs=1)


def test_angles_turn_clockwise(render):
    start(render)
    pixels = show(render, keyframe(view("Box", [1], 24, 24, width=40, angle=math.pi / 4)))
    assert pixels[34, 34].tolist() == rgb(WHITE)
    assert pixels[14, 34].tolist() == rgb(BACKGROUND)


def test_a_circle_has_its_area_and_a_soft_edge(render):
    start(render, background=0xFF)
    cover = show(render, keyframe(view("Circle", [1, 2], [30, 4], 20, radius=[10, 0])))[..., 0]
    assert cover.sum() / 255 == pytest.approx(math.pi * 100, rel=0.005)
    assert ((cover > 20) & (cover < 235)).sum() > 30


def test_layers_order_all_kinds_together(render):
    start(render, {"images/a.png": solid(BLUE, 12, 12)})
    views = {
        **view("Box", [1, 2], 20, 20, width=[4, 36], color=[WHITE, RED], layer=[300, -5]),
        **view("Circle", [4], 20, 20, radius=12, color=GREEN, layer=0),
        **view("Sprite", [3], 20, 20, layer=1),
    }
    row = show(render, keyframe(views, ["a"]))[20]
    assert row[[20, 24, 28, 35]].tolist() == [rgb(each) for each in (WHITE, BLUE, GREEN, RED)]


def test_order_survives_swapped_rows_and_follows_a_new_layer(render):
    start(render, paced=False)
    first = show(render, keyframe(view("Box", [1, 2, 3], 9, 9, color=[RED, GREEN, BLUE])))
    swapped = show(render, frame(1, view("Box", [3, 2], 9, 9, color=[BLUE, GREEN])))
    raised = show(render, frame(2, {"Box": {"Box.layer": np.array([0, 1], "i2")}}))
    assert [each[9, 9].tolist() for each in (first, swapped, raised)] == [
        rgb(each) for each in (BLUE, BLUE, GREEN)
    ]
    assert ink(show(render, frame(3, view("Box", [])))) is None


def test_one_kind_outgrowing_its_room_keeps_the_others(render):
    start(render, paced=False)
    show(render, keyframe(view("Circle", [0], 40, 20, color=GREEN)))
    pixels = show(render, frame(1, view("Box", range(1, 2001), [-9] * 1999 + [8], 8, color=RED)))
    assert where(pixels, RED) == (6, 6, 10, 10)
    assert pixels[20, 40].tolist() == rgb(GREEN)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_numbers_that_are_not_finite_draw_nothing(render, bad):
    start(render)
    boxes = view("Box", [1, 2, 3, 4], [bad, 30, 30, 8], 8, angle=[0, bad, 0, 0])
    boxes["Box"]["Box.width"][2] = bad
    pixels = show(render, keyframe(boxes | view("Circle", [5], 30, 30, radius=bad)))
    assert ink(pixels) == (6, 6, 10, 10)


@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize(("pixel_art", "width"), [(True, 8), (True, 7), (False, 8)])
def test_a_sprite_is_exact_at_its_own_size(render, pixel_art, width, flip):
    image = noise(width, 6)
    start(render, {"images/foes/bat.png": png(image)}, pixel_art=pixel_art)
    sprite = view("Sprite", [1], 20, 10, image=1, flip_x=flip)
    pixels = show(render, keyframe(sprite, ["", "foes/bat"]))
    assert (pixels[7:13, 16 : 16 + width] == (image[:, ::-1] if flip else image)).all()


def test_tint_scale_and_the_sampler(render):
    files = {"images/a.png": png([[(255, 255, 255), (0, 0, 0)]])}
    sprite = keyframe(view("Sprite", [1], 20, 20, scale=8, color=RED), ["a"])
    start(render, files)
    assert where(show(render, sprite), RED) == (12, 16, 20, 24)
    start(render, files, pixel_art=False)
    assert show(render, sprite)[20, 20, 0] == pytest.approx(112, abs=2)


@pytest.mark.parametrize("pixel_art", [True, False])
def test_neighbours_in_the_atlas_do_not_bleed(render, pixel_art):
    files = {f"images/{name}.png": solid(MAGENTA, 16, 16) for name in "ac"}
    start(render, {**files, "images/b.png": solid(GREEN, 16, 16)}, pixel_art=pixel_art)
    sprites = view("Sprite", [1, 2, 3], [-99, 30.3, -99], 24.7, image=[0, 1, 2], scale=2.37)
    pixels = show(render, keyframe(sprites, "abc"))
    assert np.unique(pixels.reshape(-1, 3), axis=0).tolist() == [rgb(GREEN), rgb(BACKGROUND)]


def test_transparent_pixels_lend_no_colour(render):
    start(render, {"images/a.png": png([[(0, 255, 0, 255), (255, 0, 0, 0)]])}, pixel_art=False)
    pixels = show(render, keyframe(view("Sprite", [1], 30, 20, scale=16), ["a"]))
    assert pixels[..., 0].max() == rgb(BACKGROUND)[0]
    assert where(pixels, GREEN)


def test_the_atlas_keeps_its_images_as_it_grows_and_fetches_each_once(render):
    small = noise(8, 8)
    files = {"images/a.png": png(small), "images/b.png": solid(RED, 700, 300), "images/c.png": b""}
    host = start(render, files, paced=False)
    show(render, keyframe(view("Sprite", [1], 4, 4), ["a"]))
    both = view("Sprite", [1, 2], 4, 4, image=[0, 1], layer=[1, 0])
    pixels = show(render, Frame(Changes(views=both, names_from=1, names=["b", "c"]), tick=1))
    assert (pixels[:8, :8] == small).all()
    assert pixels[40, 40].tolist() == rgb(RED)
    assert sorted(host.asked) == [f"hash of images/{name}.png" for name in "abc"]


def test_a_rewritten_name_table_changes_the_image(render):
    start(render, {"images/a.png": solid(RED), "images/b.png": solid(GREEN)})
    assert where(show(render, keyframe(view("Sprite", [1], 9, 9), ["a"])), RED)
    assert where(show(render, Frame(Changes(names=["b"]), timeline=1)), GREEN)


@pytest.mark.parametrize(
    ("name", "said"),
    [("hreo", "Did you mean 'hero'?"), ("bad", "images/bad.png: this is"), ("big", "no room")],
)
def test_an_image_that_cannot_be_had_is_a_placeholder_and_one_line(
    render, capfd, monkeypatch, name, said
):
    monkeypatch.setattr(images, "ATLAS_SIDE_MAX", 256)
    files = {"images/hero.png": b"", "images/bad.png": b"?", "images/big.png": solid(RED, 300)}
    start(render, files)
    for _ in range(2):
        pixels = show(render, keyframe(view("Sprite", [1], 20, 20), [name]))
        assert where(pixels, MAGENTA) == (12, 12, 28, 28)
    [line] = capfd.readouterr().err.splitlines()
    assert said in line


def test_an_index_past_the_name_table_is_a_placeholder(render):
    start(render)
    assert where(show(render, keyframe(view("Sprite", [1], 20, 20, image=2**32 - 1))), MAGENTA)
