"""The objects of a Tiled or LDtk map, spawned as the prefabs that their classes name."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from tickwork.content.maps import model
from tickwork.content.maps.figures import object_figures
from tickwork.content.maps.model import ClassValue, FileRef, Map, MapObject, ObjectLayer, ObjectRef
from tickwork.content.reading import Flaw, at
from tickwork.content.spelling import folded
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.names import Tentative
from tickwork.kernel.systems.components import Box, Sprite
from tickwork.kernel.systems.physics.components import Collider, Point
from tickwork.kernel.systems.physics.maps import level_of
from tickwork.kernel.systems.physics.polygons import as_point
from tickwork.kernel.systems.prefabs import spawning
from tickwork.kernel.systems.prefabs.expanding import Part
from tickwork.kernel.systems.prefabs.library import Library, library_of
from tickwork.kernel.systems.prefabs.prefab import Design, Given, Prefab
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.maths import pi
from tickwork.messages.packages import is_engines_class

# They are for `tw.physics.spawn_map`.
_OF_TERRAIN = (
    "solid",
    "collides",
    "oneway",
    "sensor",
    "friction",
    "restitution",
    "category",
    "mask",
)


class _Found(NamedTuple):
    place: str
    source: MapObject
    design: Design
    parts: list[Part]
    offset: Point


def spawn_objects(
    world: World,
    map: str,
    level: str = "",
    *,
    at: Point = (0, 0),
    layers: str | Iterable[str] | None = None,
    classes: Mapping[str, Prefab | str | None] = {},
    strict: bool = True,
) -> Entities:
    """A prefab for each object that has a class, lying where a `TileMap` at `at` draws it.

    `classes` says which prefab a class means, or None for none. Unless `strict`, the classes and
    properties that mean nothing are passed over. Returns the roots.
    """
    world.check_writable("spawn")
    source, found = level_of(world, map, level)
    names = None if layers is None else [layers] if isinstance(layers, str) else list(layers)
    with source.blamed(), Tentative(world.names):
        return Spawner(world, found, classes, strict).spawn(names, as_point(at))


class Spawner:
    def __init__(
        self, world: World, level: Map, classes: Mapping[str, Prefab | str | None], strict: bool
    ) -> None:
        self._world, self._level, self._strict = world, level, strict
        self._library, self._classes = library_of(world.blueprint), dict(classes)
        self._roots: dict[int | str, Entity] = {}

    def spawn(self, layers: list[str] | None, origin: Point) -> Entities:
        world, found = self._world, list(self.objects(layers))
        ids = spawning.next_ids(world, sum(len(each.parts) for each in found)).tolist()
        own_ids, first = [], 0
        for each in found:
            own_ids.append(ids[first : (first := first + len(each.parts))])
            self._roots[each.source.id] = world.entity(own_ids[-1][0])
        ready = [self._prepare(each, origin) for each in found]
        for entities, own in zip(ready, own_ids, strict=True):
            spawning.make(world, entities, own, None)
        return Entities(world, [own[0] for own in own_ids])

    def objects(self, names: list[str] | None) -> Iterator[_Found]:
        """Those that get a prefab, in the order of their roots."""
        layers = [each for each in self._level.flat_layers() if isinstance(each, ObjectLayer)]
        known = [layer.name for layer in layers]
        for name in (name for name in names or () if name not in known):
            raise Flaw(f"there is no object layer {name!r}. {suggest(name, known)}")
        for layer in (layer for layer in layers if names is None or layer.name in names):
            for each in layer.objects:
                place = f"layer {layer.name!r}: object {each.name or each.id!r}"
                if kind := each.kind or (each.tile.kind if each.tile else ""):
                    try:
                        if design := self._design(kind):
                            parts = self._library.parts(design)
                            yield _Found(place, each, design, parts, self._level.offset_of(layer))
                    except WorldError as error:
                        raise Flaw(str(error), place) from None

    def _design(self, kind: str) -> Design | None:
        if kind not in self._classes:
            self._classes[kind] = _prefab_for(kind, self._library, self._strict)
        prefab = self._classes[kind]
        if isinstance(prefab, str):
            return self._library.named(prefab)
        return prefab.design if prefab else None

    def _prepare(self, found: _Found, origin: Point) -> list[Given]:
        each, root = found.source, found.parts[0].components
        x, y = middle_of(each, self._level)
        spot = (origin[0] + found.offset[0] + x, origin[1] + found.offset[1] + y)
        with at(found.place):
            try:
                fields = _looks(each, root) | dict(self._fields(each, root))
                parts = spawning.parts_of(self._world, found.design, (), fields)
                spawning.check(self._world, parts, None)
            except WorldError as error:
                raise Flaw(str(error)) from None
        return spawning.placed(parts, (*spot, each.rotation_degrees * (pi / 180)))

    def _fields(self, each: MapObject, root: Given) -> Iterator[tuple[str, Any]]:
        for name, value in ((each.tile.properties if each.tile else {}) | each.properties).items():
            members = value.members if isinstance(value, ClassValue) else {"": value}
            with at(f"property {name!r}"):
                for member, given in members.items():
                    key = f"{name}.{member}" if member else name
                    if given is None or not (key := self._key(key, root, name in each.properties)):
                        continue
                    yield key, self._value(given)

    def _key(self, name: str, root: Given, is_own: bool) -> str:
        """A bare name means the field of that name, among the game's components first."""
        if "." in name:
            return name
        keys = [
            (is_engines_class(kind), field.key)
            for kind in root
            for field in fields_of(kind)
            if folded(field.name) == folded(name)
        ]
        keys = [each for each in keys if each[0] == min(keys)[0]]
        if len(keys) > 1:
            raise Flaw(f"it could be {keys[0][1]} or {keys[1][1]}. Name the property as one.")
        if not keys and self._strict and is_own and folded(name) not in _OF_TERRAIN:
            known = [field.name for kind in root for field in fields_of(kind)]
            raise Flaw(
                f"the prefab has no such field. {suggest(name, known)} Or pass strict=False."
            )
        return keys[0][1] if keys else ""

    def _value(self, given: Any) -> Any:
        if isinstance(given, ObjectRef):
            if given.id not in self._roots and self._strict and given.level in ("", self._level.id):
                raise Flaw(f"the object {given.id!r} is not spawned. Give it a prefab's class.")
            return self._roots.get(given.id)
        if isinstance(given, list):
            return tuple([self._value(each) for each in given])
        if isinstance(given, FileRef):
            return given.path
        return tuple(given) if isinstance(given, tuple) else given


def _prefab_for(kind: str, library: Library, strict: bool) -> str | None:
    names = library.like(kind)
    if len(names) > 1:
        raise WorldError(f"the class {kind!r} could be {names[0]} or {names[1]}. Say in `classes`.")
    if not names and strict:
        raise WorldError(
            f"no prefab is named as its class, {kind!r}. {suggest(kind, library.designs)} To pass "
            f"it over, give classes={{{kind!r}: None}}."
        )
    return names[0] if names else None


def middle_of(each: MapObject, level: Map) -> Point:
    """A polygon or a polyline has no middle that an editor shows, so it is its origin."""
    figures = [] if each.points else object_figures(each, level.grid)
    if not figures:
        x, y = level.grid.project(each.x, each.y)
    else:
        x, y = (figures[0].points.min(axis=0) + figures[0].points.max(axis=0)) / 2
    return float(x), float(y)


def _looks(each: MapObject, root: Given) -> dict[str, Any]:
    """Its name and its flip, and its size for a box that has none."""
    fields: dict[str, Any] = {"Named.name": each.name} if each.name else {}
    if Sprite in root and each.flips & model.FLIP_X:
        fields["Sprite.flip_x"] = not root[Sprite]["flip_x"]
    kinds: tuple[type[Component], ...] = (Box, Collider)
    for kind in kinds:
        box = root.get(kind)
        if box and not (box["width"] or box["height"] or box.get("radius") or box.get("points")):
            fields |= {f"{kind.__name__}.width": each.width, f"{kind.__name__}.height": each.height}
    return fields
