"""Takes one process's spans, and those that its services send it, to the trace file."""

import os
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic_ns
from typing import ClassVar, NamedTuple

from tickwork.hosts.tracing.file import Event, TraceFile, event_of
from tickwork.messages import spans
from tickwork.messages.protocol import Spans
from tickwork.messages.spans import GPU_THREAD, Span
from tickwork.messages.tracing import FLUSH_NS, drained

# Whoever finds so many spans waiting writes them itself, so an unpaced run slows and loses none.
_BACKLOG = 20_000
# While the disk stalls, the oldest spans and batches beyond these are dropped.
_SPANS_MAX, _BATCHES_MAX = 10 * _BACKLOG, 256
# Above any real process id. Added to another machine's ids, and twice for a GPU's track.
_APART = 2**22


class _Batch(NamedTuple):
    name: str
    pid: int
    spans: list[Span]
    offset_ns: int = 0
    is_remote: bool = False


class Tracer:
    # This process's, while it is being traced.
    current: ClassVar["Tracer | None"] = None

    def __init__(self, path: Path, name: str) -> None:
        self._file, self._name = TraceFile(path), name
        self._waiting: deque[Span] = deque(maxlen=_SPANS_MAX)
        self._batches: deque[_Batch] = deque(maxlen=_BATCHES_MAX)
        # By remote process: what to add to its clock's readings.
        self._offsets_ns: dict[tuple[str, int], int] = {}
        self._writing, self._closing = threading.Lock(), threading.Event()
        self._has_failed = False
        # A thread, so that what came before a hang is written too.
        self._writer = threading.Thread(target=self._keep_writing, name="trace", daemon=True)

    def __enter__(self) -> "Tracer":
        Tracer.current = self
        spans.listeners.append(self._waiting.append)
        self._writer.start()
        return self

    def __exit__(self, *_: object) -> None:
        Tracer.current = None
        spans.listeners.remove(self._waiting.append)
        self._closing.set()
        self._writer.join()

    def take(self, name: str, sent: Spans, is_remote: bool) -> None:
        offset_ns = 0
        if is_remote:
            # The quickest delivery so far is the best guess, and is late by just that delivery.
            key, offset_ns = (name, sent.pid), monotonic_ns() - sent.sent_ns
            offset_ns = self._offsets_ns[key] = min(offset_ns, self._offsets_ns.get(key, offset_ns))
        self._batches.append(_Batch(name, sent.pid, sent.spans, offset_ns, is_remote))

    def keep_up(self) -> None:
        if len(self._waiting) > _BACKLOG:
            self.flush()

    def flush(self) -> None:
        with self._writing:
            batches = [_Batch(self._name, os.getpid(), drained(self._waiting))]
            batches += [self._batches.popleft() for _ in range(len(self._batches))]
            events = [event for batch in batches if batch.spans for event in _events(batch)]
            try:
                if events and not self._has_failed:
                    self._file.add(events)
            except OSError as error:
                self._has_failed = True
                print(f"{self._file.path}: the trace stops: {error.strerror}", file=sys.stderr)

    def _keep_writing(self) -> None:
        while not self._closing.wait(FLUSH_NS / 1e9):
            self.flush()
        self.flush()


def _events(batch: _Batch) -> list[Event]:
    """Each batch names its process again, since it may be the first in a new file."""
    apart = _APART if batch.is_remote else 0
    pid, offset_ns = batch.pid + apart, batch.offset_ns
    threads = {span.thread: span.thread + apart for span in batch.spans}
    name = f"{batch.name} (remote)" if batch.is_remote else batch.name
    events = [Event("process_name", "M", pid, pid, args={"name": name})]
    if GPU_THREAD in threads:
        threads[GPU_THREAD] = pid + 2 * _APART
        events.append(Event("thread_name", "M", pid, threads[GPU_THREAD], args={"name": "GPU"}))
    return events + [event_of(span, pid, threads[span.thread], offset_ns) for span in batch.spans]


@contextmanager
def tracing(path: str, name: str) -> Iterator[None]:
    """An inline kernel shares its supervisor's tracer."""
    if Tracer.current:
        yield
    else:
        with Tracer(Path(path), name):
            yield
