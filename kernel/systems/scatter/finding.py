"""Which placements are standing in a box or a circle."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from math import isfinite
from typing import Any, NamedTuple, overload

import numpy as np

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.points import Point, amount_of, point_of
from tickwork.kernel.systems.scatter.placing import spreads_from
from tickwork.kernel.systems.scatter.stored import TOMBSTONES, PlacementOutline, tables_of
from tickwork.kernel.world import World
from tickwork.messages import maths
from tickwork.messages.drawing import ColorLike
from tickwork.messages.placements import ANGLE_STEPS, Spread, Standing
from tickwork.messages.scatter import Bounds, Layer

# Further than any scatter reaches, and small enough to square.
_FAR = 1e30


class Placement(NamedTuple):
    """In the units of `Pos`. Its room and its id name it for good."""

    room: str
    layer: int
    id: int
    # An index into its layer's variants.
    variant: int
    x: float
    y: float
    scale: float
    angle: float
    half_x: float
    half_y: float
    # How often it has regrown.
    ordinal: int


_DTYPES = {str: object, int: np.int64, float: np.float64}
_ROW = np.dtype([(name, _DTYPES[kind]) for name, kind in Placement.__annotations__.items()])


class Found:
    """A sequence of `Placement`. `found.array["x"]` is a field of them all."""

    __slots__ = ("array",)

    def __init__(self, parts: Iterable[np.ndarray] = ()) -> None:
        arrays = list(parts) or [np.empty(0, _ROW)]
        self.array: np.ndarray = arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Placement]:
        return map(Placement._make, self.array.tolist())

    @overload
    def __getitem__(self, index: int) -> Placement: ...
    @overload
    def __getitem__(self, index: slice | np.ndarray | list[int]) -> "Found": ...
    def __getitem__(self, index: Any) -> "Placement | Found":
        chosen = self.array[index]
        return Found([chosen]) if chosen.ndim else Placement._make(chosen.item())

    def __repr__(self) -> str:
        return f"<{len(self)} placements>"


def in_box(
    world: World,
    left: float,
    top: float,
    right: float,
    bottom: float,
    *,
    layer: int | None = None,
    harvestable: bool = False,
) -> Found:
    """Those whose drawn boxes touch this one. `layer` is an id in the recipe."""
    left, top, right, bottom = bounds = _bounds(left, top, right, bottom)

    def touches(each: Standing) -> np.ndarray:
        # Two boxes are apart if they are apart along a side of either. Infinite edges are brought
        # in first, or they would swamp the sums.
        cos, sin = directions = _directions(each.angle)
        level, steep = abs(directions)
        wide = each.half_x * level + each.half_y * steep
        tall = each.half_x * steep + each.half_y * level
        x0, x1 = np.maximum(left - each.x, -wide), np.minimum(right - each.x, wide)
        y0, y1 = np.maximum(top - each.y, -tall), np.minimum(bottom - each.y, tall)
        dx, dy, width, height = x0 + x1, y0 + y1, x1 - x0, y1 - y0
        along = abs(dx * cos + dy * sin) - width * level - height * steep
        across = abs(dy * cos - dx * sin) - width * steep - height * level
        is_near = (along <= 2 * each.half_x) & (across <= 2 * each.half_y)
        return np.asarray(is_near & (width >= 0) & (height >= 0))

    return _find(world, bounds, touches, layer, harvestable)


def in_circle(
    world: World,
    center: Point,
    radius: float,
    *,
    layer: int | None = None,
    harvestable: bool = False,
) -> Found:
    """Those whose drawn boxes touch the circle, with the nearest centre first."""
    (x, y), radius = point_of(center, "the centre"), min(amount_of(radius, "the radius"), _FAR)
    if not (isfinite(x) and isfinite(y)):
        raise WorldError(f"the centre must be finite, not {(x, y)}")

    def touches(each: Standing) -> np.ndarray:
        (cos, sin), dx, dy = _directions(each.angle), x - each.x, y - each.y
        along = np.maximum(abs(dx * cos + dy * sin) - each.half_x, 0)
        across = np.maximum(abs(dy * cos - dx * sin) - each.half_y, 0)
        return np.asarray(along * along + across * across <= radius * radius)

    bounds = x - radius, y - radius, x + radius, y + radius
    found = _find(world, bounds, touches, layer, harvestable)
    if len(found) < 2:
        return found
    dx, dy = found.array["x"] - x, found.array["y"] - y
    return Found([found.array.take((dx * dx + dy * dy).argsort(kind="stable"))])


def outline(
    world: World, placement: Placement, color: ColorLike = "white", width: float = 0.02
) -> Entity:
    """A rim around its model, until the entity is destroyed or the placement is harvested."""
    if not isinstance(placement, Placement):
        raise WorldError(f"outline takes one that in_box or in_circle found, not {placement!r:.60}")
    named = placement.room, placement.id, placement.ordinal
    return world.spawn(PlacementOutline(*named, color, width))


def rows_for(spread: Spread, layer: Layer, standing: Standing) -> np.ndarray:
    rows = np.empty(len(standing.id), _ROW)
    rows["room"].fill(spread.head.room)  # assigning would make a string for each
    rows["layer"] = layer.id
    for name, column in zip(standing._fields, standing, strict=True):
        rows[name] = column
    return rows


def standing_in(world: World, spread: Spread, layer: Layer, rows: np.ndarray) -> Standing:
    return spread.standing(layer, rows, tables_of(world, TOMBSTONES + spread.head.room))


def _directions(angles: np.ndarray) -> np.ndarray:
    """Cosines and sines. For the few rows of most searches, a table is much quicker."""
    steps = np.rint(angles * (ANGLE_STEPS / maths.tau)).astype(np.intp)
    return np.asarray(_every_direction().take(steps + ANGLE_STEPS // 2, axis=1))


@cache
def _every_direction() -> np.ndarray:
    angles = np.arange(-ANGLE_STEPS // 2, ANGLE_STEPS // 2 + 1) * (maths.tau / ANGLE_STEPS)
    return np.array([maths.cos(angles), maths.sin(angles)])


def _bounds(*edges: Any) -> Bounds:
    with suppress(TypeError, ValueError):
        left, top, right, bottom = (float(min(max(edge, -_FAR), _FAR)) for edge in edges)
        if left <= right and top <= bottom:
            return left, top, right, bottom
    raise WorldError(f"a box takes left, top, right and bottom in that order, not {edges!r:.80}")


def _find(
    world: World,
    bounds: Bounds,
    touches: Callable[[Standing], np.ndarray],
    wanted: int | None,
    harvestable: bool,
) -> Found:
    parts = []
    for spread in spreads_from(world, world.scope.floor):
        for layer in spread.layers.values():
            is_wanted = wanted in (None, layer.id) and (layer.harvestable or not harvestable)
            if is_wanted and len(rows := spread.near(layer, bounds)):
                standing = standing_in(world, spread, layer, rows)
                if len(standing.id) and (touching := touches(standing)).any():
                    standing = Standing._make([column[touching] for column in standing])
                    parts.append(rows_for(spread, layer, standing))
    return Found(parts)
