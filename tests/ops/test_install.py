"""Tickwork installed outside the checkout, as a user gets it."""

import json
import os
import shutil
import subprocess

from live import TICKWORK
from manual.elsewhere import all_documented, runs
from manual.pages import ROOT
from manual.scratch import OFFLINE, new_environment

RUN = ["run", "rooms", "--autopilot", "--unpaced", "--ticks", "30", "--json"]
# Starting processes is most of what a short run costs.
LEAN = """extends = "offscreen"
kernel.placement = "inline"
services.script.placement = "inline"
services.input = false
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


@runs("pip install *")
def test_all_that_the_manual_installs_is_found_and_plays_rooms(tmp_path):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "out", "tests")
    checkout = shutil.copytree(ROOT, tmp_path / "checkout", symlinks=True, ignore=ignored)
    site, programs = new_environment(tmp_path / "venv"), tmp_path / "venv/bin"
    variables = {name: text for name, text in os.environ.items() if not name.startswith("PYTHON")}
    # In one go, or each would build the same wheel.
    wanted = [word for words in all_documented("pip install *") for word in words[2:]]
    pip = [programs / "python", "-m", "pip", "install", "--no-compile"]
    said = run(*pip, *wanted, cwd=checkout, env=variables | OFFLINE).stderr
    assert "does not provide the extra" not in said
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"borrowed.pth", "tickwork"}
    shutil.rmtree(checkout)

    picture = tmp_path / "rooms.png"
    (tmp_path / "lean.toml").write_text(LEAN)
    flags = ["--profile", "lean.toml", "--frame-rate", "1", "--screenshot", picture]
    flags += ["--wav", tmp_path / "rooms.wav"]
    installed = run(programs / "tickwork", *RUN, *flags, cwd=tmp_path, env=variables)
    here = run(*TICKWORK, *RUN, "--profile", "server")
    assert json.loads(installed.stdout)["hash"] == json.loads(here.stdout)["hash"]
    assert picture.stat().st_size > 5000 and (site / "tickwork/kernel/__pycache__").is_dir()
