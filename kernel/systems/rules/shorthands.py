"""A method for each of the host's orders, which makes it and gives it at once."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec, Protocol

from tickwork.kernel.systems.rules import orders
from tickwork.kernel.systems.rules.results import Outcome

Arguments = ParamSpec("Arguments")


class _Giver(Protocol):
    def give(self, order: orders.RulesOrder) -> Outcome: ...


def _giving(
    kind: Callable[Arguments, orders.RulesOrder],
) -> Callable[Concatenate[_Giver, Arguments], Outcome]:
    def give(self: _Giver, /, *fields: Arguments.args, **named: Arguments.kwargs) -> Outcome:
        return self.give(kind(*fields, **named))

    give.__doc__ = f"Gives a tw.rules.{kind.__name__} with these arguments."
    return give


class Shorthands:
    activate = _giving(orders.Activate)
    cancel = _giving(orders.HostCancel)
    release = _giving(orders.HostRelease)
    report = _giving(orders.Report)
    create = _giving(orders.Create)
    destroy = _giving(orders.Destroy)
    set_link = _giving(orders.SetLink)
    set_global = _giving(orders.SetGlobal)
    apply = _giving(orders.Apply)
    remove = _giving(orders.Remove)
    remove_instance = _giving(orders.RemoveInstance)
    reschedule = _giving(orders.Reschedule)
    deal = _giving(orders.Deal)
    heal = _giving(orders.Heal)
    set = _giving(orders.Set)
    raise_event = _giving(orders.Raise)
    put = _giving(orders.Put)
    advance = _giving(orders.Advance)
    advance_to = _giving(orders.AdvanceTo)
    draw = _giving(orders.Draw)
    reseed = _giving(orders.Reseed)
    move = _giving(orders.Move)
    into_play = _giving(orders.IntoPlay)
    shuffle = _giving(orders.Shuffle)
    turn_to = _giving(orders.TurnTo)
    seat = _giving(orders.Seat)
    begin = _giving(orders.Begin)
