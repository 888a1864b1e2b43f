"""A process that does jobs, as its owner sees it. Nothing that it does can hurt the owner."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from math import inf
from multiprocessing.connection import Pipe, wait
from pathlib import Path
from time import monotonic
from typing import Any

from tickwork.hosts.authoring.hash_seed import PINNED
from tickwork.hosts.cluster.cargo import Cargo
from tickwork.hosts.cluster.died import Died
from tickwork.hosts.cluster.keeper import STACK_SIGNAL
from tickwork.hosts.cluster.letters import Reply, renamer
from tickwork.hosts.supervision.children import ending_of

OUTPUT_BYTES_MAX = 16_384
_LOOK_S = 0.2
_LAST_LINES = 20
_OWN_LINES = re.compile(
    r"^.*(cluster/(serving|keeper)\.py|frozen runpy|Extension modules).*\n?", re.M
)
_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL")
_OWN_FOLDERS = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "TICKWORK_RUN_DIR", "TMPDIR")


class Unwanted(Exception):
    """Nobody waits for the job any more."""


class Child:
    """With `is_user`, it has the user's own folders, for their mods and what they trust."""

    def __init__(self, is_user: bool = False) -> None:
        home = tempfile.mkdtemp(prefix="tw-")  # short, as sockets' paths go under it
        variables = {f"{name}_NUM_THREADS": "1" for name in _THREAD_COUNTS} | PINNED
        variables |= {} if is_user else dict.fromkeys(_OWN_FOLDERS, home)
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        self._lifeline, lifeline = socket.socketpair()
        self._jobs, jobs = Pipe()
        self._printed, printing = os.pipe()
        self._stacks, stacking = os.pipe()
        os.set_blocking(self._printed, False)
        os.set_blocking(self._stacks, False)
        passed = (lifeline.fileno(), jobs.fileno(), stacking)
        module = "tickwork.hosts.cluster.keeper"
        with lifeline, jobs, open(printing, "wb") as output, open(stacking, "wb"):
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-u", "-m", module, *map(str, passed), home],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=passed,
                env=os.environ | variables,
                start_new_session=True,
            )
        self._pid = 0
        self._output = self._stack = b""
        self._has_ended = False

    @property
    def is_idle(self) -> bool:
        """Between jobs it says nothing, so any news is of its death."""
        return not (self._has_ended or (self._pid and self._jobs.poll()))

    def do(
        self,
        cargo: Cargo,
        entry: Path,
        call: bytes,
        seconds_max: float | None = None,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> Reply:
        started, self._output, rename = monotonic(), b"", renamer(cargo, entry)
        try:
            self._pid = self._pid or self._receive(inf, is_wanted)
            self._jobs.send((cargo, entry, call))
            outcome = self._receive(monotonic() + (seconds_max or inf), is_wanted)
        except TimeoutError:
            self._ask_for_stack()
            self.end()
            cause, is_stall = f"it had not finished after {seconds_max:g} s", True
        except (EOFError, OSError):
            cause, is_stall = f"its process {self.end()}", False
        except BaseException:
            self.end()
            raise
        else:
            return Reply(outcome, rename(self._text()), monotonic() - started)
        died = Died(is_stall, rename(f"{cause}\n{self._last_words()}".strip()))
        return Reply(died, rename(self._text()) if self._stack else "", monotonic() - started)

    def end(self) -> str:
        """With all that it started. Says how it ended."""
        if self._has_ended:
            return ""
        self._has_ended = True
        with self._lifeline, self._jobs:
            # One that is on its way out keeps the status that it was about to have.
            if self._jobs.poll():
                wait([self._lifeline], 2)
            with suppress(OSError):
                self._lifeline.shutdown(socket.SHUT_WR)
            status = self._lifeline.recv(16)
        kept = self._keeper.wait()
        self._read()
        os.close(self._printed)
        os.close(self._stacks)
        return ending_of(int(status or kept))

    def _receive(self, deadline: float, is_wanted: Callable[[], bool]) -> Any:
        while True:
            ready = wait([self._jobs, self._printed], min(_LOOK_S, deadline - monotonic()))
            self._read()
            if self._jobs in ready:
                return self._jobs.recv()
            if not is_wanted():
                raise Unwanted
            if monotonic() > deadline:
                raise TimeoutError

    def _ask_for_stack(self) -> None:
        with suppress(OSError):
            os.kill(self._pid, STACK_SIGNAL)
        # It comes in many small writes.
        while wait([self._stacks], _LOOK_S if self._stack else 2) and not self._jobs.poll():
            self._read()

    def _read(self) -> None:
        with suppress(BlockingIOError):
            self._output = (self._output + os.read(self._printed, 2**20))[-OUTPUT_BYTES_MAX:]
        with suppress(BlockingIOError):
            self._stack += os.read(self._stacks, 2**20)

    def _last_words(self) -> str:
        """Its stack or, with none, the end of what it printed."""
        stack = _OWN_LINES.sub("", self._stack.decode(errors="replace"))
        return stack or "\n".join(self._text().splitlines()[-_LAST_LINES:])

    def _text(self) -> str:
        return self._output.decode(errors="replace")
