"""Time travel in the real window, with real keys."""

import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from live import until
from PIL import Image
from travel.kit import Witness, copy_game, edit, kill_kernel, replayed, status
from xvfb import xvfb


class Desk:
    def __init__(self, lab, game, *flags, **subscription):
        self.lab = lab
        self.run = lab.run(game, "desktop", "--frame-rate", 10, *flags)
        self._search = ("xdotool", "search", "--onlyvisible", "--name", f"^{Path(game).name}$")
        self.window = until(self.windows, "the window")
        self.keys("windowfocus", "--sync", self.window)
        self.witness = Witness(lab, self.run, drawing=True, **subscription)

    def _x(self, *command):
        options = {"capture_output": True, "text": True, "timeout": 20}
        return subprocess.run(command, env=self.lab.environment, **options).stdout.strip()

    def windows(self):
        return self._x(*self._search)

    def keys(self, *words):
        self._x("xdotool", *words)

    @contextmanager
    def holding(self, key):
        self.keys("keydown", key)
        yield
        self.keys("keyup", key)

    def picture(self):
        path = self.lab.folder / "window.png"
        self._x("import", "-window", self.window, f"PNG24:{path}")
        return Image.open(path).convert("RGB").resize((640, 360), Image.Resampling.NEAREST)

    def until_pixel(self, place, color):
        self.witness.follow(lambda: self.picture().getpixel(place) == color, f"{color} at {place}")

    def rewind_to(self, tick):
        witness = self.witness
        with self.holding("BackSpace"):
            witness.follow(lambda: witness.frame.tick <= tick, "the rewind")
        witness.follow(lambda: witness.frame.tick > witness.frame.began + 3, "play to go on")


@pytest.fixture(scope="module")
def display():
    with xvfb((800, 600)) as name:
        yield name


@pytest.fixture
def lab(lab, display):
    lab.environment["DISPLAY"] = display
    return lab


def test_keys_save_load_and_rewind_and_outlast_the_kernel(lab):
    desk = Desk(lab, "rooms", "--record", "a.twrec", views={"player": ["Hero", "Pos"]})
    witness = desk.witness

    def height():
        return witness.mirror.views["player"]["Pos.y"][0]

    def walk():
        start = height()
        with desk.holding("s"):
            witness.follow(lambda: height() > start + 10, "a move")
        witness.follow_ticks(5)

    witness.follow(lambda: witness.frame.tick > 20)
    desk.keys("key", "F5")
    witness.until_text("Saved")
    saved, tick = height(), witness.frame.tick
    walk()
    desk.rewind_to(tick)
    assert height() == saved
    walk()
    desk.keys("key", "F9")
    witness.until_text("Loaded")
    assert height() == saved
    kill_kernel(desk.run)
    witness.follow(lambda: witness.frame.incarnation == 2)
    desk.run.until(lambda: all(row.state == "running" for row in desk.run.rows().values()))
    assert desk.windows() == desk.window
    walk()
    witness.close()
    assert desk.run.act("stop").hash == replayed(lab, "a.twrec")["hash"]


def test_a_fault_is_shown_and_keys_get_out_of_it(lab):
    game = copy_game(lab)
    edit(game / "game.toml", "[axes]", '[host_keys]\nbackspace = "rewind"\n[axes]')
    desk = Desk(lab, game, "--watch")
    witness = desk.witness
    witness.follow(lambda: witness.frame.tick > 40)
    desk.keys("key", "F5")
    witness.until_text("Saved")
    ways_out = (lambda: desk.rewind_to(30), *(lambda k=k: desk.keys("key", k) for k in ("F9", "r")))
    for way_out in ways_out:
        desk.keys("key", "j")
        witness.until_text("the mill is jammed")
        witness.follow(lambda: desk.picture().getpixel((600, 340))[0] > 15, "the panel")
        way_out()
        witness.follow(lambda: "held" not in witness.text, "the hold to end")
        witness.follow_ticks(15)
        assert f"lua {witness.frame.tick}," in witness.text
        assert not status(desk.run).fault


def test_a_death_that_is_undone_is_drawn_again(lab):
    desk = Desk(lab, copy_game(lab))
    desk.witness.follow(lambda: desk.witness.frame.tick > 25)
    desk.run.act("pause")
    desk.witness.follow(lambda: len(desk.picture().getcolors(10**6)) > 2, "a picture")
    desk.until_pixel((100, 100), (0, 0, 0))
    assert not desk.witness.emit("prop", for_tick=10)[0].refused
    desk.until_pixel((100, 100), (255, 0, 0))
