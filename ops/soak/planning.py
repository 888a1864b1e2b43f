"""Which trial has which number, and running one in whichever process is asked to."""

import time
import traceback
from collections.abc import Sequence
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from msgspec import Struct, structs

from tickwork.messages.errors import ContentError, suggest
from tickwork.ops.soak.flags import KINDS
from tickwork.ops.soak.trial import Failure, Kind, Trial, Verdict

# The first four have one of each, so that the shortest soak tries everything.
_MIX: tuple[Kind, ...] = (
    "fast", "fast", "net", "full", "fast", "fast", "fast", "net", "fast", "fast",
)  # fmt: skip
# A worker's first trial may have to compile. A full one is paced, and has limits of its own.
_STALL_S, _STALL_S_A_TICK = {"fast": 120, "net": 120, "full": 600}, 0.1
_MESSAGE_CHARACTERS_MAX = 4000
_PLACE_CHARACTERS_MAX = 300


class _Package(Protocol):
    def fault_kinds(self) -> set[str]: ...
    def suits(self, entry: Path) -> bool: ...
    def plan(self, entry: Path, seed: int, ticks: int) -> Trial: ...
    def run(self, entry: Path, trial: Trial) -> Verdict: ...


class Ticket(Struct, frozen=True):
    """Stands for the trial that its kind plans. Planning loads the game, so a worker does it."""

    kind: Kind
    seed: int
    ticks: int
    # For a fast trial. With 0, they go by its ticks.
    faults: int = 0


class Series(Struct, frozen=True):
    """All that decides what each trial of a soak is."""

    game: str
    content: str
    engine: str
    seed: int
    ticks: int
    kinds: tuple[Kind, ...]
    faults: int = 0

    def ticket(self, number: int) -> Ticket:
        mix = [kind for kind in _MIX if kind in self.kinds]
        digest = sha256(f"{self.seed} {number}".encode()).digest()
        kind, seed = mix[number % len(mix)], int.from_bytes(digest[:4]) >> 1
        return Ticket(kind, seed, self.ticks, self.faults if kind == "fast" else 0)


def _package(kind: str) -> _Package:
    return cast(_Package, import_module(f"tickwork.ops.soak.{kind}"))


def kinds_for(entry: Path, asked: Sequence[str] | None) -> tuple[Kind, ...]:
    suited = tuple(cast(Kind, kind) for kind in asked or KINDS if _package(kind).suits(entry))
    for kind in asked or ():
        if kind not in suited:
            why = ", as it declares no netplay" if kind == "net" else ""
            raise ContentError(f"--kinds: {kind} trials do not suit this game{why}")
    return suited


def check_faults(trial: Trial) -> None:
    known = _package(trial.kind).fault_kinds()
    for fault in trial.faults:
        if fault.kind not in known:
            remedy = suggest(fault.kind, known)
            raise ContentError(f"a {trial.kind} trial has no fault {fault.kind!r}. {remedy}")


def stall_limit_s(job: Ticket | Trial, given: float | None) -> float:
    faults = len(job.faults) if isinstance(job, Trial) else job.faults
    return given or round(_STALL_S[job.kind] + job.ticks * _STALL_S_A_TICK + faults)


def planned(entry: Path, job: Ticket | Trial) -> Trial:
    if isinstance(job, Trial):
        return job
    if job.faults:
        from tickwork.ops.soak import fast

        return fast.plan(entry, job.seed, job.ticks, job.faults)
    return _package(job.kind).plan(entry, job.seed, job.ticks)


def attempt(entry: Path, job: Ticket | Trial, debug: bool = False) -> Verdict:
    from tickwork.hosts.debugging.debugger import debugging  # the soak's own process does without
    from tickwork.hosts.supervision.plan import Settings

    start, trial = time.perf_counter(), Trial(job.kind, job.seed, job.ticks, "idle")
    try:
        with debugging(Settings(debug=debug)):
            trial = planned(entry, job)
            verdict = _package(job.kind).run(entry, trial)
    except Exception as error:  # the engine's own, which must not end a night's soak
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
        verdict = Verdict(trial, failure=Failure("error", 0, traceback.format_exc(), place))
    verdict.seconds = time.perf_counter() - start
    verdict.failure = verdict.failure and storable(verdict.failure)
    return verdict


def attempt_again(entry: Path, job: Ticket | Trial, failure: Failure) -> Verdict:
    """In search of `failure`, which need not be waited for as long if it is a hang."""
    from tickwork.ops.soak.watching import endless

    if failure.check == "stall":
        endless.known_places.add(failure.place)
    return attempt(entry, job)


def attempt_numbered(entry: Path, job: tuple[int, Ticket]) -> Verdict:
    return attempt(entry, job[1])


def storable(failure: Failure) -> Failure:
    """A game's message may be of any length, and hold what UTF-8 cannot."""
    message = _clipped(failure.message, _MESSAGE_CHARACTERS_MAX)
    place = _clipped(failure.place, _PLACE_CHARACTERS_MAX)
    return structs.replace(failure, message=message, place=place, tick=int(failure.tick))


def _clipped(text: str, length_max: int) -> str:
    if len(text) > length_max:
        text = f"{text[: length_max // 2]} [...] {text[-length_max // 2 :]}"
    return text.encode(errors="backslashreplace").decode()
