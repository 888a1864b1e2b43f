"""What grows below the trees: bushes, ferns, reeds, and the things to gather."""

import numpy as np

from tickwork.ops.assets.valley import sprays, surfaces
from tickwork.ops.assets.valley.glb import Material, Model, Parts
from tickwork.ops.assets.valley.mesh import (
    GOLDEN_ANGLE,
    TAU,
    UP,
    Mesh,
    Random,
    ball,
    curve,
    heading,
    join,
    lathe,
    linear,
    mix,
    sheet,
    smooth,
    tube,
)
from tickwork.ops.assets.valley.paint import Canvas, ramp
from tickwork.ops.assets.valley.trees import varied


def dome(rng: Random, count: int, radius: float, size: float) -> Mesh:
    cards = []
    for index, rise in enumerate(np.linspace(0.12, 1, count)):
        way = heading(index * GOLDEN_ANGLE, np.arcsin(rise)) * rng.uniform(0.8, 1.15)
        root, reach = way * (radius - size * 0.8), (way + rng.normal(0, 0.3, 3)) * size
        cards.append(varied(rng, sprays.loose_card(rng, root, reach)))
    leaves = join(cards)
    out = leaves.positions / radius
    light = 0.4 + 0.6 * smooth(0.2, 1, np.linalg.norm(out, axis=1))
    return leaves.shaded(light).facing(out + UP * 0.6)


def bush(level: int) -> Parts:
    count, size = ((64, 0.95), (22, 1.25))[level]
    leaves = sprays.leaf_spray("365a2a 4e7832 6e953d 97ad4e", 0.075, 256, 4)
    return [(dome(np.random.default_rng(20), count, 1.15, size), leaves)]


def berries() -> Parts:
    rng = np.random.default_rng(21)
    fruit = []
    for index, rise in enumerate(np.linspace(0.3, 0.98, 13)):
        bunch = heading(index * GOLDEN_ANGLE, np.arcsin(rise)) * 0.6
        for place in bunch + rng.normal(0, 0.03, (4, 3)):
            fruit.append(ball(0.026, 5).moved(place).tinted(linear("d8232a") * rng.uniform(0.6, 1)))
    leaves = sprays.leaf_spray("2c4f2c 3f6b35 5c8640 9a9a48", 0.1, 256, 4)
    return [(dome(rng, 70, 0.64, 0.5), leaves), (join(fruit), surfaces.GLOSSY)]


def mushrooms() -> Parts:
    rng, made = np.random.default_rng(22), []
    stalk = lathe([(0.2, -0.2), (0.24, 0.2), (0.16, 0.6), (0.17, 0.8), (0.58, 0.78)], 8)
    cap = lathe([(0.58, 0.78), (0.6, 0.86), (0.5, 1.02), (0.28, 1.14), (0, 1.18)], 10)
    cap = cap.tinted(mix(linear("e09a3c"), linear("a8481c"), smooth(0.8, 1.1, cap.positions[:, 1])))
    one = join([stalk.tinted(linear("e6d8b8")), cap])
    for index, size in enumerate((0.24, 0.17, 0.14, 0.1, 0.08)):
        yaw = index * GOLDEN_ANGLE
        leaning = one.scaled(size).turned(yaw, -rng.uniform(0.05, 0.3))
        made.append(leaning.moved(heading(yaw) * 0.14 * index**0.6))
    return [(join(made), surfaces.GLOSSY)]


def fern(level: int) -> Parts:
    rng, fronds = np.random.default_rng(23), []
    for index, rise in enumerate(np.linspace(0, 1, (12, 8)[level])):
        yaw, length = index * GOLDEN_ANGLE, rng.uniform(0.9, 1.25)
        elbow = heading(yaw, 0.7 + 0.55 * rise) * length * 0.6
        tip = elbow + heading(yaw, -0.35 + 0.8 * rise) * length * 0.5
        across = heading(yaw - TAU / 4, rng.normal(0, 0.2)) * length * (0.22, 0.28)[level]
        shape = (0, sprays.COARSE) if level else (0.25, sprays.FINE)
        made = sprays.card([0 * UP, elbow, tip], across, *shape)
        light = 0.35 + 0.65 * smooth(0.1, 0.8, np.linalg.norm(made.positions, axis=1))
        fronds.append(varied(rng, made.shaded(light).facing(made.positions * 0.6 + UP)))
    return [(join(fronds), sprays.frond())]


def crossed(count: int, width: float, height: float) -> Mesh:
    """Upright cards that show a whole texture, and lean apart."""
    top, foot = width / 2, width / 4
    points = [[(-foot, -0.05, 0), (foot, -0.05, 0)], [(-top, height, 0), (top, height, 0)]]
    card = sheet(points, np.array([[(0.25, 1), (0.75, 1)], [(0, 0), (1, 0)]]))
    cards = join(
        card.turned(0, -0.15).moved((0, 0, width * 0.2)).turned(index * GOLDEN_ANGLE)
        for index in range(count)
    )
    light = 0.55 + 0.45 * smooth(0, height, cards.positions[:, 1])
    return cards.shaded(light).facing(cards.positions * 0.4 + UP)


def reeds() -> Parts:
    rng, canvas = np.random.default_rng(24), Canvas(256)
    for index in range(34):
        foot, lean, top = rng.uniform(0.33, 0.67), rng.normal(0, 0.08), rng.uniform(0.5, 0.97)
        lean = np.clip(lean + (foot - 0.5) * 0.7, -0.27, 0.27) * top
        blade = curve([(foot, 0), (foot + lean * 0.3, top * 0.6), (foot + lean, top)], 9) @ (1, 1j)
        tone = rng.uniform(0, 0.6)
        for step in range(8):
            color = ramp("4c6430 73903f a3ac58 cdbb78", tone + step * 0.06)
            canvas.line(list(blade[step : step + 2]), color, 0.015 - step * 0.0013)
        if index > 28:
            canvas.line(list(blade[6:8]), ramp("4a3020 6e4a2c", rng.random()), 0.022)
    return [(crossed(6, 1.3, 1.7), sprays.foliage("reeds", canvas, 0.35))]


def lily_pads() -> Parts:
    rng, pads = np.random.default_rng(25), []
    for index in range(9):
        rim = [heading(yaw) for yaw in np.linspace(TAU - 0.2, 0.2, 9)]
        pad = sheet([np.zeros((9, 3)), np.array(rim)]).facing(UP).scaled(rng.uniform(0.13, 0.24))
        place = heading(index * GOLDEN_ANGLE) * 0.36 * index**0.6 + UP * (0.015 + index / 1000)
        color = ramp("47702f 6f923c 9aa047", rng.random()) ** 2.2
        pads.append(pad.turned(rng.uniform(0, TAU)).moved(place).tinted(color))
    petal = tube([(0, 0, 0), (0, 0.03, 0.05), (0, 0.09, 0.09)], [(0, 0), (0.03, 0.008), (0, 0)], 3)
    bloom = join(petal.turned(index * TAU / 7) for index in range(7)).tinted(linear("f4e6e4"))
    return [(join([*pads, bloom.moved((0.2, 0.02, 0.1))]), Material("lily", roughness=0.45))]


def models() -> dict[str, Model]:
    simple = {"berries": berries, "mushrooms": mushrooms, "reeds": reeds, "lily_pads": lily_pads}
    graded = {"bush": bush, "fern": fern}
    return {name: Model([plant()]) for name, plant in simple.items()} | {
        name: Model([plant(0), plant(1)]) for name, plant in graded.items()
    }
