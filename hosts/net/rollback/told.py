"""The confirmed ticks, put back in order from packets that overlap, cross and go missing."""

from typing import NamedTuple

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.rollback import wire
from tickwork.hosts.net.rollback.coding import Coder
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Order

# What a client holds for a world that has yet to get there.
TICKS_MAX, BYTES_MAX = 2**15, 4 * 2**20
ORDERS_MAX = 2**19


class Tick(NamedTuple):
    orders: list[Order]
    # Of the server's world after it, or nothing.
    check: bytes


class Told:
    def __init__(self, game: Game) -> None:
        self._game, self._coder = game, Coder(game)
        # Up to `last`, with no gap. None until there is a world to start from.
        self.ticks: dict[int, Tick] = {}
        self.last: int | None = None
        self.taken_batch = 0
        # Those beyond a gap, and the batch that each of their packets told of.
        self._early: dict[int, tuple[bytes, bytes, bool]] = {}
        self._batches: dict[int, int] = {}
        self._early_bytes = self._order_count = 0

    @property
    def has_gap(self) -> bool:
        return self.last is not None and bool(self._early)

    def start_at(self, tick: int) -> None:
        """From a snapshot, after which the server's coder starts afresh."""
        self.forget(tick)
        if self.last is None or self.last < tick:
            self.last, self._coder = tick, Coder(self._game)
            self._early = {each: block for each, block in self._early.items() if each > tick}
            self._batches = {each: batch for each, batch in self._batches.items() if each > tick}
            self._early_bytes = sum(len(block[0]) for block in self._early.values())

    def add(self, message: wire.Ticks) -> None:
        blocks, known = wire.split_blocks(message.blocks, TICKS_MAX), self.last or 0
        for tick, block in enumerate(blocks, message.last - len(blocks) + 1):
            if tick > known and tick not in self._early:
                self._early[tick] = block
                self._early_bytes += len(block[0])
        if message.last == self.last:
            self.taken_batch = max(self.taken_batch, message.taken_batch)
        elif message.last in self._early:
            self._batches[message.last] = message.taken_batch
        self._check_room()
        while self.last is not None and self.last + 1 in self._early:
            self.last += 1
            self._unpack(self.last)

    def _unpack(self, tick: int) -> None:
        packed, check, afresh = self._early.pop(tick)
        if afresh:
            self._coder = Coder(self._game)
        self.ticks[tick] = told = Tick(self._coder.unpack(packed), check)
        self.taken_batch = max(self.taken_batch, self._batches.pop(tick, 0))
        self._early_bytes -= len(packed)
        self._order_count += len(told.orders)
        self._check_room()

    def _check_room(self) -> None:
        if (
            len(self._early) + len(self.ticks) > TICKS_MAX
            or self._early_bytes > BYTES_MAX
            or self._order_count > ORDERS_MAX
        ):
            raise ProtocolError("the server is too far ahead to catch up with")

    def forget(self, last: int) -> None:
        while self.ticks and (first := next(iter(self.ticks))) <= last:
            self._order_count -= len(self.ticks.pop(first).orders)
