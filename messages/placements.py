"""A scatter's placements as they are stored, and reading them, for the kernel and the renderer.

They are columns, sorted by id. An id is a layer, a cell's row, its column and a candidate, from the
top bits down, so the placements of a run of cells are found by two binary searches.
"""

from collections.abc import Mapping
from itertools import accumulate
from math import sqrt
from typing import Any, Literal, NamedTuple

import numpy as np

from tickwork.messages import draws, maths
from tickwork.messages.scatter import Bounds, Head, Layer, Recipe

CANDIDATE_BITS, CELL_BITS = 6, 24
LAYER_SHIFT = CANDIDATE_BITS + 2 * CELL_BITS
# Cells are counted from here, so that no id is negative.
CELL_ZERO = 1 << CELL_BITS - 1
ANGLE_STEPS = 1 << 16
# How often it has regrown, and whether it is harvested now.
TOMBSTONE = np.dtype([("ordinal", "<u4"), ("harvested", "?")])
_DTYPES = [np.dtype(each) for each in ("<i8", "<i4", "<i4", "<u2", "<i2", "u1")]
PLACEMENT_BYTES = sum(dtype.itemsize for dtype in _DTYPES)

Domain = Literal["placement", "variant", "transform", "regrow", "cosmetic", "habitat"]


class Records(NamedTuple):
    """Places are in lattice units, scales in thousandths and angles in 65,536ths of a turn."""

    id: np.ndarray
    x: np.ndarray
    y: np.ndarray
    scale: np.ndarray
    angle: np.ndarray
    variant: np.ndarray

    def packed(self) -> bytes:
        columns = zip(self, _DTYPES, strict=True)
        return b"".join([np.ascontiguousarray(column, dtype).data for column, dtype in columns])


def unpacked(data: bytes | np.ndarray) -> Records:
    """Views of `data`."""
    count = len(data) // PLACEMENT_BYTES
    starts = accumulate([count * dtype.itemsize for dtype in _DTYPES], initial=0)
    columns = (np.frombuffer(data, d, count, at) for d, at in zip(_DTYPES, starts, strict=False))
    # numpy would copy an unaligned column for each search.
    return Records._make(each if each.flags.aligned else each.copy() for each in columns)


def identity(layer: Any, cell_x: Any, cell_y: Any, candidate: Any = 0) -> Any:
    cell = (cell_y + CELL_ZERO << CELL_BITS) + (cell_x + CELL_ZERO)
    return (layer << LAYER_SHIFT) + (cell << CANDIDATE_BITS) + candidate


def drawn(seed: int, room: str, domain: Domain, ids: np.ndarray) -> np.ndarray:
    """64 bits for each placement, which depend on nothing else."""
    key = draws.stream_key(seed, f"tw:scatter/{domain}/{room}")
    bits: np.ndarray = draws.draw(key, ids.view(np.uint64))
    return bits


def chosen_variants(layer: Layer, bits: np.ndarray) -> np.ndarray:
    totals = list(accumulate(variant.weight for variant in layer.variants))
    ends = np.array([int(total / totals[-1] * 2**32) for total in totals], np.uint64)
    return np.asarray(ends.searchsorted(bits >> 32, "right"), np.uint8)


def on_lattice(recipe: Recipe, metres: Any) -> np.ndarray:
    """The nearest units. What is further out than any region may reach is brought in."""
    units = np.asarray(metres, np.float64).clip(-(2**31), 2**31) * recipe.units_per_metre
    rounded: np.ndarray = np.floor(units + 0.5).astype(np.int64)
    return rounded


def runs(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """From each start, so many numbers, end to end."""
    ends = counts.cumsum()
    numbers: np.ndarray = np.arange(counts.sum()) + (starts - ends + counts).repeat(counts)
    return numbers


def runs_of_cells(
    ids: np.ndarray, layer: int, first_x: Any, last_x: Any, cell_y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of cells, where its placements start and how many there are."""
    row = identity(layer, 0, cell_y)
    starts = ids.searchsorted(row + (first_x << CANDIDATE_BITS))
    return starts, ids.searchsorted(row + (last_x + 1 << CANDIDATE_BITS)) - starts


class Standing(NamedTuple):
    """Placements that are not harvested, as they are now, in the units of `Pos`."""

    id: np.ndarray
    variant: np.ndarray
    x: np.ndarray
    y: np.ndarray
    scale: np.ndarray
    angle: np.ndarray
    half_x: np.ndarray
    half_y: np.ndarray
    ordinal: np.ndarray


class Spread:
    """A scatter's head and placements, for reading. It copies nothing."""

    def __init__(self, head: Head, data: bytes | np.ndarray) -> None:
        self.head, self.records = head, unpacked(data)
        recipe = head.recipe
        self.layers = {layer.id: layer for layer in recipe.layers}
        step = head.scale / recipe.units_per_metre
        self._steps = step, -step if head.flip_y else step
        self._region: list[int] = on_lattice(recipe, recipe.region).tolist()
        self._halves, self._reaches = {}, {}
        for layer in recipe.layers:
            halves = np.array([(each.half_x, each.half_y) for each in layer.variants])
            self._halves[layer.id] = halves.T * head.scale
            longest = sqrt((halves * halves).sum(axis=1).max()) * recipe.units_per_metre
            self._reaches[layer.id] = longest * layer.max_scale / 1000 + 1

    def near(self, layer: Layer, bounds: Bounds) -> np.ndarray:
        """In order, the rows of all that might overlap `bounds`."""
        (left, right), (top, bottom) = (self._span(layer, a, *bounds[a::2]) for a in (0, 1))
        if left > right or top > bottom:
            return np.empty(0, np.intp)
        size, (ids, xs, ys, *_) = layer.cell_size, self.records
        cell_y = np.arange(top // size, bottom // size + 1)
        rows = runs(*runs_of_cells(ids, layer.id, left // size, right // size, cell_y))
        if not len(rows):
            return rows
        x, y = xs.take(rows), ys.take(rows)
        inside: np.ndarray = rows[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)]
        return inside

    def rows_of(self, layer: Layer, ids: np.ndarray) -> np.ndarray:
        """In order, the rows of those that it has in that layer."""
        return _places(self.records.id, np.unique(ids[ids >> LAYER_SHIFT == layer.id]))

    def standing(self, layer: Layer, rows: np.ndarray, tombstones: Mapping[int, bytes]) -> Standing:
        records, head = self.records, self.head
        ordinals = np.zeros(len(rows), np.uint32)
        if tombstones:
            states = _states(records.id.take(rows), tombstones)
            rows, ordinals = rows[~states["harvested"]], states["ordinal"][~states["harvested"]]
        ids, x, y, scales, angles, variants = (column.take(rows) for column in records)
        if len(regrown := ordinals.nonzero()[0]):
            keys = drawn(head.seed, head.room, "regrow", ids[regrown])
            bits = draws.draw(keys, ordinals[regrown].astype(np.uint64))
            variants[regrown] = chosen_variants(layer, bits)
        scales, turn = scales / 1000, (-maths.tau if head.flip_y else maths.tau) / ANGLE_STEPS
        x, y = head.at[0] + x * self._steps[0], head.at[1] + y * self._steps[1]
        half_x, half_y = self._halves[layer.id].take(variants, axis=1) * scales
        return Standing(ids, variants, x, y, scales, angles * turn + 0.0, half_x, half_y, ordinals)

    def _span(self, layer: Layer, axis: int, low: float, high: float) -> tuple[int, int]:
        """The first and last lattice units, within the region."""
        low, high = sorted((end - self.head.at[axis]) / self._steps[axis] for end in (low, high))
        (first, end), reach = self._region[axis::2], self._reaches[layer.id]
        return int(min(max(low - reach, first), end)), int(
            max(min(high + reach, end - 1), first - 1)
        )


def _places(ids: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where those of `wanted` are that the sorted `ids` has."""
    places = ids.searchsorted(wanted)
    if not len(ids):
        return places[:0]
    found: np.ndarray = places[ids.take(places, mode="clip") == wanted]
    return found


def _states(ids: np.ndarray, tombstones: Mapping[int, bytes]) -> np.ndarray:
    """A tombstone for each, at a cost that follows whichever are fewer."""
    few = tombstones if len(tombstones) < len(ids) else filter(tombstones.get, ids.tolist())
    places = _places(ids, np.fromiter(few, np.int64))
    states = np.zeros(len(ids), TOMBSTONE)
    packed = b"".join(map(tombstones.__getitem__, ids.take(places).tolist()))
    states[places] = np.frombuffer(packed, TOMBSTONE)
    return states
