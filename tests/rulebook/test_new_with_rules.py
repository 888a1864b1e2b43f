"""The games that `tickwork new` makes with --rules, --turns and --space own."""

import random
import re
import sys
from pathlib import Path

import pytest
from rulebook.waiting import Player, waits_at

import tickwork as tw
from tickwork.messages import protocol
from tickwork.messages.menus import Stroke
from tickwork.ops.cli import main

KINDS = ["--rules", "--turns", "--space own", "--turns --space own"]


def made(folder, flags, template="python"):
    assert main(["new", str(folder / "my game"), "--template", template, *flags.split()]) == 0
    return folder / "my game"


def add_nova(game):
    """As the comment at the top of the abilities suggests, saved with a BOM and CRLF."""
    abilities, fighters = game / "rules/abilities.rules", game / "rules/fighters.rules"
    nova = re.search(r"# ability Nova.*?# }\n", abilities.read_text(), re.DOTALL)[0]
    text = abilities.read_text() + nova.replace("# ", "")
    abilities.write_text(text, "utf-8-sig", newline="\r\n")
    fighters.write_text(fighters.read_text().replace("Firebolt, Mend", "Firebolt, Mend, Nova"))


@pytest.mark.parametrize(
    ("template", "flags"),
    [*(("python", flags) for flags in KINDS), ("lua", "--rules"), ("lua", "--turns --space own")],
)
def test_each_passes_its_plays_and_its_autopilot_clears_a_wave(tmp_path, flags, template, capsys):
    game = made(tmp_path, flags, template)
    assert not any("[[" in file.read_text() for file in game.glob("[!.]*/*") if file.is_file())
    assert main(["check", str(game)]) == 0
    assert "fight.play" in capsys.readouterr().out
    play = tw.Playtest(game, autopilot=True)
    rules = tw.Rules(play.world)
    play.until(lambda: rules.has_begun and rules.get(rules.world_actor, "Wave") == 2)
    assert {"Wave 2", "Walk", "Firebolt", "Health"} <= set(play.texts())
    assert play.game.takes_turns == ("turns" in flags)
    assert (game / "space.py").exists() == ("own" in flags)


def test_whatever_the_player_does_the_turn_comes_back_and_nobody_acts_twice(tmp_path):
    game, dice = made(tmp_path, "--turns --space own"), random.Random(1)
    add_nova(game)
    play = tw.Playtest(game, 1)
    rules = tw.Rules(play.world)
    while play.settle(seconds=10) is not None and (hero := rules.global_link("hero")):
        assert rules.current == hero
        spot = dice.uniform(0, 640), dice.uniform(0, 300)
        foe, cursor = rules.nearest(hero, having="Foe"), rules.cursor()
        wishes = [tw.rules.Use(hero, "Walk", point=spot), tw.rules.Use(hero, "Nova")]
        wishes += [tw.rules.Use(hero, name, foe) for name in ("Strike", "Firebolt")]
        assert not play.give(dice.choice([w for w in wishes if rules.check(w, 0)])).refused
        play.settle(seconds=10)
        acted = [entry.subject for entry in rules.read(cursor) if entry.kind == "Activate"]
        assert len(acted) == len(set(acted))
    assert "Fallen" in play.texts()


@pytest.mark.parametrize("windup", [0, 5])
def test_what_an_ability_casts_is_part_of_its_turn_and_a_reaction_takes_none(tmp_path, windup):
    game = made(tmp_path, "--turns")
    (game / "rules/more.rules").write_text(f"""
        ability Volley {{ windup {windup}; do {{ for each Foe {{ cast Firebolt at it free }} }} }}
        ability Flinch {{ windup 3 }}
        effect Trained {{ grants Volley; after TurnBegan {{ cast Flinch free }} }}
        after Damage {{ cast Flinch by event.subject free }}
        start {{ apply Trained to hero }}""")
    play = tw.Playtest(game)
    play.settle()
    rules = tw.Rules(play.world)
    hero, foes, cursor = rules.global_link("hero"), rules.having("Foe"), rules.cursor()
    rules.put(hero, (300, 160))
    assert not play.give(tw.rules.Use(hero, "Volley")).refused
    play.until(lambda: rules.having("Spark"))
    assert "not your turn" in play.give(tw.rules.Use(hero, "Walk", point=(9, 9))).refused
    play.settle()
    rows = rules.read(cursor)
    assert [row.subject for row in rows if row.kind == "TurnBegan"] == [*foes, hero]
    before_foes = rows[: [row.kind for row in rows].index("TurnEnded")]
    assert {row.subject for row in before_foes if row.kind == "Damage"} == set(foes)
    assert rules.check(tw.rules.Use(hero, "Volley"))


def test_the_own_space_hides_what_is_behind_a_thicket(tmp_path):
    play = tw.Playtest(made(tmp_path, "--space own"))
    rules = tw.Rules(play.world)
    hero, foe = rules.global_link("hero"), rules.having("Foe")[0]
    for y, is_seen in ((160, False), (250, True)):
        rules.put(foe, (480, y))
        assert rules.sees(rules.side(hero), foe) == is_seen
        assert bool(rules.check(tw.rules.Use(hero, "Firebolt", foe))) == is_seen


@pytest.mark.parametrize("template", ["python", "lua"])
def test_an_ability_added_during_a_wait_is_on_the_bar_and_takes_its_turn(lab, template):
    game = made(lab.folder, "--turns --space own", template)
    run = lab.run(game, "server", "--watch", "--record", "fight.twrec")
    player = Player(run)
    player.sees("Your turn", "10 / 10")
    tick = waits_at(run)
    add_nova(game)
    player.sees("Nova")
    assert waits_at(run) == tick + 1, "a reload takes one tick"
    player.guest.send(protocol.Submit([], strokes=[Stroke("key_down", name="5")]))
    player.sees("Your turn", "7 / 10")
    tick = waits_at(run)
    run.act("stop")
    replay = lab.call("replay", "fight.twrec", "--profile", "server", "--unpaced", "--json").result
    assert (replay["verified"], replay["hash"]) == (tick, run.result["hash"])


def test_its_own_tests_pass(lab):
    game = made(lab.folder, "--turns --space own")
    lab.environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    assert "3 passed" in lab.call("-m", "pytest", game, program=[sys.executable]).output


def test_the_folder_of_these_templates_is_no_template(tmp_path, capsys):
    assert main(["new", str(tmp_path / "a"), "--template", "rules"]) == 2
    assert "Did you mean --rules?" in capsys.readouterr().err
    assert not Path(tmp_path, "a").exists()
