"""A recording's records, and their framing. docs/formats.md has the layout."""

import struct
from collections.abc import Mapping, Sequence
from zlib import crc32

import msgspec
from msgspec import Struct

from tickwork.hosts.saves.container import MAGICS
from tickwork.messages.orders import (
    AnyOrder,
    Order,
    RecordedOrder,
    SetControl,
    decode_ref,
    encode_ref,
)

MAGIC = MAGICS["recording"]
VERSION = 1
# Magic, format version, simulation version, whether it is full, and a checksum of those.
HEADER = struct.Struct("<8sHH?")
CHECKSUM = struct.Struct("<I")
HASH_BYTES = 8
# Enough of a file's end to hold its last checksum, and so to tell whether it was rewritten.
TAIL_BYTES = 16

TAGS = range(1, 10)
BLOB, SEGMENT, FILES, KEYFRAME, TICK, UNHASHED_TICK, FAULT, NOTE, END = TAGS
# Set in the tag of a record whose length takes four bytes and a checksum of its own.
LONG = 0x80
LONG_HEAD = struct.Struct("<BI")

# The source, player and name of a control.
Control = tuple[str, int, str]
# Controls are most of a recording, so one takes two bytes: its number, and its level in 64ths.
CONTROLS_MAX = _IN_FULL = 255
_SHORT, _STEPS = struct.Struct("<Bb"), 64
_LEVELS = {step / _STEPS: step for step in range(-_STEPS, _STEPS + 1)}


class Segment(Struct):
    """A stretch with one content, from the keyframe that follows this record."""

    # "start", "load", "reload", "restart" or "resume". Only people read it.
    reason: str
    # The file that the game starts from, and each file's path and hash.
    entry: str
    files: dict[str, str]
    # The lockstep services that took part.
    services: list[str]
    # Those that have a short form, by number.
    controls: list[Control]


class Fault(Struct):
    """The sources' orders for a tick that failed."""

    orders: list[AnyOrder]
    cause: str
    # If so, it was a draw function or the autopilot that failed, after the last tick.
    between_ticks: bool = False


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
_unpack_orders = msgspec.msgpack.Decoder(list[RecordedOrder], ext_hook=decode_ref).decode


def pack_orders(orders: Sequence[Order], numbers: Mapping[Control, int]) -> bytes:
    """In the short form for as long as they have one, and the rest in full."""
    packed = b""
    for index, order in enumerate(orders):
        if type(order) is SetControl and order.value in _LEVELS:
            number = numbers.get((order.by, order.player, order.name))
            if number is not None:
                packed += _SHORT.pack(number, _LEVELS[order.value])
                continue
        return packed + bytes([_IN_FULL]) + pack(orders[index:])
    return packed


def unpack_orders(data: memoryview, controls: list[Control]) -> list[Order]:
    orders: list[Order] = []
    for at in range(0, len(data), _SHORT.size):
        if data[at] == _IN_FULL:
            return [*orders, *_unpack_orders(data[at + 1 :])]
        number, level = _SHORT.unpack_from(data, at)
        by, player, name = controls[number]
        orders.append(SetControl(player, name, level / _STEPS, by=by))
    return orders
