"""What one run of a trial has around it, none of which is the user's or the next run's."""

import os
import random
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from tickwork.hosts.debugging.repeats import DEBUGGING
from tickwork.hosts.guard.guard import is_on_by_default, off_by_default
from tickwork.ops.soak.fast.clock import Clock
from tickwork.ops.soak.fast.disk import Disk
from tickwork.ops.soak.trial import Trial
from tickwork.ops.soak.watching.endless import stopping_endless_calls

# The guard names a line, but slows each tick and stops at what the hashes should be left to find.
GUARDED_ONE_IN = 8
# The two runs' wall clocks differ in every unit, from the year to the nanosecond.
_EPOCHS_NS = {False: 1_700_000_000_000_000_000, True: 1_737_178_391_618_033_989}


class Surroundings(NamedTuple):
    folder: Path
    clock: Clock
    disk: Disk


@contextmanager
def surroundings(trial: Trial, is_disturbed: bool) -> Iterator[Surroundings]:
    with ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="soak-"))).resolve()
        (folder := top / "disk").mkdir()
        clock, disk = Clock(_EPOCHS_NS[is_disturbed], 1 + 2 * is_disturbed), Disk(folder)
        homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(top / "home"))
        nowhere = stack.enter_context(Path(os.devnull).open("w"))
        stack.enter_context(patch.dict(os.environ, homes))
        if not DEBUGGING.get():  # which needs its prompt, and takes its time
            stack.enter_context(stopping_endless_calls())
            stack.enter_context(redirect_stdout(nowhere))
            stack.enter_context(redirect_stderr(nowhere))
        stack.enter_context(clock.for_hosts())
        stack.enter_context(disk.mounted())
        stack.enter_context(_seeded((trial.seed * 2 + is_disturbed) % 2**32))
        if trial.seed % GUARDED_ONE_IN != GUARDED_ONE_IN - 1 or not is_on_by_default():
            stack.enter_context(off_by_default())
            stack.enter_context(clock.for_game())
        yield Surroundings(folder, clock, disk)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """A game that draws from these goes wrong in the same way each time."""
    ours, numpys = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(ours)
        np.random.set_state(numpys)
