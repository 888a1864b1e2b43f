"""Trials with real processes: a sound game passes, and each planted bug is found."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from live import until

from tickwork.content.locate import locate_game
from tickwork.hosts.recordings.reader import Recording
from tickwork.ops.soak import full
from tickwork.ops.soak.full import (
    conducting,
    file_faults,
    gauging,
    process_faults,
    running,
    staging,
)
from tickwork.ops.soak.trial import Fault, Trial

pytestmark = pytest.mark.skipif(not full.suits(Path()), reason="full trials need Linux")

GAME = """
import os, subprocess, sys, time
import tickwork as tw

game = tw.Game("planted", guard=False)
in_kernel = "kernel_process" in sys.argv[0]
hidden = []


class Count(tw.Component):
    value: int = 0


@game.start
def start(world):
    world.spawn(Count())


@game.system
def count(world):
    for each in world.each(Count):
        each.value += 1
        {system}
{module}
"""


@pytest.fixture(autouse=True)
def unseen_and_unheard(monkeypatch):
    monkeypatch.setattr(staging, "unusable_services", lambda: frozenset({"render", "audio"}))


def planted(folder, system="pass", module=""):
    path = folder / "planted.py"
    path.write_text(GAME.format(system=system, module=module))
    return path


def trial(*faults, ticks=30):
    return Trial("full", 1, ticks, "generated", tuple(Fault(*fault) for fault in faults))


def test_a_plan_follows_from_its_seed_and_names_the_games_own_processes():
    entry = locate_game("pong")
    plans = [full.plan(entry, seed, 600) for seed in range(20)]
    assert plans[3] == full.plan(entry, 3, 600) != plans[4]
    faults = [fault for plan in plans for fault in plan.faults]
    assert {f.target for f in faults if f.kind == "kill"} == {"kernel", "render", "audio", "input"}
    assert {f.kind for f in faults} == {*file_faults.FAULTS, *process_faults.FAULTS}


def test_a_sound_game_comes_through(tmp_path):
    faults = [
        (5, "save"), (10, "kill", "kernel"), (10, "cut", "input", 50), (20, "load"),
        (20, "reload"), (25, "garble", "save", 9), (25, "tear", "journal", 20),
        (25, "rewind", "", 1), (30, "fill", "save", 3),
    ]  # fmt: skip
    entry, before = planted(tmp_path), psutil.Process().children(recursive=True)
    source = entry.read_text()
    verdict = full.run(entry, trial(*faults))
    assert verdict.failure is None
    assert verdict.faults.keys() >= {"save", "kill", "cut", "load", "reload", "garble", "fill"}
    assert verdict.recoveries_ms["kill"][0] > 0
    assert entry.read_text() == source and psutil.Process().children(recursive=True) == before


def test_hidden_state_that_a_kernel_takes_with_it_is_found(tmp_path):
    # Slow ticks bring a checkpoint, so the new kernel does not make them all again.
    slowly = "time.sleep(0.1 * (in_kernel and world.tick < 8))"
    entry = planted(tmp_path, f"hidden.append(0); each.value = len(hidden); {slowly}")
    verdict = full.run(entry, trial((10, "kill", "kernel"), ticks=40))
    assert (verdict.failure.check, verdict.failure.place) == ("hash", "Count.value")
    assert "entity" in verdict.failure.message
    (tmp_path / "kept.twrec").write_bytes(verdict.recording)
    assert Recording(tmp_path / "kept.twrec").length >= verdict.failure.tick


def test_a_broken_invariant_is_found_and_recorded(tmp_path):
    module = "@game.invariant\ndef is_young(world):\n    return world.tick < 9"
    verdict = full.run(planted(tmp_path, module=module), trial())
    assert (verdict.failure.check, verdict.failure.tick) == ("invariant", 9)
    (tmp_path / "kept.twrec").write_bytes(verdict.recording)
    assert Recording(tmp_path / "kept.twrec").length == 9


def sleepers(mark):
    found = psutil.process_iter(["cmdline"])
    return [each for each in found if mark in (each.info["cmdline"] or ())]


def test_a_forgotten_process_is_found_and_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "LEAVING_S", 0.5)
    command = [sys.executable, "-c", "import time; time.sleep(60)", str(tmp_path)]
    entry = planted(tmp_path, module=f"subprocess.Popen({command}, start_new_session=True)")
    failure = full.run(entry, trial(ticks=1)).failure
    assert failure.check == "processes" and "time.sleep(60)" in failure.message
    assert not sleepers(str(tmp_path))


def test_a_hang_is_found(tmp_path, monkeypatch):
    monkeypatch.setattr(conducting, "STALL_S", 1.5)
    entry = planted(tmp_path, "time.sleep(60 * (in_kernel and world.tick == 25))")
    failure = full.run(entry, trial(ticks=60)).failure
    assert failure.check == "stall" and failure.tick <= 25


def test_files_that_are_never_closed_are_found(tmp_path, monkeypatch):
    monkeypatch.setattr(gauging, "READ_S", 0.05)
    entry = planted(tmp_path, "in_kernel and hidden.append(open(os.devnull))")
    failure = full.run(entry, trial(ticks=200)).failure
    assert (failure.check, failure.place) == ("memory", "kernel: open files")


def test_a_game_may_end_itself(tmp_path):
    verdict = full.run(planted(tmp_path, "world.tick == 20 and sys.exit()"), trial(ticks=90))
    assert verdict.failure is None and 19 <= verdict.ticks <= 40


def test_a_killed_trial_leaves_nothing(tmp_path):
    told = tmp_path / "told"
    entry = planted(
        tmp_path, module=f"in_kernel and open({str(told)!r}, 'w').write(os.getcwd() + '\\n')"
    )
    program = (
        "import sys, pathlib; from tickwork.ops.soak import full, trial\n"
        "full.staging.unusable_services = lambda: {'render', 'audio'}\n"
        "faults = (trial.Fault(0, 'freeze', 'input', 60_000),)\n"
        "full.run(pathlib.Path(sys.argv[1]), trial.Trial('full', 0, 9, 'idle', faults))"
    )
    with subprocess.Popen([sys.executable, "-c", program, entry]) as process:
        try:
            until(lambda: told.exists() and told.read_text())
            descendants = psutil.Process(process.pid).children(recursive=True)
        finally:
            os.kill(process.pid, signal.SIGKILL)
    assert len(descendants) >= 3
    until(lambda: not Path(told.read_text().strip()).exists(), "its folder to go")
    until(lambda: not any(map(is_alive, descendants)), "its processes to go")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
