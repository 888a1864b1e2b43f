"""Letting code only read a world: between ticks, or in the middle of a system."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from tickwork.kernel.component import Component, State
from tickwork.kernel.errors import OnlyLooking
from tickwork.kernel.rows import Rows
from tickwork.kernel.table import Table
from tickwork.kernel.world import World


def rows_of(world: World) -> Rows:
    return world._rows


def has_views_out(world: World) -> bool:
    """If so, a column can change with no count of its writes to show it."""
    return world._rows.out or world._loans.out


class _Onlookers(Rows):
    """Rows of their own, so that what is assigned to them is known to be theirs."""

    def __init__(self, world: World) -> None:
        super().__init__(world, world.storage)
        self._callers, self._was_read_only = world._rows, world.read_only
        # So that each column that is asked for comes by way of `hand_to_columns`.
        self.out = True

    def _whole(self, table: Table, component: Any) -> Any:
        if (table, None) not in self._leases.get(component, ()):
            self.hand_to_columns(component, False, [table])
        return super()._whole(table, component)

    def one(self, table: Table, row: int, component: type[Component]) -> Any:
        self.exchange(component, table, (row,))
        return super().one(table, row, component)

    def exchange(self, component: type[Component], table: Table, rows: Any) -> None:
        self._as_caller(self._callers.exchange, component, table, rows)

    def hand_to_columns(
        self, component: type[Component], writable: bool, only: list[Table] | None = None
    ) -> None:
        is_contested = component in self._callers.contested
        self._as_caller(self._callers.hand_to_columns, component, is_contested, only)

    def _as_caller(self, method: Any, *arguments: Any) -> None:
        if self._callers.out:
            self._world.read_only = self._was_read_only
            try:
                method(*arguments)
            finally:
                self._world.read_only = True


@contextmanager
def reading(world: World) -> Iterator[None]:
    """Run code that only looks, such as a viewer's pass. Any change is undone, and raises."""
    world._settle()
    before, was_read_only = world.states.save(), world.read_only
    world.read_only = True
    try:
        yield
    finally:
        try:
            world.recall_views()
        finally:
            world.read_only = was_read_only
            changed = world.states.return_to(before)
    if changed:
        raise OnlyLooking.cannot("change a state")


@contextmanager
def looking(world: World) -> Iterator[None]:
    """As `reading`, at any time. The rows and columns of a system that is under way stay good."""
    world._catch_up()
    states, loans, callers, was_read_only = world.states, world._loans, world._rows, world.read_only
    usual_get, before = vars(states).get("get"), list[bytes]()
    vars(states)["get"] = partial(_get_watched, world, states.get, before)
    own = world._rows = loans.rows = _Onlookers(world)
    world.read_only = True
    try:
        yield
    finally:
        try:
            own.recall()
        finally:
            world._rows = loans.rows = callers
            world.read_only = was_read_only
            vars(states).pop("get")
            vars(states).update({"get": usual_get} if usual_get else {})
            has_changed = bool(before) and states.return_to(before[0])
            states.touched |= bool(before)
    if has_changed:
        raise OnlyLooking("cannot change a state here")


def _get_watched(world: World, get: Any, before: list[bytes], state: type[State]) -> Any:
    """The states are saved only once one of them is asked for."""
    if not before:
        before.append(world.states.save())
    return get(state)
