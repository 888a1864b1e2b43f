"""`tickwork soak`: from its flags to a ledger, and from the ledger to what is told."""

import argparse
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, suppress
from importlib.metadata import version
from math import inf
from pathlib import Path
from typing import Any

import msgspec

from tickwork.hosts.authoring.modding import chosen_mods
from tickwork.hosts.cluster.cluster import Cargo, Cluster, Died, open_cluster, packed
from tickwork.hosts.cluster.flags import where_of
from tickwork.messages.errors import ContentError
from tickwork.messages.system.terminal import join_command
from tickwork.messages.wording import clock, counted
from tickwork.ops.soak.accounts import Account, Repeater
from tickwork.ops.soak.deaths import death
from tickwork.ops.soak.interrupts import Interrupts
from tickwork.ops.soak.investigating import Spread
from tickwork.ops.soak.ledger import JUNIT, REPORT, Ledger, default_ledger
from tickwork.ops.soak.planning import Series, kinds_for, stall_limit_s
from tickwork.ops.soak.repeating import repeat
from tickwork.ops.soak.reports import html_report, junit_report
from tickwork.ops.soak.soaking import Goal, Soak
from tickwork.ops.soak.tally import Tally

_TRIALS, _TICKS = 20, 600


def run(flags: argparse.Namespace) -> int:
    if flags.repeat is not None:
        return repeat(flags)
    if flags.debug:
        raise ContentError("--debug is for one trial. Add it to the command that a failure prints.")
    ticks = flags.ticks or _TICKS
    goal = Goal(flags.trials or (inf if flags.time else _TRIALS), flags.time or inf)
    with Interrupts() as interrupts, ExitStack() as stack:
        cargo, data = packed(flags.game, chosen_mods(flags), flags.trust)
        cluster = stack.enter_context(open_cluster(where_of(flags)))
        cluster.publish(cargo, data)
        ((_, kinds),) = cluster.results(kinds_for, cargo, [flags.kinds], quiet=True)
        if isinstance(kinds, Died):
            raise ContentError(f"{flags.game}: as the game loaded, {kinds.message}")
        subject = cargo.name, cargo.digest, version("tickwork")
        series = Series(*subject, flags.seed, ticks, kinds, flags.faults or 0)
        ledger = Ledger(Path(flags.out), series) if flags.out else default_ledger(series)
        stack.callback(ledger.close)
        tally = _resumed(ledger, series, goal)
        soak = Soak(ledger, tally, goal, _repeater(flags), interrupts)
        try:
            with suppress(KeyboardInterrupt), soak.progress:
                soak.run(_spread(cluster, cargo, flags.stall), flags.shrink)
        finally:
            with suppress(KeyboardInterrupt), interrupts.held():
                _tell(tally, soak.accounts(), ledger, flags.json)
    return min(tally.failures, 1) if tally.is_finished else 128 + interrupts.signal


def _repeater(flags: argparse.Namespace) -> Repeater:
    words = [f"--mods={folder}" for folder in flags.mods]
    words += ["--no-mods"] * flags.no_mods + ["--trust"] * flags.trust
    return Repeater(flags.game, words, flags.stall)


def _spread(cluster: Cluster, cargo: Cargo, stall_s: float | None) -> Spread:
    def limit_s(job: Any) -> float:
        return stall_limit_s(job[1] if isinstance(job, tuple) else job, stall_s)

    def spread(
        function: Callable[[Path, Any], Any], jobs: Iterable[Any]
    ) -> Generator[Any, None, None]:
        for job, result in cluster.results(function, cargo, jobs, limit_s, quiet=True):
            if isinstance(result, Died):
                result = death(result.is_stall, result.message, cargo.entry.parent)
            yield job, result

    return spread


def _resumed(ledger: Ledger, series: Series, goal: Goal) -> Tally:
    tally = Tally(series)
    for line in ledger.lines():
        tally.add(line)
    done = counted(len(tally.rows), "trial")
    if tally.is_finished and goal.is_met(tally):
        raise ContentError(
            f"{ledger.folder}: it holds a finished soak, of {done} in {clock(tally.seconds)}. Ask "
            "for more --trials or --time to extend it, or choose another --out for a new one."
        )
    tally.is_finished = False
    doing = f"Resuming after {done}:" if tally.rows else "Soaking"
    print(f"{doing} {series.game} ({', '.join(series.kinds)}), in {ledger.folder}", flush=True)
    return tally


def _tell(tally: Tally, accounts: list[Account], ledger: Ledger, as_json: bool) -> None:
    ledger.keep(REPORT, html_report(tally, accounts))
    ledger.keep(JUNIT, junit_report(tally, accounts))
    for account in accounts:
        print(f"\n{account}")
    if more := len(tally.causes) - len(accounts):
        print(f"\nThe ledger has {counted(more, 'more cause')}.")
    counts = {"trial": len(tally.rows), "fault": tally.faults.total(), "tick": tally.ticks}
    done = ", ".join(counted(count, noun) for noun, count in counts.items())
    print(f"\n{done} in {clock(tally.seconds)}: {counted(tally.failures, 'failure')}")
    if not tally.is_finished:
        print("It was stopped early. The same command resumes it.")
    print(f"Report: {join_command([str(ledger.folder / REPORT)])}", flush=True)
    if as_json:
        result = {f"{noun}s": count for noun, count in counts.items()} | {
            "failures": tally.failures,
            "seconds": tally.seconds,
            "finished": tally.is_finished,
            "trials_by_kind": tally.trials_by_kind(),
            "faults_by_kind": dict(sorted(tally.faults.items())),
            "causes": [account.as_json() for account in accounts],
            "out": str(ledger.folder),
        }
        print(msgspec.json.encode(result).decode(), flush=True)
