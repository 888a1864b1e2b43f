"""The processes that a supervisor starts: their groups, their output and how they ended."""

import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

from tickwork.hosts.authoring.hash_seed import PINNED
from tickwork.hosts.monitoring import log

# How long a process that was told to stop gets to do so.
GRACE_S = 3.0
_LINE_BYTES_MAX = 8192


def ending_of(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    names = {number.value: number.name for number in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"


class Janitor:
    """A small process that outlives a killed supervisor just long enough to tidy up."""

    def __init__(self, folder: Path) -> None:
        script = Path(__file__).with_name("janitor.py")
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", script, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def tell(self, line: str) -> None:
        with suppress(BrokenPipeError):
            assert self._process.stdin
            self._process.stdin.write(f"{line}\n".encode())

    def close(self) -> None:
        self._process.communicate()


class Child:
    """In a session of its own, so that ending it ends whatever it started."""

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
        self.output, writer = os.pipe()
        os.set_blocking(self.output, False)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=None if keep_stdout else writer,
                stderr=writer,
                cwd=directory or None,
                env={**os.environ, **environment, **PINNED},
                start_new_session=True,
            )
        except (OSError, ValueError):
            os.close(self.output)
            raise
        finally:
            os.close(writer)
        self.pid = self._process.pid
        janitor.tell(f"+{self.pid}")
        self.output_open = True
        self._closed_at = 0.0
        self._partial = b""
        self._last_line = ""
        # Sees each line first, and says whether to keep it from the user.
        self.takes_line: Callable[[str], bool] = lambda text: False

    def relay_output(self) -> bool:
        """Pass on what it has written, under its name, and say whether there was any."""
        try:
            data = os.read(self.output, 65_536)
        except BlockingIOError:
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

    def _has(self, state: int) -> bool:
        # Not reaped, so that its number stays ours until its group is ended too.
        with suppress(ChildProcessError):
            return os.waitid(os.P_PID, self.pid, state | os.WNOHANG | os.WNOWAIT) is not None
        return state == os.WEXITED

    def has_exited(self) -> bool:
        return self._has(os.WEXITED)

    def may_be_dying(self) -> bool:
        """A closed pipe is the first sign of a death, a moment before the process can be reaped."""
        return not self.output_open and monotonic() - self._closed_at < 1

    def exited_with(self, status: int) -> bool:
        result = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return result is not None and (result.si_code, result.si_status) == (os.CLD_EXITED, status)

    def is_stopped(self) -> bool:
        return self._has(os.WSTOPPED)

    def wait_until(self, deadline: float) -> None:
        """Give it until then to exit by itself."""
        while monotonic() < deadline and not (self.has_exited() or self.is_stopped()):
            select.select([self.output] if self.output_open else [], [], [], 0.005)
            self.relay_output()

    def end(self) -> str:
        """End it and its group, if they have not ended, and say how it went."""
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)
        self._janitor.tell(f"-{self.pid}")
        status = self._process.wait()
        for _ in range(64):
            if not self.relay_output():
                break
        os.close(self.output)
        self.output_open = False
        last_words = f": {self._last_line[:300]}" if status > 0 and self._last_line else ""
        return ending_of(status) + last_words
