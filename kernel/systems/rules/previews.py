"""What an order would do, found by giving it to a copy."""

from collections import Counter
from dataclasses import replace
from typing import Any

from tickwork.content.rules.catalog import Cell, Happening, Kind
from tickwork.content.rules.operations import FOREVER, Op
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.faults import RuleFault
from tickwork.kernel.systems.rules.giving import carry_out
from tickwork.kernel.systems.rules.holdings import borne
from tickwork.kernel.systems.rules.orders import Use
from tickwork.kernel.systems.rules.planning import Plan
from tickwork.kernel.systems.rules.results import (
    ActivationId,
    Entry,
    Forecast,
    Outcome,
    PoolChange,
    Reason,
)
from tickwork.kernel.systems.rules.telling import Teller, entry_of, numbered, sighted
from tickwork.kernel.systems.rules.trust import numbers_in
from tickwork.kernel.systems.rules.wording import denied, refused
from tickwork.messages.num import Num

# How far a player's numbers are followed, to see whether they fault the rules.
REHEARSED_TICKS = 300
_SIGNS = {"Damage": -1, "Heal": 1, "Changed": 1}


def faulted(fault: RuleFault) -> Outcome:
    return refused(Reason.Fault, fault=str(fault))


def checked(ask: Asking, order: object, plan: Plan) -> Outcome:
    """Most activations need no copy."""
    if plan.op is Op.ACTIVATE:
        outcome = _drafted(ask, plan)
        if not (outcome and _may_be_countered(ask, plan)):
            return outcome
    with ask.running.preview():
        return carry_out(Asking(ask.world), order, plan)


def rehearsed(ask: Asking, order: object, plan: Plan) -> Outcome:
    """A player's order, as far as what they chose could fault it. It raises the fault."""
    if plan.op is Op.ACTIVATE and not (outcome := _drafted(ask, plan)):
        return outcome
    is_followed = isinstance(order, Use) and numbers_in(ask, order)
    with ask.running.preview():
        run = Run(Asking(ask.world), order, plan)
        run.follow(REHEARSED_TICKS if is_followed else 0, 0)
        # Only a variable can keep a number past the activation's end.
        made = (row for row in run.rows if row.kind in (Happening.Applied, Happening.Created))
        if is_followed and any(ask.catalog.definitions[-row.name].variables for row in made):
            run.linger(REHEARSED_TICKS - run.ticks)
    return Outcome()


def _may_be_countered(ask: Asking, plan: Plan) -> bool:
    """Whether any rule that would hear it start could refuse it."""
    if not ask.names.countering:
        return False
    operands: Any = plan.operands
    hearers = ask.tables.listeners[: ask.tables.listeners_end].tolist()
    hearers += [row for actor in (operands[0], *operands[2][:1]) for row in borne(ask, actor)]
    return not ask.names.countering.isdisjoint(ask.tables.instances["definition"][hearers].tolist())


def _drafted(ask: Asking, plan: Plan) -> Outcome:
    operands: Any = plan.operands
    if not ask.drafting(Op.CHECK, *operands):
        assert ask.machine.denial
        return denied(ask.catalog, ask.machine.denial)
    caster, ability, count = operands[0], operands[1], operands[7]
    marks = ask.catalog.definitions[ability].marks
    is_held = ask.names.may_hold and any(
        ask.call(Op.IS_UNDER, mark, held)
        for row in borne(ask, caster)
        for held in ask.definition_at(row).holds
        for mark in marks
    )
    count = count or int(ask.row(caster)["count"]) + 1
    return Outcome(held=is_held, activation=ActivationId(Entity(ask.world, caster), count))


class Run:
    """An order in a preview, and the rows that come of it."""

    def __init__(self, ask: Asking, order: object, plan: Plan) -> None:
        self._ask, self._order, self._plan = ask, order, plan
        self.outcome, self.is_resolved, self.by_chance, self.ticks = Outcome(), False, False, 0
        self.rows: list[Any] = []
        self._numbers: set[int] = set()
        self._activation: tuple[int, int] | None = None
        self._next, self._dice = ask.running.next_event, ask.tables.streams.tobytes()

    def follow(self, ticks: int, then: int) -> None:
        ask, op = self._ask, self._plan.op
        self.outcome = carry_out(ask, self._order, self._plan)
        if self.outcome.activation:
            self._activation = ask.activation(self.outcome.activation)
        elif self.outcome and op in (Op.CANCEL, Op.RELEASE, Op.RELEASE_OF, Op.REPORT):
            ends = numbered(*ask.running.events_since(self._next))
            self._activation = next(((row.origin, row.count) for row in ends), None)
        self._gather(is_direct=True, goes_on=then > 0)
        self.is_resolved |= bool(self.outcome) and not self._instance()
        while self.outcome and not self.is_resolved and self.ticks < ticks:
            if not self._prompt():
                ask.running.advance()
                self.ticks += 1
            self._gather(goes_on=then > 0)
            self.is_resolved |= not self._instance()
        self.linger(then * self.is_resolved)

    def linger(self, ticks: int) -> None:
        for _ in range(ticks):
            self._ask.running.advance()
            self._gather(goes_on=True)

    def _instance(self) -> int:
        return self._ask.call(Op.ACTIVATION, *self._activation) if self._activation else 0

    def _prompt(self) -> bool:
        """Do what it waits for, if that is its turn or, at a full charge, a release."""
        ask, row = self._ask, self._instance()
        own, caster = ask.definition_at(row), int(ask.tables.instances[row]["source"])
        if own.kind is Kind.CHARGE and ask.machine.call_list(Op.TIMING, row)[2] in (0, FOREVER):
            return bool(ask.running.write(Op.RELEASE, *(self._activation or ())))
        if own.kind is not Kind.ABILITY:
            return False
        number, numbers = ask.cells(row)[Cell.HELD_BY], ask.tables.instances["number"]
        holding = next((each for each in borne(ask, caster) if numbers[each] == number), 0)
        until = ask.definition_at(holding).until
        if until == Happening.TurnBegan:
            ask.running.write(Op.TURN, caster)
        elif until > max(Happening):
            ask.running.write(Op.RAISE, 0, caster, until, 0, 0)
        return ask.definition_at(self._instance()).kind is not Kind.ABILITY

    def _gather(self, goes_on: bool, is_direct: bool = False) -> None:
        """What follows its Resolved, such as the next turn, is only for one that `goes_on`."""
        ask, kept = self._ask, len(self.rows)
        if self._next < ask.running.next_event:
            for row in numbered(*ask.running.events_since(self._next)):
                is_its = (row.origin, row.count) == self._activation
                if is_direct or is_its or row.cause in self._numbers:
                    self.rows.append(row)
                    self._numbers.add(row.number)
                if is_its and row.kind == Happening.Resolved:
                    self.is_resolved = True
                    if not goes_on:
                        break
        dice = ask.tables.streams.tobytes()
        self.by_chance |= dice != self._dice and (is_direct or len(self.rows) > kept)
        self._next, self._dice = ask.running.next_event, dice


def forecast(
    base: Asking, order: object, plan: Plan, ticks: int, then: int, has_own_sight: bool
) -> Forecast:
    with base.running.preview():
        ask, fault = Asking(base.world), ""
        seen, run = sighted(ask) if ask.side else {}, Run(ask, order, plan)
        try:
            run.follow(ticks, then)
            seen |= sighted(ask) if ask.side else {}
        except RuleFault as error:
            fault = str(error)
            # One that comes later does not refuse the order.
            run.outcome = run.outcome if run.outcome.activation else faulted(error)
        rows = run.rows
        if ask.side:
            rows = Teller(ask, seen, has_own_sight).told(rows)
        places = {row.number: place for place, row in enumerate(rows, 1)}
        entries = tuple(
            replace(entry_of(ask, row), number=places[row.number], cause=places.get(row.cause, 0))
            for row in rows
        )
    ended = run.is_resolved, run.ticks
    return Forecast(run.outcome, *ended, entries, _changes(entries), run.by_chance, fault)


def _changes(entries: tuple[Entry, ...]) -> tuple[PoolChange, ...]:
    net: Counter[tuple[Entity, str]] = Counter()
    for entry in entries:
        if entry.kind in _SIGNS and entry.subject and not entry.prevented:
            net[entry.subject, entry.name] += _SIGNS[entry.kind] * entry.amount.raw
    return tuple(PoolChange(*key, Num.from_raw(raw)) for key, raw in net.items() if raw)
