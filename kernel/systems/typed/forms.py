"""Checking a value against an annotation, and turning it into plain data or back.

A converter is built once for each annotation. It takes a value in either form, typed or plain.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import numpy as np

from tickwork.kernel.entity import Entities, Entity, handle, is_handle, own
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import MISFITS, codec_for
from tickwork.kernel.plain import NESTING_MAX, from_plain, to_plain
from tickwork.messages.class_cache import class_cache
from tickwork.messages.errors import suggest
from tickwork.messages.num import Num
from tickwork.messages.orders import Ref

# Takes a value and the world. For a stored form, a list of the fields passed over instead.
Converter = Callable[[Any, Any], Any]
_F32_MAX = float(np.finfo("f4").max)


class Way(NamedTuple):
    # Whether the result is plain data, or else of the annotated type.
    plain: bool = False
    # From outside: a number must be finite, and an entity alive.
    wary: bool = False
    # For a file that outlasts the game's versions: enums go by name, and keys are strings.
    stored: bool = False


TYPED, PLAIN, WARY = Way(), Way(plain=True), Way(wary=True)


class Misfit(WorldError):
    path = ""

    def within(self, step: str) -> "Misfit":
        self.path = step[:80] + self.path
        return self

    def __str__(self) -> str:
        return f"{self.path[:300]}: {self.args[0]}"


def convert(value: Any, hint: Any, way: Way, world: Any, what: str) -> Any:
    try:
        return converter(hint, way)(value, world)
    except Misfit as misfit:
        raise WorldError(f"{what}{misfit}") from None
    except RecursionError:
        raise WorldError(f"{what} is nested more than {NESTING_MAX} deep") from None


@class_cache
def hints_of(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind, include_extras=True)
    names = getattr(kind, "_fields", None) or [f.name for f in dataclasses.fields(kind) if f.init]
    return {name: hints.get(name, Any) for name in names}


def check_annotations(kind: type, way: Way, seen: tuple[type, ...] = ()) -> None:
    """Refuse a class with a field, however deep, that no value could fill."""
    for name, hint in hints_of(kind).items():
        try:
            converter(hint, way)
        except Misfit as misfit:
            raise WorldError(f"{kind.__name__}.{name}{misfit}") from None
        for inner in _records_in(hint):
            if inner not in (kind, *seen):
                check_annotations(inner, way, (kind, *seen))


def _records_in(hint: Any) -> list[type]:
    inner = [kind for argument in get_args(hint) for kind in _records_in(argument)]
    return [hint] if _is_record(hint) else inner


def _is_record(hint: Any) -> bool:
    return isinstance(hint, type) and (dataclasses.is_dataclass(hint) or hasattr(hint, "_fields"))


@class_cache
def converter(hint: Any, way: Way) -> Converter:
    origin, parts = get_origin(hint) or hint, get_args(hint)
    origin = {Sequence: list, Mapping: dict}.get(origin, origin)
    if origin in (Union, UnionType):
        return _either(parts, way)
    if origin is Literal:
        return _choice({part: part for part in parts})
    if origin in (list, tuple):
        return _sequence(origin, parts, way)
    if origin is dict:
        return _mapping(parts or (Any, Any), way)
    if _is_record(hint):
        return _record(hint, way)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return _member(hint, way)
    if (hint in (Any, object, Entities, bytes) or is_handle(hint)) and way.stored:
        raise Misfit(f"{_STORABLE}, not {getattr(hint, '__name__', hint)}")
    if hint in (Any, object):
        return _anything(way)
    if hint is Entities:
        many = _sequence(list, (Entity,), way)
        return many if way.plain else lambda v, w: Entities(w, [e.id for e in many(v, w)])
    if is_handle(hint):
        return _entity(hint, way)
    if hint is Num:
        return _num(way)
    if codec := codec_for(hint):
        return _scalar(codec, way)
    if hasattr(hint, "__metadata__"):
        return converter(parts[0], way)
    raise Misfit(f"{_STORABLE if way.stored else _SENDABLE}, not {getattr(hint, '__name__', hint)}")


_STORABLE = "use numbers, strings, enums, and lists, tuples, dicts and dataclasses of those"
_SENDABLE = _STORABLE.replace("enums", "bytes, enums, entities")


def _wrong(value: object, cause: object) -> Misfit:
    return Misfit(f"it cannot be {repr(value)[:80]}: {cause}")


def _scalar(codec: Any, way: Way) -> Converter:
    # A name is only a string here, and must not enter the world's table.
    encode = (codec_for(str) if codec.kind == "name" else codec).encode  # type: ignore[union-attr]
    is_float, is_narrow = codec.kind == "float", codec.dtype == "f4"
    takes_bool = codec.kind == "bool" or not (way.wary or way.stored)

    def scalar(value: Any, world: Any) -> Any:
        try:
            made = encode(value, world)
        except MISFITS as error:
            raise _wrong(value, error) from None
        if type(value) is bool and not takes_bool:
            raise _wrong(value, "it takes a number")
        if is_narrow:
            made = float(np.float32(made)) if abs(made) <= _F32_MAX else made * math.inf
        if is_float and way.wary and not math.isfinite(made):
            raise _wrong(value, "it takes a finite number")
        return made

    if codec.dtype == "f8" and not way.wary:
        return lambda value, world: value if type(value) is float else scalar(value, world)
    if codec.kind == "int":
        fits = codec.range
        return lambda v, world: v if type(v) is int and v in fits else scalar(v, world)
    return scalar


def _num(way: Way) -> Converter:
    def num(value: Any, world: Any) -> Any:
        if type(value) is bool:
            raise _wrong(value, "it takes a number")
        try:
            made = Num(value)
        except MISFITS as error:
            raise _wrong(value, error) from None
        return made.plain() if way.plain else made

    return num


def _entity(kind: type[Entity], way: Way) -> Converter:
    plain, wary, _ = way

    def entity(value: Any, world: Any) -> Any:
        if isinstance(value, Entity):
            if value.world is not world:
                own(world, value)
        elif wary and type(value) is int:
            value = Ref(value)
        elif type(value) is not Ref:
            raise _wrong(value, "it takes an entity")
        if wary and not (0 < value.id < 2**63 and world.storage.registry.alive(value.id)):
            raise Misfit("that entity is no longer there")
        return Ref(value.id) if plain else handle(kind, world, value.id)

    return entity


def _choice(choices: dict[Any, Any]) -> Converter:
    def choice(value: Any, world: Any) -> Any:
        with suppress(KeyError, TypeError):
            return choices[value]
        names = [str(each) for each in choices if not isinstance(each, Enum)]
        raise _wrong(value, f"that is not a choice. {suggest(value, names)}")

    return choice


def _member(kind: type[Enum], way: Way) -> Converter:
    by_name, by_value = dict(kind.__members__), {member.value: member for member in kind}
    members: dict[Any, Enum] = by_value | by_name if way.stored else by_name | by_value
    find = _choice(members)

    def member(value: Any, world: Any) -> Any:
        found = value if type(value) is kind else find(_hashable(value), world)
        if not way.plain:
            return found
        return found.name if way.stored else to_plain(found.value, world)

    return member


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if type(value) is list else value


def _either(parts: tuple[Any, ...], way: Way) -> Converter:
    options = {part: converter(part, way) for part in parts if part is not NoneType}
    if sum(map(_is_record, parts)) > 1:
        raise Misfit("plain data could not tell those classes apart. Give each a field of its own")

    def either(value: Any, world: Any) -> Any:
        if value is None and len(options) < len(parts):
            return None
        if exact := options.get(type(value)):
            return exact(value, world)
        *others, last = options.values()
        for option in others:
            with suppress(Misfit):
                return option(value, world)
        return last(value, world)

    return either


def _each(triples: Iterable[tuple[Any, Converter, Any]], step: str, world: Any) -> list[Any]:
    made = []
    for place, form, item in triples:
        try:
            made.append(form(item, world))
        except Misfit as misfit:
            raise misfit.within(step.format(place)) from None
    return made


def _sequence(kind: Any, parts: tuple[Any, ...], way: Way) -> Converter:
    fixed = kind is tuple and bool(parts) and parts[-1] is not ...
    forms = [converter(part, way) for part in (parts if fixed else parts[:1] or (Any,))]
    taken: Any = list | tuple if way.stored else list | tuple | np.ndarray | Entities

    def sequence(value: Any, world: Any) -> Any:
        if not isinstance(value, taken):
            raise _wrong(value, f"it takes a {kind.__name__}")
        if fixed and len(value) != len(forms):
            raise _wrong(value, f"it takes {len(forms)} values")
        each = forms if fixed else forms * len(value)
        made = _each(zip(range(len(value)), each, value, strict=True), "[{}]", world)
        return made if way.plain or kind is list else tuple(made)

    return sequence


def _mapping(parts: tuple[Any, ...], way: Way) -> Converter:
    read_key, read_value = converter(parts[0], way), converter(parts[1], way)

    def key_form(key: Any, world: Any) -> Any:
        try:
            made = read_key(key, world)
        except Misfit:  # JSON's and TOML's keys are all strings
            if not (type(key) is str and key.removeprefix("-").isdecimal() and len(key) < 21):
                raise
            made = read_key(int(key), world)
        if way.plain and type(made) not in (str, int):
            raise _wrong(key, "a key is a string, a whole number or an enum's member")
        return str(made) if way.plain and way.stored else made

    def mapping(value: Any, world: Any) -> Any:
        if not isinstance(value, dict):
            raise _wrong(value, "it takes a dict")
        keys = _each(((key, key_form, key) for key in value), "[{!r}]", world)
        items = _each(((key, read_value, item) for key, item in value.items()), "[{!r}]", world)
        return dict(zip(keys, items, strict=True))

    return mapping


def _record(kind: Any, way: Way) -> Converter:
    # Filled at first use, since a class may hold its own kind.
    forms: dict[str, Converter] = {}
    names, plain = forms.keys(), way.plain

    def record(value: Any, world: Any) -> Any:
        if not forms:
            forms.update({name: converter(hint, way) for name, hint in hints_of(kind).items()})
        if type(value) is dict:
            if value.keys() != names:
                value = _completed(value, kind, world if way.stored else None)
            get = value.__getitem__
        elif isinstance(value, kind):
            get = value.__getattribute__
        else:
            raise _wrong(value, f"it takes a {kind.__name__}")
        made = {}
        try:
            for name, form in forms.items():
                made[name] = form(get(name), world)
            return made if plain else kind(**made)
        except Misfit as misfit:
            raise misfit.within(f".{name}") from None
        except MISFITS as error:  # from the class's own `__post_init__`
            raise Misfit(str(error)) from None

    return record


def _completed(given: dict[str, Any], kind: Any, passed_over: list[str] | None) -> dict[str, Any]:
    names = hints_of(kind)
    for name in sorted(given.keys() - names, key=str):
        if passed_over is None:
            raise Misfit(f"there is no field {repr(name)[:80]}. {suggest(name, names)}")
        passed_over.append(f"{kind.__name__}.{name}")
    whole = defaults_of(kind) | given
    for name in (name for name in names if name not in whole):
        raise Misfit("it has no default, so it must be given").within(f".{name}")
    return whole


def defaults_of(kind: Any) -> dict[str, Any]:
    if not dataclasses.is_dataclass(kind):
        return dict(kind._field_defaults)
    missing = dataclasses.MISSING
    return {
        field.name: field.default if field.default_factory is missing else field.default_factory()
        for field in dataclasses.fields(kind)
        if field.default is not missing or field.default_factory is not missing
    }


def _anything(way: Way) -> Converter:
    def anything(value: Any, world: Any) -> Any:
        plain = to_plain(value, world)
        return plain if way.plain else from_plain(plain, world)

    return anything
