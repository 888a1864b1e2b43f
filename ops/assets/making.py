"""Generates the images and sounds of the sample games: python -m tickwork.ops.assets.making

Those of `platformer` have a package of their own: python -m tickwork.ops.assets.platformer
"""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]
Signal = NDArray[np.float64]

GAMES = Path(__file__).resolve().parents[2] / "content" / "games"
RATE_HZ = 22_050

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

# Clear, the outline and the shadow on the ground.
COMMON_COLORS = {".": "00000000", "#": "120f1c", ":": "00000059"}


def paint(art: str, colors: dict[str, str]) -> Pixels:
    """RGBA pixels from rows of letters, each of which names a colour."""
    palette = {
        letter: tuple(bytes.fromhex(color.ljust(8, "f")))
        for letter, color in (COMMON_COLORS | colors).items()
    }
    return np.array([[palette[letter] for letter in row] for row in art.split()], np.uint8)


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


def shaped(signal: Signal, attack_s: float) -> Signal:
    """`signal` rising over `attack_s` and dying away to nothing, so that neither end clicks."""
    rise = np.minimum(1, np.arange(len(signal)) / (attack_s * RATE_HZ))
    return np.asarray(signal * rise * np.linspace(1, 0, len(signal)) ** 2.5)


def note(hertz: float, seconds: float, *, glide: float = 1.0, bright: float = 0.3) -> Signal:
    """A plucked note that ends at `glide` times its pitch. `bright` weighs its overtones."""
    hertz_each = np.geomspace(hertz, hertz * glide, round(seconds * RATE_HZ))
    phase = 2 * np.pi * np.cumsum(hertz_each) / RATE_HZ
    partials = [bright**index * np.sin((index + 1) * phase) for index in range(4)]
    return shaped(np.sum(partials, axis=0), 0.003)


def hiss(seconds: float, from_hertz: float, to_hertz: float, attack_s: float) -> Signal:
    """Noise through a resonant band-pass filter whose centre sweeps."""
    count = round(seconds * RATE_HZ)
    # numpy promises a fixed stream only for its bit generators, not for distributions.
    noise = np.random.PCG64(7).random_raw(count) / 2.0**63 - 1
    tunings = 2 * np.sin(np.pi * np.geomspace(from_hertz, to_hertz, count) / RATE_HZ)
    low = band = 0.0
    filtered = np.zeros(count)
    for index, (sample, tuning) in enumerate(zip(noise, tunings, strict=True)):
        low += tuning * band
        band += tuning * (sample - low - 0.6 * band)
        filtered[index] = band
    return shaped(filtered, attack_s)


def layered(peak: float, *parts: tuple[float, Signal]) -> Signal:
    """The sum of signals, each given with its start in seconds, scaled to reach `peak`."""
    placed = [(round(start_s * RATE_HZ), signal) for start_s, signal in parts]
    total = np.zeros(max(start + len(signal) for start, signal in placed))
    for start, signal in placed:
        total[start : start + len(signal)] += signal
    return np.asarray(total * peak / np.abs(total).max())


def sounds() -> dict[str, Signal]:
    c5, e5, g5, c6 = 523.25, 659.26, 783.99, 1046.5
    run_up = [(0.11 * index, note(hertz, 0.3)) for index, hertz in enumerate((c5, e5, g5))]
    chord = [(0.36, 0.6 * note(hertz, 0.9)) for hertz in (c5, e5, g5, c6)]
    return {
        "swing": layered(0.3, (0, hiss(0.16, 500, 2600, 0.06))),
        "hit": layered(0.6, (0, note(320, 0.14, glide=0.25)), (0, hiss(0.06, 2400, 900, 0.001))),
        "hurt": layered(
            0.55,
            (0, note(294, 0.14, glide=0.8, bright=0.6)),
            (0.08, note(208, 0.22, glide=0.6, bright=0.6)),
        ),
        "defeat": layered(
            0.55, (0, note(520, 0.36, glide=0.2, bright=0.45)), (0, hiss(0.32, 1800, 200, 0.004))
        ),
        "door": layered(0.45, (0, note(392, 0.3)), (0.09, note(587.33, 0.5, bright=0.2))),
        "win": layered(0.6, *run_up, *chord),
    }


def write_wav(path: Path, signal: Signal) -> None:
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(RATE_HZ)
        file.writeframes(np.rint(signal * 32767).astype("<i2").tobytes())


def make_assets(folder: Path, pictures: dict[str, Pixels], signals: dict[str, Signal]) -> None:
    for kind in ("images", "sounds"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    for name, pixels in pictures.items():
        Image.fromarray(pixels).save(folder / "images" / f"{name}.png", optimize=True)
    for name, signal in signals.items():
        write_wav(folder / "sounds" / f"{name}.wav", signal)


if __name__ == "__main__":
    from tickwork.ops.assets import rooms, sokoban, swarm

    make_assets(GAMES / "rooms", images() | rooms.images(), sounds() | rooms.sounds())
    make_assets(GAMES / "sokoban", sokoban.images(), sokoban.sounds())
    make_assets(GAMES / "swarm", swarm.images(), swarm.sounds())
