"""Patches of wild flowers. A texture has a stem on its left, and a head and a leaf on its right."""

from dataclasses import replace

import numpy as np

from tickwork.ops.assets.valley.glb import Model
from tickwork.ops.assets.valley.mesh import (
    GOLDEN_ANGLE,
    TAU,
    UP,
    Mesh,
    Random,
    heading,
    join,
    lattice,
    mix,
    sheet,
    smooth,
    srgb,
)
from tickwork.ops.assets.valley.paint import Canvas, ramp, turn
from tickwork.ops.assets.valley.sprays import foliage

GREENS = "41692f 5f8a3c 86a84e"
# Each part's left, top, width and height in the texture.
STEM, HEAD, LEAF = (0, 0, 0.25, 1), (0.5, 0, 0.5, 0.5), (0.5, 0.5, 0.5, 0.5)


def quad(part: tuple[float, ...], width: float, height: float) -> Mesh:
    """Upright on the origin."""
    points = [[(x, y, 0) for x in (-width / 2, width / 2)] for y in (0, height)]
    return replace(sheet(points), uvs=(lattice(2, 2)[::-1] * part[2:] + part[:2]).reshape(-1, 2))


def face_up(part: tuple[float, ...], width: float) -> Mesh:
    return quad(part, width, width).moved((0, -width / 2, 0)).turned(0, TAU / 4)


def greenery(rng: Random) -> Canvas:
    canvas = Canvas(512)
    canvas.line([0.125, 0.125 + 0.98j], ramp(GREENS, 0.6), 0.011)
    for index, height in enumerate(np.linspace(0.04, 0.42, 7)):
        reach = 0.16j * turn(0.7 - index % 2 * 1.4)
        canvas.leaf(0.125 + height * 1j, reach, ramp(GREENS, rng.random()), 0.14)
    for index in range(9):
        canvas.leaf(0.75 + 0.25j, 0.23 * turn(index * 0.66), ramp(GREENS, rng.random()), 0.16)
    return canvas


def patch(rng: Random, canvas: Canvas, plants: list[Mesh], radius: float) -> Model:
    placed = []
    for index, plant in enumerate(plants):
        yaw = index * GOLDEN_ANGLE
        made = plant.turned(rng.uniform(0, TAU)).turned(yaw, -rng.uniform(0, 0.22))
        made = made.scaled(rng.uniform(0.7, 1.15))
        placed.append(made.moved(heading(yaw) * radius * np.sqrt(index / len(plants))))
    material, levels = foliage("flowers", canvas, 0.35), []
    for shown in (placed, placed[::2]):
        whole = join(shown)
        whole = whole.shaded(0.55 + 0.45 * smooth(0, 0.5, whole.positions[:, 1]))
        levels.append([(whole.facing(whole.positions * (0.5, 0, 0.5) + UP), material)])
    return Model(levels)


def spikes(seed: int, colors: str, height: float) -> Model:
    rng = np.random.default_rng(seed)
    canvas = greenery(rng)
    for rise in np.linspace(0, 1, 21) ** 0.82:
        girth, whorl = 0.046 * (1.08 - rise) ** 0.55, 0.125 + (0.52 + rise * 0.46) * 1j
        # A whorl of florets, each a dark keel under a pale banner. The top ones are still buds.
        for side in np.array((-1, 1, -0.55, 0.55, 0)) + rng.normal(0, 0.13, 5):
            centre = whorl + side * girth + 1j * (abs(side) * 0.01 + rng.normal(0, 0.003))
            size, tone = 0.003 + girth * 0.2, 0.3 + rise * 0.3 + rng.normal(0, 0.12)
            bud = smooth(0.8, 1.1, rise)
            keel, banner = (mix(ramp(colors, tone + up), srgb("a9c078"), bud) for up in (0, 0.4))
            canvas.line([whorl, centre], ramp(GREENS, 0.4), 0.003)
            canvas.oval(centre, size * turn(-side * 0.4), keel, 0.72)
            canvas.oval(centre + size * (0.6j - side * 0.45), size * 0.6, banner)
    stem = quad(STEM, height / 4, height)
    plant = join([stem, stem.turned(TAU / 4), face_up(LEAF, 0.36).moved((0.12, height * 0.3, 0))])
    return patch(rng, canvas, [plant] * 9, 0.6)


def blooms(seed: int, colors: str, heart: str, petals: int, width: float) -> Model:
    rng = np.random.default_rng(seed)
    canvas, centre = greenery(rng), 0.75 + 0.75j
    for index in range(petals):
        way = turn(index * TAU / petals) * rng.uniform(0.112, 0.122)
        canvas.oval(centre + way, way, ramp(colors, rng.random()), min(0.95, 4.2 / petals))
    canvas.oval(centre, 0.06, srgb(heart))
    head = face_up(HEAD, width).turned(0, -0.65).moved((0, 0.55, 0))
    return patch(rng, canvas, [join([quad(STEM, 0.12, 0.55), head])] * 22, 0.8)


def models() -> dict[str, Model]:
    return {
        "lupins": spikes(30, "54489e 7c6cc6 a898e2 e6def6", 0.95),
        "fireweed": spikes(31, "a04a80 c868a4 e298c4 f6d6e6", 1.15),
        "daisies": blooms(32, "dddcd2 f4f2ea", "e8b224", 14, 0.1),
        "buttercups": blooms(33, "e8b81e f6d63a", "c98f18", 5, 0.075),
    }
