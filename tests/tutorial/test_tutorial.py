"""The tutorial's game, step by step. tests/manual runs its commands."""

import re
import subprocess
import sys

from manual.pages import ROOT, snippets
from PIL import Image

import tickwork as tw

CODE = snippets("tutorial", "python")
(TESTS,) = [text for text in CODE if "def test_" in text]
STEPS = [text for text in CODE if text is not TESTS]


def test_every_step_plays_and_takes_over_the_world_of_the_step_before(tmp_path):
    saved, hashes = None, []
    for count in range(1, len(STEPS) + 1):
        (tmp_path / "bricks.py").write_text("\n\n".join(STEPS[:count]))
        play = tw.Playtest(tmp_path / "bricks.py")
        for control in play.game.controls:
            play.press(control, ticks=5)
        play.step(seconds=2)
        play.texts()
        hashes.append(play.world.hash())
        saved, before = play.save(), saved
        play.load(before or saved)
        play.step()
    assert len(set(hashes[:4])) == 4


def test_the_autopilot_scores_and_the_wall_is_drawn(tmp_path):
    (tmp_path / "bricks.py").write_text("\n\n".join(STEPS))
    play = tw.Playtest(tmp_path / "bricks.py", autopilot=True)
    play.step(seconds=20)
    assert int(play.texts()[0].split()[1]) > 10
    picture = Image.open(play.screenshot(tmp_path / "bricks.png")).convert("RGB")
    assert (0xFF, 0x5D, 0x73) in [color for _, color in picture.getcolors(2**20)]


def test_the_tutorial_and_the_template_type_check_strictly(lab):
    assert lab.call("new", ".").status == 0
    lab.write("bricks.py", "\n\n".join(STEPS))
    lab.write("test_bricks.py", TESTS)
    crowd = """
import numpy as np
import tickwork as tw
world, xs = tw.World(), np.arange(3.0)
world.spawn_many(3, tw.Pos(xs, [1, 2, 3]), tw.Circle(tw.many(xs), color=tw.many(["red"] * 3)))
assert [circle.radius for circle in world.each(tw.Circle)] == [0, 1, 2]
"""
    exec(crowd, {})
    lab.write("crowd.py", crowd)
    lab.write("wrong.py", "import tickwork as tw\ntw.Pos().w\n")
    # With the project's own strict settings, so that its check and this one share their cache.
    command = [sys.executable, "-m", "mypy", "--strict", *lab.folder.glob("*.py")]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    faulted = re.findall(r"^(?!tickwork/)\S*?(\w+\.py):\d+: error", done.stdout, re.M)
    assert faulted == ["wrong.py"], done.stdout + done.stderr
