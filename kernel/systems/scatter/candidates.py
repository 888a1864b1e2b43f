"""A layer's candidates in a block of cells, and which of them the exclusion rule leaves.

A candidate yields to any of higher priority that is nearer than the larger of their two radii,
whether or not that one survives. A tie goes to the higher id. No radius is above the cell size, so
a block needs only the ring of cells around it.
"""

from collections.abc import Iterator
from math import isqrt
from typing import NamedTuple

import numpy as np

from tickwork.messages import draws
from tickwork.messages.placements import chosen_variants, drawn, identity
from tickwork.messages.scatter import Layer

# So that a block's arrays stay in the processor's cache.
_BLOCK_CANDIDATES = 2**17


class Survivors(NamedTuple):
    id: np.ndarray
    x: np.ndarray
    y: np.ndarray
    variant: np.ndarray


def survivors(
    seed: int, room: str, layer: Layer, across: range, down: range
) -> Iterator[Survivors]:
    """Block by block, each in the order of its ids."""
    cells = _BLOCK_CANDIDATES // layer.candidates
    width = min(len(across), max(isqrt(cells), cells // (len(down) + 2)))
    height = max(cells // (width + 2), 1)
    for top in range(0, len(down), height):
        for left in range(0, len(across), width):
            yield _block(seed, room, layer, across[left : left + width], down[top : top + height])


def _block(seed: int, room: str, layer: Layer, across: range, down: range) -> Survivors:
    """Arrays are indexed by candidate and then by cell, row after row, with the ring."""
    size, count, width = layer.cell_size, layer.candidates, len(across) + 2
    cell_y, cell_x = np.divmod(np.arange(width * (len(down) + 2)), width)
    cell_x, cell_y = cell_x + (across.start - 1), cell_y + (down.start - 1)
    ids = identity(layer.id, cell_x, cell_y, np.arange(count)[:, None])
    bits = drawn(seed, room, "placement", ids)
    # The narrowest type that holds a squared distance between neighbouring cells.
    dtype = np.min_scalar_type(-8 * size * size - 1)
    x, y = (((half * size) >> 32).astype(dtype) for half in (bits >> 32, bits & 0xFFFFFFFF))
    variants = chosen_variants(layer, drawn(seed, room, "variant", ids))
    stays = np.ones(ids.shape, bool)
    radii = np.array([variant.exclusion_radius for variant in layer.variants], dtype)
    if radii.any():
        priorities = (draws.draw(bits, 0) >> 48).astype(np.uint16)
        stays = ~_yielding(x, y, (radii * radii).take(variants), priorities, size, width)
    inner = np.zeros((len(down) + 2, width, count), bool)
    inner[1:-1, 1:-1] = stays.T.reshape(inner.shape)[1:-1, 1:-1]
    cells, candidates = np.divmod(np.flatnonzero(inner), count)
    at = candidates * len(cell_x) + cells
    xs, ys = cell_x.take(cells) * size + x.take(at), cell_y.take(cells) * size + y.take(at)
    return Survivors(ids.take(at), xs.astype(np.int32), ys.astype(np.int32), variants.take(at))


def _yielding(
    x: np.ndarray, y: np.ndarray, reach: np.ndarray, priority: np.ndarray, size: int, width: int
) -> np.ndarray:
    """Looks at each pair once, from its lower id. A step that wraps pairs only the ring's cells."""
    count, cells = x.shape
    yields = np.zeros(x.shape, bool)
    for right, below in ((0, 0), (1, 0), (-1, 1), (0, 1), (1, 1)):
        step = below * width + right
        for candidate in range(count if step else count - 1):
            own = candidate, slice(cells - step)
            others = slice(0 if step else candidate + 1, None), slice(step, None)
            dx, dy = x[others] - (x[own] - right * size), y[others] - (y[own] - below * size)
            dx *= dx
            dy *= dy
            dx += dy
            is_near = dx < np.maximum(reach[others], reach[own], out=dy)
            loses = is_near & (priority[others] >= priority[own])
            yields[own] |= loses.any(axis=0)
            yields[others] |= is_near ^ loses
    return yields
