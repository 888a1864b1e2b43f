"""From a failure to a small trial that is known to repeat it."""

import os
import re
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from tickwork.hosts.authoring.hash_seed import PINNED
from tickwork.messages.system.processes import Group
from tickwork.ops.soak.accounts import Repeater
from tickwork.ops.soak.deaths import CRASHED, HUNG
from tickwork.ops.soak.ledger import Finding
from tickwork.ops.soak.planning import Ticket, attempt_again, planned, stall_limit_s
from tickwork.ops.soak.repeating import Repeated
from tickwork.ops.soak.shrinking import shrink
from tickwork.ops.soak.tally import Cause, cause_of
from tickwork.ops.soak.trial import Failure, Trial, Verdict

# A function of a game's entry and a job, run on the cluster. A death comes back as a `Failure`.
Spread = Callable[[Callable[[Path, Any], Any], Iterable[Any]], Generator[Any, None, None]]
_START_S, _QUICK_S = 60, 2
# What faulthandler says as `--stall` ends the process.
_TIMED_OUT = re.compile(rb"Timeout \([\d:.]+\)!")


class Investigation:
    def __init__(self, cause: Cause, spread: Spread, repeater: Repeater, budget_s: float) -> None:
        self._cause, self._spread, self._repeater = cause, spread, repeater
        self._deadline = time.monotonic() + budget_s
        self.attempts = 0
        self.smallest = cause.job

    def run(self) -> tuple[Finding, bytes]:
        """With the recording of a smaller trial, if there is one."""
        first, failure = self._cause.first, self._cause.failure
        trail = []
        if trial := first.trial or self._planned(self._cause.ticket):
            for verdict in shrink(Verdict(trial, failure=failure), self._first_failing):
                trail.append(verdict)
                self.smallest = verdict.trial
        # A trial may have failed by luck, or through what earlier ones left in its process.
        for verdict in reversed([*trail[: len(trail) // 2][-1:], *trail[-1:]]):
            if self._repeats(verdict.trial):
                assert verdict.failure
                recording = verdict.recording
                small = (
                    verdict.trial,
                    verdict.failure,
                    True,
                    bool(recording) or first.has_recording,
                )
                return Finding(first.number, *small, self.attempts), recording
        repeats = self._repeats(self._cause.ticket)
        return Finding(
            first.number, None, failure, repeats, first.has_recording, self.attempts
        ), b""

    def _planned(self, job: Ticket | Trial) -> Trial | None:
        """A process that dies does not say what its trial was."""
        if isinstance(job, Trial):
            return job
        ((_, trial),) = self._spread(planned, [job])
        return trial if isinstance(trial, Trial) else None

    def _first_failing(self, candidates: Iterable[Ticket | Trial]) -> Verdict | None:
        """The first in their order, not the first to end, so that workers make no difference."""
        waiting = deque(candidates)
        results: dict[Ticket | Trial, Verdict | Failure] = {}
        found: Verdict | None = None
        wanted = (job for job in [*waiting] if not found and time.monotonic() < self._deadline)
        attempt = partial(attempt_again, failure=self._cause.failure)
        with closing(self._spread(attempt, wanted)) as finished:
            for job, result in finished:
                self.attempts += 1
                results[job] = result
                while not found and waiting and waiting[0] in results:
                    first = waiting.popleft()
                    found = self._if_alike(first, results[first])
                # Leaving kills the warm processes, which is dearer than waiting for quick trials.
                if found and not (isinstance(result, Verdict) and result.seconds < _QUICK_S):
                    break
        return found

    def _if_alike(self, job: Ticket | Trial, result: Verdict | Failure) -> Verdict | None:
        if isinstance(result, Verdict):
            return result if self._is_alike(result.failure) else None
        trial = self._planned(job) if self._is_alike(result) else None
        return Verdict(trial, failure=result) if trial else None

    def _is_alike(self, failure: Failure | None) -> bool:
        return failure is not None and cause_of(failure) == self._cause.name

    def _repeats(self, job: Ticket | Trial) -> bool:
        """By the very command that the user will be given."""
        words = self._repeater.words(job, is_timed=True)
        limit_s = stall_limit_s(job, self._repeater.stall_s) + _START_S
        status, printed, complaints = _finish([*words, "--json"], limit_s)
        with suppress(msgspec.DecodeError):
            last = printed.rstrip().rpartition(b"\n")[2]
            causes = msgspec.json.decode(last, type=Repeated).causes
            return any(map(self._is_alike, causes))
        if status == 1 and _TIMED_OUT.search(complaints):
            return self._cause.failure.place.startswith(HUNG)
        is_refused = status == 2 and b"tickwork: " in complaints
        return not is_refused and self._cause.failure.place.startswith(CRASHED)


def _finish(words: list[str], seconds_max: float) -> tuple[int, bytes, bytes]:
    group = Group(
        [sys.executable, "-P", "-m", "tickwork.ops.cli", *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | PINNED,
    )
    with group.leader as process:
        try:
            printed, complaints = process.communicate(timeout=seconds_max)
        except subprocess.TimeoutExpired:
            return 2, b"", b"tickwork: it never began the trial"
        finally:
            group.end()
    return process.returncode, printed, complaints
