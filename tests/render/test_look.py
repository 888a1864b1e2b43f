"""A viewer's own camera: `screen.look_at` and `ui:look_at`."""

import numpy as np
import pytest
from render.kit import RED, keyframe, start, view, where
from render.test_scaling import picture

import tickwork as tw
from tickwork.messages.drawing import Look
from tickwork.messages.game import GameInfo
from tickwork.services.render.camera import frame
from tickwork.services.render.playback import Moment
from tickwork.services.render.viewport import fit

GAME = GameInfo(name="test", size=(64, 48), scaling="expand")
CAMERA = view("Camera", [1], 900, 900)


def eyes(look, views=CAMERA, before=None, lag=0.0):
    moment = Moment(views, (), (), before or views, lag)
    return [shot.eye for shot in frame(moment, GAME, fit(GAME, (64, 48)), chosen=look).shots]


@pytest.mark.parametrize(
    ("window", "room"),
    [((160, 40), (40, 0, 120, 40)), ((80, 40), (0, 0, 80, 40)), ((40, 90), (0, 35, 40, 55))],
)
def test_what_must_fit_is_in_sight_in_a_window_of_any_shape(render, window, room):
    start(render, scaling="expand")
    views = view("Box", [2], 500, 300, width=200, height=100, color=RED) | CAMERA
    shown = keyframe(views, drawing=[Look(0, 0), Look(500, 300, fit=(200, 100))])
    assert where(picture(render, window, shown), RED) == room


def test_an_entity_is_followed_as_it_is_drawn_and_within_the_bounds():
    before, now = (view("Sprite", [7], x, 10) | CAMERA for x in (100, 108))
    (eye,) = eyes(Look(0, 0, entity=7, zoom=2, bounds=(0, 0, 400, 400)), now, before, 0.25)
    assert eye[:5] == (106, 12, 16, 12, 2)


@pytest.mark.parametrize("look", [Look(0, 0, entity=404), Look(np.nan, 0), Look(0, 0, zoom=np.inf)])
def test_the_worlds_camera_stands_in_for_a_look_at_nowhere(look):
    assert eyes(look)[0][:2] == (900, 900)


def test_panes_are_left_alone_and_the_main_cameras_shake_is_kept():
    edges = {"left": 0.0, "top": 0.0, "right": 0.5, "bottom": 0.5, "layer": 0, "player": 0}
    shake = {"strength": 9.0, "seconds": 1.0, "hertz": 12.0, "ticks": 1}
    views = view("Camera", [1, 2], 900, 900)
    for entity, kind, fields in ((1, "Shake", shake), (2, "Pane", edges)):
        columns = {f"{kind}.{name}": np.array([value]) for name, value in fields.items()}
        views[kind] = {"id": np.array([entity]), **columns}
    main, pane = eyes(Look(50, 50), views)
    assert pane[:2] == (900, 900) and 0 < np.hypot(main.x - 50, main.y - 50) < 13


def test_lua_and_python_ask_alike(tmp_path):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "game.toml").write_text('name = "g"\nscene = "main"')
    (tmp_path / "scenes/main.lua").write_text("""return {
      init = function() state.hero = world:spawn { Pos = {}, Circle = { radius = 1 } } end,
      render = function()
        ui:look_at(1, 2, { fit = { 30, 40 } })
        ui:look_at(state.hero, { zoom = 2, bounds = { 0, 1, 2, 3 } })
      end }""")
    play, screen = tw.Playtest(tmp_path), tw.Screen((9, 9))
    play.step()
    screen.look_at((1, 2), fit=(30, 40))
    screen.look_at(play.world.first(tw.Circle), 2, bounds=(0, 1, 2, 3))
    assert play.shapes() == screen.shapes


@pytest.mark.parametrize(
    ("options", "said"),
    [({"zoom": 0}, "above 0"), ({"fit": (0, 1)}, "above 0"), ({"bounds": (1, 2)}, "left, top")],
)
def test_a_bad_look_is_explained(options, said):
    with pytest.raises(tw.WorldError, match=said):
        tw.Screen((9, 9)).look_at((0, 0), **options)
