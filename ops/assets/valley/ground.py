"""What the land is covered with: a picture and a normal map of each, which tile."""

import numpy as np

from tickwork.ops.assets.valley.mesh import TAU, Array, Random, mix, smooth
from tickwork.ops.assets.valley.paint import Canvas, bumps, cells, jpeg, noise, ramp, turn
from tickwork.ops.assets.valley.rocks import MOSS, granite

SIZE = 512
# Colours, and heights in texels.
Ground = tuple[Array, Array]


def litter(rng: Random, under: Array, colors: str, count: int, length: float) -> Ground:
    """Blades or needles, which are lighter the higher they lie."""
    canvas = Canvas(SIZE, tiles=True)
    for color in ramp(colors, np.linspace(0.1, 0.8, count) + rng.normal(0, 0.15, count)):
        root, reach = complex(*rng.random(2)), turn(rng.uniform(0, TAU)) * rng.uniform(0.5, 1)
        canvas.line([root, root + reach * length], color, 0.003)
    color, cover = canvas.layers()
    whole = mix(under, color, cover)
    return whole, whole.mean(-1) * 5


def meadow(rng: Random) -> Ground:
    under = ramp("3a4a20 4c6226", 0.5 + noise(rng, SIZE, 8) * 0.3)
    color, height = litter(rng, under, "486426 5f7f2e 78953a 9aa550", 22_000, 0.035)
    return color * mix(
        (0.94, 0.98, 1), (1.07, 1.02, 0.95), smooth(-2, 2, noise(rng, SIZE, 4))
    ), height


def forest_floor(rng: Random) -> Ground:
    under = ramp("2a2018 463624", 0.5 + noise(rng, SIZE, 12) * 0.3)
    color, height = litter(rng, under, "33291c 4c3d28 665234 806a42", 14_000, 0.03)
    tufts = noise(rng, SIZE, 90)
    mossy = smooth(-0.9, 0.1, noise(rng, SIZE, 4) + tufts * 0.3)
    moss = ramp(MOSS, 0.5 + tufts * 0.16 + noise(rng, SIZE, 12) * 0.12)
    return mix(color, moss, mossy * 0.9), height + mossy * (3 + tufts * 0.4)


def pebbled(rng: Random, ground: Ground, count: int, share: float) -> Ground:
    color, height = ground
    edge, which = cells(rng, SIZE, count, count, warp=0.04)
    dome = np.sqrt(smooth(0.08, 0.6, edge)) * (which < share)
    stones = ramp("5c5852 8a8172 74716c a39a88 7c6a56", which / share) * (
        0.7 + 0.35 * dome[..., None]
    )
    return mix(color, stones, smooth(0, 0.35, dome)), height + dome * SIZE / count / 4


def earth(rng: Random) -> Ground:
    lumps, grit = noise(rng, SIZE, 6), noise(rng, SIZE, 150)
    bare = ramp("4c4230 6c604a 8a7e66", 0.5 + lumps * 0.12 + grit * 0.09), lumps * 1.5 + grit * 0.2
    return pebbled(rng, pebbled(rng, bare, 90, 0.15), 36, 0.08)


def rock(rng: Random) -> Ground:
    color, height = granite(rng, SIZE, "45433f 726e68 9c968b")
    return color, height * 14


def files() -> dict[str, bytes]:
    made = {}
    for seed, cover in enumerate((meadow, forest_floor, earth, rock)):
        color, height = cover(np.random.default_rng(70 + seed))
        made[f"{cover.__name__}.jpg"] = jpeg(color, 72)
        made[f"{cover.__name__}_normal.jpg"] = jpeg(bumps(height), 50)
    return made
