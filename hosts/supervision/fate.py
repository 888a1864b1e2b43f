"""What befalls a run: the starts and deaths that it tells of, and how it ends."""

from typing import Any

from tickwork.hosts.monitoring import log
from tickwork.hosts.supervision.kernel_watch import KernelWatch
from tickwork.hosts.supervision.plan import Ended
from tickwork.messages import spans


def say(text: str, event: str, level: log.Level = "warning", **fields: Any) -> None:
    log.tell(event, text, level, "tickwork: ", source="supervisor", **fields)


def restarting(wait_s: float) -> str:
    return "restarting it" + (f" in {wait_s:.2g} s" if wait_s else "")


class Fate:
    def __init__(self, kernel: KernelWatch) -> None:
        self._kernel = kernel
        self.ended: Ended | None = None

    def note_start(self, name: str, restarts: int) -> None:
        spans.mark(
            f"{name} is back" if restarts else f"{name} is ready",
            "restart" if restarts else "start",
        )
        if restarts:
            fields: dict[str, Any] = {"service": name, "restarts": restarts, "tick": self._tick}
            log.note("restart", f"{name} is back", source="supervisor", **fields)

    def say_death(self, text: str, name: str, cause: str) -> None:
        spans.mark(f"{name} died", "death", {"cause": cause})
        say(text, "death", service=name, cause=cause, tick=self._tick)

    def fail(self, error: str, status: int = 1) -> None:
        spans.mark("the run fails", "death", {"cause": error})
        self.ended = self.ended or Ended(status, error, tick=self._tick)

    @property
    def _tick(self) -> int:
        return self._kernel.pulse.tick
