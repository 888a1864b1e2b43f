"""Placements as a pure function of a recipe, keep-outs, a room and a seed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.scatter import recipes
from tickwork.kernel.systems.scatter.candidates import Survivors, survivors
from tickwork.kernel.systems.scatter.recipes import Area
from tickwork.kernel.world import SEED_MAX
from tickwork.messages import maths
from tickwork.messages.placements import (
    ANGLE_STEPS,
    PLACEMENT_BYTES,
    Records,
    drawn,
    on_lattice,
    runs,
    runs_of_cells,
    unpacked,
)
from tickwork.messages.scatter import Bounds, Layer, Recipe

PLACEMENTS_MAX = 2**22
KEEP_OUTS_MAX = 2**20
# The candidates under keep-outs, counted once for each keep-out and layer.
COVERED_MAX = 2**25
_COVERED_AT_ONCE = 2**20

KeepOuts = Sequence[Sequence[float]] | np.ndarray


@dataclass(frozen=True, slots=True)
class Placements:
    """What `generate` gives, and `place` takes."""

    recipe: Recipe = field(repr=False)
    room: str
    seed: int
    data: bytes = field(repr=False)

    def __len__(self) -> int:
        return len(self.data) // PLACEMENT_BYTES

    @property
    def records(self) -> Records:
        """Read-only arrays, in the order of the ids."""
        return unpacked(self.data)

    @property
    def digest(self) -> str:
        """A hash of them all, in hexadecimal."""
        return xxh3_64_hexdigest(self.data)


def generate(
    recipe: Recipe, room: str, seed: int, keep_outs: KeepOuts = (), area: Bounds | None = None
) -> Placements:
    """Keep-outs are boxes like the region. With `area`, it gives just that part of the whole."""
    recipe, room = recipes.checked(recipe), recipes.name(room, "the room")
    seed = recipes.whole(seed, 0, SEED_MAX, "the seed")
    wanted = _wanted(recipe, area)
    boxes = _boxes(recipe, keep_outs, wanted)
    parts, count = [unpacked(b"")], 0
    if wanted[0] < wanted[2] and wanted[1] < wanted[3]:
        recipes.check_work(recipe, wanted)
        _check_cover(recipe, boxes)
        for layer in recipe.layers:
            kept = _kept(seed, room, layer, wanted, boxes)
            if (count := count + len(kept.id)) > PLACEMENTS_MAX:
                raise WorldError(
                    f"scatter: {room!r} has over {PLACEMENTS_MAX:,} placements. Use larger cells, "
                    "fewer candidates or a smaller region."
                )
            transforms = _transforms(layer, drawn(seed, room, "transform", kept.id))
            parts.append(Records(kept.id, kept.x, kept.y, *transforms, kept.variant))
    records = Records._make(map(np.concatenate, zip(*parts, strict=True)))
    return Placements(recipe, room, seed, records.packed())


def _wanted(recipe: Recipe, area: Bounds | None) -> Area:
    region = recipes.area_of(recipe, recipe.region)
    if area is None:
        return region
    given = recipes.bounds(area, "the area")
    if given[0] > given[2] or given[1] > given[3]:
        raise WorldError(f"scatter: the area {given} has a min above its max")
    part = recipes.area_of(recipe, given)
    (left, top), (right, bottom) = map(max, region[:2], part[:2]), map(min, region[2:], part[2:])
    return left, top, right, bottom


def _boxes(recipe: Recipe, keep_outs: Any, area: Area) -> np.ndarray:
    """With their margins and cut to the area, as first and last lattice units."""
    form = "each keep-out must be (min_x, min_y, max_x, max_y)"
    try:
        if len(keep_outs) > KEEP_OUTS_MAX:
            raise WorldError(f"scatter: there may be {KEEP_OUTS_MAX:,} keep-outs at most")
        given = np.asarray(keep_outs if len(keep_outs) else np.empty((0, 4)))
    except (TypeError, ValueError):
        given = np.empty(0)
    if given.shape[1:] != (4,) or given.dtype.kind not in "iuf":
        raise WorldError(f"scatter: the keep-outs must be a list, and {form}: {keep_outs!r:.80}")
    if len(bad := np.flatnonzero(~(given[:, :2] <= given[:, 2:]).all(axis=1))):
        raise WorldError(f"scatter: {form}, with no min above its max: {given[bad[0]].tolist()}")
    boxes, margin = on_lattice(recipe, given), on_lattice(recipe, recipe.keep_out_margin)
    first = np.maximum(boxes[:, :2] - margin, area[:2])
    last = np.minimum(boxes[:, 2:] + margin, np.array(area[2:]) - 1)
    inside: np.ndarray = np.hstack((first, last))[(first <= last).all(axis=1)]
    return inside


def _covered(layer: Layer, boxes: np.ndarray) -> np.ndarray:
    """How many candidates the cells under each box have."""
    cells = boxes // layer.cell_size
    counts: np.ndarray = (cells[:, 2:] - cells[:, :2] + 1).prod(axis=1) * layer.candidates
    return counts


def _check_cover(recipe: Recipe, boxes: np.ndarray) -> None:
    covered = 0
    for layer in recipe.layers:
        if (covered := covered + int(_covered(layer, boxes).sum())) > COVERED_MAX:
            raise WorldError(
                f"scatter: the keep-outs cover over {COVERED_MAX:,} candidates, counting each as "
                "often as it is covered. Merge those that overlap."
            )


def _kept(seed: int, room: str, layer: Layer, area: Area, boxes: np.ndarray) -> Survivors:
    """The region and the keep-outs only filter, so they change nothing beyond their edges."""
    blocks = survivors(seed, room, layer, *recipes.cells_of(layer, area))
    found = Survivors._make(map(np.concatenate, zip(*blocks, strict=True)))
    x, y = found.x, found.y
    rows = np.flatnonzero((x >= area[0]) & (y >= area[1]) & (x < area[2]) & (y < area[3]))
    rows = rows.take(found.id.take(rows).argsort(kind="stable"))
    found = Survivors._make(column.take(rows) for column in found)
    if not len(boxes):
        return found
    is_free = np.ones(len(rows), bool)
    for inside in _in_boxes(found, layer, boxes):
        is_free[inside] = False
    return Survivors._make(column[is_free] for column in found)


def _in_boxes(found: Survivors, layer: Layer, boxes: np.ndarray) -> Iterator[np.ndarray]:
    batches = _covered(layer, boxes).cumsum() // _COVERED_AT_ONCE
    for batch in np.split(boxes, np.flatnonzero(np.diff(batches)) + 1):
        first_x, first_y, last_x, last_y = (batch // layer.cell_size).T
        heights = last_y - first_y + 1
        box = np.arange(len(batch)).repeat(heights)
        cell_y = runs(first_y, heights)
        starts, counts = runs_of_cells(found.id, layer.id, first_x[box], last_x[box], cell_y)
        rows = runs(starts, counts)
        left, top, right, bottom = (edge.take(box).repeat(counts) for edge in batch.T)
        x, y = found.x.take(rows), found.y.take(rows)
        yield rows[(x >= left) & (x <= right) & (y >= top) & (y <= bottom)]


def _transforms(layer: Layer, bits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = layer.min_scale + ((bits >> 32) * (layer.max_scale - layer.min_scale + 1) >> 32)
    widest = round(layer.max_angle / maths.tau * ANGLE_STEPS)
    steps = (bits & 0xFFFFFFFF) * min(2 * widest + 1, ANGLE_STEPS) >> 32
    return scales.astype(np.uint16), (steps.view(np.int64) - widest).astype(np.int16)
