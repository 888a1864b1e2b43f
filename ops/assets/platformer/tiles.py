"""Each land's ground, painted from the shape of what lies round a cell, and what grows on it."""

from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np

from tickwork.ops.assets.pixels import (
    Field,
    Mask,
    Pixels,
    blank,
    drawn,
    fill,
    grid,
    grown,
    outlined,
    puffs,
    rgba,
    shaded,
    shifted,
    stamp,
    standing,
)
from tickwork.ops.assets.platformer.backdrops import crystals, pine
from tickwork.ops.assets.platformer.props import boards

TILE = 16
VARIANTS = 3


@dataclass(frozen=True)
class Land:
    """Ramps of colour, from light to dark."""

    turf: str
    rock: str
    water: str
    blooms: str


LANDS = {
    "meadow": Land(
        "c4f06b 7fd14f 4aa84d 2a7550",
        "e0a869 c4854f a3663f 804b38 613833 4d2c30",
        "e6fbff 6fcdf5d9 3f9be0d9",
        "w r Y",
    ),
    "cave": Land(
        "a8f7e0 4fd1c0 2f94a3 235c80",
        "8a86c9 6963ab 4f488c 38326b 272252 1a163b",
        "c9fbff 45c4e6cc 2a6fb8d9",
        "a p a",
    ),
    "cliffs": Land(
        "ffd98a e8a05e b8675a 7d3f57",
        "c490ad 9c6b99 754d82 54376b 3b2754 291c40",
        "ffd6c2 7a5cb8d9 453687e6",
        "w i p",
    ),
}
_Y, _X = np.indices((TILE, TILE))
SHAPES: dict[str, Mask] = {"#": _X >= 0, ".": _X < 0, "/": _X + _Y >= TILE - 1, "\\": _Y >= _X}
PLANTS = [
    "..1..... ..2...1. 1.2..2.. 2.3.12.1 .2323.3.",
    "....1... 1...2... .2.23..1 .3.3..2.",
    ".f... fyf.. .f... .3.2. .32.. .3...",
    ".....f. .f..fyf fyf..f. .f...3. .3..23. .32..3. .3...3.",
    "..ff.. .fwff. ffffff ..ct.. ..ct..",
    "..556... .55667.. 5566677. 66677756",
]
VINES = [
    "32.3..23 .3.2..3. .2....3. .3....2. 23....1. .3...... .2...... .1......",
    "3.23.3 2..3.2 ...2.. ...32. ...3.. ..23.. ...3.. ...2.. ...32. ...2.. ...1..",
]
SPIKE = "..w.. ..w.. ..sS. .wsS. .wsS. .ssSk wssSk sssSk"


@cache
def _stones(variant: int) -> Field:
    """How much darker each pixel of a tile of stones is than their colour."""
    random = Random(variant)
    # The stones on a tile's edge are the same in every variant, so that all of them meet.
    inner = [(8 + random.random() * 2, 6 + random.random() * 4)]
    seeds = np.array([(1, 1), (2.5, 9), (9.5, 0), *inner])
    middles = np.concatenate([np.add(seeds, (y, x)) for y in (-16, 0, 16) for x in (-16, 0, 16)])
    dy, dx = _Y[..., None] - middles[:, 0], _X[..., None] - middles[:, 1]
    away = np.hypot(dy * 1.2, dx)
    nearest, two = away.argmin(axis=2), np.sort(away, axis=2)[..., :2]
    gap, middle = two[..., 1] - two[..., 0], middles[nearest]
    upper = (_Y - middle[..., 0]) + (_X - middle[..., 1]) * 0.5 < 0
    dark = np.select([gap < 1.1, (gap < 3) & upper, gap < 3], [0.45, -0.14, 0.16], 0.0)
    return np.asarray(dark + nearest % 2 * 0.1)


@cache
def _depths(around: str) -> tuple[Mask, Field, Field]:
    """Of the middle of nine cells: what is solid, and how far from any air and air above."""
    solid = np.block([[SHAPES[cell] for cell in around[row : row + 3]] for row in (0, 3, 6)])
    if not set(around) & set("/\\"):
        for _ in range(2):  # wear the corners round
            beside = shifted(solid, 1, 0) & shifted(solid, -1, 0)
            flat = shifted(solid, 0, 1) & shifted(solid, 0, -1)
            worn = ~beside & ~flat
            worn[[0, -1]] = worn[:, [0, -1]] = False
            solid = solid & ~worn
    air, depth, under = ~solid, np.zeros(solid.shape), np.zeros(solid.shape)
    above = air
    for step in range(TILE):
        depth += ~air
        under += ~above
        air = grown(air) | (shifted(air, 1, 1) | shifted(air, -1, 1)) & (step % 3 == 2)
        above = above | shifted(above, 0, 1)
    middle = np.s_[TILE:-TILE, TILE:-TILE]
    return solid[middle], depth[middle], under[middle]


def ground(land: Land, around: str, variant: int) -> Pixels:
    solid, depth, under = _depths(around)
    share = np.maximum(depth - 5, 0) / 13 + 0.2 + _stones(variant)
    if depth.min() == TILE:
        share[:] = 1
    speck = np.hypot(_X - 4 - variant * 3, (_Y - 13 + variant * 3) * 1.5) < variant * 1.3
    share[speck & (depth == TILE)] = 0.8
    image = shaded(share, land.rock, 0)
    hem = 5.2 + 1.4 * np.sin(_X * np.pi / 4) + np.sin(_X * np.pi / 8) * (variant - 1)
    image[under < hem + 2] = rgba(land.rock.split()[4])
    image[depth == 1] = rgba("#")
    turf = np.select([under < 2, under < hem - 2, under < hem - 0.7], [0, 0.33, 0.66], 1.0)
    fill(image, under < hem + 0.5, shaded(turf, land.turf, 0))
    image[(depth == 1) & (under > 1) & (under < hem + 0.5)] = rgba(land.turf.split()[3])
    image[~solid] = 0
    return image


def wall(land: Land, variant: int) -> Pixels:
    """The back of a hollow."""
    return shaded(0.78 + _stones(variant) * 0.45, land.rock, 0)


def plank(left_end: bool, right_end: bool) -> Pixels:
    board = outlined(np.hstack([boards(8, 4, "c l b")] * 4))
    board[-1, 1:-1:8] = rgba("B")
    start = 0 if left_end else 18 if right_end else 9
    image = stamp(blank(TILE, TILE), board[:, start : start + TILE], 0, 0)
    if left_end or right_end:
        stamp(image, outlined(drawn("bB bB BB")), 3 if left_end else 9, 5)
    return image


def spikes() -> Pixels:
    return standing(outlined(np.hstack([drawn(SPIKE)] * 3)[:, :14])[:-1], TILE, TILE)


def water(land: Land, phase: float | None) -> Pixels:
    """Its surface at that share of a wave, or its depths."""
    foam, shallow, deep = land.water.split()
    if phase is None:
        return np.tile(rgba(deep), (TILE, TILE, 1))
    depth = _Y - np.round(5 + 1.2 * np.sin(2 * np.pi * (_X / TILE + phase)))
    image = shaded(depth / 9, f"{shallow} {deep}", 0.8)
    image[depth == 0] = rgba(foam)
    image[depth < 0] = 0
    return image


def _growing(land: Land, art: str, bloom: str = "w") -> Pixels:
    colors = dict(zip("1234567", land.turf.split() + land.rock.split()[:3], strict=True))
    return drawn(art, **colors, f=rgba(bloom).tobytes().hex())


def plants(land: Land) -> list[Pixels]:
    kinds = [(art, bloom) for art in PLANTS for bloom in land.blooms.split()]
    parts = [_growing(land, *kind) for kind in kinds]
    return [
        stamp(blank(TILE, TILE), part, number % 3 * 4, TILE - len(part))
        for number, part in enumerate(parts)
    ]


def vines(land: Land) -> list[Pixels]:
    return [stamp(blank(TILE, TILE), _growing(land, art), 4, 0) for art in VINES]


def _crown(width: int, height: int, count: int, colors: str, seed: int) -> Pixels:
    random, discs = Random(seed), []
    for number in range(count):
        turn, out = number * 2.4, np.sqrt((number + 0.5) / count)
        x, y = np.cos(turn) * out * (width / 2 - 12), np.sin(turn) * out * (height / 2 - 11)
        discs.append((width / 2 + x, height / 2 + y, 7 + random.random() * 3.5))
    discs.sort(key=lambda disc: -disc[1])
    return puffs(width, height, discs, colors, 0.9)


def _tree(crown: Pixels, height: int, bark: str) -> Pixels:
    image = blank(crown.shape[1], height)
    x, y = grid(image)
    dx = x - crown.shape[1] / 2 + 1.5 * np.sin(y / 9)
    half = 3 + np.maximum(y - height + 9, 0) ** 2 / 18
    grain = 0.5 + dx / half * 0.4 + 0.18 * np.sin(dx * 2.4 + y / 4)
    fill(image, (np.abs(dx) < half) & (y > len(crown) / 2), shaded(grain, bark, 0))
    return stamp(image, crown, 0, 0)


def scenery(name: str) -> dict[str, Pixels]:
    """What a level's `T` and `t` stand for."""
    leaves = "c4f06b 8fd957 5cb84f 3a914f 286b4d"
    if name == "meadow":
        large = _tree(_crown(72, 58, 26, leaves, 1), 84, "b B 4d2c30")
        small = _crown(44, 30, 8, leaves, 2)[:19]
    elif name == "cave":
        large, small = crystals(46, "w a A n"), crystals(24, "w p P v")
    else:
        large = _tree(pine(60, "b8678a 5c4a80 3b3566 2c2752"), 72, "754d82 54376b 3b2754")
        small = _crown(44, 30, 8, "ffc78f e88a7d b85c7d 7d3f73 54306b", 2)[:19]
    edge = "24523f" if name == "meadow" else "221a45"
    return {"T": outlined(large, edge)[:-1], "t": outlined(small, edge)[:-1]}
