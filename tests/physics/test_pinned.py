"""If one of these hashes changes, so does SIMULATION_VERSION."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from physics import pinned

HASHES = {
    "pyramid": "01c4fde65508ff42",
    "sandbox": "046200ce5ff12744",
    "walkers": "ca030c8ff1b4c42a",
    "edits": "f4840292cd0b4d3e",
}


@pytest.mark.parametrize("name", HASHES)
def test_a_scene_ends_on_its_hash(name):
    assert pinned.SCENES[name]() == HASHES[name]


@pytest.mark.timeout(600)
def test_they_hold_on_a_generic_cpu_with_every_index_checked(tmp_path):
    """It compiles afresh, so it shows the progress too."""
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1"}
    places = {"XDG_CACHE_HOME": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[1])}
    command = sys.executable, "-P", pinned.__file__
    run = subprocess.run(
        command, env=os.environ | settings | places, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == HASHES
    assert "Compiling the physics" in run.stderr and "100%" in run.stderr


def test_a_game_without_physics_loads_no_numba():
    program = "import sys, tickwork as tw; tw.load('pong').world().step(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tickwork.kernel.world" in loaded and "numba" not in loaded
