"""Twigs and fronds, each drawn inside a kite, and the kite-shaped cards that show them."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from tickwork.ops.assets.valley.glb import Material
from tickwork.ops.assets.valley.mesh import UP, Array, Mesh, Random, curve, sheet, srgb, unit
from tickwork.ops.assets.valley.paint import Canvas, ramp, turn

# How wide the kite is at shares of its length.
KITE = ((0, 0.28, 0.6, 1), (0, 0.66, 1, 0))
FINE, COARSE = KITE[0], (0, 0.6, 1)


def card(
    spine: ArrayLike,
    across: Array,
    sag: float = 0,
    rows: Sequence[float] = COARSE,
) -> Mesh:
    """From the first point of `spine` to its last. Its edges hang `sag` of `across` lower."""
    along = np.asarray(rows)
    middle = curve(spine, 51)[np.rint(along * 50).astype(int)]
    out = np.outer(np.interp(along, *KITE), (-1, 0, 1) if sag else (-1, 1))
    drop = np.abs(out)[..., None] * UP * sag * np.linalg.norm(across)
    uvs = np.stack([0.5 + out / 2, 1 - along[:, None] + 0 * out], -1)
    return sheet(middle[:, None] + out[..., None] * across - drop, uvs)


def loose_card(rng: Random, root: Array, reach: Array, width: float = 0.45) -> Mesh:
    across = unit(np.cross(reach, rng.normal(size=3))) * np.linalg.norm(reach) * width
    return card([root, root + reach], across)


def foliage(name: str, canvas: Canvas, translucency: float) -> Material:
    return Material(
        name,
        canvas.png(),
        roughness=0.85,
        alpha="MASK",
        translucency=translucency,
        bent_normals=True,
    )


def inside(point: complex, margin: float) -> bool:
    return bool(abs(point.real - 0.5) + margin < np.interp(point.imag, *KITE) / 2)


def grown(root: complex, way: complex, length: float, bend: float, margin: float) -> list[complex]:
    """Points a hundredth apart, which stop short of the kite's edge."""
    points = [root]
    while len(points) < length * 100 and inside(points[-1] + way / 100, margin):
        points.append(points[-1] + way / 100)
        way *= turn(bend / 100)
    return points


def forks(stem: list[complex], first: int, gap: int) -> Iterator[tuple[complex, complex, int]]:
    """Places along a stem, its direction at each, and sides in turn."""
    for count, index in enumerate(range(first, len(stem) - 1, gap)):
        yield stem[index], (stem[index + 1] - stem[index]) * 100, 1 - count % 2 * 2


def needles(canvas: Canvas, rng: Random, twig: list[complex], colors: str, length: float) -> None:
    """Lighter toward the tip, where this year's growth is."""
    tone = rng.uniform(0, 0.4)
    for index, (place, way, _) in enumerate(forks(twig, 0, 1)):
        shade = tone + 0.5 * max(0.0, 1 - (len(twig) - index) / 9)
        canvas.line([place, place + way / 80], ramp(colors, shade - 0.1), length * 0.45)
        for color in ramp(colors, shade + rng.normal(0, 0.1, 6)):
            root = place + way * rng.random() / 100
            canvas.line([root, root + way * turn(rng.uniform(-1.1, 1.1)) * length], color, 0.003)


@cache
def spruce_spray() -> Material:
    rng, canvas = np.random.default_rng(1), Canvas(512)
    colors = "2f4a2b 426233 5c7b3b 869c48"
    stem = grown(0.5 + 0.02j, 1j, 0.95, 0, 0.005)
    canvas.line(stem, srgb("4a3a2b"), 0.012)
    for root, way, side in forks(stem, 9, 4):
        reach = rng.uniform(0.55, 1.15) * (0.12 + 0.62 * np.interp(root.imag + 0.2, *KITE))
        branch = grown(root, way * turn(side * rng.uniform(0.75, 1.05)), reach, -side * 0.7, 0.025)
        for fork, along, hand in forks(branch, 4, 3):
            length = min(0.11, abs(branch[-1] - fork) * 0.45 + 0.03) * rng.uniform(0.6, 1.2)
            needles(
                canvas, rng, grown(fork, along * turn(hand * 0.7), length, 0, 0.015), colors, 0.018
            )
        needles(canvas, rng, branch, colors, 0.02)
    needles(canvas, rng, stem[35:], colors, 0.022)
    return foliage("spruce needles", canvas, 0.18)


@cache
def pine_spray() -> Material:
    rng, canvas = np.random.default_rng(2), Canvas(512)
    stem = grown(0.5 + 0.02j, 1j, 0.87, 0, 0.005)
    tips = [(stem[-1], 1j)]
    canvas.line(stem, srgb("6b4a30"), 0.012)
    for root, way, side in forks(stem, 12, 7):
        branch = grown(root, way * turn(side * 0.9), rng.uniform(0.3, 0.6), -side * 0.9, 0.07)
        canvas.line([root, *branch], srgb("5c422c"), 0.007)
        tips.append((branch[-1], way * turn(side * 0.5)))
        for fork, along, hand in forks(branch, 9, 7):
            twig = grown(fork, along * turn(hand * 0.7), rng.uniform(0.05, 0.13), 0, 0.07)
            canvas.line([fork, *twig], srgb("5c422c"), 0.005)
            tips.append((twig[-1], along * turn(hand * 0.6)))
    for tip, way in tips:
        tone = rng.uniform(0.1, 0.5)
        for share in np.linspace(0, 1, 70):
            root = tip - way * 0.05 * rng.random()
            needle = way * turn(rng.normal(0, 0.8)) * rng.uniform(0.04, 0.07)
            color = ramp("2c4529 3f5e32 5b783b 829548", tone + share * 0.45)
            canvas.line([root, root + needle], color, 0.004)
    return foliage("pine needles", canvas, 0.2)


@cache
def leaf_spray(colors: str, leaf: float = 0.05, size: int = 512, layers: int = 3) -> Material:
    """A twig of leaves that are about `leaf` of its length."""
    rng, canvas = np.random.default_rng(3), Canvas(size)
    stem = grown(0.5 + 0.02j, 1j, 0.92, 0, 0.005)
    twigs = [stem[25:]]
    canvas.line(stem, srgb("4d3b2e"), 0.006)
    for root, way, side in forks(stem, 8, round(leaf * 330 / layers)):
        twig = grown(root, way * turn(side * 0.9), rng.uniform(0.2, 0.7), -side * 0.8, leaf)
        canvas.line([root, *twig], srgb("4d3b2e"), 0.004)
        twigs.append(twig)
    for layer in np.linspace(0, 0.3, layers):
        for twig in twigs:
            for root, way, side in forks(twig, 3, round(leaf * 55)):
                reach = way * turn(side * rng.uniform(0.3, 1.5)) * leaf * rng.uniform(0.75, 1.2)
                if inside(root + reach, leaf / 5) and rng.random() < 0.68:
                    color = ramp(colors, layer + rng.uniform(0, 0.5) + root.imag * 0.2)
                    canvas.leaf(root + reach / 6, reach, color, rng.uniform(0.26, 0.42))
    return foliage("leaves", canvas, 0.4)


@cache
def frond() -> Material:
    rng, canvas = np.random.default_rng(4), Canvas(256)
    stem = grown(0.5 + 0.01j, 1j, 0.98, 0, 0)
    for root, way, _ in forks(stem, 14, 6):
        for side in (1, -1):
            pinna = grown(root, way * turn(side * 1.3), 0.5, -side * 0.3, 0.012)
            tone = 0.15 + root.imag * 0.5 + rng.uniform(0, 0.25)
            for fork, along, hand in forks(pinna, 0, 1):
                length = min(0.029, 0.006 + abs(pinna[-1] - fork) * 0.09)
                color = ramp("3f6a2a 5c8c33 8bb046", tone + rng.normal(0, 0.07))
                canvas.leaf(fork, along * turn(hand * 1.1) * length, color, 0.42)
    canvas.line(stem, srgb("6f8437"), 0.012)
    return foliage("fern", canvas, 0.4)
