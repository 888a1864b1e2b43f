"""Land from a seed. Lengths here are shares of the terrain's size, and heights of its height.

Ridges and lowland are laid out on a coarse grid. That is doubled again and again, and each time
finer gullies are cut down the slopes that the last ones left.
"""

import numpy as np

from tickwork.content.land.description import Relief
from tickwork.content.land.noise import (
    Grid,
    axis,
    doubled,
    finer,
    hashed,
    layered,
    mixed,
    noise,
    ramp,
)
from tickwork.content.land.shores import has_sea

# The coarse grid's cells along the terrain's side.
COARSE_CELLS = 128
# Cells around a grid that are thrown away, as slopes and curves are wrong near an edge.
_MARGIN = 8
# Noise is made for about this many points at a time, so that its temporaries stay in the cache.
_BAND_POINTS = 2**14
# For a grid of that many cells, the depth of its gullies over their width, on a slope of one.
_DEPTHS = {128: 0.27, 256: 0.22, 512: 0.13}


def seeded(relief: Relief, cells: int, sides: int = 1) -> Grid:
    """`cells` to each of the terrain's sides, over a square that is `sides` of those wide."""
    density = COARSE_CELLS
    count = density * sides + 2 * _MARGIN
    line = axis(count, count / density)
    bands = np.array_split(line, count * count // _BAND_POINTS)
    heights, rugged = np.hstack([_laid_out(relief, line[None, :], z[:, None]) for z in bands])
    for period in (16, 8):
        heights += _gullies(heights, density, period, relief.seed) * rugged
    while density < cells:
        density *= 2
        heights, rugged = (_trimmed(doubled(grid)) for grid in (heights, rugged))
        heights += _gullies(heights, density, 8, relief.seed) * rugged
        heights += _lumps(len(heights), density, relief.seed) * (rugged + 0.12)
    return _trimmed(heights)[:: density // cells, :: density // cells]


def _trimmed(grid: Grid) -> Grid:
    return grid[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


def _laid_out(relief: Relief, x: Grid, z: Grid) -> tuple[Grid, Grid]:
    """The heights, and how mountainous each place is."""
    seed = relief.seed * 16
    bent_x = x + 0.055 * layered(x * 3 + 0.3, z * 3 + 0.6, seed + 1, 2)
    bent_z = z + 0.055 * layered(x * 3 + 0.8, z * 3 + 0.1, seed + 2, 2)
    lowland = 0.04 + 0.035 * layered(bent_x * 5 + 0.4, bent_z * 5 + 0.2, seed + 3, 3)
    ranges = noise(bent_x * 1.7 + 0.5, bent_z * 1.7 + 0.5, seed + 4)
    if relief.valley:
        rugged = _valley_sides(relief, bent_x, z, seed + 5)
        rugged *= np.clip(0.4 + 1.2 * relief.mountains + 0.3 * ranges, 0, 1.15)
    else:
        # Games begin at the origin, so mountains keep back from it, unless it is an island's heart.
        away = np.sqrt(x * x + z * z)
        away = ramp(away, 0.4, 0.0) if has_sea(relief) else ramp(away, 0.0, 0.45)
        rugged = ramp(ranges + 0.7 * away + 2.4 * relief.mountains, 1.0, 2.2)
        rugged *= min(4 * relief.mountains, 1.0)
    peaks = 0.22 + 0.8 * _ridges(bent_x * 2.9 + 0.2, bent_z * 2.9 + 0.7, seed + 6)
    return lowland + rugged * peaks, np.sqrt(rugged) * ramp(rugged, 0.0, 0.25)


def _valley_sides(relief: Relief, x: Grid, z: Grid, seed: int) -> Grid:
    """0 on the floor. Its bends grow away from the origin, so that mountains close each end."""
    middle = noise(z * 1.3 + 0.5, np.full_like(z, 0.5), seed) * 0.2 * ramp(abs(z), 0.0, 0.4)
    half = min(relief.valley / relief.size, 8.0) / 2
    closing = np.maximum(abs(z) - 0.3, 0) * (0.8 + 1.5 * half)
    across = x - middle
    return ramp(np.sqrt(across * across + closing * closing), 0.8 * half, half + 0.3)


def _ridges(x: Grid, z: Grid, seed: int) -> Grid:
    """Sharp crests, with lesser ones growing mostly from the high ground."""
    total, weight, size = np.zeros_like(x), np.ones_like(x), 0.62
    for octave in range(4):
        wave = noise(x, z, seed + 101 * octave)
        crest = np.maximum(1.04 - 1.25 * np.sqrt(wave * wave + 0.001), 0)
        crest *= crest * weight
        total += crest * size
        weight, size = np.minimum(crest * 1.5, 1), size * 0.42
        x, z = finer(x, z)
    return total


def _gullies(heights: Grid, density: int, period: int, seed: int) -> Grid:
    """Furrows about `period` cells apart that run downhill, and are deepest where it is steep.

    Each point of a lattice starts a wave across the slope, and the four nearest are blended.
    """
    south, east = np.gradient(heights)
    slope = np.sqrt(east * east + south * south) + 1e-9
    turns = (1.1 / period) / slope
    east *= turns
    south *= turns
    node, inside = np.divmod(np.arange(len(heights)) - len(heights) // 2, period)
    offset = inside.astype(np.float32)
    nodes = np.arange(node[0], node[-1] + 2)
    bits = hashed(nodes[None, :], nodes[:, None], seed + 7 * density + period)
    phases = (bits >> 16).astype(np.float32) / 65536
    node -= node[0]

    def wave_from(right: int, below: int) -> Grid:
        phase = phases[:, node + right][node + below]
        phase += south * (offset - right * period)
        phase -= east * (offset - below * period)[:, None]
        phase -= np.rint(phase)
        # From 0 on a sharp spur to 1 in a rounded furrow.
        np.abs(phase, out=phase)
        wave: Grid = phase * (4 - 4 * phase)
        return wave

    share = ramp(offset, 0, period)
    upper, lower = (mixed(wave_from(0, below), wave_from(1, below), share) for below in (0, 1))
    depth = np.minimum(slope, 4.5 / density) * (_DEPTHS.get(density, 0.06) * period)
    cut: Grid = (0.667 - mixed(upper, lower, share[:, None])) * depth
    return cut


def _lumps(points: int, density: int, seed: int) -> Grid:
    """Unevenness two cells wide."""
    nodes = np.arange(points // 2 + 1) - points // 4
    bits = hashed(nodes[None, :], nodes[:, None], seed + density)
    return doubled(((bits >> 16).astype(np.float32) - 32768) * np.float32(0.9 / 32768 / density))
