"""What is collected, pushed, ridden and lit."""

import numpy as np

from tickwork.ops.assets.pixels import (
    Pixels,
    blank,
    drawn,
    fill,
    glow,
    grid,
    outlined,
    rgba,
    shaded,
    stamp,
    standing,
)
from tickwork.ops.assets.platformer.cast import flame
from tickwork.ops.assets.platformer.sheets import Sheet

GEM = """
    ..iiwwirr..
    .iwwiiirrR.
    iwwiiiirrRR
    rrrwwwwRRRR
    .rriiirRRR.
    ..riiirRR..
    ...riiRR...
    ....riR....
    .....r.....
"""
LANTERN = """
    ....SSS....
    ....S.k....
    ...sSSSk...
    .ssSSSSSkk.
    sSSSSSSkkkk
    .S1111111k.
    .S1211111k.
    .S2111111k.
    .S1111111k.
    .S1111111k.
    .S1111111k.
    ..S11111k..
    ..sSSSSkk..
    ....Skk....
"""
MUSHROOM = """
    .....iirrrr.....
    ...iwwrrrrwwr...
    ..irwwrrrrwwrr..
    .irrrrrwwrrrrrR.
    iwwrrrrwwrrrrwwR
    rwwrrrrrrrrrRwcR
    .RRRRRRRRRRRRRR.
    ......tttt......
    ......wcct......
    .....wwccct.....
"""
SIGN = """
    lllllllllllllb
    lbbbbbbbbbbbbB
    lbccbcccbccbbB
    lbbbbbbbbbbbbB
    lbcccbccbcbbbB
    lbbbbbbbbbbbbB
    bBBBBBBBBBBBBB
    ......BB......
    ......bB......
    ......bB......
    ......bB......
"""
LEDGE = """
    swssssssssssss
    sSSSSkSSSSSSSk
    sSSSSSkSSSkSSk
    SSkSSSkSSkSSSk
    SSSkkkSkkSSSkk
    .kkSSkkSSkkkk.
    ..kkk..kkk....
"""
PANEL = """
    ..#####..
    .#YllbY#.
    #YvvvvvY#
    #lvvvvvb#
    #lvvvvvb#
    #bvvvvvB#
    #YvvvvvY#
    .#YbBBY#.
    ..#####..
"""
SHIP = """
    ...........Br..........
    ...........Brr.........
    ..........cB...........
    .........ccBc..........
    ........cccBcc.........
    .......ccccBccc........
    ......tccccBccc........
    .....ttccccBcccc.......
    ....tttccccBcccct......
    ...ttttttttBtttttt.....
    ...........B...........
    BBBB.......B.......BBBB
    .BbbbbbbbbbbbbbbbbbbbB.
    ..BByBBByBBByBBByBBBB..
    ...BBBBBBBBBBBBBBBBB...
"""


def coin(turn: float) -> Pixels:
    image = blank(10, 10)
    x, y = grid(image)
    dx, dy = (x - 4.5) / max(abs(np.cos(turn)) * 4.6, 1.1), (y - 4.5) / 5
    away = np.hypot(dx, dy)
    fill(image, away < 1, shaded((dx + dy) * 0.4 + 0.55, "w y Y o", 0))
    image[away < 0.64] = rgba("Y")
    image[(np.abs(dx) < 0.25) & (np.abs(dy) < 0.45)] = rgba("y")
    return outlined(image, "6e3a2c")


def lantern(fire: Pixels | None) -> Pixels:
    image = blank(11, 32)
    image[13:, 4:7] = [rgba("S"), rgba("k"), rgba("k")]
    stamp(image, drawn("..sSSSk.. .sSSSSkk. sSSSSSkkk"), 1, 29)
    glass = {"1": "2f3152", "2": "828cb0"} if fire is None else {"1": "f5762a", "2": "ffb938"}
    stamp(image, drawn(LANTERN, **glass), 0, 0)
    return outlined(image if fire is None else stamp(image, fire[:, 3:14], 0, -1))


def boards(width: int, height: int, colors: str) -> Pixels:
    """A block with a light top and left, and a dark bottom and right."""
    light, middle, dark = map(rgba, colors.split())
    image = blank(width, height)
    image[:] = middle
    image[0] = image[:, 0] = light
    image[-1] = image[:, -1] = dark
    return image


def crate() -> Pixels:
    image = boards(18, 18, "c l b")
    x, y = grid(image)
    inside = (np.abs(x - 8.5) < 6) & (np.abs(y - 8.5) < 6)
    image[inside] = rgba("b")
    image[inside & ((x % 4 == 3) | (y == 3) | (np.abs(x + y - 17) == 2))] = rgba("B")
    image[inside & (np.abs(x + y - 17) < 2)] = rgba("l")
    image[1::15, 1::15] = rgba("k")
    return outlined(image)


def ball() -> Pixels:
    image = blank(20, 20)
    x, y = grid(image)
    away, around = np.hypot(x - 9.5, y - 9.5), np.arctan2(y - 9.5, x - 9.5)
    stripe = np.floor((around + away * 0.09) * 3 / np.pi) % 6
    for number, colors in enumerate(("r R", "w t", "A n", "w t", "Y o", "w t")):
        fill(image, (away < 10) & (stripe == number), shaded(away - 8, colors, 0))
    image[away < 2.5] = rgba("w")
    return outlined(image)


def lift() -> Pixels:
    image = blank(46, 9)
    for left in range(0, 45, 9):
        stamp(image, boards(10, 6, "c l b"), left, 0)
    for left in (0, 41):
        stamp(image, boards(5, 7, "s S k"), left, 0)
    return outlined(stamp(image, drawn("sSSSSSSk SSawaAkk .SaaAAk. ..kAnk.."), 19, 5))


def gate() -> Pixels:
    image = blank(12, 47)
    for left in (0, 5, 10):
        image[:, left : left + 2] = [rgba("s"), rgba("S")]
    for top in (5, 22, 39):
        stamp(image, boards(12, 4, "y Y o"), 0, top)
    return outlined(image)


def plate(colors: str, height: int) -> Pixels:
    image = stamp(blank(30, 6), boards(24, 4, colors), 3, 4 - height)
    return outlined(stamp(image, boards(30, 2, "s S k"), 0, 4))


def door() -> Pixels:
    image = blank(34, 40)
    x, y = grid(image)
    dx, dy = x - 16.5, np.minimum(y - 17, 0)
    away = np.hypot(dx, dy)
    along = np.where(y < 17, np.arctan2(-dy, np.abs(dx)) * 14, 17 - y)
    fill(image, away < 17, shaded(0.25 + dx / 60 + (along % 6 < 1) * 0.7, "s S k", 0))
    image[away < 11.5] = rgba("#")
    fill(image, away < 10.5, shaded(np.hypot(dx * 1.6, y - 36) / 30, "w y Y o R", 0.7))
    return outlined(stamp(image, boards(6, 7, "y Y o"), 14, 0))


def lighthouse() -> Pixels:
    image = blank(48, 124)
    x, y = grid(image)
    dx = x - 23.5
    half = 11 + (y - 36) * 0.1
    light = 0.42 + dx / half * 0.45 + (y % 5 == 0) * 0.08
    tower, red = (y >= 36) & (np.abs(dx) < half), (y + dx * 0.3 - 40) // 16 % 2 == 1
    fill(image, tower, shaded(light, "w s S k", 0.5))
    fill(image, tower & red, shaded(light, "r r R v", 0.5))
    fill(image, (y < 14) & (np.abs(dx) < y * 1.15 - 1), shaded(0.5 + dx / 20, "r R v", 0))
    image[14:32, 14:34] = rgba("2f315299")
    image[14:32, [14, 20, 27, 33]] = rgba("S")
    image[27:32, 7:42:3] = image[27, 7:41] = rgba("k")
    stamp(image, boards(36, 4, "s S k"), 6, 32)
    for top in (48, 76):
        stamp(image, outlined(drawn(".nn. nAnn nnnn nnnn nnnn")), 21, top)
    stamp(image, boards(44, 5, "s S k"), 2, 119)
    return outlined(stamp(image, outlined(boards(12, 20, "l b B")), 17, 103))


def far_lighthouse() -> Pixels:
    """On its rock, against the sunset."""
    image = blank(60, 84)
    x, y = grid(image)
    rock = y > 58 + np.maximum(np.abs(x - 30) - 9, 0) ** 1.2 * 0.7 + np.sin(x * 0.9)
    fill(image, rock, shaded(x / 22 + np.sin(y) * 0.1, "9e4c82 54306b 47276b", 0))
    tower = lighthouse()[::2, ::2].copy()
    tower[..., :3] = tower[..., :3] * 0.3 + rgba("54306b")[:3] * 0.7
    return stamp(image, tower, 18, 0)


def beam() -> Pixels:
    """Light to both sides of its middle."""
    image = blank(640, 90)
    x, y = grid(image)
    away = np.abs(x - 319.5)
    across = np.clip(1.5 * (1 - np.abs(y - 44.5) / (6 + away * 0.12)), 0, 1)
    image[:] = rgba("ffe9a8")
    image[..., 3] = np.round(across * (1 - away / 320) ** 1.2 * 16) * 11
    return image


def sheets() -> dict[str, Sheet]:
    lit = [lantern(flame(n * np.pi / 2, 0, 7, 2.8)) for n in range(4)]
    return {
        "coin": {"spin": (90, [coin(n * np.pi / 6) for n in range(6)])},
        "lantern": {"dark": (100, [lantern(None)]), "lit": (110, lit)},
        "plate": {"up": (100, [plate("y Y o", 4)]), "down": (100, [plate("g G e", 1)])},
    }


def images() -> dict[str, Pixels]:
    drawings = {"gem": GEM, "mushroom": MUSHROOM, "sign": SIGN, "ship": SHIP}
    return {name: outlined(drawn(art)) for name, art in drawings.items()} | {
        "ledge": outlined(drawn(LEDGE)),
        "crate": crate(),
        "ball": ball(),
        "lift": lift(),
        "gate": gate(),
        "door": door(),
        "lighthouse": lighthouse(),
        "far_lighthouse": far_lighthouse(),
        "beam": beam(),
        "glow": glow(96, "ffffff"),
        "puff": drawn(".www. wwwww wwwww wwwww .www.", w="ffffff"),
        "spark": drawn("..w.. ..w.. wwwww ..w.. ..w..", w="ffffff"),
        "leaf": standing(drawn(".ww ww.", w="ffffff"), 3, 3),
        "panel": drawn(PANEL, v="2a1f45f2"),
    }
