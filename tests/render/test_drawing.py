"""What `tw.Screen` draws, from its calls through the wire to pixels."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from render.font_kit import DEJAVU, FORMS, bitmap_font
from render.kit import BACKGROUND, BLUE, GREEN, RED, WHITE, ink, png, rgb, where
from render.stage import Stage

import tickwork as tw
from tickwork.content.files import Content
from tickwork.messages.codec import Codec
from tickwork.messages.drawing import Lines, Polygon
from tickwork.messages.errors import ProtocolError
from tickwork.messages.protocol import Frame
from tickwork.services.render import staging

YELLOW = 0xFFFF00FF
QUARTERS = png([[rgb(RED), rgb(GREEN)], [rgb(BLUE), rgb(WHITE)]])
FRAME = np.full((6, 6, 3), rgb(RED))
FRAME[2:5, 1:4] = rgb(GREEN)
FILES = {"images/quarters.png": QUARTERS, "images/frame.png": png(FRAME)}


class Easel(Stage):
    def __init__(self, files=FILES, **options):
        super().__init__(files=files, **options)
        self.screen = tw.Screen(self.game.size, content=Content(None, files))

    def show(self, share=1):
        """What was drawn on `screen` since last time."""
        codec = Codec(Frame)
        self.send(drawing=codec.decode(codec.encode(Frame(drawing=self.screen.shapes))).drawing)
        self.screen.shapes = []
        return self.see(share)

    def cover(self):
        """How much of each pixel is white."""
        return (self.show()[..., 0] - float(rgb(BACKGROUND)[0])) / (255 - rgb(BACKGROUND)[0])


@pytest.fixture
def easel():
    return Easel()


CONCAVE = [(5, 5), (45, 5), (25, 20), (45, 41), (5, 41)]
TURNS = np.arange(300) * math.tau / 300
RING = np.column_stack((np.cos(TURNS), np.sin(TURNS))) * 20 + (32, 24)


@pytest.mark.parametrize(
    ("draw", "area"),
    [
        (lambda s: s.circle((30.3, 24), 15), math.pi * 225),
        (lambda s: s.circle((30, 24), 15, outline=2), math.pi * (225 - 169)),
        (lambda s: s.rect((5, 5), (40, 30), radius=10), 1200 - 100 * (4 - math.pi)),
        (lambda s: s.rect((32, 24), (30, 10), anchor="center", angle=0.5), 300),
        (lambda s: s.line((10, 5), (50, 35), width=4), 200),
        (lambda s: s.line((10, 5), (50, 35), width=0.5), 25),
        (lambda s: s.segments(np.array([[4, 4, 34, 44], [20, 4, 50, 44]]), width=2), 200),
        (lambda s: s.polyline(RING, width=6, closed=True), math.tau * 20 * 6),
        (lambda s: s.polygon(CONCAVE), 40 * 36 - 360),
        (lambda s: s.polygon(RING), math.pi * 400),
    ],
)
def test_a_shape_covers_its_area_with_soft_edges(easel, draw, area):
    draw(easel.screen)
    cover = easel.cover()
    assert cover.sum() == pytest.approx(area, rel=0.015)
    assert ((cover > 0.1) & (cover < 0.9)).sum() > 15


def test_shapes_on_whole_pixels_are_exact(easel):
    easel.screen.rect((2, 2), (10, 8), outline=2)
    easel.screen.line((20, 5), (30, 5), width=2)
    easel.screen.polygon([(40, 2), (50, 2), (50, 9), (40, 9)])
    expected = np.zeros((48, 64))
    expected[2:10, 2:12] = expected[4:6, 20:30] = expected[2:9, 40:50] = 1
    expected[4:8, 4:10] = 0
    assert (easel.cover() == expected).all()


def test_polygons_agree_with_counting_crossings(easel):
    chance, (ys, xs) = np.random.default_rng(0), np.mgrid[:48, :64] + 0.5
    for count in 3, 7, 20, 40:
        points = chance.uniform(-5, 60, (count, 2))
        easel.screen.polygon([(70, 0), (90, 0), (70, 9)])
        easel.screen.polygon(points)
        inside = np.zeros((48, 64), bool)
        for (ax, ay), (bx, by) in zip(points, np.roll(points, 1, axis=0), strict=True):
            inside ^= ((ay > ys) != (by > ys)) & (xs < ax + (ys - ay) * (bx - ax) / (by - ay))
        assert np.abs(easel.cover() - inside).max() < 0.51


def test_a_translucent_polyline_is_even_at_its_joints(easel):
    easel.screen.polyline([(8, 40), (20, 8), (20, 8), (40, 36), (56, 10)], "#ffffff80", width=8)
    cover = easel.cover()
    assert cover.max() == pytest.approx(0.5, abs=0.01)
    assert cover[6:10, 18:22].min() == cover[34:38, 38:42].min() == cover.max()


@pytest.mark.parametrize(
    ("options", "red"),
    [
        ({"size": (20, 8)}, (30, 20, 40, 24)),
        ({"scale": 4, "flip_x": True}, (34, 20, 38, 24)),
        ({"scale": 4, "flip_y": True}, (30, 24, 34, 28)),
        ({"scale": 4, "angle": math.pi / 2}, (26, 20, 30, 24)),
        ({"scale": 4, "angle": math.pi, "anchor": "center"}, (30, 20, 34, 24)),
    ],
)
def test_images_stretch_flip_and_turn(easel, options, red):
    easel.screen.image("quarters", (30, 20), **options)
    assert where(easel.show(), RED) == red


def test_a_panel_keeps_its_borders_until_they_meet(easel):
    easel.screen.panel("frame", (4, 4), (40, 30), borders=(1, 2, 2, 1), scale=2)
    pixels = easel.show()
    assert (where(pixels, RED), where(pixels, GREEN)) == ((4, 4, 44, 34), (6, 8, 40, 32))
    easel.screen.panel("frame", (4, 4), (3, 30), borders=(1, 2, 2, 1), scale=2)
    pixels = easel.show()
    assert (where(pixels, RED), where(pixels, GREEN)) == ((4, 4, 7, 34), None)


def test_a_panel_from_a_slice_of_a_sheet(capfd):
    key = {"frame": 0, "bounds": {"x": 2, "y": 2, "w": 6, "h": 6}}
    key["center"] = {"x": 1, "y": 2, "w": 3, "h": 3}
    meta = {"slices": [{"name": "button", "keys": [key]}]}
    sheet = json.dumps({"frames": [{"frame": {"w": 10, "h": 10}}], "meta": meta}).encode()
    padded = png(np.pad(FRAME, ((2, 2), (2, 2), (0, 0))))
    easel = Easel({"sheets/ui.json": sheet, "sheets/ui.png": padded})
    easel.screen.panel("ui", (4, 4), (40, 30), slice="button")
    pixels = easel.show()
    assert (ink(pixels), where(pixels, GREEN)) == ((4, 4, 44, 34), (5, 6, 42, 33))
    easel.screen.panel("ui#0", (4, 4), (40, 30), slice="buton")
    assert ink(easel.show())
    assert "Did you mean 'button'" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("mode", "value"), [("alpha", 128), ("add", 192), ("multiply", 32), ("screen", 160)]
)
def test_blend_modes(easel, mode, value):
    easel.screen.rect((0, 0), (64, 48), "#404040")
    with easel.screen.blend(mode), easel.screen.clip((0, 0), (20, 48)):
        easel.screen.circle((20, 20), 10, "#808080")
    easel.screen.rect((40, 0), (9, 9), "#808080")
    pixels = easel.show()
    assert pixels[[20, 20, 2], [15, 25, 42], 0].tolist() == [value, 64, 128]


def test_clips_nest_end_and_follow_the_window():
    easel = Easel(window=(200, 96))
    screen = easel.screen
    with screen.clip((10, 10), (20, 20)):
        screen.rect((0, 0), (64, 48), "red")
        with pytest.raises(KeyError), screen.clip((20, 0), (40, 15)):
            screen.circle((0, 0), 99, "lime")
            raise KeyError
        with screen.clip((50, 0), (9, 9)):
            screen.text("hidden", (10, 10))
    screen.rect((0, 40), (4, 4), "blue")
    pixels = easel.show()
    assert [where(pixels, color) for color in (RED, GREEN, BLUE, WHITE)] == [
        (56, 20, 96, 60),
        (76, 20, 96, 30),
        (36, 80, 44, 88),
        None,
    ]


def test_shapes_in_the_world_are_seen_through_each_camera_and_stay_in_its_pane(easel):
    world, screen = easel.world, easel.screen
    world.spawn(tw.Pos(100, 100), tw.Camera(), tw.Pane(0, 0, 0.5, 1))
    world.spawn(tw.Pos(100, 100), tw.Camera(zoom=2), tw.Pane(0.5, 0, 1, 1))
    world.spawn(tw.Pos(900, 900), tw.Camera(), tw.Pane(0.75, 0.5, 1, 1, layer=1))
    screen.rect((16, 24), (2, 2), "blue")
    with screen.in_world():
        screen.rect((100, 98), (99, 4), "red")
        screen.line((95.5, 0), (95.5, 200), "lime", width=1)
    pixels = easel.show()
    assert where(pixels[:, :32], RED) == (16, 22, 32, 26)
    assert where(pixels[:, 32:], RED) == (16, 20, 32, 24)
    assert [where(half, GREEN)[::2] for half in np.hsplit(pixels, 2)] == [(11, 12), (6, 8)]
    assert where(pixels, BLUE) == (16, 24, 18, 26)


@pytest.mark.parametrize("camera_speed", [0, 1.3])
def test_pinned_shapes_move_with_their_sprite_to_the_pixel(camera_speed):
    easel = Easel(FILES | bitmap_font(), window=(128, 96))
    world, screen = easel.world, easel.screen
    world.spawn(tw.Pos(-50, 0), tw.Sprite("quarters"))
    hero = world.spawn(tw.Pos(10, 30), tw.Sprite("quarters", scale=2))
    camera = world.spawn(tw.Pos(32, 24), tw.Camera())
    lefts = []
    for _ in range(5):
        hero[tw.Pos].x += 4.37
        camera[tw.Pos].x += camera_speed
        easel.step()
        with screen.in_world(hero):
            screen.text("B", (-2, -20), 8, font="blocks")
            with screen.clip((-2, -9), (3, 9)):
                screen.rect((-5, -6), (9, 2), "cyan")
        easel.show(0)
        for share in 0.1, 0.35, 0.6, 1:
            pixels = easel.see(share)
            left = where(pixels, RED)[0]
            assert where(pixels, 0x00FFFFFF)[::2] == (left, left + 6)
            assert where(pixels, YELLOW)[0] == left
            lefts.append(left)
    assert len(set(lefts)) > 12


def test_shapes_pinned_to_nothing_that_is_drawn_are_left_out(easel, capfd):
    with easel.screen.in_world(easel.world.spawn(tw.Pos(9, 9))):
        easel.screen.circle((0, 0), 99)
    assert ink(easel.show()) is None
    assert "pinned to an entity that is not drawn" in capfd.readouterr().err


def test_a_whole_drawing_is_two_draws(easel):
    screen = easel.screen
    hero = easel.world.spawn(tw.Pos(9, 9), tw.Box(2, 2))
    easel.show()
    without = easel.painter.canvas.draw_count
    for number in range(50):
        with screen.clip((number, 0), (9, 9)), screen.blend("add"):
            screen.panel("frame", (0, 0), (9, 9))
            screen.text(number, (0, 0))
        with screen.in_world(hero):
            screen.polygon(CONCAVE)
            screen.segments(np.ones((100, 2, 2)).cumsum(axis=1))
        screen.image("quarters", (0, 0))
    easel.show()
    assert easel.painter.canvas.draw_count == without + 2


@pytest.mark.parametrize("form", FORMS)
def test_a_bitmap_font_is_kerned_tinted_and_crisp(form):
    easel = Easel(bitmap_font(form))
    easel.screen.text("AB", (10, 10), 24, "cyan", font="blocks")
    pixels = easel.show()
    assert (where(pixels, 0x00FFFFFF), where(pixels, GREEN)) == ((13, 16, 25, 34), (28, 25, 37, 34))
    assert len(np.unique(pixels.reshape(-1, 3), axis=0)) == 3


@pytest.mark.parametrize(
    "text", ["HHH", "Hoff\nH", "H HH HHHH H HH H", "\u05d3\u05d4 \u05d4\u05d4\u05d4 " * 3]
)
def test_text_fills_what_was_measured(text):
    easel = Easel({"fonts/dejavu.ttf": DEJAVU}, size=(200, 150), window=(400, 300))
    options = {"font": "dejavu", "width": 100 * (" " in text)}
    width, height = easel.screen.measure(text, 20, **options)
    easel.screen.text(text, (190, 140), 20, anchor="bottom_right", **options)
    left, top, right, bottom = np.array(ink(easel.show())) / 2
    assert 0 <= left - (190 - width) < 3 and -1 <= 190 - right < 3
    assert 0 <= top - (140 - height) < 8 and 0 <= 140 - bottom < 6


def test_bad_fonts_are_reported_once_and_fall_back(capfd):
    easel = Easel({"fonts/torn.ttf": DEJAVU[:999]})
    easel.screen.text("Hi", (0, 0))
    plain = easel.show()
    for font in "torn", "tron", ["torn", "tron"]:
        easel.screen.text("Hi", (0, 0), font=font)
        assert (easel.show() == plain).all()
    torn, missing = capfd.readouterr().err.splitlines()
    assert "fonts/torn.ttf: the font is damaged" in torn
    assert "Did you mean 'torn'" in missing


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("odd", [math.nan, math.inf, 1e300])
def test_what_is_not_finite_is_left_out(easel, odd):
    screen = easel.screen
    screen.circle((odd, 0), odd)
    screen.rect((0, 0), (9, 9), radius=odd, angle=odd)
    screen.image("quarters", (0, 0), odd)
    screen.panel("frame", (odd, 0), (odd, 9), borders=odd, scale=odd)
    screen.polygon([(0, 0), (odd, 0), (9, 9)])
    screen.line((0, 0), (9, 9), width=odd)
    with screen.clip((odd, 0), (odd, 9)):
        screen.text("hidden", (0, 0))
    for points in [], [(1, 1)], [(1, 1), (1, 1)]:
        screen.polygon(points)
        screen.polyline(points, closed=True)
    screen.polyline([(20, 21), (30, 21), (odd, odd)], width=2)
    assert ink(easel.show()) == (20, 20, 30, 22)


def test_too_large_a_drawing_is_cut_short(easel, monkeypatch, capfd):
    monkeypatch.setattr(staging, "QUADS_MAX", 100)
    easel.screen.rect((1, 1), (2, 2))
    easel.screen.polyline(RING)
    assert ink(easel.show()) == (1, 1, 3, 3)
    assert "Draw less" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda s: s.polygon([1, 2, 3, 4]), r"like \[\(x, y\), ...\]"),
        (lambda s: s.polygon(np.zeros((5000, 2))), "takes 4096 points"),
        (lambda s: s.segments([(0, 0), (1, 1), (2, 2)]), "x, y, x, y"),
        (lambda s: s.line((0, 0), (1, 1), width=-1), "width must be 0 or more"),
        (lambda s: s.text("a", (0, 0), width=math.nan), "finite width"),
        (lambda s: s.text("a", (0, 0), align="centre"), "Did you mean 'center'"),
        (lambda s: s.text("a", (0, 0), font=3), "font is a name"),
        (lambda s: s.panel("a", (0, 0), (1, 1), borders=(1, 2)), "left, top, right, bottom"),
        (lambda s: s.blend("additive"), "no blend mode"),
        (lambda s: s.in_world((1, 2)), "an entity or its id"),
    ],
)
def test_a_bad_call_is_explained(draw, message):
    with pytest.raises(tw.WorldError, match=message):
        draw(tw.Screen((9, 9)))


@pytest.mark.parametrize("kind", [Lines, Polygon])
def test_half_a_point_is_refused_on_the_wire(kind):
    shape, codec = kind(0, 0, b""), Codec(Frame)
    shape.points = b"1234"
    with pytest.raises(ProtocolError, match="8 bytes"):
        codec.decode(codec.encode(Frame(drawing=[shape])))


RULES = """
import tickwork as tw
rules = tw.Plugin()
@rules.draw
def draw(screen: tw.Screen):
    screen.rect((0, 0), screen.measure("AB", 8, font="blocks"), "red")
"""
SCENE = """return { render = function()
  local width = ui:measure("AB", {size = 8, font = "blocks"})
  ui:text("B", width, 0, {size = 8, font = "blocks"})
end }"""


def test_a_game_measures_and_draws_its_own_font_in_python_and_lua(tmp_path):
    manifest = 'name = "g"\nscene = "main"\nsystems = ["rules.py"]'
    sources = {"game.toml": manifest, "rules.py": RULES, "scenes/main.lua": SCENE}
    for path, data in (bitmap_font() | {k: v.encode() for k, v in sources.items()}).items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(data)
    flags = "--profile", "offscreen", "--ticks", "2", "--screenshot", tmp_path / "last.png"
    command = sys.executable, "-P", "-m", "tickwork.ops.cli", "run", tmp_path, *flags
    subprocess.run(command, check=True)
    pixels = np.asarray(Image.open(tmp_path / "last.png").convert("RGB"))
    assert (where(pixels, RED), where(pixels, YELLOW)) == ((0, 0, 11, 10), (11, 5, 14, 8))
