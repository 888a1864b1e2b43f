"""A game's orders, events and states into data, and back. It is a blueprint's `forms`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

import msgpack
import msgspec
import numpy as np

from tickwork.kernel.declared import Declared, Event, Order
from tickwork.kernel.entity import Entity, handle, is_handle
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import MISFITS
from tickwork.kernel.plain import from_plain, pack, to_plain
from tickwork.kernel.systems.grids.grid import ARRAY_KINDS, Grid
from tickwork.kernel.systems.typed import forms
from tickwork.kernel.systems.typed.exact import Reader, Unsaveable, Writer
from tickwork.messages.num import Num

if TYPE_CHECKING:
    from tickwork.kernel.world import World

Kind = TypeVar("Kind")
ORDER_BYTES_MAX = 2**20


def plain_fields(given: Declared, world: "World") -> dict[str, Any]:
    """Checked here, as a wrong field is the sender's fault and not the reader's."""
    what = "the event " if isinstance(given, Event) else "the order "
    plain: dict[str, Any] = forms.convert(given, type(given), forms.PLAIN, world, what + given.NAME)
    return plain


def typed_events(plains: list[Any], kind: Any, world: "World") -> list[Any]:
    read = forms.converter(kind, forms.TYPED)
    try:
        return [read(plain, world) for plain in plains]
    except forms.Misfit as misfit:  # it was emitted by its name, or by an older game
        raise WorldError(f"the event {kind.NAME}{misfit}") from None


def typed(plain: Any, hint: type[Kind], world: "World", what: str) -> Kind:
    """Plain data as an instance of `hint`, or a refusal that names `what`."""
    if isinstance(hint, type) and issubclass(hint, Declared):
        return cast(Kind, forms.convert(plain, hint, forms.TYPED, world, what))
    try:
        return msgspec.convert(from_plain(plain, world), hint, dec_hook=_convert_custom)
    except (msgspec.ValidationError, *MISFITS) as error:
        raise WorldError(f"{what}: {error}") from None


def order_from(fields: Mapping[str, Any], kind: Any, world: "World") -> Order:
    size = len(pack(plain := to_plain(fields, world)))
    if size > ORDER_BYTES_MAX:
        raise WorldError(f"{kind.NAME} has {size} bytes, and an order {ORDER_BYTES_MAX} at most")
    order: Order = forms.convert(plain, kind, forms.WARY, world, kind.NAME)
    return order


def saved_states(objects: Mapping[Any, Any], world: "World", one_nan: bool) -> bytes:
    writer, saved = Writer(world, one_nan), {}
    for name, state in sorted((kind.__name__, kind) for kind in objects):
        try:
            saved[name] = writer.write(objects[state], 0)
        except Unsaveable as failure:
            raise WorldError(f"{name}{failure.path[:200]}: {failure.cause}.") from None
    return bytes(msgpack.packb(saved, unicode_errors="surrogatepass"))


def loaded_states(data: bytes, old: Mapping[Any, Any], world: "World") -> dict[Any, Any]:
    reader, objects = Reader(world), {}
    for name, saved in msgpack.unpackb(data, unicode_errors="surrogatepass").items():
        state = world.blueprint.type_named(name)
        objects[state] = reader.read(saved, old.get(state))
    for made, fields in reader.assignments:
        vars(made).clear()
        vars(made).update(fields)
    return objects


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
