"""A control's bindings on one device as people write them: a list of ways to work it."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from tickwork.messages.controls import SLOTS_MAX
from tickwork.messages.errors import ContentError
from tickwork.messages.game import Binding
from tickwork.messages.keys import KEYS, PAD_AXES, PAD_BUTTONS, PAD_STICKS, known

Device = Literal["keys", "pad"]
DEVICES: tuple[Device, ...] = ("keys", "pad")
# A player, a control and a device.
Socket = tuple[int, str, Device]
# One name, or an axis's (negative, positive) pair, where "" is nothing. "-" reverses a stick.
Way = tuple[str, ...]


def socket_of(binding: Binding) -> Socket:
    return binding.player, binding.control, "pad" if binding.pad else "keys"


def is_stick(name: str) -> bool:
    return name.removeprefix("-") in PAD_STICKS


def bindings_of_ways(socket: Socket, ways: Iterable[Way]) -> Iterator[Binding]:
    player, control, device = socket
    for way in ways:
        for name, side in zip(way, (-1.0, 1.0)[-len(way) :], strict=True):
            plain, scale = name.removeprefix("-"), -side if name.startswith("-") else side
            if name:
                key, pad = (plain, "") if device == "keys" else ("", plain)
                yield Binding(control, player, key, pad, scale)


def ways_of(bindings: Iterable[Binding], socket: Socket, is_axis: bool) -> list[Way]:
    ways: list[Way] = []
    for binding in bindings:
        if socket_of(binding) != socket:
            continue
        name = binding.key or binding.pad
        if is_stick(name) or not is_axis:
            ways.append(("-" * (binding.scale < 0) + name,))
        elif binding.scale < 0:
            ways.append((name, ""))
        elif ways and ways[-1][1:] == ("",):
            ways[-1] = (ways[-1][0], name)
        else:
            ways.append(("", name))
    return ways


def with_input(ways: list[Way], name: str, slot: int, side: int | None) -> list[Way]:
    """With `name` at `slot`, on one `side` of an axis. If they have it already, the two swap."""
    changed = [list(way) for way in ways]
    if side and is_stick(name):
        name = name if side > 0 else name[1:] if name.startswith("-") else f"-{name}"
        side = None
    blank = ["", ""] if side else [""]
    if slot >= len(changed):
        slot = len(changed)
        changed.append(blank)
    elif len(changed[slot]) != len(blank):
        changed[slot] = blank
    at = int(side == 1)
    displaced = changed[slot][at]
    changed = [[displaced if each == name else each for each in way] for way in changed]
    changed[slot][at] = name
    return [tuple(way) for way in changed if any(way)]


def read_ways(given: Any, device: Device, is_axis: bool) -> list[Way]:
    """From a name or a list. An axis's list is one pair, or has a pair or a stick for each way."""
    items = given if isinstance(given, list) else [given] * (given != "")
    ways = [
        tuple(_name(name, device) for name in (item if isinstance(item, list) else [item]))
        for item in items
    ]
    if is_axis and [*map(len, ways)] == [1, 1] and not any(is_stick(way[0]) for way in ways):
        ways = [ways[0] + ways[1]]
    for way in ways:
        whole_axis = len(way) == 1 and way[0].removeprefix("-") in PAD_AXES
        if is_axis and not (len(way) == 2 or whole_axis):
            stick = ", or a stick" * (device == "pad")
            raise ContentError(f"an axis takes [negative, positive] pairs{stick}, not {given!r}")
        if not is_axis and len(way) != 1:
            raise ContentError(f"a button takes a name or a list of names, not {given!r}")
    if len(ways) > SLOTS_MAX:
        raise ContentError(f"it has {len(ways)} alternatives, and the limit is {SLOTS_MAX}")
    return [way for way in ways if any(way)]


def written(ways: list[Way]) -> Any:
    """The shortest form that `read_ways` reads as these."""
    items = [way[0] if len(way) == 1 else list(way) for way in ways]
    return items[0] if len(items) == 1 else items


def _name(given: Any, device: Device) -> str:
    if type(given) not in (str, int):
        raise ContentError(f"{given!r} is not a name. Put names in quotes.")
    text = str(given).strip()
    if not text:
        return ""
    plain = text[0] + text[1:].replace("-", "_")
    if device == "keys":
        return known(plain, KEYS, "key")
    return known(plain, PAD_AXES | PAD_BUTTONS | {f"-{n}" for n in PAD_STICKS}, "gamepad input")
