"""`tickwork soak`, as a user runs it."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

TICKWORK = str(Path(sys.executable).with_name("tickwork"))
GAME = """
import os
import time

import tickwork as tw

game = tw.Game("planted")
game.button("dig", keys="space")
kept = []


class Mine(tw.State):
    gold: int = 0


@game.system
def dig(world: tw.World, mine: Mine) -> None:
    {}
"""
SOUND = 'mine.gold += world.input[0].pressed("dig")'


def plant(folder, line, name="my game.py"):
    (folder / name).write_text(GAME.format(line))
    return name


def tickwork(folder, *words):
    return subprocess.run([TICKWORK, *words], cwd=folder, capture_output=True, text=True)


def soak(folder, *words, status):
    done = tickwork(folder, "soak", *words, "--json")
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout.splitlines()[-1]), done.stdout


def trials_in(folder):
    lines = (folder / "ledger.jsonl").read_bytes().split(b"\n")[1:-1]
    return [line for line in map(json.loads, lines) if line["type"] == "trial"]


def test_a_short_seeded_soak_of_a_sample_passes_with_every_kind_of_trial(tmp_path):
    # By this seed, the full trial starts few processes.
    flags = ("--trials=4", "--ticks=100", "--seed=12", "--out=out")
    result, _ = soak(tmp_path, "pong", *flags, status=0)
    assert result["trials_by_kind"] == {"fast": 2, "net": 1, "full": 1}
    assert (result["trials"], result["failures"], result["finished"]) == (4, 0, True)
    assert all(trial["faults"] and trial["ticks"] >= 100 for trial in trials_in(tmp_path / "out"))
    assert result["faults"] == sum(result["faults_by_kind"].values())
    cases = ElementTree.parse(tmp_path / "out/junit.xml").findall("*/testcase")
    assert [case.get("name") for case in cases] == ["fast trials", "net trials", "full trials"]


@pytest.mark.parametrize(
    ("line", "check", "ticks", "ticks_max"),
    [
        ("kept[:] = [sum(kept) + 1]; mine.gold = kept[0]", "hash", 40, 3),
        ("mine.gold = time.time_ns() % 1000003", "hash", 40, 1),
        ("kept.append(bytes([world.tick % 256]) * 2000)", "memory", 150, 75),
    ],
    ids=["hidden state", "wall clock", "leak"],
)
def test_a_planted_bug_is_found_shrunk_and_repeated(tmp_path, line, check, ticks, ticks_max):
    game = plant(tmp_path, line)
    flags = ("--trials=1", f"--ticks={ticks}", "--shrink=1h", "--out=out")
    result, printed = soak(tmp_path, game, *flags, status=1)
    (cause,) = result["causes"]
    assert cause["check"] == check and cause["repeats"]
    assert cause["trial"]["ticks"] <= ticks_max and len(cause["trial"]["faults"]) <= 2
    assert cause["trial"]["driver"] == "idle"
    assert (tmp_path / cause["recording"]).stat().st_size
    assert cause["command"] in printed and len(cause["command"]) < 100

    words = shlex.split(cause["command"])[2:]
    (again,) = soak(tmp_path, *words, status=1)[0]["causes"]
    assert (again["check"], again["place"]) == (cause["check"], cause["place"])
    if check == "memory":  # once is enough
        plant(tmp_path, SOUND)
        assert soak(tmp_path, *words, status=0)[0]["failures"] == 0


def test_a_repeated_trial_stops_in_the_debugger(tmp_path):
    game = plant(tmp_path, "mine.gold = 41 + world.tick; breakpoint()")
    command = [TICKWORK, "soak", game, "--repeat=fast,1,1,idle", "--debug"]
    typed = "p f'gold is {mine.gold > 40}'\nq\n"
    done = subprocess.run(command, cwd=tmp_path, input=typed, capture_output=True, text=True)
    assert "gold is True" in done.stdout


def test_a_crash_is_a_failure_with_its_stack_and_the_soak_goes_on(tmp_path):
    game = plant(tmp_path, "world.tick > 5 and os.abort()")
    result, _ = soak(tmp_path, game, "--trials=2", "--kinds=fast", "--shrink=0", status=1)
    (cause,) = result["causes"]
    assert (cause["count"], cause["check"], cause["repeats"]) == (2, "stall", True)
    assert "in dig" in cause["place"] and 'my game.py", line 18' in cause["message"]


def test_a_failure_that_does_not_repeat_is_still_reported(tmp_path):
    once = repr(str(tmp_path / "once"))
    game = plant(tmp_path, f"os.path.isdir({once}) or (os.mkdir({once}), os._exit(9))")
    (tmp_path / game).write_text(
        (tmp_path / game).read_text().replace('"planted"', '"planted", guard=False')
    )
    result, printed = soak(tmp_path, game, "--trials=1", "--ticks=20", "--shrink=0", status=1)
    assert result["causes"][0]["repeats"] is False
    assert "did not repeat" in printed


def test_an_interrupted_soak_resumes_and_agrees_with_one_on_other_workers(tmp_path):
    words = [plant(tmp_path, SOUND), "--kinds=fast", "--ticks=20"]
    out, endless = tmp_path / "out", [TICKWORK, "soak", *words, "--time=4m", "--out=out"]
    for number, status in ((signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)):
        before = len(trials_in(out)) if out.exists() else 0
        with subprocess.Popen(endless, cwd=tmp_path, start_new_session=True) as process:
            try:
                while not (out / "ledger.jsonl").exists() or len(trials_in(out)) < before + 3:
                    assert process.poll() is None
                    time.sleep(0.02)
            finally:
                os.killpg(process.pid, number)
        assert process.returncode == status
        with (out / "ledger.jsonl").open("ab") as ledger:
            ledger.write(b'{"type":"trial","numb')
    assert "interrupted" in (out / "report.html").read_text()

    earlier = trials_in(out)
    words.append(f"--trials={max(trial['number'] for trial in earlier) + 3}")
    resumed, printed = soak(tmp_path, *words, "--out=out", status=0)
    assert f"Resuming after {len(earlier)} trials" in printed
    assert trials_in(out)[: len(earlier)] == earlier
    assert sorted(trial["number"] for trial in trials_in(out)) == [*range(resumed["trials"])]
    whole, _ = soak(tmp_path, *words, "--workers=1", status=0)
    for key in ("trials", "ticks", "faults_by_kind"):
        assert whole[key] == resumed[key]

    again = tickwork(tmp_path, "soak", *words, "--out=out")
    assert again.returncode == 2 and "finished soak" in again.stderr


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["broken.py", "--out=out"], "broken.py"),
        (["pong", "--time=soon"], "such as 90s"),
        (["pong", "--repeat=fast,1,many"], "is no trial"),
        (["pong", "--repeat=fast,1,9,idle,3:rewnd"], "Did you mean 'rewind'"),
    ],
)
def test_bad_usage_is_refused(tmp_path, words, told):
    plant(tmp_path, "return (", "broken.py")
    done = tickwork(tmp_path, "soak", *words)
    assert done.returncode == 2 and told in done.stderr
    assert not (tmp_path / "out").exists()
