"""Settings: assigned in draw functions, kept in a file, and applied to the sound and the window."""

import subprocess
import tomllib
import wave

import numpy as np
import pytest
from xvfb import window_manager, xvfb

import tickwork as tw
from tickwork.messages import protocol
from tickwork.messages.orders import Call

GAME = """
import tickwork as tw

game = tw.Game("knobs", size=(160, 90))

class Options(tw.Settings):
    name: str = "nobody"
    hints: bool = True

class Wish(tw.State):
    name: str = ""
    value: float | bool | str = 0.0

class Set(tw.Order):
    name: str
    value: float | bool | str

@game.order
def wish(order: Set, wish: Wish):
    wish.name, wish.value = order.name, order.value

@game.system
def beep(world: tw.World):
    if world.tick % 10 == 1:
        world.beep(440, gain=0.5)

@game.draw
def menu(screen: tw.Screen, options: Options, wish: Wish):
    if wish.name:
        setattr(options, wish.name, wish.value)
    screen.text(f"{options.name} {options.fullscreen}", (0, 0))
"""
SOUND = 'extends = "offscreen"\nservices.render = false\nservices.input = false'


@pytest.fixture
def file(lab):
    lab.write("knobs.py", GAME)
    path = lab.folder / "config/tickwork/games/knobs/settings.toml"
    path.parent.mkdir(parents=True)
    return path


def read(file):
    return tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}


def assign(guest, name, value):
    guest.send(protocol.Submit([Call("Set", {"name": name, "value": value})]))
    guest.follow_ticks(6)


def samples(path):
    with wave.open(str(path)) as sound:
        return np.abs(np.frombuffer(sound.readframes(sound.getnframes()), "<i2"))


def test_an_edited_file_is_read_and_changed_in_place_and_volume_applies_live(lab, file):
    file.write_bytes(b"\xef\xbb\xbf# mine\r\nEffects-Volume = 0.5\r\nhints = 3\r\nnmae = 'x'\r\n")
    run = lab.run("knobs.py", lab.write("sound.toml", SOUND), "--wav", "a.wav")
    guest = run.guest("hand", "source", drawing=True)
    guest.follow_ticks(15)
    assign(guest, "effects_volume", 0.25)
    assign(guest, "volume", 0.5)
    guest.follow_ticks(30)
    guest.close()
    run.act("stop")
    assert run.wait().status == 0
    assert read(file) == {"Effects-Volume": 0.25, "hints": 3, "nmae": "x", "volume": 0.5}
    assert file.read_text("utf-8-sig").startswith("# mine")
    assert "Options.hints: it cannot be 3" in run.log
    assert "Did you mean 'name'" in run.log
    lab.call(
        "run", "knobs.py", "--profile", "sound.toml", "--no-user", "--ticks", 9, "--wav", "b.wav"
    )
    full, heard = samples(lab.folder / "b.wav").max(), samples(lab.folder / "a.wav")
    assert heard.max() / full == pytest.approx(0.5, abs=0.01)
    assert heard[-16_000:].max() / full == pytest.approx(0.125, abs=0.01)


def test_fullscreen_follows_the_setting_and_the_setting_follows_f11(lab, file):
    def size():
        command = ["xdotool", "search", "--name", "^knobs$", "getwindowgeometry"]
        done = subprocess.run(command, env=lab.environment, capture_output=True, text=True)
        return done.stdout.split()[-1:]

    file.write_text("fullscreen = true")
    profile = 'extends = "desktop"\nservices.audio = false\nservices.input = false'
    with xvfb((480, 360)) as display, window_manager(display):
        lab.environment["DISPLAY"] = display
        run = lab.run("knobs.py", lab.write("quiet.toml", profile), "--frame-rate", 10)
        run.until(lambda: size() == ["480x360"], "fullscreen")
        run.act("toggle_fullscreen")
        run.until(lambda: read(file) == {"fullscreen": False} and size() != ["480x360"])
        assign(run.guest("hand", "source", drawing=True), "fullscreen", True)
        run.until(lambda: read(file) == {"fullscreen": True} and size() == ["480x360"])


def test_a_corrupt_file_is_kept_and_a_new_one_shows_every_setting(lab, file):
    file.write_text("volume = ")
    run = lab.run("knobs.py", "server", "--user", "default")
    guest = run.guest("hand", "source", drawing=True)
    assign(guest, "name", 'A "b"\n')
    run.until(lambda: "name" in file.read_text())
    assert read(file)["name"] == 'A "b"\n'
    assert read(file)["music_volume"] == 1
    assert [copy.read_text() for copy in file.parent.glob("*.kept-*")] == ["volume = "]


def test_a_system_is_refused_them_and_a_wrong_value_raises_where_it_is_assigned(lab, file):
    game = tw.load(lab.folder / "knobs.py")
    world, options = game.world(), game.settings
    options.name = "Ann"
    assert game.screen(world).shapes[0].text == "Ann False"
    for name, value, cause in (
        ("volume", 2, "0 to 1"),
        ("name", 2, "string"),
        ("nam", 2, "'name'"),
    ):
        with pytest.raises(tw.WorldError, match=cause):
            setattr(options, name, value)
    lab.write("knobs.py", GAME + "@game.system\ndef cheat(options: Options): ...")
    with pytest.raises(tw.WorldError, match=r"cheat cannot take Options.*send an order"):
        tw.load(lab.folder / "knobs.py").world().step()


@pytest.mark.parametrize(
    ("base", "hint", "defaults", "cause"),
    [
        ("Profile", tw.Entity | None, {"a": None}, "Kept.a: use numbers"),
        ("Profile", set[str], {"a": set()}, "not set"),
        ("Settings", int, {}, "needs a default"),
        ("Settings", int, {"a": "x"}, "whole number"),
    ],
)
def test_a_class_made_from_data_is_checked_as_the_game_loads(base, hint, defaults, cause):
    game = tw.Game("made")
    game.declare(type("Kept", (getattr(tw, base),), {"__annotations__": {"a": hint}, **defaults}))
    with pytest.raises(tw.WorldError, match=cause):
        game.info()
