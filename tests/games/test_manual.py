"""The programs in the manual type-check. tests/manual runs them."""

import re
import subprocess
import sys

from manual.pages import README, ROOT, snippets

PAGES = [
    "games",
    "saves",
    "animation",
    "physics",
    "prefabs",
    "orders",
    "settings",
    "grids",
    "compute",
    "queries",
]
BLOCKS = [block for page in PAGES for block in snippets(page, "python")]
PROGRAMS = [block for block in BLOCKS if "import tickwork" in block]


def test_the_programs_type_check_and_a_wrong_one_does_not(tmp_path):
    wrong = "import tickwork as tw\nfor pos in tw.World().each(tw.Pos):\n    pos.z = tw.Pos('left')"
    for number, program in enumerate([wrong, *PROGRAMS]):
        (tmp_path / f"program{number}.py").write_text(program)
    # With other options in the engine's own cache, each check would undo the other's.
    flags = ["--follow-imports=silent", "--cache-dir=.mypy_cache/manual"]
    command = [sys.executable, "-m", "mypy", *flags, *tmp_path.glob("*.py")]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    errors = re.findall(r"(program\d+)\.py:\d+: error: .*\[(.+)\]", report)
    assert sorted(errors) == [("program0", "arg-type"), ("program0", "attr-defined")], report


def test_the_readme_shows_the_real_pong():
    pong = (ROOT / "content/games/pong/pong.py").read_text("utf-8")
    assert pong in snippets(README, "python")
