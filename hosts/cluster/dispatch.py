"""Keeping Dask fed with errands, and taking its replies. Dask chooses who does each, and when."""

import asyncio
import operator
import pickle
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from math import ceil, inf
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any, Generic, TypeVar
from uuid import uuid4

from dask.task_spec import Task
from distributed import Client, Future, KilledWorker

from tickwork.hosts.cluster import worker
from tickwork.hosts.cluster.cargo import Cargo
from tickwork.hosts.cluster.died import Died
from tickwork.hosts.cluster.letters import Errand, Reply
from tickwork.hosts.cluster.release import release
from tickwork.messages.errors import ContentError, TickworkError

J = TypeVar("J")

# Dask gives a task up after a few lost workers. One that it gives up this often is the cause.
SUBMISSIONS_MAX = 8
_LOOK_S = 1.0
# Enough jobs wait at each slot to last while a reply comes here and the next job goes there.
_ROUND_TRIP_S = 0.06
_AHEAD_MAX = 16
# Found by name on the worker, so that the scheduler needs no Tickwork to read the task.
_WORK = f"{worker.__name__}:work"
_INSTALL = 'Install the same one there, with pip install "tickwork[cluster]", and restart it.'


@dataclass(eq=False)
class _Flight(Generic[J]):
    job: J
    errand: bytes
    submissions: int = 0


class Dispatch:
    def __init__(self, client: Client, is_local: bool) -> None:
        self._client, self._is_local = client, is_local
        self._address = client.scheduler.address
        self._release = "" if is_local else release()
        self.caller = uuid4().hex
        self._numbers = count()
        self._flying: set[Future] = set()
        self._threads, self._counted_at = 0, -inf
        self._has_said_none = False

    def threads(self) -> int:
        if monotonic() - self._counted_at > _LOOK_S:
            self._threads = sum(self._ask(self._client.nthreads).values())
            self._counted_at = monotonic()
        return self._threads

    def publish(self, cargo: Cargo, data: bytes) -> None:
        """The scheduler holds it, for each worker to fetch when it first needs it."""
        self._ask(self._client.set_metadata, [worker.METADATA, self.caller, cargo.digest], data)

    def replies(
        self, jobs: Iterable[J], errand_for: Callable[[J], Errand]
    ) -> Generator[tuple[J, Reply], None, None]:
        waiting, ahead = iter(jobs), 2
        flights: dict[Future, _Flight[J]] = {}
        landed: SimpleQueue[tuple[Future, Any]] = SimpleQueue()
        try:
            while True:
                room = max(max(self.threads(), 1) * ahead - len(flights), 0)
                for job in islice(waiting, room):
                    flight = _Flight(job, pickle.dumps(errand_for(job)))
                    flights[self._submit(flight, landed)] = flight
                if not flights:
                    return
                future, answer = self._next(landed)
                flight = flights.pop(future)
                self._let_go([future])
                if isinstance(answer, KilledWorker) and flight.submissions < SUBMISSIONS_MAX:
                    flights[self._submit(flight, landed)] = flight
                    continue
                reply = self._reply_in(answer)
                ahead = min(1 + ceil(_ROUND_TRIP_S / max(reply.seconds, 1e-6)), _AHEAD_MAX)
                yield flight.job, reply
        finally:
            self._let_go(flights)

    def close(self) -> None:
        self._let_go([*self._flying])
        with suppress(TickworkError):
            self._ask(self._client.set_metadata, [worker.METADATA, self.caller], None)
        if self._is_local:
            worker.children.end(self.caller)

    def _submit(self, flight: _Flight[J], landed: "SimpleQueue[tuple[Future, Any]]") -> Future:
        flight.submissions += 1
        work, number = Task(None, resolve_name, _WORK), next(self._numbers)
        future: Future = self._ask(
            self._client.submit,
            *(operator.call, work, self._release, flight.errand),
            key=(f"tickwork-{self.caller}", number),
            fifo_timeout=0,
        )

        async def land() -> None:
            # On Dask's loop, so that a result on a lost worker holds up no other.
            try:
                landed.put((future, await future))
            except BaseException as error:
                landed.put((future, error))

        self._flying.add(future)
        asyncio.run_coroutine_threadsafe(land(), self._client.loop.asyncio_loop)
        return future

    def _let_go(self, futures: Iterable[Future]) -> None:
        for future in futures:
            self._flying.discard(future)
            future.release()

    def _next(self, landed: "SimpleQueue[tuple[Future, Any]]") -> tuple[Future, Any]:
        while True:
            with suppress(Empty):
                return landed.get(timeout=_LOOK_S)
            has_none = not self.threads()
            if has_none and not self._has_said_none:
                print(f"{self._address} has no workers. Waiting for one.", file=sys.stderr)
            self._has_said_none = has_none

    def _reply_in(self, answer: Any) -> Reply:
        match answer:
            case bytes():
                reply: Reply = pickle.loads(answer)
                return reply
            case (address, theirs):
                raise ContentError(
                    f"the worker at {address} has {theirs}, and this is {self._release}. {_INSTALL}"
                )
            case KilledWorker():
                return Reply(Died(False, "every worker that took it was lost, many times"), "", 1)
            case ImportError():
                found = self._ask(self._client.run, resolve_name, _WORK, on_error="return")
                lacking = [each for each in found if isinstance(found[each], Exception)]
                raise ContentError(
                    f"the worker at {', '.join(lacking) or 'an address that has left'} cannot "
                    f"load Tickwork ({answer}). This is {self._release}. {_INSTALL}"
                )
            case OSError(strerror=str(cause)):
                raise TickworkError(f"a worker could not start a job: {cause}") from answer
        if isinstance(answer, TickworkError):
            raise answer
        self._ask(self._client.nthreads)
        raise TickworkError(f"{self._address}: Dask dropped a job: {answer!r}") from answer

    def _ask(self, method: Callable[..., Any], *given: Any, **named: Any) -> Any:
        lost = TickworkError(f"{self._address}: the connection to the scheduler was lost")
        if self._client.status != "running":
            raise lost
        try:
            return method(*given, **named)
        except OSError as error:
            raise lost from error
