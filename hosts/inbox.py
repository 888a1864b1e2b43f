"""The sources' orders, from their arrival until the tick whose window holds them."""

from collections import deque
from collections.abc import Sequence
from time import monotonic_ns
from typing import NamedTuple

from tickwork.hosts.peers import Peer
from tickwork.kernel.world import World
from tickwork.messages import protocol
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import (
    Borrow,
    Order,
    Outcome,
    ReleaseControls,
    SetControl,
    WriteTables,
)

WAITING_ORDERS_MAX = 262_144
HOST = "host"


class _Batch(NamedTuple):
    at_ns: int
    orders: Sequence[Order]
    asker: Peer | None = None
    ticket: int = 0


def _is_control(order: Order) -> bool:
    return isinstance(order, SetControl | ReleaseControls)


class Inbox:
    def __init__(self, world: World, piloted: bool) -> None:
        self._world = world
        # With an autopilot, the devices move nothing.
        self._piloted = piloted
        self._paused = False
        self._waiting: deque[_Batch] = deque()
        self._waiting_count = 0
        self._taken: list[_Batch] = []
        # What the devices hold now, and through which source, whatever the world has been told.
        self._held: dict[tuple[int, str], tuple[float, str]] = {}

    def submit(self, peer: Peer, message: protocol.Submit) -> None:
        if peer.spec.kind != "source":
            raise ProtocolError("only a source can submit orders")
        if self._waiting_count + len(message.orders) >= WAITING_ORDERS_MAX:
            raise ProtocolError(f"{WAITING_ORDERS_MAX} orders are waiting for a tick already")
        if any(isinstance(order, Borrow | WriteTables) for order in message.orders):
            raise ProtocolError("a source cannot give Borrow or WriteTables")
        for order in message.orders:
            order.by = peer.name
            self._note_held(order)
        orders: Sequence[Order] = message.orders
        if self._piloted or (self._paused and not message.ticket):
            orders = [order for order in orders if not _is_control(order)]
        if message.ticket and len(orders) < len(message.orders):
            raise ProtocolError("the autopilot has the controls")
        now_ns = monotonic_ns()
        self._add(_Batch(min(message.at_ns or now_ns, now_ns), orders, peer, message.ticket))

    def release(self, source: str) -> None:
        """Let go of what a source held when it went."""
        held = [control for control, (_, by) in self._held.items() if by == source]
        for control in held:
            del self._held[control]
        if not (self._piloted or self._paused):
            orders = [SetControl(player, name, 0.0, by=HOST) for player, name in held]
            self._add(_Batch(0, orders))

    def set_paused(self, paused: bool) -> None:
        """Presses made during a pause never happen. What is held at its end is held."""
        self._paused = paused
        if not paused:
            self.resend_held()

    def resend_held(self) -> None:
        """Bring the world's controls to where the devices have them."""
        if self._piloted or self._paused:
            return
        told = {
            (player, name): value
            for player, controls in enumerate(self._world.input)
            for name, value in controls.levels.items()
        }
        for batch in self._waiting:
            told |= {(o.player, o.name): 2.0 for o in batch.orders if isinstance(o, SetControl)}
        wanted = dict.fromkeys(told, 0.0) | {key: value for key, (value, _) in self._held.items()}
        differing = [(*key, value) for key, value in wanted.items() if told.get(key, 0.0) != value]
        self._add(_Batch(0, [SetControl(*control, by=HOST) for control in differing]))

    def take(self, until_ns: int | None) -> list[Order]:
        """The orders for the tick that ends at `until_ns`, or all that are waiting."""
        orders: list[Order] = []
        self._taken.clear()
        while self._waiting and (until_ns is None or self._waiting[0].at_ns <= until_ns):
            self._taken.append(self._waiting.popleft())
            orders += self._taken[-1].orders
            self._waiting_count -= len(self._taken[-1].orders) + 1
        if self._paused and not self._piloted:  # a single step is a neutral one
            orders += [ReleaseControls(n, by=HOST) for n in range(len(self._world.input))]
        return orders

    def report(self, outcomes: Sequence[Outcome]) -> None:
        """Give those who asked the outcomes of what was last taken, which come first."""
        start = 0
        for batch in self._taken:
            end = start + len(batch.orders)
            if batch.ticket and batch.asker and not batch.asker.lost:
                batch.asker.send(protocol.Outcomes(batch.ticket, list(outcomes[start:end])))
            start = end

    def _add(self, batch: _Batch) -> None:
        if batch.orders or batch.ticket:
            self._waiting.append(batch)
            self._waiting_count += len(batch.orders) + 1

    def _note_held(self, order: Order) -> None:
        if isinstance(order, ReleaseControls):
            self._held = {key: held for key, held in self._held.items() if key[0] != order.player}
        elif isinstance(order, SetControl):
            self._held.pop((order.player, order.name), None)
            known = order.name in self._world.blueprint.controls
            if order.value and known and 0 <= order.player < len(self._world.input):
                self._held[order.player, order.name] = (order.value, order.by)
