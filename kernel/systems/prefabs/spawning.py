"""Spawning a prefab's parts: all are checked, then put in their places, and only then made."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.entity import Entities, Entity, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import stale
from tickwork.kernel.names import Tentative
from tickwork.kernel.systems.components import Box, Pos, Sprite
from tickwork.kernel.systems.family.api import check_rider, frame_of
from tickwork.kernel.systems.family.components import Child
from tickwork.kernel.systems.family.frames import Frame, some
from tickwork.kernel.systems.family.showing import (
    LOCAL,
    MOVERS,
    WORLD,
    carried,
    own_frame,
    showing,
    shown,
)
from tickwork.kernel.systems.particles import Emitter
from tickwork.kernel.systems.physics.components import Body, Collider, Joint
from tickwork.kernel.systems.prefabs.expanding import Own, Part, flatten
from tickwork.kernel.systems.prefabs.joints import Anchors, measured
from tickwork.kernel.systems.prefabs.library import library_of
from tickwork.kernel.systems.prefabs.prefab import Design, Given, given_by
from tickwork.kernel.world import World

# x, y and the angle.
Spot = tuple[Any, Any, Any]
_TURNED = (Body, Sprite, Box)
_FIELDS = {
    field.key: (kind, field.name)
    for kind in (*_TURNED, Pos, Child, Collider, Emitter)
    for field in fields_of(kind)
}
_MANY = (list, range, np.ndarray)
_TRUTHS = ("flip_x", "upright", "fixed_rotation")


def parts_of(
    world: World, design: Design, components: Iterable[Component], fields: Mapping[str, Any]
) -> list[Part]:
    library = library_of(world.blueprint)
    if not (components or fields):
        return library.parts(design)
    changes = Design(components=given_by(components), fields=fields)
    return flatten(library.expander.changed(changes, library.expander.tree(design)))


def spawn(
    world: World, parts: list[Part], count: int | None, spot: Spot, parent: Entity | None
) -> Any:
    """Returns the root's id, or with a `count`, an array of them."""
    world.check_writable("spawn")
    spot = _checked_spot(spot, count)
    if count is None and parent is None and not spot[2] and parts[0].is_simple:
        given = parts[0].components
        if type(x := given[Pos]["x"]) in (int, float) and type(y := given[Pos]["y"]) in (
            int,
            float,
        ):
            others = [kind(*values.values()) for kind, values in given.items() if kind is not Pos]
            return world.spawn(Pos(x + spot[0], y + spot[1]), *others).id
    with Tentative(world.names):
        check(world, parts, count)
        if parent is not None:
            _check_parent(world, parent)
        entities = placed(parts, spot, parent)
        ids = next_ids(world, len(parts) * (1 if count is None else count))
        own_ids = ids.tolist() if count is None else list(ids.reshape(len(parts), count))
        make(world, entities, own_ids, count)
    return own_ids[0]


def next_ids(world: World, count: int) -> np.ndarray:
    """Those that the next spawns will have. Raises if there is no room for them."""
    world.storage.registry.reserve(count)
    return world.storage.registry.peek(count)


def check(world: World, parts: list[Part], count: int | None) -> None:
    for part in parts:
        for kind, values in part.components.items():
            world.blueprint.name_of(kind)
            for field in fields_of(kind):
                value = values[field.name]
                if value is field.default or type(value) in (Anchors, Own):
                    continue
                value = with_own(value, lambda _: None)
                if count is None:
                    field.encode(value, world)
                else:
                    field.encode_many(value, count, world)


def make(world: World, entities: list[Given], ids: Sequence[Any], count: int | None) -> None:
    def entity_of(part: int) -> Entity | Entities:
        return (Entity if count is None else Entities)(world, ids[part])

    for given in entities:
        components = [
            kind(
                *[with_own(v, entity_of) if type(v) in (Own, tuple) else v for v in values.values()]
            )
            for kind, values in given.items()
        ]
        if count is None:
            world.spawn(*components)
        else:
            world.spawn_many(count, *map(partial(_by_rows, count), components))


def with_own(value: Any, entity_of: Any) -> Any:
    """With an entity in place of each index of a part."""
    if type(value) is Own:
        return entity_of(value.part)
    if type(value) is tuple and any(type(each) is Own for each in value):
        return tuple([with_own(each, entity_of) for each in value])
    return value


def _by_rows(count: int, component: Component) -> Component:
    """A tuple that holds an `Entities` becomes a tuple for each entity."""
    for field in fields_of(type(component)):
        value = getattr(component, field.name)
        if type(value) is tuple and any(isinstance(each, Entities) for each in value):
            columns = (each if isinstance(each, Entities) else [each] * count for each in value)
            setattr(component, field.name, list(zip(*columns, strict=True)))
    return component


def placed(parts: list[Part], spot: Spot, parent: Entity | None = None) -> list[Given]:
    """Each part as the engine would place it, so that it can be read and moved at once."""
    entities = [{kind: dict(values) for kind, values in part.components.items()} for part in parts]
    root = entities[0]
    if parent:
        loose = not MOVERS.isdisjoint(root)
        tie = root.setdefault(Child, given_by([Child(loose=loose)])[Child])
        tie["parent"] = parent
        if not some(tie["loose"]):
            _check_riders(parts, parent)
    _move_root(root, spot, len(parts) > 1)
    above = frame_of(parent) if parent else Frame()
    frames: list[Frame] = []
    for part, given in zip(parts, entities, strict=True):
        frames.append(_place(given, frames[part.parent] if part.path else above))
    for given, frame in zip(entities, frames, strict=True):
        if Joint in given and isinstance(anchors := (joint := given[Joint])["ax"], Anchors):
            ends = (_pose(joint[end], entities, frames) for end in "ab")
            joint |= measured(anchors, frame, *ends)
    return entities


def _move_root(root: Given, spot: Spot, has_children: bool) -> None:
    x, y, angle = spot
    root[Pos] = {"x": _get(root, "Pos.x") + x, "y": _get(root, "Pos.y") + y}
    if not some(angle):
        return
    turned = [kind for kind in _TURNED if kind in root]
    if Child not in root and has_children and not turned and MOVERS.isdisjoint(root):
        root |= given_by([Child()])
    if Child in root:
        root[Child]["angle"] = _get(root, "Child.angle") + angle
        return
    jets = ["Emitter.direction"] if Emitter in root else []
    for key in [*(f"{kind.__name__}.angle" for kind in turned), *jets]:
        _set(root, key, _get(root, key) + angle)
    if Collider in root and MOVERS.isdisjoint(root):
        keys = ("Collider.x", "Collider.y", "Collider.angle")
        offset = Frame(angle=angle).outward(Frame(*(_get(root, key) for key in keys)))
        for key, value in zip(keys, offset, strict=False):
            _set(root, key, value)


def _place(given: Given, above: Frame) -> Frame:
    get = partial(_get, given)
    if Child not in given:
        return own_frame(given, get)
    local = Frame(*map(get, LOCAL)).plus((own_frame if Body in given else shown)(given, get))
    frame = above.upright(get("Child.upright")).outward(local)
    settings = [*zip(LOCAL + WORLD, local + frame, strict=True), *showing(given, frame)]
    for key, value in [*settings, *[("Body.angle", frame.angle)] * (Body in given)]:
        _set(given, key, value)
    given[Child]["placed"] = carried(given)
    return frame


def _pose(end: object, entities: list[Given], frames: list[Frame]) -> Frame:
    if isinstance(end, Own):
        frame = frames[end.part]
        return Frame(frame.x, frame.y, _get(entities[end.part], "Body.angle", 0.0))
    if isinstance(end, Entity):
        return Frame(end[Pos].x, end[Pos].y, end[Body].angle if end.has(Body) else 0.0)
    return Frame()


def _check_riders(parts: list[Part], parent: Entity) -> None:
    rides: list[bool] = []
    for part in parts:
        rides.append(not part.path or (rides[part.parent] and not part.components[Child]["loose"]))
        if rides[-1] and (collider := part.components.get(Collider)):
            check_rider(parent, is_solid=not np.all(collider["sensor"]))


def _get(given: Given, key: str, absent: Any = None) -> Any:
    kind, field = _FIELDS[key]
    value = given[kind][field] if kind in given else absent
    if isinstance(value, _MANY):
        return np.asarray(value, bool if field in _TRUTHS else np.float64)
    return bool(value) if field in _TRUTHS else value


def _set(given: Given, key: str, value: Any) -> None:
    kind, field = _FIELDS[key]
    given[kind][field] = value


def _check_parent(world: World, parent: Entity) -> None:
    own(world, parent)
    if not isinstance(parent, Entity):
        raise WorldError("a prefab's parent is one entity")
    if not parent.alive:
        raise stale(parent.id)


def _checked_spot(spot: Spot, count: int | None) -> Spot:
    found = []
    for name, given in zip(("x", "y", "angle"), spot, strict=True):
        if type(given) in (int, float) and abs(given) < 1e30:
            found.append(given)
            continue
        values = np.asarray(given)
        fits = values.dtype.kind in "iuf" and values.shape in ((), (count,))
        if not (fits and (abs(values) < 1e30).all()):
            wanted = "a number" if count is None else f"a number, or {count} of them"
            remedy = " Give x and y before any component." * isinstance(given, Component)
            raise WorldError(f"a prefab's {name} is {wanted}, not {repr(given)[:80]}.{remedy}")
        found.append(values.astype(np.float64) if values.ndim else float(values))
    return found[0], found[1], found[2]
