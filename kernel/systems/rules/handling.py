"""The orders to the rules, as they arrive in messages."""

from collections.abc import Callable

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import Refusal
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.giving import carry_out
from tickwork.kernel.systems.rules.handle import Rules
from tickwork.kernel.systems.rules.orders import ORDERS, PREFIX, RulesOrder
from tickwork.kernel.systems.rules.planning import planned
from tickwork.kernel.systems.rules.results import Outcome
from tickwork.kernel.systems.rules.wording import Declined
from tickwork.kernel.systems.typed.refusing import refusing
from tickwork.kernel.world import World
from tickwork.messages.notices import Notices

_NOTICES = Notices()


def _as_host(world: World, order: RulesOrder) -> Outcome:
    """A mistake in a message refuses it, where the same in a system would be an error."""
    ask = Asking(world)
    try:
        with refusing():
            plan = planned(ask, order)
    except Declined as declined:
        return declined.outcome
    return carry_out(ask, order, plan)


def _handler(kind: type[RulesOrder]) -> Callable[..., Entity | None]:
    def handle(world: World, order: RulesOrder, player: int) -> Entity | None:
        outcome = _as_host(world, order) if kind.HOST_ONLY else Rules(world).give(order, player)
        # The sender is told only the words: a fault's place and chain may name what is hidden.
        if outcome.fault:
            _NOTICES.say(f"A player's order was refused, as it faults the rules: {outcome.fault}")
        if not outcome:
            raise Refusal(outcome.words)
        return outcome.actor

    handle.__annotations__["order"], handle.__name__ = kind, kind.NAME.removeprefix(PREFIX)
    return handle


HANDLERS = tuple(map(_handler, ORDERS.values()))
