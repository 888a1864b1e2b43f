"""Taking a real run through a trial's faults to its end, and watching it all the while."""

import re
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from tickwork.hosts.supervision.plan import Act
from tickwork.launch.profile import KERNEL
from tickwork.ops.soak.full import file_faults, process_faults
from tickwork.ops.soak.full.failing import Failed, Patience, place_in
from tickwork.ops.soak.full.gauging import Gauges
from tickwork.ops.soak.full.injecting import Injector, Steps, until
from tickwork.ops.soak.trial import Fault

# Longer than the kernel's own limit, so that the stack which it prints is in the failure.
STALL_S = 45.0
# A first start may compile shaders and numba's code.
_STARTING_S = 240.0
_TURN_S = 0.01
# Nothing that a trial does makes a process exit by itself, or die of any signal but SIGKILL.
_OWN_DEATH = re.compile(
    r"(?m)^tickwork: (?:the replacement for |the )?(\S+) (?:\(pid \d+\) )?"
    r"((?:exited with status|was killed by (?!SIGKILL)|raised|faulted"
    r"|could not start|broke the protocol).*)"
)
_RECORDING_STOPPED = r"(?m)^tickwork: \S+ the recording stopped"


class _GameOver(Exception):
    """The run has ended by itself, and in order."""


class Conductor:
    def __init__(self, injector: Injector, faults: Sequence[Fault], ticks: int) -> None:
        self._injector, self._run, self._ticks = injector, injector.run, ticks
        self._waiting = deque(faults)
        self._under_way: dict[Steps, Fault] = {}
        self.gauges = Gauges(self._run)
        # Those seen to pass, whatever a load or a rewind has taken back.
        self.played, self.has_stopped_it = 0, False
        self._patience = Patience(_STARTING_S)

    def conduct(self) -> None:
        """Raises `Failed`."""
        run = self._run
        run.start()
        with suppress(_GameOver):
            self._see_through(until(run.serves))
            self._patience = Patience(STALL_S)
            self._see_through(self._faults())
            run.ask(Act("stop"))
            self.has_stopped_it = True
        self.gauges.judge()
        self._see_through(self._ending())

    def _see_through(self, steps: Steps) -> None:
        for _ in steps:
            time.sleep(_TURN_S)
            self._look()

    def _faults(self) -> Steps:
        run = self._run
        while self._waiting or self._under_way or not self._is_over():
            is_idle = run.waits and not self._under_way
            if self._waiting and (is_idle or self._waiting[0].tick <= self.played):
                fault = self._waiting.popleft()
                self._under_way[self._steps(fault)] = fault
                self._patience = Patience(STALL_S)
            for steps in list(self._under_way):
                if next(steps, steps) is steps:
                    del self._under_way[steps]
                    self._patience = Patience(STALL_S)
            yield

    def _is_over(self) -> bool:
        return self._run.serves() and (self.played >= self._ticks or self._run.waits)

    def _steps(self, fault: Fault) -> Steps:
        injector, run = self._injector, self._run
        if fault.kind in process_faults.FAULTS:
            yield from until(lambda: run.rows)
            if fault.target in run.rows:
                yield from process_faults.FAULTS[fault.kind](injector, fault)
        else:
            yield from until(lambda: not injector.has_files)
            injector.has_files = True
            yield from file_faults.FAULTS[fault.kind](injector, fault)
            injector.has_files = False

    def _ending(self) -> Steps:
        run = self._run
        self._injector.may_end, self._patience = True, Patience(STALL_S)
        yield from until(lambda: run.supervisor.status is not None)
        self._check_deaths()
        self._check_status()
        yield from run.emptying()

    def _check_status(self) -> None:
        supervisor = self._run.supervisor
        # Such a run goes on, and then ends with that as its error.
        is_excused = self._injector.may_lose_recording and re.search(
            _RECORDING_STOPPED, supervisor.log
        )
        if supervisor.status and not is_excused:
            raise self._run.ended_badly()

    def _look(self) -> None:
        run, before = self._run, self._run.tick
        run.look()
        self.played += max(run.tick - before, 0)
        if run.supervisor.status is not None and not self._injector.may_end:
            self._check_status()
            raise _GameOver
        if run.fault:
            raise Failed("error", run.tick, run.fault, place_in(run.fault))
        if self.gauges.read_if_due(self.played):
            self._check_deaths()
        # Ticks are no progress while a fault waits for its recovery, or once enough have passed.
        if run.tick != before and not self._under_way and self.played < self._ticks:
            self._patience = Patience(STALL_S)
        elif self._patience.is_spent():
            raise self._stall()

    def _check_deaths(self) -> None:
        run = self._run
        for supervisor in run.supervisors:
            log = supervisor.log
            for death in _OWN_DEATH.finditer(log):
                if "File too large" not in death[2]:  # our full disk
                    words = "\n".join(log[: death.end()].splitlines()[-25:])
                    message = f"{death[1]} died by itself:\n{words}"
                    raise Failed("error", run.tick, message, f"{death[1]}: {place_in(words)}")
        if run.far and run.far.status not in (None, 0, -9):
            words = run.far.last_words
            message = f"{run.remote} died by itself:\n{words}"
            raise Failed("error", run.tick, message, f"{run.remote}: {place_in(words)}")

    def _stall(self) -> Failed:
        run = self._run
        absent = [name for name in run.rows or [KERNEL] if not run.serves(name)]
        faults = [f"{fault.kind} {fault.target}".strip() for fault in self._under_way.values()]
        message = f"the run has stalled at tick {run.tick}"
        message += f", with no recovery from: {', '.join(faults)}" * bool(faults)
        message += f". Not serving: {', '.join(absent)}" * bool(absent)
        return Failed("stall", run.tick, f"{message}.\n{run.supervisor.last_words}", "run")
