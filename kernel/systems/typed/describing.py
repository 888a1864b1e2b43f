"""Fields and their stored values, as services are told of them."""

import dataclasses
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, get_args

import numpy as np

from tickwork.kernel.component import fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import Codec, EntityCodec, EnumCodec, Field, NumCodec
from tickwork.kernel.systems.typed import forms
from tickwork.kernel.world import World
from tickwork.messages.class_cache import class_cache
from tickwork.messages.game import FieldInfo
from tickwork.messages.num import Num
from tickwork.messages.orders import Ref


def plain_all(field: Field, stored: np.ndarray, world: World) -> list[Any]:
    """The values as a message carries them."""
    plain = _plain_way(field.codec, world)
    if field.length:
        return [list(map(plain, value)) for value in stored.tolist()]
    return list(map(plain, stored.tolist()))


def _plain_way(codec: Codec, world: World) -> Callable[[Any], Any]:
    match codec:
        case EntityCodec():
            return lambda stored: Ref(stored) if stored else None
        case EnumCodec(members=members):
            return lambda stored: members[stored].name
        case NumCodec():
            return str
    return lambda stored: codec.decode(stored, world)


@cache
def _scratch() -> World:
    """Encoding a default may add a name, so it takes a world that does not matter."""
    return World()


def field_info(field: Field) -> FieldInfo:
    info, scratch = FieldInfo(field.codec.kind, field.codec.dtype.str, field.length), _scratch()
    if field.default is dataclasses.MISSING:
        info.required = True
    else:
        stored = field.array([field.encode(field.default, scratch)])
        info.default = plain_all(field, stored, scratch)[0]
    if isinstance(field.codec, EnumCodec):
        info.choices = [member.name for member in field.codec.members]
    return info


# Most classes are the engine's, which every game has. So these results are shared: change none.
@class_cache
def describe_component(component: Any) -> dict[str, FieldInfo]:
    return {field.name: field_info(field) for field in fields_of(component)}


@class_cache
def describe(kind: Any) -> dict[str, FieldInfo]:
    """Its fields, for services. One that no column could hold has the kind `data`."""
    forms.check_annotations(kind, forms.PLAIN)
    described, defaults = {}, forms.defaults_of(kind)
    owner = getattr(kind, "NAME", kind.__name__)
    for name, hint in forms.hints_of(kind).items():
        info = FieldInfo("data", "|O", required=True)
        if Num not in (hint, *get_args(hint)):  # which may be given as a number or as text
            with suppress(WorldError):
                info = field_info(Field(owner, name, hint, dataclasses.MISSING))
        if name in defaults:
            what = f"the default of {owner}.{name}"
            info.required = False
            info.default = forms.convert(defaults[name], hint, forms.PLAIN, _scratch(), what)
        described[name] = info
    return described
