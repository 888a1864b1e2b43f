"""Height maps: PNG images, and squares of raw 16-bit values."""

from collections.abc import Collection
from math import isqrt
from pathlib import PurePosixPath

import numpy as np

from tickwork.content.assets import asset_paths
from tickwork.content.land.noise import Grid, doubled, mixed
from tickwork.messages.errors import ContentError, suggest

SIDE_MAX = 8193


def heightmap_path(name: str, files: Collection[str]) -> str:
    paths = asset_paths(sorted(files), "heights")
    if name in paths:
        return paths[name]
    if f"heights/{name}" in files:
        return f"heights/{name}"
    remedy = suggest(name, paths) if paths else "Put a .png or an .r16 file in that folder."
    raise ContentError(f"heights/: there is no height map {name[:200]!r}. {remedy}")


def read_heightmap(path: str, data: bytes) -> np.ndarray:
    """Rows of 8-bit or 16-bit values, the first of which is the edge towards -z."""
    if PurePosixPath(path).suffix.lower() != ".r16":
        from tickwork.content.images import decode_grey  # land from a seed needs no Pillow

        return decode_grey(path, data, SIDE_MAX)
    side = isqrt(len(data) // 2)
    if 2 * side * side != len(data) or not 0 < side <= SIDE_MAX:
        raise ContentError(
            f"{path}: its {len(data)} bytes are not a square of 16-bit values, {SIDE_MAX} a side "
            "at most. Export it as raw 16-bit little-endian with no header, or as a PNG."
        )
    return np.frombuffer(data, "<u2").reshape(side, side)


def fitted(values: np.ndarray, cells: int) -> Grid:
    """From 0 to 1, stretched so that its corners are those of a grid of `cells`."""
    grid: Grid = values.astype(np.float32) / np.iinfo(values.dtype).max
    # Curves, or each pixel of a small map would be a facet.
    while min(grid.shape) > 1 and max(grid.shape) <= cells // 2 + 1:
        grid = doubled(grid).clip(0, 1)
    for _ in range(2):
        last = len(grid) - 1
        before, rest = np.divmod(np.arange(cells + 1) * last, cells)
        share = (rest / cells).astype(np.float32)[:, None]
        grid = mixed(grid[before], grid[np.minimum(before + 1, last)], share).T
    return np.ascontiguousarray(grid)
