import contextlib
import csv
import io
import json
import os
import queue
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from manual.pages import snippets

import tickwork as tw
from tickwork.content.locate import locate_game
from tickwork.hosts import progress
from tickwork.hosts.batches.cases import read_cases
from tickwork.hosts.batches.intervals import mean_of, rate_of
from tickwork.hosts.batches.values import listed
from tickwork.ops.cli import main

DICE = """
import os
import tickwork as tw

game = tw.Game("dice")
game.button("cheat", keys="c")
LOW, SIDES = 1, 6
KEPT = []

class Match(tw.State):
    score: list[int] = [0, 0]
    bonus: float = 0.0
    mode: str = "fair"
    opening: int = 0

@game.start
def start(world: tw.World, match: Match):
    match.opening = match.score[1]

@game.system
def roll(world: tw.World, match: Match):
    match.score[0] += (rolled := world.random.randint(LOW, SIDES))
    match.score[0] += 100 * world.input[0].pressed("cheat")
    if rolled == SIDES:
        world.emit("top")
        world.spawn(tw.Pos())
    if match.mode == "raise" and world.tick == 3:
        raise ValueError("no dice")
    if match.mode == "crash" and world.seed == 7:
        os._exit(3)
    if match.mode == "hoard":
        KEPT.append(1)
    match.score[0] += len(KEPT)
"""
COUNTER = """
local STEP, NAME = 1, "a" -- constants
local Purse = {}
Purse.__index = Purse
local main = {}
function main.init()
  game.count, game.name, game.gain = 0, NAME, 0
  game.purse = setmetatable({ size = 1 }, Purse)
end
function main.update() game.count = game.count + STEP + game.gain * game.purse.size end
return main
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dice.py").write_text(DICE)
    Path("counter/scenes").mkdir(parents=True)
    Path("counter/game.toml").write_text('name = "counter"\nscene = "main"\n')
    Path("counter/scenes/main.lua").write_text(COUNTER, newline="\r\n")


def here(game="dice.py", seeds=2, ticks=10, **options):
    return tw.batch(game, seeds, ticks=ticks, workers=0, **options)


def hash_after(game, seed, ticks, **options):
    play = tw.Playtest(game, seed, **options)
    play.step(ticks)
    return play.world.hash()


def test_rows_are_the_same_on_any_number_of_workers():
    options = {
        "grid": {"Match.mode": ["fair", "raise"], "dice.SIDES": [2, 6]},
        "columns": {"tops": "events.top", "score": lambda play: play["Match"].score[0]},
        "ticks": 10,
    }
    alone, spread = (tw.batch("dice.py", 15, workers=n, **options) for n in (0, 2))
    assert alone.rows == spread.rows
    assert alone["row"].tolist() == list(range(60))
    assert len(set(alone["hash"][:30])) == 30
    assert alone.rows[19]["hash"] == hash_after("dice.py", 4, 10)
    assert [row["row"] for row in alone.failures] == list(range(30, 60))
    assert "ValueError: no dice" in alone.rows[30]["error"]


def test_a_crash_costs_only_its_own_row():
    table = tw.batch("dice.py", 12, grid={"Match.mode": "crash"}, ticks=2, workers=1)
    assert (len(table.rows), [row["seed"] for row in table.failures]) == (12, [7])


def test_no_world_leaves_anything_for_the_next():
    table = here(grid={"Match.mode": ["hoard", "fair"]})
    assert table["ended"].tolist() == ["error", "error", "ticks", "ticks"]
    assert table["hash"][2] == hash_after("dice.py", 0, 10)


def test_states_are_set_before_the_start_functions():
    columns = ["Match.opening", "events.top", "count.Pos", "Match.score"]
    table = here(grid={"match.SCORE[1]": [4]}, until="events.top >= 2", ticks=500, columns=columns)
    for row in table.rows:
        assert [row[name] for name in ("ended", *columns[:3])] == ["until", 4, 2, 2]
        assert json.loads(row["Match.score"])[1] == row["Match.score.1"] == 4


def test_a_constant_gives_the_hash_of_the_game_edited_by_hand():
    Path("edited.py").write_text(DICE.replace("= 1, 6", "= -10, 20"))
    table = here(grid={"dice.LOW": -10, "dice.SIDES": 20})
    assert table["hash"][1] == hash_after("edited.py", 1, 10)


def test_rules_give_the_hash_of_the_game_edited_by_hand():
    shutil.copytree(locate_game("duel").parent, "copy/duel")
    for name, old, new in (("match", "= 55", "= 9"), ("knight", "Hit(2, 7,", "Hit(1, 30,")):
        file = Path(f"copy/duel/rules/{name}.rules")
        file.write_text(file.read_text().replace(old, new))
    cases = [{"Knight.Vigour": 9, "Bash.cost": 1, "Bash.power": 30}, {}]
    table = here("duel", 1, 150, cases=cases, columns=["events.Challenge"])
    by_hand = [hash_after(game, 0, 150, autopilot=True) for game in ("copy/duel", "duel")]
    assert table["hash"].tolist() == by_hand
    assert by_hand[0] != by_hand[1]
    assert table["events.Challenge"].tolist() == [1, 1]


def test_a_game_with_no_file_and_rules_that_wait():
    game = tw.Game("spar")
    game.rules(
        "pool Health max 10\nglobal hero\narchetype Hero\nwaits 1 == 1\n"
        "start { set link hero = create Hero }"
    )
    table = tw.batch(game, 1, grid={"Health.max": [3, 0.5]}, columns="rules.hero.Health")
    assert table["rules.hero.Health"].tolist() == [3, 0.5]
    assert set(table["ended"]) == {"waits"}


def test_lua_constants_and_its_game_table():
    grid = {"main.STEP": 3, "main.NAME": 'é"\n', "game.gain": [0, 70000], "game.purse.size": 2}
    table = here("counter", 1, grid=grid, columns=["game.count", "game.name"])
    assert table["game.count"].tolist() == [30, 30 + 9 * 140000]
    assert table["game.name"][0] == 'é"\n'
    assert table.repeat(1, record="row.twrec")["game"]["gain"] == 70000
    assert main(["replay", "row.twrec"]) == 0


def test_levels():
    levels = ["first-room", "second-room"]
    table = here("rooms", 1, 40, grid={"level": levels})
    wanted = [hash_after("rooms", 0, 40, level=level, autopilot=True) for level in levels]
    assert table["hash"].tolist() == wanted


def test_a_function_plays_with_its_own_parameters():
    def play(playtest, presses):
        for _ in range(presses):
            playtest.press("cheat")
            playtest.step()

    table = here(
        seeds=[5], ticks=None, play=play, grid={"presses": [0, 3]}, columns="Match.score.0"
    )
    assert (table["Match.score.0"] // 100).tolist() == [0, 3]
    assert table["tick"].tolist() == [0, 6]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("dice.py --set Match.bonsu=1", "Did you mean 'Match.bonus'"),
        ("dice.py --set Match.bonus=lots", "Match.bonus"),
        ("dice.py --set Match.score.2=1", "there is no '2'"),
        ("dice.py --set dice.SIDES=many", "is 6, so it cannot be 'many'"),
        ("dice.py --set Match.bonus", "give its values"),
        ("dice.py --set Match.bonus=5..1", "never gets there"),
        ("dice.py --set Match.bonus=1..2000 --seeds 2000", "4,000,000 worlds"),
        ("dice.py --seeds 0", "no seeds"),
        ("dice.py --seeds few", "a seed is a whole number"),
        ("dice.py --column Match.scor", "Did you mean 'score'"),
        ("dice.py --until events.tops", "Did you mean 'top'"),
        ("dice.py --column count.Pso", "no component"),
        ("dice.py --column hash=tick", "two columns are named hash"),
        ("dice.py --by sed", "Did you mean 'seed'"),
        ("dice.py --out table.xlsx", ".csv, .jsonl, .npz"),
        ("dice.py --out nowhere/table.csv", "cannot write"),
        ("dice.py --row 100", "from 0 to 99"),
        ("dice.py --record row.twrec", "--row N"),
        ("counter --set game.gian=1", "Did you mean 'gain'"),
        ("counter --column game.cuont", "Did you mean 'count'"),
        ("duel --set Knight.Vigour=Mihgt", "Did you mean 'Might'"),
        ("duel --until rules.winner==Knigt", "Did you mean 'Knight'"),
    ],
)
def test_mistakes_are_refused_before_any_worker_starts(words, said, capsys, monkeypatch):
    monkeypatch.setattr("tickwork.hosts.batches.batch.open_cluster", None)
    assert main(["batch", *words.split()]) == 2
    assert said in capsys.readouterr().err


def test_a_failed_row_sets_the_status_and_can_be_recorded(capsys):
    words = shlex.split("batch dice.py --seeds 2 --ticks 5 --set Match.mode=fair,raise --workers 0")
    assert main([*words, "--json"]) == 1
    out, err = capsys.readouterr()
    assert [group["failed"] for group in json.loads(out)["summary"]] == [0, 2]
    assert "--row 2 --record" in err
    assert main([*words, "--row", "2", "--record", "row.twrec"]) == 1
    capsys.readouterr()
    assert main(["replay", "row.twrec", "--trust"]) == 1
    assert "no dice" in "".join(capsys.readouterr())


def test_a_rows_recording_replaces_no_other_kind_of_file():
    Path("mine.csv").write_text("kept")
    words = shlex.split("batch dice.py --seeds 1 --ticks 2 --row 0 --record")
    assert [main([*words, name]) for name in ("mine.csv", "a.twrec", "a.twrec")] == [2, 0, 0]
    with pytest.raises(tw.ContentError, match="not a recording"):
        here(seeds=1).repeat(0, record="mine.csv")
    assert Path("mine.csv").read_text() == "kept"


def test_files_keep_text_as_text():
    texts = ["=1+1", 'é,"\n', "007"]
    table = here(seeds=1, grid={"Match.mode": texts, "Match.bonus": -1}, columns={"file": "tick"})
    for suffix in ("csv", "jsonl", "npz"):
        table.save(f"table.{suffix}")
    with open("table.csv", encoding="utf-8-sig", newline="") as file:
        rows = [(row["Match.mode"], row["Match.bonus"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1", "-1"), (texts[1], "-1"), ("007", "-1")]
    assert [*map(json.loads, Path("table.jsonl").read_bytes().splitlines())] == table.rows
    with np.load("table.npz") as arrays:
        assert {n: arrays[n].tolist() for n in arrays} == {n: table[n].tolist() for n in table}


@pytest.mark.parametrize(
    "data",
    [
        "\ufeffCase, match.bonus ,Seed\r\né,1.5,3\r\n,,\r\nb\r\n".encode(),
        "sep=;\r\ncase;Match.bonus;seed;\r\né;1,5;3;\r\nb;;;\r\n".encode(),
        "case\tMatch.bonus\tseed\né\t1.5\t3\nb\t\t\n".encode(),
        '[{"case": "é", "Match.bonus": 1.5, "seed": 3}, {"case": "b"}]'.encode("utf-8-sig"),
        '{"case": "é", "Match.bonus": 1.5, "seed": 3}\n{"case": "b", "seed": null}\n'.encode(),
    ],
)
def test_cases_as_people_save_them(data):
    Path("cases").write_bytes(data)
    rows = here(cases="cases", ticks=1, columns="got=Match.bonus").rows
    found = [(row["case"], row["seed"], row["got"]) for row in rows]
    assert found == [("é", 3, 1.5), ("b", 0, 0), ("b", 1, 0)]


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1)])
def test_cases_in_another_encoding_are_refused(encoding, line):
    Path("cases.csv").write_text("case\né\n", encoding)
    with pytest.raises(tw.ContentError, match=rf"cases\.csv: line {line}: .* Save it as UTF-8"):
        read_cases("cases.csv")


def test_a_stray_cell_is_named_with_its_line():
    Path("cases.csv").write_text("Match.bonus\n1\n2,5\n")
    with pytest.raises(tw.ContentError, match=r"cases\.csv:3: '5'"):
        read_cases("cases.csv")


@pytest.mark.parametrize(("gap", "number"), [(";", "1.200"), ("\t", "1,200")])
def test_thousands_are_not_taken_for_a_fraction(gap, number):
    Path("cases.csv").write_text(f"a{gap}b\n{number}0{gap}0,125\n")
    assert read_cases("cases.csv") == [{"a": "1.2000", "b": "0.125"}]
    Path("cases.csv").write_text(f"a{gap}b\n{number}{gap}1\n")
    with pytest.raises(tw.ContentError, match=r"cases\.csv:2: .* Write 1200 or"):
        read_cases("cases.csv")


def test_progress_keeps_to_its_stream_while_a_world_has_another(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PIPE_S", 0.001)
    lines, swapped = queue.Queue(), io.StringIO()
    shown = progress.Progress(lambda: lines.put(None) or "half way")
    with contextlib.redirect_stderr(swapped), shown:
        lines.get(timeout=60)
    assert "half way" in capsys.readouterr().err and not swapped.getvalue()


def test_ranges_are_exact():
    assert listed("0.1..0.3:0.1, 9..7:-2,x") == ["0.1", "0.2", "0.3", "9", "7", "x"]


def test_intervals_are_scipys():
    stats = pytest.importorskip("scipy.stats")
    for count in (2, 5, 6, 30):
        values = np.random.default_rng(count).normal(size=count)
        mean, rate = mean_of(values.tolist()), rate_of((values > 0).tolist())
        wanted = stats.t.interval(0.95, count - 1, values.mean(), stats.sem(values))
        assert (mean.low, mean.high) == pytest.approx(wanted, abs=2e-3)
        wilson = stats.binomtest(int((values > 0).sum()), count).proportion_ci(method="wilson")
        assert (rate.low, rate.high) == pytest.approx(tuple(wilson), abs=1e-6)


def test_ctrl_c_keeps_the_rows_so_far():
    told = "    if world.seed == 20:\n        print('well begun')\n"
    Path("dice.py").write_text(DICE + told)
    words = shlex.split("batch dice.py --seeds 200000 --ticks 2 --workers 1 --out table.jsonl")
    command = [sys.executable, "-m", "tickwork.ops.cli", *words]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as run:
        assert any("well begun" in line for line in run.stderr)
        os.killpg(run.pid, signal.SIGINT)
        said = run.stderr.read()
    rows = Path("table.jsonl").read_text().splitlines()
    assert run.returncode == 130
    assert f"interrupted after {len(rows):,} of 200,000" in said
    assert "Traceback" not in said


def test_the_manuals_program():
    (program,) = snippets("batch", "python")
    program = program.replace("> 0.5", "== 0")  # nobody wins in so short a time
    exec(program.replace("seeds=20", "seeds=1, workers=0, ticks=60"), names := {})
    assert names["longest"].world.hash() == names["table"]["hash"][names["table"]["tick"].argmax()]
