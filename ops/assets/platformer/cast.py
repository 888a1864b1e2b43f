"""Wick, who is a candle, and those who would put him out. All face right."""

import numpy as np

from tickwork.ops.assets.pixels import (
    Pixels,
    blank,
    drawn,
    fill,
    grid,
    outlined,
    rgba,
    shaded,
    stamp,
    standing,
)
from tickwork.ops.assets.platformer.sheets import Sheet

WAX = """
    .wwww..www.
    wwwwwwwwwww
    wwcwwwcwwww
    twcwccccccw
    twccccccccc
    tcccccccccc
    tcccccccccc
    tcccccccccc
    rrrrrrrrrrr
    RRrrrrrrrrR
    ttcccccccct
    .ttttttttt.
"""
FACES = {
    "open": ".#...#. .#...#. .#...#. i..#..i",
    "shut": "....... ....... ##...## i..#..i",
    "glad": "....... ##...## ..###.. i.RRR.i",
    "wide": ".#...#. .#...#. ...#... i..R..i",
    "hurt": "#.....# .#...#. #.....# ..###..",
}
SCARVES = {
    "hanging": "...... ...... .....r ....rr ....rR ....R.",
    "high": "...... rr.... .rrrrr ...RRr ...... ......",
    "low": "...... ...... ..rrrr rrrRRr R..... ......",
    "lifted": "..r... ..rr.. ...rrr ....Rr ...... ......",
}
BOOT = "Bb. Bbb"
# Where each boot is in each frame of a stride, and how far the body is lifted.
STRIDE = [
    ((-3, 1), (3, 1), 1),
    ((-2, 2), (2, 0), 0),
    ((1, 1), (-1, 0), 0),
    ((5, 1), (-5, 1), 1),
    ((4, 0), (-4, 2), 0),
    ((2, 0), (-2, 1), 0),
]
MOTH_WINGS = [
    "pp....... pppp..... pPwpp.... .pPPpp... .PpppPP.. ..PPPPP.. ...vPPv.. ....vv... .........",
    "......... ......... .ppppp... ppPwPpp.. pppPppP.. .PPPPPP.. ..vPPPv.. ...vv.... .........",
    "......... ......... ......... ....ppP.. ..ppppP.. .ppPwPP.. .pPPPPv.. .PPPv.... ..vv.....",
]
MOTH = "t.....t .t...t. ..www.. .wwwww. .r#w#r. .wwwww. ..ccc.. ..ttt.. ..ccc.. ...t..."


def flame(phase: float, lean: float = 0, tall: float = 9, radius: float = 3.1) -> Pixels:
    image = blank(16, 13)
    x, y = grid(image)
    up = (12.6 - y) / (tall + np.sin(phase * 2) * 0.9)
    share = np.clip(up, 0, 1)
    middle = 8 + (lean + np.sin(phase - share * 3) * 1.3) * share**1.5
    half = radius * np.sin(np.pi * share**0.62) + 0.25
    heat = np.abs(x - middle) / half * 0.62 + np.abs(up - 0.25) * 0.9
    fill(image, (np.abs(x - middle) < half) & (up < 1), shaded(heat, "w y Y o", 0))
    return image


def wick(
    fire: Pixels,
    face: str = "open",
    scarf: str = "hanging",
    back: tuple[int, int] = (0, 0),
    front: tuple[int, int] = (0, 0),
    lift: int = 0,
) -> Pixels:
    image, top = blank(25, 30), 16 - lift
    stamp(image, drawn(BOOT, b="6e4034"), 8 + back[0], 28 - back[1])
    stamp(image, drawn(SCARVES[scarf]), 1, top + 6)
    stamp(image, drawn(WAX), 7, top)
    stamp(image, drawn(FACES[face]), 11, top + 4)
    stamp(image, drawn(BOOT), 13 + front[0], 28 - front[1])
    return stamp(outlined(image), fire, 5, top - 13)


def hero() -> Sheet:
    turn = 2 * np.pi
    idle = [
        wick(flame(turn * n / 6), "shut" if n == 17 else "open", lift=-(n % 6 > 2))
        for n in range(18)
    ]
    run = [
        wick(flame(turn * n / 6, -4, 8), "open", ("high", "low")[n // 3], *pose)
        for n, pose in enumerate(STRIDE)
    ]
    jump = [wick(flame(n * 3, -2, 6, 3.6), "open", "low", (-2, 0), (2, 2), 1) for n in range(2)]
    fall = [wick(flame(n * 3, -1, 12, 2.6), "wide", "lifted", (-2, 2), (2, 1), 1) for n in range(2)]
    cheer = [wick(flame(n * 1.6, 0, 11, 4), "glad", "high", lift=n // 2) for n in range(4)]
    return {
        "idle": (110, idle),
        "run": (65, run),
        "jump": (90, jump),
        "fall": (90, fall),
        "cheer": (110, cheer),
        "out": (100, [wick(blank(1, 1), "hurt", "lifted", (-2, 1), (2, 1))]),
    }


def slime(squash: float) -> Pixels:
    image = blank(20, 16)
    x, y = grid(image)
    wide, tall = 7.5 + squash, 11.5 - squash * 1.4
    dx, dy = (x - 9.5) / wide, (15.5 - y) / tall
    body = np.abs(dx) ** 2.3 + np.abs((dy - 0.25) / 0.75) ** 2.3 < 1
    fill(image, body, shaded(np.hypot(dx + 0.3, dy - 0.8) * 0.85, "a A A n", 0.2))
    eyes = round(16 - tall * 0.62)
    stamp(image, drawn("#....# w#..#w w#..w# ...... ..##.."), 9, eyes - 1)
    stamp(image, drawn(".ww w.."), round(10 - wide * 0.6), round(17.5 - tall))
    return outlined(image)


def urchin(step: int) -> Pixels:
    image = blank(22, 18)
    x, y = grid(image)
    dx, dy = x - 10.5, y - 10.5 - step % 2
    away, around = np.hypot(dx, dy), np.arctan2(dx, -dy) + (0, 0.1, 0, -0.1)[step]
    spikes = away < 5 + 5.8 * np.abs(around * 4.5 / np.pi % 1 * 2 - 1) ** 1.2
    fill(image, spikes & (dy < 4), shaded((10 - away) / 5, "w i r R", 0))
    fill(image, away < 5.9, shaded(np.hypot(dx + 2, dy + 3) / 9, "r R v", 0.2))
    stamp(image, drawn("y....y yy..yy y#..y#"), 9, 9 + step % 2)
    for left in (6 + (0, 1, 2, 1)[step], 13 - (0, 1, 2, 1)[step]):
        image[16:18, left : left + 3] = rgba("Y")
    return outlined(image)


def moth(wings: str) -> Pixels:
    wing = drawn(wings)
    image = stamp(stamp(blank(19, 12), wing, 0, 1), wing[:, ::-1], 10, 1)
    return outlined(stamp(image, drawn(MOTH), 6, 0))


def sheets() -> dict[str, Sheet]:
    fire = [standing(flame(n * np.pi / 3), 16, 13) for n in range(6)]
    return {
        "wick": hero(),
        "flame": {"burn": (90, fire)},
        "slime": {"walk": (120, [slime(squash) for squash in (0, 0.8, 1.5, 0.6, -0.6, -1)])},
        "urchin": {"walk": (130, [urchin(step) for step in range(4)])},
        "moth": {"fly": (70, [moth(MOTH_WINGS[n]) for n in (0, 1, 2, 1)])},
    }
