"""Classes from the tables of game.toml: components, orders, events, settings and the profile."""

import keyword
from enum import Enum
from typing import Any

from tickwork.content.manifest import FieldTable, Manifest, TypedField
from tickwork.hosts.authoring.faults import declaring
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.outside.declaring import ScriptedOrder
from tickwork.hosts.outside.kept import Profile, Settings, check_kept
from tickwork.kernel import fields
from tickwork.kernel.component import Component, make_dataclass
from tickwork.kernel.declared import Event
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.typed import forms
from tickwork.kernel.systems.typed.describing import describe, describe_component
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError

# For each type that a manifest can name, its annotation and its default.
_FIELD_TYPES: dict[str, tuple[Any, object]] = {
    "float": (float, 0.0),
    "int": (int, 0),
    "bool": (bool, False),
    "str": (str, ""),
    "name": (fields.Name, ""),
    "color": (fields.Color, "white"),
    "entity": (Entity | None, None),
    **{
        name: (getattr(fields, name), 0) for name in ("f32", "i8", "i16", "i32", "u8", "u16", "u32")
    },
}


def leave_to_the_script() -> None:
    """What the world does with a `ScriptedOrder`."""


class _Record:
    def __init_subclass__(cls) -> None:
        make_dataclass(cls)


def declare_types(game: Game, manifest: Manifest, path: object) -> None:
    for name, table in manifest.components.items():
        with declaring(place := f"{path}: components.{name}"):
            component = _class(name, Component, table, place)
            describe_component(component)
            game.declare(component)
    for section, base in (("orders", ScriptedOrder), ("events", Event)):
        for name, table in getattr(manifest, section).items():
            with declaring(place := f"{path}: {section}.{name}"):
                describe(kind := _class(name, base, table, place))
                game.declare(kind)
                if base is ScriptedOrder:
                    game.handle(kind, Routine(leave_to_the_script))
    for section, kept in (("settings", Settings), ("profile", Profile)):
        if (table := getattr(manifest, section)) is not None:
            with declaring(place := f"{path}: {section}"):
                game.declare(_class(kept.__name__, kept, table, place))
                check_kept(game)


def _class(name: str, base: type, table: FieldTable, place: str) -> Any:
    hints: dict[str, Any] = {}
    namespace: dict[str, Any] = {"__annotations__": hints, "__module__": __name__}
    inherited = forms.hints_of(base) if base is Settings else {}
    for field, given in table.items():
        with declaring(inner := f"{place}.{field}"):
            if keyword.iskeyword(field) or (hasattr(base, field) and field not in inherited):
                raise ContentError(f"{field!r} is a word that Python reserves. Rename the field.")
            typed = given if isinstance(given, TypedField) else TypedField(default=given)
            hint, default = _field(f"{name}_{field}", typed, base is Component, inner)
            # Or `volume = 1` would make it a whole number.
            hints[field], namespace[field] = inherited.get(field, hint), default
    return type(base)(name, (base,), namespace)


def _field(name: str, typed: TypedField, is_column: bool, place: str) -> tuple[Any, object]:
    if is_column and (typed.map or typed.fields is not None):
        raise ContentError("a component cannot have a `map` or `fields`. Keep those in `game`.")
    if typed.is_list + typed.map + bool(typed.length) > 1:
        raise ContentError("give one of `list`, `length` and `map`")
    if typed.length and typed.fields is not None:
        raise ContentError("records take `list` or `map`, and no `length`")
    given = typed.default
    is_list = typed.is_list or (
        isinstance(given, list) and not typed.length and typed.type != "color"
    )
    is_many = is_list or typed.map or typed.length
    items = given.values() if isinstance(given, dict) else given
    examples = list(items) if is_many and isinstance(given, list | dict) else [given]
    hint, default = _element(name, typed, examples, place)
    if typed.length:
        hint, default = tuple.__class_getitem__((hint,) * typed.length), [default] * typed.length
    elif is_list:
        hint, default = (tuple[hint, ...] if is_column else list[hint]), []  # type: ignore[valid-type]
    elif typed.map:
        hint, default = dict[str, hint], {}  # type: ignore[valid-type]
    default = default if given is None else given
    if is_column:
        return hint, tuple(default) if isinstance(default, list) else default
    # As its type, for Python's side of the game.
    return hint, forms.convert(default, hint, forms.Way(), World(), "its default")


def _element(name: str, typed: TypedField, examples: list[Any], place: str) -> tuple[Any, object]:
    if sum(each is not None for each in (typed.type, typed.choices, typed.fields)) > 1:
        raise ContentError("give one of `type`, `choices` and `fields`")
    if typed.choices is not None:
        if len(set(typed.choices)) < len(typed.choices):
            raise ContentError("one of its choices is there twice")
        members = [(choice, choice) for choice in typed.choices]
        return Enum(name, members, module=__name__), typed.choices[0]
    if typed.fields is not None:
        return _class(name, _Record, typed.fields, place), {}
    kinds = {type(example).__name__ for example in examples}
    kinds = {"float"} if kinds == {"int", "float"} else kinds
    if typed.type is None and not (len(kinds) == 1 and kinds <= _FIELD_TYPES.keys()):
        raise ContentError(
            "its default does not say what it holds. Give a `type`, as in "
            '{ type = "int", list = true }.'
        )
    return _FIELD_TYPES[typed.type or kinds.pop()]
