"""The manual's programs, and what games pay and get when they run."""

import re
import subprocess
import sys

import pytest
from manual.pages import snippets

import tickwork as tw

HUNT = snippets("paths", "python")[0]


@pytest.fixture
def hunt(tmp_path):
    (tmp_path / "hunt.py").write_text(HUNT)
    return tmp_path / "hunt.py"


def test_the_hunters_arrive_and_keep_apart(hunt):
    world = tw.load(hunt).world()
    for _ in range(600):
        world.step()
    assert len(tw.near.entities(world, (260, 20), 50, tw.Circle)) == 30
    assert tw.near.nearest(world.query(tw.Pos, tw.Circle)[0])[1].mean() > 2


@pytest.mark.parametrize(
    ("helper", "loaded"),
    [
        ("import tickwork as engine\ndef ask(grid): return engine.Paths(grid)", ["paths"]),
        ("from tickwork import (\n    Pos,\n    near,\n)", ["near"]),
        ("import tickwork as tw\ndef ask(camera): return camera.near, 'Paths'", []),
    ],
)
def test_only_what_a_game_names_is_loaded_and_before_its_first_tick(tmp_path, helper, loaded):
    (tmp_path / "helper.py").write_text(helper)
    (tmp_path / "game.py").write_text("import helper, tickwork\ngame = tickwork.Game('named')")
    program = "import sys, tickwork as tw; tw.load(sys.argv[1]).world(); print(*sys.modules)"
    modules = subprocess.check_output(
        [sys.executable, "-c", program, tmp_path / "game.py"], text=True
    )
    assert re.findall(r"systems\.(\w+)\.entries", modules) == loaded
    assert ("numba" in modules.split()) == bool(loaded)
