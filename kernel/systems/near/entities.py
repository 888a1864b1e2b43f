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


def entities(
    world: World, center: Point, radius: float, *having: type[Component], without: Kinds = ()
) -> list[Entity]:
    """The nearest first, and then by id. An entity given as `center` is left out."""
    ids, squares = _around(world, center, radius, having, without)
    return [Entity(world, each) for each in ids[np.lexsort((ids, squares))].tolist()]


def closest(
    world: World,
    center: Point,
    *having: type[Component],
    radius: float = math.inf,
    without: Kinds = (),
) -> Entity | None:
    """The first that `entities` would give."""
    ids, squares = _around(world, center, radius, having, without)
    return world.entity(ids[squares == squares.min()].min()) if len(ids) else None


def entity_pairs(
    world: World, kind: type[Component], other_kind: type[Component], radius: float
) -> list[tuple[Entity, Entity]]:
    """Each entity of one kind with each of the other that is near, sorted by their ids.

    If the kinds are the same, a pair comes once. No entity is paired with itself.
    """
    ids, places = _living(world, (kind,), ())
    other_ids, others = (ids, None) if other_kind is kind else _living(world, (other_kind,), ())
    firsts, seconds = pairs(places, radius, others)
    firsts, seconds = ids[firsts], other_ids[seconds]
    if other_kind is kind:
        firsts, seconds = np.minimum(firsts, seconds), np.maximum(firsts, seconds)
    order = np.lexsort((seconds, firsts))
    order = order[(firsts != seconds)[order]]
    return list(zip(Entities(world, firsts[order]), Entities(world, seconds[order]), strict=True))


def closest_pairs(
    world: World, kind: type[Component], other_kind: type[Component], radius: float = math.inf
) -> list[tuple[Entity, Entity]]:
    """Each entity of one kind, by id, with its `closest` of the other kind, if it has one."""
    (ids, places), (other_ids, others) = (_by_id(world, each) for each in (kind, other_kind))
    found = np.append(other_ids, -1)[nearest_k(places, 2, others, radius=radius)[0]]
    chosen = np.where(found[:, 0] == ids, found[:, 1], found[:, 0])
    ids, chosen = ids[chosen >= 0], chosen[chosen >= 0]
    return list(zip(Entities(world, ids), Entities(world, chosen), strict=True))


def _by_id(world: World, kind: type[Component]) -> tuple[np.ndarray, Coordinates]:
    ids, (xs, ys) = _living(world, (kind,), ())
    order = ids.argsort()
    return ids[order], (xs[order], ys[order])


def _around(
    world: World, center: Point, radius: float, having: Sequence[type[Component]], without: Kinds
) -> tuple[np.ndarray, np.ndarray]:
    (x, y), radius = point_of(center, "center"), amount_of(radius, "radius")
    ids, (xs, ys) = _living(world, having, without)
    with np.errstate(all="ignore"):
        squares = np.square(xs - x) + np.square(ys - y)
    is_near = (squares <= radius * radius) & (squares < np.inf)
    if isinstance(center, Entity):
        is_near &= ids != center.id
    return ids[is_near], squares[is_near]


def _living(
    world: World, having: Sequence[type[Component]], without: Kinds
) -> tuple[np.ndarray, Coordinates]:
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
