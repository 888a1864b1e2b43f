"""A playtest that one player's actions drive, and that can go back."""

from typing import NamedTuple

from tickwork.hosts.playtest.errors import runs_game
from tickwork.hosts.playtest.observed import Heard
from tickwork.hosts.playtest.playtest import Playtest
from tickwork.hosts.ticking.piloting import has_autopilot, pilot_orders
from tickwork.hosts.turns.resting import REAL_TIME_SCENE
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.net.roster import seat_count
from tickwork.kernel.systems.scenes.api import in_transition
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import Order

# A turn that has not come to rest by then is carried on by the next step.
_TURN_TICKS_MAX = 60 * TICKS_PER_SECOND


class Bookmark(NamedTuple):
    world: Snapshot
    slots: dict[str, bytes]
    owed_saves: bytes


class Episode(Playtest):
    """Its `events` are those of the last step."""

    player = 0

    @runs_game
    def begin(self, seed: int) -> None:
        self._seed, self.slots = seed, {}
        self._asked.resume(b"")
        self._jump(self.game.world(seed))

    @runs_game
    def bookmark(self) -> Bookmark:
        return Bookmark(self.world.snapshot(), {**self.slots}, self._session.chronicle.owed_saves())

    @runs_game
    def return_to(self, mark: Bookmark) -> None:
        self._session.restore(mark.world, "load")
        self.slots, self._heard = {**mark.slots}, Heard()
        self._asked.resume(mark.owed_saves)

    @runs_game
    def orders_for(self, wanted: object) -> list[Order]:
        """`wanted` is what an autopilot may return."""
        menus = self._session.scripted_menus(self.player)
        return pilot_orders(self.world, self.player, wanted or {}, "", menus)

    @runs_game
    def take(self, orders: list[Order], ticks: int) -> None:
        """So many ticks or, in a scene that takes turns, until it waits again."""
        self._heard, takes_turns = Heard(), self.game.takes_turns
        for taken in range(_TURN_TICKS_MAX if takes_turns else ticks):
            if taken >= ticks and self._is_in_real_time():
                return
            self._queue(orders + self._rivals_orders())
            if takes_turns and taken and not self._why_not_waiting():
                return
            self._advance()
            orders = []

    def _is_in_real_time(self) -> bool:
        """As at a title. A transition is played out, since it may lead to a turn."""
        if self._resting.why_not() != REAL_TIME_SCENE:
            return False
        return not (self.world.blueprint.conductor and in_transition(self.world))

    def _rivals_orders(self) -> list[Order]:
        seats = range(seat_count(self.world) if has_autopilot(self.game) else 0)
        pilot = self._session.autopilot_orders
        return [order for seat in seats if seat != self.player for order in pilot(seat)]

    def close(self) -> None:
        self._session.hub.close()
