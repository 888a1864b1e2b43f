"""Kernels on the GPU in real runs."""

import signal

import numpy as np
import pytest
from live import new_lab
from manual.pages import snippets
from PIL import Image
from render.kit import GREEN, RED, where

from tickwork.messages.drawing import Blob
from tickwork.messages.protocol import Frame

GAME = """
import tickwork as tw

game = tw.Game("g", size=(64, 48))
paint = tw.Kernel.load("paint")


@game.draw
def draw(screen: tw.Screen, world: tw.World):
    image = screen.buffer("image", 1, "uint32")
    screen.dispatch(paint, image, world.tick, grid=1, block=1)
    screen.pixels(image, (1, 1), size=(10, 10))
    screen.points([30, 30], 2, "red", shape="square")
"""
PAINT = "__global__ void paint(unsigned* image, int tick) { image[0] = %su; }"


@pytest.fixture
def lab():
    with new_lab() as made:
        made.write("drawn.toml", 'extends = "offscreen"\nservices.compute = false')
        yield made


def shown(lab):
    return np.asarray(Image.open(lab.folder / "s.png"))[..., :3]


def test_the_manuals_game_draws_its_dust_and_has_one_hash(lab):
    lab.write("swirl.py", snippets("gpu-kernels", "python")[0])
    flags = "swirl.py", "--ticks", 20, "--seed", 1, "--unpaced", "--json"
    drawn = lab.call("run", *flags, "--profile", "offscreen", "--screenshot", "s.png")
    assert drawn.result == lab.call("run", *flags, "--profile", "server").result
    assert drawn.log == ""
    red = shown(lab)[..., 0]
    assert red[100:260, 240:400].mean() > red[:, :50].max() + 30


@pytest.mark.parametrize("killed", [False, True])
def test_it_follows_an_edited_file_and_comes_back_after_a_kill(lab, killed):
    (lab.folder / "g/kernels").mkdir(parents=True)
    lab.write("g/game.py", GAME)
    lab.write("g/kernels/paint.cu", PAINT % 0xFF)
    run = lab.run("g/game.py", "drawn.toml", "--watch", "--screenshot", "s.png")
    guest = run.guest(drawing=True)
    drawings = filter(None, (guest.expect(Frame).drawing for _ in range(100)))
    first, last = ([s.data for s in next(drawings) if type(s) is Blob] for _ in range(2))
    assert b"paint" in first[0] and last == [None, None]
    guest.close()
    lab.write("g/kernels/paint.cu", PAINT % GREEN)
    run.until_logged("Reloaded")
    if killed:
        run.signal("render", signal.SIGKILL)
    run.until_restarted("render", restarts=int(killed))
    run.act("stop")
    assert run.wait().status == 0
    assert (where(shown(lab), GREEN), where(shown(lab), RED)) == ((0, 0, 10, 10), (29, 29, 31, 31))


def test_a_mistake_is_told_with_the_games_line(lab):
    (lab.folder / "kernels").mkdir()
    lab.write("game.py", GAME.replace("image, world.tick", "image"))
    lab.write("kernels/paint.cu", PAINT % 0)
    run = lab.call("run", "game.py", "--profile", "drawn.toml", "--ticks", 5)
    assert run.status == 1 and 'game.py", line 11' in run.log and "for 'tick'" in run.log
