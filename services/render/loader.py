"""Slow work, such as decoding, away from the thread that draws."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from tickwork.messages.errors import ContentError
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import ReadFile
from tickwork.messages.service import Host

T = TypeVar("T")
Read = Callable[[str], bytes]


class Loader:
    def __init__(self, files: dict[str, str], host: Host, notices: Notices) -> None:
        self.files, self._host, self._notices = files, host, notices
        self._pool = ThreadPoolExecutor(1)
        self._jobs: list[tuple[Future[Any], Callable[[Any], None]]] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    def start(self, work: Callable[[Read], T], done: Callable[[T | None], None]) -> None:
        """`work` may run on another thread, and reads the game's files through its argument.

        `done` is called from a later `poll`, with None if a `ContentError` was reported.
        """
        future: Future[Any] = Future()
        try:
            future.set_result(work(self._read))
        except ContentError as error:
            self._notices.say(str(error))
            future.set_result(None)
        self._jobs.append((future, done))

    def poll(self) -> bool:
        """Hand over what is ready. Returns whether there was any."""
        jobs, self._jobs = self._jobs, []
        for future, done in jobs:
            done(future.result())
        return bool(jobs)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _read(self, path: str) -> bytes:
        if path not in self.files:
            raise ContentError(f"{path}: the game has no such file")
        data: bytes = self._host.ask(ReadFile(self.files[path]))
        return data
