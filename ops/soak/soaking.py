"""One sitting of a soak: the trials that its ledger lacks, and then what its failures lack."""

import time
from collections.abc import Iterator
from itertools import count, takewhile
from typing import NamedTuple

from msgspec.structs import replace

from tickwork.hosts.progress import Progress
from tickwork.messages.wording import clock, counted
from tickwork.ops.soak.accounts import Account, Repeater, account_of
from tickwork.ops.soak.interrupts import Interrupts
from tickwork.ops.soak.investigating import Investigation, Spread
from tickwork.ops.soak.ledger import Finished, Ledger, Line, Result
from tickwork.ops.soak.planning import Ticket, attempt_numbered
from tickwork.ops.soak.spelling import describe, headline
from tickwork.ops.soak.tally import Cause, Tally, cause_of
from tickwork.ops.soak.trial import Failure, Verdict

_SHRUNK_MAX, _TOLD_MAX = 10, 50
# Of the message of a failure whose cause is in the ledger already.
_ECHO_CHARACTERS_MAX = 200


class Goal(NamedTuple):
    """Whichever comes first. Either may be infinite."""

    trials: float
    seconds: float

    def is_met(self, tally: Tally) -> bool:
        return len(tally.rows) >= self.trials or tally.seconds >= self.seconds


class Soak:
    def __init__(
        self, ledger: Ledger, tally: Tally, goal: Goal, repeater: Repeater, interrupts: Interrupts
    ) -> None:
        self._ledger, self._tally, self._goal = ledger, tally, goal
        self._repeater, self._interrupts = repeater, interrupts
        self.progress = Progress(lambda: "starting the workers")
        self._start = time.monotonic() - tally.seconds
        self._faults = tally.faults.total()

    def run(self, spread: Spread, shrink_s: float) -> None:
        self._start = time.monotonic() - self._tally.seconds
        self.progress.line = self._line
        for (number, ticket), outcome in spread(attempt_numbered, self._tickets()):
            with self._interrupts.held():
                self._take(number, ticket, outcome)
        for cause in self._tally.ordered_causes()[:_SHRUNK_MAX]:
            if not cause.finding:
                self._investigate(cause, Investigation(cause, spread, self._repeater, shrink_s))
        with self._interrupts.held():
            self._note(Finished())

    def accounts(self) -> list[Account]:
        causes = self._tally.ordered_causes()[:_TOLD_MAX]
        return [account_of(cause, self._ledger, self._repeater) for cause in causes]

    def _seconds(self) -> float:
        return time.monotonic() - self._start

    def _tickets(self) -> Iterator[tuple[int, Ticket]]:
        def is_wanted(number: int) -> bool:
            # However short the time, a soak that passes has tried something.
            return number < self._goal.trials and (
                not number or self._seconds() < self._goal.seconds
            )

        for number in takewhile(is_wanted, count()):
            if number not in self._tally.rows:
                yield number, self._tally.series.ticket(number)

    def _take(self, number: int, ticket: Ticket, outcome: Verdict | Failure) -> None:
        result = _result_of(number, ticket, round(self._seconds(), 3), outcome)
        if (failure := result.failure) and not self._tally.is_first(number, failure):
            result.failure = replace(failure, message=failure.message[-_ECHO_CHARACTERS_MAX:])
        elif failure and isinstance(outcome, Verdict):
            result.trial, result.has_recording = outcome.trial, bool(outcome.recording)
            self._keep_recording(failure, outcome.recording)
        known = len(self._tally.causes)
        self._note(result)
        self._faults += sum(result.faults.values())
        if failure and known < len(self._tally.causes) <= _TOLD_MAX:
            # Shrinking may be hours away.
            command = self._repeater.command(ticket, failure)
            self.progress.say(f"Trial {number}: {headline(failure)}\n  {command}")

    def _investigate(self, cause: Cause, investigation: Investigation) -> None:
        self.progress.line = lambda: (
            f"shrinking trial {cause.first.number}: {describe(investigation.smallest)}, "
            f"after {counted(investigation.attempts, 'attempt')}"
        )
        finding, recording = investigation.run()
        with self._interrupts.held():
            self._keep_recording(finding.failure, recording)
            self._note(finding)

    def _keep_recording(self, failure: Failure, recording: bytes) -> None:
        if recording:
            self._ledger.keep(f"failure-{cause_of(failure)}.twrec", recording)

    def _note(self, line: Line) -> None:
        self._ledger.append(line)
        self._tally.add(line)

    def _line(self) -> str:
        tally, (trials, seconds) = self._tally, self._goal
        trials_goal = f"/{trials:,}" if trials < float("inf") else ""
        time_goal = f"/{clock(seconds)}" if seconds < float("inf") else ""
        return (
            f"{clock(self._seconds())}{time_goal}  {len(tally.rows):,}{trials_goal} trials  "
            f"{counted(tally.failures, 'failure')}  {counted(self._faults, 'fault')}  "
            f"{counted(tally.ticks, 'tick')}"
        )


def _result_of(number: int, ticket: Ticket, at_s: float, outcome: Verdict | Failure) -> Result:
    if isinstance(outcome, Failure):
        return Result(number, ticket.kind, at_s, 0, failure=outcome)
    return Result(
        number,
        ticket.kind,
        at_s,
        round(outcome.seconds, 4),
        outcome.ticks,
        {kind: count for kind, count in outcome.faults.items() if count},
        int(max((size for _, size in outcome.memory), default=0)),
        {
            kind: [round(float(each), 2) for each in times_ms]
            for kind, times_ms in outcome.recoveries_ms.items()
        },
        outcome.failure,
    )
