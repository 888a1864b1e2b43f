"""The processes that a supervisor starts: their groups, their output and how they ended."""

import os
import select
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep

from tickwork.hosts.authoring.hash_seed import PINNED
from tickwork.hosts.monitoring import log
from tickwork.messages.system.processes import Group, ending_of, spawn
from tickwork.messages.system.waking import Output

# How long a process that was told to stop gets to do so.
GRACE_S = 3.0
_LINE_BYTES_MAX = 8192


class Janitor:
    """A small process that outlives a killed supervisor just long enough to tidy up."""

    def __init__(self, folder: Path) -> None:
        script = Path(__file__).with_name("janitor.py")
        self._process = spawn(
            [sys.executable, "-I", "-S", script, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )

    def tell(self, line: str) -> None:
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.write(f"{line}\n".encode())

    def close(self) -> None:
        self._process.communicate()


class Child:
    """In a group of its own, so that ending it ends whatever it started."""

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        janitor: Janitor,
        directory: str = "",
        keep_stdout: bool = False,
    ) -> None:
        self.name, self._janitor = name, janitor
        self._output = Output()
        self.output, writer = self._output.file, self._output.writer
        try:
            self._group = Group(
                command,
                stdin=subprocess.DEVNULL,
                stdout=None if keep_stdout else writer,
                stderr=writer,
                cwd=directory or None,
                env={**os.environ, **environment, **PINNED},
            )
        except (OSError, ValueError):
            self._output.close()
            raise
        finally:
            os.close(writer)
        self.pid = self._group.leader.pid
        janitor.tell(f"+{self.pid}")
        self.output_open = True
        self._closed_at = 0.0
        self._partial = b""
        self._last_line = ""
        # Sees each line first, and says whether to keep it from the user.
        self.takes_line: Callable[[str], bool] = lambda text: False

    def relay_output(self, is_ending: bool = False) -> bool:
        """Pass on what it has written, under its name, and say whether there was any."""
        if (data := self._output.read(is_ending)) is None:
            return False
        if self.output_open and not data:
            self.output_open, self._closed_at = False, monotonic()
        *lines, self._partial = (self._partial + data).split(b"\n")
        is_long = len(self._partial) > _LINE_BYTES_MAX and not log.is_record(self._partial)
        if self._partial and (not data or is_long):
            lines, self._partial = [*lines, self._partial], b""
        for line in lines:
            text = line.decode(errors="replace").rstrip()
            if self.takes_line(text):
                continue
            if not log.is_record(line):
                self._last_line = text or self._last_line
            log.relay(self.name, text)
        return bool(data)

    @property
    def status(self) -> int | None:
        return self._group.status()

    def has_exited(self) -> bool:
        return self.status is not None

    def may_be_dying(self) -> bool:
        """A closed pipe is the first sign of a death, a moment before the process can be reaped."""
        return not self.output_open and monotonic() - self._closed_at < 1

    def is_stopped(self) -> bool:
        return self._group.is_stopped()

    def wait_until(self, deadline: float) -> None:
        """Give it until then to exit by itself."""
        while monotonic() < deadline and not (self.has_exited() or self.is_stopped()):
            if self.output_open:
                select.select([self.output], [], [], 0.005)
            else:
                sleep(0.005)
            self.relay_output()

    def end(self) -> str:
        """End it and its group, if they have not ended, and say how it went."""
        status = self._group.end()
        self._janitor.tell(f"-{self.pid}")
        for _ in range(64):
            if not self.relay_output(is_ending=True):
                break
        self._output.close()
        self.output_open = False
        last_words = f": {self._last_line[:300]}" if status > 0 and self._last_line else ""
        return ending_of(status) + last_words
