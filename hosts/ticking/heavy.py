"""Bounding the memory of a journal whose orders carry columns or kernels' results."""

from collections import deque
from collections.abc import Sequence

from tickwork.kernel.world import World
from tickwork.messages.orders import Computed, Order, WriteColumns

# The journal keeps from this much to twice this much of each kind.
JOURNAL_HEAVY_BYTES = 32 * 2**20
# A result this small stays, since it may have taken long to make.
_LIGHT_BYTES = 4096


class HeavyOrders:
    """Old columns take their ticks with them. Old results go alone, as they can be made again."""

    def __init__(self, world: World) -> None:
        self._world, self._columns_since = world, world.tick
        self._column_bytes = self._result_bytes = 0
        self._computed: deque[list[Computed]] = deque([[]])

    def rolled_back(self, tick: int) -> None:
        self._columns_since = min(tick, self._columns_since)

    def lighten(self, orders: Sequence[Order], final_tick: int | None = None) -> bool:
        """Call after each tick that had orders. Returns whether a snapshot is due.

        The ticks after `final_tick` are guesses, and stay whatever they weigh.
        """
        for order in orders:
            if type(order) is WriteColumns:
                self._column_bytes += len(order.ids) + sum(map(len, order.columns.values()))
            elif type(order) is Computed:
                size = sum(len(data) for result in order.results for data in result.outputs)
                if size > _LIGHT_BYTES:
                    self._result_bytes += size
                    self._computed[-1].append(order)
        return self._forget_ticks(final_tick) | self._forget_results()

    def _forget_ticks(self, final_tick: int | None) -> bool:
        if self._column_bytes < JOURNAL_HEAVY_BYTES:
            return False
        ticks = self._world.journal.ticks
        last = self._columns_since if final_tick is None else min(self._columns_since, final_tick)
        for _ in range(last - ticks.start):
            ticks.records.popleft()
        self._columns_since, self._column_bytes = self._world.tick, 0
        return True

    def _forget_results(self) -> bool:
        if self._result_bytes < JOURNAL_HEAVY_BYTES:
            return False
        if len(self._computed) > 1:
            for order in self._computed.popleft():
                order.results = []
        self._computed.append([])
        self._result_bytes = 0
        return True
