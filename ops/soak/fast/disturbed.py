"""The run that faults are done to. It is given the other's orders, and held to its hashes."""

from contextlib import suppress
from pathlib import Path

from tickwork.hosts.authoring.faults import Stopped
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.driver import TickDriver
from tickwork.hosts.ticking.recovery import open_world
from tickwork.hosts.ticking.session import Session
from tickwork.launch.profile import ServiceSpec
from tickwork.messages.errors import TickworkError
from tickwork.messages.orders import Order
from tickwork.messages.service import Service, make_service
from tickwork.ops.soak.fast import witness
from tickwork.ops.soak.fast.kernel import Kernel, SteppedFolder, plan_for
from tickwork.ops.soak.fast.pacing import Pacing
from tickwork.ops.soak.fast.supervision import Supervision
from tickwork.ops.soak.fast.surroundings import Surroundings
from tickwork.ops.soak.fast.undisturbed import RECORDING, Course
from tickwork.ops.soak.trial import Trial
from tickwork.ops.soak.watching.failures import Broken

_WITNESS = ServiceSpec(kind="follower", handler="soak:Witness")
_SYNC_TICKS, _WITNESS_TICKS = 30, 250
_SETTLING_MS = 50


class Diverged(Exception):
    """The world's hash is not the undisturbed run's."""


class Disturbed:
    def __init__(self, entry: Path, trial: Trial, course: Course, around: Surroundings) -> None:
        self._entry, self._seed, self._course, self.around = entry, trial.seed, course, around
        self.recording = around.folder / RECORDING
        # Where it is in the course; how many ticks it has taken; and where it last synced.
        self.position = self.ticks = self.synced_position = 0
        self._slots: dict[str, bytes] = {}
        self._heard: dict[int, list[range]] = {}
        self._runs = 0
        # The run's count of ticks played, less the position.
        self._ahead = 0
        self._has_gone_back = self.is_alive = False
        self.link: Supervision
        self.kernel: Kernel

    @property
    def session(self) -> Session:
        return self.kernel.session

    def start_run(self) -> None:
        """As the command does: with new services, and from the state folder if that has any."""
        settings = Settings(game=str(self._entry), seed=self._seed, record=str(self.recording))
        self._runs, self._heard = self._runs + 1, {}
        plan = plan_for(settings, self.around.folder, self._runs)
        plan.profile.services[witness.NAME] = _WITNESS
        self.link = Supervision(plan, self.around.clock, self._make_service)
        self.start_kernel()
        self.went_back(self.position)
        self.sync()

    def start_kernel(self) -> None:
        self._state = SteppedFolder(self.around.folder / "state")
        try:
            opening = open_world(self.link.plan, None, self._state)
            self.position = (
                opening.note.played + len(opening.ticks) - self._ahead if opening.note else 0
            )
            self.ticks += len(opening.ticks)
            self._restore_slots()
            self.kernel = Kernel(self.link, opening, self._state, self._slots, self._orders)
        except BaseException:
            self._state.close()
            raise
        self.is_alive = True
        self.pacing = Pacing(TickDriver(self.link.plan.profile.clock), self.around.clock)
        self.kernel.begin()
        self.check_hash()

    def kill_kernel(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self.kernel.die()
            self._state.close()

    def end_run(self, fault: TickworkError | None = None) -> None:
        """In order, with its recording closed."""
        if self.is_alive:
            with suppress(TickworkError):
                self.kernel.end(fault)
            self.sync()
            self.kill_kernel()

    def _make_service(self, handler: str) -> Service:
        if handler == _WITNESS.handler:
            return witness.Witness(self._course.followed, self._heard)
        return make_service(handler)

    def went_back(self, position: int) -> None:
        """The game's own slots go back too, or it would rightly play otherwise."""
        self.position, self._has_gone_back = position, True
        self._ahead = self.session.chronicle.played - position
        self.synced_position = min(self.synced_position, position)
        self._restore_slots()
        self.check_hash()

    def _restore_slots(self) -> None:
        self._slots.clear()
        self._slots.update(self._course.slots[self.position])

    def _orders(self, news: list[Order]) -> list[Order]:
        if self._has_gone_back:  # the other run had no load to hear of
            news, self._has_gone_back = self._course.news[self.position], False
        return news + self._course.orders[self.position]

    def tick(self) -> None:
        session = self.session
        self.link.progressed()
        due_ns = self.pacing.next_tick(session.lockstep)
        session.hub.pump(0)
        try:
            self.kernel.tick(due_ns)
        except Stopped:
            raise Broken("hash", "the game ends itself, and undisturbed goes on", "exit") from None
        self.position, self.ticks = self.position + 1, self.ticks + 1
        self.check_hash()
        if not self.ticks % _SYNC_TICKS:
            self.sync()
        if not self.ticks % _WITNESS_TICKS:
            self.settle()

    def check_hash(self) -> None:
        if self.session.simulation.hash() != self._course.hashes[self.position]:
            raise Diverged

    def sync(self) -> None:
        self._state.sync()
        self.synced_position = self.position

    def settle(self) -> None:
        """Let time pass until every service is well, and then hold the follower to the world."""
        session = self.session
        while True:
            session.lockstep.wait(wait_ms=_SETTLING_MS)
            session.lockstep.try_candidates()
            is_at_rest = self._is_at_rest()
            session.publish()
            if is_at_rest and self._is_at_rest():
                break
        process = self.link.process_of(witness.NAME)
        assert process and isinstance(process.service, witness.Witness)
        process.service.check(session.simulation)
        session.lockstep.held = True

    def _is_at_rest(self) -> bool:
        link, seats = self.link, self.session.hub.seats
        routes = {getattr(seat.peer, "route", None) for seat in seats.values()}
        return all(seat.peer and not seat.peer.unseen for seat in seats.values()) and all(
            process.is_well and process.route in routes for process in link.processes
        )
