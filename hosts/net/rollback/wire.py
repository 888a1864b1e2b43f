"""Rollback mode's messages. docs/net-protocol.md describes them."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tickwork.hosts.saves.save import MALFORMED, Count
from tickwork.messages.errors import ProtocolError

# Hashes are compared, and snapshots kept, on every tick that is a multiple of this.
CHECK_TICKS = 4
CHECK_BYTES = 4
# How often one member's world is set right before it is given up.
RECOVERIES_MAX = 3
WORLD_BYTES_MAX = 256 * 2**20
TEXT_LENGTH_MAX = 400

# The first byte of a tick's block: whether the coder starts afresh, and whether a check follows.
AFRESH, CHECKED = 1, 2


class _Message(Struct, array_like=True, forbid_unknown_fields=True):
    pass


class Ticks(_Message, tag=0):
    """The blocks of the ticks up to `last`, and the member's last batch that any tick has had."""

    last: Count
    taken_batch: Count
    blocks: bytes


class Start(_Message, tag=1):
    """A world to go on from, and the ticks since."""

    save: bytes
    ticks: Ticks


class End(_Message, tag=2):
    ticks: Ticks
    check: bytes


class Evidence(_Message, tag=3):
    """The server's world on the first tick that differs, which is also one to go on from."""

    save: bytes


class Missing(_Message, tag=4):
    """Some ticks after this one were lost, with all their copies."""

    after: Count


class Differed(_Message, tag=5):
    """The client's checks of the ticks up to `tick`, since the last that was agreed."""

    tick: Count
    checks: Annotated[list[bytes], Meta(min_length=1, max_length=CHECK_TICKS)]


class Reported(_Message, tag=6):
    """What the client found, for the server's log."""

    text: Annotated[str, Meta(max_length=TEXT_LENGTH_MAX)]


encode = msgspec.msgpack.Encoder().encode
_down = msgspec.msgpack.Decoder(Ticks | Start | End | Evidence)
_up = msgspec.msgpack.Decoder(Missing | Differed | Reported)


def from_server(data: bytes) -> Ticks | Start | End | Evidence:
    message: Ticks | Start | End | Evidence = _decoded(_down, data)
    return message


def from_client(data: bytes) -> Missing | Differed | Reported:
    message: Missing | Differed | Reported = _decoded(_up, data)
    return message


def _decoded(decoder: "msgspec.msgpack.Decoder[Any]", data: bytes) -> Any:
    try:
        return decoder.decode(data)
    except MALFORMED as error:
        raise ProtocolError(f"a rollback message cannot be read: {error}") from None


def check_of(state_hash: str) -> bytes:
    return bytes.fromhex(state_hash)[:CHECK_BYTES]


def block_of(orders: bytes, check: bytes, afresh: bool) -> bytes:
    """A varint of the orders' length and the two flags, and then the check and the orders."""
    head, number = bytearray(), len(orders) << 2 | CHECKED * bool(check) | AFRESH * afresh
    while number >> 7:
        head.append(number & 127 | 128)
        number >>= 7
    return bytes([*head, number]) + check + orders


def split_blocks(data: bytes, count_max: int) -> list[tuple[bytes, bytes, bool]]:
    """What `block_of` was given for each."""
    blocks: list[tuple[bytes, bytes, bool]] = []
    at = 0
    while at < len(data):
        head = data[at : at + 4]
        size = next((place + 1 for place, byte in enumerate(head) if byte < 128), 0)
        number = sum((byte & 127) << 7 * place for place, byte in enumerate(head[:size]))
        orders_at = at + size + CHECK_BYTES * bool(number & CHECKED)
        check, at = data[at + size : orders_at], orders_at + (number >> 2)
        if not size or at > len(data) or len(blocks) == count_max:
            raise ProtocolError("a message of ticks is cut short, or has too many")
        blocks.append((data[orders_at:at], check, bool(number & AFRESH)))
    return blocks
