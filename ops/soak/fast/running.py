"""A fast trial from start to verdict."""

from collections import deque
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from tickwork.hosts.saves.save import Save
from tickwork.messages.errors import TickworkError
from tickwork.ops.soak.fast.disturbed import Disturbed, Diverged
from tickwork.ops.soak.fast.injecting import Injector
from tickwork.ops.soak.fast.replaying import verify
from tickwork.ops.soak.fast.surroundings import surroundings
from tickwork.ops.soak.fast.undisturbed import RECORDING, Course, Undisturbed
from tickwork.ops.soak.trial import Trial, Verdict
from tickwork.ops.soak.watching.failures import failure_of, hash_failure


def run(entry: Path, trial: Trial) -> Verdict:
    verdict = Verdict(trial)
    course = _play_undisturbed(entry, verdict)
    if verdict.failure:
        verdict.recording = _undisturbed_again(entry, verdict, verdict.failure.tick)[1]
    elif diverged := _play_disturbed(entry, verdict, course):
        position, theirs = diverged
        ours = _undisturbed_again(entry, verdict, position)[0]
        verdict.failure = hash_failure(ours or theirs, theirs, position)
    verdict.shorten_paths(entry)
    return verdict


def _play_undisturbed(entry: Path, verdict: Verdict) -> Course:
    with surroundings(verdict.trial, is_disturbed=False) as around:
        calm = Undisturbed(entry, verdict.trial, around)
        try:
            with calm.running():
                calm.play()
        except Exception as error:
            failure = failure_of(error, calm.position)
            # An error may be the next tick's. A leak is seen within the trial, and proved later.
            tick = calm.position + (failure.check in ("error", "stall"))
            tick = verdict.trial.ticks if failure.check == "memory" else tick
            verdict.failure = replace(failure, tick=tick)
    verdict.ticks, verdict.memory = calm.position, calm.growth.bytes_in_use()
    return calm.course


def _undisturbed_again(entry: Path, verdict: Verdict, position: int) -> tuple[Save | None, bytes]:
    """Its world there, and a recording. Only a failure pays for these."""
    with surroundings(verdict.trial, is_disturbed=False) as around:
        calm, save = Undisturbed(entry, verdict.trial, around), None
        with suppress(Exception), calm.running(is_recorded=True):  # it fails as it did before
            while calm.position < position:
                calm.tick()
            save = calm.kernel.session.simulation.save()
        verdict.ticks += calm.position
        return save, _bytes_of(around.folder / RECORDING)


def _play_disturbed(entry: Path, verdict: Verdict, course: Course) -> tuple[int, Save] | None:
    """Returns the position and the world, if it has left the course."""
    with surroundings(verdict.trial, is_disturbed=True) as around:
        run, diverged, fault = Disturbed(entry, verdict.trial, course, around), None, None
        try:
            _follow(run, verdict, len(course.hashes) - 1)
            run.end_run()
            run.ticks += verify(run.recording, around.clock)
        except Diverged:
            diverged = run.position, run.session.simulation.save()
        except Exception as error:
            verdict.failure = failure_of(error, min(run.position + 1, verdict.trial.ticks))
            fault = error if isinstance(error, TickworkError) else None
        finally:
            with suppress(Exception):  # whatever has failed may fail again
                run.end_run(fault)
            run.kill_kernel()
        verdict.ticks += run.ticks
        if diverged or verdict.failure:
            verdict.recording = _bytes_of(run.recording)
    return diverged


def _follow(run: Disturbed, verdict: Verdict, length: int) -> None:
    inject = Injector(run, verdict.trial.seed)
    faults = deque(sorted(verdict.trial.faults, key=lambda fault: fault.tick))
    run.start_run()
    while run.position < length:
        if faults and faults[0].tick <= run.position:
            kind = faults[0].kind
            # Counted first, as it may be the one that ends the trial.
            verdict.faults[kind] = verdict.faults.get(kind, 0) + 1
            verdict.faults[kind] -= not inject(faults.popleft())
        else:
            run.tick()
    run.settle()


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""
