"""Starts a trial's processes, and ends all that descend from them once the trial has gone.

Run as a script with the trial's folder as its argument. Each line that it reads is a JSON list of
a log's path and a command, and is answered with a pid. `PID.status` in the folder tells how that
process ended. When its input closes, however that came about, it leaves nothing behind.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tickwork.hosts.supervision.descendants import adopt_orphans, end_descendants

assert sys.platform == "linux"

_REAP_S = 0.02


def _start(log: str, *command: str) -> subprocess.Popen[bytes]:
    quiet = subprocess.DEVNULL
    with open(log, "ab") as file:
        return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=file)


def _reap(folder: Path, started: dict[int, subprocess.Popen[bytes]]) -> None:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if process := started.pop(ended[0], None):
                process.returncode = os.waitstatus_to_exitcode(ended[1])
                (folder / "status").write_text(str(process.returncode))
                (folder / "status").replace(folder / f"{process.pid}.status")


def _serve(folder: Path) -> None:
    started: dict[int, subprocess.Popen[bytes]] = {}
    while True:
        if select.select([sys.stdin], [], [], _REAP_S)[0]:
            if not (line := sys.stdin.readline()):
                return
            process = _start(*json.loads(line))
            started[process.pid] = process
            print(process.pid, flush=True)
        _reap(folder, started)


def main(folder: Path) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)  # its children would inherit SIG_IGN
    adopt_orphans()
    try:
        _serve(folder)
    finally:
        end_descendants()
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
