"""The example in docs/frontend takes the renderer's place in a live run."""

import hashlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import termios
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from foreign.terminal_screen import Screen
from manual.elsewhere import documented, runs
from PIL import Image

EXAMPLE = Path(__file__).parents[2] / "docs/frontend"
WITHOUT_PACKAGES = shutil.ignore_patterns("node_modules")
QUIETLY = ("--no-audit", "--no-fund", "--no-update-notifier")
RENDERER = "tickwork.services.render.service:Render"
OFFSCREEN = ("offscreen", "--frame-rate", 1)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
# Through its camera, and on a terminal of 80 by 20 cells, a unit of the world is a pixel.
FIELD = """
import tickwork as tw

game = tw.Game("field", size=(160, 80))
game.axis("move", keys=[("left", "right")])


@game.start
def start(world: tw.World) -> None:
    world.spawn(tw.Pos(1000, 500), tw.Camera(zoom=2))
    world.spawn(tw.Pos(970, 500), tw.Box(4, 2, color=(255, 0, 0)))
    world.spawn(tw.Pos(1020, 510), tw.Sprite("tile", scale=2))
    world.spawn(tw.Pos(1000, 490), tw.Circle(2, color=(0, 0, 255)))


@game.system
def move(world: tw.World) -> None:
    for _, pos in world.each(tw.Box, tw.Pos):
        pos.x = 970 + world.tick % 37
    for _, pos in world.each(tw.Circle, tw.Pos):
        if world.input[0].axis("move") > 0:
            pos.x = 1030


@game.draw
def hud(screen: tw.Screen, world: tw.World) -> None:
    screen.text(f"tick {world.tick}\\x1b[2J", (0, 0))
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """A copy of it, with packages from a cache outside the checkout."""
    version = subprocess.check_output(["node", "--version"])
    key = hashlib.sha256(version + (EXAMPLE / "package.json").read_bytes()).hexdigest()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tickwork-tests"
    installed = cache / f"node-{key}"
    if not installed.exists():
        cache.mkdir(parents=True, exist_ok=True)
        fresh = Path(tempfile.mkdtemp(dir=cache))
        for name in ("package.json", ".npmrc"):
            shutil.copy(EXAMPLE / name, fresh)
        subprocess.run(["npm", "install", *QUIETLY], cwd=fresh, check=True)
        try:
            fresh.rename(installed)
        except OSError:  # Another worker was first.
            shutil.rmtree(fresh)
    copy = tmp_path_factory.mktemp("front") / "it's here"
    shutil.copytree(EXAMPLE, copy, ignore=WITHOUT_PACKAGES)
    (copy / "node_modules").symlink_to(installed / "node_modules")
    return copy


@pytest.fixture
def screen():
    with closing(Screen(80, 20)) as opened:
        yield opened


@pytest.fixture
def field(lab):
    (lab.folder / "field/images").mkdir(parents=True)
    Image.new("RGB", (3, 2), GREEN).save(lab.folder / "field/images/tile.png")
    return lab.write("field/field.py", FIELD)


def swap_in(lab, example, terminal):
    return lab.call("swap", "render", shlex.join(["node", str(example / "main.js"), terminal]))


def area(x, y, width, height):
    """The pixels of a rectangle about a point of the world."""
    left, top = int(x) - 960 - width // 2, int(y) - 480 - height // 2
    return {(left + i, top + j) for i in range(width) for j in range(height)}


def until_true_to_the_world(run, screen, tick):
    with closing(run.guest(views={"box": ["Box", "Pos"]})) as guest:
        guest.follow(lambda: guest.frame.tick == tick)
        box = area(*(guest.mirror.views["box"][key][0] for key in ("Pos.x", "Pos.y")), 4, 2)
    run.until(lambda: screen.pixels(*RED) == box, f"the box of tick {tick}")
    run.until(lambda: screen.pixels(*GREEN) == area(1020, 510, 6, 4), "the sprite")
    run.until(lambda: f"tick {tick}?[2J" in screen.text, "the HUD, with no escape in it")


def test_it_shows_the_world_through_every_upset_and_changes_nothing(lab, example, screen, field):
    run = lab.run(field, *OFFSCREEN)
    tick = run.act("pause").tick
    refused = swap_in(lab, example, "/dev/null")
    assert refused.status != 0
    run.until_logged("/dev/null cannot be opened as a terminal")
    assert swap_in(lab, example, screen.path).status == 0
    pid = run.rows()["render"].pid
    until_true_to_the_world(run, screen, tick)
    until_true_to_the_world(run, screen, run.act("step", 50).tick)
    until_true_to_the_world(run, screen, run.act("rewind", 20).tick)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    until_true_to_the_world(run, screen, run.act("step", 5).tick)
    assert run.rows()["render"].pid == pid
    assert lab.call("swap", "render", RENDERER).status == 0
    assert run.rows()["render"].placement == "process"
    end = run.act("step", 10)
    flags = ("--profile", "server", "--ticks", end.tick, "--unpaced", "--json")
    assert lab.call("run", field, *flags).result["hash"] == end.hash
    assert "refused" not in run.log


@runs("cd docs/frontend", "npm *", "node *")
def test_play_takes_keys_and_gives_the_terminal_and_the_renderer_back(lab, screen, field):
    checkout = lab.folder / "it's here"
    shutil.copytree(EXAMPLE, checkout / "docs/frontend", ignore=WITHOUT_PACKAGES)
    folder = checkout / documented("cd docs/frontend")[1]
    subprocess.run([*documented("npm *"), *QUIETLY, "--prefer-offline"], cwd=folder, check=True)
    run = lab.run(field, *OFFSCREEN)
    modes = termios.tcgetattr(screen.fd)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    play = subprocess.Popen(
        documented("node *"),
        cwd=folder,
        stdin=screen.fd,
        stdout=screen.fd,
        env={**lab.environment, "PATH": path},
    )
    before, after = (area(x, 490, 4, 2) | area(x, 490, 2, 4) for x in (1000, 1030))
    run.until(lambda: screen.pixels(*BLUE) == before, "the circle")

    def moved():
        screen.type(b"\x1b[C")
        return screen.pixels(*BLUE) == after

    run.until(moved, "the right arrow to move it")
    play.send_signal(signal.SIGINT)
    assert play.wait(60) == 0
    assert run.rows()["render"].placement == "process"
    assert termios.tcgetattr(screen.fd) == modes


def test_its_screenshot_of_rooms_is_near_to_the_renderers(lab, example, screen):
    """That takes the viewer's camera, styles, sorting by y, and a scatter with harvests."""
    command = shlex.join(["node", str(example / "main.js"), screen.path])
    lab.write(
        "node.toml", f'extends = "offscreen"\nservices.render.command = {json.dumps(command)}'
    )
    pictures = []
    for profile in ("offscreen", "node.toml"):
        flags = ("--autopilot", "--unpaced", "--ticks", 270, "--screenshot", "shot.png")
        run = lab.call("run", "rooms", "--profile", profile, "--frame-rate", 1, *flags)
        assert run.status == 0
        pictures.append(np.asarray(Image.open(lab.folder / "shot.png").convert("RGB"), int))
    # The HUD's text is only on the terminal. Shaders, shading and particles are left out.
    ours, its = (picture[40:] for picture in pictures)
    far = (np.abs(ours - its).max(axis=2) > 64).sum()
    assert far < 200
    run.until(lambda: "of 15 herbs" in screen.text, "the HUD")
