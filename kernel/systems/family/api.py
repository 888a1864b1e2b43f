"""`tw.family`: attaching, detaching and finding relatives."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from tickwork.kernel.component import fields_of
from tickwork.kernel.entity import Entities, Entity, own, world_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import stale
from tickwork.kernel.systems.components import Box, Pos, Sprite
from tickwork.kernel.systems.family.components import DEPTH_MAX, Child, Named
from tickwork.kernel.systems.family.finding import children_of, descend
from tickwork.kernel.systems.family.frames import Frame
from tickwork.kernel.systems.family.showing import MOVERS, carried, own_frame, showing, shown
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.components import Body, Collider
from tickwork.kernel.systems.physics.polygons import as_point
from tickwork.kernel.table import Archetype
from tickwork.messages.errors import suggest
from tickwork.messages.viewing import TELEPORT_EVENT

__all__ = [
    "attach", "child", "children", "descendants", "destroy", "detach", "parent", "root",
]  # fmt: skip


def attach(
    child: Entity,
    parent: Entity,
    at: tuple[float, float] | None = None,
    *,
    upright: bool = False,
    loose: bool = False,
) -> None:
    """It stays as it is in the world, or with `at`, jumps to that offset in `parent`'s frame."""
    world = world_of(child)
    world.check_writable("attach")
    _check_attachable(child, parent, loose)
    old, has, above = _tie(child), _components(child), frame_of(parent).upright(upright)
    now = frame_of(child) if old or Body in has else shown(has, partial(_field, child))
    local = above.inward(now)
    if at is not None:
        kept = _offset(old) if old and old.placed and not old.loose else now
        now = above.outward(local := Frame(*as_point(at), *kept[2:]))
    if at is not None or not loose:
        for key, value in showing(has, now):
            setattr(*_row(child, key), value)
    tie = Child(parent, *local, upright, loose, carried(has), *now)
    if old and not loose:
        tie.mount, tie.mounting = old.mount, old.mounting
    elif old:
        _unmount(child, old)
    _set_tie(child, tie)
    if at is not None:
        world.emit(TELEPORT_EVENT, entity=child)


def detach(who: Entity | Entities) -> None:
    """Each stays where it was last placed, and keeps its own children."""
    world_of(who).check_writable("detach")
    ties = [(each, _tie(each)) for each in ([who] if isinstance(who, Entity) else who)]
    for each, tie in ties:
        if tie:
            _unmount(each, tie)
            if each.has(Child):
                each[Child].parent, each[Child].loose = None, True
            each.remove(Child)


def destroy(who: Entity | Entities, *, orphan: bool = False) -> None:
    """With all descendants at once, or with `orphan`, leaving its children where they are."""
    world = world_of(who)
    if orphan:
        detach(children(who))
    else:
        world.destroy(descendants(who))
    world.destroy(who)


def parent(entity: Entity) -> Entity | None:
    """The entity that it is attached to, or None."""
    tie = _tie(entity, copied=False)
    return tie.parent if tie else None


def root(entity: Entity) -> Entity:
    """Its furthest ancestor, or itself."""
    return [entity, *_ancestors(entity)][-1]


def children(who: Entity | Entities) -> Entities:
    """In the order of their slots."""
    return Entities(who.world, children_of(world_of(who), _ids(who)))


def descendants(who: Entity | Entities) -> Entities:
    """The children, then theirs, and so on."""
    world, found = world_of(who), [_ids(who)]
    while len(found[-1]) and len(found) <= DEPTH_MAX:
        found.append(children_of(world, found[-1]))
    return Entities(world, np.concatenate([found[0][:0], *found[1:]]))


def child(entity: Entity, path: str) -> Entity:
    """By its name, or by names such as "arm/hand"."""
    found = descend(world_of(entity), _ids(entity), path.split("/"))
    if not len(found):
        names = [each[Named].name for each in descendants(entity)[:256] if each.has(Named)]
        remedy = suggest(path.rpartition("/")[2], names)
        raise WorldError(f"{entity!r} has no child {path!r}. {remedy}")
    return found[0]


def frame_of(entity: Entity) -> Frame:
    """Where it is in the world. A new child, which the engine has yet to place, is worked out."""
    waiting: list[tuple[Frame, Child]] = []
    while (tie := _tie(entity, copied=False)) and not tie.placed and len(waiting) <= DEPTH_MAX:
        own_values = shown(_components(entity), partial(_field, entity))
        waiting.append((_offset(tie).plus(own_values), tie))
        if not (tie.parent and tie.parent.alive):
            frame = Frame()
            break
        entity = tie.parent
    else:
        frame = _placed_frame(entity, tie)
    for local, tie in reversed(waiting):
        frame = frame.upright(tie.upright).outward(local)
    return frame


def _placed_frame(entity: Entity, tie: Child | None) -> Frame:
    has = _components(entity)
    frame = own_frame(has, partial(_field, entity))
    if tie is None or tie.loose:
        return frame
    kept = Frame(tie.world_x, tie.world_y, tie.world_angle, tie.world_scale, tie.world_flip_x)
    holds = (Pos in has, Pos in has, Sprite in has or Box in has, Sprite in has, Sprite in has)
    return Frame(*(a if it else b for it, a, b in zip(holds, frame, kept, strict=True)))


def _check_attachable(child: Entity, parent: Entity, loose: bool) -> None:
    for each in (child, parent):
        own(child.world, each)
        if not isinstance(each, Entity):
            raise WorldError("attach takes one child and one parent")
        if not each.alive:
            raise stale(each.id)
    line = [parent, *_ancestors(parent)]
    if child in line:
        raise WorldError(f"{child!r} cannot be a child of {parent!r}: it would be its own ancestor")
    if len(line) > DEPTH_MAX:
        raise WorldError(f"{parent!r} is {DEPTH_MAX} children deep, which is the limit")
    if loose:
        return
    if not _components(child).isdisjoint(MOVERS):
        raise WorldError(
            f"{child!r} has a Body or a Character, so a parent cannot move it. Attach it with "
            "`loose=True` and use a joint, or remove that and leave it a Collider."
        )
    check_rider(parent, is_solid=child.has(Collider) and not child[Collider].sensor)


def check_rider(parent: Entity, is_solid: bool) -> None:
    line = [parent, *_ancestors(parent)] if is_solid else []
    mover = next((each for each in line if each.has(Body) or each.has(Character)), None)
    if mover and mover.has(Character):
        raise WorldError("a Character's children cannot be solid. Give the Collider `sensor=True`.")


def _ancestors(entity: Entity) -> Iterator[Entity]:
    def line(at: Entity) -> Iterator[Entity]:
        while (above := parent(at)) and above.alive:
            yield (at := above)

    return islice(line(entity), DEPTH_MAX + 1)


def _tie(entity: Entity, copied: bool = True) -> Child | None:
    """Its `Child`, as the commit will leave that."""
    world = world_of(entity)
    has, coming = entity.has(Child), world.storage.refit_of(entity.id)
    if Child not in coming:
        return (replace(entity[Child]) if copied else entity[Child]) if has else None
    if (stored := coming[Child]) is None:
        return None
    fields = fields_of(Child)
    return Child(*(f.decode_all(f.array([stored[f.key]]), world)[0] for f in fields))


def _set_tie(entity: Entity, tie: Child) -> None:
    if not entity.has(Child) or Child in entity.world.storage.refit_of(entity.id):
        entity.add(tie)
    if entity.has(Child):
        for field in fields_of(Child):
            setattr(entity[Child], field.name, getattr(tie, field.name))


def _unmount(entity: Entity, tie: Child) -> None:
    if entity.has(Collider) and (collider := entity[Collider]).body == tie.mount:
        collider.body = None
        if (collider.x, collider.y, collider.angle) == tie.mounting[3:] and not tie.loose:
            own_offset = Frame(*tie.mounting[:3])
            turned = Frame(0.0, 0.0, tie.world_angle, tie.world_scale, tie.world_flip_x)
            # With no body to turn it, it must keep the turn that it had.
            offset = own_offset if entity.has(Body) else turned.outward(own_offset)
            collider.x, collider.y, collider.angle = offset[:3]


def _components(entity: Entity) -> Archetype:
    entity.has(Child)  # which checks the handle, and between ticks brings the world up to date
    return entity.world.storage.locate(entity.id)[0].components


def _offset(tie: Child) -> Frame:
    return Frame(tie.x, tie.y, tie.angle, tie.scale, tie.flip_x)


def _row(entity: Entity, key: str) -> tuple[Any, str]:
    name, _, field = key.partition(".")
    return entity[entity.world.blueprint.type_named(name)], field


def _field(entity: Entity, key: str) -> Any:
    return getattr(*_row(entity, key))


def _ids(who: Entity | Entities) -> np.ndarray:
    return who.ids if isinstance(who, Entities) else np.array([who.id])
