"""The turn host in real processes."""

import json
import signal
import subprocess
from pathlib import Path

import pytest
from live import until
from PIL import Image
from rulebook.waiting import Player, waits_at
from xvfb import xvfb

from tickwork.messages import orders

CORRIDOR = Path(__file__).with_name("corridor.py")
STRIDE = orders.Call("Stride", {})
APART = 'extends = "server"\n[kernel]\nplacement = "process"\n'


def test_it_waits_wherever_it_comes_from_and_records_no_idle_tick(lab):
    profile = lab.write("apart.toml", APART)
    run = lab.run(CORRIDOR, profile, "--record", "walk.twrec")
    waits_at(run, 1)
    run.act("save")
    player = Player(run)
    player.sees("at 0")
    for x in range(402):
        player.give(orders.MovePointer(0, x / 4, 50))
    player.sees("over")
    assert player.guest.frame.tick == 1

    player.give(STRIDE)
    player.sees("step")
    player.sees(but="step")
    waits_at(run, 6)
    assert "tick 6, waiting for an order" in lab.call("ps").output
    run.act("rewind", 3)
    waits_at(run, 6)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    waits_at(run, 6)
    run.act("load")
    waits_at(run, 1)
    assert run.act("step").tick == 2
    run.act("stop")
    replayed = lab.call("replay", "walk.twrec", "--profile", "server", "--unpaced", "--json").result
    assert (replayed["verified"], replayed["hash"]) == (7, run.result["hash"])


def test_an_edit_takes_one_tick(lab):
    game = lab.write("main.py", CORRIDOR.read_text())
    run = lab.run(game, "server", "--watch")
    waits_at(run, 1)
    lab.write("main.py", CORRIDOR.read_text().replace('"away"', '"off"'))
    waits_at(run, 2)
    run.act("stop")
    assert run.result["tick"] == 2


@pytest.mark.parametrize(
    "flags, tick, words",
    [
        (("--ticks", 500), 1, "nobody can give one"),
        (("--unpaced", "--autopilot"), 20, "the autopilot has none to give"),
    ],
)
def test_a_run_that_waits_for_nobody_says_so_and_ends(lab, flags, tick, words):
    run = lab.call("run", CORRIDOR, "--profile", "server", "--json", *flags)
    assert (run.status, run.result["tick"], run.result["waiting"]) == (0, tick, True)
    assert words in run.log


SOURCE = """
def await_file(name):
    import os, time

    while not os.path.exists(name):
        time.sleep(0.01)


@game.source
def remote():
    await_file("order")
    yield Stride(3)
    await_file("return")
"""


def test_a_run_waits_for_a_source_until_that_has_returned(lab):
    game = lab.write("main.py", CORRIDOR.read_text() + SOURCE)
    run = lab.start("run", game, "--profile", "server", "--unpaced", "--json")
    for tick, name in ((1, "order"), (6, "return")):
        waits_at(run, tick)
        lab.write(name, "")
    assert (run.result["tick"], run.result["waiting"]) == (6, True)
    assert run.log.count("The run ends") == 1


def test_an_edit_that_ends_the_wait_sets_the_world_going(lab):
    game = lab.write("main.py", CORRIDOR.read_text())
    run = lab.run(game, "server", "--watch")
    waits_at(run, 1)
    condition = (
        "def heros_turn(hall: Hall, world: tw.World) -> bool:\n    return world.tick >= 9  #"
    )
    old = "def heros_turn(hall: Hall) -> bool:\n    return"
    lab.write("main.py", CORRIDOR.read_text().replace(old, condition))
    waits_at(run, 9)
    assert json.loads(lab.call("ps", "--json").output)[0]["waiting"]


def test_a_window_follows_the_pointer_with_no_tick_and_a_key_takes_a_turn(lab):
    def x(*command):
        done = subprocess.run(command, env=lab.environment, capture_output=True, timeout=20)
        return done.stdout.decode().strip()

    def right_half():
        x("import", "-window", window, f"PNG24:{lab.folder / 'window.png'}")
        picture = Image.open(lab.folder / "window.png").convert("RGB")
        return picture.getpixel((picture.width * 3 // 4, picture.height // 2)), picture.width

    with xvfb((800, 600)) as display:
        lab.environment["DISPLAY"] = display
        run = lab.run(CORRIDOR, "desktop")
        window = until(lambda: x("xdotool", "search", "--onlyvisible", "--name", "^corridor$"))
        x("xdotool", "windowfocus", "--sync", window)
        for share, color in ((0.2, (0, 0, 255)), (0.8, (0, 255, 0))):
            x("xdotool", "mousemove", "--window", window, str(int(right_half()[1] * share)), "90")
            until(lambda color=color: right_half()[0] == color, "the hover")
        waits_at(run, 1)
        x("xdotool", "keydown", "Right")
        waits_at(run, 7)
        x("xdotool", "keyup", "Right")
        waits_at(run, 8)
        run.act("stop")


def test_synctest_takes_its_ticks_past_the_last_order(lab):
    assert lab.call("synctest", CORRIDOR, "--ticks", 40, "--json").result["tick"] == 40
