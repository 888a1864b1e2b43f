"""`memory`: resident sizes, each read from outside a process of its own."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import tickwork as tw
from tickwork.hosts.supervision.plan import ListProcesses
from tickwork.hosts.supervision.starting import python_module
from tickwork.ops.bench.commands import live_run, processes, until
from tickwork.ops.bench.measure import MemoryRow
from tickwork.ops.bench.storage import Velocity
from tickwork.ops.live import request

MILLION = 1_000_000
_COMPONENT_BYTES = 16
# By now the journal and every cache are full.
_WARM_TICKS = 150_000
# What the allocators wander by.
_GROWTH_MB_MAX = 2.0


def resident_mb(pid: int | None) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


def memory_row(name: str, ours_mb: float, limit_mb: float) -> MemoryRow:
    return MemoryRow(name, round(ours_mb, 1), limit_mb, ours_mb < limit_mb)


def memory() -> Iterator[MemoryRow]:
    with live_run("rooms", "--profile", "server", "--autopilot") as run:
        until(lambda: request(run, ListProcesses()).tick > 300, 0.1)
        yield memory_row("memory-server", resident_mb(processes(run)["kernel"].pid), 80)
    entities_mb = float(subprocess.check_output(python_module(__name__)))
    yield memory_row("memory-entities", entities_mb, 2 * _COMPONENT_BYTES)


def growth() -> Iterator[MemoryRow]:
    """A game that spawns, destroys, draws and sounds for ever, with every service in a process."""
    game = str(Path(__file__).with_name("fountain"))
    with live_run(game, "--profile", "offscreen", "--unpaced") as run:
        sizes = []
        for tick in (_WARM_TICKS, _WARM_TICKS + MILLION):
            while request(run, ListProcesses()).tick < tick:
                time.sleep(0.5)
            sizes.append(
                {row.name: (row.pid, resident_mb(row.pid)) for row in processes(run).values()}
            )
    for name, (pid, before_mb) in sizes[0].items():
        assert sizes[1][name][0] == pid, f"{name} was restarted"
        yield memory_row(f"growth-{name}", sizes[1][name][1] - before_mb, _GROWTH_MB_MAX)


def _measure_entities() -> None:
    world = tw.Game("bench").world()
    world.spawn_many(10, tw.Pos(1, 2), Velocity(3, 4))
    world.step()
    before_mb = resident_mb(os.getpid())
    world.spawn_many(MILLION, tw.Pos(1, 2), Velocity(3, 4))
    world.step()
    print(resident_mb(os.getpid()) - before_mb)


if __name__ == "__main__":
    _measure_entities()
