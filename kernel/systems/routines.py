"""A game's functions, each called with what its annotations ask for."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeVar, get_args, get_origin, get_type_hints

from tickwork.kernel.columns import Read
from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.storage import Components
from tickwork.kernel.world import World

Function = TypeVar("Function", bound=Callable[..., Any])


class Handle:
    """A system's interface to one world. A routine that asks for one is given a new one."""

    def __init__(self, world: World) -> None:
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

    def wants(self, world: World, extras: Iterable[type] = ()) -> list[Any]:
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

    def call(self, world: World, extras: Mapping[type, object] = {}) -> Any:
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
