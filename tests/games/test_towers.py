"""The sample `towers`, played by hand and by its autopilot."""

import tickwork as tw


def begun():
    play = tw.Playtest("towers")
    play.step()
    play.choose("Play")
    play.until(lambda: any("gold 500" in text for text in play.texts()))
    play.step(30)
    return play


def click(play, column, row, button="build"):
    play.point(column * 20 + 10, row * 20 + 10)
    play.press(button)


def count(play, name):
    return play.world.count(play.game.type_named(name))


def test_a_tower_is_bought_and_sold_for_half():
    play = begun()
    click(play, 20, 12)
    assert count(play, "Tower") == 1 and any("gold 485" in text for text in play.texts())
    click(play, 20, 12, "sell")
    assert count(play, "Tower") == 0 and any("gold 492" in text for text in play.texts())


def test_the_way_cannot_be_sealed():
    play = begun()
    play.press("wall")
    for row in range(25):
        click(play, 10, row)
    assert count(play, "Tower") == 24 and "That would seal the way" in play.texts()


def test_the_autopilot_s_maze_thins_the_first_wave():
    play = tw.Playtest("towers", autopilot=True)
    play.until(lambda: count(play, "Creep") > 200, seconds=20)
    most = count(play, "Creep")
    play.until(lambda: count(play, "Creep") < most, seconds=20)
    assert count(play, "Tower") > 20 and any("lives 100" in text for text in play.texts())
