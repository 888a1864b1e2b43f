import numpy as np
import pytest
from render.kit import BACKGROUND, BLUE, GREEN, RED, WHITE, png, rgb, show, start, where

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.drawing import Rect
from tickwork.messages.protocol import Frame
from tickwork.services.render.painter import subscription

CORNERS = png([[rgb(RED), rgb(GREEN)], [rgb(BLUE), rgb(WHITE)]])
FLASH = b"""fn shade(in: Fragment) -> vec4f {
    let ink = sample(in.uv) * in.color;
    return vec4f(mix(ink.rgb, vec3f(1.0), in.params.x), ink.a);
}"""
INVERT = b"fn shade(in: Fragment) -> vec4f { return vec4f(1.0 - sample(in.uv).rgb, 1.0); }"
MASK = b"fn shade(in: Fragment) -> vec4f { return sample(in.uv) * in.params; }"


class Stage:
    """A real world, drawn through the frames that a host would send."""

    def __init__(self, render, files=None, **game):
        start(render, {"images/corners.png": CORNERS, **(files or {})}, **game)
        self.render, blueprint = render, tw.Game("test")
        self.world = blueprint.world()
        self.feed = Feed(self.world, "render", subscription(blueprint.info()))
        self.spawn = self.world.spawn

    def show(self, **fields):
        self.world.step()
        frame = Frame(self.feed.changes(), tick=self.world.tick, paused=True, **fields)
        return show(self.render, frame)

    @property
    def draws(self):
        return self.render._painter.canvas.draw_count


@pytest.mark.parametrize(
    ("blend", "expected"),
    [
        ("alpha", (96, 128, 64)),
        ("add", (160, 192, 128)),
        ("multiply", (80, 96, 64)),
        ("screen", (144, 160, 128)),
    ],
)
def test_blend_modes(render, blend, expected):
    stage = Stage(render)
    stage.spawn(tw.Pos(20, 20), tw.Box(20, 20, (128, 128, 128)))
    stage.spawn(tw.Pos(20, 20), tw.Box(8, 8, (64, 128, 0, 128), layer=1), tw.Style(blend))
    assert stage.show()[20, 20].tolist() == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    ("style", "flip_x", "expected"),
    [
        ({}, False, (16, 16, 20, 20)),
        ({"flip_y": True}, False, (16, 20, 20, 24)),
        ({"stretch_x": 2, "stretch_y": 0.5}, False, (12, 18, 20, 20)),
        ({"stretch_x": -1}, False, (20, 16, 24, 20)),
        ({"pivot_x": 0, "pivot_y": 1}, False, (20, 12, 24, 16)),
        ({"pivot_x": 0, "pivot_y": 1}, True, (16, 12, 20, 16)),
        ({"hidden": True}, False, None),
        ({"pivot_x": np.nan}, False, None),
        ({"stretch_y": np.inf}, False, None),
    ],
)
def test_flips_stretch_and_pivot_move_the_red_corner(render, style, flip_x, expected):
    stage = Stage(render)
    stage.spawn(tw.Pos(20, 20), tw.Sprite("corners", 4, flip_x=flip_x), tw.Style(**style))
    assert where(stage.show(), RED) == expected


def test_it_turns_about_its_pivot_and_a_circle_stretches(render):
    stage = Stage(render)
    stage.spawn(tw.Pos(10, 10), tw.Box(12, 2, RED, angle=np.pi / 2), tw.Style(pivot_x=0))
    stage.spawn(tw.Pos(40, 30), tw.Circle(5, GREEN), tw.Style(stretch_x=3))
    pixels = stage.show()
    assert where(pixels, RED) == (9, 10, 11, 22)
    cover = (pixels[20:, 20:, 1].astype(int) - rgb(BACKGROUND)[1]) / (255 - rgb(BACKGROUND)[1])
    assert cover.sum() == pytest.approx(np.pi * 5 * 15, rel=0.02)


@pytest.mark.parametrize("x", [20, 20.3, 20.6])
def test_a_reduced_sprite_is_averaged_wherever_it_lies(render, x):
    stripes = np.tile([[[255] * 3, [0] * 3]], (60, 30, 1))
    stage = Stage(render, {"images/stripes.png": png(stripes)})
    stage.spawn(tw.Pos(x, 20), tw.Sprite("stripes", 1 / 3))
    assert np.abs(stage.show()[14:26, 14:26] - 127.0).max() < 70


def test_a_style_stays_with_its_entity_as_others_come_and_go(render):
    stage, random = Stage(render), np.random.default_rng(4)
    boxes = {x: stage.spawn(tw.Pos(4 * x + 2, 8), tw.Box(4, 4, RED)) for x in range(16)}
    stretches = dict.fromkeys(boxes, 1)
    for _ in range(12):
        for x in random.choice(16, 5, replace=False).tolist():
            if (stretch := int(random.integers(0, 4))) == 0:
                boxes[x].destroy()
                boxes[x] = stage.spawn(tw.Pos(4 * x + 2, 8), tw.Box(4, 4, RED))
            elif stretch == 1:
                boxes[x].remove(tw.Style)
            else:
                boxes[x].add(tw.Style(stretch_y=stretch))
            stretches[x] = stretch or 1
        heights = (stage.show() == rgb(RED)).all(axis=2).sum(axis=0)[::4]
        assert heights.tolist() == [4 * stretches[x] for x in range(16)]


def test_a_y_sorted_layer_goes_by_the_bottom_edge(render):
    stage = Stage(render, y_sort=[1])
    tree = stage.spawn(tw.Pos(20, 10), tw.Box(10, 40, GREEN, layer=1))
    hero = stage.spawn(tw.Pos(20, 20), tw.Sprite("corners", 4, layer=1))
    stage.spawn(tw.Pos(20, 40), tw.Circle(60, BLUE))
    assert where(stage.show(), RED) is None
    hero[tw.Pos].y = 27
    assert where(stage.show(), RED) == (16, 23, 20, 27)
    tree.add(tw.Style(depth=2))
    assert where(stage.show(), RED) is None
    hero.add(tw.Style(pivot_y=0))
    assert where(stage.show(), RED) == (16, 27, 20, 31)


def test_y_sorting_agrees_with_a_plain_sort(render):
    stage, random = Stage(render, y_sort=[0, 2]), np.random.default_rng(9)
    stage.spawn(tw.Pos(0, 0), tw.Camera())
    rows, expected = [], np.full((48, 64, 3), rgb(BACKGROUND))
    for index in range(300):
        x, y, layer = *random.integers(-20, 20, 2).tolist(), int(random.integers(0, 3))
        color = (index % 256, index // 256, 255)
        entity = stage.spawn(tw.Pos(x, y), tw.Box(6, 6, color, layer=layer))
        rows.append((layer, y * (layer != 1), entity.id, x, y, color))
    for *_, x, y, color in sorted(rows):
        expected[y + 21 : y + 27, x + 29 : x + 35] = color
    assert (stage.show() == expected).all()


def test_mixed_styles_take_a_handful_of_draws(render):
    stage = Stage(render, {"shaders/flash.wgsl": FLASH})
    for index in range(600):
        style = tw.Style(list(tw.Blend)[index % 4], shader="flash" * (index % 3 == 0))
        stage.spawn(tw.Pos(index % 64, 20), tw.Sprite("corners"), tw.Circle(1), style)
    stage.show()
    assert stage.draws == 6


def test_a_sprite_shader_gets_its_image_tint_and_params(render):
    stage = Stage(render, {"shaders/flash.wgsl": b"\xef\xbb\xbf" + FLASH.replace(b"\n", b"\r\n")})
    stage.spawn(tw.Pos(10, 10), tw.Sprite("corners", 4, "yellow"), tw.Style(shader="flash"))
    stage.spawn(tw.Pos(30, 10), tw.Circle(5, RED), tw.Style(shader="flash", params=(1, 0, 0, 0)))
    stage.spawn(tw.Pos(50, 10), tw.Box(4, 4, BLUE), tw.Style(shader="flash"))
    pixels = stage.show()
    assert where(pixels, RED) == (6, 6, 10, 10)
    assert where(pixels, 0xFFFF00FF) == (10, 10, 14, 14)
    assert where(pixels, BLUE) == (48, 8, 52, 12)
    assert pixels[10, 30].tolist() == rgb(WHITE)
    assert pixels[5, 25].tolist() == rgb(BACKGROUND)


def test_a_shader_may_use_any_names_and_sees_the_world_and_the_time(render):
    shader = b"""const TAU = 1.0; struct Corner { scene: f32 }
    fn place(x: f32) -> Corner { return Corner(x); }
    fn shade(in: Fragment) -> vec4f {
        return vec4f(floor(in.world.x), in.size.y, place(in.seconds * 60.0).scene, 255.0) / 255.0;
    }"""
    stage = Stage(render, {"shaders/probe.wgsl": shader})
    stage.spawn(tw.Pos(100, 100), tw.Box(8, 6), tw.Style(shader="probe"), tw.Camera(zoom=2))
    assert stage.show()[24, 34].tolist() == [101, 6, 1]
    assert stage.show()[24, 34].tolist() == [101, 6, 2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"fn shade(in: Fragment) -> vec4f {\n  return tint;\n}", "line 2: no definition"),
        (b"\n\nfn shade(in: Fragment) -> vec4f { return 1.0 }", "line 3: expected"),
        (b"fn shade(in: Fragment) -> vec4f {\n  return in.uv;\n}", "line 2: "),
        (b"fn shade(in: Fragment) -> vec4f {\n  return in.color;", "line 2: it ends too soon"),
        (b"fn main() {}", "A shader defines `fn shade"),
        (b"fn shade() {}", "A shader defines `fn shade"),
        ("fn shade()".encode("utf-16"), "Save it as UTF-8"),
        (b" " * 300_000, "262144 bytes"),
    ],
)
def test_a_wrong_shader_is_reported_once_and_left_out(render, capsys, source, message):
    stage = Stage(render, {"shaders/bad.wgsl": source})
    stage.spawn(tw.Pos(10, 10), tw.Box(4, 4, RED), tw.Style(shader="bad"), tw.PostShader("bda"))
    for _ in range(2):
        assert where(stage.show(), RED) == (8, 8, 12, 12)
    missing, wrong = sorted(capsys.readouterr().err.splitlines())
    assert wrong.startswith("shaders/bad.wgsl: ") and message in wrong
    assert "no shader 'bda'" in missing


def test_post_shaders_run_in_order_under_or_over_the_shapes(render):
    stage = Stage(render, {"shaders/invert.wgsl": INVERT, "shaders/mask.wgsl": MASK})
    stage.spawn(tw.Pos(10, 10), tw.Box(4, 4, RED))
    drawing = [Rect(x=30, y=30, width=2, height=2, color=GREEN)]
    invert = stage.spawn(tw.PostShader("invert", order=1))
    pixels = stage.show(drawing=drawing)
    assert (where(pixels, 0x00FFFFFF), where(pixels, GREEN)) == ((8, 8, 12, 12), (30, 30, 32, 32))
    stage.spawn(tw.PostShader("mask", (0, 1, 1, 1)))
    assert where(stage.show(), WHITE) == (8, 8, 12, 12)
    invert[tw.PostShader].over_shapes = True
    pixels = stage.show()
    assert (where(pixels, WHITE), where(pixels, 0xFF00FFFF)) == ((8, 8, 12, 12), (30, 30, 32, 32))
