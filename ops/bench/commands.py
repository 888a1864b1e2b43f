"""`start` and `restart`: real runs of the samples, started as a user starts them."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from statistics import median

import psutil

from tickwork.hosts.supervision.plan import Act, ListProcesses, ProcessRow
from tickwork.hosts.supervision.runs import RunFolder, find_run
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.ops.bench.measure import Row, row
from tickwork.ops.bench.record import DRIFT
from tickwork.ops.live import request

TICKWORK = (sys.executable, "-P", "-m", "tickwork.ops.cli")
_REPEATS = 5
_PATIENCE_S = 60


def _command_ms(*command: str) -> float:
    times = []
    for _ in range(_REPEATS + 1):
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return median(times[1:]) * 1000


def _python_ms() -> float:
    """The least that any of our processes could take."""
    return _command_ms(sys.executable, "-c", "import numpy, zmq")


def start() -> Iterator[Row]:
    """Each is the whole command, so shutting down counts too."""
    python_ms = _python_ms()
    has_display = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    profile = "desktop" if has_display else "offscreen"
    with tempfile.TemporaryDirectory() as folder:
        for name, game, numba_ms in (("start", "rooms", 0), ("start-physics", "sandbox", 1500)):
            run = *TICKWORK, "run", game, "--ticks", "1", "--profile"
            ours_ms = _command_ms(*run, "server")
            yield row(name, ours_ms, "python", python_ms, limit_ms=1000 + numba_ms)
            ours_ms = _command_ms(*run, profile, "--screenshot", f"{folder}/first.png")
            yield row(f"{name}-{profile}", ours_ms, "python", python_ms, limit_ms=3000 + numba_ms)
        started, no_cache = time.perf_counter(), os.environ | {"XDG_CACHE_HOME": folder}
        subprocess.run([*run, "server"], check=True, capture_output=True, env=no_cache)
        ours_ms = 1000 * (time.perf_counter() - started)
    yield row("start-compiling", ours_ms, "python", python_ms, limit_ms=30_000)


def until(condition: Callable[[], object], pause_s: float = 0.005) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise TickworkError(f"the run did not get there in {_PATIENCE_S} s")
        time.sleep(pause_s)


def processes(run: RunFolder) -> dict[str, ProcessRow]:
    return {process.name: process for process in request(run, ListProcesses()).processes}


@contextmanager
def live_run(*arguments: str, **environment: str) -> Iterator[RunFolder]:
    name = f"bench-{os.getpid()}"

    def is_serving() -> bool:
        with suppress(ContentError):
            return request(find_run(name), ListProcesses()).tick > 0
        return False

    command = (*TICKWORK, "run", *arguments, "--name", name)
    quiet, whole = subprocess.DEVNULL, os.environ | environment
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=whole) as process:
        try:
            until(is_serving, 0.05)
            yield find_run(name)
        finally:
            process.terminate()


def _healing_ms(run: RunFolder, name: str, after_ticks: int = 0) -> float:
    goal = request(run, ListProcesses()).tick + after_ticks
    until(lambda: request(run, ListProcesses()).tick >= goal, 0.05)
    before = processes(run)[name]
    assert before.pid
    started = time.perf_counter()
    psutil.Process(before.pid).kill()
    until(lambda: (now := processes(run)[name]).state == "running" and now.pid != before.pid)
    return (time.perf_counter() - started) * 1000


def _resuming_ms(run: RunFolder, name: str) -> float:
    """On to a tick that needs the new one's work, which for compute means compiling first."""
    healing_ms, started = _healing_ms(run, name), time.perf_counter()
    before = request(run, Act("pause")).tick
    assert request(run, Act("step")).tick > before
    return healing_ms + (time.perf_counter() - started) * 1000


def restart() -> Iterator[Row]:
    """A fresh run for each round of kills, since deaths in a row are restarted more slowly."""
    limits_ms = {"script": 500, "audio": 500, "input": 500, "render": 1500, "kernel": 3000}
    times: dict[str, list[float]] = {name: [] for name in limits_ms}
    for _ in range(_REPEATS):
        with live_run("rooms", "--profile", "offscreen", "--autopilot") as run:
            for name, taken in times.items():
                taken.append(_healing_ms(run, name))
    limits_ms["compute"], times["compute"] = 500, []
    for _ in range(_REPEATS):
        with live_run("flock", "--profile", "offscreen") as run:
            times["compute"].append(_resuming_ms(run, "compute"))
    python_ms = _python_ms()
    with live_run(DRIFT, "--profile", "offscreen", "--unpaced") as run:
        large_ms = [_healing_ms(run, "kernel", after_ticks=10_000) for _ in range(3)]
    for name, limit_ms in limits_ms.items():
        label = "restart" if name == "script" else f"restart-{name}"
        yield row(label, median(times[name]), "python", python_ms, limit_ms=limit_ms)
    yield row("restart-kernel-100k", median(large_ms), "python", python_ms, limit_ms=3000)
