"""Ray casts, shape casts and overlaps. Every number is checked here, and numba is not loaded."""

from functools import cache
from struct import Struct
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypedDict, Unpack
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.kernel.entity import Entities, Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics.components import EVERYTHING, Collider, ShapeKind
from tickwork.kernel.systems.physics.hits import Hit, Hits
from tickwork.kernel.systems.physics.places import Place, as_place
from tickwork.kernel.systems.physics.polygons import REACH_MAX, convex_corners
from tickwork.kernel.systems.physics.system import space_of
from tickwork.kernel.world import World

if TYPE_CHECKING:
    from tickwork.kernel.systems.physics.layout import Space
    from tickwork.kernel.systems.physics.probing import Probe

# A row of `probing.QUESTION`, and the start of one of `probing.ANSWER`.
_QUESTION, _ANSWER = Struct("4dq"), Struct("2q5d")
_PROBES: WeakKeyDictionary["Space", "Probe"] = WeakKeyDictionary()


class Filter(TypedDict, total=False):
    # The categories that it finds.
    mask: int
    # A body or a collider to pass by. A batch may have one for each query.
    ignore: Entity | Entities | None
    sensors: bool


def raycast(world: World, start: Place, end: Place, **options: Unpack[Filter]) -> Hit | None:
    """The first collider that the line goes into."""
    return _nearest(world, None, start, end, options)


def raycast_all(world: World, start: Place, end: Place, **options: Unpack[Filter]) -> Hits:
    """Where it first goes into each collider, the nearest first."""
    return _batch(world, None, [as_place(start)], [as_place(end)], _probing().EVERY, options)


def raycast_many(world: World, starts: Any, ends: Any, **options: Unpack[Filter]) -> Hits:
    """`starts` and `ends` are rows of x and y, or one point for them all."""
    return _batch(world, None, starts, ends, _probing().NEAREST, options)


def shape_cast(
    world: World, shape: Collider, start: Place, end: Place, **options: Unpack[Filter]
) -> Hit | None:
    """The first collider that would stop the shape."""
    return _nearest(world, shape, start, end, options)


def shape_cast_all(
    world: World, shape: Collider, start: Place, end: Place, **options: Unpack[Filter]
) -> Hits:
    """`shape_cast`, with every hit along the way."""
    return _batch(world, shape, [as_place(start)], [as_place(end)], _probing().EVERY, options)


def shape_cast_many(
    world: World, shape: Collider, starts: Any, ends: Any, **options: Unpack[Filter]
) -> Hits:
    """`shape_cast` from each of `starts` to its end, as one batch."""
    return _batch(world, shape, starts, ends, _probing().NEAREST, options)


def overlap_point(world: World, point: Place, **options: Unpack[Filter]) -> Hits:
    """The colliders that hold a point."""
    return overlap_many(world, None, [as_place(point)], **options)


def overlap_box(world: World, corner: Place, opposite: Place, **options: Unpack[Filter]) -> Hits:
    """The corners may be in any order, and the same, as those of a drag are at first."""
    (x0, y0), (x1, y1) = as_place(corner), as_place(opposite)
    thinnest = 1e-3 * space_of(world).meter
    box = Collider.box(max(abs(x1 - x0), thinnest), max(abs(y1 - y0), thinnest))
    return overlap(world, box, ((x0 + x1) / 2, (y0 + y1) / 2), **options)


def overlap(world: World, shape: Collider, at: Place, **options: Unpack[Filter]) -> Hits:
    """What a shape would touch if it lay at `at`."""
    return overlap_many(world, shape, [as_place(at)], **options)


def overlap_many(
    world: World, shape: Collider | None, points: Any, **options: Unpack[Filter]
) -> Hits:
    """Of the shape at each point, or with no shape, of the points themselves."""
    return _batch(world, shape, points, points, _probing().OVERLAPS, options)


@cache
def _probing() -> ModuleType:
    from tickwork.kernel.systems.physics import probing

    return probing


def _nearest(
    world: World, shape: Collider | None, start: Place, end: Place, options: Filter
) -> Hit | None:
    space, probe = _prepare(world, shape)
    mask, ignored, sensors = _filter(world, 0, **options)
    _QUESTION.pack_into(probe.question_bytes, 0, *as_place(start), *as_place(end), ignored)
    probing, generations = _probing(), world.storage.registry.generation.data
    probing.ask(space, probe, generations, 1, probing.NEAREST, mask, sensors)
    entity, collider, x, y, normal_x, normal_y, fraction = _ANSWER.unpack_from(probe.answer_bytes)
    if not entity:
        return None
    return Hit(
        Entity(world, entity), Entity(world, collider), (x, y), (normal_x, normal_y), fraction
    )


def _batch(
    world: World, shape: Collider | None, starts: Any, ends: Any, mode: int, options: Filter
) -> Hits:
    (space, probe), probing = _prepare(world, shape), _probing()
    starts, ends = (_points(starts),) * 2 if starts is ends else (_points(starts), _points(ends))
    count = len(ends) if len(starts) == 1 else len(starts)
    if len(ends) not in (1, count):
        raise WorldError(f"there are {len(starts)} starts and {len(ends)} ends. Give as many.")
    mask, ignored, sensors = _filter(world, count, **options)
    probe.make_room(count, count)
    questions, generations = probe.questions[:count], world.storage.registry.generation.data
    questions["start"], questions["end"], questions["ignored"] = starts, ends, ignored
    given = space, probe, generations, count, mode, mask, sensors
    while (total := probing.ask(*given)) > len(probe.answers):
        probe.make_room(count, total)
    # numpy copies rows of plain bytes many times as fast as it does records.
    rows = probe.answers[:total]
    raw = rows.view(f"V{rows.itemsize}")
    if mode == probing.NEAREST or total < 2:
        rows = raw.copy().view(rows.dtype)
    else:
        rows = raw.take(_one_a_collider(rows, mode == probing.EVERY)).view(rows.dtype)
    if mode == probing.OVERLAPS:
        rows["fraction"] = 0
    return Hits(world, rows)


def _one_a_collider(rows: np.ndarray, by_fraction: bool) -> np.ndarray:
    """Of a collider's parts, the first that was met, or the deepest."""
    colliders, query, fraction = rows["rank"] >> 32, rows["query"], rows["fraction"]
    order = np.lexsort((rows["rank"], fraction, colliders, query))
    pairs = (query << 32 | colliders)[order]
    kept: np.ndarray = order[np.concatenate(([True], pairs[1:] != pairs[:-1]))]
    return kept[np.lexsort((fraction[kept], query[kept]))] if by_fraction else kept


def _prepare(world: World, shape: Collider | None) -> tuple["Space", "Probe"]:
    space = space_of(world)
    if (probe := _PROBES.get(space)) is None:
        probe = _PROBES[space] = _probing().Probe()
    if shape is None:
        probe.kind = _probing().POINT
    else:
        _take_shape(probe, shape, space.meter)
    return space, probe


def _take_shape(probe: "Probe", shape: Collider, meter: float) -> None:
    from tickwork.kernel.systems.physics.intake import SIZE_MIN

    kind = shape.shape if isinstance(shape, Collider) else None
    if kind not in (ShapeKind.box, ShapeKind.circle, ShapeKind.capsule, ShapeKind.polygon):
        given = f"a {kind.name} collider" if isinstance(kind, ShapeKind) else repr(shape)[:80]
        raise WorldError(f"a query takes a box, circle, capsule or polygon Collider, not {given}.")
    numbers = shape.width, shape.height, shape.radius, shape.x, shape.y, shape.angle
    sizes = numbers[2:3] if kind is ShapeKind.circle else numbers[:2]
    try:
        is_sound = all(abs(float(number)) <= 2 * REACH_MAX for number in numbers)
        is_sound &= shape.radius >= 0 and (
            kind is ShapeKind.polygon or min(sizes) >= SIZE_MIN * meter
        )
    except (TypeError, ValueError, OverflowError):
        is_sound = False
    if not is_sound:
        raise WorldError(
            f"a query's Collider needs one size above 0, and a size and place within {REACH_MAX:g}."
        )
    probe.width, probe.height, probe.radius, probe.x, probe.y, probe.angle = map(float, numbers)
    probe.kind = kind.value
    if kind is ShapeKind.polygon:
        corners = convex_corners(tuple(shape.points))
        probe.shapes["corners"][0, : len(corners)], probe.shapes["count"] = corners, len(corners)


def _filter(
    world: World, count: int, mask: Any = EVERYTHING, ignore: Any = None, sensors: Any = False,
    **unknown: Any,
) -> tuple[int, Any, bool]:  # fmt: skip
    if unknown:
        raise WorldError(f"a query's options are mask, ignore and sensors, not {min(unknown)}.")
    # A negative one is what `~bits` makes.
    if not (isinstance(mask, int | np.integer) and -EVERYTHING - 1 <= mask <= EVERYTHING):
        raise WorldError(f"a mask is a whole number of 32 bits, not {mask!r}.")
    ignored: Any = 0
    if ignore is not None:
        own(world, ignore)
        if isinstance(ignore, Entity):
            ignored = ignore.id
        elif len(ignore) == count:
            ignored = ignore.ids if count else 0
        else:
            raise WorldError(f"`ignore` is one entity, or one for each of a batch, not {ignore!r}.")
    return int(mask) & EVERYTHING, ignored, bool(sensors)


def _points(points: Any) -> np.ndarray:
    """As complex numbers."""
    try:
        rows = np.ascontiguousarray(as_place(points) if isinstance(points, Pos) else points, float)
    except (TypeError, ValueError, OverflowError):
        rows = np.empty(1)
    if rows.shape != (0,) and (rows.ndim > 2 or rows.shape[-1] != 2):
        raise WorldError(f"points are rows of x and y, not {repr(points)[:80]}.")
    if not np.abs(rows).max(initial=0) <= REACH_MAX:
        raise WorldError(f"each point must be two numbers within {REACH_MAX:g} of 0.")
    return rows.ravel().view(np.complex128)
