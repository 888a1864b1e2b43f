"""What runs in a Dask worker: it keeps games and warm children, and hands each job to one."""

import asyncio
import pickle
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from shutil import rmtree
from time import monotonic, sleep
from typing import NamedTuple

from distributed import Reschedule, Status, Worker, get_worker

from tickwork.hosts.cluster.cargo import Cargo, entry_in, unpack
from tickwork.hosts.cluster.child import Child, Unwanted
from tickwork.hosts.cluster.letters import Errand
from tickwork.hosts.cluster.release import release
from tickwork.hosts.supervision.children import Janitor

GAMES_MAX = 4
IDLE_S = 120.0
METADATA = "tickwork"


class _Store:
    """Unpacked games, in a private folder that goes when this process does."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._top: Path | None = None
        # The least recently used comes first.
        self._folders: dict[str, Path] = {}
        self._users = Counter[str]()

    @contextmanager
    def entry(self, errand: Errand, worker: Worker) -> Iterator[Path]:
        cargo = errand.cargo
        with self._lock:
            folder = self._folders.pop(cargo.digest, None)
            if not (folder and entry_in(folder, cargo).exists()):
                folder = self._stow(cargo, _fetch(errand, worker))
            self._folders[cargo.digest] = folder
            self._users[cargo.digest] += 1
            for digest in [*self._folders][:-GAMES_MAX]:
                if not self._users[digest]:
                    rmtree(self._folders.pop(digest), ignore_errors=True)
        try:
            yield entry_in(folder, cargo)
        finally:
            with self._lock:
                self._users -= Counter([cargo.digest])

    def _stow(self, cargo: Cargo, data: bytes) -> Path:
        if not (self._top and self._top.exists()):
            self._top = Path(tempfile.mkdtemp(prefix="tickwork-games-")).resolve()
            self._janitor = Janitor(self._top)
        unpack(data, cargo, folder := self._top / cargo.digest)
        return folder


def _fetch(errand: Errand, worker: Worker) -> bytes:
    """From the scheduler, as other workers may be lost or out of reach."""

    async def ask() -> bytes:
        keys = [METADATA, errand.caller, errand.cargo.digest]
        return bytes(await worker.scheduler.get_metadata(keys=keys))

    try:
        return asyncio.run_coroutine_threadsafe(ask(), worker.loop.asyncio_loop).result()
    except OSError:
        raise Reschedule from None


class _Idle(NamedTuple):
    child: Child
    caller: str
    digest: str
    since: float


class _Children:
    """No more than the worker has threads, as each job takes one or replaces one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Idle] = []
        threading.Thread(target=self._end_forgotten, daemon=True).start()

    @contextmanager
    def child(self, errand: Errand) -> Iterator[Child]:
        child = Child() if errand.is_fresh else self._take(errand)
        try:
            yield child
        finally:
            if errand.is_fresh or not child.is_idle:
                child.end()
            else:
                with self._lock:
                    self._idle.append(_Idle(child, errand.caller, errand.cargo.digest, monotonic()))

    def _take(self, errand: Errand) -> Child:
        wanted = (errand.caller, errand.cargo.digest)
        with self._lock:
            fitting = [each for each in self._idle if (each.caller, each.digest) == wanted]
            if idle := fitting[-1] if fitting else next(iter(self._idle), None):
                self._idle.remove(idle)
        if idle and fitting and idle.child.is_idle:
            return idle.child
        if idle:
            idle.child.end()
        return Child()

    def end(self, caller: str = "") -> None:
        """That caller's, and any that have long had nothing to do."""
        with self._lock:
            old = monotonic() - IDLE_S
            ending = [each for each in self._idle if each.caller == caller or each.since < old]
            self._idle = [each for each in self._idle if each not in ending]
        for each in ending:
            each.child.end()

    def _end_forgotten(self) -> None:
        while True:
            sleep(IDLE_S / 8)
            self.end()


_store, children = _Store(), _Children()


def work(callers_release: str, pickled: bytes) -> bytes | tuple[str, str]:
    """The pickled reply, or this worker's address and release if that is not the caller's.

    Any release must understand this much. An empty one is the worker's own process.
    """
    worker = get_worker()
    if callers_release and callers_release != release():
        return worker.address, release()
    errand: Errand = pickle.loads(pickled)
    is_wanted = partial(_is_wanted, worker, worker.get_current_task())
    try:
        with _store.entry(errand, worker) as entry, children.child(errand) as child:
            reply = child.do(errand.cargo, entry, errand.call, errand.seconds_max, is_wanted)
    except Unwanted:
        raise Reschedule from None
    return pickle.dumps(reply)


def _is_wanted(worker: Worker, key: object) -> bool:
    """Dask cannot stop a thread, so it only marks the task."""
    task = worker.state.tasks.get(key)
    is_closing = worker.status in (Status.closing, Status.closed, Status.failed)
    return task is not None and task.state != "cancelled" and not is_closing
