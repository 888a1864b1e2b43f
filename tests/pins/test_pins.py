"""Every pin holds, both with this processor's own instructions and with the plainest."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pins import everything

from tickwork.content.locate import sample_names
from tickwork.ops.cli import main
from tickwork.ops.pins import PINS, Run

TABLE = PINS | everything.SCENES
# With this processor's own instructions, tests/games plays these to a pinned hash already.
HELD_ELSEWHERE = {"duel", "platformer", "rooms"}
# Compiled code with its indices checked is cached in folders of its own.
PLAIN = {
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_BOUNDSCHECK": "1",
    "NPY_DISABLE_CPU_FEATURES": " ".join(
        np.show_config("dicts")["SIMD Extensions"].get("found", ())
    ),
    "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX2,-FMA",
    "PYTHONPATH": str(Path(__file__).parents[1]),
}


def plainly(*words):
    command = sys.executable, "-P", *words
    run = subprocess.run(command, env=os.environ | PLAIN, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return run.stdout


def test_each_sample_has_a_pin():
    assert sorted(PINS) == sample_names()


@pytest.mark.parametrize("name", sorted(TABLE.keys() - HELD_ELSEWHERE))
def test_a_pin_holds(name):
    assert TABLE[name].make() == TABLE[name].hash


@pytest.mark.timeout(900)
def test_all_hold_on_a_plain_processor_with_every_index_checked():
    count = len(TABLE | everything.RECORDINGS)
    assert everything.RECORDINGS and f"\n{count} of {count} agree" in plainly(everything.__file__)


def test_that_processor_is_plain():
    program = (
        "from numba.core.registry import cpu_target\n"
        "from numpy.lib.introspect import opt_func_info\n"
        "print(cpu_target.target_context.codegen().magic_tuple()[1:])\n"  # in the cache's keys
        "loops = [each for kinds in opt_func_info().values() for each in kinds.values()]\n"
        "print({each['current'][:8] for each in loops})"
    )
    assert plainly("-c", program).splitlines() == ["('generic', '')", "{'baseline'}"]


def test_the_command_says_what_agrees(capsys):
    assert main(["pins", "Pong"]) == 0
    first, last = capsys.readouterr().out.splitlines()
    assert first.split() == ["pong", PINS["pong"].hash, "ok"] and last.startswith("1 of 1 agree")


def test_the_command_says_what_differs(capsys, monkeypatch):
    monkeypatch.setitem(PINS, "pong", PINS["pong"]._replace(make=Run("pong", seed=1, ticks=3)))
    assert main(["pins", "pong"]) == 1
    assert f"differs from {PINS['pong'].hash}\n0 of 1 agree" in capsys.readouterr().out
    assert main(["pins", "pong", "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert (result["ok"], result["differing"]) == (False, ["pong"])


def test_the_command_refuses_an_unknown_name(capsys):
    assert main(["pins", "pong", "valey"]) == 2
    told = capsys.readouterr()
    assert not told.out and "Did you mean 'valley'?" in told.err
