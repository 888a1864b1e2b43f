"""The people, doors and walls."""

import numpy as np

from tickwork.ops.assets.pixels import Pixels, paint

HERO = """
    ................
    ....#####.......
    ...#hhhhh##.....
    ..#hhooooooo#.#.
    ..#hooo#####.#w#
    .#hooo#sssss##w#
    #oooo#ss#ss#s#w#
    .#doo#ss#ss#s#w#
    ..#ddo#sssss##w#
    ...#yyyyyyy##yyy
    ..#yyhooooooss#.
    .#y#ohoooo###b#.
    ..##dbbybb#..#..
    ...#ddooodd#....
    ...:#bb##bb#:...
    ....:##::##:....
"""
HERO_COLORS = {
    "h": "ffc266",
    "o": "ff8f26",
    "d": "c75b1c",
    "s": "ffe0b8",
    "y": "ffe066",
    "b": "6b3d29",
    "w": "e8f2ff",
}

GUARD = """
    ................
    .##..######..##.
    #ww##hhhrrr##ww#
    #ww#hhrrrrrd#ww#
    .#whhrrrrrrrdw#.
    ..#h########d#..
    ..#r#yy##yy#d#..
    ..#r########d#..
    ..#rrrr##rrdd#..
    .###drr##rdd###.
    #ssg########sgg#
    #sgg#hrrrrd#ggg#
    .###gggyyggg###.
    ...#rrrrrrdd#...
    ..:#ggg##ggg#:..
    ...:###::###:...
"""
GUARD_COLORS = {
    "h": "ff7a75",
    "r": "e0333f",
    "d": "991f38",
    "w": "f0e4cf",
    "y": "ffe95c",
    "s": "a3abc2",
    "g": "5f6680",
}

DOOR_OPEN = """
    ggg##########ggg
    gg#sssstsssss#gg
    g#sst111111tss#g
    #sst12222221tss#
    #st1223333221ts#
    #t122334433221t#
    #s123344443321s#
    #s123444444321s#
    #t123445544321t#
    #s123455554321s#
    #s123455554321s#
    #t123455554321t#
    #s123455554321s#
    #s123455554321s#
    #t233444444332t#
    #12233333333221#
"""
DOOR_OPEN_COLORS = {
    "g": "2e8a63",
    "s": "8fc7ad",
    "t": "558f7d",
    "1": "12663f",
    "2": "1fa353",
    "3": "42db6e",
    "4": "99ffa3",
    "5": "ebffe6",
}

DOOR_SHUT = """
    ggg##########ggg
    gg#sssstsssss#gg
    g#sst######tss#g
    #sst#wdwwdw#tss#
    #st#bwdwbdwb#ts#
    #t#wbbdwbdwbb#t#
    #s#iIiiiiiiIi#s#
    #s#wbbdwbdwbb#s#
    #t#wbbdyydwbb#t#
    #s#wbby##ywbb#s#
    #s#wbbyy#ywbb#s#
    #t#wbbdyydwbb#t#
    #s#iIiiiiiiIi#s#
    #s#wbbdwbdwbb#s#
    #t#dddddddddd#t#
    ################
"""
DOOR_SHUT_COLORS = {
    "g": "4b5270",
    "s": "8c94b3",
    "t": "5f6787",
    "w": "a06a3f",
    "b": "825132",
    "d": "52301f",
    "i": "3f445c",
    "I": "b3bad1",
    "y": "f2c94c",
}

WALL = """
    hhhhhhh-hhhhhhh-
    haaaaad-hbbbbbd-
    haadaad-hbbbbbd-
    haaaaad-hbbbhbd-
    haaaaad-hbbbbbd-
    haaaadd-hbdbbbd-
    ddddddd-ddddddd-
    ----------------
    hhh-hhhhhhh-hhhh
    bbd-haaaaad-hbbb
    bbd-haaahad-hbbb
    bbd-haaaaad-hbdb
    bbd-hadaaad-hbbb
    bbd-haaaaad-hbbb
    ddd-ddddddd-dddd
    ----------------
"""
WALL_COLORS = {"h": "737c9e", "a": "5a6284", "b": "525a7a", "d": "424863", "-": "2a2d42"}

FLOOR = """
    hhhhhhhhhhhhhhh-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaabbaaaaaaaaa-
    haaaaaaaaaahaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaabaaaaa-
    haaaaaaaaaaaaaa-
    haahaaaaaaaaaaa-
    haaaaaaaaaaaaaa-
    haaaaaaaaaabbaa-
    haaaaabaaaaaaaa-
    haaaaaaaaaaaaab-
    ----------------
"""
FLOOR_COLORS = {"h": "232636", "a": "1f2130", "b": "1c1d2b", "-": "191a27"}

HEART = """
    .##..##.
    #wh##rr#
    #hrrrrr#
    #rrrrrd#
    .#rrrd#.
    ..#rd#..
    ...##...
    ........
"""
HEART_COLORS = {"w": "fff0f0", "h": "ff8f9e", "r": "f53d5c", "d": "b8234a"}


def slash() -> Pixels:
    """A ring that thickens and brightens clockwise, up to its leading edge on the right."""
    y, x = np.mgrid[:32, :32] - 15.5
    along = (np.arctan2(y, x) / (2 * np.pi) - 0.1) % 1
    depth = 15.7 - np.hypot(x, y)
    width = (1 + 4.5 * along**1.5) * np.minimum(1, (1 - along) * 14 + 0.2)
    core = (depth < width * 0.5) & (along > 0.35)
    pixels = np.zeros((32, 32, 4), np.uint8)
    pixels[..., :3] = np.where(core[..., None], (255, 252, 235), (255, 205, 112))
    pixels[..., 3] = np.ceil(along * 5) * np.where(core, 46, 32)
    pixels[(depth < 0) | (depth > width)] = 0
    return pixels


def images() -> dict[str, Pixels]:
    return {
        "hero": paint(HERO, HERO_COLORS),
        "guard": paint(GUARD, GUARD_COLORS),
        "door_open": paint(DOOR_OPEN, DOOR_OPEN_COLORS),
        "door_shut": paint(DOOR_SHUT, DOOR_SHUT_COLORS),
        "wall": paint(WALL, WALL_COLORS),
        "floor": paint(FLOOR, FLOOR_COLORS),
        "slash": slash(),
        "heart": paint(HEART, HEART_COLORS),
    }
