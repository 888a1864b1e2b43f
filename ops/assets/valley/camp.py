"""The tent, the seats and the lantern, and the jetty with its canoe."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from tickwork.ops.assets.valley import surfaces
from tickwork.ops.assets.valley.glb import Material, Model, Parts
from tickwork.ops.assets.valley.mesh import (
    TAU,
    UP,
    Mesh,
    box,
    curve,
    join,
    lathe,
    lattice,
    linear,
    mix,
    sheet,
    smooth,
    tube,
)
from tickwork.ops.assets.valley.rocks import log

IRON = Material("iron", roughness=0.5, metallic=0.6)


def pole(start: ArrayLike, end: ArrayLike, radius: float, sides: int = 6) -> Mesh:
    path = mix(start, end, [0, 0.001, 0.999, 1])
    return tube(path, (0, radius, radius, 0), sides)


def tent() -> Parts:
    """A ridge tent whose door, at +z, is tied open."""
    along, up = np.moveaxis(lattice(9, 13), -1, 0)
    sag = np.sin(along * np.pi)
    cloth, wood, ropes = [], [], []
    for side in (1, -1):
        x = 1.35 - up * 1.35 - np.sin(up * np.pi) * (0.06 + sag * 0.07)
        ripple = np.sin(along * 25 + up * 3) * 0.012 * (1 - up)
        y = 0.42 + up * 1.6 - sag * (0.07 * up - 0.04 * (1 - up)) + ripple
        roof = np.stack([x * side, y, (1.5 - along * 3) * side], -1)
        eave = roof[0] - (side * 0.06, 0, 0)
        cloth += [sheet(roof), sheet([eave * (1, 0, 1) - UP * 0.1, eave]).tinted(0.8)]
        front, back = (roof[:, 0], roof[:, -1])[::side]
        front, back = (np.vstack([edge[0] * (0.96, -0.2, 1), edge]) for edge in (front, back))
        cloth.append(sheet(mix(back[:, None], back[:, None] * (0, 1, 1), along[:1, ::6])))
        gathered = np.interp(front[:, 1], (0, 0.55, 1.2, 2), (0.7, 0.88, 0.55, 0))
        hem = front * np.stack([gathered, *np.ones((2, 10))], -1)
        flap = mix(front[:, None], hem[:, None], along[:1])
        flap[..., 2] += np.sin(along[:1] * 16) * 0.04 * (2 - flap[..., 1])
        cloth.append(sheet(flap, lattice(10, 13) * (0.1, 1)))
        wood.append(pole((0, -0.1, side * 1.5), (0, 2.25, side * 1.5), 0.028))
        guys = [(corner, corner * (1.55, 0, 1.15)) for corner in roof[0, ::6]]
        for start, peg in [*guys, ((0, 2.15, side * 1.5), np.array([side * 0.9, 0, side * 3]))]:
            ropes.append(pole(start, peg, 0.007, 3))
            wood.append(pole(peg - UP * 0.1, peg * 1.02 + UP * 0.16, 0.018, 4))
    wood.append(pole((0, 2.04, -1.65), (0, 2.04, 1.65), 0.025))
    floor = box((2.5, 0.06, 2.9)).tinted(linear("5a4c38"))
    bed = tube(
        [(0.55, 0.1, z) for z in (-1.2, -1.1, 0.7, 0.8)], [(0, 0), *[(0.38, 0.12)] * 2, (0, 0)], 8
    )
    plain = join([join(ropes).tinted(linear("b8a57e")), floor, bed.tinted(linear("8e3626"))])
    return [
        (join(cloth), surfaces.cloth()),
        (join(wood), surfaces.timber()),
        (plain, surfaces.PLAIN),
    ]


def logs(places: list[tuple[float, float]], length: float, radius: float) -> Parts:
    rng = np.random.default_rng(50)
    shifts = [(x, y, rng.normal(0, 0.04)) for x, y in places]
    bark, ends = (join(part.moved(shift) for shift in shifts) for part in log(length, radius))
    return [(bark, surfaces.bark()), (ends, surfaces.end_grain())]


def woodpile() -> Parts:
    rows = [(row, column) for row in range(3) for column in range(5 - row)]
    return logs([((c + r / 2 - 2) * 0.18, 0.08 + r * 0.155) for r, c in rows], 0.65, 0.088)


def lantern() -> Parts:
    """It hangs from the origin."""
    tank = lathe([(0, 0), (0.07, 0), (0.07, 0.04), (0.04, 0.06), (0, 0.06)], 10)
    hood = lathe([(0, 0.18), (0.06, 0.18), (0.03, 0.215), (0.03, 0.24), (0, 0.25)], 10)
    bail = curve(
        [(0, 0.03, -0.07), (0, 0.2, -0.075), (0, 0.32, 0), (0, 0.2, 0.075), (0, 0.03, 0.07)], 13
    )
    glass = lathe([(0.036, 0.06), (0.054, 0.1), (0.05, 0.145), (0.036, 0.18)], 10)
    frame = join([tank, hood, tube(bail, 0.006, 4)]).tinted(linear("4a4038"))
    flame = Material("lit glass", glow=(12, 6.5, 2.2))
    return [(frame.moved(UP * -0.32), IRON), (glass.moved(UP * -0.32), flame)]


def jetty() -> Parts:
    """Its deck is at the origin's height, and runs 9 metres along z to a post for a lantern."""
    rng, wood = np.random.default_rng(51), []
    for z in np.arange(0, 9, 0.22):
        plank = box((0.195, 0.045, rng.uniform(1.5, 1.65))).turned(TAU / 4 + rng.normal(0, 0.012))
        plank = replace(plank, uvs=plank.uvs * (0.3, 0.9) + rng.random(2))
        wood.append(plank.moved((rng.normal(0, 0.02), -0.02, z)).tinted(rng.uniform(0.6, 1)))
    for x in (-0.7, 0.7):
        wood.append(box((0.09, 0.16, 9)).moved((x * 0.85, -0.125, 4.4)).tinted(0.5))
        for z in (0.4, 3.2, 6, 8.7):
            top = 1.9 if x > 0 and z > 8 else rng.uniform(0.25, 0.5)
            wood.append(pole((x, -3, z), (x * rng.uniform(1, 1.08), top, z), 0.075, 8).tinted(0.6))
    wood.append(pole((0.8, 1.75, 8.7), (0.25, 1.8, 8.7), 0.03).tinted(0.6))
    return [(join(wood), surfaces.timber())]


def canoe() -> Parts:
    """It floats at the origin's height, with its floor above the water."""
    round_, along = np.moveaxis(lattice(21, 11) * 2 - 1, -1, 0)
    beam, sheer = 0.44 * (1 - np.abs(along) ** 2.3), 0.26 + 0.24 * along**4
    depth = np.cos(round_ * TAU / 4).clip(0) ** 0.6
    length = along * (2.3 - 0.25 * depth**3 * along**2)
    hull = np.stack([beam * np.sin(round_ * TAU / 4), sheer - depth * (sheer + 0.08), length], -1)
    inner = hull[:, ::-1] * (0.95, 1, 0.99)
    inner[..., 1] = np.maximum(inner[..., 1], 0.04)
    wood = [
        sheet(inner, lattice(21, 11) * 2),
        tube(hull[:, 0], 0.022, 5),
        tube(hull[:, -1], 0.022, 5),
    ]
    for z, width, breadth in ((-1.3, 0.6, 0.24), (0, 0.85, 0.07), (1.2, 0.64, 0.24)):
        wood.append(box((breadth, 0.025, width)).turned(TAU / 4).moved((0, 0.22, z)))
    shaft = [(0.1, 0.27, z) for z in (-0.2, 0.7, 0.85, 1.3, 1.33)]
    wood.append(tube(shaft, [(0.016, 0.016)] * 2 + [(0.08, 0.008)] * 2 + [(0, 0)], 6).turned(-0.2))
    outer = sheet(hull)
    paint = mix(linear("5e2018"), linear("b03a26"), smooth(-0.05, 0.15, outer.positions[:, 1]))
    varnished = join(wood).tinted((1, 0.8, 0.55))
    return [(outer.tinted(paint), surfaces.GLOSSY), (varnished, surfaces.timber())]


def models() -> dict[str, Model]:
    made = {thing.__name__: thing() for thing in (tent, woodpile, lantern, jetty, canoe)}
    made["seat"] = logs([(0, 0.18)], 1.9, 0.22)
    return {name: Model([parts]) for name, parts in made.items()}
