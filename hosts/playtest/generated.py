"""Input for any game, made from a seed and the tick: controls, pointer, text, menus and bars."""

from collections.abc import Sequence
from random import Random
from typing import Any

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.authoring.screen import Viewer
from tickwork.hosts.menus import choosing
from tickwork.hosts.ticking.piloting import Scripted, device_orders
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.systems.controls import is_typing
from tickwork.kernel.world import World
from tickwork.messages import menus
from tickwork.messages.menus import AnyWidget, Edits, Menu, Value
from tickwork.messages.orders import Order, SetControl

SOURCE = "input"
# For each tick. A control is held for about a fifth of a second. Menus and bars cost a drawing.
_CONTROL_CHANCE, _POINTER_CHANCE, _TEXT_CHANCE, _MENU_CHANCE = 0.08, 0.1, 0.2, 0.04
_BAR_CHANCE = 0.06
_LEVELS = {"button": (0.0, 1.0), "axis": (-1.0, -1.0, -0.5, 0.0, 0.5, 1.0, 1.0)}
_TEXTS = ("a", "Zed", "7", " ", "é", "名", "\b", "\n", "\n", "\x1b")


def generated_input(session: Session, seed: int, only: int | None = None) -> list[Order]:
    """The next tick's orders for every local player, or for one.

    It remembers nothing: the same seed and world give the same orders.
    """
    game, world = session.simulation.game, session.simulation.world
    scripted = session.scripted_menus(only or 0)
    orders: list[Order] = []
    for player in range(game.local_players) if only is None else [only]:
        random = Random(f"{seed} {world.tick} {player}")
        for name, kind in game.controls.items():
            if random.random() < _CONTROL_CHANCE:
                orders.append(SetControl(player, name, random.choice(_LEVELS[kind])))
        if devices := _devices(game, world, player, random):
            orders += device_orders(world, player, devices)
        if random.random() < _MENU_CHANCE:
            with games_code(), game.default_settings():
                orders += _from_menus(game, world, player, random, scripted)
        if game.catalog and random.random() < _BAR_CHANCE:
            with games_code(), game.default_settings():
                orders += _from_bars(session, player, random)
    for order in orders:
        order.by = SOURCE
    return orders


def _devices(game: Game, world: World, player: int, random: Random) -> dict[str, Any]:
    devices: dict[str, Any] = {}
    if game.has_pointer and random.random() < _POINTER_CHANCE:
        devices["pointer"] = [random.randrange(side) for side in game.size]
        if random.random() < _POINTER_CHANCE:
            devices["wheel"] = (0, random.choice((-1, 1)))
    if random.random() < _TEXT_CHANCE and is_typing(world, player):
        devices["text"] = random.choice(_TEXTS)
    return devices


def _from_menus(
    game: Game, world: World, player: int, random: Random, scripted: Scripted
) -> Sequence[Order]:
    """An item that acts on the run, as Quit and Load do, gives only its orders."""

    def declare(edits: Edits) -> list[Menu]:
        return game.screen(world, player, edits=edits).menus + scripted(edits)

    items = choosing.enabled_items(declare(Edits(whole_lists=True)), player)
    buttons = [item for item in items if isinstance(item, menus.Button)]
    valued = [item for item in items if _can_be_set(item, items)]
    if not (count := len(buttons) + len(valued)):
        return []
    if (index := random.randrange(count)) < len(buttons):
        return choosing.choose(declare, index, None, player).orders
    item = valued[index - len(buttons)]
    return choosing.choose(declare, item.label, _value_for(item, random), player).orders


def _from_bars(session: Session, player: int, random: Random) -> Sequence[Order]:
    from tickwork.hosts.kit.chancing import press_any  # only a game with rules pays

    simulation, viewer = session.simulation, Viewer()
    screen = simulation.game.screen(simulation.world, player, viewer=viewer)
    screen.around(session.lockstep.drawing(False, None, None, player).shapes)  # Lua's widgets
    return press_any(viewer.console, screen, random) if viewer.console else []


def _can_be_set(item: AnyWidget, items: list[AnyWidget]) -> bool:
    """A label finds the first item that has it."""
    is_first = next(each for each in items if each.label == item.label) is item
    is_empty = isinstance(item, menus.Listing) and not item.items
    return isinstance(item, menus.Valued) and is_first and not is_empty


def _value_for(item: AnyWidget, random: Random) -> Value | None:
    match item:
        case menus.Slider():
            return min(random.uniform(item.low, item.high), item.high)
        case menus.Field():
            return "".join(random.choices(_TEXTS[:6], k=random.randrange(4)))[: item.length_max]
        case menus.Choice(options=names) | menus.Listing(items=names):
            return random.choice(names)
    return None
