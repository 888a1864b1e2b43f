"""Reading components from a document that a person wrote. It knows nothing of prefabs' files."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from tickwork.content.animations.library import Pictures, callable_names
from tickwork.content.reading import Flaw, at
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Field
from tickwork.kernel.systems.animation.components import Animator
from tickwork.kernel.systems.components import Sprite
from tickwork.kernel.systems.game_files import content_of
from tickwork.kernel.systems.particles import Emitter
from tickwork.kernel.systems.physics.components import Collider, Joint, unsigned
from tickwork.kernel.systems.prefabs.joints import Anchors, joint_fields
from tickwork.kernel.systems.prefabs.prefab import Link
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.maths import pi

_DEGREES = re.compile(r"\s*([-+]?\d{1,9}(?:\.\d+)?)\s*(?:°|deg|degrees)\s*", re.IGNORECASE)
_PHYSICAL = ("Body", "Character", "Collider", "Gravity", "Joint")
_SHAPES = ("box", "circle", "capsule", "polygon", "chain", "terrain")
_GEOMETRY = ("shape", "width", "height", "radius", "points", "data")
_F32_MAX = 3.4e38


class ComponentReader:
    """Raises `Flaw`. An entity field is written as text, and becomes a `Link`."""

    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self._kinds = blueprint.named(Component)

    def kind(self, name: str, others: tuple[str, ...] = ()) -> type[Component]:
        """`others` are the other keys that may stand where the name does."""
        if name in _PHYSICAL and name not in self._kinds:
            raise Flaw(f"{name} needs physics. Call game.physics(), or add [physics] to game.toml.")
        if name not in self._kinds:
            remedy = suggest(name, [*self._kinds, *others])
            raise Flaw(f"the game has no component {name[:200]!r}. {remedy}")
        kind: type[Component] = self._kinds[name]
        return kind

    def fields(self, kind: type[Component], written: object) -> dict[str, Any]:
        """From a table of fields, or true for none, or the first field's value, or a list."""
        fields = {field.name: field for field in fields_of(kind)}
        table = _as_table(written, list(fields))
        table = {
            name: in_radians(value) if _takes_float(fields.get(name)) else value
            for name, value in table.items()
        }
        with _as_flaw():
            table = _WAYS.get(kind, dict)(table)
        values = {}
        for name, value in _split_pairs(table, fields):
            if name not in fields:
                known = [*fields, *_SHAPES * (kind is Collider)]
                raise Flaw(f"there is no field {name[:200]!r}. {suggest(name, known)}")
            with at(name):
                values[name] = self._value(fields[name], value)
        self._check_names(kind, values)
        return values

    def _value(self, field: Field, value: Any) -> Any:
        if isinstance(value, Anchors):
            return value
        if field.codec.kind == "entity":
            return tuple(map(_link, value)) if isinstance(value, list) else _link(value)
        if field.codec.kind == "bytes" and isinstance(value, str):
            value = value.encode()
        for each in value if isinstance(value, list) else [value]:
            _check_number(field, each)
        with _as_flaw():
            field.encode(value, self._scratch)
        return tuple(value) if isinstance(value, list) else value

    def _check_names(self, kind: type[Component], values: Mapping[str, Any]) -> None:
        if kind in (Sprite, Emitter) and values.get("image"):
            self._pictures.check(values["image"], "image")
        if kind is Animator and (clip := values.get("clip")) and clip not in self._clips:
            raise Flaw(f"there is no clip {clip!r}. {suggest(clip, self._clips)}", "clip")

    @cached_property
    def _scratch(self) -> World:
        return World()

    @cached_property
    def _pictures(self) -> Pictures:
        return Pictures(content_of(self._blueprint))

    @cached_property
    def _clips(self) -> set[str]:
        return callable_names(getattr(self._blueprint, "clips", dict)())


def in_radians(value: Any) -> Any:
    """Text such as "90deg" as a number, also in a list."""
    if isinstance(value, list):
        return [each if isinstance(each, list) else in_radians(each) for each in value]
    found = _DEGREES.fullmatch(value) if isinstance(value, str) else None
    return float(found[1]) / 180 * pi if found else value


def _takes_float(field: Field | None) -> bool:
    """The keys that are not fields, such as a joint's `limits`, all take numbers."""
    return field is None or field.codec.kind == "float"


def _as_table(written: object, names: list[str]) -> dict[str, Any]:
    if isinstance(written, dict):
        return written
    values = [] if written is True else written if isinstance(written, list) else [written]
    if len(values) > len(names):
        remedy = f"They are {', '.join(names)}." if names else "Write it as `true`."
        raise Flaw(f"it has {len(names)} fields, and is given {len(values)} values. {remedy}")
    return dict(zip(names, values, strict=False))


def _split_pairs(table: dict[str, Any], fields: Mapping[str, Field]) -> Iterator[tuple[str, Any]]:
    """`gravity = [0, 9]` sets `gravity_x` and `gravity_y`, and `size = [8, 0]` also `size_to`."""
    for name, value in table.items():
        pairs = [(name, f"{name}_to")] if name in fields else [(f"{name}_x", f"{name}_y")]
        pairs += [("vx", "vy")] * (name == "velocity" and name not in fields)
        is_pair = isinstance(value, list) and len(value) == 2
        for pair in pairs if is_pair else ():
            if all(each in fields and not fields[each].length for each in pair):
                if clash := next((each for each in pair if each != name and each in table), None):
                    raise Flaw(f"{name} and {clash} both set {clash}. Keep one.")
                yield from zip(pair, value, strict=True)
                break
        else:
            yield name, value


def collider_fields(table: dict[str, Any]) -> dict[str, Any]:
    wholes = {key: value for key, value in table.items() if type(value) is int}
    table = {**table, **unsigned(wholes)}
    shapes = [key for key in table if key in _SHAPES]
    if not shapes:
        return table
    shape, given = shapes[0], table.pop(shapes[0])
    if extra := shapes[1:] or [key for key in _GEOMETRY if key in table and key != "radius"]:
        raise Flaw(f"{shape} and {extra[0]} both give its shape. For two shapes, add a child.")
    takes = {"box": "radius", "polygon": "radius", "chain": "loop"}.get(shape, "")
    options = {takes: table.pop(takes)} if takes in table else {}
    if shape in ("box", "capsule") and not (isinstance(given, list) and len(given) == 2):
        raise Flaw(f"write it as `{shape} = [width, height]`", shape)
    if (shape == "circle") == isinstance(given, list):
        wanted = "its radius" if shape == "circle" else "a list of [x, y] points"
        raise Flaw(f"it takes {wanted}, not {repr(given)[:80]}", shape)
    with at(shape), _as_flaw():
        made = getattr(Collider, shape)(
            *given if shape in ("box", "capsule") else [given], **options
        )
    return {key: getattr(made, key) for key in _GEOMETRY} | table


def _joint(table: dict[str, Any]) -> dict[str, Any]:
    """With no `kind` it only changes some fields of a joint that it inherits."""
    return joint_fields(**table) if "kind" in table and "ax" not in table else table


def _link(value: object) -> Link | None:
    if value is None or isinstance(value, Link):
        return value
    if not isinstance(value, str):
        raise Flaw(f'name an entity by a path such as ".." or "wheel", not {repr(value)[:80]}')
    return Link(value) if value else None


def _check_number(field: Field, value: object) -> None:
    if isinstance(value, bool) and field.codec.kind in ("float", "int", "color"):
        raise Flaw(f"it cannot be {str(value).lower()}. Write a number.")
    may_be_endless = field.key == "Body.mass" or field.codec.dtype != "f4"
    if isinstance(value, float) and (
        value != value or not (may_be_endless or abs(value) < _F32_MAX)
    ):
        raise Flaw(f"it cannot be {value}. Write an ordinary number.")


@contextmanager
def _as_flaw() -> Iterator[None]:
    try:
        yield
    except WorldError as error:
        raise Flaw(str(error)) from None


_WAYS: dict[type[Component], Callable[[dict[str, Any]], dict[str, Any]]] = {
    Collider: collider_fields,
    Joint: _joint,
}
