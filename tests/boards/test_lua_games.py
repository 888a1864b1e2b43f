"""A sokoban and a tower defence in Lua, played whole."""

import random
import signal
from pathlib import Path

import pytest
from live import lab  # noqa: F401

import tickwork as tw

HERE = Path(__file__).parent
WAYS = {way[0]: way for way in ("up", "down", "left", "right")}
SOLUTION = [WAYS[letter] for letter in "lldldrrrdrullluurrdullddrr"]


def press(play, buttons):
    for button in buttons:
        play.press(button)
        play.step()


def test_the_sokoban_is_solved_undone_after_a_load_and_redone():
    play, other = tw.Playtest(HERE / "sokoban"), tw.Playtest(HERE / "sokoban")
    play.step()
    start = str(tw.grids.get(play.world, "board"))
    press(play, [*SOLUTION, "restart", "undo"])
    assert play.texts() == ["Solved in 26"]
    other.load(play.save())
    press(other, ["undo"] * 30)
    assert (other.texts(), str(tw.grids.get(other.world, "board"))) == (["Moves 0"], start)
    press(other, ["redo"] * 26)
    assert other.texts() == ["Solved in 26"]


def test_a_new_script_service_on_random_ticks_changes_no_move():
    straight, broken = tw.Playtest(HERE / "sokoban"), tw.Playtest(HERE / "sokoban")
    chance = random.Random(3)
    for button in chance.choices([*WAYS.values()] * 2 + ["undo", "redo", "restart"], k=80):
        if chance.random() < 0.2:
            broken.load(broken.save())  # which replaces the service
        press(straight, [button])
        press(broken, [button])
        assert straight.world.hash() == broken.world.hash()
    assert tw.Undo().depth(straight.world) > 5


def test_the_defence_has_one_hash_with_its_script_killed(lab):  # noqa: F811
    play = tw.Playtest(HERE / "defence")
    play.step(150)
    assert play.world.count(play.game.type_named("Creep")) == 2000
    assert "killed 0 " not in play.texts()[0]
    lab.write("p.toml", 'extends = "server"\nservices.script.placement = "process"\n')
    run = lab.run(HERE / "defence", "p.toml")
    paused = run.act("pause").tick
    for count, tick in enumerate(sorted(random.Random(1).sample(range(paused, 150), 3)), 1):
        run.step_to(tick)
        run.signal("script", signal.SIGKILL)
        run.until_restarted("script", count)
    run.step_to(150)
    run.act("stop")
    assert run.result["hash"] == play.world.hash()


@pytest.mark.parametrize(("name", "ticks"), [("sokoban", 20), ("defence", 4)])
def test_synctest(lab, name, ticks):  # noqa: F811
    run = lab.call("synctest", HERE / name, "--ticks", ticks)
    assert run.status == 0, run.log
