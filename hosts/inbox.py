"""The sources' orders, from their arrival until the tick whose window holds them."""

from collections import deque
from collections.abc import Sequence
from time import monotonic_ns
from typing import NamedTuple

from tickwork.hosts.peers import Peer
from tickwork.hosts.simulation import Simulation
from tickwork.kernel.journal import Entry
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
LATE_BATCHES_MAX = 256
HOST = "host"


class Batch(NamedTuple):
    at_ns: int
    orders: Sequence[Order]
    asker: Peer | None = None
    ticket: int = 0

    def report(self, outcomes: Sequence[Outcome]) -> None:
        if self.ticket and self.asker and not self.asker.lost:
            self.asker.send(protocol.Outcomes(self.ticket, list(outcomes)))


def outcomes_of(orders: Sequence[Order], entry: Entry) -> list[Outcome]:
    wanted = set(map(id, orders))
    return [o for order, o in zip(entry.orders, entry.outcomes, strict=True) if id(order) in wanted]


def _is_control(order: Order) -> bool:
    return isinstance(order, SetControl | ReleaseControls)


class Inbox:
    def __init__(self, simulation: Simulation, piloted: bool) -> None:
        self._simulation = simulation
        # With an autopilot, the devices move nothing.
        self._piloted = piloted
        self._paused = False
        self._waiting: deque[Batch] = deque()
        self._waiting_count = 0
        self._taken: list[Batch] = []
        # Those for ticks that have passed, with the tick of each.
        self.late: list[tuple[int, Batch]] = []
        # What the devices hold now, and through which source, whatever the world has been told.
        self._held: dict[tuple[int, str], tuple[float, str]] = {}

    @property
    def _world(self) -> World:
        return self._simulation.world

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
        batch = Batch(min(message.at_ns or now_ns, now_ns), orders, peer, message.ticket)
        if not message.for_tick:
            self._add(batch)
        elif len(self.late) == LATE_BATCHES_MAX:
            raise ProtocolError(f"{LATE_BATCHES_MAX} late messages are waiting already")
        elif orders or message.ticket:
            self.late.append((message.for_tick, batch))

    def release(self, source: str) -> None:
        """Let go of what a source held when it went."""
        held = [control for control, (_, by) in self._held.items() if by == source]
        for control in held:
            del self._held[control]
        if not (self._piloted or self._paused):
            orders = [SetControl(player, name, 0.0, by=HOST) for player, name in held]
            self._add(Batch(0, orders))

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
        self._add(Batch(0, [SetControl(*control, by=HOST) for control in differing]))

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

    def report(self, entry: Entry) -> None:
        """Give those who asked the outcomes of what was last taken."""
        for batch in self._taken:
            if batch.ticket:
                batch.report(outcomes_of(batch.orders, entry))
        self._taken.clear()

    def put_back(self) -> None:
        """After a tick that failed, so that its orders wait for the next try."""
        self._waiting.extendleft(reversed(self._taken))
        self._waiting_count += sum(len(batch.orders) + 1 for batch in self._taken)
        self._taken.clear()

    def refuse_taken(self) -> None:
        """After a tick that failed and is given up, or its orders could make the next one fail."""
        for batch in self._taken:
            batch.report([Outcome(order.by, "its tick failed") for order in batch.orders])
        self._taken.clear()

    def _add(self, batch: Batch) -> None:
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
