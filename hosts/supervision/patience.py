"""A watchdog's limit, in time for which the process could have run."""

from contextlib import suppress
from pathlib import Path
from time import monotonic_ns

# A healthy process is seldom waited for this long, and so costs no look. It is over the most that
# a watchdog counts in one turn, so that each new wait is seen to begin.
_USUAL_WAIT_S = 0.3


class Patience:
    """For one kind of wait on one process. With no `pid`, all of the time counts."""

    def __init__(self, pid: int = 0) -> None:
        self._pid = pid
        self._began: tuple[int, dict[str, int]] | None = None

    def has_run_out(self, waited_s: float, limit_s: float) -> bool:
        """Call it at each turn, with the length of the wait so far."""
        if waited_s < _USUAL_WAIT_S or not self._pid:
            self._began = None
        elif self._began is None:
            self._began = monotonic_ns(), _queued_ns(self._pid)
        elif waited_s > limit_s:
            began_ns, before = self._began
            # Of any thread, since the one that answers may be waiting for it.
            queued = [ns - before.get(thread, 0) for thread, ns in _queued_ns(self._pid).items()]
            waited_s *= 1 - max(queued, default=0) / (monotonic_ns() - began_ns)
        return waited_s > limit_s


def _queued_ns(pid: int) -> dict[str, int]:
    """How long each thread has been ready to run, but without a processor. Only Linux says."""
    found = {}
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):  # it has just ended
                found[thread.name] = int((thread / "schedstat").read_bytes().split()[1])
    return found
