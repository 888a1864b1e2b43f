"""The rules over the life of a script's scenes, and in whole games."""

import random
import signal

from manual.files import lay_out
from manual.pages import blocks
from rulebook.scripting import BRAWL, fighters, game, said

import tickwork as tw
from tickwork.kernel.systems.rules import answers


def test_a_scene_hears_each_row_once(tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "ROWS_PER_PAGE", 3)
    listen = """on_rules = function(entry) say(entry.number, entry.kind, rules.tagged(entry,
          'Element')) end"""
    burn = "rules.apply(pair(), 'Burning', {lasts = 100})"
    play = game(
        tmp_path, burn, "rules.advance(45)", "rules.advance(12) rules.advance(12)", callbacks=listen
    )
    play.step(40)
    rows = tw.Rules(play.world).journal()
    assert said(play) == [[row.number, row.kind, row.has("Element")] for row in rows]
    assert sum(row.kind == "Damage" for row in rows) == 10


def test_an_overlay_hears_only_its_own_time_and_its_actors_outlast_it(tmp_path):
    overlay = """return {
      init = function() rules.listen{"Created"} rules.create("Fighter")
          rules.deal(rules.global_link("hero"), 1) end,
      on_rules = function(entry) world:emit("said", {values = {"over", entry.name}})
          scene.pop() end,
    }"""
    play = game(
        tmp_path,
        'scene.push("over")',
        callbacks="""on_rules = function(entry) if entry.kind ~= "Created" then say("main",
          entry.name) end end""",
        files={"scenes/over.lua": overlay},
    )
    play.step(6)
    assert said(play) == [["over", "Fighter"], ["main", "Health"]]
    assert [each.alive for each in tw.Rules(play.world).having("Body")] == [True] * 3


def test_the_rules_end_with_their_scene_and_begin_afresh(tmp_path):
    play = game(
        tmp_path,
        "rules.deal(pair(), 1)",
        'scene.transition("main")',
        callbacks="""on_rules = function(entry) if entry.number == 1 then say(rules.get(pair(),
          'Health')) end end""",
    )
    play.step(4)
    assert said(play) == [[19], [20]]
    assert play.world.count(tw.rules.Actor) == 5


def test_a_script_ends_the_rules_and_begins_another_match_at_once(tmp_path):
    play = game(
        tmp_path,
        "rules.deal(pair(), 1)",
        """local old = pair()
        rules.create("Fighter")
        rules.stop()
        assert(not rules.has_begun() and not rules.exists(old))
        rules.begin()
        local hero, villain = pair()
        local seen = rules.forecast(rules.order("activate", hero, "Strike", villain)).entries
        say(hero, rules.get(hero, "Health"), #rules.why(seen[#seen], seen) > 1)""",
        "",
    )
    assert said(play) == [[fighters(play)[1], 20, True]]
    assert (play.world.count(tw.rules.Actor), play.world.count(tw.Child)) == (5, 2)


def test_a_turn_game_waits_only_once_the_script_has_answered(tmp_path):
    answer = """on_rules = function(entry)
      local hero, villain = pair()
      if entry.kind == "Damage" and entry.subject == villain and entry.amount > 1
          then rules.deal(villain, entry.amount - 1) end
    end"""
    play = game(tmp_path, "", callbacks=answer, files={"rules/turns.rules": "waits true"})
    play.settle()
    rules, _, villain = fighters(play)
    play.give(tw.rules.Deal(villain, 4))
    play.settle()
    assert (play.waits, rules.get(villain, "Health")) == (True, 20 - 4 - 3 - 2 - 1)


def test_a_load_on_random_ticks_changes_nothing(capsys):
    straight, broken, chance = tw.Playtest(BRAWL), tw.Playtest(BRAWL), random.Random(5)
    for tick in range(1, 61):
        straight.step()
        broken.step()
        if chance.random() < 0.08 or tick == 50:
            broken.load(broken.save())  # which replaces the service
        assert straight.world.hash() == broken.world.hash()
    assert tw.Rules(straight.world).next_entry > 80 and not capsys.readouterr().err


def test_the_brawl_has_one_hash_with_its_script_killed(lab):
    play = tw.Playtest(BRAWL)
    play.step(60)
    run = lab.run_paused(BRAWL, "offscreen", at=10)
    for count, tick in enumerate((25, 47), 1):
        run.step_to(tick)
        run.signal("script", signal.SIGKILL)
        run.until_restarted("script", count)
    run.step_to(60)
    run.act("stop")
    assert run.result["hash"] == play.world.hash()


def test_synctest(lab):
    run = lab.call("synctest", BRAWL, "--ticks", 10)
    assert run.status == 0, run.log


def test_the_manuals_game_plays(tmp_path):
    lay_out(tmp_path, blocks("lua-rules"))
    play = tw.Playtest(tmp_path)
    play.press("strike")
    play.step()
    play.press("strike")
    assert {"Dealt 3", "Strike is not ready for 1 s."} <= set(play.texts())
