"""How fast posted chunks may leave.

Loss alone is no sign of a full path: a radio loses a tenth at any rate. So the window shrinks when
the round trip grows, or when loss is heavier than a game could be played over.
"""

from tickwork.hosts.net.links import LinkStats
from tickwork.hosts.net.transport.limits import MILLISECOND, SECOND

WINDOW_MIN, WINDOW_FIRST, WINDOW_MAX = 4, 16, 256
CHUNKS_PER_SECOND_MAX = 4000
BURST_MAX = 48
ROUND_NS_MIN = 20 * MILLISECOND
# Acknowledgements wait for the other end's next flush, so less than this proves no queue.
QUEUE_NS_MAX = 35 * MILLISECOND
LOSS_MAX = 0.25
LOST_MIN = 6
BASE_LASTS_NS = 10 * SECOND
PATIENCE_NS_MAX = 2 * SECOND


class Pace:
    def __init__(self, stats: LinkStats) -> None:
        self._stats = stats
        self._window = float(WINDOW_FIRST)
        self._growth = 2.0
        self._credit = float(WINDOW_FIRST)
        self._credited_at = 0
        self._trip_ns = 0
        self._base_ns = 0
        self._base_until: int | None = None
        self._silent_rounds = 0
        self._begin_round(0)

    def _begin_round(self, now: int) -> None:
        self._round_at = now
        self._arrived = self._lost = 0
        self._quickest_ns: int | None = None

    def _round_ns(self) -> int:
        return max(self._trip_ns, self._stats.round_trip_ns, ROUND_NS_MIN)

    def patience_ns(self) -> int:
        """How long a chunk may go unanswered before it counts as lost."""
        trip = self._round_ns()
        wait = trip + max(4 * self._stats.jitter_ns, trip // 4) + ROUND_NS_MIN
        return max(wait, min(wait << max(0, self._silent_rounds - 2), PATIENCE_NS_MAX))

    def allowance(self, now: int, in_flight: int) -> int:
        round_ns = self._round_ns()
        if now - self._round_at >= round_ns:
            self._end_round(now)
        per_ns = min(1.25 * self._window / round_ns, CHUNKS_PER_SECOND_MAX / SECOND)
        earned = abs(now - self._credited_at) * per_ns
        self._credit = min(self._credit + earned, self._window, BURST_MAX)
        self._credited_at = now
        return int(min(self._credit, self._window - in_flight))

    def sent(self) -> None:
        self._credit -= 1

    def lost(self) -> None:
        self._lost += 1

    def arrived(self, trip_ns: int | None) -> None:
        """A chunk that went twice has no trip, since either copy may be the one answered."""
        self._arrived += 1
        self._silent_rounds = 0
        if trip_ns is not None:
            self._trip_ns += (trip_ns - self._trip_ns) // (8 if self._trip_ns else 1)
            if self._quickest_ns is None or trip_ns < self._quickest_ns:
                self._quickest_ns = trip_ns

    def _end_round(self, now: int) -> None:
        judged = self._arrived + self._lost
        if self._lost and not self._arrived:
            self._silent_rounds = min(self._silent_rounds + 1, 8)
        if self._is_queueing(now) or self._lost >= max(LOST_MIN, LOSS_MAX * judged):
            self._window = max(self._window * 0.7, WINDOW_MIN)
            self._growth = 1.2
        elif self._trip_ns > self._base_ns + QUEUE_NS_MAX + 2 * self._stats.jitter_ns:
            # A queue may have begun late in the round, after its quickest trip.
            self._window = min(self._window + 1, WINDOW_MAX)
        elif self._arrived >= self._window / 2:
            self._window = min(self._window * self._growth, WINDOW_MAX)
        self._begin_round(now)

    def _is_queueing(self, now: int) -> bool:
        quickest = self._quickest_ns
        if quickest is None:
            return False
        if self._base_until is None or quickest <= self._base_ns or now > self._base_until:
            self._base_ns, self._base_until = quickest, now + BASE_LASTS_NS
        return quickest > self._base_ns + QUEUE_NS_MAX
