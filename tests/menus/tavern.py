"""A game with every kind of menu."""

import os
from enum import Enum

import tickwork as tw

SIZE = tuple(map(int, os.environ.get("TAVERN_SIZE", "640x360").split("x")))
STOCK = [f"Tankard no. {number}" for number in range(5000)]

game = tw.Game("tavern", size=SIZE, players=2, background="#3b6e4f")
game.button("pause", keys="escape", pad="start")
game.button("jump", keys=["space", "right_shift"], pad="a")
game.axis("move", keys=[("a", "d"), ("j", "l")], pad="left_x")


class Level(Enum):
    EASY = 1
    NORMAL = 2
    VERY_HARD = 3


class Inn(tw.State):
    showing: str = os.environ.get("TAVERN_SHOWS", "")
    speed: int = 3
    level: Level = Level.NORMAL
    hints: bool = True
    name: str = ""
    gold: int = 2
    jumps: int = 0
    log: list[str] = []


class Show(tw.Order):
    what: str


class Take(tw.Order):
    what: str
    closes: bool = False


class SetSpeed(tw.Order):
    speed: int


class SetLevel(tw.Order):
    level: Level


class SetHints(tw.Order):
    on: bool


class Rename(tw.Order):
    name: str


@game.order
def show(order: Show, inn: Inn) -> None:
    inn.showing = order.what


@game.order
def take(order: Take, inn: Inn, player: int) -> None:
    if not inn.gold:
        raise tw.Refusal("You have no gold left.")
    inn.gold -= 1
    inn.log.append(f"{player} {order.what}")
    inn.showing = "" if order.closes else inn.showing


@game.order
def set_speed(order: SetSpeed, inn: Inn) -> None:
    if order.speed > 8:
        raise tw.Refusal("That is too fast.")
    inn.speed = order.speed


@game.order
def set_level(order: SetLevel, inn: Inn) -> None:
    inn.level = order.level


@game.order
def set_hints(order: SetHints, inn: Inn) -> None:
    inn.hints = order.on


@game.order
def rename(order: Rename, inn: Inn) -> None:
    inn.name = order.name


@game.system
def play(world: tw.World, inn: Inn) -> None:
    for controls in world.input:
        inn.jumps += controls.pressed("jump")
        if controls.pressed("pause"):
            inn.showing = "" if inn.showing else "options"


@game.draw
def menus(screen: tw.Screen, inn: Inn) -> None:
    screen.text(f"gold {inn.gold}", (6, 4))
    if screen.paused and inn.showing == "":
        menu = screen.menu("Paused")
        menu.button("Resume", "resume")
        menu.button("Buy ale", Take("ale"))
        menu.button("Save", "save", slot="inn")
        menu.button("Load", "load", slot="inn", enabled=False)
        menu.button("Quit", "quit")
    if inn.showing == "options":
        menu = screen.menu("Options", theme=tw.Theme(move_sound=440, refuse_sound="thud"))
        menu.button("Close", Show(""))
        menu.slider("Speed", inn.speed, 1, 10, order=SetSpeed, description="How fast you walk.")
        menu.choice("Difficulty", inn.level, list(Level), order=SetLevel)
        menu.toggle("Hints", inn.hints, order=SetHints)
        menu.field("Name", inn.name, order=Rename, length_max=12, placeholder="Stranger")
        more = menu.submenu("Cellar")
        amount = more.slider("Amount", 0.5)
        more.button("Pour", Take(f"pour {amount}"))
    if inn.showing == "shop":
        menu = screen.menu("Shop", cancel=Show(""))
        menu.list("Stock", STOCK, order=Take, rows=8)
        row = menu.row()
        row.button("Haggle", enabled=False, description="The keeper will not hear of it.")
        row.button("Leave", Show(""))
    if inn.showing == "cards":
        row = screen.menu("Level up!").row()
        row.card("Sharp blade", Take("blade", True), description="+20% damage")
        row.card("Boots", Take("boots", True), description="Run faster, and leave a trail of fire.")
        row.card("Heart", Take("heart", True), description="One more life")
    if inn.showing == "each":
        for player in range(2):
            menu = screen.menu(f"Player {player + 1}", player=player)
            menu.button("Knight", Take("knight"))
            menu.button("Witch", Take("witch"))
    if inn.showing == "second":
        screen.menu("Yours", player=1).button("Knight", Take("knight"))
    if inn.showing == "long":
        menu = screen.menu("Rules of the house")
        menu.label("No singing after midnight, and no swords at the table. " * 3, faint=True)
        for number in range(20):
            menu.button(f"Rule {number}", Take(f"rule {number}"))
    if inn.showing == "hud":
        row = screen.menu(hud=True, anchor="bottom_right").row()
        row.button("Ale", Take("ale"), description="Costs one gold.")
        row.button("Shop", Show("shop"))
        screen.menu(hud=True, anchor="bottom_left").field("Say", order=Rename)
