"""A client's part in one match over one link: a tick, its orders, and the packet that has them."""

from collections.abc import Callable

from msgspec.structs import replace

from tickwork.hosts.net.allowed import Allowed
from tickwork.hosts.net.client.devices import Devices
from tickwork.hosts.net.client.pacing import Pacer
from tickwork.hosts.net.client.sending import UNTAKEN_MAX, Sender
from tickwork.hosts.net.links import Link
from tickwork.hosts.net.messages import MODE, PACE, PLAYERS, Begin, ModeLine, Pace, Result
from tickwork.hosts.net.modes import Follower, Match
from tickwork.hosts.net.packing import BATCH_BYTES_MAX, BATCH_ORDERS_MAX, Batch, Packer
from tickwork.hosts.ticking.session import Session
from tickwork.messages.errors import ProtocolError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.orders import Call, Order
from tickwork.messages.protocol import TICK_NS

_DELAY_TICKS_MAX, _WINDOW_TICKS_MAX = 30, 120
_CROWD = 4


class Stint:
    def __init__(
        self, session: Session, link: Link, begin: Begin, devices: Devices, allowed: Allowed
    ) -> None:
        self.match, self.epoch, self._devices = begin.match, begin.epoch, devices
        self._session, self._allowed = session, allowed
        _check(self.match, session.simulation.game.players)
        line = ModeLine(link, begin.epoch)
        self.follower = _follower(session, self.match, line)
        # Rollback passes every order on to everyone, so there mere motion goes less often.
        is_crowded = self.match.mode == "rollback" and self.match.players > _CROWD
        self._motion_ticks = 3 if is_crowded else 2 if self.match.mode == "rollback" else 1
        self.sender, self._pacer = Sender(line, allowed.controls, is_crowded), Pacer(self.match)
        # The tick that the clock has reached, and when it did. The follower may be short of it.
        self.tick, self.tick_due_ns = begin.tick, 0
        self._sealed_tick = 0
        self._beat, self._beat_ns = 0, float("-inf")
        # Known before the world has settled on it.
        self.result: Result | None = None
        # The autopilot failed on a guess. The world waits there, to be put right or confirmed.
        self.doubts_guess = False
        self._pace: Pace | None = None
        devices.start_again()

    def hear(self, kind: int, data: bytes) -> None:
        if kind == MODE:
            self.follower.hear(data)
        elif kind == PACE:
            pace = Pace.unpack(data)
            self.sender.note_received(pace.received_batch)
            # Of several in one poll, all but the newest have been lying in the socket.
            self._pace = max(pace, self._pace or pace)
        else:
            raise ProtocolError("a server cannot send orders")

    def due_ns(self, now_ns: int) -> int:
        if self._pacer.is_set and not self.result:
            return min(self._pacer.due_ns(self.tick + 1), now_ns + 2 * TICK_NS)
        return now_ns + TICK_NS

    def run(self, now_ns: int, ask: Callable[[], None]) -> bool:
        """Returns whether the world may have changed. `ask` gets a tick's orders given."""
        if self._pace:
            self._pacer.hear(self._pace, now_ns)
            self._pace = None
        follower = self.follower
        goal = self._pacer.tick_at(now_ns) if self._pacer.is_set else self.tick
        if is_new := goal > self.tick:
            self.tick, self.tick_due_ns = goal, min(self._pacer.due_ns(goal), now_ns)
            if follower.is_ready and self.match.player is not None:
                self.doubts_guess = False
                ask()
                self._seal(self.match.player)
        # While the clock stands, as before the first tick, the link still needs its packets.
        if not (is_new or now_ns - self._beat_ns >= 2 * TICK_NS):
            return False
        self._beat, self._beat_ns = self._beat + (1 if is_new else 2), now_ns
        self.sender.send(self._beat, follower.acknowledged, now_ns)
        return True

    def predict(self) -> None:
        follower = self.follower
        pending = self.sender.pending(follower.taken_batch, follower.confirmed_tick)
        follower.run_to(follower.tick if self.doubts_guess else self.tick, pending)

    def abandon_orders(self) -> None:
        """To send them again could carry one out twice, or on a world that has moved on."""
        taken = self.follower.taken_batch
        sent = (o for batch in self.sender.untaken if batch.number > taken for o in batch.orders)
        names = [order.name for order in (*sent, *self._devices.waiting) if isinstance(order, Call)]
        if names:
            kinds = ", ".join(dict.fromkeys(names))
            count = "1 order" if len(names) == 1 else f"{len(names)} orders"
            self._session.tell(f"The link was lost, and {count} may not have arrived: {kinds}")

    def _seal(self, player: int) -> None:
        devices = self._devices
        if len(self.sender.untaken) >= UNTAKEN_MAX:
            return
        is_motion = not devices.waiting
        if devices.waiting or self.tick - self._sealed_tick >= self._motion_ticks:
            devices.flush_motion()
        packer = Packer(self._allowed.controls)
        orders: list[Order] = []
        while devices.waiting and len(orders) < BATCH_ORDERS_MAX:
            if len(packer.data) > BATCH_BYTES_MAX // 2:
                break
            if order := self._outward(devices.waiting.popleft(), player):
                packer.order(order)
                orders.append(order)
        if orders:
            self._sealed_tick = self.tick
            tick = self.tick + self.match.delay_ticks
            self.sender.add(Batch(0, tick, orders, len(packer.data)), is_motion)

    def _outward(self, given: Order, player: int) -> Order | None:
        order = self.follower.outward(replace(given, player=player, by=PLAYERS))
        if order is None:
            return None
        if not (reason := self._allowed.why_not(order, player)):
            alone = Packer(self._allowed.controls)
            alone.order(order)
            if len(alone.data) <= BATCH_BYTES_MAX:
                return order
            reason = f"it has more than {BATCH_BYTES_MAX} bytes"
        self._session.tell(f"An order was not sent: {reason}")
        return None


def _check(match: Match, players: int) -> None:
    if not (
        match.rate == TICKS_PER_SECOND
        and 0 <= (match.player or 0) < match.players <= players
        and 0 <= match.delay_ticks <= _DELAY_TICKS_MAX
        and 1 <= match.window_ticks <= _WINDOW_TICKS_MAX
    ):
        raise ProtocolError(f"this game cannot have {match}")


def _follower(session: Session, match: Match, line: ModeLine) -> Follower:
    if match.mode == "rollback":
        from tickwork.hosts.net.rollback.follower import RollbackFollower

        return RollbackFollower(session, match, line)
    from tickwork.hosts.net.prediction.follower import AuthorityFollower

    return AuthorityFollower(session, match, line)
