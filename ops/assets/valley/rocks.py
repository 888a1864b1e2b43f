"""Boulders and dead wood, with moss where the rain falls on them."""

from dataclasses import replace

import numpy as np

from tickwork.ops.assets.valley import surfaces
from tickwork.ops.assets.valley.glb import Material, Model, Parts
from tickwork.ops.assets.valley.mesh import (
    AHEAD,
    TAU,
    UP,
    Array,
    Mesh,
    Random,
    curve,
    join,
    lathe,
    lattice,
    mix,
    sheet,
    smooth,
    srgb,
    tube,
    unit,
)
from tickwork.ops.assets.valley.paint import bumps, cells, jpeg, noise, ramp

# A boulder's texture is a disc seen from above, whose rim is this far round from the top.
RIM = 2.2
MOSS = "2f4520 4f6a26 7d8e38"


def granite(rng: Random, size: int, colors: str) -> tuple[Array, Array]:
    """Colours, and heights of about -1 to 1."""
    edge, slab = cells(rng, size, 5, 7, warp=0.09)
    cracks = smooth(0.035, 0, edge) * smooth(-0.3, 0.8, noise(rng, size, 3))
    ledges = noise(rng, size, 3, stretch=0.6)
    ledges = ledges * 0.2 + (np.floor(ledges * 2) + smooth(0.7, 1, ledges * 2 % 1)) * 0.12
    height = ledges + slab * 0.2 - cracks * 0.3 + noise(rng, size, 30) * 0.03
    tone = 0.45 + slab * 0.12 + ledges * 0.16 - cracks * 0.3 + noise(rng, size, size / 4) * 0.07
    lichen = smooth(1.3, 1.7, noise(rng, size, 14) + noise(rng, size, 3) * 0.5 - 0.3)
    return mix(ramp(colors, tone), srgb("adb09a"), lichen * 0.55), height


def hewn(seed: int, uvs: Array, radii: tuple[float, float, float]) -> Array:
    """Where places in the texture lie on a ball from which slabs have split."""
    x, z = np.moveaxis(uvs * 2 - 1, -1, 0)
    down, yaw = np.hypot(x, z) * RIM, np.arctan2(x, z)
    ways = np.stack([np.sin(down) * np.sin(yaw), np.cos(down), np.sin(down) * np.cos(yaw)], -1)
    rng = np.random.default_rng(seed)
    cuts = unit(rng.normal(size=(20, 3))) / rng.uniform(0.7, 1, (20, 1))
    reach = (np.sum(np.maximum(ways @ cuts.T, 0) ** 22, -1) + 0.1) ** (-1 / 22)
    return np.asarray((ways * reach[..., None] + UP * 0.25) * radii)


def stone(seed: int, radii: tuple[float, float, float], sides: int) -> Mesh:
    round_, up = np.moveaxis(lattice(sides // 2 + 1, sides + 1), -1, 0)
    uvs = 0.5 + np.stack([np.sin(round_ * TAU), np.cos(round_ * TAU)], -1) * (1 - up[..., None]) / 2
    made = sheet(hewn(seed, uvs, radii), uvs)
    return made.shaded(0.55 + 0.45 * smooth(-0.1, 0.5, made.positions[:, 1] / radii[1]))


def boulder(seed: int, radii: tuple[float, float, float], moss: float, size: int = 512) -> Model:
    rng = np.random.default_rng(seed)
    color, height = granite(rng, size, "403e3c 716d66 a19b8f")
    points = hewn(seed, lattice(size, size), radii)
    level = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))[..., 1]
    tufts = noise(rng, size, 60)
    mossy = smooth(0, 0.2, level + noise(rng, size, 5) * 0.25 + tufts * 0.06 - 1.3 + moss)
    color = mix(color, ramp(MOSS, 0.5 + tufts * 0.14 + noise(rng, size, 8) * 0.16), mossy)
    height = height * (1 - mossy / 2) + mossy * (0.25 + tufts * 0.04)
    material = Material("boulder", jpeg(color, 74), jpeg(bumps(height * size / 50), 62))
    return Model([[(stone(seed, radii, sides), material)] for sides in (28, 14, 8)])


def log(length: float, radius: float, sides: int = 12) -> tuple[Mesh, Mesh]:
    """Along z: its bark and its sawn ends, which meet if `sides` is a multiple of four."""
    line = np.outer(np.linspace(-0.5, 0.5, 3), AHEAD) * length
    end = lathe([(radius, 0), (0, 0)], sides)
    end = replace(end, uvs=end.positions[:, ::2] / radius / 2 + 0.5).turned(0, -TAU / 4)
    ends = join(end.moved(line[-1]).turned(yaw) for yaw in (0, np.pi))
    return tube(line, radius, sides, tile=radius * 7), ends


def mossed(rng: Random, wood: Mesh) -> Mesh:
    share = smooth(
        0.1, 0.8, wood.normals[:, 1] + np.sin(wood.positions @ rng.normal(0, 2, 3)) * 0.4
    )
    return wood.tinted(mix((0.8, 0.75, 0.7), (0.55, 1, 0.2), share))


def fallen_log() -> Parts:
    rng = np.random.default_rng(41)
    line = curve([(0, 0.2, -2.6), (0.1, 0.24, -0.8), (-0.05, 0.2, 1), (0.15, 0.12, 2.8)], 12)
    line[[0, -1]] = line[[1, -2]] * 1.02
    wood = [tube(line, [0, *np.linspace(0.36, 0.24, 10), 0], 9, tile=1.7)]
    for root in line[3:10:2]:
        way = unit(rng.normal(0, 0.6, 3) + UP) * rng.uniform(0.6, 1.1)
        wood.append(tube([root, root + way * 0.6, root + way + AHEAD * 0.15], (0.08, 0.05, 0), 4))
    return [(mossed(rng, join(wood)), surfaces.bark())]


def stump() -> Parts:
    side = lathe([(0.62, -0.15), (0.44, 0.06), (0.34, 0.25), (0.31, 0.55)], 20)
    x, y, z = side.positions.T
    roots = 1 + np.sin(np.arctan2(x, z) * 5) * 0.28 * smooth(0.4, 0, y)
    points = np.stack([x * roots, y, z * roots], -1).reshape(4, 21, 3)
    wood = mossed(np.random.default_rng(42), sheet(points, side.uvs * (1, 0.5)))
    top = log(1.1, 0.31, 20)[1].turned(0, TAU / 4).tinted(0.6)
    return [(wood, surfaces.bark()), (top, surfaces.end_grain())]


def models() -> dict[str, Model]:
    return {
        "boulder": boulder(43, (1.15, 0.9, 1.0), 0.75),
        "slab": boulder(44, (1.3, 0.6, 0.9), 0.15),
        "log": Model([fallen_log()]),
        "stump": Model([stump()]),
    }
