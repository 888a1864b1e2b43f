"""What a sealed packet holds: a run of frames, each a kind, some numbers and some bytes."""

import struct

from tickwork.hosts.net.transport.limits import BODY_BYTES_MAX

# A first byte below MESSAGE is the length of a message that follows it.
MESSAGE, PIECE, CHUNK, ACK, CLOSE, PROBE, ECHO = range(0xF0, 0xF7)

# Up to CLOSE, the last number is the length of the bytes that follow.
HEADS = {
    MESSAGE: struct.Struct("!BH"),
    PIECE: struct.Struct("!BHBBH"),  # message, index, count
    CHUNK: struct.Struct("!BIH"),  # number
    ACK: struct.Struct("!BIB"),  # first missing chunk; then a bit for each from it on
    CLOSE: struct.Struct("!BIH"),  # chunks in all; then the reason
    PROBE: struct.Struct("!BH"),  # stamp
    ECHO: struct.Struct("!BH"),  # the other end's stamp, plus the time that it was held
}

Frame = tuple[int, list[int], bytes]


def carrying(kind: int, data: bytes, *numbers: int) -> bytes:
    return HEADS[kind].pack(kind, *numbers, len(data)) + data


def stamped(kind: int, stamp: int) -> bytes:
    return HEADS[kind].pack(kind, stamp)


def whole(message: bytes) -> bytes:
    size = len(message)
    return size.to_bytes() + message if size < MESSAGE else carrying(MESSAGE, message)


def parse(body: bytes) -> list[Frame] | None:
    """Every frame, or None if any is malformed."""
    frames: list[Frame] = []
    at, end = 0, len(body)
    while at < end:
        kind = body[at]
        numbers: list[int] = []
        if kind < MESSAGE:
            kind, size, at = MESSAGE, kind, at + 1
        else:
            head = HEADS.get(kind)
            if head is None or at + head.size > end:
                return None
            _, *numbers = head.unpack_from(body, at)
            size = numbers.pop() if kind <= CLOSE else 0
            at += head.size
        frames.append((kind, numbers, body[at : at + size]))
        at += size
    return frames if at == end else None


def bodies(frames: list[bytes]) -> list[bytes]:
    """The frames in order, with as many to a packet as fit."""
    packed = [b""]
    for frame in frames:
        if len(packed[-1]) + len(frame) > BODY_BYTES_MAX:
            packed.append(frame)
        else:
            packed[-1] += frame
    return packed
