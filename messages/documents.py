"""Reading the text and the TOML that people write, with errors that say where and what."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from tickwork.messages.errors import ContentError, suggest

T = TypeVar("T")
DOCUMENT_BYTES_MAX = 2**20


def decode_text(data: bytes, place: object) -> str:
    """UTF-8, with or without a byte order mark."""
    try:
        return data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ContentError(f"{place}: line {line}: this is not UTF-8. Save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return parse_toml(file.read(DOCUMENT_BYTES_MAX + 1), path)
    except OSError as error:
        raise ContentError(f"{path}: {error.strerror}") from None


def parse_toml(data: bytes, path: object) -> dict[str, Any]:
    if len(data) > DOCUMENT_BYTES_MAX:
        raise ContentError(f"{path}: the file is over the limit of {DOCUMENT_BYTES_MAX} bytes")
    text = decode_text(data, path)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = _hint(text, str(error))
        raise ContentError(f"{path}: this is not valid TOML: {error}{hint}") from None


def _hint(text: str, message: str) -> str:
    """What pasting and old editors leave, which looks right on the screen."""
    if not (place := re.search(r"at line (\d+), column (\d+)", message)):
        return ""
    line = text.replace("\r\n", "\n").split("\n")[int(place[1]) - 1]
    character = line[int(place[2]) - 1 :][:1]
    if "\r" in line:
        return ". Its lines end in a bare CR. Save it with LF or CRLF."
    if line.lstrip().startswith("```"):
        return ". Remove the lines of ``` that were copied with it."
    if not character.isascii():
        name = unicodedata.name(character, ascii(character)).lower()
        return f". There is a {name} there. Type the plain character."
    return ""


def convert(document: object, shape: type[T], path: object, place: str = "") -> T:
    try:
        return msgspec.convert(document, shape)
    except msgspec.ValidationError as error:
        cause, places = _explain(document, inspect.type_info(shape), str(error))
    place = ".".join(filter(None, (place, *places)))
    raise ContentError(f"{path}: {place}: {cause}" if place else f"{path}: {cause}")


def _explain(document: Any, shape: inspect.Type, message: str) -> tuple[str, list[str]]:
    """Follow msgspec's path, which leaves out the keys of tables, to the place and a remedy."""
    cause = message.split(" - at `")[0]
    for key, value, inner in _children(document, shape):
        try:
            msgspec.convert(value, inner.cls) if isinstance(inner, inspect.StructType) else None
        except msgspec.ValidationError as error:
            cause, places = _explain(value, inner, str(error))
            return cause, [key, *places]
        if isinstance(inner, inspect.DictType | inspect.ListType):
            deeper, places = _explain(value, inner, "")
            if deeper:
                return deeper, [key, *places]
    fields = {field.encode_name: field.type for field in getattr(shape, "fields", ())}
    places = re.findall(r"at `\$\.(\w+)", message)
    if unknown := re.match(r"Object contains unknown field `(.*)`", cause):
        cause = f"there is no setting {unknown[1]!r}. {suggest(unknown[1], fields)}"
    elif places and (choices := _choices(fields.get(places[0]))):
        given = document[places[0]]
        cause = f"{given!r} is not a choice here. {suggest(given, choices)}"
    return cause, places


def _choices(shape: inspect.Type | None) -> list[str]:
    """Those of a `Literal`, which may be optional."""
    parts = [p for p in getattr(shape, "types", [shape]) if not isinstance(p, inspect.NoneType)]
    is_literal = len(parts) == 1 and isinstance(parts[0], inspect.LiteralType)
    return [str(value) for value in parts[0].values] if is_literal else []


def _children(document: Any, shape: inspect.Type) -> Iterator[tuple[str, Any, inspect.Type]]:
    found: list[tuple[Any, Any, inspect.Type]] = []
    if isinstance(document, dict) and isinstance(shape, inspect.StructType):
        named = (field for field in shape.fields if field.encode_name in document)
        found = [(field.encode_name, document[field.encode_name], field.type) for field in named]
    elif isinstance(document, dict) and isinstance(shape, inspect.DictType):
        found = [(key, value, shape.value_type) for key, value in document.items()]
    elif isinstance(document, list) and isinstance(shape, inspect.ListType):
        found = [(index, value, shape.item_type) for index, value in enumerate(document)]
    for key, value, inner in found:
        tables = (
            inspect.StructType | inspect.DictType if isinstance(value, dict) else inspect.StructType
        )
        wanted = inspect.ListType if isinstance(value, list) else tables
        options = [option for option in getattr(inner, "types", ()) if isinstance(option, wanted)]
        yield str(key), value, options[0] if options and _is_meant(value, inner) else inner


def _is_meant(value: object, union: inspect.Type) -> bool:
    """Whether a value could only be meant for the union's table or list, and not for a scalar."""
    scalars = inspect.BoolType | inspect.IntType | inspect.FloatType | inspect.StrType
    takes_scalars = any(isinstance(option, scalars) for option in getattr(union, "types", ()))
    return isinstance(value, dict | list) or not takes_scalars
