"""The thread that runs tasks: a slice at a time, and always of the one that is due first."""

import weakref
from threading import Condition, Thread
from typing import TYPE_CHECKING

from tickwork.messages.compute import Result
from tickwork.messages.jobs import Task
from tickwork.messages.system.waking import Bell
from tickwork.services.compute.board import Board, Bytes

if TYPE_CHECKING:
    from tickwork.services.compute.running import Running

# With nothing to do for this long the thread ends, so that a worker needs no closing.
_IDLE_S = 2.0
_CLOSING_S = 0.5


class Worker:
    def __init__(self) -> None:
        self.board = Board()
        self._changed = Condition()
        self._thread: Thread | None = None
        self._closed = False
        self._running: Running | None = None
        self._has_progressed = False
        # A failure of the engine's own, which ends the thread.
        self._error: BaseException | None = None
        # Readable while there may be news.
        self._bell = Bell()
        self.wakes = self._bell.file
        weakref.finalize(self, self._bell.close).atexit = False

    @property
    def has_news(self) -> bool:
        return bool(self.board.news or self._error)

    def warm_up(self) -> None:
        """Load the compiler and wasmtime, which otherwise waits for the first task."""
        from tickwork.services.compute import running

        running.warm_up()
        self._begin = running.Running

    def post(self, tasks: list[Task], arrays: dict[bytes, Bytes], cancelled: list[bytes]) -> None:
        with self._changed:
            self.board.post(tasks, arrays, cancelled)
            self._stop_if_cancelled()
            self._changed.notify()
            if self.board.news:
                self._bell.ring()
            if self._thread is None and self.board.tasks:
                self.warm_up()
                self._thread = Thread(target=self._work, name="compute", daemon=True)
                self._thread.start()

    def clear(self) -> None:
        with self._changed:
            self.board = Board()
            self._bell.quiet()
            self._stop_if_cancelled()
            self._changed.notify()

    def take_news(self) -> list[Result | bytes]:
        with self._changed:
            if self._error:
                raise self._error
            self._bell.quiet()
            news, self.board.news = self.board.news, []
        return news

    def take_progress(self) -> bool:
        """Whether it has worked since the last call. A kernel's budget ends any slice."""
        running = self._running
        progressed, self._has_progressed = self._has_progressed, False
        return progressed or bool(running and running.is_in_kernel)

    def close(self) -> None:
        self._closed, thread = True, self._thread
        self.clear()
        if thread:
            thread.join(_CLOSING_S)

    def advance(self, running: "Running") -> Result | None:
        """One slice. A trace times it here, where the compiler need not be loaded for that."""
        return running.advance()

    def _stop_if_cancelled(self) -> None:
        if self._running and self._running.task.key not in self.board.tasks:
            self._running.interrupt()

    def _work(self) -> None:
        begun: dict[bytes, Running] = {}
        try:
            while running := self._choose(begun):
                result = self.advance(running)
                with self._changed:
                    self._running, self._has_progressed = None, True
                    if result or running.is_interrupted:
                        begun.pop(running.task.key).close()
                    if result and result.key in self.board.tasks:
                        self.board.finish(result, running.overwritten)
                        self._bell.ring()
        except BaseException as error:
            self._error = error
            self._bell.ring()

    def _choose(self, begun: dict[bytes, "Running"]) -> "Running | None":
        """None ends the thread."""
        with self._changed:
            while True:
                for key in [key for key in begun if key not in self.board.tasks]:
                    begun.pop(key).close()
                if task := self.board.next_task():
                    if task.key not in begun:
                        arrays = {key: self.board.arrays[key] for key in task.arrays()}
                        begun[task.key] = self._begin(task, arrays)
                    self._running = begun[task.key]
                    return self._running
                is_idle = self._closed or not self._changed.wait(_IDLE_S)
                if is_idle and not (self.board.tasks or begun):
                    self._thread = None
                    return None
