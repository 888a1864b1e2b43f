"""Slow work, such as decoding, away from the thread that draws."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from threading import Lock, Thread
from time import perf_counter
from typing import Any, TypeVar

from tickwork.messages.errors import ContentError
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import ReadFile
from tickwork.messages.service import Host

T = TypeVar("T")
Read = Callable[[str], bytes]
# Work for the drawing thread, in short steps. Each says whether it changed the picture.
Steps = Iterator[bool]

# A poll begins no further step after this long.
POLL_S = 0.002
# A picture gives up the GIL at each call to wgpu or numpy. While another thread runs Python, each
# of those costs one such interval, which is 5 ms by default.
_SWITCH_S = 0.00002
_USUAL_SWITCH_S = sys.getswitchinterval()


class Loader:
    """Each job has a thread, so a caller with many starts a few at a time."""

    def __init__(self, files: dict[str, str], host: Host, notices: Notices) -> None:
        self.files, self._host, self._notices = files, host, notices
        # What the threads want done on the drawing thread, which alone may use the host.
        self._calls: deque[Callable[[], bool]] = deque()
        self._spread: deque[Steps] = deque()
        self._job_count = self.jobs_done = 0
        self._lock = Lock()
        self._reads: set[Future[bytes]] = set()
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        return bool(self._job_count or self._spread)

    def start(self, work: Callable[[Read], T], done: Callable[[T | None], None]) -> None:
        """`work` runs on another thread, and reads the game's files through its argument.

        `done` is called from a later `poll`, with None if a `ContentError` was reported.
        """

        def finish(result: T | ContentError) -> bool:
            if isinstance(result, ContentError):
                self._notices.say(str(result))
            done(None if isinstance(result, ContentError) else result)
            return True

        self.attempt(work, finish)

    def attempt(self, work: Callable[[Read], T], done: Callable[[T | ContentError], bool]) -> None:
        """As `start`, but `done` gets the error, and says whether the picture has changed."""
        self._count_jobs(1)
        Thread(target=self._run, args=(work, done), name="loader", daemon=True).start()

    def spread(self, steps: Steps) -> None:
        """Take `steps` over the coming polls, after any given before."""
        self._spread.append(steps)

    def poll(self) -> bool:
        """Serve the threads, and hand over what is ready. Returns whether the picture changed."""
        changed, until_s = False, perf_counter() + POLL_S
        try:
            while self._calls or self._spread:
                changed |= self._calls.popleft()() if self._calls else self._step()
                if perf_counter() > until_s:
                    break
        except BaseException:
            self.close()  # the connection or the service is over
            raise
        return changed

    def read(self, path: str) -> bytes:
        """For the drawing thread."""
        if path not in self.files:
            raise ContentError(f"{path}: the game has no such file")
        data: bytes = self._host.ask(ReadFile(self.files[path]))
        return data

    def close(self) -> None:
        """A thread ends at its next read, or with its work."""
        with self._lock:
            self._is_closed = True
            for reading in self._reads:
                reading.cancel()
        self._count_jobs(-self._job_count)
        self._calls.clear()
        self._spread.clear()

    def _count_jobs(self, more: int) -> None:
        self._job_count += more
        if more:
            sys.setswitchinterval(_SWITCH_S if self._job_count else _USUAL_SWITCH_S)

    def _step(self) -> bool:
        if (changed := next(self._spread[0], None)) is None:
            self._spread.popleft()
        return bool(changed)

    def _run(self, work: Callable[[Read], T], done: Callable[[T | ContentError], bool]) -> None:
        outcome: Future[T | ContentError] = Future()
        try:
            outcome.set_result(work(self._wait_for))
        except ContentError as error:
            outcome.set_result(ContentError(str(error)))  # a traceback would keep the file alive
        except Exception as error:
            outcome.set_exception(error)
        if not self._is_closed:
            self._calls.append(partial(self._finish, outcome, done))

    def _finish(self, outcome: Future[Any], done: Callable[[Any], bool]) -> bool:
        self._count_jobs(-1)
        self.jobs_done += 1
        return done(outcome.result())

    def _wait_for(self, path: str) -> bytes:
        reading: Future[bytes] = Future()
        with self._lock:
            if self._is_closed:
                reading.cancel()
            else:
                self._reads.add(reading)
                self._calls.append(partial(self._serve, path, reading))
        return reading.result()

    def _serve(self, path: str, reading: Future[bytes]) -> bool:
        try:
            reading.set_result(self.read(path))
        except ContentError as error:
            reading.set_exception(error)
        with self._lock:
            self._reads.remove(reading)
        return False
