import json
import signal
import subprocess
from pathlib import Path

import pytest
from live import TICKWORK
from manual.elsewhere import documented, runs
from PIL import Image

from tickwork.ops.cli import main

FLAGS = ("--profile", "offscreen", "--autopilot", "--ticks", "200", "--json")


@pytest.mark.timeout(900)
@runs("tickwork export *", "dist/*")
def test_platformer_plays_with_no_python_to_the_same_hash_through_kills(lab):
    # One export stands for the manual's two, which differ only in their game.
    _, *words = documented("tickwork export *", {"pong.py": "platformer"})
    command = [*TICKWORK, *words, "--json"]
    done = subprocess.run(command, cwd=lab.folder, env=lab.environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    program, *flags = documented("dist/*")
    assert json.loads(done.stdout)["program"] == str(lab.folder / program)
    expected = lab.call("run", "platformer", *FLAGS, "--unpaced").result["hash"]

    (moved := lab.folder / "móved away").mkdir()
    (lab.folder / "dist").rename(moved / "dist")
    kept = {name: text for name, text in lab.environment.items() if not name.startswith("PYTHON")}
    lab.environment = kept | {"PATH": "", "XDG_CACHE_HOME": str(lab.folder / "cache")}
    run = lab.start(*flags, *FLAGS, "--screenshot", "last.png", program=[moved / program])
    run.until(lambda: all(row.state == "running" for row in run.rows().values()), "the start")
    run.act("pause")
    for name, row in run.rows().items():
        mapped = Path(f"/proc/{row.pid}/maps").read_text().splitlines()
        assert not [line for line in mapped if "python" in line and str(moved) not in line], name
    run.act("step", 30)
    for name in ("script", "render", "kernel"):
        run.signal(name, signal.SIGKILL)
        run.until_restarted(name)
    run.act("resume")

    assert run.result["hash"] == expected and run.status == 0
    assert "Compiling" not in run.log and "Traceback" not in run.log
    assert len(Image.open(lab.folder / "last.png").getcolors(2**24)) > 20
    lab.assert_nothing_left()
    names = {file.name for file in moved.rglob("*")}
    assert not names & {"sokoban", "distributed", "editor", "libstdc++.so.6", "pytest"}
    assert list(moved.glob("dist/*/third-party-licences/numpy-*/LICENSE*"))


def test_the_games_own_folder_is_no_place_for_it(tmp_path, capsys):
    (tmp_path / "main.py").write_text("import tickwork as tw\ngame = tw.Game('small')\n")
    assert main(["export", str(tmp_path), "--out", str(tmp_path)]) == 2
    assert "the game's own files are in it" in capsys.readouterr().err
