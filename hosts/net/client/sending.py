"""A player's batches, from their tick's stamp until the server's world has had them."""

from collections import deque
from collections.abc import Sequence

from tickwork.hosts.net.allowance import Allowance
from tickwork.hosts.net.messages import ORDERS, ModeLine, head
from tickwork.hosts.net.modes import Pending
from tickwork.hosts.net.packing import PACKET_BATCHES_MAX, Batch, Uplink

UNTAKEN_MAX = 256
# Headers are most of a packet, so their number decides what a player costs.
_PACKETS_PER_TICK, _CROWDED_PACKETS_PER_TICK, _PACKETS_BURST = 0.5, 0.4, 4
# The ticks from one packet to the next: while something is unanswered, and while nothing is.
_BUSY_TICKS, _IDLE_TICKS = 3, 6
# Further batches wait, so that a packet stays in one datagram.
_PACKET_BYTES = 900
# Past this size a packet leaves out the oldest batches, once they have gone so many times. One
# packet in that many still has them all, in case every copy was lost.
_THRIFTY_BYTES, _COPIES, _BACKLOG = 40, 4, 24


class Sender:
    def __init__(self, line: ModeLine, controls: Sequence[str], is_crowded: bool) -> None:
        self._line, self._controls = line, controls
        self.untaken: deque[Batch] = deque()
        self._number = self._received = self._acknowledged = 0
        # Packets that are owed at once: one for a new batch, and one in case that is lost.
        self._urgent = 0
        self._sent_count = 0
        # The newest batch as of each of the last packets.
        self._newest = deque([0], maxlen=_COPIES)
        self._sent_at = float("-inf")
        rate = _CROWDED_PACKETS_PER_TICK if is_crowded else _PACKETS_PER_TICK
        self._packets = Allowance(rate, _PACKETS_BURST)

    def add(self, batch: Batch, is_motion: bool) -> None:
        """More motion is likely to follow, and to carry this again."""
        self._number += 1
        self.untaken.append(batch._replace(number=self._number))
        self._urgent = max(self._urgent, 1 if is_motion else 2)

    def note_received(self, batch: int) -> None:
        self._received = max(self._received, batch)

    def pending(self, taken_batch: int, confirmed_tick: int) -> dict[int, list[Pending]]:
        """A batch whose tick has gone by without it is expected on the next."""
        while self.untaken and self.untaken[0].number <= taken_batch:
            self.untaken.popleft()
        expected: dict[int, list[Pending]] = {}
        for batch in self.untaken:
            tick = max(batch.tick, confirmed_tick + 1)
            expected.setdefault(tick, []).append(Pending(batch.number, batch.orders))
        return expected

    def send(self, beat: int, acknowledged: int, now_ns: int) -> None:
        """Send a packet if one is due. `beat` counts ticks, from any start."""
        owed = [batch for batch in self.untaken if batch.number > self._received]
        is_busy = owed or acknowledged != self._acknowledged
        gap = 1 if self._urgent else _BUSY_TICKS if is_busy else _IDLE_TICKS
        if beat - self._sent_at < gap or not self._packets.spend(1, beat):
            return
        self._sent_at, self._acknowledged = beat, acknowledged
        self._urgent = max(self._urgent - 1, 0)
        packet = Uplink(now_ns // 10**6, acknowledged, self._thinned(_fitting(owed))).pack(
            self._controls
        )
        self._line.link.send(head(ORDERS, self._line.epoch) + packet)

    def _thinned(self, batches: list[Batch]) -> list[Batch]:
        self._sent_count += 1
        worn = self._newest[0] if len(self._newest) == _COPIES else 0
        self._newest.append(batches[-1].number if batches else self._newest[-1])
        size_bytes, first = sum(batch.size_bytes for batch in batches), 0
        # In a backlog the server may have had to drop what came after a gap.
        if self._sent_count % _COPIES and len(batches) < _BACKLOG:
            while size_bytes > _THRIFTY_BYTES and batches[first].number <= worn:
                size_bytes, first = size_bytes - batches[first].size_bytes, first + 1
        return batches[first:]


def _fitting(batches: list[Batch]) -> list[Batch]:
    size_bytes = 0
    for count, batch in enumerate(batches):
        size_bytes += batch.size_bytes + 2
        if count == PACKET_BATCHES_MAX or (count and size_bytes > _PACKET_BYTES):
            return batches[:count]
    return batches
