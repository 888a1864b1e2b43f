"""The real window, played with real keys and watched by a guest."""

import signal
import subprocess

import pytest
from hosts.outfit import KEEP
from live import new_lab, until
from PIL import Image
from xvfb import xvfb


class Desk:
    def __init__(self, lab):
        self.lab, self.run = lab, lab.run(KEEP, "desktop", "--frame-rate", 15)

    def x(self, *command):
        done = subprocess.run(
            command, env=self.lab.environment, capture_output=True, text=True, timeout=20
        )
        return done.stdout.strip()

    def keys(self, *words):
        self.x("xdotool", *words)

    def focus(self):
        search = ("xdotool", "search", "--onlyvisible", "--name", "^rooms$")
        self.window = until(lambda: self.x(*search), "the window")
        self.keys("windowfocus", "--sync", self.window)

    def watch(self):
        self.guest = self.run.guest(views={"hero": ["Hero", "Pos", "Velocity"]}, events=["sound"])
        self.guest.follow(self.hero, "the hero")

    def hero(self):
        return {key: each[0] for key, each in self.guest.mirror.views["hero"].items() if len(each)}

    def until_heading(self, x, y):
        def heading():
            velocity = (self.hero().get("Velocity.x"), self.hero().get("Velocity.y"))
            return velocity == (150 * x, 150 * y)

        self.guest.follow(heading, f"the heading {x}, {y}")

    def swings(self):
        return sum(event.data.get("name") == "swing" for event in self.guest.events)

    def picture(self):
        path = self.lab.folder / "window.png"
        self.x("import", "-window", self.window, f"PNG24:{path}")
        return Image.open(path).convert("RGB").resize((640, 360), Image.Resampling.NEAREST)


@pytest.fixture(scope="module")
def shared_desk():
    with xvfb((800, 600)) as display, new_lab() as lab:
        lab.environment["DISPLAY"] = display
        yield Desk(lab)


@pytest.fixture
def desk(shared_desk):
    shared_desk.focus()
    shared_desk.run.act("restart")
    shared_desk.watch()
    return shared_desk


def test_wasd_moves_the_hero(desk):
    for key, x, y in (("d", 1, 0), ("s", 0, 1), ("a", -1, 0), ("w", 0, -1)):
        before = desk.hero()
        desk.keys("keydown", key)
        desk.until_heading(x, y)
        desk.keys("keyup", key)
        desk.until_heading(0, 0)
        moved = [desk.hero()[axis] - before[axis] for axis in ("Pos.x", "Pos.y")]
        assert moved[0] * x + moved[1] * y > 0 == moved[0] * y + moved[1] * x


def test_a_three_millisecond_tap_counts_once(desk):
    for count in (1, 2, 3):
        desk.keys("keydown", "--delay", "0", "space", "sleep", "0.003", "keyup", "space")
        desk.guest.follow(lambda count=count: desk.swings() >= count, "a swing")
        desk.guest.follow_ticks(20)
        assert desk.swings() == count


def test_pause_step_and_restart_keys(desk):
    guest = desk.guest
    guest.follow(lambda: guest.frame.tick > 100, "the banner to go")

    def banner_brightness():
        return sum(desk.picture().crop((40, 100, 70, 110)).resize((1, 1)).getpixel((0, 0)))

    playing = until(banner_brightness, "a picture")
    desk.keys("key", "p")
    guest.follow(lambda: guest.frame.paused, "a pause")
    tick, timeline = guest.frame.tick, guest.frame.timeline
    guest.follow(lambda: banner_brightness() < playing / 2, "the pause banner")
    desk.keys("key", "space", "n")
    guest.follow(lambda: guest.frame.tick > tick, "a step")
    assert desk.run.act("pause").tick == tick + 1
    desk.keys("key", "p")
    guest.follow_ticks(15)
    assert desk.swings() == 0
    desk.keys("key", "r")
    guest.follow(lambda: guest.frame.timeline == timeline + 1, "a restart")
    assert guest.frame.tick < tick


def test_losing_the_focus_lets_go_of_keys(desk):
    desk.keys("keydown", "s")
    desk.until_heading(0, 1)
    root = desk.x("xdotool", "search", "--maxdepth", "0", "--name", "")
    desk.keys("mousemove", "799", "599", "windowfocus", root)
    desk.until_heading(0, 0)
    desk.keys("keyup", "s")


@pytest.mark.parametrize("name", ["render", "input"])
def test_a_death_lets_go_of_keys_and_play_goes_on(desk, name):
    desk.keys("keydown", "s")
    desk.until_heading(0, 1)
    desk.run.signal(name, signal.SIGKILL)
    desk.until_heading(0, 0)
    desk.keys("keyup", "s")
    desk.run.until_restarted(name)
    desk.focus()
    desk.run.act("restart")
    desk.watch()
    desk.keys("keydown", "d")
    desk.until_heading(1, 0)
    desk.keys("keyup", "d")
    desk.guest.follow(lambda: len(desk.picture().getcolors(10**6)) > 20, "a picture")


def test_escape_ends_the_run(desk):
    desk.keys("key", "Escape")
    desk.guest.close()
    assert desk.run.wait().status == 0
    desk.lab.assert_nothing_left()
