import tickwork as tw
from tickwork.ops.cli import main


def states(play):
    named = {type(state).__name__: state for state in play.world.states.objects.values()}
    return named["Board"], named["Progress"]


def test_the_autopilot_wins_every_level_even_after_a_wrong_move():
    play = tw.Playtest("sokoban")
    play.press("up")
    play.press("left")
    play.autopilot = True
    play.until(lambda: play.tick % 60 == 0 and "You win!" in play.texts(), seconds=120)
    assert play.sounds().count("win") == 6
    assert play.world.count() == 0


def test_keys_repeat_and_undo_goes_on_across_a_save():
    play = tw.Playtest("sokoban")
    play.press("up")
    play.press("left", seconds=1)
    assert states(play)[0].moves == "ullll"
    play.press("r")
    assert "Moves 0" in play.texts()
    saved, play = play.save(), tw.Playtest("sokoban")
    play.load(saved)
    play.step()
    play.press("z")
    assert states(play)[0].moves == "ullll"
    play.step()
    play.press("z", seconds=1)
    assert (states(play)[0].moves, states(play)[0].keeper) == ("", (5, 2))
    play.press("y")
    assert "Moves 1" in play.texts()


def test_it_is_deterministic():
    assert not main(["synctest", "sokoban", "--ticks", "120"])
