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
from multiprocessing.connection import Connection
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from time import monotonic
from typing import Any

from tickwork.hosts.authoring.hash_seed import PINNED
from tickwork.hosts.cluster.cargo import Cargo
from tickwork.hosts.cluster.died import Died
from tickwork.hosts.cluster.keeper import STACK_SIGNAL
from tickwork.hosts.cluster.letters import Reply, renamer
from tickwork.hosts.supervision.starting import python_module
from tickwork.messages.system.files import short_temporary_folder
from tickwork.messages.system.processes import ending_of, passable, spawn
from tickwork.messages.system.signals import send
from tickwork.messages.system.waking import Output, socket_pair

OUTPUT_BYTES_MAX = 16_384
_LOOK_S = 0.2
_LAST_LINES = 20
_READS_MAX = 16
_OWN_LINES = re.compile(
    r"^.*(cluster[/\\](serving|keeper)\.py|frozen runpy|Extension modules).*\n?", re.M
)
_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL")
_OWN_FOLDERS = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "TICKWORK_RUN_DIR", "TMPDIR")


class Unwanted(Exception):
    """Nobody waits for the job any more."""


def _ready(files: list[Any], seconds: float) -> list[Any]:
    """Those that can be read, once any can."""
    with DefaultSelector() as selector:
        for file in files:
            selector.register(file, EVENT_READ)
        return [key.fileobj for key, _ in selector.select(seconds)]


class Child:
    """With `is_user`, it has the user's own folders, for their mods and what they trust."""

    def __init__(self, is_user: bool = False) -> None:
        home = tempfile.mkdtemp(prefix="tw-", dir=short_temporary_folder())
        variables = {f"{name}_NUM_THREADS": "1" for name in _THREAD_COUNTS} | PINNED
        variables |= {} if is_user else dict.fromkeys(_OWN_FOLDERS, home)
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        self._lifeline, lifeline = socket_pair()
        own_end, jobs = socket_pair()
        self._jobs: Connection[Any, Any] = Connection(own_end.detach())
        self._printed, self._stacks = Output(), Output()
        stacks = passable(self._stacks.writer)
        numbers = map(str, (lifeline.fileno(), jobs.fileno(), stacks))
        with (
            lifeline,
            jobs,
            open(self._printed.writer, "wb") as output,
            open(self._stacks.writer, "wb"),
        ):
            self._keeper = spawn(
                python_module("tickwork.hosts.cluster.keeper", *numbers, home),
                (lifeline, jobs, stacks),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=os.environ | variables,
            )
        self._pid = 0
        self._output = self._stack = b""
        self._has_ended = False

    @property
    def is_idle(self) -> bool:
        """Between jobs it says nothing, so any news is of its death."""
        return not (self._has_ended or (self._pid and _ready([self._jobs], 0)))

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
            if _ready([self._jobs], 0):
                _ready([self._lifeline], 2)
            with suppress(OSError):
                self._lifeline.shutdown(socket.SHUT_WR)
            status = b""
            with suppress(ConnectionError):
                status = self._lifeline.recv(16)
        kept = self._keeper.wait()
        self._read(is_ending=True)
        self._printed.close()
        self._stacks.close()
        return ending_of(int(status or kept))

    def _receive(self, deadline: float, is_wanted: Callable[[], bool]) -> Any:
        while True:
            ready = _ready([self._jobs, self._printed.file], min(_LOOK_S, deadline - monotonic()))
            self._read()
            if self._jobs in ready:
                return self._jobs.recv()
            if not is_wanted():
                raise Unwanted
            if monotonic() > deadline:
                raise TimeoutError

    def _ask_for_stack(self) -> None:
        send(self._pid, STACK_SIGNAL)
        # It comes in many small writes.
        while _ready([self._stacks.file], _LOOK_S if self._stack else 2) and not _ready(
            [self._jobs], 0
        ):
            self._read()

    def _read(self, is_ending: bool = False) -> None:
        for _ in range(_READS_MAX):
            printed, stack = self._printed.read(is_ending), self._stacks.read(is_ending)
            if not (printed or stack):
                break
            self._output = (self._output + (printed or b"")).replace(b"\r\n", b"\n")[
                -OUTPUT_BYTES_MAX:
            ]
            self._stack += stack or b""

    def _last_words(self) -> str:
        """Its stack or, with none, the end of what it printed."""
        stack = _OWN_LINES.sub("", self._stack.decode(errors="replace"))
        return stack or "\n".join(self._text().splitlines()[-_LAST_LINES:])

    def _text(self) -> str:
        return self._output.decode(errors="replace")
