"""The guard and the string hashes in real runs."""

import json
import subprocess
import sys

import pytest
from guard.planting import marked, text_of

MISTAKES = {
    "`FOES`": ("FOES = []", "FOES.append(1)  # here"),
    "tw.math.sin": ("from math import sin", "sin(1)  # here"),
    ".copy()": ("", "world.query(tw.Pos, write=[tw.Pos])[0].x[[0]][0] = 5  # here"),
}
SET_ORDER = text_of("import os; os.chdir('/')", "held.value = list(set('abcdefghijklmnop'))")
FLAGS = ("--ticks=5", "--unpaced", "--json")


def python(lab, *words, seed="random"):
    environment = {**lab.environment, "PYTHONHASHSEED": seed}
    command = [sys.executable, *words]
    done = subprocess.run(command, cwd=lab.folder, env=environment, capture_output=True, text=True)
    assert done.stdout, done.stderr
    return done, json.loads(done.stdout.splitlines()[-1])


def tickwork(lab, *words, seed="0"):
    return python(lab, "-m", "tickwork.ops.cli", *words, seed=seed)


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("`FOES`", ("-m", "tickwork.ops.cli", "run", "small.py", "--profile=apart.toml")),
        ("tw.math.sin", ("-m", "tickwork.ops.cli", "run", "small.py", "--profile=server")),
        (".copy()", ("small.py", "--profile=server")),
    ],
)
def test_a_run_stops_at_its_last_good_tick_and_its_recording_says_why(lab, words, command):
    lab.write("small.py", text := text_of(*MISTAKES[words]))
    lab.write("apart.toml", '[kernel]\nplacement = "process"\n')
    done, result = python(lab, *command, *FLAGS)
    assert (done.returncode, result["tick"]) == (1, 2), done.stderr
    assert f"small.py:{marked(text)}: " in result["error"] and words in result["error"]
    assert words in tickwork(lab, "replay", result["recording"], "--json")[1]["error"]


def test_a_recording_of_a_game_at_fault_still_replays_and_synctest_names_the_fault(lab):
    lab.write("small.py", text_of("import math", "held.value = math.sin(1)"))
    lab.environment["TICKWORK_GUARD"] = "off"
    _, made = tickwork(lab, "run", "small.py", "--profile=server", "--record=a.twrec", *FLAGS)
    del lab.environment["TICKWORK_GUARD"]
    done, again = tickwork(lab, "replay", "a.twrec", "--json")
    assert (done.returncode, again["hash"]) == (0, made["hash"])
    _, found = tickwork(lab, "synctest", "small.py", "--ticks=3", "--json")
    assert (found["check"], found["tick"]) == ("guard", 3) and "tw.math.sin" in found["remark"]


def test_a_set_of_strings_iterates_alike_however_the_game_is_started(lab):
    lab.write("small.py", SET_ORDER)
    lab.write("more.py", SET_ORDER + "    pass\n")
    lab.write("apart.toml", '[kernel]\nplacement = "process"\n')
    small, recording = str(lab.folder / "small.py"), str(lab.folder / "a.twrec")
    runs = [
        tickwork(lab, "run", small, "--profile=server", "--record", recording, *FLAGS, seed="1"),
        tickwork(lab, "replay", recording, "--json", seed="2"),
        python(lab, "small.py", f"--profile={lab.folder}/apart.toml", *FLAGS),
        python(lab, "-m", "more", "--profile=server", *FLAGS),
    ]
    assert [done.returncode for done, _ in runs] == [0] * len(runs)
    assert len({result["hash"] for _, result in runs}) == 1
