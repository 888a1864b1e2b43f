"""Between the world's terms and the fields that hold a record's place, turn and size."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.content.worlds.document import Record
from tickwork.hosts.editing.subject import Refused, filled, references, with_fields
from tickwork.kernel.systems.components import Box, Circle, Pos, Sprite
from tickwork.kernel.systems.family.api import frame_of
from tickwork.kernel.systems.family.components import DEPTH_MAX, Child
from tickwork.kernel.systems.spatial.angles import angles_of, axes_of
from tickwork.kernel.systems.spatial.bodies import Mount
from tickwork.kernel.systems.spatial.transforms import Transform
from tickwork.kernel.systems.worlds.schema import Place
from tickwork.messages import editing

if TYPE_CHECKING:
    from tickwork.hosts.editing.working import Working

Transforming = editing.Move | editing.Turn | editing.Scale
_SPATIAL = Place("x", "y", "z", angle="yaw", scale="scale")
_BUILT_IN: dict[type, Place] = {
    Pos: Place("x", "y"),
    Box: Place(angle="angle", scale_x="width", scale_y="height"),
    Circle: Place(scale="radius"),
    Sprite: Place(angle="angle", scale="scale"),
    Transform: _SPATIAL,
    Child: Place("x", "y", angle="angle", scale="scale"),
    Mount: _SPATIAL,
}
# The engine works out the others from one of these.
_TIES = (Child, Mount)


def _places(work: "Working", record: Record) -> Iterator[tuple[str, Place]]:
    parts = work.subject.schema.parts
    had = {name: parts[name] for name in record.components if name in parts}
    ties = {name: part for name, part in had.items() if part.type in _TIES}
    places = {name: part.place or _BUILT_IN.get(part.type) for name, part in (ties or had).items()}
    is_3d = any(place and place.z for place in places.values())
    for name, place in places.items():
        if place and not (is_3d and place.x and not place.z):  # a prefab in 3D has a `Pos` too
            yield name, place


def parent_of(work: "Working", record: Record) -> Any:
    parts = work.subject.schema.parts
    for name, fields in record.components.items():
        if name in parts and parts[name].type in _TIES:
            tie = Record(record.id, {name: {"parent": fields.get("parent")}})
            return next(iter(references(tie, work.rules)), None)
    return None


def _frame(work: "Working", record: Record, place: Place) -> tuple[np.ndarray, np.ndarray]:
    """The world's point for the fields' 0, and as columns, what 1 of each field is there."""
    axes = np.diag([place.unit, -place.unit if place.flip_y else place.unit, place.unit])
    parent = parent_of(work, record)
    entity = work.world.entity(work.subject.entity_of(parent) if parent else 0)
    if not (parent and entity.alive):
        return np.zeros(3), axes
    is_upright = any(fields.get("upright") for fields in record.components.values())
    if place.z:
        at = entity[Transform] if work.world.has(entity, Transform) else Transform()
        turn = axes_of(at.yaw, *((0.0, 0.0) if is_upright else (at.pitch, at.roll)))
        return np.array([at.x, at.y, at.z]), np.array(turn).T * (at.scale or 1)
    frame = frame_of(entity).upright(is_upright)
    mirror = np.diag([-1.0 if frame.flip_x else 1.0, 1.0, 1.0]) * (frame.scale or 1)
    return np.array([frame.x, frame.y, 0.0]), _turning(float(frame.angle), "z") @ mirror


def _turning(angle: float, axis: str) -> np.ndarray:
    matrix, a = np.eye(3), ("xyz".index(axis) + 1) % 3
    b, cos, sin = (a + 1) % 3, math.cos(angle), math.sin(angle)
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cos, -sin, sin, cos
    return matrix


def _point(work: "Working", record: Record, name: str, place: Place) -> np.ndarray:
    fields, (origin, axes) = filled(record, name, work.rules), _frame(work, record, place)
    try:
        own = np.array(
            [fields[each] if each else 0.0 for each in (place.x, place.y, place.z)], float
        )
    except (TypeError, ValueError):
        raise Refused(f"the place of {record.id!r} is not given in numbers") from None
    point: np.ndarray = origin + axes @ own
    return point


def locate(work: "Working", record: Record, target: editing.Target) -> editing.Placed | None:
    places = list(_places(work, record))
    for name, place in (each for each in places if each[1].x):
        x, y, z = _point(work, record, name, place).tolist()
        placed = editing.Placed(target, work.subject.entity_of(record.id), x, y)
        placed.z = z if place.z else None
        placed.scales = any(p.scale or p.scale_x or p.scale_y for _, p in places)
        for owner, turned in (each for each in places if each[1].angle):
            angle = filled(record, owner, work.rules)[turned.angle]
            placed.angle, placed.turns = -angle if turned.flip_y else angle, True
        return placed
    return None


def put_at(work: "Working", record: Record, at: list[float]) -> None:
    if placed := locate(work, record, record.id):
        x, y, z = (_vector(at) - (placed.x, placed.y, placed.z or 0.0)).tolist()
        work.put(_transformed(work, record, editing.Move([], x, y, z)))


def transform(work: "Working", edit: Transforming) -> None:
    records = work.records(edit.targets)
    chosen, changed = {record.id for record in records}, False
    for record in records:
        if not _has_ancestor_in(work, record, chosen):  # or it would go twice as far
            work.put(made := _transformed(work, record, edit))
            changed |= made is not record
    if records and not changed:
        what = {editing.Move: "place", editing.Turn: "angle", editing.Scale: "size"}[type(edit)]
        raise Refused(f"{records[0].id!r} has no {what}")


def _has_ancestor_in(work: "Working", record: Record, keys: set[Any]) -> bool:
    for _ in range(DEPTH_MAX):
        if not (key := parent_of(work, record)) or not (parent := work.get(key)):
            break
        if key in keys:
            return True
        record = parent
    return False


def _transformed(work: "Working", record: Record, edit: Transforming) -> Record:
    for name, place in list(_places(work, record)):
        fields, new = filled(record, name, work.rules), dict[str, float]()
        axes = _frame(work, record, place)[1]
        if place.x and (isinstance(edit, editing.Move) or edit.about):
            shift = _shift(edit, _point(work, record, name, place), bool(place.z))
            own = zip((place.x, place.y, place.z), np.linalg.solve(axes, shift), strict=True)
            new |= {field: fields[field] + float(by) for field, by in own if field}
        try:
            if isinstance(edit, editing.Turn) and place.angle:
                new |= _turned(fields, place, edit, axes)
            if isinstance(edit, editing.Scale):
                uniform = max(edit.x, edit.y, edit.z, key=lambda factor: abs(factor - 1))
                factors = (place.scale_x, edit.x), (place.scale_y, edit.y), (place.scale, uniform)
                new |= {field: fields[field] * float(by) for field, by in factors if field}
        except TypeError:
            raise Refused(f"the angle or size of {record.id!r} is not a number") from None
        if new:
            known = work.rules.components[name].fields
            new = {f: _as_kept(v, known[f].kind) for f, v in new.items() if v != fields[f]}
            record = with_fields(record, name, new)
    return record


def _as_kept(value: float, kind: str) -> float:
    if not math.isfinite(value):
        raise Refused(f"a place, angle or size cannot be {value}")
    return round(value) if kind == "int" else value


def _shift(edit: Transforming, point: np.ndarray, is_3d: bool) -> np.ndarray:
    if isinstance(edit, editing.Move):
        return np.array([edit.x, edit.y, edit.z])
    arm: np.ndarray = point - _vector(edit.about)
    if isinstance(edit, editing.Scale):
        spread: np.ndarray = arm * (edit.x, edit.y, edit.z)
    else:
        spread = _turning(_as_kept(edit.angle, ""), edit.axis if is_3d else "z") @ arm
    shift: np.ndarray = spread - arm
    return shift


def _turned(
    fields: dict[str, Any], place: Place, edit: editing.Turn, axes: np.ndarray
) -> dict[str, float]:
    if place is not _SPATIAL:
        is_mirrored = np.linalg.det(axes) < 0
        return {place.angle: fields[place.angle] + (-edit.angle if is_mirrored else edit.angle)}
    turn = np.linalg.solve(axes, _turning(_as_kept(edit.angle, ""), edit.axis) @ axes)
    if edit.axis == "y" and math.isclose(turn[1, 1], 1):  # which leaves pitch and roll to the bit
        return {"yaw": fields["yaw"] + edit.angle}
    left, _, ahead = axes_of(fields["yaw"], fields["pitch"], fields["roll"])
    angles = angles_of(tuple(turn @ left), tuple(turn @ ahead))
    return dict(zip(("yaw", "pitch", "roll"), map(float, angles), strict=True))


def _vector(point: list[float]) -> np.ndarray:
    if len(point) not in (2, 3):
        raise Refused(f"a point is [x, y] or [x, y, z], not {len(point)} numbers")
    return np.array([*point, 0.0][:3])
