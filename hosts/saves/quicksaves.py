"""Reading and writing saves off the tick's path, in the order that they were asked for."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from tickwork.hosts.saves import files
from tickwork.hosts.saves.save import Save
from tickwork.hosts.supervision.plan import Act
from tickwork.hosts.ticking.director import Declined
from tickwork.kernel.systems.saves.orders import QUICK_SLOT, is_slot

# Each holds a snapshot.
_WAITING_MAX = 8


class Job(NamedTuple):
    act: Act
    path: Path
    # Gives what was read, or None after a write. Raises `ContentError`.
    work: Future[Save | None]


def save_path(game_name: str, target: str) -> Path:
    target = target or QUICK_SLOT
    return files.slot_path(game_name, target) if is_slot(target) else Path(target)


def read_save(path: Path) -> Save:
    return Save.decode(files.read_file(path), path)


class Quicksaves:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "saves")
        self.jobs: deque[Job] = deque()

    def write(self, act: Act, path: Path, save: Save) -> None:
        self._check_room()
        work = self._thread.submit(lambda: files.write_save(path, save.encode()))
        self.jobs.append(Job(act, path, work))  # type: ignore[arg-type]

    def read(self, act: Act, path: Path) -> None:
        self._check_room()
        self.jobs.append(Job(act, path, self._thread.submit(read_save, path)))

    def done(self) -> Iterator[Job]:
        while self.jobs and self.jobs[0].work.done():
            yield self.jobs.popleft()

    def await_disk(self) -> None:
        wait([job.work for job in self.jobs])

    def close(self) -> None:
        """Wait for what is under way."""
        self._thread.shutdown()

    def _check_room(self) -> None:
        if len(self.jobs) == _WAITING_MAX:
            raise Declined(f"{_WAITING_MAX} saves and loads are waiting for the disk already")
