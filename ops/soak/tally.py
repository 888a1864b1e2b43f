"""The sum of a ledger's lines."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from tickwork.ops.soak.ledger import Finding, Line, Result
from tickwork.ops.soak.planning import Series, Ticket
from tickwork.ops.soak.trial import Failure, Kind, Trial


class Row(NamedTuple):
    """The little that is remembered of every trial."""

    number: int
    kind: Kind
    at_s: float
    seconds: float
    ticks: int
    memory_bytes: int
    cause: str


def cause_of(failure: Failure) -> str:
    return sha256(f"{failure.check} {failure.place}".encode()).hexdigest()[:8]


@dataclass
class Cause:
    """The failures with one check and place. `first` has the lowest number, whenever it came."""

    name: str
    first: Result
    ticket: Ticket
    count: int = 0
    finding: Finding | None = None

    @property
    def failure(self) -> Failure:
        failure = (self.finding or self.first).failure
        assert failure
        return failure

    @property
    def job(self) -> Ticket | Trial:
        return (self.finding and self.finding.trial) or self.ticket

    @property
    def recording(self) -> str:
        return f"failure-{self.name}.twrec" * (self.finding or self.first).has_recording


@dataclass
class Tally:
    series: Series
    rows: dict[int, Row] = field(default_factory=dict)
    faults: Counter[str] = field(default_factory=Counter)
    recoveries_ms: "dict[str, array[float]]" = field(
        default_factory=lambda: defaultdict(lambda: array("f"))
    )
    causes: dict[str, Cause] = field(default_factory=dict)
    ticks: int = 0
    failures: int = 0
    seconds: float = 0.0
    is_finished: bool = False

    def add(self, line: Line) -> None:
        self.is_finished = not isinstance(line, Result | Finding)
        if isinstance(line, Result):
            self._add_result(line)
        elif isinstance(line, Finding):
            cause = self.causes.get(cause_of(line.failure))
            if cause and cause.first.number == line.number:
                cause.finding = line

    def is_first(self, number: int, failure: Failure) -> bool:
        cause = self.causes.get(cause_of(failure))
        return cause is None or number < cause.first.number

    def trials_by_kind(self) -> dict[Kind, int]:
        counts = Counter(row.kind for row in self.rows.values())
        return {kind: counts[kind] for kind in self.series.kinds}

    def ordered_causes(self) -> list[Cause]:
        return sorted(self.causes.values(), key=lambda cause: cause.first.number)

    def _add_result(self, result: Result) -> None:
        number, name = result.number, cause_of(result.failure) if result.failure else ""
        self.rows[number] = Row(
            number,
            result.kind,
            result.at_s,
            result.seconds,
            result.ticks,
            result.memory_bytes,
            name,
        )
        self.faults.update(result.faults)
        for kind, times_ms in result.recoveries_ms.items():
            # Apart, as some kinds of trial have a simulated clock.
            self.recoveries_ms[f"{kind} ({result.kind})"].extend(times_ms)
        self.ticks += result.ticks
        self.seconds = max(self.seconds, result.at_s)
        if result.failure:
            self.failures += 1
            if self.is_first(number, result.failure):
                count = self.causes[name].count if name in self.causes else 0
                self.causes[name] = Cause(name, result, self.series.ticket(number), count)
            self.causes[name].count += 1
