"""Keeping the compute service at work on the world's jobs, and holding the world for late ones."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from select import select
from time import monotonic_ns, sleep
from typing import Any

from tickwork.hosts.computing.kept import Kept
from tickwork.hosts.computing.line import Line
from tickwork.hosts.supervision.plan import Expect
from tickwork.hosts.switchboard.hub import Hub
from tickwork.hosts.switchboard.lockstep import Lockstep
from tickwork.hosts.switchboard.peers import InlinePeer, Peer
from tickwork.kernel.systems.compute.stored import TICKETS, has_tickets
from tickwork.launch.profile import COMPUTE_HANDLER, ServiceSpec
from tickwork.messages import protocol
from tickwork.messages.compute import SERVICE, Data, Job, Launch, Result, key_of
from tickwork.messages.errors import ProtocolError, TickworkError
from tickwork.messages.jobs import inherited_fault
from tickwork.messages.metering import unmetered
from tickwork.messages.orders import Computed, Order

# Serves in this process where the run has jobs and no service. No profile can take its name.
_STAND_IN = Expect(
    f"({SERVICE})", 0, ServiceSpec(kind="lockstep", placement="inline", handler=COMPUTE_HANDLER)
)
_INLINE_WAIT_S = 0.005
_TRIAL = Job(
    key_of(b"trial"),
    "__global__ void trial(int* values) { values[threadIdx.x] += threadIdx.x; }",
    "trial.cu",
    "trial",
    Launch((1, 1, 1), (2, 1, 1)),
    (Data(key_of(bytes(8)), bytes(8)),),
)
_TRIAL_OUTPUTS = (bytes([0, 0, 0, 0, 1, 0, 0, 0]),)


@cache
def _landing() -> Any:
    """Only a game with kernels pays for the import."""
    return import_module("tickwork.kernel.systems.compute.landing")


class Computing:
    def __init__(self, hub: Hub, lockstep: Lockstep) -> None:
        self._hub, self._lockstep, self._simulation = hub, lockstep, hub.simulation
        # The profile's service, or nothing.
        self.name = next((seat.name for seat in hub.seats.values() if seat.spec.computes), "")
        # False where a recording has the results, so that a job is run only if its own is missing.
        self.works_ahead = True
        self._kept = Kept()
        self._line: Line | None = None
        self._trial: tuple[Line, list[Result]] | None = None
        self._has_stand_in = False
        # The tickets' records when they were last followed, and their jobs.
        self._followed: tuple[object, list[Job]] = None, []
        # What the line was last given, until anything is heard that could change what it needs.
        self._asked: list[Job] | None = None
        hub.on_results, lockstep.try_computer = self._hear, self._try

    def follow(self) -> None:
        """After a tick or a jump: start on the jobs that are new, and stop those that are gone."""
        store = self._simulation.world.stores.get(TICKETS)
        if (records := store and store.frozen()) is not self._followed[0]:
            self._followed = records, self._pending()
        jobs = self._followed[1]
        if self.works_ahead:
            self._ask(jobs)
        self._kept.trim({job.key for job in jobs})

    def orders(self) -> list[Order]:
        """The order that lands the results due on the coming tick, if there are any."""
        world = self._simulation.world
        if not (has_tickets(world) and _landing().may_land(world)):
            return []
        jobs, known = self._pending(), self._kept.results
        due = dict.fromkeys(job.key for job in jobs if job.due <= world.tick + 1)
        if not due:
            return []

        def arrived() -> bool:
            if not due.keys() <= known.keys():
                self._ask(jobs)
            return due.keys() <= known.keys()

        self._hold(arrived, lambda: self._line.peer if self._line else None)
        results = [self._kept.use(key) for key in due]
        _landing().offer(world, results)
        return [Computed(results, by=SERVICE)]

    def take_recorded(self, orders: Sequence[Order]) -> None:
        for order in orders:
            if type(order) is Computed:
                self._kept.add(order.results)
                self._asked = None

    def _pending(self) -> list[Job]:
        world = self._simulation.world
        return _landing().pending_jobs(world) if has_tickets(world) else []

    def _ask(self, jobs: list[Job]) -> None:
        if jobs is self._asked and self._line and self._line.peer is self._seated():
            return
        known, wanted = self._kept.results, dict[bytes, Job]()
        for job in jobs:
            if job.key in known:
                continue
            if failed := inherited_fault(job, known):
                self._kept.add([failed])
            elif job.key not in wanted or job.due < wanted[job.key].due:
                wanted[job.key] = job
        if wanted and not (self.name or self._has_stand_in):
            self._has_stand_in = True
            self._hub.start_inline(_STAND_IN)
        if wanted and (self.name or _STAND_IN.name) not in self._hub.seats:
            raise TickworkError("the engine could not run a kernel")
        if peer := self._seated():
            if self._line is None or self._line.peer is not peer:
                self._line = Line(peer)
            self._asked = jobs
            self._line.want(list(wanted.values()), known)

    def _seated(self) -> Peer | None:
        seat = self._hub.seats.get(self.name or _STAND_IN.name)
        return self._lockstep.seated(seat) if seat else None

    def _hear(self, peer: Peer, message: protocol.Results) -> None:
        peer.waited_s, peer.reply = 0.0, bool(message.done) or None
        self._asked = None
        try:
            if self._line and self._line.peer is peer:
                self._kept.add(self._line.hear(message))
            elif self._trial and self._trial[0].peer is peer:
                self._trial[1].extend(self._trial[0].hear(message))
        except ProtocolError as error:
            self._hub.lose(peer, f"broke the protocol: {error}")

    def _try(self, peer: Peer) -> None:
        """A replacement must get one small job right."""
        line, results = self._trial = (Line(peer), list[Result]())
        line.want([_TRIAL], {})
        self._hold(lambda: bool(results) or peer.lost, lambda: peer)
        self._trial = None
        if results and results[0].outputs != _TRIAL_OUTPUTS:
            self._hub.lose(peer, f"got a trial job wrong. {results[0].fault}".rstrip(". "))

    def _hold(self, is_over: Callable[[], bool], serving: Callable[[], Peer | None]) -> None:
        if is_over():
            return
        started_ns, peer = monotonic_ns(), None
        try:
            while True:
                if (peer := serving()) and not peer.awaiting:
                    peer.awaiting, peer.waited_s = protocol.Results, 0.0
                self._wait(peer)
                if is_over():
                    return
        finally:
            if peer:
                peer.awaiting = None
            self._lockstep.note_wait(started_ns)

    def _wait(self, peer: Peer | None) -> None:
        if isinstance(peer, InlinePeer) and not peer.lost:
            if (wakes := unmetered(peer.service).wakes) is None:
                sleep(_INLINE_WAIT_S)
            else:
                select([wakes], [], [], _INLINE_WAIT_S)
            self._lockstep.wait(wait_ms=0)
        else:
            if peer:
                peer.reply = None
            self._lockstep.wait(until_reply=peer)
