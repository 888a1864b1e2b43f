"""A recording's records, and their framing. docs/formats.md has the layout."""

import struct
from collections.abc import Sequence
from typing import Any, Literal
from zlib import crc32

import msgspec
from msgspec import Struct

from tickwork.messages.orders import AnyOrder, Order, SetControl, decode_ref, encode_ref

MAGIC = b"\x89TWREC\r\n"
VERSION = 1
# Magic, format version, simulation version, whether it is full, and a checksum of those.
HEADER = struct.Struct("<8sHH?")
CHECKSUM = struct.Struct("<I")
HASH_BYTES = 8
# Enough of a file's end to hold its last checksum, and so to tell whether it was rewritten.
TAIL_BYTES = 16

BLOB, SEGMENT, FILES, KEYFRAME, TICK, UNHASHED_TICK, FAULT, NOTE, END = range(1, 10)
# Set in the tag of a record whose length takes four bytes and a checksum of its own.
LONG = 0x80
LONG_HEAD = struct.Struct("<BI")


class Segment(Struct):
    """A stretch with one content, from the keyframe that follows this record."""

    reason: Literal["start", "load", "reload", "restart", "resume"]
    # The file that the game starts from, and each file's path and hash.
    entry: str
    files: dict[str, str]
    # The lockstep services that took part.
    services: list[str]
    # What the short form of `SetControl` counts in.
    words: list[str]


class Fault(Struct):
    """The sources' orders for a tick that failed."""

    orders: list[AnyOrder]
    cause: str


def frame(tag: int, payload: bytes) -> bytes:
    if len(payload) < 256:
        record = bytes((tag, len(payload))) + payload
        return record + CHECKSUM.pack(crc32(record))
    head = LONG_HEAD.pack(tag | LONG, len(payload))
    head += CHECKSUM.pack(crc32(head))
    return b"".join((head, payload, CHECKSUM.pack(crc32(payload, crc32(head)))))


def header(simulation: int, full: bool) -> bytes:
    packed = HEADER.pack(MAGIC, VERSION, simulation, full)
    return packed + CHECKSUM.pack(crc32(packed))


# The last record of a recording that was closed, by which damage is told from a crash.
ENDING = frame(END, b"the end.")

pack = msgspec.msgpack.Encoder(enc_hook=encode_ref).encode
unpack_fault = msgspec.msgpack.Decoder(Fault, ext_hook=decode_ref).decode
_unpack_orders = msgspec.msgpack.Decoder(
    list[AnyOrder | tuple[int, int, int, float]], ext_hook=decode_ref
).decode


def pack_orders(orders: Sequence[Order], words: dict[str, int]) -> bytes:
    """Controls are most of a recording, so they go as `[by, player, name, value]` in numbers."""
    items: list[Any] = list(orders)
    for index, order in enumerate(orders):
        if type(order) is SetControl and order.by in words and order.name in words:
            value = int(order.value) if order.value in (-1, 0, 1) else order.value
            items[index] = (words[order.by], order.player, words[order.name], value)
    return pack(items) if items else b""


def unpack_orders(data: memoryview, words: list[str]) -> list[Order]:
    return [
        SetControl(item[1], words[item[2]], item[3], by=words[item[0]])
        if isinstance(item, tuple)
        else item
        for item in (_unpack_orders(data) if len(data) else ())
    ]
