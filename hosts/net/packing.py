"""Orders in few bytes: two or three for a control, and about five for a pointer that moves on."""

import struct
from collections.abc import Sequence
from math import floor
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from tickwork.hosts.net.messages import PLAYERS
from tickwork.messages.codec import UNREADABLE
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import (
    AnyOrder,
    MovePointer,
    MoveTouch,
    Order,
    ReleaseControls,
    SetControl,
    decode_ref,
    encode_ref,
)
from tickwork.messages.window import COORDINATE_MAX

# Levels and places are in these parts of a unit.
STEPS = 64
BATCH_BYTES_MAX, BATCH_ORDERS_MAX, PACKET_BATCHES_MAX = 4096, 64, 64
# An order begins with a number whose low three bits are its form.
_REST, _HELD, _LEVEL, _POINTER, _TOUCH, _RELEASE, _IN_FULL = range(7)
# Above those, for a move: it is a click or a lift, it is outside, and what else has changed.
_MARKED, _SHIFTED, _OUTSIDE, _PANED = 1, 2, 4, 8
# A count of orders from this up has a number of its own.
_MANY = 3
_STAMP = struct.Struct("<H")

_encode = msgspec.msgpack.Encoder(enc_hook=encode_ref).encode
_decode = msgspec.msgpack.Decoder(AnyOrder, ext_hook=decode_ref).decode


def rounded(order: Order) -> Order:
    """As it has a short form. A place stays in its cell, and a level never comes to rest."""
    if isinstance(order, SetControl):
        steps = round(order.value * STEPS) or (order.value > 0) - (order.value < 0)
        return replace(order, value=steps / STEPS)
    if isinstance(order, MovePointer | MoveTouch):
        x, y, across, down = (floor(each * STEPS) / STEPS for each in places_of(order))
        return replace(order, x=x, y=y, screen=(across, down))
    return order


def places_of(move: MovePointer | MoveTouch) -> tuple[float, float, float, float]:
    return move.x, move.y, *(move.screen or (move.x, move.y))


class Packer:
    """One player's orders. Each move is written as a difference from the one before."""

    def __init__(self, controls: Sequence[str] = ()) -> None:
        self.data = bytearray()
        self._controls = controls
        # The last move's place, the way from there to its place on the screen, and its pane.
        self._place, self._shift, self._pane = (0, 0), (0, 0), 0

    def number(self, value: int) -> None:
        while value > 127:
            self.data.append(value & 127 | 128)
            value >>= 7
        self.data.append(value)

    def signed(self, value: int) -> None:
        self.number(value * 2 if value >= 0 else -value * 2 - 1)

    def order(self, order: Order) -> None:
        """One that is `rounded`. Its player is the unpacker's to say."""
        if isinstance(order, SetControl) and order.name in self._controls:
            form = _REST if not order.value else _HELD if order.value == 1 else _LEVEL
            self.number(form | self._controls.index(order.name) << 3)
            if form == _LEVEL:
                self.signed(round(order.value * STEPS))
        elif isinstance(order, MovePointer | MoveTouch):
            self._move(order)
        elif isinstance(order, ReleaseControls):
            self.number(_RELEASE)
        else:
            whole = _encode(replace(order, by=""))
            self.number(_IN_FULL | len(whole) << 3)
            self.data += whole

    def _move(self, move: MovePointer | MoveTouch) -> None:
        x, y, across, down = (round(each * STEPS) for each in places_of(move))
        shift = across - x, down - y
        flags = _SHIFTED * (shift != self._shift) | _PANED * (move.pane != self._pane)
        if isinstance(move, MoveTouch):
            self.number(_TOUCH | (flags | _MARKED * move.ended) << 3)
            self.signed(move.id)
        else:
            flags |= _MARKED * move.exact | _OUTSIDE * (not move.inside)
            self.number(_POINTER | flags << 3)
        self._pair((x, y), self._place)
        if flags & _SHIFTED:
            self._pair(shift, self._shift)
        if flags & _PANED:
            self.signed(move.pane)
        self._place, self._shift, self._pane = (x, y), shift, move.pane

    def _pair(self, new: tuple[int, int], old: tuple[int, int]) -> None:
        self.signed(new[0] - old[0])
        self.signed(new[1] - old[1])


class Unpacker:
    """Raises `ProtocolError` at anything that a `Packer` would not write."""

    def __init__(self, data: bytes, controls: Sequence[str] = ()) -> None:
        self._data, self._controls, self.at = data, controls, 0
        self._place, self._shift, self._pane = (0, 0), (0, 0), 0

    @property
    def has_more(self) -> bool:
        return self.at < len(self._data)

    def take(self, count: int) -> bytes:
        self.at += count
        if self.at > len(self._data):
            raise ProtocolError("a message is cut short")
        return self._data[self.at - count : self.at]

    def number(self) -> int:
        value = 0
        for shift in range(0, 63, 7):
            byte = self.take(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                return value
        raise ProtocolError("a number has more than 63 bits")

    def signed(self) -> int:
        value = self.number()
        return -(value + 1) // 2 if value & 1 else value // 2

    def order(self, player: int) -> Order:
        rest, form = divmod(self.number(), 8)
        if form <= _LEVEL and rest < len(self._controls):
            value = self.signed() / STEPS if form == _LEVEL else float(form == _HELD)
            return SetControl(player, self._controls[rest], value, by=PLAYERS)
        if form in (_POINTER, _TOUCH):
            return self._move(form, rest, player)
        if form == _RELEASE:
            return ReleaseControls(player, by=PLAYERS)
        if form != _IN_FULL:
            raise ProtocolError("an order has no known form")
        try:
            order: Order = _decode(self.take(rest))
        except UNREADABLE as error:
            raise ProtocolError(f"malformed order: {str(error)[:200]}") from None
        order.by = PLAYERS
        return order

    def _move(self, form: int, flags: int, player: int) -> Order:
        finger = self.signed() if form == _TOUCH else 0
        x, y = self._place = self._pair(self._place)
        if flags & _SHIFTED:
            self._shift = self._pair(self._shift)
        if flags & _PANED:
            self._pane = self.signed()
        screen = (x + self._shift[0]) / STEPS, (y + self._shift[1]) / STEPS
        place, marked = (x / STEPS, y / STEPS, screen), bool(flags & _MARKED)
        if form == _TOUCH:
            return MoveTouch(player, finger, *place, self._pane, marked, by=PLAYERS)
        return MovePointer(player, *place, not flags & _OUTSIDE, self._pane, marked, by=PLAYERS)

    def _pair(self, old: tuple[int, int]) -> tuple[int, int]:
        new = old[0] + self.signed(), old[1] + self.signed()
        if max(map(abs, new)) > 2 * COORDINATE_MAX * STEPS:
            raise ProtocolError("a place is out of range")
        return new


class Batch(NamedTuple):
    """A player's orders for one tick."""

    number: int
    tick: int
    orders: list[Order]
    size_bytes: int = 0


class Uplink(NamedTuple):
    """A client's packet: its clock, what its follower has, and consecutive batches."""

    stamp_ms: int
    acknowledged: int
    batches: Sequence[Batch]

    def pack(self, controls: Sequence[str]) -> bytes:
        """The newest batch is first, so that the server can stop at one that it has."""
        packer = Packer(controls)
        packer.data += _STAMP.pack(self.stamp_ms & 0xFFFF)
        packer.number(self.acknowledged)
        if self.batches:
            packer.number(self.batches[-1].number)
            packer.number(tick := self.batches[-1].tick)
        for batch in reversed(self.batches):
            gap, count = tick - batch.tick, len(batch.orders)
            packer.number(gap << 2 | min(count, _MANY))
            if count >= _MANY:
                packer.number(count)
            for order in batch.orders:
                packer.order(order)
            tick = batch.tick
        return bytes(packer.data)

    @classmethod
    def unpack(cls, data: bytes, controls: Sequence[str], player: int, after: int = 0) -> "Uplink":
        """With only the batches whose numbers are above `after`."""
        if len(data) > 2 * BATCH_BYTES_MAX:
            raise ProtocolError(f"a packet of orders has more than {2 * BATCH_BYTES_MAX} bytes")
        reader = Unpacker(data, controls)
        (stamp_ms,), acknowledged = _STAMP.unpack(reader.take(_STAMP.size)), reader.number()
        number, tick = (reader.number(), reader.number()) if reader.has_more else (0, 0)
        batches: list[Batch] = []
        while number > after and reader.has_more:
            began, (gap, count) = reader.at, divmod(reader.number(), 4)
            count = reader.number() if count == _MANY else count
            if count > BATCH_ORDERS_MAX or len(batches) == PACKET_BATCHES_MAX:
                raise ProtocolError("a packet has too many orders")
            orders = [reader.order(player) for _ in range(count)]
            batches.append(Batch(number, tick - gap, orders, reader.at - began))
            number, tick = number - 1, tick - gap
        return cls(stamp_ms, acknowledged, batches[::-1])
