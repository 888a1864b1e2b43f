"""A script's questions about neighbours. Arrays cross as bytes: doubles, or ids of 64 bits."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from tickwork.kernel.component import Component
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.grids.answers import check_listed
from tickwork.kernel.systems.near import batches, entities
from tickwork.kernel.systems.points import Point, packed_floats, unpacked_floats, unpacked_points
from tickwork.kernel.world import World

_OWN = np.dtype([("id", "<i8"), ("x", "<f8"), ("y", "<f8")])
# The row after the last.
_NONE = np.zeros(1, np.int8)


def _crowd(world: World, kind: dict[str, Any]) -> entities.Crowd:
    """The world's, under what the script has done since, as its crowds.lua tells it.

    It adds those that are `born` in batches, and has written `xs` and `ys`. Of those that it has
    `touched` one at a time only `own` are there, and none that is `gone`.
    """
    having, without = (
        [world.blueprint.type_named(name, Component) for name in kind[key]]
        for key in ("having", "without")
    )
    with world.scope.within(world.scope.owner, floor := kind.get("floor", 0)):
        ids, (xs, ys) = entities.living(world, having, without)
    world.recall_views()
    born, touched, gone = (_part(kind, key, "<i8") for key in ("born", "touched", "gone"))
    if len(born):
        zeros = np.zeros(len(born))
        ids, xs, ys = np.append(ids, born), np.append(xs, zeros), np.append(ys, zeros)
    xs, ys = _written(ids, (xs, ys), [_part(kind, key, "<i8") for key in ("xs", "ys")])
    if len(touched) or len(gone):
        kept = np.ones(len(ids) + 1, bool)
        kept[_rows(ids, np.append(touched, gone))] = False
        ids, xs, ys = ids[kept[:-1]], xs[kept[:-1]], ys[kept[:-1]]
    if len(own := _part(kind, "own", _OWN)):
        # A script can touch the entities of a frozen scene, which no query finds.
        own = own[~np.isin(own["id"], np.append(gone, _frozen(world, floor)) if floor else gone)]
        ids, xs, ys = np.append(ids, own["id"]), np.append(xs, own["x"]), np.append(ys, own["y"])
    return ids, (xs, ys)


def _part(kind: dict[str, Any], key: str, dtype: Any) -> np.ndarray:
    return np.frombuffer(kind.get(key, b" "), dtype, offset=1)


def _rows(ids: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The row of each that is wanted, or the one after the last. No two of `ids` share a slot."""
    slots = ids & SLOT_MASK
    by_slot = np.full(slots.max(initial=0) + 2, len(ids))
    by_slot[slots] = np.arange(len(ids))
    rows = by_slot[np.minimum(wanted & SLOT_MASK, len(by_slot) - 1)]
    return np.where(np.concatenate((ids, _NONE))[rows] == wanted, rows, len(ids))


def _written(
    ids: np.ndarray, axes: Iterable[np.ndarray], writes: Iterable[np.ndarray]
) -> Iterator[np.ndarray]:
    """Each of `writes` is ids, and then the bits of as many doubles. An id's last write counts."""
    rows_of: dict[bytes, np.ndarray] = {}
    for values, both in zip(axes, writes, strict=True):
        if count := len(both) // 2:
            if (key := both[:count].tobytes()) not in rows_of:
                rows_of[key] = _rows(ids, both[:count])
            values = np.concatenate((values, _NONE))
            values[rows_of[key]] = both[count:].view("<f8")
        yield values[: len(ids)]


def _frozen(world: World, floor: int) -> np.ndarray:
    tables = (table for table in world.storage.live if table.level < floor)
    slots = [table.slots.data[: table.count] for table in tables]
    return world.storage.registry.ids(np.concatenate([np.empty(0, np.uint32), *slots]))


def _ids(*columns: np.ndarray) -> bytes:
    check_listed(len(columns[0]))
    return (np.column_stack(columns) if columns[1:] else columns[0]).astype("<i8").tobytes()


def _around(
    world: World, kind: Any, center: Point, radius: float, but: int = 0, count: int | None = None
) -> bytes:
    return _ids(entities.around(_crowd(world, kind), center, radius, but)[:count])


def _pairs(world: World, kind: Any, other: Any, radius: float) -> bytes:
    others = None if other == kind else _crowd(world, other)
    return _ids(*entities.paired(_crowd(world, kind), others, radius))


def _closest_pairs(world: World, kind: Any, other: Any, radius: float = math.inf) -> bytes:
    return _ids(*entities.with_closest(_crowd(world, kind), _crowd(world, other), radius))


def _unpacked(given: Any) -> Any:
    if isinstance(given, list):
        return unpacked_points(given)
    return unpacked_floats(given) if isinstance(given, bytes) else given


def _of_points(batch: Callable[..., Any], indices: int = 0) -> Callable[..., list[bytes]]:
    """The first `indices` of its arrays are given from 1, as Lua counts."""

    def answer(world: World, **fields: Any) -> list[bytes]:
        result = batch(**{name: _unpacked(given) for name, given in fields.items()})
        arrays: Iterable[np.ndarray] = result if isinstance(result, tuple) else (result,)
        check_listed(max(array.size for array in arrays))
        return [packed_floats(array + (at < indices)) for at, array in enumerate(arrays)]

    return answer


ANSWERS = {
    "around": _around,
    "entity_pairs": _pairs,
    "closest_pairs": _closest_pairs,
    "pairs": _of_points(batches.pairs, 2),
    "overlaps": _of_points(batches.overlaps, 2),
    "counts": _of_points(batches.counts),
    "nearest_k": _of_points(batches.nearest_k, 1),
    "separation": _of_points(batches.separation),
    "flock": _of_points(batches.flock),
}
