"""`ui:buffer`, `ui:dispatch`, `ui:points` and `ui:pixels`."""

import re

import pytest
from compute.viewer import SOURCE, Viewer
from manual.pages import snippets
from render.kit import BLUE, GREEN, RED, WHITE, where

import tickwork as tw
from tickwork.messages.errors import TickworkError

SCENE = """\
local put, push = kernel.load("dots", "put"), kernel.load("dots", "push")
local copy = kernel.load("dots", "copy")
local main = {}
function main.init() state.shared = buffer.create({30, 30}) end
function main.render() local pos = ui:buffer("pos", 2)
%s
end
function main.update() %s end
return main
"""


def folder(path, scene):
    for name in ("scenes", "kernels"):
        (path / name).mkdir(exist_ok=True)
    (path / "game.toml").write_text('name = "g"\nscene = "main"\nsize = [64, 48]')
    (path / "kernels/dots.cu").write_text(SOURCE)
    (path / "scenes/main.lua").write_text(scene)
    return path


def test_a_script_steps_and_draws_buffers_of_every_kind(tmp_path):
    render = """
    ui:dispatch(put, {grid = 1, block = 1, once = true}, pos, {x = 5, y = 10})
    ui:dispatch(push, 1, 1, pos, 1)
    ui:points(pos, {color = "red", shape = "square"})
    local copied = ui:buffer("copied", 2)
    ui:dispatch(copy, 1, 2, copied, state.shared)
    ui:points(copied, {size = {4}, colors = {0x00ff00ff}, shape = "square"})
    ui:points(state.shared, {colors = {0, 0, 1}, shape = "square"})
    ui:clip(0, 40, 52, 8, function()
      ui:points({{50}, {44}}, {size = 8, shape = "square", velocities = {0, 0}, angle = 0})
    end)
    ui:pixels({255, 255, 0}, 1, 1, 64, 0, {size = {3, 2}, anchor = "top_right"})
    """
    update = "if world:tick() == 3 then buffer.upload(state.shared, {20, 30}) end"
    viewer = Viewer(folder(tmp_path, SCENE % (render, update)))
    pixels = viewer.play(2)
    assert (where(pixels, RED), where(pixels, GREEN)) == ((6, 9, 8, 11), (28, 28, 32, 32))
    assert (where(pixels, WHITE), where(pixels, 0xFFFF00FF)) == ((46, 40, 52, 48), (61, 0, 64, 2))
    pixels = viewer.play(3)
    assert (where(pixels, RED), where(pixels, BLUE)) == ((9, 9, 11, 11), (19, 29, 21, 31))


@pytest.mark.parametrize(
    ("render", "message"),
    [
        ("ui:dispatch(push, 1, 1, state.shared, 1)", "writes 'pos', and was given a buffer of the"),
        ("ui:dispatch(push, {}, 'Pos.x', 1)", "writes 'pos', and was given a column"),
        ("ui:dispatch(push, {threads = 1, delay = 2}, pos, 1)", "no option of ui:dispatch"),
        ("ui:dispatch(push, 1, 1, pos)", "needs an argument for 'by'"),
        ("ui:dispatch('dots', 1, 1)", "the kernel must be"),
        ("ui.points(pos)", "call it with a colon"),
        ("ui:buffer('b', 4, 'float64')", "cannot hold float64"),
        ("ui:buffer('b', -1)", "from 1 to 33,554,432"),
        ("ui:points(pos, {sise = 2})", "Did you mean 'size'"),
        ("ui:points({{1, 2}, {3, 4}, {5, 6}})", "not a list of points"),
        ("ui:points({{x = 1, y = 2}, {x = 1, y = 2}})", "not a list of points"),
        ("ui:points(pos, {size = {1, 2}})", "one for each of the 1 points"),
        ("ui:points(pos, {image = 'nothing'})", "no image named 'nothing'"),
        ("ui:pixels(pos, 3, 3)", "the colours of 9 pixels"),
        ("local x = pos[1]", "cannot be read"),
        ("buffer.download(pos)", "what buffer.create gave"),
    ],
)
def test_a_mistake_raises_at_the_scripts_line(tmp_path, render, message):
    test = tw.Playtest(folder(tmp_path, SCENE % (render, "")))
    test.step()
    with pytest.raises(TickworkError, match=rf"(?s)main\.lua:6: .*{re.escape(message)}"):
        test.shapes()


def test_a_tick_cannot_use_the_gpu(tmp_path):
    with pytest.raises(TickworkError, match=r"main\.lua:8: `ui` is only for render"):
        tw.Playtest(folder(tmp_path, SCENE % ("", "ui:buffer('pos', 2)"))).step(2)


def test_the_manuals_plasma_fills_the_picture_and_moves(tmp_path):
    viewer = Viewer(folder(tmp_path, snippets("gpu-kernels", "lua")[0]))
    first, later = viewer.play(1).astype(int), viewer.play(10)
    assert first.sum(axis=2).min() > 200 and first.std() > 50 and abs(first - later).mean() > 5
