"""Posted messages: a stream of lengths and bytes, cut into numbered chunks that are resent."""

from tickwork.hosts.net.links import LinkStats
from tickwork.hosts.net.transport.frames import ACK, CHUNK, carrying
from tickwork.hosts.net.transport.limits import PIECE_BYTES, Limits
from tickwork.hosts.net.transport.pacing import Pace

LENGTH_BYTES = 4


class OverLimit(Exception):
    """The other end has begun a message that is longer than it may be."""


class Outgoing:
    def __init__(self, limits: Limits, stats: LinkStats) -> None:
        self._ahead_max = limits.chunks_ahead_max
        self._pace = Pace(stats)
        self.uncut = bytearray()
        self.count = 0
        # Frames by number, lowest first.
        self.unanswered: dict[int, bytes] = {}
        # When each left, earliest first, and whether that was its first time.
        self._in_flight: dict[int, tuple[int, bool]] = {}
        self._lost: set[int] = set()

    def add(self, message: bytes) -> None:
        self.uncut += len(message).to_bytes(LENGTH_BYTES)
        self.uncut += message

    def due(self, now: int) -> list[bytes]:
        self._find_lost(now)
        frames = []
        for _ in range(self._pace.allowance(now, len(self._in_flight))):
            if self._lost:
                number = min(self._lost)
                self._lost.remove(number)
                self._in_flight[number] = now, False
            elif self.uncut and self.count < self._first_unanswered() + self._ahead_max:
                number = self._cut()
                self._in_flight[number] = now, True
            else:
                break
            self._pace.sent()
            frames.append(self.unanswered[number])
        return frames

    def hear_ack(self, first_missing: int, bitmap: bytes, now: int) -> None:
        bits = int.from_bytes(bitmap, "little")
        for number in [
            number
            for number in self.unanswered
            if number < first_missing or bits >> number - first_missing & 1
        ]:
            del self.unanswered[number]
            self._lost.discard(number)
            sent_at, is_first = self._in_flight.pop(number, (0, False))
            self._pace.arrived(now - sent_at if is_first else None)

    def _first_unanswered(self) -> int:
        return next(iter(self.unanswered), self.count)

    def _cut(self) -> int:
        number = self.count
        self.count += 1
        self.unanswered[number] = carrying(CHUNK, bytes(self.uncut[:PIECE_BYTES]), number)
        del self.uncut[:PIECE_BYTES]
        return number

    def _find_lost(self, now: int) -> None:
        too_old = now - self._pace.patience_ns()
        while self._in_flight:
            number, (sent_at, _) = next(iter(self._in_flight.items()))
            if sent_at > too_old:
                break
            del self._in_flight[number]
            self._lost.add(number)
            self._pace.lost()


class Incoming:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._early: dict[int, bytes] = {}
        self._early_bits = 0
        self._joined = bytearray()
        self.count = 0
        self.owes_ack = False

    def hear_chunk(self, number: int, data: bytes) -> list[bytes]:
        """The messages that it completes."""
        self.owes_ack = True
        if not 0 <= number - self.count < self._limits.chunks_ahead_max:
            return []
        self._early[number] = data
        self._early_bits |= 1 << number - self.count
        while self._early_bits & 1:
            self._joined += self._early.pop(self.count)
            self._early_bits >>= 1
            self.count += 1
        return self._whole_messages()

    def ack(self) -> bytes:
        self.owes_ack = False
        bits = self._early_bits
        return carrying(ACK, bits.to_bytes((bits.bit_length() + 7) // 8, "little"), self.count)

    def _whole_messages(self) -> list[bytes]:
        joined, messages = self._joined, []
        while len(joined) >= LENGTH_BYTES:
            size = int.from_bytes(joined[:LENGTH_BYTES])
            if size > self._limits.posted_bytes_max:
                raise OverLimit(size)
            if len(joined) < LENGTH_BYTES + size:
                break
            messages.append(bytes(joined[LENGTH_BYTES : LENGTH_BYTES + size]))
            del joined[: LENGTH_BYTES + size]
        return messages
