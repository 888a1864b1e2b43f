"""`--log-format json`: turning all that a process says into records, for the scribe to write."""

import io
import os
import re
import secrets
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any, TextIO, cast

from tickwork.hosts.monitoring import log, scribe
from tickwork.messages.system.processes import spawn

_STAMP = re.compile(r"^\[tick (\d{1,19})\] ?", re.MULTILINE)


class Records:
    """`mark` tells a record from other text on the same pipe. No service or player knows it."""

    def __init__(self, mark: str, run: str, source: str, stdout: TextIO) -> None:
        self.mark, self.run, self.source, self.stdout = mark, run, source, stdout
        # Where this process's game is, as fields: its tick, and on a server its room.
        self.place: Callable[[], dict[str, Any]] = dict
        self._writing = threading.RLock()

    def write(self, event: str, text: str, level: log.Level = "info", /, **fields: Any) -> None:
        fields = fields if "source" in fields else {"source": self.source, **self.place(), **fields}
        self._put(self.mark + scribe.encoded(event, text, level, self.run, **fields))

    def relay(self, source: str, line: str) -> None:
        if line.startswith(self.mark):
            self._put(line)
        else:
            self.stray(line, source=source)

    def stray(self, text: str, **fields: Any) -> None:
        """Text that was printed. A game's functions have their tick before each line."""
        if stamp := _STAMP.match(text):
            self.write("print", _STAMP.sub("", text), tick=int(stamp[1]), **fields)
        elif text.strip():
            self.write("output", text, **fields)

    def _put(self, line: str) -> None:
        data = f"\n{line}\n".encode()  # which ends any line that a C library has left open
        with self._writing, suppress(OSError):
            while data:
                data = data[os.write(2, data) :]


class _Printed(io.RawIOBase):
    """Under a standard stream. Each print is one record, however many lines it has."""

    def __init__(self, records: Records, descriptor: int) -> None:
        self._records, self._descriptor, self._held = records, descriptor, b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        self._held += data
        if self._held.endswith(b"\n") or len(self._held) > scribe.MESSAGE_LENGTH_MAX:
            self.release()
        return len(data)

    def release(self) -> None:
        held, self._held = self._held, b""
        self._records.stray(held.decode(errors="replace").strip("\n"))


@contextmanager
def recording(mark: str, run: str, source: str, stdout: TextIO) -> Iterator[None]:
    """In a process whose standard error leads to the scribe."""
    records = log.records = Records(mark, run, source, stdout)
    sinks = [_Printed(records, descriptor) for descriptor in (1, 2)]
    out, errors = (
        io.TextIOWrapper(cast(Any, sink), "utf-8", "backslashreplace", write_through=True)
        for sink in sinks
    )
    try:
        with redirect_stdout(out), redirect_stderr(errors):
            yield
    except Exception:
        import traceback

        records.write("fault", traceback.format_exc().rstrip(), "error")
        raise SystemExit(1) from None
    finally:
        for sink in sinks:
            sink.release()
        log.records = None


@contextmanager
def scribing(run: str, source: str) -> Iterator[None]:
    """In a run's first process."""
    mark = secrets.token_hex(16)
    sys.stdout.flush()
    sys.stderr.flush()
    writer = spawn(
        [sys.executable, "-I", "-S", scribe.__file__, run, source],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        env={**os.environ, "TICKWORK_MARK": mark},
    )
    assert writer.stdin
    with open(os.dup(1), "w", encoding="utf-8") as stdout, open(os.dup(2), "wb") as stderr:
        with writer.stdin as pipe:
            os.dup2(pipe.fileno(), 1)
            os.dup2(pipe.fileno(), 2)
        try:
            with recording(mark, run, source, stdout):
                yield
        finally:
            os.dup2(stdout.fileno(), 1)
            os.dup2(stderr.fileno(), 2)
            with suppress(subprocess.TimeoutExpired):  # a game's own child may hold the pipe
                writer.wait(3)
