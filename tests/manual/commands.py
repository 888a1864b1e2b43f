"""Running a page's commands. Each is given an end, and no window where that is not its point."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from live import TICKWORK

from manual.elsewhere import is_run_elsewhere
from tickwork.ops import cli

ENDS = {
    "run": "--ticks 20 --unpaced",
    "synctest": "--ticks 4",
    "soak": "--trials 1 --ticks 10 --kinds fast --workers 1",
    "batch": "--seeds 1 --ticks 30 --workers 0",
    "serve": "--host 127.0.0.1 --port 0 --ticks 20 --players 1",
    "join": "--profile server",
    "replay": "--profile server",
    "edit": "--profile server",
    "view": "--screenshot view.png",
}
CODE = re.compile(r"\b[0-9a-z]{60,}")
NEED_A_PICTURE = {"--fullscreen", "--frame-rate", "--screenshot", "--quality", "--wav"}
# These take over their process's streams.
NEED_A_PROCESS = {"--log-format", "--trace", "--pacing"}


def with_an_end(words, stays=False):
    """The words after `tickwork`. Of two flags with one name, the later counts."""
    command, ends = words[0], ENDS.get(words[0], "").split()
    if command == "run":
        ends = [*ends * (not stays), "--profile", _profile_for(words)]
    elif command == "view" and words[1].endswith((".glb", ".hdr")):
        ends += ["--size", "32", "18", "--quality", "low"]
    elif command == "annotate":
        words = [word for word in words if word != "--watch" or stays]
    return [*words, *ends]


def _profile_for(words):
    """One that draws is spared three processes, which are most of the time that it takes."""
    usual = "offscreen" if NEED_A_PICTURE & set(words) else "server"
    name = words[words.index("--profile") + 1] if "--profile" in words else usual
    if name not in ("offscreen", "browser"):
        return name
    lean = f'extends = "{name}"\nkernel.placement = "inline"\nservices.input = false\n'
    Path("lean.toml").write_text(lean + "services.audio = false" * ("--wav" not in words))
    return "lean.toml"


class Shell:
    """Runs commands in the working folder. What it leaves running ends with the lab."""

    def __init__(self, lab):
        self.lab, self.running, self._code = lab, [], ""

    def run(self, words, stays=False):
        """Returns the exit status, or None for one that another test runs."""
        if is_run_elsewhere(words):
            return None
        program, *rest = words
        match program:
            case "tickwork":
                return self._tickwork(rest, stays)
            case "python" if rest[0].endswith(".py"):
                return call(sys.executable, rest[0], *with_an_end(["run", *rest[1:]])[1:])
            case "pytest":
                return _pytest(rest)
            case "cp" | "mkdir":
                return call(*words)
        raise AssertionError(f"nothing runs {program!r}. Teach tests/manual/commands.py to.")

    def _tickwork(self, words, stays):
        words = with_an_end([self._code if word == "CODE" else word for word in words], stays)
        if words[0] == "serve":
            server = self.start(*words)
            self._code = server.until(lambda: CODE.search(server.output + server.log), "a code")[0]
        elif stays or (words[0] == "edit" and not words[1].endswith(".twrec")):
            run = self.start(*words)
            run.until(lambda: "starting" not in {row.state for row in run.rows().values()})
            if not stays:
                run.act("stop")
                return run.wait().status
        elif NEED_A_PROCESS & set(words):
            return call(*TICKWORK, *words)
        else:
            return cli.main(words)
        return 0

    def start(self, *words, **options):
        self.running.append(self.lab.start(*words, **options))
        return self.running[-1]

    def logs(self):
        return "".join(run.output + run.log for run in self.running)


def _pytest(words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.syspath_prepend(os.getcwd())
        # pytest removes this as its tests end, and the outer pytest expects to.
        patch.setenv("PYTEST_CURRENT_TEST", "")
        return pytest.main([*words, "-s", "-p", "no:faulthandler"])


def call(*command, **options):
    return subprocess.run(command, stdin=subprocess.DEVNULL, check=False, **options).returncode
