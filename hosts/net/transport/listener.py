"""The server's end: one socket, any number of rooms."""

import secrets
from dataclasses import dataclass
from hmac import compare_digest

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from tickwork.hosts.net.links import Address, Clock, Link, Network
from tickwork.hosts.net.transport import noise, packets
from tickwork.hosts.net.transport.connection import Connection
from tickwork.hosts.net.transport.identity import MAC_BYTES, Identity, fingerprint, mac
from tickwork.hosts.net.transport.invitation import Invitation, InvitationError
from tickwork.hosts.net.transport.limits import (
    DATAGRAM_BYTES_MAX,
    FROM_CLIENT,
    FROM_SERVER,
    SECOND,
    TIMEOUT_NS,
)
from tickwork.hosts.net.transport.packets import LINK_ID_BYTES, SEALED, SEALED_BYTES_MIN, RoomKeys

LINKS_MAX = 1024
# Of those begun in a cookie's lifetime. One room cannot use up the others' share.
HANDSHAKES_MAX, ROOM_HANDSHAKES_MAX = 2048, 256
COOKIE_LASTS_NS = 10 * SECOND


@dataclass(slots=True)
class _Handshake:
    """Kept until its cookie has expired, so that the same hello cannot open a second link."""

    room: int
    link_id: bytes
    welcome: bytes
    begun_at: int


class Listener:
    def __init__(
        self, network: Network, clock: Clock, identity: Identity, timeout_ns: int = TIMEOUT_NS
    ) -> None:
        self._network, self._clock, self._identity = network, clock, identity
        self._timeout_ns = timeout_ns
        self._static = X25519PrivateKey.from_private_bytes(identity.private_key())
        # New with each start, so that no hello from before it is good.
        self._cookie_key = secrets.token_bytes(32)
        self._started_at = self._listened_at = clock()
        self._handshakes: dict[bytes, _Handshake] = {}
        # Welcomed, but yet to show that they have the keys.
        self._unproven: dict[bytes, tuple[int, Connection]] = {}
        self._links: dict[bytes, Connection] = {}

    def __len__(self) -> int:
        """How many links it keeps anything for, with those that are opening or closing."""
        return len(self._links) + len(self._unproven)

    def invite(self, room: int, address: Address) -> Invitation:
        """`address` is this server's as the players reach it."""
        if not 0 <= room < 1 << 16:
            raise InvitationError(f"A room's number is from 0 to 65535, not {room}.")
        known_by = fingerprint(noise.public_bytes(self._static))
        return Invitation(*address, room, known_by, self._identity.room_secret(room))

    def poll(self) -> list[tuple[int, Link]]:
        """Read the socket. Returns the links that have just opened, with their rooms."""
        now = self._listened_at = self._clock()
        if self._handshakes:
            self._expire(now)
        opened: list[tuple[int, Link]] = []
        for data, source in self._network.receive():
            if not SEALED_BYTES_MIN <= len(data) <= DATAGRAM_BYTES_MAX:
                continue
            if data[0] < SEALED:
                self._hear_hello(data, source, now)
                continue
            link_id = data[2 : 2 + LINK_ID_BYTES]
            if (link := self._links.get(link_id)) is not None:
                link.hear(data, source, now)
            elif link_id not in self._unproven:
                self._network.send(packets.notice(self._identity.notice_key(link_id), data), source)
            elif self._unproven[link_id][1].hear(data, source, now):
                room, link = self._unproven.pop(link_id)
                link.is_open = not link.ended
                self._links[link_id] = link
                opened.append((room, link))
        return opened

    def flush(self) -> None:
        now, listened_at = self._clock(), self._listened_at
        finished = []
        for link_id, link in self._links.items():
            link.tend(now, listened_at)
            if link.is_finished:
                finished.append(link_id)
        for link_id in finished:
            del self._links[link_id]

    def close(self, reason: str) -> None:
        """Close every link. To be sure that they hear, poll and flush on until it has none."""
        for link in self._links.values():
            link.close(reason)
        self.flush()

    def _hear_hello(self, data: bytes, source: Address, now: int) -> None:
        if data[:1] != packets.HELLO or len(data) != packets.HELLO_FIELDS.size + MAC_BYTES:
            return
        _, room, message, cookie = packets.HELLO_FIELDS.unpack_from(data)
        keys = RoomKeys(room, self._identity.room_secret(room))
        if not keys.has_signed(data):
            return
        age = now - self._started_at
        issued = int.from_bytes(cookie[:8])
        is_genuine = compare_digest(cookie, self._cookie(issued, message, source))
        if not is_genuine or age - issued > COOKIE_LASTS_NS:
            if message not in self._handshakes:
                challenge = packets.CHALLENGE + self._cookie(age, message, source)
                self._network.send(keys.signed(challenge, message), source)
            return
        if message not in self._handshakes and self._has_place(room):
            self._welcome(room, keys, message, source, age - issued, now)
        handshake = self._handshakes.get(message)
        if handshake is not None and handshake.link_id in self._unproven:
            self._network.send(handshake.welcome, source)

    def _cookie(self, issued: int, message: bytes, source: Address) -> bytes:
        stamp = issued.to_bytes(8)
        return stamp + mac(self._cookie_key, stamp + message + repr(source).encode())

    def _has_place(self, room: int) -> bool:
        begun = self._handshakes.values()
        if len(self) >= LINKS_MAX or len(begun) >= HANDSHAKES_MAX:
            return False
        return sum(handshake.room == room for handshake in begun) < ROOM_HANDSHAKES_MAX

    def _welcome(
        self, room: int, keys: RoomKeys, message: bytes, source: Address, trip_ns: int, now: int
    ) -> None:
        link_id = secrets.token_bytes(LINK_ID_BYTES)
        if link_id in self._links or link_id in self._unproven:
            return  # the hello will come again
        payload = link_id + self._identity.notice_key(link_id)
        ephemeral = X25519PrivateKey.generate()
        answer = noise.respond(
            keys.prologue, keys.shared_key(), message, payload, self._static, ephemeral
        )
        if answer is None:
            return
        link = Connection(self._network, source, FROM_SERVER, FROM_CLIENT, self._timeout_ns)
        link.begin(packets.Seal(answer[0], b"", link_id), trip_ns, now)
        self._unproven[link_id] = room, link
        self._handshakes[message] = _Handshake(room, link_id, packets.WELCOME + answer[1], now)

    def _expire(self, now: int) -> None:
        while self._handshakes:
            message, oldest = next(iter(self._handshakes.items()))
            if now - oldest.begun_at <= COOKIE_LASTS_NS:
                break
            del self._handshakes[message]
            self._unproven.pop(oldest.link_id, None)
