"""Points and pixels in pictures."""

import numpy as np
import pytest
from compute.viewer import Viewer, push, put, viewer_of
from render.kit import BACKGROUND, BLUE, GREEN, RED, WHITE, ink, png, rgb, where

import tickwork as tw


def picture(draw, start=None, **options):
    return viewer_of(lambda screen, _: draw(screen), start, **options).see()


@pytest.mark.parametrize(
    "positions",
    [[10, 12, 30, 32], [(10, 12), (30, 32)], (np.array([10, 30]), np.array([12.0, 32.0]))],
)
def test_each_point_has_its_place_size_and_colour(positions):
    pixels = picture(lambda s: s.points(positions, [4, 8], colors=[RED, GREEN], shape="square"))
    assert (where(pixels, RED), where(pixels, GREEN)) == ((8, 10, 12, 14), (26, 28, 34, 36))
    assert ink(pixels) == (8, 10, 34, 36)


@pytest.mark.parametrize(
    ("colors", "expected"),
    [
        ([BLUE], BLUE),
        (np.array([RED], "u4").view("i4"), RED),
        ([1.0], WHITE),
        (np.array([255], "u1"), WHITE),
        ([(0, 255, 0)], GREEN),
        ([7.0, np.nan, -1.0], RED),
        ([1.0, 1.0, 1.0, 0.0], BACKGROUND),
    ],
)
def test_colours_of_every_form(colors, expected):
    def draw(screen):
        screen.points([5, 5], 6, colors=colors)
        screen.pixels(colors, (1, 1), (20, 20), (4, 4))

    pixels = picture(draw)
    assert list(pixels[5, 5]) == list(pixels[21, 21]) == rgb(expected)


def test_buffers_of_whole_numbers_are_positions_too():
    fill = tw.Kernel("__global__ void f(int* x, unsigned* y) { x[0] = -1; y[0] = 9; }")

    def draw(screen):
        xs, ys = screen.buffer("x", 1, "int32"), screen.buffer("y", 1, np.uint32)
        screen.dispatch(fill, xs, ys, grid=1, block=1)
        screen.points((xs, ys), 6, RED, shape="square")

    assert where(picture(draw), RED) == (0, 6, 2, 12)


def test_dots_are_round_soft_or_faint_and_unsound_ones_are_left_out():
    def draw(screen):
        screen.points([10, 10], 16, RED)
        screen.points([30, 10], 16, RED, shape="soft")
        screen.points([50.5, 10.5, 55.5, 10.5], [1, 0.5], RED)
        screen.points([np.nan, 30, 10, np.inf, 20, 30, 30, 30], [9, 9, 0, np.nan], RED)
        screen.points([40, 30, 50, 30], 4, GREEN, count=1, shape="square")
        screen.points([])

    pixels = picture(draw)
    red = pixels[..., 0].astype(int)
    assert red[10, 3] == 255 and red[3, 3] == rgb(BACKGROUND)[0]
    assert red[10, 30] > red[10, 34] > red[10, 36] > red[10, 39]
    assert red[10, 50] == 255 and abs(red[10, 55] - (64 + 12)) <= 2
    assert ink(pixels[20:]) == (38, 8, 42, 12)


def test_they_lie_among_the_other_shapes_and_obey_their_settings():
    def draw(screen):
        screen.rect((0, 0), (30, 10), RED)
        screen.points([15, 5], 10, GREEN, shape="square")
        screen.rect((18, 0), (5, 10), BLUE)
        with screen.clip((0, 20), (4, 4)):
            screen.pixels([WHITE], (1, 1), (0, 20), (30, 10))
        screen.rect((40, 0), (20, 10), "#ff8000")
        with screen.blend("add"):
            screen.points([45, 5], 4, BLUE)
        with screen.blend("multiply"):
            screen.pixels([GREEN], (1, 1), (55, 5), (4, 4), anchor="center")

    pixels = picture(draw)
    assert (where(pixels, GREEN), where(pixels, WHITE)) == ((10, 0, 18, 10), (0, 20, 4, 24))
    assert (list(pixels[5, 45]), where(pixels, 0x008000FF)) == ([255, 128, 255], (53, 3, 57, 7))


def test_in_the_world_they_follow_cameras_pins_and_layers():
    def start(world):
        world.spawn(tw.Pos(100, 100), tw.Camera(zoom=2))
        world.spawn(tw.Pos(96, 100), tw.Box(4, 4, RED))
        world.spawn(tw.Pos(104, 100), tw.Box(4, 4, BLUE, layer=1))

    def draw(screen, world):
        screen.points([100, 100], 8, GREEN, shape="square", layer=0)
        with screen.in_world(next(entity for entity, _ in world.each(tw.Entity, tw.Box))):
            screen.pixels([WHITE], (1, 1), (0, -10), (1, 1))

    pixels = viewer_of(draw, start).see()
    assert where(pixels, GREEN) == (24, 16, 40, 32)
    assert (where(pixels, RED), where(pixels, BLUE)) == ((20, 20, 24, 28), (36, 20, 44, 28))
    assert where(pixels, WHITE) == (24, 4, 26, 6)


def test_pixels_run_from_the_top_left_and_are_smoothed_unless_pixel_art():
    def draw(screen):
        screen.pixels([RED, GREEN, BLUE, WHITE, RED, RED], (3, 2), (4, 4), (30, 20))

    sharp, smooth = picture(draw), picture(draw, pixel_art=False)
    assert (where(sharp, GREEN), where(sharp, WHITE)) == ((14, 4, 24, 14), (4, 14, 14, 24))
    assert list(smooth[5, 5]) == rgb(RED) and 100 < smooth[5, 14, 0] < 128 < smooth[5, 13, 0] < 150


def test_velocities_move_points_between_ticks():
    def draw(screen, _):
        pos = screen.buffer("pos", 2)
        screen.dispatch(put, pos, 0, 10, grid=1, block=1, once=True)
        screen.dispatch(push, pos, 8, grid=1, block=1)
        screen.points(pos, 2, RED, shape="square", velocities=[8 * 60, 0])

    viewer = viewer_of(draw)
    viewer.play(1)
    viewer.step()
    assert [where(viewer.see(share), RED)[0] + 1 for share in (0.25, 0.5, 1)] == [18, 20, 24]


def test_an_image_is_sized_and_turned(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images/arrow.png").write_bytes(png([[rgb(RED)] * 2 + [rgb(GREEN)] * 2] * 2))
    (tmp_path / "game.py").write_text(
        "import math\nimport tickwork as tw\n"
        "game = tw.Game('g', size=(64, 48), pixel_art=True)\n"
        "@game.draw\ndef draw(screen: tw.Screen):\n"
        "    screen.points([10, 10], image='arrow')\n"
        "    screen.points([40, 30], 8, image='arrow', angle=[math.pi / 2])\n"
    )
    pixels = Viewer(tmp_path / "game.py").see()
    assert (where(pixels[:20], RED), where(pixels[:20], GREEN)) == ((8, 9, 10, 11), (10, 9, 12, 11))
    assert where(pixels[20:], GREEN) == (38, 10, 42, 14)
