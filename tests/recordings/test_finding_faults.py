"""`synctest` and `diff`, on sound games and on games with a fault planted."""

import pytest
from saves.kit import ORCHARD, act_on, orchard_copy, play, source

PLANTED = """
import os, random, time

game.guard = False

class Foe(tw.Component):
    speed: float = 1.0

class Match(tw.State):
    score: dict[str, list[float]] = {{"home": [0, 0]}}

calls = 0

@game.start
def start(world: tw.World):
    world.spawn(tw.Pos(0, 0))
    world.spawn(Foe({start}))

@game.system
def think(world: tw.World, match: Match):
    global calls
    calls += 1
    for foe in world.each(Foe):
        if world.tick == 7:
            {planted}
"""
FOE = 1 << 32 | 1
SET_ORDER = "foe.speed = sum(n * ord(c) for n, c in enumerate(set('abcdefghijklmnopqrstuvwxyz')))"
HOARDER = """
import tickwork as tw

class Hoarder(tw.Service):
    kind = "lockstep"

    def start(self, welcome, host):
        self.first_tick = None
        return tw.protocol.Subscription()

    def handle(self, message):
        if not isinstance(message, tw.protocol.TickRequest):
            return []
        self.first_tick = self.first_tick or message.tick
        speed = {"speed": float(self.first_tick)}
        return [tw.protocol.Orders([tw.orders.SetFields(1 << 32 | 1, "Foe", speed)])]
"""


def plant(lab, planted="pass", start=""):
    return lab.write("small.py", source(PLANTED.format(planted=planted, start=start)))


def finding(lab, *words):
    run = lab.call(*words, "--json")
    assert run.status == 1, run.log
    return run.result


def place(found):
    return found["tick"], found["entity"], found["component"], found["field"]


@pytest.mark.parametrize(("game", "ticks"), [("rooms", 16), ("pong", 40), (ORCHARD, 18)])
def test_a_sound_game_passes(lab, game, ticks):
    run = lab.call("synctest", game, "--ticks", ticks, "--json")
    assert (run.status, run.result["ok"], run.result["tick"]) == (0, True, ticks), run.output
    assert not run.result["cautions"]


def test_a_game_that_ends_itself_is_tested_up_to_there(lab):
    run = lab.call("synctest", plant(lab, "raise SystemExit"), "--ticks=30")
    assert run.status == 0 and "deterministic over 6 ticks" in run.output


@pytest.mark.parametrize(
    ("planted", "check", "where"),
    [
        ("foe.speed = calls", "rollback", (7, FOE, "Foe", "speed")),
        ("foe.speed = random.random()", "rollback", (7, FOE, "Foe", "speed")),
        ("foe.speed = time.time()", "rollback", (7, FOE, "Foe", "speed")),
        ("match.score['home'][1] = calls", "rollback", (7, None, "Match", "score.home[1]")),
        ("foe.speed = os.getpid()", "process", (7, FOE, "Foe", "speed")),
    ],
)
def test_synctest_names_a_planted_fault(lab, planted, check, where):
    found = finding(lab, "synctest", plant(lab, planted), "--ticks=12")
    assert (found["check"], place(found)) == (check, where)


@pytest.mark.cold
def test_the_order_of_a_set_of_strings_is_no_fault(lab):
    assert lab.call("synctest", plant(lab, SET_ORDER), "--ticks=9").status == 0


def test_synctest_names_a_random_start(lab):
    found = finding(lab, "synctest", plant(lab, start="random.random()"), "--ticks=3")
    assert (found["check"], place(found)) == ("process", (0, FOE, "Foe", "speed"))


def test_synctest_names_a_tick_that_fails_only_when_taken_again(lab):
    game = plant(lab, "assert not hasattr(think, 'done'); think.done = True")
    found = finding(lab, "synctest", game, "--ticks=12")
    assert (found["check"], found["tick"]) == ("rollback", 7)
    assert "AssertionError" in found["remark"]


def test_synctest_names_a_lockstep_service_with_hidden_state(lab):
    lab.write("hoarder.py", HOARDER)
    lab.write("p.toml", '[services.hoarder]\nkind = "lockstep"\nhandler = "hoarder.py:Hoarder"\n')
    found = finding(lab, "synctest", plant(lab), "--ticks=90", "--profile=p.toml")
    assert (found["check"], place(found)[1:]) == ("restart", (FOE, "Foe", "speed"))


def test_diff_names_where_two_versions_of_a_game_part(lab):
    play(lab, plant(lab), 20, "--record=a.twrec", "--save=a.twsave")
    play(lab, plant(lab, "foe.speed = 2.5"), 20, "--record=b.twrec")
    play(lab, plant(lab, "match.score['home'][1] = 3"), 20, "--save=c.twsave")
    run = lab.call("diff", "a.twrec", "b.twrec")
    assert (run.status, run.output) == (1, "tick 7: entity 1v1, Foe.speed: 1.0 against 2.5\n")
    found = finding(lab, "diff", "a.twsave", "c.twsave")
    assert place(found) == (20, None, "Match", "score.home[1]")
    assert lab.call("diff", "a.twrec", "a.twsave").status == 0


def test_diff_falls_back_on_keyframes_where_a_replay_cannot_repeat_the_run(lab):
    for name in "ab":
        play(lab, plant(lab, "foe.speed = random.random()"), 20, f"--record={name}.twrec")
    found = finding(lab, "diff", "a.twrec", "b.twrec")
    assert place(found) == (7, FOE, "Foe", "speed") and "by tick 20" in found["remark"]


def test_diff_names_a_place_in_a_lua_table(lab):
    scene = orchard_copy(lab) / "scenes/main.lua"
    play(lab, "orchard", 5, "--record=a.twrec")
    scene.write_text(scene.read_text().replace("2.5", "2.75"))
    play(lab, "orchard", 5, "--record=b.twrec")
    found = finding(lab, "diff", "a.twrec", "b.twrec")
    assert place(found) == (1, None, "script", "game.ledger[2]")
    assert (found["left"], found["right"]) == ("2.5", "2.75")


def test_diff_lines_up_runs_that_began_apart_and_sees_the_world_before_a_jump(lab):
    game = plant(lab)
    play(lab, game, 110, "--save=early.twsave")
    play(lab, game, 20, "--load=early.twsave", "--record=b.twrec", "--save=late.twsave")
    run = lab.run_paused(game, "server", "--record=a.twrec", at=130)
    act_on(run, "load", lab.folder / "early.twsave")
    run.act("stop")
    run.wait()
    assert lab.call("diff", "a.twrec", "late.twsave").status == 0
    found = finding(lab, "diff", "a.twrec", "b.twrec")
    assert found["tick"] == 130 and "b.twrec ends" in found["remark"]
