"""The sources' orders, from their arrival until the tick whose window holds them."""

from collections import deque
from collections.abc import Callable, Sequence
from time import monotonic_ns
from typing import NamedTuple, get_args

from msgspec.structs import replace

from tickwork.hosts.switchboard.peers import Peer
from tickwork.hosts.ticking.coalescing import Coalescer, Move
from tickwork.hosts.ticking.held import Held
from tickwork.hosts.ticking.seating import for_seat
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.hosts.turns.motion import only_motion
from tickwork.kernel.journal import Entry
from tickwork.kernel.world import World
from tickwork.messages import protocol
from tickwork.messages.controls import bindings_of
from tickwork.messages.errors import ProtocolError
from tickwork.messages.game import Binding
from tickwork.messages.menus import STROKES_MAX, BarStroke, Stroke
from tickwork.messages.orders import (
    Borrow,
    DeviceOrder,
    Order,
    Outcome,
    ReleaseControls,
    SetBindings,
    WriteTables,
)

WAITING_ORDERS_MAX = 262_144
LATE_BATCHES_MAX = 256
HOST = "host"
# A stroke that seems older than this was timed by another machine's clock.
_STROKE_AGE_NS = 10 * 10**9
_NOT_YOURS = "in a match, only a player's own orders count"
_ONLY_FOR_BARS = get_args(BarStroke)


class Batch(NamedTuple):
    at_ns: int
    orders: Sequence[Order]
    asker: Peer | None = None
    ticket: int = 0
    # In place of an `asker`, for orders from within the host.
    answered: Callable[[Sequence[Outcome]], None] | None = None

    def report(self, outcomes: Sequence[Outcome]) -> None:
        if self.answered:
            self.answered(outcomes)
        if self.ticket and self.asker and not self.asker.lost:
            self.asker.send(protocol.Outcomes(self.ticket, list(outcomes)))

    def refuse(self, reason: str) -> None:
        self.report([Outcome(order.by, reason) for order in self.orders])


def outcomes_of(orders: Sequence[Order], entry: Entry) -> list[Outcome]:
    wanted = set(map(id, orders))
    return [o for order, o in zip(entry.orders, entry.outcomes, strict=True) if id(order) in wanted]


class Inbox:
    def __init__(self, simulation: Simulation, piloted: bool) -> None:
        self._simulation = simulation
        # With an autopilot, the devices move nothing.
        self._piloted = piloted
        self._paused = False
        # In a match, the one player that orders from here are for. `NOBODY` is a spectator's.
        self.seat: int | None = None
        self._waiting: deque[Batch] = deque()
        self._waiting_count = 0
        self._taken: list[Batch] = []
        # Those for ticks that have passed, with the tick of each.
        self.late: list[tuple[int, Batch]] = []
        self._held = Held()
        # Where the pointer and the fingers have gone, as of the last `needs_tick`.
        self.motion: list[Move] = []
        # The user's bindings, once a source has told of them, and whether the world may lack them.
        self._bindings: SetBindings | None = None
        self._bindings_in_doubt = False
        # For the viewer's menus.
        self.strokes: deque[Stroke] = deque()
        # For its ability bars, which hear of the pointer too.
        self.bar_strokes: deque[Stroke] = deque(maxlen=STROKES_MAX)

    @property
    def is_live(self) -> bool:
        return not self._piloted

    @property
    def player(self) -> int:
        """Whose view of the world this machine shows."""
        return max(self.seat or 0, 0)

    @property
    def chosen_bindings(self) -> list[Binding] | None:
        return self._bindings.bindings if self._bindings else None

    def sit_at(self, seat: int | None) -> None:
        """What waits was meant for another world. Sources say again what they hold at the jump."""
        waiting, self._waiting, self._waiting_count = self._waiting, deque(), 0
        self.seat, self._held, self._bindings_in_doubt = seat, Held(), True
        for batch in (*waiting, *(batch for _, batch in self.late)):
            batch.refuse("the world has changed")
        self.late.clear()

    def _seated(self, batch: Batch) -> Batch:
        """Empty if it was refused."""
        if self.seat is None:
            return batch
        orders = [each for order in batch.orders if (each := for_seat(order, self.seat))]
        if batch.ticket and len(orders) < len(batch.orders):
            batch.refuse(_NOT_YOURS)
            return Batch(0, [])
        return batch._replace(orders=orders)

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
        if message.for_tick and self.seat is not None:
            raise ProtocolError("in a match, no order can be given to a tick that has passed")
        peer.is_spent = message.last
        if message.strokes:
            self._take_strokes(message.strokes)
        for order in message.orders:
            order.by = peer.name
            if own := order if self.seat is None else for_seat(order, self.seat):
                self._held.note(own, self._world)
        match message.orders:
            case [SetBindings() as bindings]:
                self._take_bindings(bindings, Batch(0, [], peer, message.ticket))
                return
        orders: Sequence[Order] = message.orders
        if self._piloted or (self._paused and not message.ticket):
            orders = [order for order in orders if not isinstance(order, DeviceOrder)]
        if message.ticket and len(orders) < len(message.orders):
            raise ProtocolError("the autopilot has the controls")
        now_ns = monotonic_ns()
        batch = Batch(min(message.at_ns or now_ns, now_ns), orders, peer, message.ticket)
        if not message.for_tick:
            self._add(self._seated(batch))
        elif len(self.late) == LATE_BATCHES_MAX:
            raise ProtocolError(f"{LATE_BATCHES_MAX} late messages are waiting already")
        elif orders or message.ticket:
            self.late.append((message.for_tick, batch))

    def _take_strokes(self, strokes: Sequence[Stroke]) -> None:
        if len(self.strokes) + len(strokes) > STROKES_MAX:
            raise ProtocolError(f"{STROKES_MAX} strokes are waiting for the menus already")
        now_ns = monotonic_ns()
        for stroke in strokes:
            is_timed = 0 <= now_ns - stroke.at_ns < _STROKE_AGE_NS
            if stroke.what not in _ONLY_FOR_BARS:
                self.strokes.append(stroke if is_timed else replace(stroke, at_ns=now_ns))
            if stroke.what not in ("key", "pad", "text", "wheel"):
                is_seated = self.seat is not None and stroke.what.startswith("pad")
                self.bar_strokes.append(
                    replace(stroke, player=self.player) if is_seated else stroke
                )

    def give(self, orders: Sequence[Order], answered: Callable[[Sequence[Outcome]], None]) -> None:
        """A source's orders from within the host, for the next tick."""
        self._add(self._seated(Batch(0, orders, ticket=1, answered=answered)))

    def withdraw(self, by: str) -> None:
        """Drop what was given under this name and still waits."""
        self._waiting = deque(b for b in self._waiting if not b.answered or b.orders[0].by != by)
        self._waiting_count = sum(len(batch.orders) + 1 for batch in self._waiting)

    def _take_bindings(self, bindings: SetBindings, asking: Batch) -> None:
        """Answered at once, which is how the input service learns whether anybody is playing."""
        if not self._piloted:
            self._bindings, self._bindings_in_doubt = bindings, True
        asking.report([Outcome(bindings.by, "the devices move nothing" * self._piloted)])

    def release(self, source: str) -> None:
        """Let go of what a source held when it went."""
        self._add_own(self._held.let_go(source))

    def set_paused(self, paused: bool) -> None:
        """Presses made during a pause never happen. What is held at its end is held."""
        self._paused = paused
        if not paused:
            self.resend_held()

    def resend_held(self) -> None:
        """Bring the world's controls to where the devices have them."""
        self._bindings_in_doubt = True
        waiting = [order for batch in self._waiting for order in batch.orders]
        self._add_own(self._held.catch_up(self._world, waiting))

    def needs_tick(self) -> bool:
        """Whether more is waiting than motion, which is thinned so that it cannot pile up."""
        if self._bindings_in_doubt:
            self._resend_bindings()
        if any(batch.ticket for batch in self._waiting):
            return True
        motion = only_motion(self._world, [o for batch in self._waiting for o in batch.orders])
        if motion is None:
            return True
        self.motion, self._waiting, self._waiting_count = motion, deque(), 0
        self._add_first(motion)
        return False

    def take(self, until_ns: int | None) -> list[Order]:
        """The orders for the tick that ends at `until_ns`, or all that are waiting."""
        self._taken.clear()
        if self._bindings_in_doubt:
            self._resend_bindings()
        orders = self._take_waiting(until_ns) if self._waiting else []
        if self._paused and not self._piloted:  # a single step is a neutral one
            orders += [ReleaseControls(n, by=HOST) for n in range(len(self._world.input))]
        return orders

    def _take_waiting(self, until_ns: int | None) -> list[Order]:
        tick = Coalescer(self._world)
        while self._waiting and (until_ns is None or self._waiting[0].at_ns <= until_ns):
            batch = self._waiting[0]
            if batch.ticket:  # each of its orders is owed an outcome
                tick.keep(batch.orders)
            elif tick.has_room(batch.orders):
                tick.add(batch.orders)
            else:
                break
            self._taken.append(self._waiting.popleft())
            self._waiting_count -= len(batch.orders) + 1
        self._add_first(list(tick.carried.values()))
        return tick.orders()

    def _resend_bindings(self) -> None:
        # In a match they stay on this machine, and only its prompts show them.
        self._bindings_in_doubt, order = False, self._bindings if self.seat is None else None
        if order and any(
            player.extras.bindings != bindings_of(order.bindings, number)
            for number, player in enumerate(self._world.input)
        ):
            self._add_first([order])

    def report(self, entry: Entry) -> None:
        """Give those who asked the outcomes of what was last taken."""
        for batch in self._taken:
            if batch.ticket:
                batch.report(outcomes_of(batch.orders, entry))
        self._taken.clear()

    def hand_over(self) -> list[Batch]:
        """Those last taken that are owed outcomes, for whoever will learn them later."""
        asking, self._taken = [batch for batch in self._taken if batch.ticket], []
        return asking

    def put_back(self) -> None:
        """After a tick that failed, so that its orders wait for the next try."""
        self._waiting.extendleft(reversed(self._taken))
        self._waiting_count += sum(len(batch.orders) + 1 for batch in self._taken)
        self._taken.clear()

    def refuse_taken(self) -> None:
        """After a tick that failed and is given up, or its orders could make the next one fail."""
        for batch in self._taken:
            batch.refuse("its tick failed")
        self._taken.clear()

    def _add(self, batch: Batch) -> None:
        if batch.orders or batch.ticket:
            self._waiting.append(batch)
            self._waiting_count += len(batch.orders) + 1

    def _add_first(self, orders: Sequence[Order]) -> None:
        if orders:
            self._waiting.appendleft(Batch(0, orders))
            self._waiting_count += len(orders) + 1

    def _add_own(self, orders: list[Order]) -> None:
        if not (self._piloted or self._paused):
            for order in orders:
                order.by = HOST
            own = [o for o in orders if self.seat in (None, getattr(o, "player", None))]
            self._add(Batch(0, own))
