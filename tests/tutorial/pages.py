"""Following a tutorial as it is written: each step's code, and then its commands."""

import re
import shlex
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# A reader closes the window. Here the run is given an end, and mostly no window.
ENDS = {
    "run": ["--ticks", "60", "--unpaced", "--profile", "server"],
    "replay": ["--ticks", "60", "--unpaced", "--profile", "offscreen"],
    "synctest": ["--ticks", "120"],
}


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks_in(text):
    """Each one's language and text. One with no language has commands."""
    return re.findall(r"```(\w*)\n(.*?)```", text, re.S)


def follow(lab, blocks, write):
    """Hands each block of code to `write`, runs each command, and returns how many there were."""
    commands = 0
    for language, text in blocks:
        if language:
            write(text)
        for program, *words in map(shlex.split, text.splitlines() * (not language)):
            commands += 1
            if program == "pytest":
                done = lab.call("-m", program, *words, program=[sys.executable])
                assert "2 passed" in done.output
            else:
                done = lab.call(*words, *ENDS.get(words[0], ()))
                assert (program, done.status) == ("tickwork", 0)
    return commands


def add_to_its_file(folder, block):
    """A block that begins with its file's name, put above a last `return` or over its namesake."""
    first, _, text = block.partition("\n")
    file = folder / first.split()[1]
    file.parent.mkdir(exist_ok=True)
    before = file.read_text("utf-8") if file.exists() else ""
    for name in re.findall(r"^function ([\w.]+\()", text, re.M):
        before = re.sub(rf"^function {re.escape(name)}.*?^end\n", "", before, flags=re.M | re.S)
    body, found, returned = before.partition("\nreturn ")
    file.write_text(f"{body}\n{text}{found}{returned}", "utf-8")
