"""Colours, and Tiled's typed properties."""

import re
from typing import Any

from msgspec import Struct

from tickwork.content.maps.model import ClassValue, FileRef, ObjectRef, Properties
from tickwork.content.pictures import Color
from tickwork.content.reading import SAVE_AGAIN, Flaw, Source, at, shaped
from tickwork.messages.errors import suggest

_PLAIN: dict[str, type] = {"string": str, "int": int, "float": float, "bool": bool}
_TYPES = (*_PLAIN, "color", "file", "object", "class", "list")


class Property(Struct):
    name: str = ""
    type: str = "string"
    propertytype: str = ""
    value: Any = ""
    # XML gives the members of a class their types. JSON has only their values.
    members: "list[Property] | None" = None


def parse_color(text: str | None) -> Color | None:
    """From `#RRGGBB` or `#AARRGGBB`."""
    if not text:
        return None
    if not re.fullmatch(r"#?([0-9a-fA-F]{2}){3,4}", text):
        raise Flaw(f"{text[:40]!r} is not a colour. Write it as #RRGGBB or #AARRGGBB.")
    alpha, red, green, blue = bytes.fromhex(text.lstrip("#").rjust(8, "f"))
    return Color(red, green, blue, alpha)


def read_properties(listed: list[Property], source: Source) -> Properties:
    source.spend("properties", len(listed))
    properties = {}
    for each in listed:
        with at(f"property {each.name!r}"):
            properties[each.name] = _value(each, source)
    return properties


def _value(given: Property, source: Source) -> Any:
    match given.type:
        case "color":
            return parse_color(shaped(given.value, str))
        case "file":
            return FileRef(source.resolve(path)) if (path := shaped(given.value, str)) else None
        case "object":
            return ObjectRef(target) if (target := shaped(given.value or 0, int)) else None
        case "class" if given.members is not None:
            return ClassValue(given.propertytype, read_properties(given.members, source))
        case "class":
            return ClassValue(given.propertytype, _members(given.value or {}, source))
        case "list":
            return [_value(item, source) for item in shaped(given.value or [], list[Property])]
        case plain if plain in _PLAIN:
            return shaped(given.value, _PLAIN[plain])
    raise Flaw(f"there is no type {given.type!r}. {suggest(given.type, _TYPES)}")


def _members(values: object, source: Source) -> Properties:
    if not isinstance(values, dict):
        raise Flaw(f"the value of a class must be an object. {SAVE_AGAIN}")
    return {name: _member(value, source) for name, value in values.items()}


def _member(value: object, source: Source) -> Any:
    """The items of a list have their types, even here."""
    if isinstance(value, list):
        return _value(Property(type="list", value=value), source)
    return ClassValue("", _members(value, source)) if isinstance(value, dict) else value
