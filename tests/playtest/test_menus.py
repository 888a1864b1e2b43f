import pytest

import tickwork as tw

game = tw.Game("inn")


class Purse(tw.State):
    coins: int = 0


class Fame(tw.Profile):
    visits: int = 0


class Options(tw.Settings):
    hints: bool = False


class Drink(tw.Order):
    pass


@game.start
def start(purse: Purse, fame: Fame):
    purse.coins = 1 + fame.visits


@game.order
def drink(order: Drink, purse: Purse, fame: Fame):
    if not purse.coins:
        raise tw.Refusal("no coins")
    purse.coins, fame.visits = purse.coins - 1, fame.visits + 1


@game.draw
def bar(screen: tw.Screen, options: Options):
    menu = screen.menu("Paused" if screen.paused else "The inn")
    menu.button("Drink", Drink())
    options.hints = menu.toggle("Hints", options.hints)
    for action in ("save", "load", "restart", "pause", "quit"):
        menu.button(action.title(), action)


def test_items_are_seen_and_chosen_by_label():
    play = tw.Playtest(game)
    assert {"The inn", "Drink"} <= set(play.texts())
    assert [play.choose("Drink").refused for _ in range(2)] == ["", "no coins"]
    with pytest.raises(tw.WorldError, match="Did you mean 'Drink'"):
        play.choose("Drunk")
    play.choose("Pause")
    assert "Paused" in play.texts()
    play.choose("Quit")
    assert (play.has_quit, play.tick) == (True, 2)


def test_a_profile_is_given_and_outlasts_a_load_and_a_restart():
    play = tw.Playtest(game, states=[Fame(visits=4)])
    with pytest.raises(tw.WorldError, match="nothing is saved"):
        play.choose("Load")
    for label in ("Save", "Drink", "Load"):
        play.choose(label)
    assert (play[Purse].coins, play[Fame].visits) == (5, 5)
    play.choose("Restart")
    assert play[Purse].coins == 6


def test_each_playtest_has_its_own_settings():
    play = tw.Playtest(game)
    play.choose("Hints")
    assert play.settings.hints
    assert not tw.Playtest(game).settings.hints and not game.settings.hints
    assert tw.Playtest(game, settings=Options(hints=True)).settings.hints
