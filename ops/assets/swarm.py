"""The images and sounds of the sample game `swarm`."""

from pathlib import Path

import numpy as np

from tickwork.ops.assets.files import write_images, write_wavs
from tickwork.ops.assets.pixels import Pixels, paint, rgba
from tickwork.ops.assets.rooms.keep import HEART, HEART_COLORS
from tickwork.ops.assets.signals import Signal, hiss, layered, note

HERO = """
    ......###.......
    .....#wwc#......
    ....#wwwcc#..##.
    ...#wwwwwcc##yy#
    ...#ww#####c#yY#
    ..#ww#######.##.
    ..#ww##m##m##b#.
    ..#cww#######b#.
    ...#cwwwwcc##b#.
    ..#wmmmmmmmwww#.
    ..#wwwmwwccc#b#.
    .#wwwwmwwcc##b#.
    .#wwwwwwwccc#b#.
    .#cwwwwwcccc#b#.
    .:##########:#:.
    ..::::::::::::..
"""
MITE = """
    ..#####..
    .#hhppp#.
    #hpppppd#
    #pyppypd#
    #ppppppd#
    .#ddddd#.
    #d##d##d#
    .#::#::#.
"""
WASP = """
    .##.....##.
    #cc#...#cc#
    #ccc###ccc#
    .##ooooo##.
    ..#o#o#o#..
    ..#YYYYY#..
    ...#ooo#...
    ....#Y#....
    ....:#:....
"""
BRUTE = """
    .##..........##.
    #ww#.######.#ww#
    #ww##RRrrrr##ww#
    .#wRRrrrrrrrrw#.
    .#RRrrrrrrrrrk#.
    #RRr##rrrr##rrk#
    #Rrryy#rr#yyrrk#
    #Rrrrrrrrrrrrrk#
    #rrr########rkk#
    #krr#w#ww#w#rkk#
    .#krrrrrrrrkkk#.
    .#kkkkkkkkkkkk#.
    :#kk###kk###kk#:
    .:##:::##:::##:.
"""
GEM = """
    ...#...
    ..#w#..
    .#wmm#.
    #wmmmt#
    #mmmtt#
    .#mtt#.
    ..#t#..
    ...#...
"""
BOLT = """
    .......YYYY.
    ..ooYYYyywwy
    oooYYyywwwww
    ..ooYYYyywwy
    .......YYYY.
"""
MAGNET = """
    .###....###.
    #wwc#..#wwc#
    #wwc#..#wwc#
    #Rrk#..#Rrk#
    #Rrk#..#Rrk#
    #Rrk#..#Rrk#
    #Rrk#..#Rrk#
    #Rrrk##Rrrk#
    #Rrrrrrrrrk#
    .#rrrrrrrk#.
    ..#kkkkkk#..
    ...######...
"""
HASTE = """
    .....#####..
    ....#wyyY#..
    ...#wyyY#...
    ..#wyyY#....
    .#wyyyy####.
    #wyyyyyyyyY#
    .####yyyyY#.
    ....#yyyY#..
    ...#yyyY#...
    ..#yyY##....
    .#yY##......
    ..##........
"""
POWER = """
    .........###
    ........#ww#
    .......#wwc#
    ......#wwc#.
    .##..#wwc#..
    #YY##wwc#...
    .#YYwwc#....
    ..#YYc#.....
    .#bbYY#.....
    #bbb#YY#....
    #Yb#.#Y#....
    .##...#.....
"""
COLORS = {
    "w": "f7fbff", "c": "a9c4e8", "m": "6ff0d2", "t": "23a394", "y": "fff08a", "Y": "ffc857",
    "o": "f2812e", "b": "9a6238", "h": "c98cff", "p": "8f4fdb", "d": "5a2e9e", "R": "ff8a8a",
    "r": "e0405a", "k": "962447",
}  # fmt: skip


def _tile(base: str, light: str, dark: str, rim: int, specks: str, count: int) -> Pixels:
    """A slab that is lit from the top left, with `count` specks."""
    pixels = np.full((32, 32, 4), rgba(base), np.uint8)
    x, y = (np.random.PCG64(count).random_raw((2, count)) % 24 + 4).astype(int)
    pixels[y, x] = pixels[y, x + 1] = rgba(specks)
    pixels[:rim] = pixels[:, :1] = rgba(light)
    pixels[-rim * rim :] = pixels[:, -1:] = rgba(dark)
    return pixels


def _blade() -> Pixels:
    """A crescent that bulges to the right."""
    y, x = np.mgrid[:24, :24] - 11.5
    outer, inner = np.hypot(x + 3, y), np.hypot(x + 10, y)
    pixels = np.zeros((24, 24, 4), np.uint8)
    pixels[(outer < 11.5) & (inner > 13)] = rgba(COLORS["w"])
    pixels[(outer < 9.5) & (inner > 13)] = rgba(COLORS["m"])
    return pixels


def _rings(*rings: tuple[float, str]) -> Pixels:
    """Discs on one centre, the largest first."""
    y, x = np.mgrid[:12, :12] - 5.5
    pixels = np.zeros((12, 12, 4), np.uint8)
    for radius, color in rings:
        pixels[np.hypot(x, y) < radius] = rgba(color)
    return pixels


def _comet() -> Pixels:
    y, x = np.mgrid[:12, :12] - np.array([7.5, 7.5]).reshape(2, 1, 1)
    behind = np.clip(-(x + y) / 2, 0, 7)
    depth = 4 - 0.45 * behind - np.hypot(x + behind, y + behind)
    pixels = np.zeros((12, 12, 4), np.uint8)
    for least, letter in enumerate("oYyw"):
        pixels[depth > 0.85 * least] = rgba(COLORS[letter])
    return pixels


def _doubled(pixels: Pixels) -> Pixels:
    return pixels.repeat(2, 0).repeat(2, 1)


def images() -> dict[str, Pixels]:
    art = {"hero": HERO, "mite": MITE, "wasp": WASP, "brute": BRUTE, "gem": GEM, "bolt": BOLT}
    bolt = paint(BOLT, COLORS)
    icons = {
        "bolts": np.concatenate([bolt, np.zeros((2, 12, 4), np.uint8), bolt]),
        "haste": paint(HASTE, COLORS),
        "power": paint(POWER, COLORS),
        "magnet": paint(MAGNET, COLORS),
        "heart": np.pad(paint(HEART, HEART_COLORS), ((2, 2), (2, 2), (0, 0))),
        "nova": _rings((6, "4f8cff"), (5, "cfe4ff"), (4, "4f8cff50"), (2, "ffffff")),
        "comet": _comet(),
    }
    return {
        **{name: paint(rows, COLORS) for name, rows in art.items()},
        **{name: _doubled(pixels) for name, pixels in icons.items()},
        "blades": _blade(),
        "floor": _tile("1b1a2e", "201f36", "161526", 1, "201f36", 7),
        "moss": _tile("1b1a2e", "201f36", "161526", 1, "21404a", 22),
        "wall": _tile("454a73", "6a71a3", "272945", 3, "3b3f63", 12),
    }


def _tune(peak: float, gap_s: float, *hertz: float) -> Signal:
    return layered(peak, *[(gap_s * at, note(each, 0.4)) for at, each in enumerate(hertz)])


def sounds() -> dict[str, Signal]:
    return {
        "shot": layered(0.12, (0, note(900, 0.09, glide=0.4))),
        "pop": layered(0.1, (0, hiss(0.05, 1500, 500, 0.001)), (0, note(220, 0.05, glide=0.5))),
        "gem": layered(0.16, (0, note(784, 0.1, bright=0.15))),
        "hurt": layered(0.5, (0, note(196, 0.16, glide=0.5, bright=0.7))),
        "nova": layered(0.45, (0, hiss(0.4, 1600, 120, 0.01)), (0, note(110, 0.35, glide=0.4))),
        "level": _tune(0.4, 0.06, 523, 659, 784, 1047),
        "unlock": _tune(0.45, 0.09, 587, 880, 740, 1175, 1480),
        "over": _tune(0.55, 0.18, 392, 311, 262, 196),
    }


def write(game: Path) -> None:
    write_images(game, images())
    write_wavs(game, sounds())
