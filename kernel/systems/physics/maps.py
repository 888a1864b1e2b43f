"""The colliders of a Tiled or LDtk map."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, Unpack
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.assets import find_level, map_paths
from tickwork.content.files import Content
from tickwork.content.maps.model import Map, ObjectLayer
from tickwork.content.maps.solids import Stamp, Values, stamps
from tickwork.content.reading import Flaw, Source
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.game_files import assets_of
from tickwork.kernel.systems.grids.maps import layers_taken
from tickwork.kernel.systems.physics.components import Collider, Options, Point, ShapeKind, unsigned
from tickwork.kernel.systems.physics.map_parts import MapPart
from tickwork.kernel.systems.physics.outlines import check_points, pack_polygons
from tickwork.kernel.systems.physics.polygons import CORNERS_MAX, as_points
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

LINES_MAX = 2**17
_LEVELS: WeakKeyDictionary[Content, dict[str, list[Map]]] = WeakKeyDictionary()


def spawn_map(
    world: World,
    name: str,
    level: str = "",
    *,
    at: Point = (0, 0),
    layers: str | Iterable[str] | None = None,
    values: str | int | Iterable[str | int] | Mapping[Any, Options] | None = None,
    **options: Unpack[Options],
) -> list[Entity]:
    """The colliders of `maps/<name>`, lying where a `TileMap` at `at` is drawn.

    `layers` names the layers or groups to use, and `values` the IntGrid values, each with options
    of its own if it is a dict. `options` hold wherever the map's properties do not say otherwise.
    """
    ((x, y),) = as_points([at]).tolist()
    names = None if layers is None else [layers] if isinstance(layers, str) else list(layers)
    chosen = _chosen(values)
    usual = {key: getattr(Collider(), key) for key in Options.__annotations__}
    for key in (key for each in (options, *(chosen or {}).values()) for key in each):
        if key not in usual:
            raise WorldError(f"a collider has no option {key!r}. {suggest(key, usual)}")
    source, found = level_of(world, name, level)
    groups: dict[tuple[Any, ...], list[Stamp]] = defaultdict(list)
    with source.blamed():
        for stamp in stamps(found, names, chosen, layers_taken(world, name, found.id)):
            traits, each = unsigned(usual | options | stamp.traits), stamp.source
            origin = (stamp.layer, each.kind, each.name, str(each.id or ""))
            groups[tuple(traits.items()), origin if traits["sensor"] else ()].append(stamp)
        try:
            made = [
                (collider, MapPart(name, level, *origin, *_middle(origin, group, x, y)))
                for (listed, origin), group in groups.items()
                for collider in _colliders(group, dict(listed))
            ]
        except WorldError as error:
            raise Flaw(str(error)) from None
    return [world.spawn(Pos(x, y), *components) for components in made]


def map_properties(world: World, entity: Entity) -> dict[str, Any]:
    """The custom properties or fields of the object that a sensor came from."""
    part = world.get(entity, MapPart)
    for layer in level_of(world, part.map, part.level)[1].flat_layers():
        for each in layer.objects if isinstance(layer, ObjectLayer) else ():
            if str(each.id) == part.id:
                return deepcopy((each.tile.properties if each.tile else {}) | each.properties)
    return {}


def _chosen(values: Any) -> Values | None:
    if values is None or isinstance(values, Mapping):
        return values
    return {value: {} for value in ([values] if isinstance(values, str | int) else values)}


def level_of(world: World, name: str, level: str) -> tuple[Source, Map]:
    content = assets_of(world)
    paths = map_paths(content.hashes)
    if name not in paths:
        raise WorldError(f"there is no map {name!r} in the folder maps. {suggest(name, paths)}")
    path, known = paths[name], _LEVELS.setdefault(content, {})
    if path not in known:
        from tickwork.content.maps.levels import read_levels  # only a game with a map pays

        known[path] = read_levels(path, content.read_named, content.place)
    return Source(path, content.read_named, content.place), find_level(known[path], level, path)


def _middle(origin: tuple[Any, ...], group: list[Stamp], x: float, y: float) -> tuple[Any, ...]:
    if not group[0].source.id or not origin:
        return ()
    points = np.concatenate([stamp.points + stamp.places for stamp in group])
    return tuple(((points.min(axis=0) + points.max(axis=0)) / 2 + (x, y)).tolist())


def _colliders(group: list[Stamp], options: dict[str, Any]) -> Iterator[Collider]:
    if polygons := _copies(stamp for stamp in group if stamp.closed):
        yield _area(polygons, options)
    lines = _copies(stamp for stamp in group if not stamp.closed)
    if (count := sum(map(len, lines))) > LINES_MAX:
        raise WorldError(f"it has {count:,} lines, and may have {LINES_MAX:,}. Draw polygons.")
    for path in _stitched([line for copies in lines for line in copies.tolist()]):
        loop = _spot(path[0]) == _spot(path[-1]) and len(path) > 3
        if len({_spot(point) for point in path}) > 1 + loop:
            yield Collider.chain(path[:-1] if loop else path, loop, **options)


def _area(polygons: list[np.ndarray], options: dict[str, Any]) -> Collider:
    points = np.concatenate([copies.reshape(-1, 2) for copies in polygons])
    counts = np.concatenate([np.full(len(copies), copies.shape[1]) for copies in polygons])
    if options["sensor"] and len(counts) == 1 and len(points) <= CORNERS_MAX:
        with suppress(WorldError):  # a map may have thousands, and a convex one is far cheaper
            return Collider.polygon(points, **options)
    return Collider(ShapeKind.terrain, data=pack_polygons(points, counts), **options)


def _copies(group: Iterable[Stamp]) -> list[np.ndarray]:
    """For each different figure, its points at each of its places."""
    alike: dict[bytes, list[Stamp]] = defaultdict(list)
    for stamp in group:
        points = _tidied(stamp.points, stamp.closed)
        alike[points.tobytes()].append(stamp._replace(points=points))
    found, count = [], 0
    for same in alike.values():
        points, places = same[0].points, np.concatenate([stamp.places for stamp in same])
        x = points[:, 0]
        # A row of boxes or of level lines is one long one, which is most of a map.
        joins = len(places) > 1 and _is_box(points, same[0].closed)
        first, last = _rows(places, x.max() - x.min()) if joins else (places, places)
        check_points(count := count + len(first) * len(points))
        found.append(points + np.where((x == x.max())[:, None], last[:, None], first[:, None]))
    return found


def _is_box(points: np.ndarray, closed: bool) -> bool:
    if len(points) != 2 + 2 * closed:
        return False
    level, upright = (points == np.roll(points, 1, axis=0)).T[::-1].tolist()
    in_turn = [True, False] * 2, [False, True] * 2
    return (level, upright) in (in_turn, in_turn[::-1]) if closed else all(level)


def _tidied(points: np.ndarray, closed: bool) -> np.ndarray:
    """A box is listed one way, however it was flipped."""
    if not _is_box(points, closed):
        return points
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)][: len(points)])


def _rows(places: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last place of each unbroken row."""
    # Complex numbers sort by their real parts first, and this sort is quick on runs in order.
    ordered = np.sort(places[:, ::-1].copy().view(np.complex128)[:, 0], kind="stable")
    x, y = ordered.imag, ordered.real
    first = np.append(True, (y[1:] != y[:-1]) | (x[1:] - x[:-1] > width))
    last = np.roll(first, -1)
    return np.column_stack((x[first], y[first])), np.column_stack((x[last], y[last]))


def _stitched(lines: list[list[Any]]) -> Iterator[list[Any]]:
    """Lines that meet end to end, as one."""
    ends: dict[tuple[int, int], list[int]] = defaultdict(list)
    for number, line in enumerate(lines):
        ends[_spot(line[0])].append(number)
        ends[_spot(line[-1])].append(number)
    unused = [True] * len(lines)
    for number, path in enumerate(lines):
        if not unused[number]:
            continue
        unused[number] = False
        for _ in range(2):
            while meeting := ends[_spot(path[-1])]:
                if unused[other := meeting.pop()]:
                    unused[other], line = False, lines[other]
                    path.extend(line[1:] if _spot(line[0]) == _spot(path[-1]) else line[-2::-1])
            path.reverse()
        yield path


def _spot(point: list[float]) -> tuple[int, int]:
    return round(point[0] * 64), round(point[1] * 64)
