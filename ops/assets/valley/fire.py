"""The hearth, its flames, and the fireflies: the things that shine."""

import numpy as np

from tickwork.ops.assets.valley import surfaces
from tickwork.ops.assets.valley.camp import IRON, pole
from tickwork.ops.assets.valley.glb import Material, Model
from tickwork.ops.assets.valley.mesh import (
    GOLDEN_ANGLE,
    TAU,
    UP,
    ball,
    curve,
    heading,
    join,
    lathe,
    lattice,
    linear,
    sheet,
    smooth,
    tube,
)
from tickwork.ops.assets.valley.paint import bumps, cells, jpeg, noise, picture, ramp, saved
from tickwork.ops.assets.valley.rig import Clip, Move, Moves, Rig, wave
from tickwork.ops.assets.valley.rocks import granite, stone

TONGUES, SPARKS, FIREFLIES = 9, 12, 20


def hearth() -> Model:
    """A ring of stones and embers, under a pot on a tripod."""
    rng = np.random.default_rng(60)
    stones = [
        stone(index, (0.19, rng.uniform(0.13, 0.19), 0.15), 10).moved((0, 0, 0.62)).turned(yaw)
        for index, yaw in enumerate(np.arange(12) * TAU / 12)
    ]
    color, height = granite(rng, 128, "343230 5e5a55 878278")
    sticks = join(
        pole(heading(yaw) * 0.42, heading(yaw + 1) * 0.06 + UP * 0.4, rng.uniform(0.04, 0.06))
        for yaw in np.arange(7) * TAU / 7
    )
    sticks = sticks.shaded(0.5 - 0.45 * smooth(0, 0.3, sticks.positions[:, 1]))
    legs = [
        pole(heading(yaw) * 0.95, heading(yaw) * -0.1 + UP * 1.85, 0.022) for yaw in (1, 3.1, 5.2)
    ]
    pot = lathe([(0, 0), (0.11, 0.01), (0.16, 0.08), (0.14, 0.2), (0.15, 0.22), (0, 0.19)], 12)
    bail = tube(
        curve([(0, 0.2, -0.14), (0, 0.34, -0.07), (0, 0.34, 0.07), (0, 0.2, 0.14)], 8), 0.006, 3
    )
    iron = join([pot, bail, pole(UP * 0.35, UP * 0.8, 0.006, 3)]).moved(UP * 0.88)
    edge, coal = cells(rng, 128, 22, 9)
    heat = (smooth(0.3, 0, edge) * 0.6 + coal * 0.4) * smooth(0.1, 0.7, lattice(128, 128)[..., 1])
    embers = Material(
        "embers", jpeg(ramp("0c0808 581204 e0480c ffa030", heat)), glow=(1.5, 1.5, 1.5)
    )
    parts = [
        (join(stones), Material("stones", jpeg(color), jpeg(bumps(height * 3)))),
        (join([sticks, *legs]), surfaces.bark()),
        (iron.tinted(linear("2e2b2a")), IRON),
        (lathe([(0.55, 0), (0.3, 0.07), (0, 0.1)], 12), embers),
    ]
    return Model([parts])


def tongue() -> Material:
    rng = np.random.default_rng(61)
    x, down = np.moveaxis(lattice(128, 128), -1, 0)
    x = (x - 0.5) * 2 + noise(rng, 128, 2, stretch=1.5, rough=0.4) * 0.16 * (1 - down)
    girth = np.sin(np.pi * down**1.7) ** 0.9 * 0.85 + 1e-3
    heat = (1 - np.abs(x) / girth) * (0.4 + 0.6 * down) + noise(rng, 128, 7, stretch=4) * 0.08
    color = ramp("c8300a f06a12 ffa830 ffdc88", heat * 1.2)
    image = saved(picture(np.dstack([color, smooth(0.02, 0.45, heat) * 0.85])), "PNG")
    return Material("flame", image, alpha="BLEND", glow=(2.6, 2.1, 1.6))


def burn(share: float) -> Moves:
    moves = {}
    for index in range(TONGUES):
        lag, beats = index * 0.382, 3 + index % 3
        # Each tongue leaps up, thins out, and starts again from nothing.
        age = (share * beats + lag) % 1
        girth = float(np.sin(np.pi * age)) ** 0.6
        sway = wave(share * 4, lag) * 0.14, 0.0, wave(share * 5, lag * 2) * 0.14
        moves[f"tongue{index}"] = Move(
            *sway, (0, age**2 * 0.2, 0), (girth, 0.55 + age * 0.7, girth)
        )
    for index in range(SPARKS):
        age = (share + index / SPARKS) % 1
        x, _, z = heading(index * GOLDEN_ANGLE + age * 4) * (0.1 + age * 0.35)
        size = float(smooth(0, 0.1, age) * smooth(0.95, 0.4, age))
        moves[f"spark{index}"] = Move(shift=(x, age * (1.6 + index % 3 / 2), z), scale=(size,) * 3)
    return moves


def flames() -> Model:
    rig, cards, sparks = Rig(clips={"burn": Clip(2.4, burn, 61)}), [], []
    rig.add("root", "", (0, 0, 0))
    for index in range(TONGUES):
        foot = heading(index * GOLDEN_ANGLE) * 0.07 * index**0.5 + UP * 0.08
        points = [[(x, y, 0) for x in (-0.22, 0.22)] for y in (0, 0.85 - index * 0.045)]
        card = sheet(points, lattice(2, 2)[::-1]).turned(index * 1.1).moved(foot)
        cards.append(card.bound(rig.add(f"tongue{index}", "root", foot)))
    for index in range(SPARKS):
        bone = rig.add(f"spark{index}", "root", UP * 0.4)
        sparks.append(ball((0.006, 0.016, 0.006), 3).moved(UP * 0.4).bound(bone))
    glowing = Material("spark", glow=(24, 8, 1.4))
    return Model([[(join(cards), tongue()), (join(sparks), glowing)]], rig)


def drift(share: float) -> Moves:
    moves = {}
    for index in range(FIREFLIES):
        lag = index * 0.382
        shift = wave(share, lag) * 0.9, wave(share * 2, lag * 3) * 0.25, wave(share, lag * 2) * 0.9
        size = float(smooth(-0.5, 0.4, wave(share * (2 + index % 3), lag * 5)))
        moves[f"fly{index}"] = Move(shift=shift, scale=(size,) * 3)
    return moves


def fireflies() -> Model:
    rng, rig, flies = np.random.default_rng(62), Rig(clips={"drift": Clip(12, drift, 41)}), []
    rig.add("root", "", (0, 0, 0))
    for index in range(FIREFLIES):
        place = rng.uniform((-5, 0.7, -5), (5, 2, 5))
        flies.append(ball(0.016, 4).moved(place).bound(rig.add(f"fly{index}", "root", place)))
    return Model([[(join(flies), Material("firefly", glow=(4, 5, 0.7)))]], rig)


def models() -> dict[str, Model]:
    return {"hearth": hearth(), "flames": flames(), "fireflies": fireflies()}
