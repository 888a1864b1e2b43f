"""What a world is made from: its types, systems and plug-ins."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, Literal, Protocol, get_args, get_type_hints

from tickwork.kernel.declared import Forms, Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.ordering import Applier
from tickwork.kernel.scope import Conductor
from tickwork.kernel.watcher import ColumnWatch
from tickwork.messages import orders
from tickwork.messages.class_cache import class_cache
from tickwork.messages.errors import suggest
from tickwork.messages.game import Binding

if TYPE_CHECKING:
    from tickwork.kernel.world import World


def is_data_type(value: object) -> bool:
    """Whether saved worlds may name this class."""
    return isinstance(value, type) and (
        dataclasses.is_dataclass(value) or issubclass(value, Enum) or hasattr(value, "_fields")
    )


@class_cache
def _held_by(kind: Any) -> list[type]:
    return [] if issubclass(kind, Enum) else _within(get_type_hints(kind).values())


def _within(hints: Iterable[Any]) -> list[type]:
    return [k for hint in hints for k in (hint, *_within(get_args(hint))) if is_data_type(k)]


class System(Protocol):
    name: str
    # Whether the tick's spawns, adds and removes so far take effect before it runs.
    commits_first: bool

    def call(self, world: "World", extras: Mapping[type, object] = {}) -> Any: ...


class Arrival(Protocol):
    """What was asked for on earlier ticks, and comes before anything else of this one."""

    # The orders that brought it.
    taken: list[orders.Order]

    def land(self) -> None: ...


class Blueprint:
    """A bare one's worlds only store entities, and need `forms` to be hashed or restored."""

    def __init__(self, players: int = 1) -> None:
        self.players = players
        # How many of them, from the last, have a seat only in an online match.
        self.online_seats = 0
        self.controls: dict[str, Literal["button", "axis"]] = {}
        self.bindings: list[Binding] = []
        self.has_pointer = False
        # Each is called on a new world, before its start functions.
        self.plug_ins: list[Callable[[World], None]] = []
        self.appliers: dict[type[orders.Order], Applier] = {}
        self.column_watch: Callable[[], ColumnWatch | None] = lambda: None
        self.conductor: Conductor | None = None
        # Asked before a tick begins, so that if it raises, the world is as it was.
        self.arrivals: Callable[[World, Sequence[orders.Order]], Arrival | None] | None = None
        # Whether mistakes that would desync or lose a write are looked for.
        self.guard = True
        # The random streams that a server may tell its clients of.
        self.shared_streams: set[str] = set()
        self.forms: Forms
        self.starts: Sequence[System] = ()
        # By the name of the order: its class, and what carries it out.
        self.handlers: Mapping[str, tuple[type[Order], System]] = {}
        self.types: dict[str, Any] = {}
        # Also the classes that some world came across. What a new world holds ignores those.
        self.met: dict[str, Any] = {}

    @property
    def local_players(self) -> int:
        return self.players - self.online_seats

    def systems(self) -> Sequence[System]:
        """In the order that they run."""
        return ()

    def declare(self, *types: type) -> None:
        """Make classes known by name to orders, services and restores, with those they hold."""
        for kind in types:
            if self.types.get(kind.__name__) is not kind:
                self.types[self.name_of(kind)] = kind
                self.declare(*_held_by(kind))

    def name_of(self, kind: type) -> str:
        known = self.met.setdefault(kind.__name__, kind)
        if known is not kind:
            raise WorldError(
                f"two classes are named {kind.__name__!r}, in {known.__module__} and in "
                f"{kind.__module__}. Worlds know classes by name, so rename one."
            )
        return str(kind.__name__)

    def named(self, base: type) -> dict[str, Any]:
        return {name: kind for name, kind in sorted(self.types.items()) if issubclass(kind, base)}

    def type_named(self, name: str, base: type = object) -> Any:
        kind = self.met.get(name)
        if kind is None or not issubclass(kind, base):
            what = "class" if base is object else base.__name__.lower()
            raise WorldError(f"the game has no {what} {name!r}. {suggest(name, self.named(base))}")
        return kind
