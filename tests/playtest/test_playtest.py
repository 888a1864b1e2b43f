import os
import re
import subprocess
import sys
import traceback

import pytest
from hosts.outfit import KEEP
from manual.pages import snippets
from PIL import Image

import tickwork as tw

game = tw.Game("kiosk", size=(160, 90), players=2, background="#102030")
game.axis("move", keys=[("a", "d"), ("left", "right")])
game.button("buy", keys=("space", "mouse_left"))
game.pointer()


class Till(tw.State):
    coins: int = 2
    walked: list[float] = [0.0, 0.0]
    presses: int = 0
    at: tuple[float, float] = (0.0, 0.0)
    turned: float = 0.0
    name: str = ""
    breaks_in: str = ""
    menu_is_open: bool = False


class Pay(tw.Order):
    price: int


class Paid(tw.Event):
    price: int
    player: int


class OwnError(Exception):
    pass


def fail_if(till, place):
    if till.breaks_in == place:
        raise OwnError(place) from KeyError("the cause")


@game.order
def pay(world, order: Pay, till: Till, player: int):
    fail_if(till, "handler")
    if order.price > till.coins:
        raise tw.Refusal("too dear")
    till.coins -= order.price
    world.emit(Paid(order.price, player))
    world.beep(440)
    world.play("bell")
    return world.spawn(tw.Pos(80, 60), tw.Box(20, 20, "red"))


@game.system
def serve(world, till: Till):
    fail_if(till, "system")
    for player, controls in enumerate(world.input):
        till.walked[player] += controls.axis("move")
    controls = world.input[0]
    if controls.pressed("buy"):
        till.presses, till.at = till.presses + 1, (controls.pointer.x, controls.pointer.y)
    till.turned += controls.pointer.wheel_y
    till.name = controls.edit(till.name)
    if controls.typed_key("enter"):
        tw.controls.stop_typing(world)


@game.draw
def hud(screen, till: Till):
    fail_if(till, "draw")
    screen.text(f"{till.coins} for {screen.player}", (0, 0))


@game.autopilot
def stroll(till: Till):
    fail_if(till, "autopilot")
    return {"move": 0.5}


@pytest.fixture
def play():
    return tw.Playtest(game)


def test_controls_by_name_and_by_key(play):
    play.hold("move", -0.5, player=1)
    play.hold("d")
    play.step(4)
    play.hold("a")
    play.step(seconds=0.1)
    assert (play.tick, play[Till].walked) == (10, [4, -5])
    play.release()
    play.step(5)
    play.press("right", ticks=3)
    play.step(5)
    assert play[Till].walked == [4, -2]
    for name in ("buy", "buy", "space", "space"):
        play.press(name)
    play.step()
    assert play[Till].presses == 4 and not play.world.input[0].held("buy")


def test_the_pointer_and_typing(play):
    play.click(12, 34)
    play.scroll(2)
    assert (play[Till].at, play[Till].turned) == ((12, 34), 2)
    tw.controls.start_typing(play.world)
    with pytest.raises(tw.WorldError, match="'more' cannot be typed"):
        play.type("Zoëe\b\nmore")
    assert play[Till].name == "Zoë"


def test_orders_events_sounds_and_texts(play):
    made = play.give(Pay(1), player=1).entity
    assert play.world.entity(made)[tw.Pos].x == 80
    assert play.give(Pay(5)).refused == "too dear"
    assert not play.give(tw.orders.Emit("note", {"n": 1})).refused
    play.step(2000)
    assert play.events(Paid) == [Paid(1, 1)] and play.events("note") == [{"n": 1}]
    assert play.sounds() == [440, "bell"] and play.sounds(after=1) == []
    assert play.texts(player=1) == ["1 for 1"]


def test_until_counts_its_ticks_or_says_where_the_game_got_to(play):
    play.autopilot = True
    assert play.until(lambda: play[Till].walked[0] >= 5) == 10
    assert play.until(lambda: True) == 0
    with pytest.raises(AssertionError, match=r"false after 1 s.\n.* tick 70\n  Till\(coins=2"):
        play.until(lambda: play[Till].coins > 2, seconds=1)


@pytest.mark.parametrize("place", ["system", "handler", "draw", "autopilot"])
def test_the_games_exception_is_itself_and_a_load_carries_on(play, place):
    saved = play.save()
    play[Till].breaks_in, play.autopilot = place, True
    with pytest.raises(OwnError) as caught:
        play.give(Pay(1))
        play.texts()
    assert type(caught.value.__cause__) is KeyError
    frames = traceback.extract_tb(caught.tb)
    assert [frame.name for frame in frames if frame.filename != __file__] in (
        ["guarded"],
        ["guarded", "guarded"],
    )
    play.load(saved)
    play.step()
    assert play.tick == 1


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (lambda play: play.press("spcae"), "Did you mean 'space'"),
        (lambda play: play.press("f5"), "acts on a run"),
        (lambda play: play.hold("buy", 0.5), "takes 0 or 1"),
        (lambda play: play.hold("move", player=2), "no player 2"),
        (lambda play: play.step(0.5), "Try seconds=0.5"),
        (lambda play: play.step(seconds=float("nan")), "not a time"),
        (lambda play: play.choose("Start"), "No menu is on show"),
    ],
)
def test_a_tests_own_mistakes_are_named(play, call, told):
    with pytest.raises(tw.WorldError, match=told):
        call(play)
    assert play.tick == 0


def test_lua_runs_to_the_hash_of_a_real_run_and_saves(tmp_path):
    play = tw.Playtest(KEEP, autopilot=True)
    play.step(450)
    play.save(tmp_path / "half.twsave")
    other = tw.Playtest(KEEP, seed=9, autopilot=True)
    other.load(tmp_path / "half.twsave")
    for each in (play, other):
        each.step(450)
        assert each.world.hash() == "48e8db56cd45bc1a"
    assert play.texts() == other.texts() != []


def test_a_lua_error_names_its_line(tmp_path):
    (tmp_path / "scenes").mkdir()
    (tmp_path / "game.toml").write_text('name = "bad"\nscene = "main"')
    (tmp_path / "scenes/main.lua").write_text("return {update = function()\nerror('no') end}")
    with pytest.raises(tw.GameFault, match=r"main\.lua:2: no"):
        tw.Playtest(tmp_path).step(2)


def test_a_screenshot_has_the_world_and_the_text(play, tmp_path):
    play.give(Pay(1))
    picture = Image.open(play.screenshot(tmp_path / "kiosk.png")).convert("RGB")
    assert [picture.getpixel(at) for at in ((80, 60), (150, 80))] == [(255, 0, 0), (16, 32, 48)]
    assert len(picture.crop((0, 0, 50, 20)).getcolors()) > 2


def test_it_starts_nothing_and_touches_no_file_of_the_users(tmp_path):
    source = """
import os, sys, threading
import tickwork as tw
def audit(event, given):
    private = event in ("open", "os.mkdir") and os.environ["XDG_DATA_HOME"] in str(given[0])
    assert not (private or event in ("subprocess.Popen", "os.fork", "socket.bind")), (event, given)
sys.addaudithook(audit)
play = tw.Playtest("rooms", autopilot=True)
play.step(30), play.texts(), play.load(play.save())
assert len(os.listdir("/proc/self/task")) == 1 and not {"wgpu", "numba"} & sys.modules.keys()
"""
    folders = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "TICKWORK_RUN_DIR"), str(tmp_path))
    environment = {**os.environ, **folders, "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", source], env=environment, check=True)
    assert not [*tmp_path.iterdir()]


def test_the_manuals_tests_pass_and_a_failure_shows_only_the_users_code(tmp_path):
    source = snippets("testing", "python")[0]
    failing = """
def test_fails():
    broken = tw.Game("broken")
    @broken.system
    def divide(world):
        print("about to")
        1 / (world.tick - 2)
    tw.Playtest(broken).step(3)
"""
    (tmp_path / "test_it.py").write_text(source + failing)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:xdist", "-p", "no:hypothesispytest"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in report
    assert set(re.findall(r"(?m)^(\S+\.py):\d+", report)) == {"test_it.py"}
    assert "in the system divide, tick 2" in report and "[tick 2] about to" in report


def test_a_state_can_be_asked_for_by_name():
    play = tw.Playtest(game)
    assert play["Till"] is play[Till]
    with pytest.raises(tw.WorldError, match=r"no state 'Til'\. Did you mean 'Till'"):
        play["Til"]
