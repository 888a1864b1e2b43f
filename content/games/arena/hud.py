"""The score, and a bar for each player at this screen."""

from functools import partial

import hands
from design import COLORS, FAINT, GOLD, HEIGHT, INK, NAMES, SIGNS, SMALL_THEME, TINTS, WIDTH, faded
from stage import seat_of

import tickwork as tw


def kit_for(screen: tw.Screen, player: int) -> tw.kit.Kit:
    return tw.kit.Kit(screen, player=player, theme=SMALL_THEME, colors=TINTS, icons=SIGNS)


def name_of(world: tw.World, seat: int) -> str:
    return tw.net.name(world, seat)[:14] if tw.net.is_online(world) else NAMES[seat]


def seconds_left(view: tw.Rules) -> int:
    return int(view.get(view.world_actor, "Clock")) if view.world_actor else 0


def scores(screen: tw.Screen, view: tw.Rules) -> None:
    for side in view.having("Side"):
        seat = seat_of(view, side)
        x, color = (24, 236, 560, 772)[seat], COLORS[seat]
        screen.image(f"mage_{seat}", (x + 12, 23), 1.5, anchor="center")
        name = name_of(view.world, seat) + " (bot)" * view.has(side, "Bot")
        screen.text(name, (x + 34, 4), 15, color)
        score = view.get(side, "Score")
        for point in range(int(view.get(side, "Goal"))):
            at = x + 40 + 16 * point, 32
            screen.circle(at, 6, color if point < score else faded(FAINT, 0.25))
    left = min(seconds_left(view), 180)
    clock = f"{left // 60}:{left % 60:02}"
    screen.text(clock, (WIDTH / 2, 22), 26, GOLD if left <= 20 else INK, "center")


def falls(screen: tw.Screen, view: tw.Rules, playing: list[tw.kit.Playing]) -> None:
    for line, each in enumerate(each for each in playing if each.entry.kind == "Scored"):
        if each.entry.subject and each.entry.source:
            victor, fallen = seat_of(view, each.entry.subject), seat_of(view, each.entry.source)
            words = f"{name_of(view.world, victor)} fells {name_of(view.world, fallen)}"
            at = WIDTH / 2, 64 + 22 * line
            screen.text(words, at, 19, faded(COLORS[victor], 4 * (1 - each.share)), "top")


def bar(screen: tw.Screen, kit: tw.kit.Kit, middle: float, room: float) -> None:
    view, player = kit.read.view, kit.read.player
    mage = hands.mage_of(view, player)
    if mage is None:
        screen.text("You will be back in a moment", (middle, 505), 15, COLORS[player], "center")
        return
    count = len(view.abilities(mage))
    tile = min(60, (room - 12) // max(count, 1) - 4), 44
    wide = max(count, 4) * (tile[0] + 4) - 4
    half = wide / 2 - 2, 15
    kit.pool_bar(mage, "Health", (middle - wide / 2, 472), half, color=COLORS[player])
    kit.pool_bar(mage, "Mana", (middle + 2, 472), half, color="#6f7dff")
    world = kit.read.world
    kit.ability_bar(
        mage,
        (middle, HEIGHT - 5),
        "bottom",
        keys=hands.KEYS if hands.has_keys(world, player) else (),
        pads=hands.PADS,
        aim=partial(hands.aim, kit.read),
        tile=tile,
        prompts=("mouse_left", *hands.KEYS[1:])
        if hands.has_mouse(world, player)
        else ("right_trigger", *hands.PADS[1:]),
    )
