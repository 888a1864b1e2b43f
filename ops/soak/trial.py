"""A trial and its verdict, as plain data.

Each kind of trial is a package here with `plan(entry, seed, ticks) -> Trial` and
`run(entry, trial) -> Verdict`, where `entry` is the game's file, folder or pack. `run` takes any
subset of a plan's faults and any fewer ticks, which is how a failure is shrunk.
"""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Kind = Literal["fast", "net", "full"]
Driver = Literal["autopilot", "generated", "idle"]
Check = Literal["hash", "invariant", "error", "stall", "memory", "processes", "data"]


class Fault(Struct, frozen=True, array_like=True):
    """Something that is done to the run once it has played `tick` ticks."""

    tick: int
    kind: str
    # A process, a link or a file.
    target: str = ""
    # Ticks, milliseconds or bytes, by its kind.
    amount: int = 0


class Trial(Struct, frozen=True):
    kind: Kind
    # Of the world, of its input and of its plan.
    seed: int
    ticks: int
    driver: Driver
    faults: tuple[Fault, ...] = ()


class Failure(Struct, frozen=True):
    check: Check
    tick: int
    message: str
    # The same for each failure with this cause, such as a field or a line. It has no tick or value.
    place: str = ""


class Verdict(Struct):
    trial: Trial
    # All that were taken, the undisturbed run's among them.
    ticks: int = 0
    # By kind, those that were really done.
    faults: dict[str, int] = {}
    # The ticks played and the bytes in use, at a few moments.
    memory: list[tuple[int, int]] = []
    # By kind of fault, the milliseconds until the run went on.
    recoveries_ms: dict[str, list[float]] = {}
    failure: Failure | None = None
    # With a failure, the bytes of a recording that leads up to it.
    recording: bytes = b""
    # Of wall clock. Whoever calls `run` fills it in.
    seconds: float = 0.0

    def shorten_paths(self, entry: Path) -> None:
        """Its failure then names the game's files alike, wherever the game lies."""
        if self.failure:
            told = self.failure.message.replace(f"{entry if entry.is_dir() else entry.parent}/", "")
            self.failure = replace(self.failure, message=told)
