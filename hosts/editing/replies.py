"""Answering an editor: at once, or when a running world has taken its orders."""

from collections.abc import Sequence

from tickwork.hosts.editing.ordering import give, jumping
from tickwork.hosts.switchboard.peers import Peer
from tickwork.hosts.ticking.session import Session
from tickwork.messages.errors import TickworkError
from tickwork.messages.orders import Order, Outcome
from tickwork.messages.protocol import Answer


class Replies:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._owed: tuple[Peer, Answer, list[Order]] | None = None

    @property
    def awaits_tick(self) -> bool:
        return self._owed is not None

    def send(self, peer: Peer, answer: Answer, orders: list[Order]) -> None:
        self._owed = peer, answer, orders
        for order in orders:
            order.by = peer.name
        if orders:
            self._session.inbox.give(orders, self._taken)
        else:
            self._finish()

    def hurry(self) -> None:
        """The world has stopped, so the tick that was awaited may never come."""
        if self._owed:
            peer, _, orders = self._owed
            self._session.inbox.withdraw(peer.name)
            try:
                with jumping(self._session) as world:
                    give(world, orders)
            except TickworkError as error:
                return self._finish(str(error))
            self._finish()

    def _taken(self, outcomes: Sequence[Outcome]) -> None:
        self._finish(next((each.refused for each in outcomes if each.refused), ""))

    def _finish(self, error: str = "") -> None:
        if self._owed:
            (peer, answer, _), self._owed = self._owed, None
            # It has been waiting for the host, and not the host for it.
            peer.silent_s = peer.waited_s = 0.0
            if not peer.lost:
                peer.send(Answer(error=error) if error else answer)
