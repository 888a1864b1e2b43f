import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from manual.elsewhere import documented, runs
from manual.scratch import OFFLINE, new_environment
from packs.kit import write

from tickwork.ops import cli, dev

SMALL = {
    "ops/__init__.py": "",
    "tickwork/__init__.py": "",
    "tickwork/kernel/__init__.py": "",
    "tests/test_small.py": "def test_it_is_found():\n    assert __name__\n",
    # Starting processes is most of what a short run costs.
    "lean.toml": """extends = "offscreen"
        kernel.placement = "inline"
        services.input = false
        services.audio = false
        services.script.placement = "inline"
        services.compute.placement = "inline"
    """,
}
SMALL_PROJECT = """
[tool]
setuptools.packages = ["tickwork"]
ruff.include = ["tickwork/*.py"]
mypy.packages = ["tickwork"]
importlinter.root_package = "tickwork"
importlinter.contracts = [{ name = "One", type = "layers", layers = ["tickwork.kernel"] }]

[project]
name = "small"
version = "1"

[project.optional-dependencies]
"""


@pytest.fixture
def debian(tmp_path, monkeypatch):
    """A machine that has only libvulkan1, and whose apt-get writes down how it was called."""
    scripts = {
        "dpkg-query": 'test "$3" = libvulkan1 && echo installed',
        "apt-get": f'echo "$@" >> {tmp_path}/calls',
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "env").symlink_to(shutil.which("env"))
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path / "calls"


def test_root_installs_only_what_is_missing(debian, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    assert dev.install_system_packages(["libvulkan1", "xvfb"])
    assert debian.read_text().splitlines() == [
        "-qq update",
        "-qq install -y --no-install-recommends xvfb",
    ]


def test_without_the_right_it_prints_the_line_to_run(debian, monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    assert not dev.install_system_packages(["libvulkan1", "xvfb", "xdotool"])
    assert capsys.readouterr().err.endswith("sudo apt-get install xvfb xdotool\n")
    assert not debian.exists()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The real ops/dev.py and tools, over a project small enough to install and check at once."""
    root = tmp_path_factory.mktemp("dev") / "checkout"
    project = tomllib.loads((dev.ROOT / "pyproject.toml").read_text())["project"]
    extras = "".join(f"{name} = []\n" for name in project["optional-dependencies"])
    write(root, SMALL | {"pyproject.toml": SMALL_PROJECT + extras})
    for file in (dev.__file__, dev.CONSTRAINTS):
        shutil.copy(file, root / "ops")
    new_environment(root / ".venv")
    for name in ("pip", "tickwork", "ruff", "mypy", "lint-imports", "pytest"):
        (root / ".venv/bin" / name).symlink_to(Path(sys.executable).with_name(name))
    # Should a system package be missing, the test fails, and this machine is not changed.
    for name in ("apt-get", "sudo"):
        (root / ".venv/bin" / name).symlink_to(shutil.which("false"))
    return root


def develop(checkout, command, *arguments):
    _, *words = documented(f"python3 ops/dev.py {command}")
    unwanted = ("DISPLAY", "WAYLAND_DISPLAY", "PYTHONPATH", "PYTEST_")
    variables = {name: text for name, text in os.environ.items() if not name.startswith(unwanted)}
    variables |= OFFLINE | {"PATH": f"{checkout}/.venv/bin:{os.environ['PATH']}"}
    # -S, since it must need no library.
    words = ["python3", "-S", *words, *arguments]
    done = subprocess.run(words, cwd=checkout, env=variables, capture_output=True, text=True)
    assert done.returncode == 0 and "does not provide the extra" not in done.stderr, done
    return done.stdout


@runs("python3 ops/dev.py play")
def test_play_without_a_display_says_so_and_takes_a_picture(checkout):
    flags = "--ticks", "30", "--frame-rate", "1", "--profile", "lean.toml"
    assert "no display" in develop(checkout, "play", *flags)
    assert (checkout / "out" / "platformer.png").stat().st_size > 5000
    assert list(checkout.glob(".venv/lib/*/site-packages/small-1.dist-info"))


@runs("python3 ops/dev.py test")
def test_test_runs_the_checks_and_the_tests(checkout):
    said = develop(checkout, "test", "--numprocesses=0")
    for words in ("All checks passed", "1 passed", "no issues found", "1 kept, 0 broken"):
        assert words in said
    assert (checkout / ".mypy_cache" / "win32").is_dir()


@runs("python3 ops/dev.py bench")
def test_bench_reports_rows_as_json(checkout):
    (row,) = json.loads(develop(checkout, "bench", "rows", "--json").splitlines()[-1])
    assert (row["name"], row["peer"]) == ("rows", "python")
    assert row["speedup"] == pytest.approx(row["peer_ms"] / row["ours_ms"], rel=0.02)


def test_a_misspelt_benchmark_gets_a_suggestion(capsys, monkeypatch):
    monkeypatch.setenv("TICKWORK_GUARD", "off")  # which it would otherwise set for good
    assert cli.main(["bench", "rose"]) == 2
    assert "Did you mean 'rows'?" in capsys.readouterr().err
