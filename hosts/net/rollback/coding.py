"""A stream of ticks' orders, each packed against those before it. Nothing is rounded."""

from collections import defaultdict
from collections.abc import Sequence
from math import copysign
from typing import Any

import msgspec

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.net.messages import PLAYERS
from tickwork.hosts.net.packing import STEPS
from tickwork.hosts.net.rollback.bits import NUMBER_MAX, Channel, Coasting, Reader, Towed, Writer
from tickwork.hosts.saves.save import MALFORMED
from tickwork.hosts.ticking.inbox import HOST
from tickwork.kernel.plain import pack
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import (
    AnyOrder,
    MovePointer,
    MoveTouch,
    Order,
    SetControl,
    decode_ref,
)

ORDERS_MAX = 16_384
# A slot is what an order is about: these two, and then each player's controls, pointer and touches.
_END, _IN_FULL, _FIRST = range(3)
_POINTER, _TOUCH = "tw:pointer", "tw:touch"
_decode = msgspec.msgpack.Decoder(list[AnyOrder], ext_hook=decode_ref).decode


class Coder:
    """Each end has one, and gives it the same ticks in the same order."""

    def __init__(self, game: Game) -> None:
        names = (*game.controls, _POINTER, _TOUCH)
        self._subjects = [(player, name) for player in range(game.players) for name in names]
        self._slots = {subject: slot for slot, subject in enumerate(self._subjects, _FIRST)}
        self._slot_bits = (len(self._subjects) + _FIRST - 1).bit_length()
        self._axes = {name for name, kind in game.controls.items() if kind == "axis"}
        # What came after each slot the last time, which costs one bit if it does so again.
        self._after: dict[int, int] = {}
        self._channels: dict[int, list[Channel]] = defaultdict(list)

    def pack(self, orders: Sequence[Order]) -> bytes:
        if not orders:
            return b""
        writer, last, in_full = Writer(), _END, []
        for order in orders:
            slot, numbers = self._shortened(order)
            self._write_slot(writer, last, slot)
            if slot == _IN_FULL:
                in_full.append(order)
            for channel, number in zip(self._channels_of(slot), numbers, strict=True):
                channel.write(writer, number)
            last = slot
        self._write_slot(writer, last, _END)
        return writer.finish() + (pack(in_full) if in_full else b"")

    def unpack(self, data: bytes) -> list[Order]:
        if not data:
            return []
        reader, slot, found = Reader(data), _END, list[Order | None]()
        while (slot := self._read_slot(reader, slot)) != _END:
            if len(found) == ORDERS_MAX:
                raise ProtocolError(f"a tick has more than {ORDERS_MAX} orders")
            numbers = [channel.read(reader) for channel in self._channels_of(slot)]
            found.append(None if slot == _IN_FULL else self._lengthened(slot, numbers))
        in_full = _read_in_full(reader.rest())
        if len(in_full) != found.count(None):
            raise ProtocolError("a tick does not have the orders that it lists")
        rest = iter(in_full)
        return [order or next(rest) for order in found]

    def _write_slot(self, writer: Writer, last: int, slot: int) -> None:
        is_news = slot != self._after.get(last)
        writer.fixed(is_news, 1)
        if is_news:
            writer.fixed(slot, self._slot_bits)
            self._after[last] = slot

    def _read_slot(self, reader: Reader, last: int) -> int:
        if reader.fixed(1):
            self._after[last] = reader.fixed(self._slot_bits)
        if not 0 <= self._after.get(last, -1) < len(self._subjects) + _FIRST:
            raise ProtocolError("a tick has an order for a control that the game lacks")
        return self._after[last]

    def _channels_of(self, slot: int) -> list[Channel]:
        channels = self._channels[slot]
        if slot >= _FIRST and not channels:
            if self._subjects[slot - _FIRST][1] in (_POINTER, _TOUCH):
                across, down = Coasting(), Coasting()
                channels += [across, down, Towed(across), Towed(down)]
            channels.append(Channel())
        return channels

    def _shortened(self, order: Any) -> tuple[int, list[int]]:
        """A place in the world goes as its offset from the screen's, which follows the camera."""
        kind, slot, numbers = type(order), None, None
        if kind is SetControl and order.name not in (_POINTER, _TOUCH):
            slot = self._slots.get((order.player, order.name))
            numbers = _whole([order.value], STEPS if order.name in self._axes else 1)
        elif kind in (MovePointer, MoveTouch) and 0 <= order.pane < 16:
            is_touch = kind is MoveTouch
            slot = self._slots.get((order.player, _TOUCH if is_touch else _POINTER))
            mark = order.id * 2 + order.ended if is_touch else 2 * order.exact + (not order.inside)
            places = _whole([*(order.screen or (order.x, order.y)), order.x, order.y], STEPS)
            if places and abs(mark) < NUMBER_MAX >> 6:
                across, down, x, y = places
                flags = (mark * 16 + order.pane) * 2 + (order.screen is None)
                numbers = [across, down, x - across, y - down, flags]
        return (slot, numbers) if slot and numbers and order.by == PLAYERS else (_IN_FULL, [])

    def _lengthened(self, slot: int, numbers: list[int]) -> Order:
        player, name = self._subjects[slot - _FIRST]
        if name not in (_POINTER, _TOUCH):
            value = numbers[0] / (STEPS if name in self._axes else 1)
            return SetControl(player, name, value, by=PLAYERS)
        across, down, right, below, flags = numbers
        x, y = (across + right) / STEPS, (down + below) / STEPS
        screen = None if flags & 1 else (across / STEPS, down / STEPS)
        mark, pane = divmod(flags >> 1, 16)
        if name == _TOUCH:
            return MoveTouch(player, mark >> 1, x, y, screen, pane, bool(mark & 1), by=PLAYERS)
        return MovePointer(player, x, y, screen, not mark & 1, pane, bool(mark & 2), by=PLAYERS)


def _whole(values: list[float], steps: int) -> list[int] | None:
    """In steps, if they come back exactly: the hash tells -0.0 from 0.0, and 1 from 1.0."""
    scaled = [value * steps for value in values]
    for value in scaled:
        if type(value) is not float or not (value.is_integer() and abs(value) < NUMBER_MAX / 2):
            return None
        if not value and copysign(1, value) < 0:
            return None
    return list(map(int, scaled))


def _read_in_full(data: bytes) -> Sequence[Order]:
    try:
        orders: Sequence[Order] = _decode(data) if data else []
    except MALFORMED as error:
        raise ProtocolError(f"a tick's orders cannot be read: {error}") from None
    for order in orders:
        if order.by != HOST:  # nothing from outside may pass for a script's
            order.by = PLAYERS
    return orders
