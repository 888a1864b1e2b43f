"""Tickwork installed outside the checkout, as a user gets it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "-q"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
RUN = ["run", "rooms", "--autopilot", "--unpaced", "--ticks", "120", "--json"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed afresh, so that uncommitted work is tested too."""
    copy = tmp_path_factory.mktemp("repository") / "source"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "out", "tests")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=ignored)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "A copy"]):
        run(*git, *step)
    return copy


def test_a_wheel_that_is_built_from_git_installs_and_plays_rooms(repository, tmp_path):
    run(*PIP, "wheel", *OFFLINE, "-w", tmp_path, f"git+file://{repository}")
    (wheel,), site = tmp_path.glob("*.whl"), tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, wheel)
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"bin", "tickwork"}
    outside = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    where = "import tickwork.kernel.world as world; print(world.__file__)"
    assert run(sys.executable, "-c", where, **outside).startswith(str(site))

    picture = tmp_path / "rooms.png"
    flags = ["--profile", "offscreen", "--screenshot", picture, "--wav", tmp_path / "rooms.wav"]
    installed = run(site / "bin" / "tickwork", *RUN, *flags, **outside)
    here = run(sys.executable, "-m", "tickwork.ops.cli", *RUN, "--profile", "server")
    assert json.loads(installed)["hash"] == json.loads(here)["hash"]
    assert picture.stat().st_size > 5000
