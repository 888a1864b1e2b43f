"""Each process's memory, open files and children, read as a real run goes."""

import sys
from collections import defaultdict
from contextlib import suppress
from time import monotonic

import psutil

from tickwork.hosts.ticking.simulation import RING_BYTES_MAX
from tickwork.launch.profile import KERNEL
from tickwork.ops.soak.full.failing import Failed
from tickwork.ops.soak.full.running import RealRun
from tickwork.ops.soak.trial import Check
from tickwork.ops.soak.watching.growth import keeps_growing

READ_S = 0.25
_TOTALS_APART = 4
# A younger process may still be loading.
_READINGS_MIN = 16
# By gauge, the check that it fails and the growth that is let pass.
_GAUGES: dict[str, tuple[Check, int]] = {
    "bytes of memory": ("memory", 64 * 2**20),
    "open files": ("memory", 24),
    "children": ("processes", 8),
}


class Gauges:
    def __init__(self, run: RealRun) -> None:
        self._run, self._due, self._count = run, 0.0, 0
        # By name, pid and gauge. A replacement starts afresh.
        self._readings: dict[tuple[str, int, str], list[tuple[int, int]]] = defaultdict(list)
        # The ticks played, and the memory of all the processes.
        self.totals: list[tuple[int, int]] = []

    def read_if_due(self, played: int) -> bool:
        if monotonic() < self._due:
            return False
        self._due, run = monotonic() + READ_S, self._run
        serving = [row for row in run.rows.values() if row.state == "running"]
        names = {row.pid: row.name for row in serving if row.placement != "inline"}
        names |= {run.supervisor.pid: "supervisor"}
        names |= {run.far.pid: run.remote} if run.far and run.serves(run.remote) else {}
        processes = run.yard.processes()
        total = sum(
            self._read(names[each.pid], each, played) for each in processes if each.pid in names
        )
        if run.serves():
            self._count += 1
            if self._count % _TOTALS_APART == 1:
                self.totals.append((played, total))
        return True

    def _read(self, name: str, process: psutil.Process, played: int) -> int:
        if sys.platform == "win32":
            raise NotImplementedError("Windows has no descriptors to count")
        with suppress(psutil.Error):
            figures = process.memory_info().rss, process.num_fds(), len(process.children())
            for gauge, figure in zip(_GAUGES, figures, strict=True):
                self._readings[name, process.pid, gauge].append((played, figure))
            return int(figures[0])
        return 0

    def judge(self) -> None:
        for (name, _, gauge), readings in self._readings.items():
            check, floor = _GAUGES[gauge]
            # The snapshots for a rewind take a while to fill their ring.
            floor += RING_BYTES_MAX * (name == KERNEL and gauge == "bytes of memory")
            (early, first), (late, last) = readings[0], readings[-1]
            is_settled = len(readings) >= _READINGS_MIN and late > early
            if is_settled and keeps_growing(readings, floor / (late - early)):
                message = f"{name} keeps growing: from {first:,} {gauge} to {last:,}"
                raise Failed(check, self._run.tick, message, f"{name}: {gauge}")
