"""A game whose menus, orders, settings and profile are all Lua's."""

import json
import signal
import subprocess
import tomllib
from pathlib import Path

import pytest
from xvfb import xvfb

import tickwork as tw
from tickwork.messages import protocol
from tickwork.messages.orders import Call

SHOP = Path(__file__).with_name("shop")
WINDOW = 'extends = "desktop"\nservices.audio = false\nservices.input.options.gamepads = false'
APART = 'extends = "server"\npersonal = true\nservices.script.placement = "process"'


@pytest.fixture
def play():
    made = tw.Playtest(SHOP)
    made.step()
    return made


def test_a_button_is_carried_out_on_its_own_tick_and_reaches_python_and_the_profile(play):
    assert not play.choose("Rope", player=1).refused
    assert (play.tick, play["Till"].rung) == (2, [("rope", 1)])
    assert "Gold 18, tip 0, " in play.texts()
    assert play.events("Sold") == [{"item": "rope", "prices": [2], "buyer": None}]
    play.choose("Stock", "rope")
    assert play["Profile"].owned == {"rope": 2}
    assert [(sale.item, sale.price) for sale in play["Profile"].sales] == [("rope", 2.0)] * 2
    assert play.texts()[-1] == "heard 2, pace 1"


def test_every_widget_sends_its_value(play):
    for label, value in (("Tip", 4), ("Name", "Zoë"), ("Pace", "Fast"), ("Bell", None)):
        assert not play.choose(label, value).refused
    assert {"Gold 20, tip 4, Zoë", "heard 0, pace 2"} <= set(play.texts())
    assert play["Till"].rung == [("bell", 0)]
    for wanted in (True, False):
        play.choose("Wrapped")
        assert play.world.journal.last.orders[0].fields == {"wrapped": wanted}
    with pytest.raises(tw.WorldError, match="disabled"):
        play.choose("Shut")


def test_a_refusal_is_the_outcome_and_stops_the_action(play):
    assert play.choose("Crown").refused == "That costs 500"
    assert not play.has_quit
    for fields, reason in (({"item": "swrod"}, "Did you mean 'sword'"), ({"cost": 1}, "no field")):
        assert reason in play.give(Call("Buy", fields)).refused
    assert "no player 2" in play.give(Call("Buy", {}, 2)).refused
    assert "Gold 20, tip 0, " in play.texts()


def test_settings_are_the_viewers_and_leave_the_world_alone(play):
    before = play.world.hash()
    play.choose("Music", 0.25)
    play.choose("Hints")
    play.choose("Tour")
    assert (play.settings.music_volume, play.settings.hints) == (0.25, False)
    assert play.settings.seen == {"tour": True}
    assert (play.world.hash(), play.game.settings.music_volume) == (before, 1)


def test_the_profile_outlasts_a_load(play):
    saved = play.save()
    play.choose("Sword")
    play.load(saved)
    play.choose("Sword")
    assert play["Profile"].owned == {"sword": 2}


def test_keys_work_it_and_a_refusal_is_shown(sit):
    seat = sit(game=tw.load(SHOP))
    seat.keys("down", "right", "right")
    seat.tick()
    assert "Gold 20, tip 2, " in seat.texts()
    seat.click(seat.place_of("Crown"))
    seat.tick()
    assert "That costs 500" in seat.texts() and not seat.acts()
    seat.keys("escape")
    assert seat.acts() == ["pause"]


def test_the_autopilot_gives_one_hash_in_every_placement_and_for_every_user(lab):
    play = tw.Playtest(SHOP, autopilot=True)
    play.step(10)
    assert "Gold 11, tip 3, Ann" in play.texts()
    flags = ("--autopilot", "--ticks", 10, "--unpaced", "--json", "--record", "a.twrec", "--full")
    for profile in ("server", lab.write("script.toml", APART)):
        assert (
            lab.call("run", SHOP, "--profile", profile, *flags).result["hash"] == play.world.hash()
        )
    assert lab.call("replay", "a.twrec", "--trust", "--json").result["hash"] == play.world.hash()
    assert lab.call("synctest", SHOP, "--ticks", 10).status == 0


def test_no_rewind_or_kill_takes_back_the_profile(lab):
    run = lab.run(SHOP, lab.write("script.toml", APART), "--record", "a.twrec")
    played = run.act("pause").tick
    run.act("step", 10)
    guest = run.guest("hand", "source")
    tick = run.act("step", 5).tick
    guest.send(protocol.Submit([Call("Buy", {"item": "rope"})], ticket=1, for_tick=tick - 2))
    guest.expect(protocol.Outcomes)
    guest.close()
    run.act("rewind", 8)
    run.signal("script", signal.SIGKILL)
    run.act("step", 10)
    run.act("stop")
    kept = json.loads((lab.folder / "data/tickwork/games/shop/profile.json").read_text())
    assert (kept["visits"], kept["ticks"], kept["owned"]) == (1, played + 25, {"rope": 1})
    assert lab.call("replay", "a.twrec", "--trust", "--json").result["hash"] == run.result["hash"]


def test_an_open_menu_in_a_window_outlasts_the_script_service(lab):
    with xvfb((800, 450)) as display:
        lab.environment["DISPLAY"] = display

        def x(*words):
            subprocess.run(["xdotool", *words], env=lab.environment, check=True, timeout=20)

        x("mousemove", "0", "0")  # or it would hover over the menu, and move the focus
        flags = "--frame-rate", 10, "--record", "a.twrec"
        run = lab.run(SHOP, lab.write("window.toml", WINDOW), *flags)
        guest = run.guest(drawing=True)
        shown = []

        def shows(text):
            def check():
                shown[:] = guest.frame.drawing or shown
                return any(getattr(shape, "text", "") == text for shape in shown)

            guest.follow(check, text)

        shows("Shop")
        x("search", "--sync", "--onlyvisible", "--name", "^shop$", "windowfocus", "--sync")
        guest.follow_ticks(30)
        x("key", "Down", "Right", "Down", "Left")
        shows("95%")
        run.signal("script", signal.SIGKILL)
        run.until_restarted("script", 1)
        x("key", "Left", "Up", "Right", "Up", "Return")
        shows("Gold 18, tip 2, ")
        guest.close()
        run.act("stop")
        played = run.result
    settings = (lab.folder / "config/tickwork/games/shop/settings.toml").read_text()
    assert tomllib.loads(settings) == {"music_volume": 0.9}
    assert lab.call("replay", "a.twrec", "--trust", "--json").result["hash"] == played["hash"]
