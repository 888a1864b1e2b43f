"""Thinning the devices' orders for one tick, since mice and fingers report far more often."""

from collections.abc import Sequence

from msgspec.structs import replace

from tickwork.kernel.systems.controls import is_typing
from tickwork.kernel.world import World
from tickwork.messages.orders import (
    MoveMouse,
    MovePointer,
    MoveTouch,
    Order,
    ReleaseControls,
    TypeText,
)

Move = MovePointer | MoveTouch
# A player, and a finger or None for the mouse.
_Mover = tuple[int, int | None]


def mover(move: Move) -> _Mover:
    return move.player, move.id if isinstance(move, MoveTouch) else None


def touching(world: World) -> dict[_Mover, MoveTouch]:
    """The fingers that are down in the world, each with the order that would lift it."""
    return {
        (player, t.id): MoveTouch(player, t.id, t.x, t.y, (t.screen_x, t.screen_y), t.pane, True)
        for player, controls in enumerate(world.input)
        for t in controls.extras.touches
        if not t.ended
    }


class Coalescer:
    """A tick shows the last place of each mover or, if it has one, the place of its click."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._orders: list[Order | None] = []
        self._index: dict[_Mover, int] = {}
        self._clicks: dict[_Mover, Move] = {}
        self._lifted: set[_Mover] = set()
        self._entered = False
        # By player, where the sum of the mouse's movements is among the orders.
        self._summed: dict[int, tuple[int, MoveMouse]] = {}
        # Moves that came after a click, and so belong to the next tick.
        self.carried: dict[_Mover, Move] = {}

    def orders(self) -> list[Order]:
        return [order for order in self._orders if order is not None]

    def has_room(self, orders: Sequence[Order]) -> bool:
        """Not for a second click elsewhere, or for text after Enter: those wait a tick."""
        for order in orders:
            if isinstance(order, TypeText) and self._entered:
                return False
            if isinstance(order, Move) and (click := self._clicks.get(mover(order))):
                elsewhere = (order.x, order.y) != (click.x, click.y)
                if mover(order) in self._lifted or (elsewhere and self._is_click(order)):
                    return False
        return True

    def keep(self, orders: Sequence[Order]) -> None:
        self._orders += orders

    def add(self, orders: Sequence[Order]) -> None:
        for order in orders:
            if isinstance(order, Move):
                self._move(order)
            elif isinstance(order, MoveMouse):
                self._sum(order)
            elif not isinstance(order, TypeText):
                self._orders.append(order)
                if isinstance(order, ReleaseControls):
                    self._lift_all(order.player)
            # The input service hears a moment late that the game has stopped taking text.
            elif is_typing(self._world, order.player):
                self._orders.append(order)
                self._entered = order.key in ("enter", "escape", "tab")

    def _move(self, move: Move) -> None:
        who, ends = mover(move), isinstance(move, MoveTouch) and move.ended
        if who not in self._clicks:
            if who in self._index:
                self._orders[self._index[who]] = None
            self._index[who] = len(self._orders)
            self._orders.append(move)
            if self._is_click(move) or (who[1] is not None and who not in touching(self._world)):
                self._clicks[who] = move
        elif self._is_click(move):
            self.carried.pop(who, None)
            self._orders += [move] * ends
        else:
            self.carried[who] = move
        if ends:
            self._lifted.add(who)

    def _sum(self, move: MoveMouse) -> None:
        if move.player in self._summed:
            index, before = self._summed[move.player]
            self._orders[index], move = (
                None,
                replace(move, x=before.x + move.x, y=before.y + move.y),
            )
        self._summed[move.player] = len(self._orders), move
        self._orders.append(move)

    def _lift_all(self, player: int) -> None:
        for who in self._clicks:
            if who[0] == player and who[1] is not None:
                self._lifted.add(who)
                self.carried.pop(who, None)

    @staticmethod
    def _is_click(move: Move) -> bool:
        return move.ended if isinstance(move, MoveTouch) else move.exact
