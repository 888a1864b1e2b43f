"""`tw.Menu`: what a draw function fills with widgets."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tickwork.content.menus import Builder, Pass
from tickwork.kernel.declared import Order
from tickwork.kernel.errors import WorldError
from tickwork.messages import menus
from tickwork.messages.menus import Edits, RunAction
from tickwork.messages.orders import Call

if TYPE_CHECKING:
    from tickwork.kernel.world import World

Deed = Order | RunAction


def call_for(world: "World", order: Order, player: int = 0) -> Call:
    if not isinstance(order, Order):
        hint = f" Write {order.__name__}(...)." if isinstance(order, type) else ""
        raise WorldError(f"{order!r:.80} is not a tw.Order.{hint}")
    if order.NAME not in world.blueprint.handlers:
        raise WorldError(
            f"nothing handles the order {order.NAME}. Write a function that takes one, under "
            "@game.order."
        )
    call = world.call_of(order)
    call.player = player
    return call


class Menu(Builder[Order]):
    """Widgets appear in the order asked for. Each is known from pass to pass by its label.

    One with a value returns the viewer's, and sends `order(value)` when the viewer changes it.
    `order` is an order's class, or any function from the new value to an order.
    """


class Declaring(Pass[Order]):
    AN_ORDER = "a tw.Order"

    def __init__(self, world: "World", edits: Edits | None, declared: list[menus.Menu]) -> None:
        super().__init__(world.blueprint.players, world.blueprint.controls, edits, declared)
        self._world = world

    def call_for(self, order: Order) -> Call:
        return call_for(self._world, order)

    def menu(
        self,
        title: object,
        name: str,
        cancel: Deed | Sequence[Deed] | None,
        keep: str | Sequence[str] | None,
        **fields: Any,
    ) -> Menu:
        if not isinstance(fields["theme"], menus.Theme):
            raise WorldError(f"theme= takes a tw.Theme, not {fields['theme']!r:.80}")
        frozen = self._world.scope.is_frozen
        return Menu(self.open(title, name, cancel, keep, frozen=frozen, **fields), self)
