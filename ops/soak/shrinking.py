"""Making a failing trial smaller, for as long as it fails in the same way."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile
from operator import ne

from msgspec.structs import replace

from tickwork.ops.soak.planning import Ticket
from tickwork.ops.soak.trial import Fault, Trial, Verdict

Candidates = Iterator[Ticket | Trial]
# The verdict of the first of them, in their order, that fails in the same way.
FirstFailing = Callable[[Iterable[Ticket | Trial]], Verdict | None]


def shrink(failed: Verdict, first_failing: FirstFailing) -> Iterator[Verdict]:
    """Ever smaller failures. It ends when no step helps, or `first_failing` stops finding any."""
    tried: set[Ticket | Trial] = {failed.trial}
    start = None
    while failed is not start:
        start = failed
        for step in (_cut, _faster, _fewer_faults, _idle, _earlier, _smaller, _fewer_ticks):
            while True:
                candidates = [job for job in dict.fromkeys(step(failed)) if job not in tried]
                found = first_failing(candidates) if candidates else None
                if not found:
                    tried.update(candidates)
                    break
                # Which of those after it ran depends on the number of workers, so none counts.
                tried.update(takewhile(partial(ne, found.trial), candidates), [found.trial])
                yield (failed := found)


def _lasting(trial: Trial, ticks: int) -> Trial:
    return replace(trial, ticks=ticks, faults=tuple(f for f in trial.faults if f.tick <= ticks))


def _having(trial: Trial, faults: Iterable[Fault]) -> Trial:
    return replace(trial, faults=tuple(sorted(faults, key=lambda fault: fault.tick)))


def _halves(whole: int) -> Iterator[int]:
    while whole > 0:
        yield whole
        whole //= 2


def _cut(failed: Verdict) -> Candidates:
    """A fault may need one more tick to show.

    A process that died has told no tick. Short trials that pass are cheap, and each hang is dear.
    """
    assert failed.failure
    tick = failed.failure.tick
    for ticks in (tick, tick + 1) if tick else sorted(_halves(failed.trial.ticks)):
        if 0 < ticks < failed.trial.ticks:
            yield _lasting(failed.trial, ticks)


def _faster(failed: Verdict) -> Candidates:
    """Each kind has its own faults, so these cannot be carried over."""
    if (trial := failed.trial).kind != "fast":
        yield replace(trial, kind="fast", faults=())
        yield Ticket("fast", trial.seed, trial.ticks)


def _fewer_faults(failed: Verdict) -> Candidates:
    """Delta debugging: without all of them, without each half, each quarter, and so on."""
    faults = failed.trial.faults
    for size in _halves(len(faults)):
        for start in range(0, len(faults), size):
            yield _having(failed.trial, faults[:start] + faults[start + size :])


def _idle(failed: Verdict) -> Candidates:
    yield replace(failed.trial, driver="idle")


def _earlier(failed: Verdict) -> Candidates:
    """Close the gap before each fault, and bring all that follows it forward by as much."""
    trial, before = failed.trial, 0
    for index, fault in enumerate(trial.faults):
        for gap in _halves(min(fault.tick, trial.ticks) - before - 1):
            later = (replace(each, tick=each.tick - gap) for each in trial.faults[index:])
            yield replace(_having(trial, (*trial.faults[:index], *later)), ticks=trial.ticks - gap)
        before = fault.tick


def _smaller(failed: Verdict) -> Candidates:
    faults = failed.trial.faults
    for index, fault in enumerate(faults):
        for amount in (1, fault.amount // 2) if fault.amount > 1 else ():
            smaller = replace(fault, amount=amount)
            yield _having(failed.trial, (*faults[:index], smaller, *faults[index + 1 :]))


def _fewer_ticks(failed: Verdict) -> Candidates:
    """Memory is measured, so a trial at the very edge of showing a leak would not repeat."""
    assert failed.failure
    ticks = failed.trial.ticks
    for fewer in [ticks // 2] if failed.failure.check == "memory" else _halves(ticks - 1):
        if fewer:
            yield _lasting(failed.trial, ticks - fewer)
