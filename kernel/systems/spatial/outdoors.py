"""A world's ground and waters, which count from the moment that they are spawned."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.land.description import METRES_MAX, Columns, Land, land_of, records
from tickwork.content.land.ground import Surface, ground_of
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.systems.animation.access import alive
from tickwork.kernel.systems.game_files import assets_of
from tickwork.kernel.systems.memo import Memo, version_of
from tickwork.kernel.systems.spatial.angles import sin_cos
from tickwork.kernel.systems.spatial.land import Landform, Terrain
from tickwork.kernel.systems.spatial.sheets import Sheet
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.systems.spatial.water import Water
from tickwork.kernel.table import Table
from tickwork.kernel.world import World

T = TypeVar("T")
Kinds = tuple[type[Component], ...]
WATERS_MAX = 256
# What a world with no terrain stands on.
FLAT = Surface(np.zeros((2, 2), np.float32), 2 * METRES_MAX)


class Lake(NamedTuple):
    x: float
    y: float
    z: float
    yaw: float
    radius_x: float
    radius_z: float


class Waters:
    def __init__(self, columns: Columns) -> None:
        lakes: list[Lake] = records(Lake, columns, (), {}, WATERS_MAX)
        self._lakes = [(lake, *sin_cos(lake.yaw)) for lake in lakes]

    def level_at(self, x: Any, z: Any) -> Any:
        """Of the highest whose outline has that place, or minus infinity."""
        is_one = isinstance(x, float) and isinstance(z, float)
        level = -np.inf if is_one else np.full(np.broadcast(x, z).shape, -np.inf)
        for lake, sine, cosine in self._lakes:
            is_inside = True
            if lake.radius_x > 0 and lake.radius_z > 0:
                east, south = x - lake.x, z - lake.z
                across = (east * cosine - south * sine) / lake.radius_x
                ahead = (east * sine + south * cosine) / lake.radius_z
                is_inside = across * across + ahead * ahead <= 1
            if not is_one:
                level = np.where(is_inside & (lake.y > level), lake.y, level)
            elif is_inside and lake.y > level:
                level = lake.y
        return level


def ground_from(world: World, land: Land | None) -> Surface:
    """The process keeps those that it has made lately, so a restore makes none again."""
    if land is None:
        return FLAT
    content = assets_of(world)
    return ground_of(land, content.hashes, content.read)


class _Derived(Generic[T]):
    """What follows from the entities of a few sets of components, while those are unchanged."""

    def __init__(self, make: Callable[[World, list[Columns]], T], *sets: Kinds) -> None:
        self._make, self._sets = make, sets
        self._keys = [[field.key for kind in kinds for field in fields_of(kind)] for kinds in sets]
        self._memo: Memo[T] = Memo()
        # How many tables the world had, and those of each set, be they live or waiting.
        self._tables: WeakKeyDictionary[World, tuple[int, list[list[Table]]]] = WeakKeyDictionary()

    def of(self, world: World) -> T:
        if not world.is_stepping:
            world.count(*self._sets[0])  # between ticks, a query carries out what is pending
        floor, sheets, version = world.scope.floor, [], []
        for kinds, keys, tables in zip(self._sets, self._keys, self._all(world), strict=True):
            sheet = Sheet(world, [each for each in tables if each.count and each.level >= floor])
            sheets.append(sheet.catch_up(*kinds))
            version.append(version_of(sheet.tables, keys))
            if tables and world.storage.reshaping:
                version[-1] += np.flatnonzero(~alive(world, sheet.ids())).tolist()
        return self._memo.get(world, version, lambda: self._made(world, sheets))

    def _all(self, world: World) -> list[list[Table]]:
        tables, known = world.storage.tables, self._tables.get(world)
        if known is None or known[0] != len(tables):
            found = [[t for t in tables if t.components.issuperset(kinds)] for kinds in self._sets]
            known = self._tables[world] = len(tables), found
        return known[1]

    def _made(self, world: World, sheets: Sequence[Sheet]) -> T:
        found: list[Columns] = []
        for sheet, keys in zip(sheets, self._keys, strict=True):
            is_alive = alive(world, ids := sheet.ids())
            columns = {key: sheet.stored(key)[is_alive] for key in keys if sheet.count}
            found.append({"id": ids[is_alive], **columns})
        return self._make(world, found)


def _ground(world: World, found: list[Columns]) -> Surface:
    return ground_from(world, land_of(found[0], found[1], world.names.texts))


ground_in = _Derived(_ground, (Terrain,), (Landform, Transform)).of
waters_in = _Derived(lambda _, found: Waters(found[0]), (Water, Transform)).of
