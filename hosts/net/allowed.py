"""Which orders a player may give. A client keeps the others back, and a server refuses them."""

from math import isfinite

from tickwork.hosts.net.packing import places_of
from tickwork.messages.game import GameInfo
from tickwork.messages.orders import (
    Call,
    DeviceOrder,
    MoveMouse,
    MovePointer,
    MoveTouch,
    Order,
    Ref,
    SetControl,
    TurnWheel,
)
from tickwork.messages.window import COORDINATE_MAX

DEPTH_MAX = 16
# The rules check for themselves that the caster is the player's.
_RULES = ("tw:rules.use", "tw:rules.cancel", "tw:rules.release")
# Menus give these. They move everyone, so a game may forbid them.
_SCENES = ("tw:push_scene", "tw:switch_scene", "tw:pop_scene")


class Allowed:
    def __init__(self, info: GameInfo, scene_orders: bool) -> None:
        self.controls = sorted(info.controls)
        self._info = info
        engines = _RULES + _SCENES if scene_orders else _RULES
        self._calls = {n for n in info.orders if not n.startswith("tw:") or n in engines}

    def why_not(self, order: Order, player: int) -> str:
        """Nothing, if that player may give it."""
        if not isinstance(order, DeviceOrder | Call):
            return f"a player cannot give {type(order).__name__}"
        if order.player != player:
            return f"player {player} cannot give orders for player {order.player}"
        if isinstance(order, Call) and order.name not in self._calls:
            return f"a player cannot give {order.name[:80]!r}"
        return "" if self._is_sound(order) else f"{type(order).__name__} is out of range"

    def _is_sound(self, order: Order) -> bool:
        match order:
            case SetControl(_, name, value):
                kind = self._info.controls.get(name)
                return -1 <= value <= 1 if kind == "axis" else kind == "button" and value in (0, 1)
            case MovePointer() | MoveTouch():
                finger = getattr(order, "id", 0)
                is_placed = all(abs(each) <= COORDINATE_MAX for each in places_of(order))
                return is_placed and 0 <= order.pane < self._info.players and abs(finger) < 2**62
            case TurnWheel(_, x, y) | MoveMouse(_, x, y):
                return abs(x) <= COORDINATE_MAX and abs(y) <= COORDINATE_MAX
            case Call():
                return _is_plain(order.fields, DEPTH_MAX)
        return True


def _is_plain(value: object, depth: int) -> bool:
    """Whether a world, a recording and every other client can hold it."""
    match value:
        case dict():
            named = all(type(key) in (str, int) for key in value)
            return named and _is_plain(list(value.values()), depth)
        case list() | tuple():
            return depth > 0 and all(_is_plain(each, depth - 1) for each in value)
        case float():
            return isfinite(value)
        case int():
            return -(2**63) <= value < 2**63
    return value is None or isinstance(value, str | bytes | Ref)
