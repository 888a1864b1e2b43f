"""The numbers, the tags and the looks: what to change to make it yours."""

from typing import NamedTuple

import tickwork as tw

WIDTH, HEIGHT, SCROLL_SPEED = 1920, 1080, 200
PIXEL = 4  # units to a pixel of the art
INK, FAINT, GOLD, MINT, ROSE, SKY = "#f4e9d0", "#9d97c0", "#ffc857", "#6ff0d2", "#ff5c7a", "#6cc8ff"
THEME = tw.Theme(
    shade="transparent",
    size=34,
    accent=SKY,
    background="#10132af0",
    move_sound=660,
    accept_sound="power",
)

CAMPAIGN = ["The Shoals", "Breaker's Yard", "The Dreadnought"]
SPARE_SHIPS, HEALTH, SHIP_SPEED, SHIP_HALF = 2, 100, 620, (28, 12)
BOLT_SPEED, BOLT_DAMAGE, ORB_DAMAGE = 1700, 10, 15


class Breed(NamedTuple):
    health: int
    half: tuple[int, int]  # of its width and height
    points: int
    damage: int = 25


BREEDS = {
    "weaver": Breed(20, (40, 34), 100),
    "dart": Breed(10, (38, 24), 150),
    "raider": Breed(60, (50, 48), 300),
    "spinner": Breed(80, (38, 38), 400),
    "hulk": Breed(200, (62, 56), 800, damage=40),
    "drone": Breed(30, (34, 34), 100),
    "boss": Breed(3000, (150, 170), 10_000, damage=50),
}
POWERS = ["repair", "rapid", "shield", "spread"]
# The tags that WorldGen's own frames use. Any tag that is still unknown is a drone.
ALIASES = {
    "mermaid": "weaver",
    "kamifish": "dart",
    "daemon": "raider",
    "golem": "hulk",
    "health": "repair",
    "gatling": "rapid",
    "invinsibility": "shield",
    "invincibility": "shield",
}

# Stand-ins for a backdrop that the game lacks: the first with a word that is in its name.
BACKDROPS = {
    "bright_stars": ("mid", "near", "bright"),
    "stars": ("star",),
    "red_nebula": ("red", "fire", "lava", "purple"),
    "belt": ("asteroid", "rock", "wreck", "debris"),
    "towers": ("industr", "city", "station", "factory"),
    "planet": ("planet", "moon"),
}

EXHAUST = tw.Emitter(
    rate=90, life=0.3, speed=620, direction=tw.math.pi, spread=0.14, size=44, size_to=8,
    color="#4f9cff", blend="add", layer=3,
)  # fmt: skip


def explosion(radius: float, color: str = "#ff9a3c") -> tw.Emitter:
    return tw.Emitter(
        burst=int(20 + radius), life=0.4 + radius / 200, life_variation=0.5, speed=radius * 7,
        speed_variation=1, drag=4, size=30 + radius / 2, size_to=6, color=color, blend="add",
        layer=7,
    )  # fmt: skip
