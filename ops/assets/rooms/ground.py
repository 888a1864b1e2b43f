"""What grows and lies about."""

import numpy as np

from tickwork.ops.assets.pixels import Pixels, paint

TUFT = """
    ........
    ...l....
    .l.l..l.
    .g.g.l..
    ..gg.g.l
    l.gdgg.g
    .gdddgd.
    ........
"""
DAISY = """
    ........
    ..w.....
    .wyw....
    ..w...w.
    ..g..wyw
    .gd...w.
    ..d..dg.
    ........
"""
PEBBLES = """
    ........
    ..ss....
    .sttt...
    .tttu...
    .::::.s.
    ....stu.
    .st.:::.
    .::.....
"""
CRACK = """
    k.......
    .k......
    .kk...k.
    ...k.k..
    ...kk...
    ..k..k..
    .k...kk.
    .......k
"""
BONE = """
    ........
    .....bb.
    .....bbb
    ....bc::
    ...bc:..
    bbbc:...
    :bc:....
    .::.....
"""
GROUND_COLORS = {
    "l": "5c9457",
    "g": "437a48",
    "d": "1f4230",
    "w": "b9cbb4",
    "y": "d9b84a",
    "s": "7d869e",
    "t": "5a6279",
    "u": "434a5e",
    "k": "0c0b14b0",
    "b": "9c9587",
    "c": "6e685f",
}

HERB = """
    ....####....
    ...#whhp#...
    ..#whpppd#..
    ..#hppypd#..
    ..#ppyypd#..
    ...#pppd#...
    .##.#dd#.##.
    #ll##gg##ll#
    #gll#gg#llg#
    .#gglgglgg#.
    .:##gggg##:.
    ..::####::..
"""
MUSHROOM = """
    ............
    ...######...
    ..#whhppp#..
    .#whppwwpp#.
    #hpppppwppd#
    #pwwpppppdd#
    #dpwpppdddd#
    .####ss####.
    ...#ssst#...
    ...#ssst#...
    ..:#sstt#:..
    ...:####:...
"""
STALK_COLORS = {"w": "ffffff", "y": "fff3a8", "l": "9be564", "g": "3fae4f", "s": "f0e4cf"}
PINK = {"h": "ffb3e0", "p": "f564b5", "d": "b0348a"}
GOLD = {"h": "fff09e", "p": "ffc933", "d": "d1861b"}
BLUE = {"h": "b8f7ff", "p": "45cdf5", "d": "2a7fc9"}


def grass() -> Pixels:
    """Two metres a side: four mown squares, flecked with blades."""
    y, x = np.mgrid[:32, :32]
    flecks = np.random.PCG64(3).random_raw((32, 32)) % 29
    blades = (flecks == 0) | (np.roll(flecks, 1, axis=0) == 0)
    shade = 3 * ((x // 16 + y // 16) % 2) + 7 * blades - 5 * (flecks == 1)
    pixels = np.full((32, 32, 4), 255, np.uint8)
    pixels[..., :3] = np.array((38, 72, 52)) + shade[..., None]
    return pixels


def images() -> dict[str, Pixels]:
    ground = {"tuft": TUFT, "daisy": DAISY, "pebbles": PEBBLES, "crack": CRACK, "bone": BONE}
    plants = {
        "herb": (HERB, PINK),
        "sunwort": (HERB, GOLD),
        "glowcap": (MUSHROOM, BLUE),
        "goldcap": (MUSHROOM, GOLD),
    }
    stalk = STALK_COLORS | {"t": "b8a88f"}
    return (
        {name: paint(art, GROUND_COLORS) for name, art in ground.items()}
        | {name: paint(art, stalk | head) for name, (art, head) in plants.items()}
        | {"grass": grass()}
    )
