"""A 3D game as real processes."""

import re
import signal
import subprocess

import numpy as np
import pytest
from live import lab  # noqa: F401
from PIL import Image
from xvfb import xvfb

from tickwork.hosts.supervision import plan
from tickwork.ops.live import request

GAME = """
import tickwork as tw

game = tw.Game("lakeside", (128, 72))

@game.start
def build(world: tw.World):
    world.spawn(tw.Transform(y=14, z=-20, pitch=-0.2), tw.Camera3D())
    world.spawn(tw.Terrain(size=128, height=10, cells=32), tw.Sky(day_seconds=600), tw.Fog())
    world.spawn(tw.Transform(y=3), tw.Water())
    world.spawn(tw.Transform(y=10, z=-10, scale=3), tw.Model("tw:box", color="red"))

@game.system
def turn(world: tw.World, places: tw.Columns[tw.Transform], models: tw.Read[tw.Model]):
    places.yaw += 0.01

@game.system
def ask(world: tw.World):
    if world.tick == 30:
        tw.photograph(world, "../first")

@game.draw
def hud(screen: tw.Screen):
    screen.rect((0, 0), (16, 16), "magenta")
"""
MAGENTA = [255, 0, 255]


@pytest.fixture
def game(lab):  # noqa: F811
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "data")
    return lab.write("lakeside.py", GAME)


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def said(run, start):
    """The rest of each of the renderer's lines that starts so."""
    return re.findall(rf"^\[render\] {start} (.*)\n", run.log, re.M)


def photographs(run, count):
    run.until(lambda: len(said(run, "photograph:")) >= count, "a photograph")
    return said(run, "photograph:")


def test_a_killed_renderer_comes_back_to_the_same_view_and_the_same_hash(lab, game):  # noqa: F811
    run = lab.run_paused(game, "offscreen", "--screenshot", "end.png", at=120)
    (asked,) = photographs(run, 1)
    assert asked.endswith("lakeside/photographs/%2e%%2e%%2f%first.png")
    run.act("photograph")
    before = pixels(photographs(run, 2)[1])
    run.signal("render", signal.SIGKILL)
    run.until_restarted("render")
    run.act("photograph")
    after = pixels(photographs(run, 3)[2])
    assert before.std() > 20 and np.abs(after - before).max() <= 1

    def gauges():
        rows = request(run.folder, plan.Act("measure")).meters.rows
        return next((row.gauges for row in rows if row.name == "render"), {})

    assert run.until(gauges)["surfaces draws"] > 0
    run.act("stop")
    assert "hung" not in run.log
    alone = lab.call("run", game, "--profile", "server", "--ticks", 120, "--unpaced", "--json")
    assert run.result["hash"] == alone.result["hash"]
    assert len(photographs(run, 3)) == 3 and "photograph" not in alone.log
    shown = pixels(lab.folder / "end.png")
    assert shown[4, 4].tolist() == MAGENTA != after[4, 4].tolist()
    assert np.abs(shown - after)[16:].max() <= 1


BAR_WATCHER = r"""
from tickwork.services.render.service import Render

class Watcher(Render):
    is_whole = False

    def _show_bar(self, target, progress):
        super()._show_bar(target, progress)
        print(f"bar {progress}\n", end="", flush=True)

    def _is_loading(self, target, moment):
        is_loading = super()._is_loading(target, moment)
        if self._painter.window3d.scene and not is_loading and not self.is_whole:
            self.is_whole = True
            print("whole\n", end="", flush=True)
        return is_loading
"""


def test_a_window_shows_a_bar_until_the_world_is_whole_and_f12_photographs(lab, game):  # noqa: F811
    lab.write("watcher.py", BAR_WATCHER)
    profile = lab.write(
        "watched.toml",
        'extends = "desktop"\n[services]\naudio = false\nrender.handler = "watcher.py:Watcher"\n',
    )
    with xvfb((320, 200)) as display:
        lab.environment["DISPLAY"] = display
        run = lab.run(game, profile)
        photographs(run, 1)
        run.until_logged("[render] whole")
        keys = ["xdotool", "search", "--name", "lakeside", "windowfocus", "--sync", "key", "F12"]
        subprocess.run(keys, env=lab.environment, check=True)
        assert pixels(photographs(run, 2)[1]).shape == (144, 256, 3)
        run.act("stop")
        assert run.wait().status == 0
    shares = [float(share) for share in said(run, "bar")]
    assert run.log.rindex("[render] bar") < run.log.index("[render] whole")
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] < 1
