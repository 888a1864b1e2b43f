"""Spruce, pine and birch, each at three levels of detail."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from tickwork.ops.assets.valley import sprays, surfaces
from tickwork.ops.assets.valley.glb import Model, Parts
from tickwork.ops.assets.valley.mesh import (
    GOLDEN_ANGLE,
    TAU,
    UP,
    Array,
    Mesh,
    Random,
    curve,
    heading,
    join,
    mix,
    smooth,
    tube,
    unit,
)

GREEN_LEAVES = "42682a 5f8a31 86a93f aec154"
GOLDEN_LEAVES = "a5762a cf9f2e e6bf3f efd866"
# At each level of detail: a trunk's sides, and the shares of its height that have a ring.
TRUNKS = (
    (9, (0, 0.025, 0.06, 0.2, 0.4, 0.6, 0.8, 1)),
    (5, (0, 0.05, 0.3, 0.6, 1)),
    (3, (0, 0.4, 1)),
)


def spine(rng: Random, height: float, wander: float) -> Array:
    """A hundred and one points up a trunk, from below the ground so that it stands on a slope."""
    points = np.outer(np.linspace(-0.4, height, 6), UP)
    points[1:, ::2] += np.cumsum(rng.normal(0, wander, (5, 2)), axis=0)
    return curve(points, 101)


def trunk(line: Array, radius: float, level: int) -> Mesh:
    sides, rings = TRUNKS[level]
    shares = np.array(rings)
    radii = radius * (1.02 - shares**1.3 + 0.75 * np.exp(-shares * 35))
    made = tube(line[np.rint(shares * 100).astype(int)], radii, sides, tile=1.7)
    return made.tinted(mix((0.5, 0.62, 0.36), (1, 1, 1), smooth(0, 1.2, made.positions[:, 1])))


def varied(rng: Random, leaves: Mesh) -> Mesh:
    warmth = rng.uniform(-0.14, 0.14)
    return leaves.tinted(np.array([0.88 + warmth, 0.95, 0.88 - warmth]) * rng.uniform(0.8, 1.05))


def snags(rng: Random, line: Array, bare: float, level: int) -> list[Mesh]:
    """The dead branches below a crown, for the nearest level of a tree that has room for them."""
    made = []
    for index, share in enumerate(np.linspace(0.11, bare, 12 * (level == 0 and bare > 0.2))):
        yaw, length = index * GOLDEN_ANGLE, rng.uniform(0.7, 1.3) * (0.5 + share * 6)
        path = [0 * UP, heading(yaw, -0.1) * length / 2, heading(yaw + 0.15, -0.3) * length]
        made.append(tube(line[round(share * 100)] + path, (0.04, 0.022, 0), 3).tinted(0.7))
    return made


def spruce(seed: int, height: float, spread: float, bare: float, level: int) -> Parts:
    """`spread` is the length of its lowest boughs, which are `bare` of the way up."""
    rng = np.random.default_rng(seed)
    line = spine(rng, height, 0.04)
    count, width = ((170, 0.38), (104, 0.48), (60, 0.64))[level]
    boughs = []
    for index, rise in enumerate(np.linspace(0, 1, count) ** 0.8):
        # The furthest level's boughs are flat, so they hang more steeply, from higher up.
        root = line[round((bare + (0.995 - bare) * rise) * 100 + 5 * (1 - rise) * (level == 2))]
        full = spread * (1.1 - rise) ** 0.85 * (0.8 + 0.2 * smooth(0, 0.12, rise))
        length = full * rng.uniform(0.72, 1.15)
        yaw = index * GOLDEN_ANGLE + rng.normal(0, 0.25)
        pitch = -0.58 + 0.55 * rise**2 + rng.normal(0, 0.08) - 0.42 * (level == 2)
        elbow = root + heading(yaw, pitch - 0.15) * length * 0.6
        tip = elbow + heading(yaw, pitch + 0.4) * length * 0.55
        across = heading(yaw - TAU / 4, rng.normal(0, 0.2)) * (length * width + 0.14)
        rows = sprays.COARSE if level else sprays.FINE
        sag = rng.uniform(0.6, 1) * (level < 2)
        bough = sprays.card([root, elbow, tip], across * 0.85, sag, rows)
        out = (bough.positions - root) * (1, 0, 1) / full
        light = (0.3 + 0.7 * smooth(0.1, 0.9, np.linalg.norm(out, axis=1))) * (0.85 + 0.15 * rise)
        boughs.append(varied(rng, bough.shaded(light).facing(out + UP * 0.55)))
    for yaw in (0, TAU / 4):
        leader = sprays.card([line[100], line[100] + UP * 0.7], heading(yaw) * 0.16)
        boughs.append(leader.facing(leader.positions - line[80]).tinted(0.85))
    wood = join([trunk(line, height * 0.015, level), *snags(rng, line, bare, level)])
    wood = wood.shaded(1 - 0.6 * smooth(bare * 0.5, bare + 0.15, wood.positions[:, 1] / height))
    return [(wood, surfaces.bark()), (join(boughs), sprays.spruce_spray())]


def crown(rng: Random, clumps: Iterable[tuple[Array, list[Mesh]]]) -> Mesh:
    """Cards around their clumps' centres, shaded as round clumps within a round whole."""
    centres, meshes = zip(*((centre, join(cards)) for centre, cards in clumps), strict=True)
    everything = join(meshes).positions
    middle, radii = everything.mean(0), everything.std(0) * 2
    shaded = []
    for centre, leaves in zip(centres, meshes, strict=True):
        out, local = (leaves.positions - middle) / radii, unit(leaves.positions - centre)
        open_air = np.linalg.norm(out, axis=1) + local[:, 1] * 0.25
        lit = leaves.shaded(0.42 + 0.58 * smooth(0.2, 1.05, open_air))
        shaded.append(varied(rng, lit.facing(out * 0.9 + local * 0.55 + UP * 0.45)))
    return join(shaded)


def limbs(
    rng: Random, line: Array, count: int, bare: float, reach: Callable[[float], tuple[float, float]]
) -> list[Array]:
    """Three points along each. `reach` gives a length and a pitch from the share of the way up."""
    made = []
    for index, rise in enumerate(np.linspace(0, 1, count)):
        root = line[round((bare + (0.96 - bare) * rise) * 100)]
        length, pitch = reach(rise)
        length *= rng.uniform(0.65, 1.2)
        yaw = index * GOLDEN_ANGLE + rng.normal(0, 0.4)
        elbow = root + heading(yaw, pitch) * length / 2
        tip = elbow + heading(yaw + rng.normal(0, 0.3), pitch + rng.normal(0, 0.3)) * length / 2
        made.append(np.array([root, elbow, tip]))
    return made


def timberwork(line: Array, radius: float, boughs: list[Array], level: int) -> Mesh:
    shown = (boughs, [bough[::2] for bough in boughs[:8]], [])[level]
    sticks = [tube(each, np.linspace(radius / 3.5, 0.015, len(each)), 3) for each in shown]
    return join([trunk(line, radius, level), *(stick.tinted(0.55) for stick in sticks)])


def pine(seed: int, height: float, level: int) -> Parts:
    rng = np.random.default_rng(seed)
    line = spine(rng, height, 0.2)
    boughs = limbs(rng, line, 24, 0.52, lambda up: (3.5 - 2.4 * up**2, 0.1 + 0.6 * up**2))
    count, size = ((16, 1.75), (6, 2.4), (2, 3.4))[level]
    clumps = []
    for _, elbow, tip in boughs:
        cards = []
        for index in range(count):
            way = heading(index * GOLDEN_ANGLE + tip[0] * 9, rng.uniform(-0.1, 0.65)) * size
            root = mix(elbow, tip, rng.uniform(0.3, 1.1)) + rng.normal(0, 0.16, 3) - way * 0.3
            cards.append(sprays.loose_card(rng, root, way, 0.4))
        clumps.append((tip - UP * 0.4, cards))
    wood = timberwork(line, height * 0.015, boughs, level)
    # The bark is grey at the foot, and a papery orange higher up.
    wood = wood.tinted(mix((0.5, 0.58, 0.66), (1, 0.88, 0.72), smooth(2, 9, wood.positions[:, 1])))
    bark = surfaces.bark("3a2a20 7a563c a37652 bd9670")
    return [(wood, bark), (crown(rng, clumps), sprays.pine_spray())]


def birch(seed: int, height: float, colors: str, level: int) -> Parts:
    rng = np.random.default_rng(seed)
    line = spine(rng, height, 0.17)
    boughs = limbs(rng, line, 18, 0.27, lambda up: (height * (0.29 - 0.22 * up**1.6), 0.6 + up / 2))
    count, size = ((24, 1.5), (8, 2.2), (3, 3.1))[level]
    clumps = []
    for bough in boughs:
        cards = []
        for place in curve(bough, count * 3 // 2)[-count:]:
            outward = unit((place - bough[0]) * (1, 0, 1))
            way = unit(outward * 0.45 + rng.normal(0, 0.55, 3) - UP * 0.5) * size
            cards.append(sprays.loose_card(rng, place + rng.normal(0, 0.25, 3) - way * 0.25, way))
        clumps.append((bough[1], cards))
    wood = timberwork(line, height * 0.012, boughs, level)
    return [(wood, surfaces.birch_bark()), (crown(rng, clumps), sprays.leaf_spray(colors))]


def models() -> dict[str, Model]:
    kinds = {
        "spruce": partial(spruce, 1, 17, 4.1, 0.14),
        "spruce_tall": partial(spruce, 2, 23, 4.0, 0.27),
        "spruce_young": partial(spruce, 3, 5, 1.9, 0.17),
        "pine": partial(pine, 4, 19),
        "birch": partial(birch, 5, 13, GREEN_LEAVES),
        "birch_golden": partial(birch, 6, 12, GOLDEN_LEAVES),
    }
    return {name: Model([tree(level) for level in range(3)]) for name, tree in kinds.items()}
