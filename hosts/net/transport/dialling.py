"""The client's end."""

from collections import deque
from hmac import compare_digest

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from tickwork.hosts.net.links import Clock, Network
from tickwork.hosts.net.transport import noise, packets
from tickwork.hosts.net.transport.connection import Connection
from tickwork.hosts.net.transport.identity import MAC_BYTES, fingerprint
from tickwork.hosts.net.transport.invitation import Invitation
from tickwork.hosts.net.transport.limits import (
    DATAGRAM_BYTES_MAX,
    FROM_CLIENT,
    FROM_SERVER,
    MILLISECOND,
    TIMEOUT_NS,
)
from tickwork.hosts.net.transport.packets import COOKIE_BYTES, LINK_ID_BYTES
from tickwork.hosts.net.transport.udp import NetworkError

HELLO_EVERY_NS = 100 * MILLISECOND
COOKIES_KEPT = 128
# A notice answers one of these, so they must span a round trip.
PACKETS_KEPT = 256
FORGOTTEN = "The server no longer knows this connection. It may have been restarted."


class Dialled(Connection):
    """What is sent or posted before it opens waits for that."""

    def __init__(
        self, network: Network, clock: Clock, invitation: Invitation, timeout_ns: int
    ) -> None:
        super().__init__(network, invitation.address, FROM_CLIENT, FROM_SERVER, timeout_ns)
        # Whether it ended because the server disowned it. Dialling again should then work at once.
        self.forgotten = False
        self._clock, self._invitation = clock, invitation
        self._keys = keys = packets.RoomKeys(invitation.room, invitation.secret)
        self._initiator: noise.Initiator | None = noise.Initiator(
            keys.prologue, keys.shared_key(), packets.HELLO_PADDING, X25519PrivateKey.generate()
        )
        self._cookies = deque([bytes(COOKIE_BYTES)], maxlen=COOKIES_KEPT)
        self._listened_at = self._hello_at = self._challenged_at = clock()
        self._hellos = self._first_trip_ns = 0
        self._notice_key = b""
        self._recent: deque[bytes] = deque(maxlen=PACKETS_KEPT)

    def poll(self) -> None:
        now = self._listened_at = self._clock()
        for data, _ in self._network.receive():
            if self.is_finished or not 0 < len(data) <= DATAGRAM_BYTES_MAX:
                continue
            if self._initiator is not None:
                self._hear_handshake(self._initiator, data, now)
            elif data[0] >= packets.SEALED:
                # A server with several addresses may answer from another. It has not moved.
                self.hear(data, self.address, now)
            elif data[:1] == packets.NOTICE:
                self._hear_notice(data)

    def flush(self) -> None:
        now = self._clock()
        if self._initiator is None:
            self.tend(now, self._listened_at)
        elif self.ended:
            self.is_finished = True
        elif now >= self._hello_at:
            self._say_hello(self._initiator, now)

    def _transmit(self, datagram: bytes) -> None:
        self._recent.append(datagram)
        try:
            super()._transmit(datagram)
        except NetworkError as error:
            self.finish(str(error))

    def _say_hello(self, initiator: noise.Initiator, now: int) -> None:
        # Tries are counted, not time, so that a client that was busy loading does not give up.
        if self._hellos * HELLO_EVERY_NS >= self._timeout_ns:
            host, port = self.address
            self.finish(
                f"No answer from {host}, UDP port {port}. Check that the server is running, that "
                "the port is open to you, and that the invitation is from this run of the server."
            )
            return
        self._hellos += 1
        self._hello_at = now + HELLO_EVERY_NS
        fields = packets.HELLO, self._invitation.room, initiator.message, self._cookies[-1]
        self._transmit(self._keys.signed(packets.HELLO_FIELDS.pack(*fields)))

    def _hear_handshake(self, initiator: noise.Initiator, data: bytes, now: int) -> None:
        if data[:1] == packets.CHALLENGE and self._keys.has_signed(data, initiator.message):
            cookie = data[1:-MAC_BYTES]
            if len(cookie) == COOKIE_BYTES and cookie not in self._cookies:
                if len(self._cookies) == 1:
                    self._first_trip_ns = now - self._challenged_at
                    self._hello_at = self._challenged_at = now
                self._cookies.append(cookie)
        elif data[:1] == packets.WELCOME and (answer := initiator.finish(data[1:])):
            keys, static, payload = answer
            # Anyone with the invitation can get this far, but only the server has that key.
            if fingerprint(static) == self._invitation.fingerprint:
                link_id, self._notice_key = payload[:LINK_ID_BYTES], payload[LINK_ID_BYTES:][:32]
                # A lost hello makes either of the two trips look longer.
                trip_ns = min(self._first_trip_ns, now - self._challenged_at)
                self.begin(packets.Seal(keys, link_id, b""), trip_ns, now)
                self._initiator = None
                self.is_open = not self.ended

    def _hear_notice(self, data: bytes) -> None:
        for packet in self._recent:
            if packet[:2] == data[1:3] and compare_digest(
                packets.notice(self._notice_key, packet), data
            ):
                self.forgotten = not self.ended
                self.finish(FORGOTTEN)


def dial(
    network: Network, clock: Clock, invitation: Invitation, timeout_ns: int = TIMEOUT_NS
) -> Dialled:
    """Begin a link, which reads everything that comes to `network`. Poll and flush it often."""
    return Dialled(network, clock, invitation, timeout_ns)
