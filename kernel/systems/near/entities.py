"""The same questions about entities with a `Pos`, for games that use rows."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from tickwork.kernel.columns import gather, stored_tables
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.near.batches import nearest_k, pairs
from tickwork.kernel.systems.points import Coordinates, Point, amount_of, floats, point_of
from tickwork.kernel.table import SLOT
from tickwork.kernel.world import World

Kinds = Iterable[type[Component]]
# Ids, and where each is.
Crowd = tuple[np.ndarray, Coordinates]
Ids = tuple[np.ndarray, np.ndarray]


def entities(
    world: World, center: Point, radius: float, *having: type[Component], without: Kinds = ()
) -> list[Entity]:
    """The nearest first, and then by id. An entity given as `center` is left out."""
    ids = around(living(world, having, without), center, radius, _id_of(center))
    return [Entity(world, each) for each in ids.tolist()]


def closest(
    world: World,
    center: Point,
    *having: type[Component],
    radius: float = math.inf,
    without: Kinds = (),
) -> Entity | None:
    """The first that `entities` would give."""
    ids, squares = _within(living(world, having, without), center, radius, _id_of(center))
    return world.entity(ids[squares == squares.min()].min()) if len(ids) else None


def entity_pairs(
    world: World, kind: type[Component], other_kind: type[Component], radius: float
) -> list[tuple[Entity, Entity]]:
    """Each entity of one kind with each of the other that is near, sorted by their ids.

    If the kinds are the same, a pair comes once. No entity is paired with itself.
    """
    others = None if other_kind is kind else living(world, (other_kind,), ())
    return _listed(world, paired(living(world, (kind,), ()), others, radius))


def closest_pairs(
    world: World, kind: type[Component], other_kind: type[Component], radius: float = math.inf
) -> list[tuple[Entity, Entity]]:
    """Each entity of one kind, by id, with its `closest` of the other kind, if it has one."""
    crowd, others = (living(world, (each,), ()) for each in (kind, other_kind))
    return _listed(world, with_closest(crowd, others, radius))


def around(crowd: Crowd, center: Point, radius: float, but: int) -> np.ndarray:
    ids, squares = _within(crowd, center, radius, but)
    nearest_first: np.ndarray = ids[np.lexsort((ids, squares))]
    return nearest_first


def paired(crowd: Crowd, other_crowd: Crowd | None, radius: float) -> Ids:
    ids, places = crowd
    other_ids, others = other_crowd or (ids, None)
    firsts, seconds = pairs(places, radius, others)
    firsts, seconds = ids[firsts], other_ids[seconds]
    if other_crowd is None:
        firsts, seconds = np.minimum(firsts, seconds), np.maximum(firsts, seconds)
    order = np.lexsort((seconds, firsts))
    order = order[(firsts != seconds)[order]]
    return firsts[order], seconds[order]


def with_closest(crowd: Crowd, other_crowd: Crowd, radius: float) -> Ids:
    (ids, places), (other_ids, others) = _by_id(crowd), _by_id(other_crowd)
    found = np.append(other_ids, -1)[nearest_k(places, 2, others, radius=radius)[0]]
    chosen = np.where(found[:, 0] == ids, found[:, 1], found[:, 0])
    return ids[chosen >= 0], chosen[chosen >= 0]


def _listed(world: World, ids: Ids) -> list[tuple[Entity, Entity]]:
    return list(zip(Entities(world, ids[0]), Entities(world, ids[1]), strict=True))


def _id_of(center: Point) -> int:
    return center.id if isinstance(center, Entity) else 0


def _by_id(crowd: Crowd) -> Crowd:
    ids, (xs, ys) = crowd
    order = ids.argsort()
    return ids[order], (xs[order], ys[order])


def _within(crowd: Crowd, center: Point, radius: float, but: int) -> tuple[np.ndarray, np.ndarray]:
    (x, y), radius = point_of(center, "center"), amount_of(radius, "radius")
    ids, (xs, ys) = crowd
    with np.errstate(all="ignore"):
        squares = np.square(xs - x) + np.square(ys - y)
    is_near = (squares <= radius * radius) & (squares < np.inf) & (ids != but)
    return ids[is_near], squares[is_near]


def living(world: World, having: Sequence[type[Component]], without: Kinds) -> Crowd:
    """Columns keep an entity that the running system destroyed, and rows do not."""
    kinds: tuple[type[Component], ...] = (Pos, *(kind for kind in having if kind is not Pos))
    tables = stored_tables(world.query(*kinds, without=without)[0])
    if not tables:
        return np.empty(0, np.int64), (np.empty(0), np.empty(0))
    ids = world.storage.registry.ids(gather(tables, SLOT))
    xs, ys = (floats(gather(tables, field.key)) for field in fields_of(Pos))
    if world.storage.pending:
        is_alive = world.storage.registry.generation.data[ids & SLOT_MASK] == ids >> 32
        return ids[is_alive], (xs[is_alive], ys[is_alive])
    return ids, (xs, ys)
