"""Full trials: `tickwork run` with real processes, sockets and files, under real faults."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil

from tickwork.ops.soak import fast
from tickwork.ops.soak.full import judging
from tickwork.ops.soak.full.conducting import Conductor
from tickwork.ops.soak.full.failing import Failed
from tickwork.ops.soak.full.injecting import Injector
from tickwork.ops.soak.full.planning import fault_kinds, plan
from tickwork.ops.soak.full.running import RealRun
from tickwork.ops.soak.full.undisturbed import Undisturbed
from tickwork.ops.soak.full.yard import Yard
from tickwork.ops.soak.trial import Fault, Trial, Verdict

__all__ = ["fault_kinds", "plan", "run", "suits"]


def suits(entry: Path) -> bool:
    """Any game does, but only Linux shows orphans and limits another process's files."""
    return sys.platform == "linux"


def run(entry: Path, trial: Trial) -> Verdict:
    verdict = Verdict(trial)
    with ExitStack() as held:
        held.enter_context(_ending_new_children())
        try:
            undisturbed = held.enter_context(closing(Undisturbed(entry, trial)))
            try:
                # First, so that the real run finds the game's code compiled.
                undisturbed.play_to(trial.ticks)
                _disturb(entry, undisturbed, verdict)
            finally:
                verdict.ticks += undisturbed.taken
        except Failed as failed:
            verdict.failure = failed.failure
    if verdict.failure and not verdict.recording:  # it failed with no need of a real run
        plain = Trial("fast", trial.seed, verdict.failure.tick, trial.driver)
        verdict.recording = fast.run(entry, plain).recording
    return verdict


def _disturb(entry: Path, undisturbed: Undisturbed, verdict: Verdict) -> None:
    trial, uses_saves = verdict.trial, undisturbed.uses_saves
    faults = [fault for fault in trial.faults if not (uses_saves and _upsets_saves(fault))]
    with (
        closing(Yard()) as yard,
        closing(RealRun(undisturbed.game, trial, yard, uses_saves)) as real,
    ):
        injector = Injector(real)
        conductor = Conductor(injector, faults, trial.ticks)
        try:
            conductor.conduct()
            recording = judging.read_recording(real)
            judging.check_hashes(recording, undisturbed, entry, trial)
            if not (injector.may_lose_recording or uses_saves):
                judging.check_whole(recording, real.tick)
            if not conductor.has_stopped_it:
                judging.check_ending(recording, undisturbed, real)
            judging.check_replay(real)
        except Failed:
            with suppress(OSError):
                verdict.recording = real.recording.read_bytes()
            raise
        finally:
            verdict.ticks, verdict.memory = conductor.played, conductor.gauges.totals
            verdict.faults = dict(injector.done)
            verdict.recoveries_ms = dict(injector.recoveries_ms)


def _upsets_saves(fault: Fault) -> bool:
    """A game is told of a save or a load, and its slots do not go back with its ticks."""
    return fault.kind in ("save", "load", "rewind", "tear", "garble", "fill")


@contextmanager
def _ending_new_children() -> Iterator[None]:
    """Whatever the game starts when it is loaded or played in this process."""
    own = psutil.Process()
    before = set(own.children(recursive=True))
    try:
        yield
    finally:
        new = set(own.children(recursive=True)) - before
        for process in new:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(new, 1)
