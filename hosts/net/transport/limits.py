"""The sizes and times that bound a link."""

from dataclasses import dataclass

from tickwork.hosts.net.links import Address

MILLISECOND = 1_000_000
SECOND = 1_000_000_000

# It fits any IPv6 path, and the usual tunnels, without IP fragments.
DATAGRAM_BYTES_MAX = 1200
# What is left for frames, after the longer header and the tag.
BODY_BYTES_MAX = DATAGRAM_BYTES_MAX - 6 - 16
# Of a long message. There is room beside it for a probe and a short message.
PIECE_BYTES = 1140

TIMEOUT_NS = 10 * SECOND


@dataclass(frozen=True, slots=True)
class Limits:
    """What one end may send. Past any of these the link ends, with the reason."""

    sent_bytes_max: int
    posted_bytes_max: int
    # Of all that waits to leave, or to be read.
    queued_bytes_max: int
    # How far the posted stream may run ahead of its first missing chunk.
    chunks_ahead_max: int


FROM_CLIENT = Limits(16 << 10, 256 << 10, 1 << 20, 128)
FROM_SERVER = Limits(256 << 10, 64 << 20, 96 << 20, 1024)


def header_bytes(address: Address) -> int:
    """What IP and UDP add to each datagram."""
    return 48 if ":" in address[0] else 28
