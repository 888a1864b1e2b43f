import json

import numpy as np
import pytest
from live import new_lab

import tickwork as tw


def named(play, name):
    return play.game.type_named(name)


def until_scene(play, name, seconds=60):
    def arrived():
        return tw.scenes.current(play.world) == name and not tw.scenes.in_transition(play.world)

    play.until(arrived, seconds=seconds)


def offers(play):
    """Those of a level that is gained now."""
    play["Run"].gems = play["Run"].gems_needed
    until_scene(play, "level_up")
    return play["Run"].offers


@pytest.fixture
def play():
    play = tw.Playtest("swarm")
    play.choose("Play")
    until_scene(play, "play")
    return play


def test_the_swarm_fills_up_keeps_out_of_walls_and_goes_on_alike_from_a_save(play):
    play["Run"].ticks = 120 * 60
    play.until(lambda: play.world.count(named(play, "Foe")) == 5000, seconds=5)
    assert "Swarm 5,000" in play.texts()
    saved = play.save()
    play.step(60)
    _, pos = play.world.query(named(play, "Foe"), tw.Pos)
    cells = play["Arena"].cells.view()
    assert len(pos) <= 5000
    assert np.all(cells[(pos.y // 32).astype(int), (pos.x // 32).astype(int)] != "#")

    other = tw.Playtest(play.game, states=[named(play, "Progress")()])
    other.load(saved)
    other.step(60)
    assert other.world.hash() == play.world.hash()


def test_a_level_freezes_the_fight_until_a_card_is_taken(play):
    first, *_ = offers(play)
    ticks = play["Run"].ticks
    play.step(30)
    assert play["Run"].ticks == ticks
    assert play.give(named(play, "Take")("Nova")).refused == "that is not on offer"
    play.choose(f"{first} 1")
    play.step()
    assert (play["Run"].ranks[first], play["Run"].level, play["Run"].ticks) == (1, 2, ticks + 1)


def test_an_unlock_outlasts_a_load_and_is_dealt(play):
    saved = play.save()
    play["Run"].kills = 150
    play.step()
    assert any(text.startswith("Blades unlocked") for text in play.texts())
    play.load(saved)
    assert (play["Run"].kills, play["Progress"].unlocked) == (0, ["Blades"])
    while "Blades" not in offers(play):
        assert play["Run"].level < 30
        play.choose(0)
    play.choose("Blades 1")
    play.step()
    assert len(tw.family.children(tw.find(play.world, "hub"))) == 2


def test_the_pause_menu_sets_the_volume_and_gives_up(play):
    play.press("escape")
    play.choose("Volume", 0.25)
    assert play.settings.volume == 0.25
    play.choose("Give up")
    until_scene(play, "title")
    assert play.world.count(named(play, "Foe")) == 0


def test_the_autopilot_starts_levels_up_dies_and_starts_again():
    play = tw.Playtest("swarm", autopilot=True)
    play.until(lambda: play["Run"].level == 2)
    play["Run"].ticks, play["Run"].health = 600 * 60, 1
    until_scene(play, "over")
    assert f"Best: {play['Run'].kills}" in play.texts()
    until_scene(play, "play")
    assert (play["Run"].level, play["Run"].health) == (1, 100)
    assert play["Progress"].best > 0


def test_a_quickload_in_a_real_run_keeps_an_unlock(play):
    play["Run"].kills = 149
    with new_lab() as lab:
        lab.environment["XDG_DATA_HOME"] = str(lab.folder / "data")
        start, end = lab.folder / "start.twsave", lab.folder / "end.twsave"
        play.save(start)
        run = lab.run("swarm", "server", "--user", "ann", "--load", start, "--save", end)
        run.act("pause")
        run.act("save")
        run.act("step", 400)
        run.act("load")
        run.act("stop")
        assert run.wait().status == 0
        (profile,) = lab.folder.rglob("profile.json")
        assert json.loads(profile.read_text())["unlocked"] == ["Blades"]
        world = play.game.load(end)
    assert world[named(play, "Run")].kills == 149
    assert world[named(play, "Progress")].unlocked == ["Blades"]
