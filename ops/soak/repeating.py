"""`tickwork soak --repeat`: one trial in this process, with no cluster, so that debuggers work."""

import argparse
import faulthandler
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import msgspec
from msgspec import Struct

from tickwork.content.locate import locate_game
from tickwork.hosts.authoring.modding import chosen_mods
from tickwork.hosts.cluster.cargo import entry_in, pack, unpack
from tickwork.messages.errors import ContentError
from tickwork.ops.soak.planning import attempt, check_faults, kinds_for
from tickwork.ops.soak.spelling import describe, headline, printable, read
from tickwork.ops.soak.trial import Failure, Trial

_FILE_CHARACTERS_MAX = 1 << 24


class Repeated(Struct):
    trials: int
    faults: int
    failures: int
    ticks: int
    causes: list[Failure]


def repeat(flags: argparse.Namespace) -> int:
    for name in ("trials", "time", "ticks", "faults", "kinds", "out", "scheduler", "workers"):
        if getattr(flags, name):
            raise ContentError(f"--repeat runs one trial, here, so it cannot go with --{name}")
    job = read(_word(flags.repeat))
    if isinstance(job, Trial):
        check_faults(job)
    if flags.debug and job.kind == "full":
        raise ContentError("--debug: a full trial plays in other processes. Debug its recording.")
    with ExitStack() as stack:
        entry = _entry(flags, stack)
        kinds_for(entry, [job.kind])
        if sys.__stderr__:
            faulthandler.enable(sys.__stderr__)
            if flags.stall:
                faulthandler.dump_traceback_later(flags.stall, exit=True, file=sys.__stderr__)
                stack.callback(faulthandler.cancel_dump_traceback_later)
        verdict = attempt(entry, job, flags.debug)
    faults, causes = sum(verdict.faults.values()), [*filter(None, [verdict.failure])]
    if failure := verdict.failure:
        print(f"{headline(failure)}\n{printable(failure.message.strip())}")
        print(f"It failed at tick {failure.tick} in {describe(verdict.trial)}.")
    elif flags.debug:  # where it may have been quit
        print("It ended, and nothing had failed by then.")
    else:
        print(f"It passed, as {describe(verdict.trial)}.")
    if flags.json:
        print(msgspec.json.encode(Repeated(1, faults, len(causes), verdict.ticks, causes)).decode())
    return len(causes)


def _word(given: str) -> str:
    if not os.path.isfile(given):
        return given
    try:
        with open(given, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_FILE_CHARACTERS_MAX)
    except OSError as error:
        raise ContentError(f"{given}: {error.strerror}") from None


def _entry(flags: argparse.Namespace, stack: ExitStack) -> Path:
    """The user's own files, where breakpoints are, unless workers had other ones."""
    entry = locate_game(flags.game)
    cargo, data = pack(entry, (chosen_mods(flags), flags.trust))
    if entry.is_file() and not (cargo.moved or flags.no_mods):
        return entry
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tickwork-game-")))
    unpack(data, cargo, folder)
    return entry_in(folder, cargo)
