"""A soak on three machines, of which two are lost."""

import json
import signal
import subprocess
from contextlib import ExitStack

import psutil
import pytest
from cluster.farm import Farm, is_gone
from live import TICKWORK, until
from manual.elsewhere import documented, runs
from packs.kit import command, write

from tickwork.ops.bench.namespaces import NoNamespaces, Star

# Loading it on a worker that has $GATE waits there, so each worker is sure to hold a trial.
GAME = """
import os, time
import tickwork as tw

if "GATE" in os.environ and os.path.exists(os.environ["GATE"] + ".shut"):
    open(os.environ["GATE"] + ".held", "w").close()
    while os.path.exists(os.environ["GATE"] + ".shut"):
        time.sleep(0.01)

game = tw.Game("walk")
game.axis("move", keys=("a", "d"))

class Walk(tw.State):
    steps: int = 0

@game.system
def step(world: tw.World, walk: Walk):
    walk.steps += 1
"""
TRIALS = 24
SOAK = ["--kinds", "fast", "--trials", str(TRIALS), "--ticks", "60", "--seed", "7", "--json"]
HOSTS = ("killed", "cut", "sound")


def trials_in(folder):
    ledger = folder / "ledger.jsonl"
    lines = map(json.loads, ledger.read_text().split("\n")[:-1] if ledger.exists() else [])
    return sorted(
        (each["number"], each.get("ticks"), sorted(each.get("faults", {}).items()))
        for each in lines
        if each.get("type") == "trial"
    )


@runs("dask *", "tickwork soak * --scheduler *")
def test_a_soak_survives_a_killed_worker_and_a_cut_link(tmp_path):
    game = write(tmp_path / "walk", {"main.py": GAME})
    with ExitStack() as stack:
        try:
            star = Star(stack)
        except NoNamespaces as reason:
            pytest.skip(str(reason))
        for host in HOSTS:
            star.add(host)
        # The least that Dask allows.
        farm = Farm(stack, tmp_path / "farm", star, DASK_DISTRIBUTED__COMM__TIMEOUTS__TCP="11s")
        workers = {host: farm.add_worker(host, GATE=str(tmp_path / host)) for host in HOSTS}
        farm.wait_for_workers(len(HOSTS))
        fill = {"duel": game, "tls://hub:8786": farm.address}
        _, *words = documented("tickwork soak * --scheduler *", fill)
        words = [*TICKWORK, *words, *SOAK, "--out", str(tmp_path / "far")]
        soak = star.start("hub", words, cwd=farm.folder, stdout=subprocess.PIPE)

        until(lambda: trials_in(tmp_path / "far"), "a first result")
        write(tmp_path, {f"{host}.shut": "" for host in HOSTS})
        until(lambda: len([*tmp_path.glob("*.held")]) == len(HOSTS), "a trial on each worker")
        orphans = [each.pid for each in psutil.Process(workers["killed"].pid).children(True)]
        workers["killed"].send_signal(signal.SIGKILL)
        star.cut("cut")
        (tmp_path / "sound.shut").unlink()

        assert command("soak", game, *SOAK, "--out", tmp_path / "near", "--workers", 1) == 0
        told = json.loads(soak.communicate()[0].splitlines()[-1])
        assert (soak.returncode, told["trials"], told["failures"]) == (0, TRIALS, 0)
        assert told["faults"] and orphans and all(map(is_gone, orphans))
    far = trials_in(tmp_path / "far")
    assert len(far) == TRIALS and far == trials_in(tmp_path / "near")
