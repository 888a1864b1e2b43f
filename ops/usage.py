"""The CPU and memory of a run's processes, as `top` shows them."""

from collections.abc import Sequence
from contextlib import suppress

import psutil
from msgspec import Struct

from tickwork.hosts.supervision.plan import ProcessRow


class Usage(Struct):
    name: str
    pid: int
    # Of one core, since the last look. None at the first.
    cpu_percent: float | None
    memory_mb: float


class UsageMeter:
    def __init__(self) -> None:
        self._known: dict[int, psutil.Process] = {}

    def look(self, rows: Sequence[ProcessRow]) -> list[Usage]:
        """`rows` begins with the kernel. An inline service is part of that one's figures."""
        names = {row.pid: row.name for row in rows if row.pid and row.placement != "inline"}
        if (kernel := rows[0]).pid:
            with suppress(psutil.Error):
                is_inline = kernel.placement == "inline"
                own = kernel.pid if is_inline else psutil.Process(kernel.pid).ppid()
                names[own] = kernel.name if is_inline else "supervisor"
        known, self._known, usages = self._known, {}, []
        for pid, name in names.items():
            with suppress(psutil.Error):  # it has just died
                process = self._known[pid] = known.get(pid) or psutil.Process(pid)
                percent, memory_mb = process.cpu_percent(), process.memory_info().rss / 1e6
                usages.append(Usage(name, pid, percent if pid in known else None, memory_mb))
        return usages
