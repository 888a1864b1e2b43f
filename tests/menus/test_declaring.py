"""Menus with no viewer: mistakes, the autopilot, and the way from another process."""

import pytest
from manual.pages import snippets
from menus.seat import TAVERN

import tickwork as tw
from tickwork.hosts.menus.choosing import Disabled, NotOnShow, choose
from tickwork.messages import protocol
from tickwork.messages.codec import Codec


class Unhandled(tw.Order):
    amount: int = 0


def tavern(shows):
    game = tw.load(TAVERN)
    world = game.world()
    world.step([tw.orders.Call("Show", {"what": shows})])
    return lambda edits=None: game.screen(world, edits=edits).menus


def test_the_manuals_game_plays_itself(tmp_path):
    (tmp_path / "race.py").write_text(snippets("menus", "python")[0])
    game = tw.load(tmp_path / "race.py")
    world = game.world()
    given = [world.step(game.autopilot_orders(world)).orders for _ in range(3)]
    assert [[order.name for order in each] for each in given] == [["SetLaps"], ["Begin"], []]
    assert game.screen(world).menus == []


@pytest.mark.parametrize(
    ("declare", "words"),
    [
        (lambda menu: menu.button("Go", Unhandled()), "nothing handles the order Unhandled"),
        (lambda menu: menu.slider("Go", 1, 0, 5, order=Unhandled), "nothing handles"),
        (lambda menu: menu.button("Go", Unhandled), r"Write Unhandled\(...\)"),
        (lambda menu: menu.toggle("Go", True, order=Unhandled()), "a class or a function"),
        (lambda menu: menu.button("Go", "qiut"), "Did you mean 'quit'"),
        (lambda menu: menu.button("Go", "save", slot="../x"), "a slot's name"),
        (lambda menu: menu.slider("Go", 1, 5, 5), "Go: a slider needs"),
        (lambda menu: menu.slider("Go", float("nan")), "finite"),
        (lambda menu: menu.choice("Go", 1, []), "1 to 4096 options"),
        (lambda menu: [menu.label(n) for n in range(2000)], "Use menu.list"),
    ],
)
def test_a_mistake_is_told_at_the_call(declare, words):
    game = tw.Game("wrong")
    game.draw(lambda screen: declare(screen.menu()))
    with pytest.raises(tw.WorldError, match=words):
        game.screen(game.world())


@pytest.mark.parametrize(
    ("shows", "choice", "fields"),
    [
        ("options", ("Difficulty", "Very hard"), {"level": 3}),
        ("options", ("Hints",), {"on": False}),
        ("options", ("Name", "Åse"), {"name": "Åse"}),
        ("options", ("Pour",), {"what": "pour 0.5", "closes": False}),
        ("shop", ("Tankard no. 4321",), {"what": "Tankard no. 4321", "closes": False}),
        ("cards", (1,), {"what": "boots", "closes": True}),
    ],
)
def test_choosing_by_label(shows, choice, fields):
    (order,) = choose(tavern(shows), *choice, player=1).orders
    assert (order.fields, order.player) == (fields, 1)


def test_only_what_a_player_could_choose_can_be_chosen():
    with pytest.raises(Disabled):
        choose(tavern("shop"), "Haggle")
    with pytest.raises(NotOnShow, match="Did you mean 'Leave'"):
        choose(tavern("shop"), "Leaf")
    with pytest.raises(NotOnShow):
        choose(tavern("second"), "Knight", player=0)
    with pytest.raises(tw.WorldError, match="cannot be given the value 11"):
        choose(tavern("options"), "Speed", 11)


def test_under_an_autopilot_menus_show_and_take_nothing(sit, monkeypatch):
    monkeypatch.setenv("TAVERN_SHOWS", "long")
    game = tw.load(TAVERN)
    speed = game.handlers["SetSpeed"][0]
    game.autopilot(lambda world, player: [speed(5)] * (world.tick == player))
    seat = sit(game=game, autopilot=True)
    seat.keys("enter", "r")
    seat.tick(2)
    assert "Rule 0" in seat.texts() and seat.acts() == ["restart"]
    assert [(order.by, order.player) for order in seat.journal] == [
        ("autopilot", n) for n in (0, 1)
    ]


@pytest.mark.parametrize("shows", ["options", "shop", "cards", "hud"])
def test_a_drawing_carries_menus(shows):
    codec, sent = Codec(protocol.FromService), protocol.Drawing(menus=tavern(shows)())
    assert codec.decode(codec.encode(sent)).menus == sent.menus != []
