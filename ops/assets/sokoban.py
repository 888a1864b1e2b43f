"""The images and sounds of the sample game `sokoban`."""

from pathlib import Path

from tickwork.ops.assets.files import write_images, write_wavs
from tickwork.ops.assets.pixels import Pixels, paint
from tickwork.ops.assets.signals import Signal, hiss, layered, note

WALL = """
    hhhhhhh-hhhhhhh-
    haaaaad-haaaaad-
    haabaad-haaaaad-
    ddddddd-ddddddd-
    hhh-hhhhhhh-hhhh
    aad-haaaaad-haaa
    aad-haaabad-haba
    ddd-ddddddd-dddd
    hhhhhhh-hhhhhhh-
    haaaaad-habaaad-
    haaaaad-haaaaad-
    ddddddd-ddddddd-
    hhh-hhhhhhh-hhhh
    bad-haaaaad-haaa
    aad-haaaaad-haaa
    ddd-ddddddd-dddd
"""
WALL_COLORS = {"h": "8d86b8", "a": "6e679b", "b": "615a8c", "d": "514b78", "-": "38335a"}

FLOOR = """
    hhhhhhhhhhhhhhh-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaabaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaabaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaahaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaabbaaaaaaaa-
    haaaaaaaaaaaaaa-
    ----------------
"""
FLOOR_COLORS = {"h": "31304a", "a": "2b2a41", "b": "27263b", "-": "222135"}

GOAL = """
    ................
    ................
    ..ggg......ggg..
    ..g..........g..
    ..g..........g..
    .......dd.......
    ......dggd......
    .....dgllgd.....
    .....dgllgd.....
    ......dggd......
    .......dd.......
    ..g..........g..
    ..g..........g..
    ..ggg......ggg..
    ................
    ................
"""
GOAL_COLORS = {"g": "6fdc8c", "d": "3a7d5a", "l": "d4ffdd"}

CRATE = """
    ................
    .##############.
    .#nhhhhhhhhhhn#.
    .#haaaaaaaaaaa#.
    .#ha--------aa#.
    .#ha-bb-bbhaaa#.
    .#ha-bb-bhaa-a#.
    .#ha-bb-haa-ba#.
    .#ha-bbhaa-bba#.
    .#ha-bhaa--bba#.
    .#ha-haa-b-bba#.
    .#hahaa-bb-bba#.
    .#haaaaaaaaaaa#.
    .#nddddddddddn#.
    .##############.
    .::::::::::::::.
"""
CRATE_COLORS = {"h": "f5c781", "a": "d99a4e", "b": "b07238", "d": "96592b", "-": "73401f"}
HOME_COLORS = {"h": "c2f7c9", "a": "6fdc8c", "b": "43a86b", "d": "35895a", "-": "256647"}
NAILS = {"n": "fff4dc"}

KEEPER_DOWN = """
    .....######.....
    ....#hhyyyy#....
    ...#hyyyyyyy#...
    ..#oooooooooo#..
    ...#ssssssss#...
    ...#ss#ss#ss#...
    ...#ss#ss#ss#...
    ....#ssmmss#....
    ...##rbrrbr##...
    ..#rrrbbbbrrr#..
    ..#s#bbllbb#s#..
    ...##bbbbbb##...
    ....#bb##bb#....
    ...:#kk##kk#:...
    ...::##::##::...
    ....::::::::....
"""
KEEPER_UP = """
    .....######.....
    ....#hhyyyy#....
    ...#hyyyyyyy#...
    ..#oyyyyyyyyo#..
    ...#oooooooo#...
    ...#kkkkkkkk#...
    ...#skkkkkks#...
    ....#ssssss#....
    ...##rbrrbr##...
    ..#rrrrbbrrrr#..
    ..#s#rbrrbr#s#..
    ...##bbbbbb##...
    ....#bb##bb#....
    ...:#kk##kk#:...
    ...::##::##::...
    ....::::::::....
"""
KEEPER_RIGHT = """
    .....######.....
    ....#hhyyyy#....
    ...#hyyyyyyy##..
    ...#oooooooooo#.
    ...#kksssssss#..
    ...#kkssss#ss#..
    ...#ksssss#ss#..
    ....#ssssssm#...
    ....#rbrr#####..
    ....#rbrrrrrss#.
    ....#bbbb#####..
    ....#bbbbbb#....
    ....#bb##bb#....
    ...:#kk##kkk#...
    ...::##::###:...
    ....::::::::....
"""
KEEPER_COLORS = {
    "h": "fff3b0", "y": "ffd23f", "o": "d99a1e", "s": "ffd9b3", "m": "e09a80", "r": "e8514f",
    "b": "3f7fd9", "l": "8fbcff", "k": "6b3d29",
}  # fmt: skip


def images() -> dict[str, Pixels]:
    return {
        "wall": paint(WALL, WALL_COLORS),
        "floor": paint(FLOOR, FLOOR_COLORS),
        "goal": paint(GOAL, GOAL_COLORS),
        "crate": paint(CRATE, CRATE_COLORS | NAILS),
        "crate_home": paint(CRATE, HOME_COLORS | NAILS),
        "keeper_down": paint(KEEPER_DOWN, KEEPER_COLORS),
        "keeper_up": paint(KEEPER_UP, KEEPER_COLORS),
        "keeper_right": paint(KEEPER_RIGHT, KEEPER_COLORS),
    }


def sounds() -> dict[str, Signal]:
    scrape = (0.0, hiss(0.14, 700, 350, 0.02)), (0.0, 0.8 * note(110, 0.12, glide=0.8))
    tune = [(0.1 * at, note(hertz, 0.45)) for at, hertz in enumerate((392, 494, 587, 784, 988))]
    return {
        "step": layered(0.18, (0, hiss(0.05, 1100, 500, 0.002))),
        "bump": layered(0.3, (0, note(98, 0.09, glide=0.7))),
        "push": layered(0.4, *scrape),
        "home": layered(0.45, *scrape, (0.05, note(784, 0.3, bright=0.15))),
        "undo": layered(0.22, (0, note(520, 0.08, glide=0.65))),
        "win": layered(0.55, *tune),
    }


def write(game: Path) -> None:
    write_images(game, images())
    write_wavs(game, sounds())
