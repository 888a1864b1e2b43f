"""The decorators by which a game answers its rules' questions of space, and dresses actors."""

from collections.abc import Callable, Mapping
from typing import Any, overload

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.systems.own_space import Fact, OwnSpace, arity
from tickwork.kernel.systems.routines import Function, Routine
from tickwork.messages.errors import ContentError


class Spaced(Blueprint):
    def __init__(self) -> None:
        super().__init__()
        self.space = OwnSpace()

    def fact(
        self,
        name: str,
        *,
        compiled: bool = False,
        column: str = "",
        grid: str = "",
        values: Mapping[Any, Any] | None = None,
        along: bool = False,
    ) -> Callable[[Function], Function]:
        """Decorate a function of the world and one or two `tw.Spot`s that answers this fact.

        A `compiled` one takes each place's x and y, and then the cells of its `grid` if it has
        one. Otherwise a `column` or a `grid` answers, and there is nothing to decorate.
        """
        _check_name(name, "fact", "Seen")
        if (column and (grid or compiled)) or ((values or along) and (compiled or not grid)):
            raise ContentError(
                f"the fact {name!r} takes a `column`, or a `grid` with any of `values` and "
                "`along`, or is `compiled`"
            )
        if (column or grid) and not compiled:
            mapped = None if values is None else dict(values)
            self.space.take(OwnSpace({name: Fact(None, False, column, grid, mapped, along)}))

        def add(function: Function) -> Function:
            if compiled:
                last = ", cells" * bool(grid)
                routine = _taking(function, f"x, y{last}", f"ax, ay, bx, by{last}")
            else:
                routine = _taking(function, "world, a", "world, a, b")
            self.space.take(OwnSpace({name: Fact(routine, compiled, grid=grid)}))
            return function

        return add

    def command(self, name: str) -> Callable[[Function], Function]:
        """Decorate a function that carries out this command when the rules request it."""
        _check_name(name, "command", "Pull")

        def add(function: Function) -> Function:
            routine = _taking(function, "world, source, target, amount")
            self.space.take(OwnSpace(commands={name: routine}))
            return function

        return add

    def distance(self, function: Function) -> Function:
        """Decorate a function that says how far apart two `tw.Spot`s are, or None for no way."""
        self.space.take(OwnSpace(distance=_taking(function, "world, a, b")))
        return function

    def dress(self, archetype: str) -> Callable[[Function], Function]:
        """Decorate a function that finishes each new actor of this archetype, or of one from it."""
        _check_name(archetype, "dress", "Fighter")

        def add(function: Function) -> Function:
            self.space.dressers.append((archetype, _taking(function, "world, actor")))
            return function

        return add

    @overload
    def fog(self, given: bool) -> None: ...
    @overload
    def fog(self, given: Function) -> Function: ...
    def fog(self, given: Any) -> Any:
        """Turn fog off, or decorate a function that gives the sides whose sight a player has."""
        self.space.fog = given if isinstance(given, bool) else _taking(given, "world, player")
        return None if isinstance(given, bool) else given


def _check_name(name: object, decorator: str, example: str) -> None:
    if not (name and isinstance(name, str)):
        raise ContentError(
            f'this takes the name that the rules use: @game.{decorator}("{example}")'
        )


def _taking(function: Callable[..., Any], *forms: str) -> Routine:
    routine = Routine(getattr(function, "py_func", function))
    if arity(routine) not in [form.count(",") + 1 for form in forms]:
        raise ContentError(f"{routine.name} must take ({') or ('.join(forms)})")
    return routine
