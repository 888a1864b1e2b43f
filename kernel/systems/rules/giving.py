"""Carrying out the host's orders, in the world or in a preview."""

from typing import Any

from tickwork.content.rules.operations import Op
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.components import Actor
from tickwork.kernel.systems.rules.orders import SetGlobal
from tickwork.kernel.systems.rules.planning import Plan, planned
from tickwork.kernel.systems.rules.results import ActivationId, Outcome
from tickwork.kernel.systems.rules.rows import PREVENTED
from tickwork.kernel.systems.rules.wording import denied
from tickwork.messages.num import Num

DONE = Outcome()
_WITH_AMOUNT = (Op.DEAL, Op.HEAL, Op.SET_POOL, Op.REMOVE)


def carry_out(ask: Asking, order: object, plan: Plan) -> Outcome:
    running = ask.running
    if not running.previews:
        ask.world.check_writable("give an order to the rules")
    if not ask.tables.world:
        running.begin()
        if isinstance(order, SetGlobal):  # there was no world's actor to name
            plan = planned(ask, order)
    op, operands = plan
    if op is Op.ADVANCE or op is Op.BEGIN:
        for _ in range(_word(operands[0]) if operands else 0):
            running.advance()
        return DONE
    if op is Op.DRAW:
        rows = ask.catalog.definitions[_word(operands[1])].rows
        return Outcome(rows=tuple(rows[place].name for place in running.write_list(op, *operands)))
    if op is Op.CREATE and operands[-1] and not running.previews:
        _adopt(ask, _word(operands[-1]), _word(operands[1]))
    first = running.next_event
    result = running.write(op, *operands)
    if not result and running.denial and _was_refused(ask, first):
        return denied(ask.catalog, running.denial)
    return _done(ask, plan, result, first)


def _word(operand: Any) -> int:
    assert type(operand) is int
    return operand


def _adopt(ask: Asking, entity: int, archetype: int) -> None:
    ask.world.entity(entity).add(Actor(ask.catalog.definitions[archetype].name))


def _was_refused(ask: Asking, first: int) -> bool:
    """Rather than some step of a rule that the order set off."""
    row = first - ask.tables.events_before
    return row >= ask.tables.events_end or bool(ask.tables.events[row]["flags"] & PREVENTED)


def _done(ask: Asking, plan: Plan, result: int, first: int) -> Outcome:
    op, operands = plan
    if op is Op.ACTIVATE:
        kind = ask.catalog.events[ask.tables.events[first - ask.tables.events_before]["kind"]]
        activation = ActivationId(Entity(ask.world, _word(operands[0])), result)
        return Outcome(held=kind == "Held", activation=activation)
    if op is Op.CREATE:
        return Outcome(actor=ask.entity(result))
    if op is Op.APPLY:
        return Outcome(instance=result)
    return Outcome(amount=Num.from_raw(result)) if op in _WITH_AMOUNT else DONE
