"""A game's own orders and events: dataclasses to the game, and plain data to everyone else."""

import dataclasses
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast, dataclass_transform, get_args

import msgspec
import numpy as np

from tickwork.kernel import forms
from tickwork.kernel.component import make_dataclass
from tickwork.kernel.entity import Entity, handle, is_handle
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import MISFITS, Field
from tickwork.kernel.grid import ARRAY_KINDS, Grid
from tickwork.kernel.plain import from_plain, pack, to_plain
from tickwork.messages.game import FieldInfo
from tickwork.messages.num import Num

if TYPE_CHECKING:
    from tickwork.kernel.world import World

Kind = TypeVar("Kind")
ORDER_BYTES_MAX = 2**20
_TYPED, _PLAIN, _WARY = forms.Way(), forms.Way(plain=True), forms.Way(wary=True)


@dataclass_transform(frozen_default=True)
class Declared:
    # What messages call it. The engine's own begin with "tw:".
    NAME: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.NAME = vars(cls).get("NAME", cls.__name__)
        make_dataclass(cls, frozen=True)


class Order(Declared):
    """Something that a menu, a source or a test asks of the world. `@game.order` carries it out."""


class Event(Declared):
    """Something that happened. `world.emit` takes one, and `world.events` its class."""


def event_name(kind: object) -> str:
    if isinstance(kind, str):
        return kind
    if not (isinstance(kind, type) and issubclass(kind, Event)):
        raise WorldError(f"an event is named by a string or a tw.Event class, not by {kind!r}")
    return kind.NAME


def plain_fields(given: Declared, world: "World") -> dict[str, Any]:
    """Checked here, as a wrong field is the sender's fault and not the reader's."""
    what = "the event " if isinstance(given, Event) else "the order "
    plain: dict[str, Any] = forms.convert(given, type(given), _PLAIN, world, what + given.NAME)
    return plain


def typed_events(plains: list[Any], kind: Any, world: "World") -> list[Any]:
    read = forms.converter(kind, _TYPED)
    try:
        return [read(plain, world) for plain in plains]
    except forms.Misfit as misfit:  # it was emitted by its name, or by an older game
        raise WorldError(f"the event {kind.NAME}{misfit}") from None


def typed(plain: Any, hint: type[Kind], world: "World", what: str) -> Kind:
    """Plain data as an instance of `hint`, or a refusal that names `what`."""
    if isinstance(hint, type) and issubclass(hint, Declared):
        return cast(Kind, forms.convert(plain, hint, _TYPED, world, what))
    try:
        return msgspec.convert(from_plain(plain, world), hint, dec_hook=_convert_custom)
    except (msgspec.ValidationError, *MISFITS) as error:
        raise WorldError(f"{what}: {error}") from None


def order_from(fields: Mapping[str, Any], kind: Any, world: "World") -> Order:
    size = len(pack(plain := to_plain(fields, world)))
    if size > ORDER_BYTES_MAX:
        raise WorldError(f"{kind.NAME} has {size} bytes, and an order {ORDER_BYTES_MAX} at most")
    order: Order = forms.convert(plain, kind, _WARY, world, kind.NAME)
    return order


def describe(kind: type, scratch: "World") -> dict[str, FieldInfo]:
    """Its fields, for services. One that no column could hold has the kind `data`."""
    forms.check_annotations(kind, _PLAIN)
    described, defaults = {}, forms.defaults_of(kind)
    owner = getattr(kind, "NAME", kind.__name__)
    for name, hint in forms.hints_of(kind).items():
        info = FieldInfo("data", "|O", required=True)
        if Num not in (hint, *get_args(hint)):  # which may be given as a number or as text
            with suppress(WorldError):
                info = Field(owner, name, hint, dataclasses.MISSING).info(scratch)
        if name in defaults:
            what = f"the default of {owner}.{name}"
            info.required = False
            info.default = forms.convert(defaults[name], hint, _PLAIN, scratch, what)
        described[name] = info
    return described


def _convert_custom(kind: type, value: object) -> object:
    if is_handle(kind):
        return handle(kind, value.world, value.id) if isinstance(value, Entity) else value
    if kind is Num:
        return Num(cast(Any, value))
    if kind is Grid:
        return Grid.of(value)
    if (array := np.array(value)).dtype.kind not in ARRAY_KINDS:
        raise ValueError("an array holds numbers or strings")
    return array
