"""What the tests have workers do. They go whole, as a script's functions would."""

import os
import subprocess
import sys
import time

import cloudpickle

import tickwork as tw

cloudpickle.register_pickle_by_value(sys.modules[__name__])

GAME = {
    "main.py": """
from pathlib import Path
import tickwork as tw

game = tw.Game("adder")
STEP = int((Path(__file__).parent / "step.txt").read_text())

class Sum(tw.State):
    total: int = 0

@game.system
def add(world: tw.World, sum: Sum):
    sum.total += STEP
    if world.tick == 50:
        raise ValueError("too far")
""",
    "step.txt": "3",
    "diary.txt": "private",
}
_SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(170)"]


def call(entry, job):
    return job(entry)


def pid(entry, job):
    return os.getpid()


def played(entry, ticks):
    test = tw.Playtest(entry)
    test.step(ticks)
    return test.world.hash()


def linger(entry, note):
    """Notes itself and a process that left its session, then hangs. The second time, it returns."""
    if note is None or note.exists():
        return "done"
    stray = subprocess.Popen(_SLEEPER, start_new_session=True)
    note.with_suffix(".draft").write_text(f"{os.getpid()} {stray.pid}")
    note.with_suffix(".draft").rename(note)
    time.sleep(170)


def lingering(note):
    return [int(each) for each in note.read_text().split()] if note.exists() else []
