"""The part of a scene that the kernel runs: its hooks, its states and its defaults."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, get_type_hints

from tickwork.kernel.component import State
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import to_plain
from tickwork.kernel.systems.routines import Function, Routine
from tickwork.kernel.systems.typed.converting import typed
from tickwork.kernel.world import World

S = TypeVar("S", bound=State)


class Hook(Routine):
    """A routine whose other parameters are arguments, which it is given by name."""

    takes_arguments = True

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._parameters = inspect.signature(function).parameters
        if any(each.kind != each.POSITIONAL_OR_KEYWORD for each in self._parameters.values()):
            raise WorldError(f"{self.name} needs plain parameters, with no * or / among them")

    def names(self, world: World, extras: Iterable[type] = ()) -> list[str]:
        return [want[0] for want in self.wants(world, extras) if isinstance(want[0], str)]

    def arguments(
        self, world: World, given: Mapping[str, Any], what: str, ready: Mapping[str, Any] = {}
    ) -> dict[Any, Any]:
        """Its own among those `given`, each as its annotation says, or `ready`, or its default."""
        hints = get_type_hints(self.function) if inspect.isroutine(self.function) else {}
        found = {}
        for name in self.names(world):
            if name in given:
                plain, place = to_plain(given[name], world), f"{what}: its argument {name!r}"
                found[name] = typed(plain, hints.get(name, Any), world, place)
            elif name in ready:
                found[name] = ready[name]
            elif (default := self._parameters[name].default) is not inspect.Parameter.empty:
                found[name] = default
            else:
                raise WorldError(f"{what} needs the argument {name!r}, which {self.name} takes")
        return found


class SceneCode:
    name: str
    # Any other runs outside the kernel, and follows the stack from there.
    language = "python"
    freeze, opaque = True, False

    def __init__(self) -> None:
        super().__init__()
        self.hooks: dict[str, list[Hook]] = {"enter": [], "exit": [], "cover": [], "uncover": []}
        self.states: list[type[State]] = []
        # By kind, names and patterns.
        self.assets: dict[str, list[str]] = {}

    def enter(self, function: Function) -> Function:
        """Decorate a function that sets the scene up. It takes the scene's arguments by name."""
        return self._hook("enter", function)

    def exit(self, function: Function) -> Function:
        """Decorate a function that runs as the scene ends, before its entities go."""
        return self._hook("exit", function)

    def cover(self, function: Function) -> Function:
        """Decorate a function that runs as another scene is pushed on this one."""
        return self._hook("cover", function)

    def uncover(self, function: Function) -> Function:
        """Decorate a function that runs when this is on top again. It takes `pop`'s arguments."""
        return self._hook("uncover", function)

    def state(self, kind: type[S]) -> type[S]:
        """Decorate a `tw.State`, which then goes back to its defaults as the scene is entered."""
        if not (isinstance(kind, type) and issubclass(kind, State)):
            raise WorldError(f"{kind!r} is not a state class. Derive one from tw.State.")
        self.states.append(kind)
        return kind

    def _hook(self, moment: str, function: Function) -> Function:
        self.hooks[moment].append(Hook(function))
        return function


SceneLike = SceneCode | str
