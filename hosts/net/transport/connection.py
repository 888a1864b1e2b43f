"""One end of a link, once the handshake has given it keys."""

from tickwork.hosts.net.links import Address, LinkStats, Network
from tickwork.hosts.net.transport import frames
from tickwork.hosts.net.transport.limits import (
    MILLISECOND,
    PIECE_BYTES,
    SECOND,
    Limits,
    header_bytes,
)
from tickwork.hosts.net.transport.meter import Meter
from tickwork.hosts.net.transport.packets import Seal
from tickwork.hosts.net.transport.pieces import Pieces
from tickwork.hosts.net.transport.streams import Incoming, Outgoing, OverLimit
from tickwork.messages.wording import blanked

REASON_BYTES_MAX = 1000
FAREWELL_EVERY_NS = 50 * MILLISECOND
FAREWELLS_MAX = 20
# What a waiting message costs besides its bytes, so that empty ones are bounded too.
MESSAGE_COST = 64


class Connection:
    """A `Link`. Whoever has the socket calls `hear` with its packets, and `tend`."""

    def __init__(
        self, network: Network, address: Address, own: Limits, theirs: Limits, timeout_ns: int
    ) -> None:
        self.stats = LinkStats()
        self.is_open = False
        self.ended = ""
        # It has nothing more to say or to hear. That is later than `ended` if this end closed it.
        self.is_finished = False
        self._network = network
        self._move(address)
        self._own, self._theirs, self._timeout_ns = own, theirs, timeout_ns
        self._meter = Meter(self.stats)
        self._pieces = Pieces(theirs.sent_bytes_max)
        self._outgoing = Outgoing(own, self.stats)
        self._incoming = Incoming(theirs)
        self._outbox: list[bytes] = []
        self._inbox: list[bytes] = []
        self._outbox_bytes = self._inbox_bytes = 0
        # Whether there may be more to send than unreliable messages and probes.
        self._is_busy = False
        self._their_farewell: tuple[int, str] | None = None
        self._farewells = 0
        self._farewell_at = 0
        self._closing_since: int | None = None

    def begin(self, seal: Seal, round_trip_ns: int, now: int) -> None:
        self.seal = seal
        self.stats.round_trip_ns = round_trip_ns
        self._heard_at = self._meter.rides_at = self._meter.goes_at = now

    def send(self, message: bytes) -> None:
        size = len(message)
        if self.ended or self._outbox_bytes > self._own.queued_bytes_max:
            return
        self._outbox_bytes += size + MESSAGE_COST
        if size <= PIECE_BYTES:
            self._outbox.append(frames.whole(message))
        elif size <= self._own.sent_bytes_max:
            self._outbox += self._pieces.split(message)
        else:
            self.close(_too_long(size, self._own.sent_bytes_max))

    def post(self, message: bytes) -> None:
        if self.ended:
            return
        if len(message) > self._own.posted_bytes_max:
            self.close(_too_long(len(message), self._own.posted_bytes_max))
        elif len(self._outgoing.uncut) + len(message) > self._own.queued_bytes_max:
            self._outgoing.uncut.clear()
            self.close("The connection is too slow for what has to be sent.")
        else:
            self._outgoing.add(message)
            self._is_busy = True

    def receive(self) -> list[bytes]:
        messages, self._inbox, self._inbox_bytes = self._inbox, [], 0
        return messages

    def close(self, reason: str) -> None:
        if not self.ended:
            self.ended = reason or "The connection was closed."
            self.is_open, self._is_busy = False, True

    def finish(self, reason: str) -> None:
        """End it here and now, with nothing more sent."""
        self.close(reason)
        self.is_finished = True

    def hear(self, packet: bytes, source: Address, now: int) -> bool:
        """Whether the packet was genuine and new."""
        seal = self.seal
        highest = seal.highest
        body = seal.open(packet)
        if not body:
            return False
        # Nearly every packet of a match is one short message.
        if body[0] == len(body) - 1 < frames.MESSAGE:
            self._deliver(body[1:])
        elif (parsed := frames.parse(body)) is not None:
            self._hear_frames(parsed, now)
        else:
            return False
        self._heard_at = now
        if source != self.address and seal.highest > highest:
            self._move(source)
        self.stats.received_bytes += len(packet) + self._header_bytes
        return True

    def tend(self, now: int, listened_at: int) -> None:
        """Send what is due. Silence counts only up to when the socket was last read."""
        out, meter = self._outbox, self._meter
        if self._is_busy:
            if self.is_finished:
                return
            self._add_reliable(out, now)
        if not out and now < meter.goes_at:
            return
        if now >= meter.rides_at:
            if listened_at - self._heard_at > self._timeout_ns:
                self.finish(f"Nothing was heard for {self._timeout_ns / SECOND:g} seconds.")
                return
            out.append(meter.probe(now, self.seal))
        self._outbox, self._outbox_bytes = [], 0
        for body in out if len(out) == 1 else frames.bodies(out):
            self._transmit(self.seal.close(body))

    def _transmit(self, datagram: bytes) -> None:
        self._network.send(datagram, self.address)
        self.stats.sent_bytes += len(datagram) + self._header_bytes

    def _move(self, address: Address) -> None:
        self.address = address
        self._header_bytes = header_bytes(address)

    def _deliver(self, message: bytes) -> None:
        if self._inbox_bytes <= self._theirs.queued_bytes_max and not self.ended:
            self._inbox.append(message)
            self._inbox_bytes += len(message) + MESSAGE_COST

    def _hear_frames(self, parsed: list[frames.Frame], now: int) -> None:
        for kind, numbers, data in parsed:
            if kind == frames.MESSAGE:
                self._deliver(data)
            elif kind == frames.PROBE:
                self._meter.hear_probe(numbers[0], now)
            elif kind == frames.ECHO:
                self._meter.hear_echo(numbers[0], now)
            elif kind == frames.PIECE:
                if (message := self._pieces.join(numbers, data, now)) is not None:
                    self._deliver(message)
            elif kind == frames.CHUNK:
                self._hear_chunk(numbers[0], data)
            elif kind == frames.ACK:
                self._outgoing.hear_ack(numbers[0], data, now)
            else:
                self._their_farewell = numbers[0], _printable(data)
        if self._their_farewell is not None:
            self._answer_farewell(*self._their_farewell)

    def _hear_chunk(self, number: int, data: bytes) -> None:
        # A chunk that is not acknowledged comes again, so a slow reader loses nothing.
        if self._inbox_bytes > self._theirs.queued_bytes_max:
            return
        self._is_busy = True
        try:
            messages = self._incoming.hear_chunk(number, data)
        except OverLimit as error:
            self._incoming = Incoming(self._theirs)
            self.close(_too_long(error.args[0], self._theirs.posted_bytes_max))
            return
        if not self.ended:
            self._inbox += messages
            self._inbox_bytes += sum(map(len, messages)) + MESSAGE_COST * len(messages)

    def _answer_farewell(self, chunks: int, reason: str) -> None:
        if self.is_finished or (self._incoming.count < chunks and not self.ended):
            return
        if not self.ended:
            self._transmit(self.seal.close(frames.carrying(frames.CLOSE, b"", 0)))
        self.finish(reason)

    def _add_reliable(self, out: list[bytes], now: int) -> None:
        outgoing = self._outgoing
        if self._incoming.owes_ack:
            out.append(self._incoming.ack())
        if outgoing.uncut or outgoing.unanswered:
            out += outgoing.due(now)
        elif not self.ended:
            self._is_busy = False
        if self.ended:
            self._add_farewell(out, now)

    def _add_farewell(self, out: list[bytes], now: int) -> None:
        """It counts the chunks, so it can leave with the last of them and still act after them."""
        if self._closing_since is None:
            self._closing_since = self._farewell_at = now
        if self._farewells >= FAREWELLS_MAX or now - self._closing_since > self._timeout_ns:
            self.is_finished = True
        elif not self._outgoing.uncut and now >= self._farewell_at:
            reason = self.ended.encode(errors="replace")[:REASON_BYTES_MAX]
            out.append(frames.carrying(frames.CLOSE, reason, self._outgoing.count))
            self._farewell_at = now + FAREWELL_EVERY_NS
            self._farewells += not self._outgoing.unanswered


def _too_long(size: int, limit: int) -> str:
    return f"A message of {size:,} bytes is over the limit of {limit:,}."


def _printable(reason: bytes) -> str:
    """It will be shown on a terminal, which would obey control characters."""
    return blanked(reason.decode(errors="ignore"), keep="\n")
