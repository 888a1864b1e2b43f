"""A trial's private folder, and the processes that it starts there."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tickwork.hosts.supervision.starting import python_module

_TAIL_LINES = 25


class Command:
    """One `tickwork` command that was started in a yard."""

    def __init__(self, pid: int, log: Path) -> None:
        self.pid, self._log, self._status = pid, log, log.with_name(f"{pid}.status")

    @property
    def status(self) -> int | None:
        return int(self._status.read_text()) if self._status.exists() else None

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    @property
    def last_words(self) -> str:
        return "\n".join(self.log.splitlines()[-_TAIL_LINES:])


class Yard:
    """Its keeper ends the processes and removes the folder, even if this process is killed."""

    def __init__(self) -> None:
        # Not the user's temporary folder, whose path may be too long for a socket.
        self.path = Path(tempfile.mkdtemp(prefix="tw-soak-", dir="/tmp"))
        self.runs = self.path / "runs"
        private = {
            "TICKWORK_RUN_DIR": str(self.runs),
            "XDG_DATA_HOME": str(self.path / "data"),
            "XDG_CONFIG_HOME": str(self.path / "config"),
        }
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("keeper.py"), self.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self.path,
            env=os.environ | private,
            text=True,
            start_new_session=True,
        )
        self._started = 0

    def start(self, *words: object) -> Command:
        assert self._keeper.stdin and self._keeper.stdout
        self._started += 1
        log = self.path / f"{self._started}.log"
        command = python_module("tickwork.ops.cli", *map(str, words))
        print(json.dumps([str(log), *command]), file=self._keeper.stdin, flush=True)
        return Command(int(self._keeper.stdout.readline()), log)

    def processes(self) -> list[psutil.Process]:
        """All that were started here, however indirectly, and have yet to be reaped."""
        found: list[psutil.Process] = psutil.Process(self._keeper.pid).children(recursive=True)
        return found

    def process(self, pid: int | None) -> psutil.Process | None:
        """Never a stranger that has since been given that number."""
        return next((each for each in self.processes() if each.pid == pid), None)

    def close(self) -> None:
        self._keeper.communicate()
