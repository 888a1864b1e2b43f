"""Finding which of many circles on the ground overlap some others."""

from typing import NamedTuple

import numpy as np

from tickwork.content.land.description import METRES_MAX
from tickwork.messages.placements import runs

RADIUS_MAX = 1000.0
# With no more pairs than this, it is quicker to try them all.
_FEW_PAIRS = 1024
# Wider than the world, so that one sorted number orders circles by their strip and then along it.
_STRIP_LENGTH = 8 * METRES_MAX
# Circles are kept apart by size, so that one large one does not widen every search.
_BAND_RADII = (1.0, 4.0, 16.0, 64.0, 256.0)

Pairs = tuple[np.ndarray, np.ndarray]


class _Band(NamedTuple):
    """Circles of about one size, in strips along x."""

    radius: float
    width: float
    rows: np.ndarray
    keys: np.ndarray


class Circles:
    def __init__(self, x: np.ndarray, z: np.ndarray, radius: np.ndarray, ids: np.ndarray) -> None:
        """`ids` settle the order of those that lie at one place."""
        self.x, self.z, self.radius, self.ids = x, z, radius, ids
        self._bands: list[_Band] | None = None

    def touching(
        self, x: np.ndarray, z: np.ndarray, radius: np.ndarray, strip_max: int = 2**31
    ) -> Pairs:
        """For each overlap, the index of the given circle and that of ours, in no set order.

        A circle meets no more than `strip_max` in each strip, which bounds the work on a heap.
        """
        if len(x) * len(self.x) <= _FEW_PAIRS:
            east, south = x[:, None] - self.x, z[:, None] - self.z
            reach = radius[:, None] + self.radius
            given, ours = (east * east + south * south < reach * reach).nonzero()
            return given, ours
        found = [_near(band, x, z, radius, strip_max) for band in self._banded()]
        given, ours = found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
        east, south = x.take(given) - self.x.take(ours), z.take(given) - self.z.take(ours)
        reach = radius.take(given) + self.radius.take(ours)
        (overlapping,) = (east * east + south * south < reach * reach).nonzero()
        return given.take(overlapping), ours.take(overlapping)

    def _banded(self) -> list[_Band]:
        if self._bands is None:
            bands = np.searchsorted(_BAND_RADII, self.radius)
            present = np.bincount(bands).nonzero()[0]
            self._bands = [self._band(np.flatnonzero(bands == each)) for each in present]
        return self._bands

    def _band(self, rows: np.ndarray) -> _Band:
        radius = float(self.radius.take(rows).max())
        width = max(4 * radius, 1.0)
        keys = np.floor(self.z.take(rows) / width) * _STRIP_LENGTH + self.x.take(rows)
        order = np.lexsort((self.ids.take(rows), keys))
        return _Band(radius, width, rows.take(order), keys.take(order))


def _near(band: _Band, x: np.ndarray, z: np.ndarray, radius: np.ndarray, strip_max: int) -> Pairs:
    reach = radius + band.radius
    first = np.floor((z - reach) / band.width).astype(np.intp)
    strips = np.floor((z + reach) / band.width).astype(np.intp) - first + 1
    given = np.arange(len(x)).repeat(strips)
    origins = runs(first, strips) * _STRIP_LENGTH
    starts = band.keys.searchsorted(origins + (x - reach).take(given))
    ends = band.keys.searchsorted(origins + (x + reach).take(given), "right")
    counts = np.minimum(ends - starts, strip_max)
    return given.repeat(counts), band.rows.take(runs(starts, counts))


def crossing(first: np.ndarray, second: np.ndarray, x: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Where two rings of x, z and radius cross, on the side of that place. Not finite if never."""
    east, south = second[:2] - first[:2]
    squared, own = east * east + south * south, first[2] * first[2]
    with np.errstate(all="ignore"):
        along = (squared + own - second[2] * second[2]) / (2 * squared)
        aside = np.sqrt(own / squared - along * along)
        aside *= np.where((x - first[0]) * south - (z - first[1]) * east < 0, -1, 1)
        return np.array(
            [first[0] + along * east + aside * south, first[1] + along * south - aside * east]
        )
