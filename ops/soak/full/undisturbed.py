"""The run that a trial is held to: in this process, with its script inline and no faults."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tickwork.hosts.authoring import loading
from tickwork.hosts.authoring.faults import Stopped, games_code
from tickwork.hosts.playtest.generated import generated_input
from tickwork.hosts.playtest.invariants import check_invariants
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.saves.asked import AskedSaves
from tickwork.hosts.saves.fitting import world_from
from tickwork.hosts.saves.save import Save
from tickwork.kernel.systems.saves.orders import Loaded, LoadFailed, Saved, SaveFailed, SaveSlots
from tickwork.messages.errors import TickworkError
from tickwork.ops.soak.full.failing import Failed
from tickwork.ops.soak.trial import Trial
from tickwork.ops.soak.watching.failures import failure_of

_NEWS = {each.NAME for each in (Loaded, LoadFailed, Saved, SaveFailed)}


@contextmanager
def _failing(tick: int) -> Iterator[None]:
    try:
        with games_code():
            yield
    except TickworkError as error:
        raise Failed.of(failure_of(error, tick)) from None


class Undisturbed:
    def __init__(self, entry: Path, trial: Trial) -> None:
        self._trial = trial
        with _failing(0):
            self.game = loading.load(entry, trust=True)
            self._session = open_session(self.game, self.game.world(trial.seed))
        self.simulation = self._session.simulation
        self.simulation.recovers = True  # as in a run, where `sys.exit()` is an orderly end
        self._asked = AskedSaves(self._session, {}, self._load, lambda complaint: None)
        self.taken, self.has_ended = 0, False
        # By tick. A game that loads its own saves comes to a tick more than once.
        self.hashes: dict[int, set[str]] = defaultdict(set)
        self._note_hash()

    @property
    def uses_saves(self) -> bool:
        """Whether the game has made saves of its own, or would hear of ours."""
        hears = self.game.types.get(SaveSlots.__name__) is SaveSlots
        return hears or bool(self._asked.slots or _NEWS & self._session.lockstep.events_wanted())

    def play_to(self, ticks: int) -> None:
        """Until it has taken that many, or the game ends itself. Raises `Failed`."""
        while self.taken < ticks and not self.has_ended:
            try:
                with _failing(self.simulation.world.tick + 1):
                    self._tick()
                self.taken += 1
            except Stopped:
                self.has_ended = True

    def close(self) -> None:
        self._session.hub.close()

    def _tick(self) -> None:
        session, orders = self._session, self._asked.orders()
        if self._trial.driver == "autopilot":
            orders += session.autopilot_orders()
        elif self._trial.driver == "generated":
            orders += generated_input(session, self._trial.seed)
        session.advance(orders)
        self._note_hash()
        check_invariants(session)
        self._asked.carry_out()

    def _note_hash(self) -> None:
        self.hashes[self.simulation.world.tick].add(self.simulation.hash())

    def _load(self, data: bytes, slot: str) -> None:
        world = world_from(Save.decode(data, slot), self.game, slot)
        with self._asked.loading(slot):
            self._session.restore(world.snapshot(), "load")
        self._note_hash()
