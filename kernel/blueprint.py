"""What a world is made from: its types, controls and systems."""

import dataclasses
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import partial
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Literal,
    Protocol,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from tickwork.kernel.columns import Read
from tickwork.kernel.component import Component, State
from tickwork.kernel.declared import Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.scope import Conductor
from tickwork.kernel.storage import Components
from tickwork.messages import orders
from tickwork.messages.errors import suggest
from tickwork.messages.game import Binding

if TYPE_CHECKING:
    from tickwork.kernel.world import World

Function = TypeVar("Function", bound=Callable[..., Any])
Phase = Literal["begin", "intent", "motion", "gameplay", "commit"]
PHASES: tuple[Phase, ...] = get_args(Phase)


def is_data_type(value: object) -> bool:
    """Whether saved worlds may name this class."""
    return isinstance(value, type) and (
        dataclasses.is_dataclass(value) or issubclass(value, Enum) or hasattr(value, "_fields")
    )


class Handle:
    """A system's interface to one world. A routine that asks for one is given a new one."""

    def __init__(self, world: "World") -> None:
        self.world = world


class Routine:
    """A function of the game's, whose annotations say what it is called with."""

    # A debugger's. It is called while the rows and the world are as the function left them.
    on_failure: ClassVar[Callable[[Exception], None] | None] = None

    # The scene that it belongs to, if any; and for the game's own, whether no scene stops it.
    scene, always = "", False
    # Whether a parameter of any other type is given by its name, among the extras.
    takes_arguments = False
    # Whether a client under server authority runs it too, ahead of the server.
    predicted = False

    def __init__(
        self, function: Callable[..., Any], without: Components = (), commits_first: bool = False
    ) -> None:
        self.function, self._without, self.commits_first = function, without, commits_first
        self.name = getattr(function, "__name__", repr(function))
        if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
            raise WorldError(f"{self.name} cannot yield or await. Wait with `world.after`.")
        self._wants: list[Any] | None = None
        self._having: Components = ()

    def wants(self, world: "World", extras: Iterable[type] = ()) -> list[Any]:
        """Each parameter's type. Read at first use, as it may name a class defined further on."""
        if self._wants is None:
            hints = get_type_hints(self.function) if inspect.isroutine(self.function) else {}
            by_name = {
                "player" if kind is int else kind.__name__.lower(): kind
                for kind in (type(world), *extras)
            }
            wants: list[Any] = []
            for name, parameter in inspect.signature(self.function).parameters.items():
                hint = hints.get(name, by_name.get(name))
                kind: Any = get_origin(hint) or hint
                bases = Read if get_args(hint) else (State, Handle, *by_name.values())
                if not (isinstance(kind, type) and issubclass(kind, bases)):
                    if reason := getattr(kind, "NOT_FOR_SYSTEMS", ""):
                        raise WorldError(f"{self.name} cannot take {kind.__name__}: {reason}")
                    if self.takes_arguments:
                        wants.append((name,))
                        continue
                    if parameter.default is not parameter.empty:
                        break
                    raise WorldError(
                        f"{self.name}: nothing says what its parameter {name!r} is. Annotate it "
                        "as tw.World, a tw.State of yours, tw.Columns[...] or tw.Read[...]."
                    )
                wants.append((kind, *get_args(hint)))
            self._having = tuple(want[1] for want in wants if len(want) > 1)
            self._wants = wants
        return self._wants

    def call(self, world: "World", extras: Mapping[type, object] = {}) -> Any:
        wants = self._wants or self.wants(world, extras)
        tables = world.storage.matching(self._having, self._without) if self._having else []
        arguments: list[Any] = []
        for want in wants:
            if len(want) > 1:
                arguments.append(world.columns(want[0], tables, want[1]))
            elif want[0] is type(world):
                arguments.append(world)
            elif want[0] in extras:
                arguments.append(extras[want[0]])
            else:
                arguments.append(want[0](world) if issubclass(want[0], Handle) else world[want[0]])
        try:
            return self.function(*arguments)
        except Exception as error:
            if Routine.on_failure:
                Routine.on_failure(error)
            raise


class Arrival(Protocol):
    """What was asked for on earlier ticks, and comes before anything else of this one."""

    # The orders that brought it.
    taken: list[orders.Order]

    def land(self) -> None: ...


class Blueprint:
    def __init__(self, players: int = 1) -> None:
        self.players = players
        # How many of them, from the last, have a seat only in an online match.
        self.online_seats = 0
        self.controls: dict[str, Literal["button", "axis"]] = {}
        self.bindings: list[Binding] = []
        self.has_pointer = False
        self.conductor: Conductor | None = None
        # Asked before a tick begins, so that if it raises, the world is as it was.
        self.arrivals: Callable[[World, Sequence[orders.Order]], Arrival | None] | None = None
        # Whether mistakes that would desync or lose a write are looked for.
        self.guard = True
        # The random streams that a server may tell its clients of.
        self.shared_streams: set[str] = set()
        self.starts: list[Routine] = []
        self.phases: dict[Phase, list[Routine]] = {phase: [] for phase in PHASES}
        # By the name of the order: its class, and what carries it out.
        self.handlers: dict[str, tuple[type[Order], Routine]] = {}
        self.types: dict[str, Any] = {}
        # Also the classes that some world came across. What a new world holds ignores those.
        self.met: dict[str, Any] = {}

    @property
    def local_players(self) -> int:
        return self.players - self.online_seats

    def start(self, function: Function) -> Function:
        """Decorate a function that sets up a new world."""
        self.starts.append(Routine(function))
        return function

    @overload
    def system(self, function: Function) -> Function: ...
    @overload
    def system(
        self,
        *,
        phase: Phase = "gameplay",
        without: Iterable[type[Component]] = (),
        always: bool = False,
        predicted: bool = False,
    ) -> Callable[[Function], Function]: ...
    def system(
        self,
        function: Any = None,
        *,
        phase: Phase = "gameplay",
        without: Iterable[type[Component]] = (),
        always: bool = False,
        predicted: bool = False,
    ) -> Any:
        """Decorate a function to run once a tick, after those already in its phase.

        Its `Columns` and `Read` parameters are one query, less entities with any of `without`.
        With `always`, it runs even while a scene has it frozen, and sees frozen entities.
        With `predicted`, a client under server authority runs it too, on what its side sees.
        """
        if phase not in PHASES:
            raise WorldError(f"there is no phase {phase!r}. {suggest(phase, PHASES)}")
        if function is None:
            return partial(
                self.system, phase=phase, without=without, always=always, predicted=predicted
            )
        self.phases[phase].append(routine := Routine(function, tuple(without)))
        routine.always, routine.predicted = always, predicted
        return function

    @overload
    def order(self, function: Function) -> Function: ...
    @overload
    def order(self, *, predicted: bool = False) -> Callable[[Function], Function]: ...
    def order(self, function: Any = None, *, predicted: bool = False) -> Any:
        """Decorate a function that carries out the `tw.Order` that one of its parameters names.

        It may take `player: int`, raise `tw.Refusal`, and return an entity for the outcome.
        With `predicted`, the client that gives the order carries it out at once too.
        """
        if function is None:
            return partial(self.order, predicted=predicted)
        routine, hints = Routine(function), get_type_hints(function)
        routine.predicted = predicted
        hints.pop("return", None)
        kinds = [hint for hint in hints.values() if type(hint) is type and issubclass(hint, Order)]
        if len(kinds) != 1:
            raise WorldError(f"{routine.name} needs one parameter annotated as a tw.Order of yours")
        self.handle(kinds[0], routine)
        return function

    def handle(self, kind: type[Order], routine: Routine) -> None:
        if (known := self.handlers.setdefault(kind.NAME, (kind, routine))[1]) is not routine:
            raise WorldError(f"{known.name} and {routine.name} both handle {kind.NAME}. Keep one.")

    def declare(self, *types: type) -> None:
        """Make classes known by name to orders, services and restores, with those they hold."""
        for kind in types:
            if self.types.get(kind.__name__) is not kind:
                self.types[self.name_of(kind)] = kind
                if not issubclass(kind, Enum):
                    self._declare_within(get_type_hints(kind).values())

    def _declare_within(self, hints: Iterable[Any]) -> None:
        for hint in hints:
            if is_data_type(hint):
                self.declare(hint)
            self._declare_within(get_args(hint))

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
