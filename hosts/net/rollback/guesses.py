"""The ticks that a client has made and that do not count yet, and all that waits for them."""

from collections.abc import MutableMapping
from dataclasses import dataclass
from time import perf_counter

from tickwork.hosts.authoring.faults import Stopped
from tickwork.hosts.debugging.prints import print_held, stamping_prints
from tickwork.hosts.debugging.repeats import Printed, repeating
from tickwork.hosts.net.rollback.wire import CHECK_TICKS
from tickwork.hosts.saves.asked import keep_save, slots_asked_for
from tickwork.hosts.saves.files import saves_folder
from tickwork.hosts.saves.slots import SlotFolder
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.journal import Entry
from tickwork.kernel.snapshot import Snapshot
from tickwork.messages.errors import ContentError, GameFault
from tickwork.messages.orders import Order

Failure = GameFault | ContentError | Stopped


@dataclass(slots=True)
class Guess:
    """One tick as it was last made. If the game failed on it, the world is at the one before."""

    orders: list[Order]
    printed: list[Printed]
    entry: Entry | None = None
    failure: Failure | None = None
    hash: str = ""
    spent_s: float = 0.0


class Guesses:
    def __init__(self, session: Session, window_ticks: int) -> None:
        self._session, self._simulation = session, session.simulation
        self._reach = window_ticks + 2 * CHECK_TICKS
        # The last tick that counts, and by tick, those after it.
        self.final = 0
        self.made: dict[int, Guess] = {}
        settings, name = session.link.plan.settings, session.simulation.game.name
        is_users = settings.outside and not settings.autopilot
        # Apart, or a match's autosave would replace that of the player's own game.
        self.slots: MutableMapping[str, bytes] = (
            SlotFolder(lambda: saves_folder(name) / "online") if is_users else {}
        )

    def start_from(self, snapshot: Snapshot) -> None:
        self.final, self.made, self._simulation.recovers = snapshot.tick, {}, True
        self._session.guess_from(snapshot, CHECK_TICKS, self._reach)

    def make(self, orders: list[Order]) -> Guess:
        session, tick, started = self._session, self._simulation.world.tick + 1, perf_counter()
        guess = self.made[tick] = Guess(orders, [])
        try:
            with repeating(guess.printed):
                guess.entry = session.guess(orders)
        except (GameFault, ContentError, Stopped) as failure:
            if session.hub.fault_is_final or session.lockstep.should_stop():
                raise
            guess.failure, session.attempted = failure, None
            if session.services:
                session.restart_scripts()
            return guess
        if session.chronicle.recorder or not tick % CHECK_TICKS:
            guess.hash = self._simulation.hash()
        guess.spent_s = perf_counter() - started
        return guess

    def take_back(self, tick: int) -> None:
        """Those after `tick`."""
        while self.made and next(reversed(self.made)) > tick:
            self.made.popitem()
        if tick < self._simulation.world.tick:
            self._session.take_back(tick)

    def make_final(self, last: int) -> None:
        for tick in range(self.final + 1, last + 1):
            guess = self.made.pop(tick)
            assert guess.entry
            self.final = self._simulation.final_tick = tick
            self._print(tick, guess)
            self._session.on_tick(guess.entry)
            self._session.chronicle.ticked(guess.entry, guess.orders, guess.spent_s, guess.hash)
            if guess.entry.events and (slots := slots_asked_for(guess.entry)):
                self._save(tick, slots)

    def fail(self, tick: int) -> Failure:
        """That tick is confirmed, so its failure is the game's."""
        self.make_final(tick - 1)
        guess = self.made.pop(tick)
        assert guess.failure
        self._print(tick, guess)
        self._session.attempted = guess.orders
        return guess.failure

    def _print(self, tick: int, guess: Guess) -> None:
        if guess.printed:
            with stamping_prints():
                print_held(tick, guess.printed)

    def _save(self, tick: int, slots: list[str]) -> None:
        """The game is not told how it went, as the others' worlds would not be."""
        data = self._simulation.save_of(tick).encode()
        for slot in slots:
            try:
                keep_save(self.slots, slot, data)
            except ContentError as error:
                self._session.tell(str(error))
