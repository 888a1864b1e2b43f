"""In a match, the first local player stands for the seat that the server gave."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from msgspec.structs import replace

from tickwork.kernel.world import World
from tickwork.messages.controls import NOBODY, seated_bindings
from tickwork.messages.game import Binding
from tickwork.messages.menus import Grab, Menu
from tickwork.messages.orders import (
    EARS,
    SOUND_EVENT,
    Call,
    ConsumePress,
    DeviceOrder,
    Event,
    Fields,
    Order,
)

SeatOrder = DeviceOrder | ConsumePress | Call


def for_seat(order: Order, seat: int) -> Order | None:
    """A local order as the seat's, or None for one that this machine may not give."""
    if seat == NOBODY or not isinstance(order, SeatOrder) or order.player not in (0, seat):
        return None
    return cast(Order, replace(cast(Any, order), player=seat))


def own_menus(declared: Sequence[Menu], seat: int) -> list[Menu]:
    """Other players' are on their own screens, so the seat's have the whole picture."""
    return [replace(menu, player=None) for menu in declared if menu.player in (None, seat)]


def local_grab(grab: Grab, seat: int) -> Grab:
    pads = tuple((0, name) for player, name in grab.pads if player == seat)
    return replace(grab, holds=tuple(hold for hold in grab.holds if not hold.player), pads=pads)


def heard_by(events: list[Event], player: int) -> list[Event]:
    return [
        replace(event, data=_levels_for(event.data, player))
        if event.name == SOUND_EVENT and EARS in event.data
        else event
        for event in events
    ]


def _levels_for(data: Fields, player: int) -> Fields:
    data = dict(data)
    ears = data.pop(EARS)
    for ear in ears if isinstance(ears, list) else ():
        match ear:
            case [whose, gain, pan] if whose == player:
                return data | {"gain": gain, "pan": pan}
    return data


@contextmanager
def prompting(world: World, seat: int | None, chosen: Sequence[Binding] | None) -> Iterator[None]:
    """For a draw pass: the seat's bindings, and the first player's, are what this user presses."""
    if seat is None or seat == NOBODY:
        yield
        return
    own = seated_bindings(world.blueprint.bindings if chosen is None else chosen, seat)
    before = {number: world.input[number].extras for number in {0, seat}}
    try:
        for number, extras in before.items():
            bindings = tuple(replace(binding, player=number) for binding in own)
            world.input[number].extras = replace(extras, bindings=bindings)
        yield
    finally:
        for number, extras in before.items():
            world.input[number].extras = extras
