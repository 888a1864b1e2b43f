"""What one follower has been told, so that a rollback repeats nothing and takes back the rest."""

from collections import Counter, deque

from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from tickwork.kernel.journal import JOURNAL_EVENTS, JOURNAL_TICKS
from tickwork.kernel.plain import pack
from tickwork.messages.orders import Event

# So that a language whose numbers are doubles holds a key exactly.
_KEY_BITS = 53


def _keyed(events: list[Event]) -> list[Event]:
    """A key is of the tick, name and data, and of how many just like it came before on that tick.

    The sequence number will not do, as an event found late moves all those after it.
    """
    earlier: Counter[bytes] = Counter()
    keyed = []
    for event in events:
        packed = pack((event.tick, event.name, event.data))
        earlier[packed] += 1
        keyed.append(
            replace(event, key=xxh3_64_intdigest(packed, earlier[packed]) >> 64 - _KEY_BITS)
        )
    return keyed


class Cues:
    def __init__(self) -> None:
        # The sequence number, key and tick of each event sent that a rollback could still undo.
        self._sent: deque[tuple[int, int, int]] = deque(maxlen=JOURNAL_EVENTS)
        # Keys that were sent for ticks which have since been rolled back.
        self._doubted: dict[int, None] = {}
        self._has_framed = False
        # Whether only rollbacks have happened since the last frame.
        self.rolled_back = False

    def roll_back(self, event_count: int) -> None:
        self.rolled_back = self._has_framed
        while self._sent and self._sent[-1][0] >= event_count:
            self._doubted[self._sent.pop()[1]] = None

    def sift(self, events: list[Event]) -> tuple[list[Event], list[int]]:
        """For the next frame: those of `events` that are news, and the keys to take back."""
        self._has_framed, self.rolled_back = True, False
        if not (events or self._doubted):
            return [], []
        events, doubted, self._doubted = _keyed(events), self._doubted, {}
        self._sent.extend((event.sequence, event.key, event.tick) for event in events)
        while self._sent and self._sent[0][2] < self._sent[-1][2] - JOURNAL_TICKS:
            self._sent.popleft()
        found = {event.key for event in events}
        news = [event for event in events if event.key not in doubted]
        return news, [key for key in reversed(doubted) if key not in found]
