"""A whole run under a window manager: fullscreen, minimising, the meters, and deaths among them."""

import json
import signal
import subprocess

import pytest
from live import new_lab
from xvfb import window_manager, xvfb

from tickwork.hosts.supervision import plan
from tickwork.messages.protocol import Fault
from tickwork.ops.live import request

GAME = """
import tickwork as tw

game = tw.Game("wide", size=(160, 90))

@game.start
def start(world):
    world.spawn(tw.Pos(80, 45), tw.Box(9, 9))
"""
PROFILE = 'extends = "desktop"\nservices.audio = false\nservices.input.options.gamepads = false'


class Desk:
    def __init__(self, lab):
        self.lab = lab
        game, profile = lab.write("wide.py", GAME), lab.write("quiet.toml", PROFILE)
        self.run = lab.run(game, profile, "--frame-rate", 20)

    def x(self, *words):
        """Does that to the window."""
        command = ["xdotool", "search", "--name", "^wide$", *words]
        done = subprocess.run(command, env=self.lab.environment, capture_output=True, timeout=20)
        return done.stdout.decode()

    def box(self):
        return self.x("getwindowgeometry").partition("\n")[2].split()[1::4]

    def press(self, key):
        self.x("windowactivate", "--sync", "key", "--window", "0", key)

    def status(self):
        return request(self.run.folder, plan.ListProcesses())


@pytest.fixture(scope="module")
def desk():
    with xvfb((480, 360)) as display, window_manager(display), new_lab() as lab:
        lab.environment["DISPLAY"] = display
        yield Desk(lab)


def test_a_restarted_renderer_is_fullscreen_again_and_finds_its_way_back(desk):
    run = desk.run
    desk.x("windowsize", "--sync", "200", "150", "windowmove", "--sync", "30", "40")
    windowed = desk.box()
    desk.press("F11")
    run.until(lambda: desk.box() == ["0,0", "480x360"], "fullscreen")
    run.act("step", 10)  # by when the kernel has heard
    run.signal("render", signal.SIGKILL)
    run.until_restarted("render")
    run.until(lambda: desk.box() == ["0,0", "480x360"], "fullscreen again")
    desk.press("F11")
    run.until(lambda: desk.box() == windowed, "the old place")
    run.act("resume")


def test_minimising_pauses_until_a_guest_comes_or_the_renderer_dies(desk):
    run = desk.run
    desk.x("windowminimize")
    tick = run.until(lambda: (status := desk.status()).hidden and status, "a pause").tick
    assert "waiting for its hidden window" in desk.lab.call("ps").output
    assert desk.status().tick == tick

    guest = run.guest(drawing=True)
    guest.follow_ticks(3)
    guest.send(Fault("it has seen enough"))
    run.until(lambda: desk.status().hidden, "the guest to leave")

    restarts = run.rows()["render"].restarts
    run.signal("render", signal.SIGKILL)
    run.until(lambda: not desk.status().hidden, "the pause to end")
    run.until_restarted("render", restarts + 1)
    assert not desk.status().paused


def test_f3_and_top_show_every_process(desk):
    run, guest = desk.run, desk.run.guest(drawing=True)
    desk.press("F3")
    guest.follow(lambda: "draws" in str(guest.frame.drawing), "the meters")
    guest.close()
    report = json.loads(desk.lab.call("top", "--json").output)
    rows = {row["name"]: row for row in report["rows"]}
    assert report["entities"] == 1
    assert rows["render"]["restarts"] == run.rows()["render"].restarts
    assert all(rows[name]["worst_ms"] > 0 for name in ("kernel", "render"))
    assert rows["input"]["per_second"] is not None  # it answers, though it may have been idle


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--frame-rate", 1001), "from 1 to 1000"),
        (("--fullscreen", "--profile", "server"), "--fullscreen needs the render service"),
    ],
)
def test_flags_that_cannot_be_met(lab, flags, said):
    done = lab.call("run", "rooms", *flags)
    assert done.status == 2 and said in done.log
