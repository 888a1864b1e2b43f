"""Bark, timber and cloth, all of which tile."""

from functools import cache

import numpy as np

from tickwork.ops.assets.valley.glb import Material
from tickwork.ops.assets.valley.mesh import lattice, mix, smooth, srgb
from tickwork.ops.assets.valley.paint import bumps, cells, jpeg, noise, ramp

SIZE = 256
# Coloured by its vertices alone.
PLAIN = Material("plain", roughness=0.85)
GLOSSY = Material("glossy", roughness=0.4)


@cache
def bark(colors: str = "2b221c 54443a 756354 8f8170") -> Material:
    rng = np.random.default_rng(10)
    edge, plate = cells(rng, SIZE, 13, 5, warp=0.12)
    fibre = noise(rng, SIZE, 30, stretch=4)
    height = smooth(0, 0.35, edge) * (0.6 + 0.4 * plate) + fibre * 0.1
    color = ramp(colors, 0.15 + height * 0.62 + noise(rng, SIZE, 40) * 0.07)
    color = mix(color, srgb("87917a"), smooth(0.9, 2, noise(rng, SIZE, 5) + fibre / 2) * 0.6)
    return Material("bark", jpeg(color), jpeg(bumps(height * 3), 65))


@cache
def birch_bark() -> Material:
    rng = np.random.default_rng(11)
    color = ramp("b3aa9a d8d3c6 e9e6dc", 0.6 + noise(rng, SIZE, 2, stretch=0.3) * 0.25)
    color = mix(color, srgb("5c534a"), smooth(1.4, 2.2, noise(rng, SIZE, 7, stretch=0.1)) * 0.8)
    scars = noise(rng, SIZE, 2.2, stretch=0.35) + noise(rng, SIZE, 25) * 0.2
    return Material("birch bark", jpeg(mix(color, srgb("28231f"), smooth(1.15, 1.5, scars))))


@cache
def timber() -> Material:
    rng = np.random.default_rng(12)
    grain = noise(rng, SIZE, 12, stretch=14)
    color = ramp("54463a 8a7760 b09d82", 0.55 + grain * 0.17 + noise(rng, SIZE, 2) * 0.1)
    return Material("timber", jpeg(color), jpeg(bumps(grain * 0.4), 65), roughness=0.8)


@cache
def end_grain() -> Material:
    rng = np.random.default_rng(13)
    out = np.linalg.norm(lattice(128, 128) - 0.5, axis=-1) * 2
    rings = np.sin(out * 55 + noise(rng, 128, 2, rough=0.5) * 1.2)
    color = ramp(
        "6e5438 a4855c c4a97c", 0.75 - out * 0.2 + rings * 0.13 + noise(rng, 128, 9) * 0.08
    )
    return Material("end grain", jpeg(mix(color, srgb("3a2e25"), smooth(0.86, 0.93, out))))


@cache
def fur() -> Material:
    """Grey, to be coloured by the vertices."""
    rng = np.random.default_rng(15)
    hairs = noise(rng, 128, 30, stretch=1.5)
    tone = 0.6 + hairs * 0.13 + noise(rng, 128, 6) * 0.14
    return Material("fur", jpeg(ramp("a8a49e ffffff", tone)), jpeg(bumps(hairs * 0.15), 60), 1.0)


@cache
def cloth() -> Material:
    rng = np.random.default_rng(14)
    seams = smooth(0.03, 0.015, np.abs(lattice(SIZE, SIZE)[..., 0] * 4 % 1 - 0.5))
    tone = 0.65 + noise(rng, SIZE, 2) * 0.1 + noise(rng, SIZE, 70) * 0.04 - seams * 0.3
    creases = noise(rng, SIZE, 5, stretch=4, rough=0.4) * 0.9 + seams
    color = jpeg(ramp("94805a c2b088 d6c8a6", tone))
    return Material("canvas", color, jpeg(bumps(creases), 70), translucency=0.35)
