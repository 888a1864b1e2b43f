"""The ability bar in a live session, with the real input service."""

import random

import pytest
from menus.seat import sitting
from menus.test_pads import pads  # noqa: F401
from rulebook.skirmish import RULES, skirmish

import tickwork as tw
from tickwork.messages.window import Place, WindowEvent

BRUTE, IMP, FRIEND, LURKER = (350, 120), (390, 170), (180, 190), (260, 150)
OFFER = "event Won\nafter Won { offer Spoils to hero among Body where foe(hero, it) }"


@pytest.fixture
def sit(monkeypatch):
    with sitting(monkeypatch) as make:

        def at(game=None, gamepads=False, autopilot=False, **options):
            seat = make("", game or skirmish(**options), gamepads, autopilot)
            seat.rules = tw.Rules(seat.world)
            seat.who = seat.rules.global_link
            return seat

        yield at


def given(seat):
    """The orders that a tick now takes."""
    seat.journal.clear()
    seat.tick()
    calls = [each for each in seat.journal if type(each) is tw.orders.Call]
    return [(each.name.removeprefix("tw:rules."), each.fields["ability"]) for each in calls]


def health(seat, *names):
    return [seat.rules.get(seat.who(name), "Health") for name in names]


def test_a_key_or_a_click_uses_a_row_as_the_players_order(sit):
    seat = sit()
    seat.keys("2", "2")
    assert given(seat) == [("use", "Mend")] and seat.journal[0].player == 0
    seat.keys("7")
    assert given(seat) == [] and "Busy with Mend." in seat.texts()
    seat.tick(120)
    assert "Busy with Mend." not in seat.texts()
    seat.click(seat.place_of("Mend"))
    assert given(seat) == [("use", "Mend")]


def test_aiming_is_the_viewers_and_ends_at_a_click_on_an_actor(sit):
    seat, twin = sit(), skirmish().world()
    seat.keys("1")
    assert "Brute: -4 Health, Burning" in seat.texts()
    seat.event("point", place=IMP)
    assert "Imp: -4 Health, Burning" in seat.texts()
    for miss in (LURKER, (600, 40), FRIEND):
        seat.click(miss)
    assert given(seat) == [] and "That is no foe." in seat.texts()
    while twin.tick < seat.world.tick:
        twin.step()
    assert twin.hash() == seat.world.hash()
    seat.click(IMP)
    assert given(seat) == [("use", "Ignite")] and health(seat, "imp", "brute") == [0, 20]


def test_its_key_again_uses_it_at_the_nearest_in_reach(sit):
    seat = sit()
    seat.keys("1", "1")
    seat.tick()
    assert health(seat, "brute", "imp", "lurker") == [16, 4, 20]


@pytest.mark.parametrize("key", ["escape", "mouse_right"])
def test_aiming_can_be_given_up(sit, key):
    seat = sit()
    seat.keys("1", key)
    seat.click(BRUTE)
    assert given(seat) == []


def test_a_point_is_the_worlds_under_a_camera(sit):
    seat = sit()
    seat.keys("3")
    for what in ("down", "up"):
        event = WindowEvent(what, "mouse_left", 1, Place(*IMP, 30, 100))
        seat.hub.dispatch(seat._viewer, tw.protocol.WindowEvents([event]))
    seat.session.publish()
    seat.tick()
    assert health(seat, "imp", "brute", "hero") == [2, 18, 20]


def test_several_targets_are_taken_in_turn(sit):
    seat = sit()
    seat.keys("5")
    seat.click(BRUTE)
    assert given(seat) == []
    seat.click(IMP)
    assert given(seat) == [("use", "Cleave")] and health(seat, "brute", "imp") == [19, 3]
    seat.keys("5")
    seat.click(IMP)
    seat.keys("5")
    assert given(seat) == [("use", "Cleave")] and health(seat, "brute", "imp") == [19, 2]


def test_letting_go_releases_a_charge_and_a_held_channel(sit):
    seat = sit(aim="pointer", keys={"Draw": "mouse_left", "Ray": "r"})
    seat.rules.set(seat.who("hero"), "Cunning", 0)
    seat.event("down", "mouse_left", (300, 40))
    seat.tick(15)
    seat.event("up", "mouse_left", (300, 40))
    assert given(seat) == [("release", "Draw")]
    assert seat.rules.get(seat.who("hero"), "Cunning") == tw.Num("2.5")
    seat.event("down", "r")
    seat.event("repeat", "r")
    assert given(seat) == [("use", "Ray")] and seat.acts() == []
    seat.event("blur")
    assert given(seat) == [("release", "Ray")] and not seat.rules.running(seat.who("hero"))


def test_a_hold_with_no_key_down_is_released_by_a_press(sit):
    seat = sit()
    seat.rules.activate(seat.who("hero"), "Ray")
    seat.tick()
    seat.keys("7")
    assert given(seat) == [("release", "Ray")]


def test_a_pad_chooses_a_row_and_a_target(pads, sit):  # noqa: F811
    seat = sit(gamepads=True, pads={"Mend": "y"})
    seat.poll_pads()
    seat.push(pads[0], "a", "right_shoulder")
    assert "Scorches a foe, and sets it alight." in seat.texts()
    seat.push(pads[1], "a", "a")
    seat.push(pads[0], "a", "right_shoulder", "a")
    assert given(seat) == [("use", "Ignite")] and health(seat, "imp", "brute") == [0, 20]
    seat.push(pads[0], "y")
    assert given(seat) == [("use", "Mend")]


def test_arrows_and_enter_choose_a_row_and_a_target(sit):
    seat = sit()
    seat.keys("enter", "left", "right", "enter", "right")
    assert "Imp: -4 Health, Burning" in seat.texts()
    seat.keys("enter")
    assert given(seat) == [("use", "Ignite")] and health(seat, "imp") == [0]


def test_a_sole_target_needs_no_aiming(sit):
    seat = sit(aim="sole")
    seat.keys("1")
    assert given(seat) == []
    seat.rules.destroy(seat.who("imp"))
    seat.tick()
    seat.keys("escape", "1")
    assert given(seat) == [("use", "Ignite")]


def test_the_game_keeps_its_own_keys_and_the_clicks_beside_the_bar(sit):
    game = skirmish()
    game.button("wave", keys="2")
    game.button("poke", keys="mouse_left")
    seat = sit(game)
    seat.keys("2")
    seat.click((20, 200))
    assert given(seat) == [] and all(map(seat.world.input[0].pressed, ("wave", "poke")))
    seat.click(seat.place_of("Mend"))
    assert given(seat) == [("use", "Mend")] and not seat.world.input[0].pressed("poke")


def test_a_menu_a_pause_and_an_autopilot_come_before_the_bar(sit):
    def draw(kit, screen, rules):
        kit.ability_bar(rules.global_link("hero"))
        if rules.now < 3:
            screen.menu("Wait").label("Not yet")

    seat = sit(draw=draw)
    place = seat.place_of("Mend")
    seat.keys("2")
    seat.click(place)
    assert given(seat) == []
    seat.tick(2)
    seat.pause()
    seat.keys("2")
    seat.pause(False)
    assert given(seat) == []
    game = skirmish()
    game.autopilot(lambda: None)
    seat = sit(game, autopilot=True)
    seat.keys("2")
    assert given(seat) == [] and "Mend" in seat.texts()


def test_clicks_from_before_there_was_a_bar_are_forgotten(sit):
    place, game = sit().place_of("Mend"), tw.Game("late", players=2)
    game.rules(RULES)

    @game.draw
    def draw(screen: tw.Screen, rules: tw.Rules) -> None:
        if rules.now < 3:
            screen.menu("Wait").label("Not yet")
        else:
            tw.kit.Kit(screen).ability_bar(rules.global_link("hero"))

    seat = sit(game)
    seat.click(place)
    assert [given(seat) for _ in range(4)] == [[]] * 4 and "Mend" in seat.texts()


def test_the_hook_is_handed_each_order_once(sit):
    kept = []

    def hand(order, row):
        kept.append((order.ability, row.key))
        return tw.rules.Use(order.caster, "Ray") if len(kept) > 1 else None

    seat = sit(hand=hand)
    seat.keys("2")
    assert given(seat) == []
    seat.keys("2")
    assert given(seat) == [("use", "Ray")] and kept == [("Mend", "2")] * 2


def test_the_worlds_own_refusal_is_shown(sit):
    seat = sit(hand=lambda order, row: tw.rules.Use(row.caster, "Ignite"))
    seat.keys("2")
    seat.tick()
    assert "That needs a target." in seat.texts()


def test_a_game_draws_its_own_cards_and_targets(sit):
    def draw(kit, screen, rules):
        bar = kit.ability_bar(rules.global_link("hero"), buttons=False, only=is_card)
        kit.target(rules.global_link("imp"), (500, 10), (100, 60))
        for number, row in enumerate(bar.rows):
            look = bar.button(row, (10 + 50 * number, 250), (64, 90))
            screen.text(f"{row.title}{'?' * look.hovered}{'!' * look.aiming}", (0, 0))
        bar.overlay()

    def is_card(row):
        return row.source != row.caster

    more = """
    pile Hand grants shown to side
    archetype Dart { gives Throw }
    ability Throw { target actor Body; do { deal 1 to target; destroy item } }
    archetype Herb { gives Chew }
    ability Chew { do { destroy item } }
    start priority -1 {
      repeat 2 { create Herb into hero.Hand }
      create Dart into hero.Hand
    }
    """
    seat = sit(draw=draw, more=more)
    seat.event("point", place=(65, 300))
    assert seat.texts()[:3] == ["Chew", "Chew?", "Throw"]
    seat.click((20, 300))
    assert given(seat) == [("use", "Chew")]
    seat.click((20, 300))
    assert given(seat) == [], "a double click plays one card"
    seat.click((100, 300))
    assert seat.texts()[:2] == ["Chew", "Throw?!"]
    seat.click((550, 30))
    assert given(seat) == [("use", "Throw")] and health(seat, "imp") == [3]


def test_a_menus_button_can_press_a_row(sit):
    def draw(kit, screen, rules):
        bar = kit.ability_bar(rules.global_link("hero"), buttons=False)
        if screen.menu(hud=True).button("Smite"):
            bar.press(bar.rows[0], rules.global_link("imp"))

    seat = sit(draw=draw)
    seat.click(seat.place_of("Smite"))
    assert given(seat) == [("use", "Ignite")] and given(seat) == []


def test_a_choice_takes_the_keys_but_not_from_a_player_who_is_mashing(sit):
    seat = sit(more=OFFER)
    seat.keys("2")
    seat.tick(40)
    seat.rules.raise_event("Won")
    seat.tick()
    seat.keys("2")
    assert given(seat) == [] and "Take what you will." in seat.texts()
    seat.wait()
    seat.keys("2")
    assert given(seat) == [("use", "Loot")] and health(seat, "imp") == [3]


def test_a_load_drops_what_was_aimed_and_what_was_given(sit):
    seat = sit()
    saved = seat.world.snapshot()
    seat.keys("2", "1")
    seat.session.restore(saved, "load")
    seat.session.publish()
    seat.click(BRUTE)
    assert given(seat) == []
    seat.keys("2")
    assert given(seat) == [("use", "Mend")]


def test_whatever_a_player_does_reaches_the_world_only_as_orders(sit):
    more = f"""{OFFER}
    every 50 {{ raise Won }}
    after Depleted when event.subject != hero {{ destroy event.subject }}
    """
    chance, seat = random.Random(0), sit(more=more, fill={"Power": 1})
    keys = [*"1234567", "left", "right", "enter", "escape", "mouse_left", "mouse_right"]
    places = [BRUTE, IMP, FRIEND, LURKER, (220, 150), (100, 330), (250, 330), (320, 90), (-9, 1e9)]
    twin, used = skirmish(more=more).world(), 0
    twin.step()
    for _ in range(400):
        key, place = chance.choice(keys), chance.choice(places)
        seat.event("point", place=place)
        seat.event(chance.choice(("down", "down", "up")), key, place if "mouse" in key else None)
        seat.wait(chance.random())
        if chance.random() < 0.5:
            used += len(given(seat))
            twin.step([each for each in seat.journal if type(each) is tw.orders.Call])
    assert twin.hash() == seat.world.hash() and used > 10


def test_aiming_at_the_nearest_takes_one_press_wherever_the_pointer_is(sit):
    seat = sit(aim="nearest")
    seat.event("point", place=IMP)
    seat.keys("1")
    assert given(seat) == [("use", "Ignite")]
    (call,) = [each for each in seat.journal if type(each) is tw.orders.Call]
    assert call.fields["target"] in (seat.who("brute").id, tw.orders.Ref(seat.who("brute").id))


def test_tiles_take_a_size_and_name_other_keys_than_their_own(sit):
    seat = sit(tile=(50, 40), prompts=["right_trigger"])
    (bar,) = seat.session.publisher._viewer.console.shown.bars
    assert {(box.width, box.height) for box in bar.boxes.values()} == {(50, 40)}
    assert "RT" in seat.texts() and bar.rows[0].key == "1"
    with pytest.raises(tw.WorldError, match="at least 8"):
        tw.Playtest(skirmish(tile=(0, 40))).shapes()
