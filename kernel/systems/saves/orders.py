"""A game's requests, which leave as events, and the host's news, which enters as an order."""

import re
from collections.abc import Sequence

from tickwork.kernel.component import State
from tickwork.kernel.declared import Event, Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World
from tickwork.messages import orders

QUICK_SLOT = "quick"
SAVE_ASKED, LOAD_ASKED = "tw:save_asked", "tw:load_asked"
_SLOT = re.compile(r"[\w-]{1,64}")


class SaveSlots(State):
    """The slots that hold a save. A game that declares this is also told of saves and loads."""

    _SEALED = "the host keeps it up to date"

    names: list[str] = []


class Saved(Event):
    """The world was saved in that slot, which is empty for a file."""

    NAME = "tw:saved"
    slot: str


class Loaded(Event):
    """The world was loaded from that slot, which is empty for a file."""

    NAME = "tw:loaded"
    slot: str


class SaveFailed(Event):
    """A save could not be written. The game goes on."""

    NAME = "tw:save_failed"
    slot: str


class LoadFailed(Event):
    """`reason` is "missing" or "unreadable"."""

    NAME = "tw:load_failed"
    slot: str
    reason: str


class SaveNews(Order):
    """`event` is the name of one of those above, or with `slots` empty."""

    NAME = "tw:save_news"
    event: str = ""
    slot: str = ""
    reason: str = ""
    slots: list[str] | None = None


def is_slot(name: str) -> bool:
    """A plain word is a slot. Anything with a dot or a slash is a file."""
    return _SLOT.fullmatch(name) is not None


def slot_named(name: object) -> str:
    """In lower case, as some disks do not tell cases apart."""
    if not (isinstance(name, str) and is_slot(name) and is_slot(name.lower())):
        raise WorldError(
            f"a slot's name is text of 1 to 64 letters, digits, - and _, not {repr(name)[:80]}"
        )
    return name.lower()


def news_among(given: Sequence[orders.Order]) -> list[orders.Event]:
    """As events, for a script, which runs before the tick that these orders are for."""
    calls = [each for each in given if type(each) is orders.Call and each.name == SaveNews.NAME]
    return [orders.Event(call.name, call.fields, 0, 0) for call in calls if call.by == "host"]


def take_news(world: World, order: SaveNews) -> None:
    if order.slots is not None:
        world[SaveSlots].names = list(order.slots)
    if order.event:
        world.emit(order.event, slot=order.slot, **{"reason": order.reason} if order.reason else {})


HANDLERS = (take_news,)
