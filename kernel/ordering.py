"""Taking a tick's orders: each goes to the plug-in for its kind, and gets an outcome."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tickwork.kernel.errors import WorldError
from tickwork.kernel.identity import SLOT_MASK
from tickwork.kernel.names import Tentative
from tickwork.messages.orders import Borrow, Order, Outcome

if TYPE_CHECKING:
    from tickwork.kernel.world import World


class Intake(NamedTuple):
    """What the orders of one tick share."""

    # Those among them whose results have landed already.
    taken: Sequence[Order]
    # The ids that were lent and are not yet spawned, and who has each.
    lent: dict[int, str]


Applier = Callable[["World", Any, Intake], Outcome]


def apply_orders(world: "World", given: Sequence[Order], taken: Sequence[Order]) -> list[Outcome]:
    appliers, intake = world.blueprint.appliers, Intake(taken, {})
    outcomes = [appliers.get(type(order), _lend)(world, order, intake) for order in given]
    if intake.lent:
        world.storage.registry.release(np.array(list(intake.lent)) & SLOT_MASK)
    return outcomes


def refusable(apply: Callable[["World", Any, Intake], int | None]) -> Applier:
    """`apply` returns the id that it spawned, if any, or raises before it has changed anything."""

    def applier(world: "World", order: Order, intake: Intake) -> Outcome:
        # A service is told the outcomes of its own orders, and the host gives a `Borrow`.
        by = "" if type(order) is Borrow else order.by
        try:
            with Tentative(world.names):
                return Outcome(by, entity=apply(world, order, intake) or 0)
        except WorldError as refusal:
            return Outcome(by, refused=str(refusal))

    return applier


@refusable
def _lend(world: "World", order: Order, intake: Intake) -> None:
    """A `Borrow` is the one order that the kernel takes itself. Any other here has no plug-in."""
    if type(order) is not Borrow or min(order.ids, order.draws) < 0:
        raise WorldError(f"{repr(order)[:80]} is not an order that a world takes")
    if order.ids:
        ids = world.storage.registry.take(order.ids).tolist()
        intake.lent.update(dict.fromkeys(ids, order.by))
    world.streams.advance(service_stream(order.by), order.draws)


def service_stream(service: str) -> str:
    return f"service/{service}"
