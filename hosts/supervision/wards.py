"""What the supervisor remembers of each thing that it keeps alive."""

from dataclasses import dataclass
from functools import cached_property
from time import monotonic
from typing import Generic, TypeVar

from tickwork.hosts.supervision.children import Child
from tickwork.hosts.supervision.patience import Patience
from tickwork.hosts.supervision.plan import ProcessRow
from tickwork.launch.profile import KernelSpec, ServiceSpec

Spec = TypeVar("Spec", KernelSpec, ServiceSpec)


@dataclass(eq=False)
class Instance(Generic[Spec]):
    number: int
    spec: Spec
    # None if it is inline or remote.
    child: Child | None = None
    # Time that it has had to get ready, counted only while the kernel could answer it.
    starting_s: float = 0.0
    serving_since: float | None = None
    # The command line that asked for it, and waits to hear.
    asker: bytes | None = None

    @property
    def pid(self) -> int:
        return self.child.pid if self.child else 0

    @cached_property
    def patience(self) -> Patience:
        return Patience(self.pid)


@dataclass(eq=False)
class Ward(Generic[Spec]):
    name: str
    spec: Spec
    current: Instance[Spec] | None = None
    # A replacement that is getting ready while `current` serves.
    candidate: Instance[Spec] | None = None
    # What a swap replaced, kept until the replacement has proved healthy.
    former: Spec | None = None
    start_at: float | None = None
    restarts: int = 0
    deaths_in_a_row: int = 0
    last_death: str = ""
    has_served: bool = False
    failed: bool = False

    def instances(self) -> list[Instance[Spec]]:
        return [instance for instance in (self.current, self.candidate) if instance]

    def promote(self) -> None:
        """Let `candidate` take over, with a clean record."""
        assert self.candidate
        if self.candidate.spec != self.spec and self.spec.placement != "remote":
            self.former = None if self.failed else self.spec
        self.spec, self.current, self.candidate = self.candidate.spec, self.candidate, None
        self.restarts += 1
        self.deaths_in_a_row, self.failed, self.start_at = 0, False, None

    def bury(self, cause: str, silent_s: float, hopeless: bool) -> float | None:
        """Note the death of `current`. Returns the wait until a restart, or None for no restart."""
        since = self.current.serving_since if self.current else None
        if since is not None and monotonic() - silent_s - since >= self.spec.healthy_s:
            self.deaths_in_a_row, self.former = 0, None
        self.current, self.last_death = None, cause
        self.deaths_in_a_row += 1
        if self.former and self.deaths_in_a_row > self.spec.restart_limit:
            self.spec, self.former, self.deaths_in_a_row = self.former, None, 0
        if hopeless or self.deaths_in_a_row > self.spec.restart_limit:
            self.failed = True
            return None
        doubled = self.spec.backoff_s * 2.0 ** min(self.deaths_in_a_row - 2, 32)
        wait_s = min(doubled, self.spec.backoff_max_s) if self.deaths_in_a_row > 1 else 0.0
        self.start_at = monotonic() + wait_s
        return wait_s

    def row(self, inline_pid: int | None) -> ProcessRow:
        current, placement = self.current, self.spec.placement
        pid = current.child.pid if current and current.child else None
        if current is None:
            state = "failed" if self.failed else "waiting"
        else:
            state = "starting" if current.serving_since is None else "running"
            pid = inline_pid if placement == "inline" else pid
        return ProcessRow(self.name, pid, state, self.restarts, placement, self.last_death)
