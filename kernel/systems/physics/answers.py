"""What a service may ask about physics. Each answer is that of its namesake in `tw.physics`."""

from enum import Enum
from typing import Any

import numpy as np

from tickwork.content.reading import Flaw
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics import forces, joining, map_answers, queries, reports
from tickwork.kernel.systems.physics.components import Body, Collider, JointKind, Point, ShapeKind
from tickwork.kernel.systems.physics.hits import Hit, Hits
from tickwork.kernel.systems.physics.sketching import sketch
from tickwork.kernel.systems.physics.system import settings_of, space_of
from tickwork.kernel.systems.prefabs.documents import collider_fields
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest

Data = dict[str, Any]
# A query's answer is rows of this, as queries.lua reads them.
_HIT = np.dtype(
    [(name, "<i8") for name in ("query", "entity", "collider")]
    + [(name, "<f8") for name in ("x", "y", "normal_x", "normal_y", "fraction")]
)


def collider(world: World, written: Data) -> Data:
    """The fields of one that is written as in a prefab's file, or with `tiles` and `size`."""
    if "tiles" in written:
        made = Collider.tiles(written.pop("tiles"), written.pop("size", None))
        written |= {key: getattr(made, key) for key in ("shape", "width", "height", "data")}
    try:
        return {name: _plain(value) for name, value in collider_fields(written).items()}
    except Flaw as flaw:
        raise WorldError(": ".join(["Collider", *flaw.places, str(flaw)])) from None


def joint(world: World, kind: str, poses: list[Any], settings: Data) -> Data:
    """The fields of a joint between bodies at these x, y and angles. The asker adds `a` and `b`."""
    if kind not in JointKind.__members__:
        raise WorldError(f"there is no joint {kind!r}. {suggest(kind, JointKind.__members__)}")
    scratch = World()
    a, b = (scratch.spawn(Pos(*pose[:2]), Body(angle=pose[2])) if pose else None for pose in poses)
    settings = dict(settings)
    if kind == "distance" and "at" in settings:
        settings = dict.fromkeys(("at_a", "at_b"), settings.pop("at")) | settings
    if kind == "drag" and a:
        raise WorldError("a drag joint has no `a`")
    if kind == "prismatic" and "axis" not in settings:
        raise WorldError("a prismatic joint needs an `axis`, as in {1, 0}")
    made = getattr(joining, kind)(*([b] if kind == "drag" else [a, b]), **settings)
    return _fields(made) | {"a": None, "b": None}


def cast(world: World, start: Point, end: Point, every: bool, shape: Any, **options: Any) -> Any:
    """A ray, or with `shape` that collider. All that it hits, or at most the nearest."""
    if every and shape:
        return _hits(queries.shape_cast_all(world, _shape(world, shape), start, end, **options))
    if every:
        return _hits(queries.raycast_all(world, start, end, **options))
    if shape:
        hit = queries.shape_cast(world, _shape(world, shape), start, end, **options)
    else:
        hit = queries.raycast(world, start, end, **options)
    return _hit(hit)


def casts(world: World, lines: bytes, shape: Any, **options: Any) -> Any:
    starts, ends = np.hsplit(_numbers(lines, 4), 2)
    if shape:
        return _hits(queries.shape_cast_many(world, _shape(world, shape), starts, ends, **options))
    return _hits(queries.raycast_many(world, starts, ends, **options))


def overlaps(world: World, points: bytes, shape: Any, **options: Any) -> Any:
    collider = _shape(world, shape) if shape else None
    return _hits(queries.overlap_many(world, collider, _numbers(points, 2), **options))


def overlap_box(world: World, corner: Point, opposite: Point, **options: Any) -> Any:
    return _hits(queries.overlap_box(world, corner, opposite, **options))


def contacts(world: World, a: Any = None, b: Any = None, phase: Any = None) -> Any:
    settings_of(world)
    sides = (_side(world, side) for side in (a, b))
    return list(reports.contacts(world, *sides, phase=phase))


def changes(world: World, staying: list[str] | None = None) -> Any:
    """Those that ended, began, and then stayed on any of `staying`, which if empty means all."""
    found = reports.changed_contacts(world)
    found.sort(key=lambda contact: contact.phase != "end")
    stays: dict[frozenset[Entity], reports.Contact] = {}
    sides: list[Any] = [None] if staying == [] else [*(staying or ())]
    for side in sides:
        for each in reports.contacts(world, _side(world, side), phase="stay"):
            stays.setdefault(frozenset((each.collider_a, each.collider_b)), each)
    return [*found, *stays.values()]


def mass(world: World, entity: Entity) -> Data | None:
    known = forces.mass_of(entity) if entity.alive and entity.has(Body) else None
    return known and known._asdict() | {"pos": (entity[Pos].x, entity[Pos].y)}


def gravity(world: World) -> Point:
    space = space_of(world)
    return space.gravity_x, space.gravity_y


def outlines(world: World, size: Point, joints: bool, touches: bool) -> Any:
    return [(color, rows.ravel()) for color, rows in sketch(world, size, joints, touches)]


def _side(world: World, side: Any) -> Any:
    return world.blueprint.type_named(side, Component) if isinstance(side, str) else side


def _shape(world: World, written: Data) -> Collider:
    fields, known = collider(world, written), [field.name for field in fields_of(Collider)]
    for name in (name for name in fields if name not in known):
        remedy = suggest(name, [*known, "box", "circle", "capsule", "polygon"])
        raise WorldError(f"a shape has no field {name!r}. {remedy}")
    fields["shape"] = ShapeKind[fields.get("shape", "box")]
    return Collider(**fields)


def _numbers(packed: bytes | str, width: int) -> np.ndarray:
    """Rows of doubles. Lua has one kind of string, which comes as text if it could be that."""
    data = packed.encode() if isinstance(packed, str) else packed
    return np.frombuffer(data, "<f8").reshape(-1, width)


def _hit(hit: Hit | None) -> bytes:
    if hit is None:
        return b""
    row = 0, hit.entity.id, hit.collider.id, *hit.point, *hit.normal, hit.fraction
    return np.array(row, _HIT).tobytes()


def _hits(hits: Hits) -> bytes:
    rows = np.empty(len(hits), _HIT)
    for name in _HIT.names or ():
        column = getattr(hits, name)
        rows[name] = getattr(column, "ids", column)
    return bytes(rows[hits.hit].tobytes())


def _fields(component: Component) -> Data:
    return {f.name: _plain(getattr(component, f.name)) for f in fields_of(type(component))}


def _plain(value: Any) -> Any:
    return value.name if isinstance(value, Enum) else value


_OWN = (
    cast,
    casts,
    changes,
    collider,
    contacts,
    gravity,
    joint,
    mass,
    outlines,
    overlap_box,
    overlaps,
)
ANSWERS = {answer.__name__: answer for answer in _OWN} | map_answers.ANSWERS
