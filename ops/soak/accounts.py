"""What is told of each cause of failure, alike on the terminal and in the reports."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from tickwork.messages.system.terminal import join_command
from tickwork.messages.wording import counted
from tickwork.ops.soak.ledger import Ledger
from tickwork.ops.soak.planning import Ticket, stall_limit_s
from tickwork.ops.soak.spelling import describe, describe_fault, headline, printable, spell
from tickwork.ops.soak.tally import Cause
from tickwork.ops.soak.trial import Failure, Trial

_WORD_CHARACTERS_MAX = 120
_FAULTS_TOLD_MAX = 12


class Repeater(NamedTuple):
    """The command that repeats a trial. `game` and `flags` are as the user gave them."""

    game: str
    flags: Sequence[str]
    stall_s: float | None

    def words(self, job: Ticket | Trial, is_timed: bool, file: str = "") -> list[str]:
        game = f"./{self.game}" if self.game.startswith("-") else self.game
        limit = ["--stall", f"{stall_limit_s(job, self.stall_s):.10g}s"] * is_timed
        return ["soak", game, *self.flags, "--repeat", file or spell(job), *limit]

    def command(self, job: Ticket | Trial, failure: Failure, file: str = "") -> str:
        return join_command(["tickwork", *self.words(job, failure.check == "stall", file)])


class Account(NamedTuple):
    cause: Cause
    headline: str
    extent: str
    message: str
    plan: str
    faults: list[str]
    command: str
    recording: Path | None

    def __str__(self) -> str:
        lines = [self.extent, indent(self.message, "| ", bool), self.plan]
        lines += [f"  {fault}" for fault in self.faults]
        lines += [f"Recording: {join_command([str(self.recording)])}"] * bool(self.recording)
        return "\n".join([self.headline, indent("\n".join(lines), "  "), f"  {self.command}"])

    def as_json(self) -> dict[str, object]:
        cause, failure = self.cause, self.cause.failure
        return {
            "check": failure.check,
            "place": failure.place,
            "message": failure.message,
            "tick": failure.tick,
            "count": cause.count,
            "first": cause.first.number,
            "trial": cause.job,
            "repeats": cause.finding and cause.finding.repeats,
            "command": self.command,
            "recording": self.recording and str(self.recording),
        }


def account_of(cause: Cause, ledger: Ledger, repeater: Repeater) -> Account:
    """A plan that is too long for a command line is written to a file."""
    job, word, file = cause.job, spell(cause.job), ""
    if len(word) > _WORD_CHARACTERS_MAX:
        ledger.keep(name := f"failure-{cause.name}.trial", f"{word}\n".encode())
        file = str((ledger.folder / name).absolute())
    plan = cause.first.trial or job if isinstance(job, Ticket) else job
    faults = [*map(describe_fault, plan.faults)] if isinstance(plan, Trial) else []
    if (more := len(faults) - _FAULTS_TOLD_MAX) > 1:
        faults[_FAULTS_TOLD_MAX:] = [f"and {more} more"]
    return Account(
        cause,
        headline(cause.failure),
        f"In {counted(cause.count, 'trial')}, first in trial {cause.first.number}.",
        printable(cause.failure.message.strip()),
        _plan_told(cause, describe(plan)),
        faults,
        repeater.command(job, cause.failure, file),
        ledger.folder / cause.recording if cause.recording else None,
    )


def _plan_told(cause: Cause, plan: str) -> str:
    at = f" at tick {cause.failure.tick}" * bool(cause.failure.tick)
    if not cause.finding:
        return f"It failed{at} in {plan}. That has not been shrunk or repeated."
    if not cause.finding.repeats:
        return f"It failed{at} in {plan}, but did not repeat in a fresh process."
    if cause.finding.trial:
        return f"Shrunk to {plan}, which fails{at} in a fresh process too."
    return f"It failed{at} in {plan}, and does so in a fresh process too."
