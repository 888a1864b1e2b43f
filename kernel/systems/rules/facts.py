"""Putting the rules' questions and requests to the game's own functions."""

from contextlib import ExitStack
from math import inf, isnan
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.content.rules.catalog import Catalog
from tickwork.content.rules.operations import FAR
from tickwork.kernel.errors import OnlyLooking, StaleEntity, WorldError
from tickwork.kernel.systems import own_space
from tickwork.kernel.systems.looking import looking
from tickwork.kernel.systems.own_space import OwnSpace, arity
from tickwork.kernel.systems.routines import Routine
from tickwork.kernel.systems.rules.machine import Spot
from tickwork.messages.num import SCALE, Num, raw_of

if TYPE_CHECKING:
    from tickwork.kernel.systems.rules.lookups import Lookup
    from tickwork.kernel.systems.rules.running import Running


class Inquiry:
    """A run of questions, through which the world stands still and is read-only.

    It begins at the first, and ends with the interpreter's call or when the world must change. So
    a crowd's questions pay once for that, and compiled answers can hold the columns' addresses.
    """

    def __init__(self, running: "Running", space: OwnSpace) -> None:
        self._running, self._world, self._space = running, running.world, space
        self._catalog: Catalog = running.catalog
        # By the fact's number: a function and how many places it takes, or a compiled answer.
        self._functions: dict[int, tuple[Routine, int]] = {}
        self._lookups: dict[int, Lookup] = {}
        for number, name in enumerate(running.catalog.facts):
            if (fact := space.facts.get(name)) and fact.routine and not fact.is_compiled:
                self._functions[number] = fact.routine, arity(fact.routine) - 1
            elif fact:
                from tickwork.kernel.systems.rules.lookups import lookup_for

                self._lookups[number] = lookup_for(running.world.blueprint, name, fact)
        # How many of the interpreter's calls were under way as it began, and how to end it.
        self._depth, self._ending = 0, ExitStack()
        self._asked: dict[str, None] = {}

    def fact(self, fact: int, first: Spot, second: Spot, may_bypass: bool) -> int:
        """With `may_bypass`, the interpreter may go straight to a compiled answer from now on."""
        if not self._depth:
            self._begin()
        if fact in self._functions:
            routine, count = self._functions[fact]
            return self._raw(routine, self._answer(routine, (first, second)[:count]) or 0)
        if (lookup := self._lookups.get(fact)) is None:
            return 0
        tables = self._running.machine.tables
        if not lookup.is_ready:
            self._ending.enter_context(lookup.ready(self._world))
        if may_bypass:
            tables.fact_functions[fact], tables.fact_contexts[fact] = lookup.address, lookup.context
            self._ending.callback(tables.fact_functions.fill, 0)
        return lookup.answer(first, second)

    def distance(self, first: Spot, second: Spot) -> int:
        if not self._depth:
            self._begin()
        assert self._space.distance
        answer = self._answer(self._space.distance, (first, second))
        return FAR if answer is None or answer == inf else self._raw(self._space.distance, answer)

    def command(self, command: int, source: int, target: int, amount: int) -> None:
        """In a preview it can give orders, and ends where it would change anything else."""
        world, function = (
            self._world,
            self._space.commands[self._catalog.commands[command]].function,
        )
        asker = world.entity(source) if source else None
        given = world, asker, world.entity(target), Num.from_raw(amount)
        if not self._running.previews:
            function(*given)
            return
        try:
            with looking(world):
                function(*given)
        except (OnlyLooking, StaleEntity, ValueError) as error:
            if not (isinstance(error, StaleEntity) or _is_refused_change(error)):
                raise

    def end_at(self, calls: int) -> None:
        if calls < self._depth:
            self.end()

    def end(self) -> None:
        if self._depth:
            self._depth = 0
            try:
                self._ending.close()
            except OnlyLooking as error:
                raise _impure(" or ".join(self._asked), error) from None

    def _begin(self) -> None:
        host = self._running.host
        self._ending.enter_context(looking(self._world))
        self._ending.callback(setattr, host, "may_write", host.may_write)
        self._depth, self._asked, host.may_write = self._running.machine.calls, {}, False

    def _answer(self, routine: Routine, spots: tuple[Spot, ...]) -> Any:
        """None if it reads an entity that is gone, or that only a preview has."""
        world, self._asked[routine.name] = self._world, None
        places = [
            own_space.Spot(
                world.entity(actor) if actor else None, x / SCALE, y / SCALE, placed != 0
            )
            for actor, x, y, placed in spots
        ]
        try:
            return routine.function(world, *places)
        except StaleEntity:
            if all(each.actor is None or each.actor.alive for each in places):
                raise
            return None
        except (OnlyLooking, ValueError) as error:
            if _is_refused_change(error):
                raise _impure(routine.name, error) from error
            raise

    @staticmethod
    def _raw(routine: Routine, answer: Any) -> int:
        if isinstance(answer, bool | np.bool_):
            return SCALE if answer else 0
        try:
            if not (isinstance(answer, str) or isnan(answer)):
                return raw_of(answer)
        except (TypeError, OverflowError, ValueError):
            pass
        raise WorldError(f"{routine.name} must give the rules a number, not {answer!r:.80}")


def _impure(name: str, error: Exception) -> WorldError:
    deed = str(error).partition(" here")[0]
    return WorldError(
        f"{name}: {deed} here. A fact or a distance only reads, since a preview or a tooltip may "
        "ask it at any time. Change the world in a command or a system."
    )


def _is_refused_change(error: Exception) -> bool:
    """numpy has no error of its own for a write to a read-only array."""
    return isinstance(error, OnlyLooking) or "is read-only" in str(error)
