"""The base classes of a game's own orders and events."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, dataclass_transform

from tickwork.kernel.component import make_dataclass
from tickwork.kernel.errors import WorldError

if TYPE_CHECKING:
    from tickwork.kernel.world import World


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


class Forms(Protocol):
    """What turns a game's events and states into data, and back."""

    def plain_fields(self, given: Declared, world: "World") -> dict[str, Any]: ...

    def typed_events(self, plains: list[Any], kind: Any, world: "World") -> list[Any]: ...

    def saved_states(self, objects: Mapping[Any, Any], world: "World", one_nan: bool) -> bytes: ...

    def loaded_states(self, data: bytes, old: Mapping[Any, Any], world: "World") -> Any: ...
