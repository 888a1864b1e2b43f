"""The part of a game that declares its start functions, systems and order handlers."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, get_args, get_type_hints, overload

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component
from tickwork.kernel.declared import Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.routines import Function, Routine
from tickwork.messages.errors import suggest

Phase = Literal["begin", "intent", "motion", "gameplay", "commit"]
PHASES: tuple[Phase, ...] = get_args(Phase)


class Scheduled(Blueprint):
    def __init__(self) -> None:
        super().__init__()
        self.starts: list[Routine] = []
        self.phases: dict[Phase, list[Routine]] = {phase: [] for phase in PHASES}
        self.handlers: dict[str, tuple[type[Order], Routine]] = {}

    def systems(self) -> list[Routine]:
        return [system for phase in self.phases.values() for system in phase]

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
