"""The mistakes in bodies, colliders and joints that a file alone shows."""

from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from tickwork.content.worlds.document import Document, Problem, Record
from tickwork.kernel.component import fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.family.components import Child
from tickwork.kernel.systems.physics.components import Body, Collider, Joint
from tickwork.kernel.systems.physics.outlines import outline_of
from tickwork.kernel.systems.physics.polygons import convex_corners
from tickwork.kernel.systems.worlds.schema import Schema

_NOT_NEGATIVE: dict[type, tuple[str, ...]] = {
    Body: ("mass", "damping", "spin_damping"),
    Collider: ("density", "friction", "restitution", "radius"),
    Joint: ("hertz", "damping", "strength"),
}
_SIZES = {"box": ("width", "height"), "capsule": ("width", "height"), "circle": ("radius",)}
# A field, and what is wrong with it.
Faults = Iterator[tuple[str, str]]


def check_physics(schema: Schema, document: Document) -> None:
    names: dict[type, str] = {part.type: k for k, part in schema.parts.items() if part.spawned}
    for kind in (kind for kind in _NOT_NEGATIVE if kind in names):
        usual = {each.name: getattr(each.default, "name", each.default) for each in fields_of(kind)}
        for record in document.having(names[kind]):
            fields = usual | record.components[names[kind]]
            for field, message in _faults(kind, fields, record, names):
                raise Problem(message, record, names[kind], field)


def _faults(kind: type, fields: dict[str, Any], record: Record, names: dict[type, str]) -> Faults:
    for field in _NOT_NEGATIVE[kind]:
        if fields[field] < 0:
            yield field, "it is negative. Write 0 or more."
    if kind is Joint:
        if fields["a"] == fields["b"]:
            yield "b", "a joint needs two different ends. Change one."
        if fields["limited"] and fields["lower"] > fields["upper"]:
            yield "lower", "it is more than `upper`. Swap them."
        return
    # A schema without `Pos` leaves it to the game to add one.
    is_placed = Pos not in names or any(names.get(k) in record.components for k in (Pos, Child))
    if not (is_placed or fields.get("body")):
        yield "", f"it needs {names[Pos]!r} too. Add that."
    if kind is Collider:
        body = record.components.get(names.get(Body, ""))
        is_dynamic = body is not None and body.get("kind", "dynamic") == "dynamic"
        yield from _shape_faults(fields, is_dynamic)


def _shape_faults(fields: dict[str, Any], is_dynamic: bool) -> Faults:
    shape = fields["shape"]
    for size in _SIZES.get(shape, ()):
        if fields[size] <= 0:
            yield size, f"a {shape} needs a {size}. Write one above 0."
    try:
        if shape == "polygon":
            convex_corners(fields["points"])
        elif shape not in _SIZES:
            data = b64decode(fields["data"])
            outline_of(shape, fields["width"], fields["height"], fields["points"], data)
            if is_dynamic and not fields["body"]:
                yield "shape", f"a {shape} has no mass. Make its body static or kinematic."
    except WorldError as error:
        yield "points" if shape in ("polygon", "chain", "loop") else "data", str(error)
