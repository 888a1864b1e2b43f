"""Noise in float32, by operations that round alike on every CPU."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Of float32. NumPy's stubs wrongly widen that in arithmetic with Python's floats.
Grid = NDArray[np.floating[Any]]


def hashed(column: Any, row: Any, seed: int) -> NDArray[np.uint32]:
    """32 bits for each pair of whole numbers, of which at least one is an array."""
    bits: NDArray[np.uint32] = column.astype(np.uint32) * np.uint32(0x9E3779B1) + (
        row.astype(np.uint32) * np.uint32(0x7FEB352D) + np.uint32(seed * 0x632BE5AB % 2**32)
    )
    for multiplier in (0x85EBCA6B, 0xC2B2AE35):
        bits ^= bits >> 15
        bits *= np.uint32(multiplier)
    bits ^= bits >> 16
    return bits


def ramp(values: Any, start: float, end: float) -> Grid:
    """Eases from 0 at `start` to 1 at `end`."""
    share = np.clip((values - start) * (1 / (end - start)), 0, 1)
    eased: Grid = share * share * (3 - 2 * share)
    return eased


def noise(x: Grid, z: Grid, seed: int) -> Grid:
    """Smooth, mostly within -0.7 to 0.7, with about one hill or hollow to a unit."""
    left, top = np.floor(x), np.floor(z)
    across, down = x - left, z - top
    column, row = left.astype(np.int32), top.astype(np.int32)

    def slope_from(right: int, below: int) -> Grid:
        bits = hashed(column + right, row + below, seed)
        east = (bits & 0xFFFF).astype(np.float32) - 32768
        south = (bits >> 16).astype(np.float32) - 32768
        rise: Grid = east * (across - right) + south * (down - below)
        return rise

    east, south = across * across * (3 - 2 * across), down * down * (3 - 2 * down)
    upper = mixed(slope_from(0, 0), slope_from(1, 0), east)
    lower = mixed(slope_from(0, 1), slope_from(1, 1), east)
    return mixed(upper, lower, south) * np.float32(1.6 / 32768)


def layered(x: Grid, z: Grid, seed: int, octaves: int) -> Grid:
    total = noise(x, z, seed)
    for octave in range(1, octaves):
        x, z = finer(x, z)
        total += noise(x, z, seed + 101 * octave) / (1 << octave)
    return total


def finer(x: Grid, z: Grid) -> tuple[Grid, Grid]:
    """For the next octave: twice as fine, and turned so that the lattices never line up."""
    return 1.6 * x - 1.2 * z + 0.37, 1.2 * x + 1.6 * z + 0.71


def mixed(start: Any, end: Any, share: Any) -> Grid:
    between: Grid = start + (end - start) * share
    return between


def doubled(grid: Grid) -> Grid:
    """With a point on a cubic between each two, along both axes."""
    for _ in range(2):
        wide = np.pad(grid, ((1, 1), (0, 0)), mode="edge")
        fine = np.empty((2 * len(grid) - 1, grid.shape[1]), np.float32)
        fine[::2] = grid
        fine[1::2] = (wide[1:-2] + wide[2:-1]) * 0.5625 - (wide[:-3] + wide[3:]) * 0.0625
        grid = np.ascontiguousarray(fine.T)
    return grid


def axis(cells: int, size: float) -> Grid:
    """Where the points of a grid lie, around 0."""
    return ((np.arange(cells + 1) - cells // 2) * (size / cells)).astype(np.float32)
