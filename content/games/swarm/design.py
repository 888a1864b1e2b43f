"""The arena, the breeds, the upgrades and the looks: what to change to make it yours."""

from typing import NamedTuple

import numpy as np

import tickwork as tw

SWARM_MAX, FULL_AT_S = 5000, 120
INK, FAINT, GOLD, MINT, ROSE = "#f4e9d0", "#9d97c0", "#ffc857", "#6ff0d2", "#ff5c7a"
THEME = tw.Theme(accent=GOLD, background="#171428f4", move_sound=440, accept_sound="gem")

CELL = 32
QUARTER = """
    ######################
    #.......,.........,...
    #..,..................
    #......,.....,.....###
    #...###...............
    #...#......,..........
    #.,.#.......##....,...
    #...........##........
    #.......,.............
    #..,.............#....
    #......##..,.....#..,.
    #......##......###....
    #...,.................
    #.........,.......,...
""".split()  # noqa: SIM905
ARENA = tw.Grid.of([row + row[::-1] for row in QUARTER + QUARTER[::-1]])
WALLS = tw.Paths(ARENA, cell_size=CELL)
NESTS = (np.transpose(ARENA.find(".")) + 0.5) * CELL  # xs and ys
CAMERA = tw.Camera(right=ARENA.width * CELL, bottom=ARENA.height * CELL)
MIDDLE = tw.Pos(CAMERA.right / 2, CAMERA.bottom / 2)
LEGEND = {"#": "wall", ".": "floor", ",": "moss"}


class Breed(NamedTuple):
    image: str
    health: float
    speed: float
    radius: float
    share: float
    from_s: float


BREEDS = [
    Breed("mite", health=3, speed=40, radius=4, share=20, from_s=0),
    Breed("wasp", health=2, speed=68, radius=4, share=3, from_s=25),
    Breed("brute", health=30, speed=32, radius=8, share=0.6, from_s=50),
]


class Upgrade(NamedTuple):
    text: str
    kills_to_unlock: int = 0


UPGRADES = {
    "Bolts": Upgrade("One more bolt in each volley"),
    "Haste": Upgrade("Fire more often, and run faster"),
    "Power": Upgrade("Everything hits harder"),
    "Magnet": Upgrade("Draw gems from further off"),
    "Heart": Upgrade("Heal fully, and gain 25 health"),
    "Blades": Upgrade("Two blades that circle you", kills_to_unlock=150),
    "Nova": Upgrade("A blast all around you", kills_to_unlock=1000),
    "Comet": Upgrade("Bigger bolts that fly further", kills_to_unlock=5000),
}

GEM = tw.Sprite("gem", layer=1)
DRIFT = tw.Emitter(rate=70, life=9, speed=25, width=760, height=480, image="mite", prewarm=True)
SPLAT = tw.Emitter(burst=7, life=0.4, speed=90, speed_variation=0.8, drag=4, size=5, color=ROSE)
GLOW = tw.Emitter(rate=40, life=0.6, speed=14, size=16, color="#2fb8a060", blend="add", layer=3)
BLAST = tw.Emitter(burst=500, life=0.3, speed=340, size=12, color="#4f8cff", blend="add", layer=3)
