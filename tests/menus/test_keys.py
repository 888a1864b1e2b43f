"""The keyboard, from the window's events to the journal."""

import random

import pytest

import tickwork as tw
from tickwork.messages.keys import KEYS


def test_each_value_widget_sends_its_order_with_the_new_value(sit):
    seat = sit("options")
    seat.keys("down", "right", "d", "s", "right", "tab", "space", "down", "r", "a", "w", "enter")
    seat.tick()
    inn = seat.state()
    assert (inn.speed, inn.level.name, inn.hints, inn.name) == (5, "VERY_HARD", False, "raw")
    assert {order.by for order in seat.journal} == {"menu"}
    assert len(seat.journal) == 5
    assert seat.acts() == []


def test_a_value_does_not_flicker_while_its_order_waits_and_goes_back_if_refused(sit):
    seat = sit("options")
    seat.pause()
    seat.keys("down", *["right"] * 6)
    assert "9" in seat.texts() and seat.state().speed == 3
    seat.pause(False)
    assert "9" in seat.texts()
    seat.tick()
    assert {"8", "That is too fast."} <= set(seat.texts())
    assert seat.viewer.sounds[-1] == {"name": "thud"}
    seat.keys("down")
    assert "That is too fast." not in seat.texts()


def test_looking_around_leaves_no_trace_in_the_world(sit):
    seat = sit("options")
    seat.keys("end", "enter", "right", "escape", "up", "h", "i")
    seat.tick(3)
    assert "hi" in seat.texts() and seat.viewer.sounds[0]["hertz"] == 440
    assert seat.journal == [] and not seat.world.journal.events.end
    alone = seat.world.blueprint.world()
    for _ in range(4):
        alone.step()
    assert seat.world.hash() == alone.hash()


def test_fast_presses_meet_the_menu_as_the_last_one_left_it(sit):
    seat = sit("cards")
    seat.keys("right", "enter", "enter", "right", "enter")
    seat.tick(4)
    assert seat.calls() == [("Take", "boots", True)]
    seat.show("long")
    seat.wait()
    seat.keys("enter", "down", "enter", "down", "enter")
    seat.tick(4)
    assert [call[1] for call in seat.calls()[1:]] == ["rule 0", "rule 1", "rule 2"]
    assert "You have no gold left." in seat.texts()


def test_a_menu_takes_the_keys_and_nothing_sticks(sit):
    seat = sit()
    seat.event("down", "d")
    seat.tick()
    assert seat.world.input[0].axis("move") == 1
    seat.keys("escape")
    seat.tick(2)
    assert "Options" in seat.texts() and seat.world.input[0].axis("move") == 0
    seat.wait()
    seat.keys("r", "f3", "a")
    seat.event("down", "space")
    seat.tick(2)
    seat.event("repeat", "space")
    seat.tick()
    assert "Options" not in seat.texts() and seat.acts() == ["toggle_meters"]
    assert not seat.state().jumps and not seat.world.input[0].axis("move")
    seat.event("up", "space")
    seat.keys("space", "r")
    seat.tick()
    assert seat.state().jumps == 1 and seat.acts()[-1] == "restart"


def test_escape_leaves_a_draft_then_a_submenu_and_then_works_the_games_pause(sit):
    seat = sit("options")
    seat.keys("end", "up", "p", "escape", "down", "enter")
    assert "Amount" in seat.texts()
    seat.keys("escape")
    seat.tick()
    assert seat.focus() == "Cellar" and seat.journal == [] and seat.acts() == []
    seat.keys("escape")
    seat.tick()
    assert seat.state().showing == ""


def test_a_held_or_mashed_key_chooses_nothing(sit):
    seat = sit()
    seat.event("down", "space")
    seat.show("cards")
    for _ in range(5):
        seat.wait(0.1)
        seat.event("repeat", "space")
    seat.event("up", "space")
    seat.show("")
    seat.keys("space")
    seat.show("cards")
    for _ in range(10):
        seat.wait(0.3)
        seat.keys("space")
        seat.tick()
    assert seat.calls() == []
    seat.wait(0.5)
    seat.keys("space")
    seat.tick()
    assert seat.calls() == [("Take", "blade", True)]


def test_in_a_pause_buttons_act_on_the_run_and_an_order_waits_once(sit):
    seat = sit()
    seat.pause()
    seat.wait()
    seat.keys("down", "enter", "enter", "down", "enter", "down", "enter", "p", "down", "enter")
    assert seat.acts() == ["save", "stop", "toggle_pause", "resume"]
    assert seat.hub.acts[0].target == "inn"
    seat.pause(False)
    seat.tick(2)
    assert seat.calls() == [("Take", "ale", False)]


def test_an_order_that_waits_is_not_given_to_a_loaded_world(sit):
    seat = sit()
    earlier = seat.world.snapshot()
    seat.pause()
    seat.wait()
    seat.keys("down", "enter")
    seat.session.restore(earlier, "load")
    seat.pause(False)
    seat.tick()
    assert seat.calls() == []


def test_a_field_edits_by_whole_characters_within_its_limit(sit):
    seat = sit("options")
    seat.keys("end", "up")
    seat.event("down", "v")
    seat.event("text", "Zoe\u0308\n🇳🇴 of the North")
    assert "Zoe\u0308 🇳🇴 of t" in seat.texts()
    seat.event("down", "left_control")
    seat.keys("backspace", "backspace")
    seat.event("up", "left_control")
    seat.keys("backspace", "backspace", "home", "delete", "c", "right", "right", "s", "down")
    seat.tick()
    assert seat.state().name == "coe\u0308s "


def test_walking_by_letters_passes_over_a_field(sit):
    seat = sit("options")
    seat.keys(*"sssss")
    seat.tick()
    assert seat.focus() == "Cellar" and seat.journal == []


def test_a_long_list_draws_only_what_is_in_sight(sit):
    seat = sit("shop")
    seat.keys("end", "page_up", "up")
    assert sum("Tankard" in text for text in seat.texts()) == 8
    assert "4,991 / 5,000" in seat.texts()
    seat.keys("enter", "end", "down", "enter")
    seat.tick(2)
    assert seat.focus() == "Haggle" and "The keeper will not hear of it." in seat.texts()
    seat.keys("escape")
    seat.tick()
    assert seat.calls() == [("Take", "Tankard no. 4990", False), ("Show", "")]


def test_a_tall_menu_scrolls_to_its_focus(sit):
    seat = sit("long")
    assert "Rule 19" not in seat.texts()
    seat.keys("up")
    assert "Rule 19" in seat.texts() and "Rule 0" not in seat.texts()


def test_a_value_with_no_order_is_the_viewers_to_keep_or_to_assign(sit):
    game, own, resets = tw.Game("own"), {"volume": 0.5}, []

    @game.draw
    def draw(screen: tw.Screen):
        menu = screen.menu()
        own["volume"] = menu.slider("Volume", own["volume"])
        own["scratch"] = menu.choice("Hat", "none", ["none", "tall"])
        if menu.button("Reset"):
            own["volume"] = 0.5
            resets.append(1)

    seat = sit(game=game)
    seat.keys("right", "right", "down", "right")
    seat.tick(2)
    assert own == {"volume": 0.6, "scratch": "tall"} and "60%" in seat.texts()
    seat.keys("down", "enter")
    seat.tick(2)
    assert resets == [1] and "50%" in seat.texts()


def test_a_second_players_menu_leaves_the_first_to_play(sit):
    seat = sit("second")
    seat.keys("space", "enter")
    seat.event("down", "l")
    seat.tick()
    assert seat.state().jumps == 1 and seat.calls() == []
    assert seat.world.input[1].axis("move") == 0


@pytest.mark.parametrize("seed", range(3))
def test_any_use_of_the_devices_replays_and_leaves_nothing_held(sit, seed):
    seat, chance = sit(), random.Random(seed)
    game, keys = seat.world.blueprint, [*["enter", "down", "left", "right"] * 15, *sorted(KEYS)]
    for shows in ("options", "shop", "cards", "each", "long", "hud"):
        seat.state().gold = 50
        seat.show(shows)
        start, entries = seat.world.snapshot(), seat.world.journal.ticks.cursor()
        for _ in range(60):
            seat.wait(chance.choice([0, 0.1, 0.5]))
            place = chance.uniform(150, 640), chance.uniform(50, 360)
            match chance.randrange(6):
                case 0:
                    seat.click(place)
                case 1:
                    seat.event("wheel", wheel=(0, chance.uniform(-3, 3)))
                case 2:
                    seat.tick()
                case _:
                    seat.keys(chance.choice(keys))
        seat.tick(3)
        assert not any(any(player.levels.values()) for player in seat.world.input)
        again = game.world()
        again.restore(start)
        for entry in entries.read():
            again.step(entry.orders)
        assert again.hash() == seat.world.hash()
