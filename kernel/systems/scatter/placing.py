"""Putting scatters into a world, and finding those that it has."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakSet

import msgspec

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.stores import STORE_BYTES_MAX, Store
from tickwork.kernel.systems.points import Point, point_of
from tickwork.kernel.systems.scatter import recipes
from tickwork.kernel.systems.scatter.generating import KeepOuts, Placements, generate
from tickwork.kernel.systems.scatter.stored import HEADS, PLACEMENTS, Scattered, tables_of
from tickwork.kernel.world import World
from tickwork.messages.placements import PLACEMENT_BYTES, Spread
from tickwork.messages.scatter import Bounds, Head, Recipe, packed_head

SCATTERS_MAX = 1024


class Held(NamedTuple):
    packed_head: bytes
    data: bytes
    spread: Spread


class Watch:
    """Gathers the keys that `write` is given for one store, which spares a reader the others."""

    def __init__(self, world: World, store: str) -> None:
        self.store = store
        self.written: dict[int, None] = {}
        _WATCHES.setdefault(world, WeakSet()).add(self)


_WATCHES: WeakKeyDictionary[World, WeakSet[Watch]] = WeakKeyDictionary()
# A world's scatters by entity, and the heads that they were read from. Losing it changes nothing.
_HELD: WeakKeyDictionary[World, tuple[object, dict[int, Held]]] = WeakKeyDictionary()


def place(
    world: World,
    placements: Placements,
    *,
    at: Point = (0, 0),
    scale: float = 1.0,
    flip_y: bool = False,
    layer: int = -1,
) -> Entity:
    """The scatter lasts as long as the entity. `scale` is a metre in the units of `Pos`."""
    world.check_writable("place a scatter")
    head = head_for(world, placements, at, scale, flip_y, layer)
    entity = world.spawn(Scattered())
    store(world, entity.id, head, placements.data)
    return entity


def spawn(
    world: World,
    recipe: Recipe,
    room: str,
    keep_outs: KeepOuts = (),
    *,
    area: Bounds | None = None,
    at: Point = (0, 0),
    scale: float = 1.0,
    flip_y: bool = False,
    layer: int = -1,
) -> Entity:
    """Generate with the world's seed, and place."""
    placements = generate(recipe, room, world.seed, keep_outs, area)
    return place(world, placements, at=at, scale=scale, flip_y=flip_y, layer=layer)


def head_for(
    world: World, placements: Placements, at: Any, scale: float, flip_y: bool, layer: int
) -> Head:
    """Makes every check, so that storing cannot fail."""
    if not isinstance(placements, Placements):
        raise WorldError(f"scatter: {placements!r:.60} is not what tw.scatter.generate gives")
    if len(tables_of(world, HEADS)) >= SCATTERS_MAX:
        raise WorldError(f"a world may have {SCATTERS_MAX} scatters at most. Destroy some.")
    if (
        sum(map(len, tables_of(world, PLACEMENTS).values())) + len(placements.data)
        > STORE_BYTES_MAX
    ):
        most = STORE_BYTES_MAX // PLACEMENT_BYTES
        raise WorldError(f"a world may have {most:,} placements at most. Destroy a scatter.")
    far = recipes.LENGTH_MAX
    x, y = (recipes.number(each, -far, far, "`at`") for each in point_of(at, "`at`"))
    scale = recipes.number(scale, 1e-6, 1e6, "`scale`")
    layer = recipes.whole(layer, -(2**15), 2**15 - 1, "`layer`")
    room, seed, recipe = placements.room, placements.seed, placements.recipe
    is_settled = not any(each.habitat for each in recipe.layers)
    return Head(room, seed, recipe, (x, y), scale, bool(flip_y), layer, is_settled)


def store(world: World, entity: int, head: Head, data: bytes) -> None:
    write(world, HEADS, {entity: packed_head(head)})
    write(world, PLACEMENTS, {entity: data})


def write(world: World, name: str, tables: Mapping[int, bytes | None]) -> None:
    world.stores.setdefault(name, Store()).write(tables)
    for watch in _WATCHES.get(world, ()):
        if watch.store == name:
            watch.written |= dict.fromkeys(tables)


def held_in(world: World) -> dict[int, Held]:
    """By entity, in order. Some may have been destroyed since the last tick ended."""
    if not tables_of(world, HEADS):
        _HELD.pop(world, None)
        return {}
    heads, (source, known) = world.stores[HEADS].frozen(), _HELD.get(world, (None, {}))
    if source is not heads:
        data = tables_of(world, PLACEMENTS)
        known = {each: _read(heads[each], data[each], known.get(each)) for each in sorted(heads)}
        _HELD[world] = heads, known
    return known


def _read(head: bytes, data: bytes, known: Held | None) -> Held:
    if known and known.packed_head == head and known.data == data:
        return known
    return Held(head, data, Spread(msgspec.msgpack.decode(head, type=Head), data))


def level_of(world: World, entity: int) -> int:
    """Its scene's place on the stack, or -1 once it is destroyed."""
    storage = world.storage
    return storage.locate(entity)[0].level if storage.registry.alive(entity) else -1


def spreads_from(world: World, floor: int) -> Iterator[Spread]:
    """Those of the scenes from that place on the stack up."""
    for entity, held in held_in(world).items():
        if held.spread.head.is_settled and level_of(world, entity) >= floor:
            yield held.spread
