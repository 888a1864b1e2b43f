import json
import os
import shutil
import subprocess
import sys

import pytest

from tickwork.ops import dev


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


def test_play_without_a_display_says_so_and_takes_a_picture(tmp_path, monkeypatch, capfd):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(dev, "ROOT", tmp_path)
    monkeypatch.setattr(dev, "ENVIRONMENT", dev.Path(sys.prefix))
    monkeypatch.setattr(dev, "prepare", lambda *_, **__: None)
    assert dev.play(["--ticks", "90"]) == 0
    assert "no display" in capfd.readouterr().out
    assert (tmp_path / "out" / "platformer.png").stat().st_size > 5000


def test_bench_reports_rows_as_json():
    command = [sys.executable, "-m", "tickwork.ops.cli", "bench"]
    printed = subprocess.check_output([*command, "rows", "--json"], text=True)
    (row,) = json.loads(printed.splitlines()[-1])
    assert (row["name"], row["peer"]) == ("rows", "python")
    assert row["speedup"] == pytest.approx(row["peer_ms"] / row["ours_ms"], rel=0.02)
    misspelt = subprocess.run([*command, "rose"], capture_output=True, text=True)
    assert misspelt.returncode == 2
    assert "Did you mean 'rows'?" in misspelt.stderr
