import math

import numpy as np
import pytest
from render.kit import BLUE, GREEN, RED, WHITE, frame, ink, keyframe, png, show, start, view, where
from render.stage import Stage, lit

import tickwork as tw
from tickwork.messages.drawing import Rect
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import TICK_NS
from tickwork.services.render import camera as cameras
from tickwork.services.render.playback import Playback
from tickwork.services.render.viewport import Viewport, fit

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
    eye = cameras.look(playback.at(5 * TICK_NS // 2), 0, (32, 24), move_max=12)
    assert (eye.x, eye.zoom) == pytest.approx(expected)


def shots(stage, share=1, viewport=None):
    viewport = viewport or fit(stage.info, stage.info.size)
    return cameras.frame(stage.moment(share), stage.info, viewport, Notices()).shots


def test_each_pane_has_its_own_zoom_and_bounds_and_the_rest_lie_under_them():
    stage = Stage()
    world = stage.world
    world.spawn(tw.Pos(100, 100), tw.Box(4, 4, RED))
    world.spawn(tw.Pos(100, 100), tw.Camera(0.5), tw.Pane(0.75, 0, 1, 0.25, layer=1))
    world.spawn(tw.Pos(100, 100), tw.Camera(2), tw.Pane(0, 0, 0.5, 0.5))
    world.spawn(tw.Pos(100, 100), tw.Camera(left=98, right=900), tw.Pane(0.5, 0, 1, 0.5, player=1))
    world.spawn(tw.Pos(100, 88), tw.Camera())
    world.spawn(tw.Pos(0, 0), tw.Camera())
    pixels = stage.play()
    parts = pixels[:24, :32], pixels[:24, 32:48], pixels[:12, 48:], pixels[24:]
    expected = [(12, 8, 20, 16), (0, 10, 4, 14), (7, 5, 9, 7), (30, 10, 34, 14)]
    assert [where(part, RED) for part in parts] == expected
    assert [shot.player for shot in shots(stage)] == [0, 0, 1, 0]


def test_a_minimap_alone_lies_over_the_games_area():
    stage = Stage()
    stage.world.spawn(tw.Pos(), tw.Camera(), tw.Pane(0.75, 0, 1, 0.25))
    stage.world.spawn(tw.Pos(), tw.Camera(), tw.Pane(math.nan, 0.5, -math.inf, 9))
    stage.send()
    assert [shot.box for shot in shots(stage)] == [(0, 0, 64, 48), (48, 0, 16, 12)]


def test_panes_tile_any_window_up_to_the_limit(capsys):
    stage, random = Stage(), np.random.default_rng(1)
    for x, y in np.ndindex(3, 5):
        pane = tw.Pane(x / 3, y / 5, (x + 1) / 3, (y + 1) / 5)
        stage.world.spawn(tw.Pos(), tw.Camera(), pane)
    stage.send()
    for window in random.integers(20, 500, (40, 2)).tolist():
        viewport, covered = fit(stage.info, window), np.zeros(window)
        for left, top, width, height in (shot.box for shot in shots(stage, 1, viewport)):
            covered[left : left + width, top : top + height] += 1
        inside = covered[viewport.x :, viewport.y :][: viewport.width, : viewport.height]
        assert (inside == 1).all() and covered.sum() == inside.size
    stage.world.spawn_many(9, tw.Pos(), tw.Camera(), tw.Pane())
    stage.send(paused=True)
    assert len(shots(stage)) == cameras.PANES_MAX
    assert "Only 16 cameras" in capsys.readouterr().err


def test_a_wider_picture_sees_more_and_still_keeps_to_its_bounds():
    stage, viewport = Stage(), Viewport((200, 96), 0, 0, 200, 96, 2.0)
    stage.send()
    assert shots(stage, 1, viewport)[0][1:3] == ((32, 24, 50, 24, 1, 2), (36, 0))
    stage.world.spawn(tw.Pos(0, 24), tw.Camera(right=500))
    stage.send(paused=True)
    assert shots(stage, 1, viewport)[0].origin == (0, 0)


def test_a_new_follower_is_on_its_target_from_its_first_picture():
    stage = Stage()
    hero = stage.world.spawn(tw.Pos(8, 8), tw.Box(4, 4))
    stage.world.spawn(tw.Pos(), tw.Camera(), tw.Follow(hero, offset_x=2))
    stage.send()
    assert where(stage.see(), WHITE) == (28, 22, 32, 26)
    stage.step()
    stage.send()
    assert where(stage.see(0.5), WHITE) == (28, 22, 32, 26)


@pytest.mark.parametrize(("pixel_art", "zoom"), [(False, 1), (True, 1), (True, 1.3)])
@pytest.mark.parametrize("smoothing", [0, 0.07])
def test_a_followed_target_does_not_jitter(pixel_art, zoom, smoothing):
    stage, places = Stage(pixel_art=pixel_art), set()
    hero = stage.world.spawn(tw.Pos(), tw.Box(5, 5))
    stage.world.spawn(tw.Pos(), tw.Camera(zoom), tw.Follow(hero, smoothing))
    for tick in range(60):
        hero[tw.Pos].x += 1.37
        stage.step()
        stage.send()
        places |= {ink(stage.see(share)) for share in (0.1, 0.5, 0.8) if tick > 50}
    assert len(places) == 1


@pytest.mark.parametrize("zoom", [1, 1.3, 2.5])
def test_pixel_art_keeps_its_pixels_and_its_seams_as_the_camera_glides(zoom):
    art = np.random.default_rng(1).integers(100, 256, (5, 5, 3))
    stage, looks = Stage(files={"images/art.png": png(art)}), set()
    stage.world.spawn_many(3, tw.Pos([-5, 0, 5], 0), tw.Sprite("art"))
    stage.world.spawn(tw.Pos(0, 2), tw.Box(2, 2, BLUE, layer=1))
    camera = stage.world.spawn(tw.Pos(), tw.Camera(zoom))
    for step in range(12):
        camera[tw.Pos].x, camera[tw.Pos].y = step * 0.23, step * -0.17
        pixels = stage.play()
        left, top, right, bottom = ink(pixels)
        assert len(lit(pixels[top : bottom - 4])[0]) == (right - left) * (bottom - 4 - top)
        looks.add(pixels[top:bottom, left:right].tobytes())
    assert len(looks) == 1


def shaken(stage, ticks):
    for _ in range(ticks):
        stage.step()
        stage.send()
        for share in np.arange(1, 9) / 8:
            yield shots(stage, share)[0].eye[:2]


def test_a_shake_is_smooth_and_dies_away():
    stage = Stage(pixel_art=False)
    stage.world.spawn(tw.Pos(), tw.Camera(zoom=2), tw.Shake(8, seconds=0.5))
    stage.send()
    way = 2 * np.array([*shaken(stage, 31)])
    assert 3 < abs(way[:80]).max(axis=0).min() <= abs(way).max() <= 8
    assert abs(np.diff(way, axis=0)).max() < 1.3
    assert abs(way[160:]).max() < 1
    assert not way[-8:].any()


@pytest.mark.parametrize(("right", "reveals"), [(500, False), (64, True)])
def test_a_shake_shows_beyond_the_bounds_only_if_there_is_no_room(right, reveals):
    stage = Stage()
    stage.world.spawn(tw.Pos(), tw.Camera(right=right), tw.Shake(8))
    stage.send()
    xs = np.array([*shaken(stage, 20)])[:, 0]
    assert np.ptp(xs) > 4
    assert (xs.min() < 32) == reveals


@pytest.mark.parametrize("field", ["strength", "seconds", "hertz"])
def test_a_shake_that_is_not_a_number_does_nothing(field):
    stage = Stage()
    stage.world.spawn(tw.Pos(), tw.Camera(), tw.Shake(**{field: math.nan}))
    stage.send()
    assert shots(stage)[0].origin == (32, 24)
