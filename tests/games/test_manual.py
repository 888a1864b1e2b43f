"""The programs in the manual run, and type-check."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import tickwork as tw

ROOT = Path(__file__).parents[2]
PAGES = "".join(
    (ROOT / f"docs/{page}.md").read_text("utf-8")
    for page in ("games", "saves", "animation", "physics", "prefabs", "orders", "settings", "grids")
)
BLOCKS = re.findall(r"```python\n(.*?)```", PAGES, re.S)
PROGRAMS = [block for block in BLOCKS if "import tickwork" in block]


@pytest.mark.parametrize("number", range(len(PROGRAMS)))
def test_a_program_runs(tmp_path, number):
    (tmp_path / "main.py").write_text(PROGRAMS[number])
    game = tw.load(tmp_path)
    world, copy = game.world(), game.world(seed=1)
    for tick in range(240):
        world.step(tw.orders.SetControl(0, name, tick % 2) for name in game.controls)
    game.screen(world)
    copy.restore(world.snapshot())
    assert world.step() == copy.step()
    assert world.hash() == copy.hash()


def test_the_programs_type_check_and_a_wrong_one_does_not(tmp_path):
    compute = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/compute.md").read_text("utf-8"), re.S
    )
    wrong = "import tickwork as tw\nfor pos in tw.World().each(tw.Pos):\n    pos.z = tw.Pos('left')"
    for number, program in enumerate([wrong, *PROGRAMS, *compute]):
        (tmp_path / f"program{number}.py").write_text(program)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", *tmp_path.glob("*.py")]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    errors = re.findall(r"(program\d+)\.py:\d+: error: .*\[(.+)\]", report)
    assert sorted(errors) == [("program0", "arg-type"), ("program0", "attr-defined")], report


def test_the_readme_shows_the_real_pong():
    pong = (ROOT / "content/games/pong/pong.py").read_text("utf-8")
    assert f"```python\n{pong}```" in (ROOT / "README.md").read_text("utf-8")


def test_the_folder_example_loads(tmp_path):
    text = (ROOT / "docs/folders.md").read_text("utf-8")
    for name, body in re.findall(r"```\w+\n# (\S+)\n(.*?)```", text, re.S):
        (tmp_path / name).write_text(body)
    world = tw.load(tmp_path).world()
    world.step([tw.orders.SetControl(0, "move", 1)])
    assert world.first(tw.Pos)[tw.Pos].x == 322
