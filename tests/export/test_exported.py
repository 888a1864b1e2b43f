import json
import signal
import subprocess
from pathlib import Path

import pytest
from live import TICKWORK
from manual.elsewhere import documented, runs
from PIL import Image

from tickwork.messages.errors import TickworkError
from tickwork.ops.cli import main
from tickwork.ops.export import trial

FLAGS = ("--autopilot", "--ticks", "200", "--json")
OFFSCREEN = ("--profile", "offscreen", "--frame-rate", "1", "--screenshot", "last.png")


@pytest.mark.timeout(900)
@runs("tickwork export *", "dist/*")
def test_platformer_plays_with_no_python_to_the_same_hash_through_a_kill(lab):
    # One export stands for the manual's two, which differ only in their game.
    _, *words = documented("tickwork export *", {"pong.py": "platformer"})
    command = [*TICKWORK, *words, "--json"]
    done = subprocess.run(command, cwd=lab.folder, env=lab.environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    program, *flags = documented("dist/*")
    told = json.loads(done.stdout)
    assert (told["program"], told["tried"]["profile"]) == (str(lab.folder / program), "offscreen")
    expected = lab.call("run", "platformer", *FLAGS, "--profile", "server", "--unpaced").result[
        "hash"
    ]

    (moved := lab.folder / "móved away").mkdir()
    (lab.folder / "dist").rename(moved / "dist")
    kept = {name: text for name, text in lab.environment.items() if not name.startswith("PYTHON")}
    lab.environment = kept | {"PATH": "", "XDG_CACHE_HOME": str(lab.folder / "cache")}
    run = lab.start(*flags, *FLAGS, *OFFSCREEN, program=[moved / program])
    run.until(lambda: all(row.state == "running" for row in run.rows().values()), "the start")
    run.act("pause")
    for name, row in run.rows().items():
        mapped = Path(f"/proc/{row.pid}/maps").read_text().splitlines()
        assert not [line for line in mapped if "python" in line and str(moved) not in line], name
    run.act("step", 30)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    run.act("resume")

    assert run.result["hash"] == expected and run.status == 0
    assert "Compiling" not in run.log and "Traceback" not in run.log
    assert len(Image.open(lab.folder / "last.png").getcolors(2**24)) > 20
    lab.assert_nothing_left()
    names = {file.name for file in moved.rglob("*")}
    assert not names & {"sokoban", "distributed", "editor", "libstdc++.so.6", "pytest"}
    assert list(moved.glob("dist/*/third-party-licences/numpy-*/LICENSE*"))
    assert list(moved.glob("dist/*/third-party-licences/libportaudio*/copyright"))


def test_the_games_own_folder_is_no_place_for_it(tmp_path, capsys):
    (tmp_path / "main.py").write_text("import tickwork as tw\ngame = tw.Game('small')\n")
    assert main(["export", str(tmp_path), "--out", str(tmp_path)]) == 2
    assert "the game's own files are in it" in capsys.readouterr().err


def test_one_that_cannot_draw_is_kept_only_where_nothing_can_and_with_the_right_hash(tmp_path):
    blind = tmp_path / "blind"
    blind.write_text("""#!/bin/sh\necho '{"hash": "1f"}'\ntest "$2" != offscreen\n""")
    blind.chmod(0o755)
    assert trial.try_export(blind, [], "1f", can_draw=lambda: False) == ("server", "1f")
    with pytest.raises(TickworkError, match="does not run"):
        trial.try_export(blind, [], "1f", can_draw=lambda: True)
    with pytest.raises(TickworkError, match="its hash is 1f, and the game's is 2e"):
        trial.try_export(blind, [], "2e", can_draw=lambda: False)
