"""The run that nothing is done to. It gives each tick's orders and hash, and is watched closely."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec import Struct, field

from tickwork.hosts.authoring.faults import Stopped, games_code
from tickwork.hosts.playtest.generated import generated_input
from tickwork.hosts.playtest.invariants import check_invariants
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.recovery import open_world
from tickwork.messages.errors import TickworkError
from tickwork.messages.orders import Order
from tickwork.messages.protocol import TICK_NS, Subscription
from tickwork.ops.soak.fast.kernel import Kernel, plan_for
from tickwork.ops.soak.fast.supervision import Supervision
from tickwork.ops.soak.fast.surroundings import Surroundings
from tickwork.ops.soak.fast.witness import subscription_for
from tickwork.ops.soak.trial import Trial
from tickwork.ops.soak.watching.failures import Broken
from tickwork.ops.soak.watching.growth import GrowthWatch
from tickwork.ops.soak.watching.sizes import sizes_of

RECORDING = "trial.twrec"
_DRAWING_TICKS = 30


class Course(Struct):
    """By position, which counts the ticks played: a game that loads has a tick more than once."""

    # After so many ticks.
    hashes: list[str] = []
    slots: list[dict[str, bytes]] = []
    # For the tick that leads on from there: the host's news of saves, and the players' orders.
    news: list[list[Order]] = []
    orders: list[list[Order]] = []
    followed: Subscription = field(default_factory=Subscription)


class Undisturbed:
    def __init__(self, entry: Path, trial: Trial, around: Surroundings) -> None:
        self._entry, self._trial, self._around = entry, trial, around
        self.course, self.growth = Course(), GrowthWatch(trial.ticks)
        self.position = 0
        self._slots: dict[str, bytes] = {}
        self.kernel: Kernel

    @contextmanager
    def running(self, is_recorded: bool = False) -> Iterator[None]:
        settings = Settings(game=str(self._entry), seed=self._trial.seed)
        settings.record = str(self._around.folder / RECORDING) * is_recorded
        self._link = Supervision(plan_for(settings, self._around.folder), self._around.clock)
        opening = open_world(self._link.plan, None, None)
        self.kernel = Kernel(self._link, opening, None, self._slots, self._orders)
        fault = None
        try:
            self.kernel.begin()
            self._note()
            with suppress(Stopped):  # the game has ended itself
                yield
        except TickworkError as error:
            fault = error
            raise
        finally:
            if is_recorded:
                with suppress(TickworkError):
                    self.kernel.end(fault)
            self.kernel.die()

    def play(self) -> None:
        """Past the trial's ticks, while something keeps growing."""
        simulation = self.kernel.session.simulation
        self.course.followed = subscription_for(simulation, self._trial.seed)
        measure = partial(sizes_of, simulation.game, simulation.world)
        while self.position < self.growth.goal:
            self.tick()
            if leak := self.growth.ticked(self.position, measure):
                raise Broken("memory", leak.told, leak.holder.name)
            if self.position == self._trial.ticks:
                self.course.followed = subscription_for(simulation, self._trial.seed)

    def tick(self) -> None:
        self._around.clock.now_ns += TICK_NS
        self._link.progressed()
        self.kernel.tick()
        self.position += 1
        if self.position <= self._trial.ticks:
            self._note()
        check_invariants(self.kernel.session)
        if not self.position % _DRAWING_TICKS:
            self._draw()

    def _note(self) -> None:
        course = self.course
        course.hashes.append(self.kernel.session.simulation.hash())
        is_same = course.slots and course.slots[-1] == self._slots
        course.slots.append(course.slots[-1] if is_same else dict(self._slots))

    def _orders(self, news: list[Order]) -> list[Order]:
        session, driver, orders = self.kernel.session, self._trial.driver, []
        if driver == "generated":
            orders = generated_input(session, self._trial.seed)
        elif driver == "autopilot":
            with games_code():
                orders = session.autopilot_orders()
        if self.position < self._trial.ticks:
            self.course.news.append(news)
            self.course.orders.append(orders)
        return news + orders

    def _draw(self) -> None:
        """For what these may raise. The other run does without, so they must change nothing."""
        session = self.kernel.session
        game, is_paused = session.simulation.game, not self.position % (4 * _DRAWING_TICKS)
        with games_code():
            game.screen(session.simulation.world, paused=is_paused)
        session.lockstep.drawing(is_paused, None)
        self.kernel.waits()
