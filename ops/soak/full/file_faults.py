"""Faults that are done to a run's files, or that end the run. They come one at a time."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from time import monotonic
from typing import Final, Literal

import psutil

from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.saves.quicksaves import read_save
from tickwork.hosts.supervision.plan import Act
from tickwork.launch.profile import KERNEL
from tickwork.messages.errors import ContentError
from tickwork.ops.soak.full.failing import Failed
from tickwork.ops.soak.full.injecting import STATE_IS_FULL, Injector, Steps, until
from tickwork.ops.soak.full.running import RealRun
from tickwork.ops.soak.trial import Fault

_FULL_S = 1.0
_RESUMED = re.compile(r"resuming \S+ at tick (\d+)")
# It changes nothing in a run that is not paused, and is answered with the exact tick.
_PROBE: Final = "resume"


def _timed(injector: Injector, fault: Fault, action: Literal["save", "load"]) -> Steps:
    since = monotonic()
    yield from injector.insist(Act(action, target=str(injector.run.save)))
    injector.done[fault.kind] += 1
    injector.recovered(fault, since)


def save(injector: Injector, fault: Fault) -> Steps:
    return _timed(injector, fault, "save")


def load(injector: Injector, fault: Fault) -> Steps:
    if injector.run.save.exists():
        yield from _timed(injector, fault, "load")


def rewind(injector: Injector, fault: Fault) -> Steps:
    since = monotonic()
    reply = yield from injector.ask(Act("rewind", count=fault.amount))
    if reach := re.search(r"can go back (\d+) ticks", reply.error):
        if not int(reach[1]):
            return
        reply = yield from injector.ask(Act("rewind", count=int(reach[1])))
    if not reply.error:
        injector.done[fault.kind] += 1
        injector.recovered(fault, since)
    elif "can go back" not in reply.error:
        raise Failed("data", injector.run.tick, f"rewind failed: {reply.error}", "rewind")


def reload(injector: Injector, fault: Fault) -> Steps:
    run = injector.run
    if not run.entry.parent.is_dir():  # a pack
        return
    yield from until(lambda: run.serves(KERNEL))
    told, kernel = run.supervisor.log.count("Reloaded at"), run.rows[KERNEL].pid
    with run.entry.open("a") as file:
        file.write("\n# Edited.\n")
    injector.done[fault.kind] += 1
    since = monotonic()
    # A kernel that dies between writing a reload down and telling of it never tells.
    yield from until(
        lambda: (
            run.supervisor.log.count("Reloaded at") > told
            or (run.serves(KERNEL) and run.rows[KERNEL].pid != kernel)
        )
    )
    injector.recovered(fault, since)


def crash(injector: Injector, fault: Fault) -> Steps:
    run = injector.run
    reached = (yield from injector.insist(Act(_PROBE))).tick
    injector.may_end = True
    if supervisor := run.yard.process(run.supervisor.pid):
        supervisor.kill()
    yield from _resume(injector, fault)
    resumed = _RESUMED.search(run.supervisor.log)
    tick = int(resumed[1]) if resumed else 0
    if tick < reached and fault.target != "journal" and not run.uses_saves:
        message = f"the run had reached tick {reached}, and was resumed at tick {tick}"
        raise Failed("data", reached, message, "resume")


def _resume(injector: Injector, fault: Fault) -> Steps:
    run, since = injector.run, monotonic()
    yield from until(lambda: run.supervisor.status is not None)
    yield from run.emptying()
    is_spoilt = fault.kind in ("tear", "garble") and _spoil_ticks(run, fault)
    injector.done[fault.kind if is_spoilt or fault.kind == "fill" else "crash"] += 1
    run.start()
    injector.may_end = False
    yield from until(lambda: run.serves(KERNEL))
    injector.recovered(fault, since)


def tear(injector: Injector, fault: Fault) -> Steps:
    if fault.target != "save":
        injector.may_lose_recording |= fault.target == "recording"
        yield from crash(injector, fault)
        return
    path = injector.run.save.with_stem("spoilt")
    yield from injector.insist(Act("save", target=str(path)))
    _spoil(path, fault, path.stat().st_size)
    injector.done[fault.kind] += 1
    if not (yield from injector.ask(Act("load", target=str(path)))).error:
        raise Failed("data", injector.run.tick, "a half-written save was loaded", "torn save")
    yield from injector.going_on(fault)


def _file(run: RealRun, target: str) -> Path:
    return max(run.state.glob("*.journal")) if target == "journal" else run.recording


def _spoil_ticks(run: RealRun, fault: Fault) -> bool:
    """Only what follows the first keyframe. That is on the disk before anything relies on it."""
    with suppress(ContentError):  # the kill has cut it short already
        path = _file(run, fault.target)
        if ticks := Recording(path, until_damage=True).stretches[0].ticks:
            _spoil(path, fault, path.stat().st_size - ticks[0])
            return True
    return False


def _spoil(path: Path, fault: Fault, bytes_max: int) -> None:
    count = min(fault.amount, bytes_max)
    with path.open("r+b") as file:
        start = file.seek(-count, os.SEEK_END)
        if fault.kind == "tear":
            file.truncate()
        else:
            random = Random(fault.amount)
            garbled = bytes(byte ^ random.randint(1, 255) for byte in file.read())
            file.seek(start)
            file.write(garbled)


@contextmanager
def _files_limited(process: psutil.Process, size: int) -> Iterator[None]:
    if sys.platform != "linux":
        raise NotImplementedError("only Linux limits another process's files")
    before = psutil.Process().rlimit(psutil.RLIMIT_FSIZE)
    with suppress(psutil.NoSuchProcess):
        process.rlimit(psutil.RLIMIT_FSIZE, (size, before[1]))
    yield
    with suppress(psutil.NoSuchProcess):
        process.rlimit(psutil.RLIMIT_FSIZE, before)


def fill(injector: Injector, fault: Fault) -> Steps:
    """For a while, no file of the kernel's may be more than `amount` bytes over the target."""
    run, saving = injector.run, Act("save", target=str(injector.run.save))
    is_saving = fault.target == "save"
    yield from injector.insist(saving if is_saving else Act(_PROBE))
    while not (kernel := run.process(KERNEL)):
        yield
    size = 0
    with suppress(FileNotFoundError):  # a checkpoint has just replaced it
        size = 0 if is_saving else _file(run, fault.target).stat().st_size
    injector.may_end = injector.may_lose_recording = True
    with _files_limited(kernel, size + fault.amount):
        written = run.ask(saving if is_saving else Act(_PROBE))
        yield from until(written.done)
        end = monotonic() + _FULL_S
        yield from until(lambda: monotonic() > end or not run.rows)
    if is_saving:
        _check_save(run)
    yield from _after_full_disk(injector, fault)


def _check_save(run: RealRun) -> None:
    try:
        read_save(run.save)
    except ContentError as error:
        raise Failed("data", run.tick, f"a full disk spoilt a save: {error}", "save") from None


def _after_full_disk(injector: Injector, fault: Fault) -> Steps:
    """A run that could not write its state has ended, and is resumed. Any other goes on."""
    run = injector.run
    while run.supervisor.status is None:
        answer = run.ask(Act(_PROBE))
        yield from until(answer.done)
        if not answer.exception():
            injector.may_end = False
            injector.done[fault.kind] += 1
            yield from injector.going_on(fault)
            return
    if STATE_IS_FULL not in run.supervisor.log:
        raise run.ended_badly()
    yield from _resume(injector, fault)


FAULTS: dict[str, Callable[[Injector, Fault], Steps]] = {
    "garble": tear,
    **{each.__name__: each for each in (save, load, rewind, reload, crash, tear, fill)},
}
