"""The kinds of datagram, and the sealing of those that carry a link's frames."""

import struct
from hmac import compare_digest

from cryptography.exceptions import InvalidTag

from tickwork.hosts.net.transport.identity import MAC_BYTES, mac
from tickwork.hosts.net.transport.noise import KEY_BYTES, TAG_BYTES, Keys, nonce

# A datagram's first byte. Any from SEALED up is the top of a packet's number.
HELLO, CHALLENGE, WELCOME, NOTICE, SEALED = b"\x01", b"\x02", b"\x03", b"\x04", 0x80

PROLOGUE = b"tickwork transport 1"
LINK_ID_BYTES = 4
COOKIE_BYTES = 8 + MAC_BYTES
# It makes a hello longer than any answer to it.
HELLO_PADDING = bytes(32)
# Kind, room, Noise's first message and cookie. A MAC of them follows.
HELLO_FIELDS = struct.Struct(f"!cH{KEY_BYTES + len(HELLO_PADDING) + TAG_BYTES}s{COOKIE_BYTES}s")
SEALED_BYTES_MIN = 2 + LINK_ID_BYTES + TAG_BYTES

NUMBER_MASK = 0x7FFF
REPLAY_WINDOW = 1024
REPLAY_MASK = (1 << REPLAY_WINDOW) - 1


class RoomKeys:
    """What both ends make of a room's secret."""

    def __init__(self, room: int, secret: bytes) -> None:
        self.prologue = PROLOGUE + room.to_bytes(2)
        self._secret = secret
        self._door_key = mac(secret, b"door", KEY_BYTES)

    def shared_key(self) -> bytes:
        return mac(self._secret, b"psk", KEY_BYTES)

    def signed(self, data: bytes, context: bytes = b"") -> bytes:
        return data + mac(self._door_key, data + context)

    def has_signed(self, datagram: bytes, context: bytes = b"") -> bool:
        return compare_digest(self.signed(datagram[:-MAC_BYTES], context), datagram)


def notice(key: bytes, packet: bytes) -> bytes:
    """Says that the link of this very packet is unknown, so it is no use for any other."""
    return NOTICE + packet[:2] + mac(key, packet[-TAG_BYTES:])


class Seal:
    """Numbers and encrypts what leaves, and lets each genuine packet in once."""

    def __init__(self, keys: Keys, sent_id: bytes, received_id: bytes) -> None:
        self._encrypt = keys.sending.encrypt
        self._decrypt = keys.receiving.decrypt
        self._sent_id = sent_id
        self._body_at = 2 + len(received_id)
        self._next = 0
        # Bit n says that packet `highest - n` has come.
        self._seen = 0
        self.highest = -1
        self.opened = 0

    def close(self, body: bytes) -> bytes:
        number = self._next
        self._next = number + 1
        header = (number & NUMBER_MASK | SEALED << 8).to_bytes(2) + self._sent_id
        return header + self._encrypt(nonce(number), body, header)

    def open(self, packet: bytes) -> bytes | None:
        at = self._body_at
        if len(packet) < at + TAG_BYTES:
            return None
        # Only the low bits are sent: the number is the first with them inside the window.
        oldest = self.highest - REPLAY_WINDOW + 1
        number = oldest + ((packet[0] << 8 | packet[1]) - oldest & NUMBER_MASK)
        behind = self.highest - number
        if number < 0 or (behind >= 0 and self._seen >> behind & 1):
            return None
        try:
            body = self._decrypt(nonce(number), packet[at:], packet[:at])
        except InvalidTag:
            return None
        if behind < 0:
            self._seen = (self._seen << -behind | 1) & REPLAY_MASK
            self.highest = number
        else:
            self._seen |= 1 << behind
        self.opened += 1
        return body
