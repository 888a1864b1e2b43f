"""A game's own orders and events: dataclasses to the game, and plain data to everyone else."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

import msgspec
import numpy as np

from tickwork.kernel.component import refuse_untyped
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import MISFITS
from tickwork.kernel.grid import ARRAY_KINDS, Grid
from tickwork.kernel.plain import from_plain
from tickwork.messages.errors import suggest

if TYPE_CHECKING:
    from tickwork.kernel.world import World

Kind = TypeVar("Kind")


@dataclass_transform(frozen_default=True)
class Declared:
    # What messages call it. The engine's own begin with "tw:".
    NAME: ClassVar[str]

    def __init_subclass__(cls) -> None:
        refuse_untyped(cls)
        cls.NAME = vars(cls).get("NAME", cls.__name__)
        dataclasses.dataclass(frozen=True)(cls)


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


def typed(plain: Any, hint: type[Kind], world: "World", what: str) -> Kind:
    """Plain data as an instance of `hint`, or a refusal that names `what`."""
    try:
        return msgspec.convert(from_plain(plain, world), hint, dec_hook=_convert_custom)
    except (msgspec.ValidationError, *MISFITS) as error:
        raise WorldError(f"{what}: {error}") from None


def order_from(fields: Mapping[str, Any], kind: Any, world: "World") -> Order:
    names = [field.name for field in dataclasses.fields(kind)]
    if unknown := fields.keys() - names:
        name = min(unknown, key=str)
        raise WorldError(f"{kind.NAME} has no field {name!r}. {suggest(str(name), names)}")
    order: Order = typed(fields, kind, world, kind.NAME)
    return order


def _convert_custom(kind: type, value: object) -> object:
    if kind is Entity:
        return value
    if kind is Grid:
        return Grid.of(value)
    if (array := np.array(value)).dtype.kind not in ARRAY_KINDS:
        raise ValueError("an array holds numbers or strings")
    return array
