"""Which of the players' orders each tick has: every batch once, in order, and never early."""

from collections import deque
from collections.abc import Callable

from tickwork.hosts.net.allowance import Allowance
from tickwork.hosts.net.allowed import Allowed
from tickwork.hosts.net.modes import Member
from tickwork.hosts.net.packing import BATCH_BYTES_MAX, BATCH_ORDERS_MAX, Batch, Uplink
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Order

# What a player may have on average. Batches beyond it wait, and none is dropped.
ORDERS_PER_TICK, BYTES_PER_TICK = 8, 128
WAITING_BATCHES_MAX = 256
# A batch that is stamped further ahead lands then, so that a wrong clock cannot jam a seat.
LEAD_TICKS_MAX = 120


class Queue:
    """One member's batches, from their arrival until their tick."""

    def __init__(self, member: Member, allowed: Allowed) -> None:
        self.member, self._allowed = member, allowed
        self.received_batch = 0
        # The stamp of its last packet, and when that came by the server's clock.
        self.echo: tuple[int, int] | None = None
        self.late_batches = 0
        self._waiting: deque[Batch] = deque()
        self._orders = Allowance(ORDERS_PER_TICK, 2 * BATCH_ORDERS_MAX)
        self._bytes = Allowance(BYTES_PER_TICK, 2 * BATCH_BYTES_MAX)

    def hear(self, data: bytes, last_tick: int, now_ns: int) -> None:
        member = self.member
        packet = Uplink.unpack(
            data, self._allowed.controls, member.player or 0, self.received_batch
        )
        for batch in packet.batches:
            if batch.number == self.received_batch + 1 and len(self._waiting) < WAITING_BATCHES_MAX:
                self._check(batch)
                self._waiting.append(
                    batch._replace(tick=min(batch.tick, last_tick + LEAD_TICKS_MAX))
                )
                self.received_batch += 1
        member.acknowledged = max(member.acknowledged, packet.acknowledged)
        self.echo = packet.stamp_ms, now_ns

    def _check(self, batch: Batch) -> None:
        if self.member.player is None:
            raise ProtocolError("a spectator cannot give orders")
        for order in batch.orders:
            if reason := self._allowed.why_not(order, self.member.player):
                raise ProtocolError(reason)

    def take(self, tick: int, inward: Callable[[Member, Order], Order | None]) -> list[Order]:
        orders: list[Order] = []
        while self._waiting and self._waiting[0].tick <= tick and self._affords(tick):
            batch = self._waiting.popleft()
            orders += filter(None, (inward(self.member, order) for order in batch.orders))
            self.member.taken_batch, self.member.taken_tick = batch.number, tick
            self.late_batches += batch.tick < tick
        return orders

    def _affords(self, tick: int) -> bool:
        batch = self._waiting[0]
        return (
            self._bytes.has(batch.size_bytes, tick)
            and self._orders.spend(max(len(batch.orders), 1), tick)
            and self._bytes.spend(batch.size_bytes, tick)
        )
