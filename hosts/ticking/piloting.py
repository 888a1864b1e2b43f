"""From what an autopilot wants of a player's devices, to orders."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakKeyDictionary

from tickwork.hosts.ticking.coalescing import touching
from tickwork.kernel import declared
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import to_plain
from tickwork.kernel.systems.controls import is_typing
from tickwork.kernel.world import World
from tickwork.messages.menus import Edits, Menu
from tickwork.messages.orders import (
    Call,
    MoveMouse,
    MovePointer,
    MoveTouch,
    Order,
    SetControl,
    TurnWheel,
    TypeText,
)
from tickwork.messages.window import COORDINATE_MAX

if TYPE_CHECKING:
    from tickwork.hosts.authoring.game import Game

# The menus that a game's scripts declare.
Scripted = Callable[[Edits], list[Menu]]
_OTHERS = ("pointer", "wheel", "motion", "touches", "text", "orders", "menu")
_EDITING = {"\n": "enter", "\b": "backspace", "\t": "tab", "\x1b": "escape", "": ""}
# For each game, whether its Lua has one, and the content that this is known of.
_LUA_PILOTS: "WeakKeyDictionary[Game, tuple[object, bool]]" = WeakKeyDictionary()


def has_autopilot(game: "Game") -> bool:
    """Runs are planned before the script service starts, so this loads the scripts itself."""
    if game.pilot or not game.lua_scene:
        return bool(game.pilot)
    if game not in _LUA_PILOTS or _LUA_PILOTS[game][0] is not game.content:
        from tickwork.hosts.authoring.lua_clips import has_lua_autopilot

        game.content.pin_assets()
        _LUA_PILOTS[game] = game.content, has_lua_autopilot(game.content, game.info)
    return _LUA_PILOTS[game][1]


def pilot_orders(
    world: World, player: int, wanted: object, by: str, scripted: Scripted | None = None
) -> list[Order]:
    """`wanted` maps controls to values, and may have `_OTHERS` where no control has that name.

    A typed order, or a list of them, stands for a dict that has only those.
    """
    if isinstance(wanted, declared.Order | Call | list):
        wanted = {"orders": wanted}
    if not isinstance(wanted, Mapping):
        raise WorldError(f"an autopilot returns a dict of controls, or orders, not {wanted!r}")
    controls, values = world.input[player], dict(wanted)
    free = (name for name in _OTHERS if name not in world.blueprint.controls)
    devices = {name: values.pop(name) for name in free if name in values}
    typed, chosen = devices.pop("orders", None), devices.pop("menu", None)
    orders: list[Order] = []
    for name, value in {**dict.fromkeys(sorted(controls.levels), 0), **values}.items():
        controls.check(name, value := float(value))
        if value != controls.levels.get(name, 0.0):
            orders.append(SetControl(player, name, value))
    if devices or controls.extras.touches:
        orders += device_orders(world, player, devices)
    if typed is not None:
        from tickwork.hosts.menus.builder import call_for

        given = typed if isinstance(typed, list | tuple) else [typed]
        orders += [
            Call(order.name, to_plain(order.fields, world), player)
            if isinstance(order, Call)
            else call_for(world, order, player)
            for order in given
        ]
    if chosen is not None:
        orders += _menu_orders(world, player, chosen, scripted)
    for order in orders:
        order.by = by
    return orders


def _menu_orders(
    world: World, player: int, chosen: Any, scripted: Scripted | None
) -> Sequence[Order]:
    """Nothing while the item is disabled, or no menu that needs an answer is on show."""
    from tickwork.hosts.menus import choosing

    is_pair = isinstance(chosen, tuple | list) and len(chosen) == 2
    label, value = chosen if is_pair else (chosen, None)
    if not isinstance(label, str | int):
        raise WorldError(f"an autopilot's menu is a label, or (label, value), not {chosen!r:.80}")
    game = cast("Game", world.blueprint)

    def declare(edits: Edits) -> list[Menu]:
        return game.screen(world, edits=edits).menus + (scripted(edits) if scripted else [])

    try:
        effect = choosing.choose(declare, label, value, player)
    except choosing.Disabled:
        return []
    except choosing.NotOnShow:
        if all(menu.hud for menu in choosing.reachable(declare(Edits()), player)):
            return []
        raise
    if effect.action and not effect.orders:
        raise WorldError(f"an autopilot cannot choose {label!r}, which acts only on the run")
    return effect.orders


def device_orders(world: World, player: int, devices: dict[str, Any]) -> Iterator[Order]:
    controls = world.input[player]
    if devices.keys() - {"text"}:
        pointer = controls.pointer
        if "pointer" in devices:
            x, y, screen = _place(devices["pointer"], "pointer")
            move = MovePointer(player, x, y, screen, pane=player)
            if controls.extras.after(move).pointer != pointer:
                yield move
        if any(turn := _numbers(devices.get("wheel", (0, 0)), "wheel", 2)):
            yield TurnWheel(player, *turn)
        if any(motion := _numbers(devices.get("motion", (0, 0)), "motion", 2)):
            yield MoveMouse(player, *motion)
    fingers = devices.get("touches", {})
    if not (isinstance(fingers, Mapping) and all(type(finger) is int for finger in fingers)):
        raise WorldError(f"an autopilot's touches map whole numbers to places, not {fingers!r}")
    for lift in touching(world).values():
        if lift.player == player and lift.id not in fingers:
            yield lift
    for finger, place in fingers.items():
        yield MoveTouch(player, finger, *_place(place, "touch"), pane=player)
    if not isinstance(text := devices.get("text", ""), str):
        raise WorldError(f"an autopilot's text is a string, not {text!r}")
    if is_typing(world, player):
        for typed, key in re.findall(r"([^\n\b\t\x1b]*)([\n\b\t\x1b]?)", text)[:-1]:
            yield TypeText(player, typed, _EDITING[key])


def _place(given: Any, what: str) -> tuple[float, float, tuple[float, float]]:
    """(x, y) in the world, and then in the picture if it is elsewhere there."""
    numbers = _numbers(given, what, 2, 4)
    return numbers[0], numbers[1], (numbers[-2], numbers[-1])


def _numbers(given: Any, what: str, *counts: int) -> list[float]:
    try:
        numbers = [float(each) for each in given]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in counts or not all(abs(each) <= COORDINATE_MAX for each in numbers):
        raise WorldError(f"an autopilot's {what} is a pair of finite numbers, not {given!r}")
    return numbers
