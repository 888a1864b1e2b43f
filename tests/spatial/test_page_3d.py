"""The programs of docs/3d.md, pinned labels, and what a 2D game is spared."""

import re
import subprocess
import sys

import numpy as np
import pytest
from manual.pages import snippets, text_of
from msgspec.structs import asdict
from scatter.test_page import in_lua, written
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.messages.drawing import Graphics
from tickwork.messages.errors import TickworkError
from tickwork.messages.quality import PRESETS

PAGE = text_of("3d")
PYTHON, LUA = (snippets("3d", each) for each in ("python", "lua"))
CRATE, QUALITY, LABELS = range(3)


def lua_with(more):
    return LUA[CRATE].replace("return main", f"{more}\nreturn main")


def both(folder, part):
    """The first program with one more part, in each language."""
    python = written(folder / "python", {"main.py": PYTHON[CRATE] + PYTHON[part]})
    plays = [tw.Playtest(each) for each in (python, in_lua(folder / "lua", lua_with(LUA[part])))]
    for play in plays:
        play.step(30)
    return plays


def test_both_languages_turn_the_crate_and_ask_for_the_same_quality(tmp_path):
    for play in both(tmp_path, QUALITY):
        ((place, _),) = play.world.each(tw.Transform, tw.Outline)
        assert place.yaw == pytest.approx(0.5, abs=0.04)
        assert play.shapes() == [Graphics(0, 0, "medium", {"scale": 0.75, "bloom": False})]


def test_both_languages_pin_the_same_labels(tmp_path):
    for play in both(tmp_path, LABELS):
        ((crate, _),) = play.world.each(tw.Entity, tw.Outline)
        pins = [(each.setting.entity, each.setting.point) for each in play.shapes()]
        assert pins == [(crate.id, (0, 1, 0)), (None, (2, 0, 0))]


def test_a_script_asks_for_photographs(tmp_path):
    play = tw.Playtest(in_lua(tmp_path, lua_with('function main.update() photograph("a") end')))
    play.step(3)
    assert play.events("tw:photograph")[0] == {"name": "a"}


def test_a_script_s_wrong_quality_says_what_is_allowed(tmp_path):
    script = lua_with('function main.render() ui:quality("low", { scale = 9 }) end')
    with pytest.raises(TickworkError, match=r"scale is a number from 0\.25 to 2"):
        play = tw.Playtest(in_lua(tmp_path, script))
        play.step(3)
        play.shapes()


def test_the_table_of_quality_has_the_presets():
    for name in asdict(PRESETS["low"]):
        values = (getattr(preset, name) for preset in PRESETS.values())
        cells = " | ".join(str(each).lower().removesuffix(".0") for each in values)
        assert re.search(rf"^\| `{name}` \|[^|]+\| {re.escape(cells)} \|", PAGE, re.M), name


def middle_of(pixels, color):
    rows, columns = np.nonzero((pixels == color).all(axis=2))
    return (columns.mean() + 0.5, rows.mean() + 0.5, len(rows)) if len(rows) else None


def test_labels_lie_where_their_points_are_seen_and_keep_their_size():
    game = tw.Game("labels", (96, 64))

    @game.draw
    def labels(screen: tw.Screen):
        for target, height, color in (box, 1, "magenta"), ((2, 0, 0), 0, "cyan"), (bare, 0, "red"):
            with screen.pinned(target, height):
                screen.rect((-2, -2), (4, 4), color)

    with Shoot(game=game) as shoot:
        box = shoot.world.spawn(tw.Transform(), tw.Model("tw:box"))
        bare = shoot.world.spawn(tw.Transform(y=-1))
        # With this lens, a metre at `away` metres is 32 / away pixels.
        for away, box[tw.Transform].x in (4, 0), (8, -1):
            shoot.look((0, 0, -away), (0, 0, 0), fov=np.pi / 2)
            pixels, metre = shoot.picture(), 32 / away
            above = 48 - metre * box[tw.Transform].x, 32 - metre, 16
            assert middle_of(pixels, (255, 0, 255)) == above
            assert middle_of(pixels, (0, 255, 255)) == (48 - 2 * metre, 32, 16)
            assert not middle_of(pixels, (255, 0, 0))
        shoot.look((0, 0, -4), (0, 0, -9))
        pixels = shoot.picture()
        assert not middle_of(pixels, (255, 0, 255)) and not middle_of(pixels, (0, 255, 255))


def test_drawing_a_2d_game_loads_none_of_the_3d_renderer(tmp_path):
    code = (
        "import sys, tickwork as tw, tickwork.services.render.service\n"
        "tw.Playtest('pong').screenshot(sys.argv[1])\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.png"], text=True)
    assert "render.window3d" in loaded and "render.spatial" not in loaded
