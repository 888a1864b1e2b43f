"""The `sitecustomize` of a run whose kernel is to die at an exact place.

It goes by files in the working folder:
`die`    "before" or "after", and the name of a method. The next such call kills the kernel.
`gate`   No service starts until the kernel waits for one.
`slow`   A key's save waits until the kernel waits for it, or writes a slot itself.
`done`   Gains a line for each slot that is written and each save that is jumped to.
"""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

DIE, GATE, SLOW, DONE = map(Path, ("die", "gate", "slow", "done"))


def die_if_due(place):
    with suppress(FileNotFoundError):
        if DIE.read_text() == place:
            DIE.unlink()
            os.kill(os.getpid(), signal.SIGKILL)


def watch(owner, name, first=lambda: None, then=lambda: None):
    method = getattr(owner, name)

    def watched(*arguments):
        die_if_due(f"before {owner.__name__}.{name}")
        first()
        result = method(*arguments)
        then()
        die_if_due(f"after {owner.__name__}.{name}")
        return result

    setattr(owner, name, watched)


def wait_out(path):
    while path.exists():
        time.sleep(0.01)


def log(word):
    with DONE.open("a") as file:
        print(word, file=file)


if "tickwork.hosts.ticking.kernel_process" in sys.orig_argv:
    from tickwork.hosts.recordings.chronicle import Chronicle
    from tickwork.hosts.saves import files
    from tickwork.hosts.saves.quicksaves import Quicksaves
    from tickwork.hosts.saves.slots import SlotFolder
    from tickwork.hosts.switchboard.lockstep import Lockstep
    from tickwork.hosts.ticking.live import Live
    from tickwork.hosts.ticking.session import Session

    watch(SlotFolder, "__setitem__", then=lambda: log("save"))
    watch(SlotFolder, "__setitem__", then=lambda: SLOW.unlink(missing_ok=True))
    watch(Quicksaves, "await_disk", first=lambda: SLOW.unlink(missing_ok=True))
    watch(files, "write_save", first=lambda: wait_out(SLOW))
    watch(SlotFolder, "__getitem__")
    watch(Session, "restore")
    watch(Chronicle, "jumped", then=lambda: log("load"))
    watch(Chronicle, "ticked")
    watch(Chronicle, "checkpoint")
    watch(Live, "tick")
    watch(Lockstep, "_await", first=lambda: GATE.unlink(missing_ok=True))
else:
    wait_out(GATE)
