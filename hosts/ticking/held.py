"""What the devices hold now, and through which source, whatever the world has been told."""

from collections.abc import Sequence

from msgspec.structs import replace

from tickwork.hosts.ticking.coalescing import Move, mover, touching
from tickwork.kernel.world import World
from tickwork.messages.controls import TOUCHES_MAX
from tickwork.messages.orders import MovePointer, MoveTouch, Order, ReleaseControls, SetControl


class Held:
    def __init__(self) -> None:
        self._controls: dict[tuple[int, str], SetControl] = {}
        self._touches: dict[tuple[int, int | None], MoveTouch] = {}
        self._pointers: dict[int, MovePointer] = {}

    def note(self, order: Order, world: World) -> None:
        if not 0 <= getattr(order, "player", -1) < len(world.input):
            return
        match order:
            case ReleaseControls(player):
                self._controls = {k: o for k, o in self._controls.items() if o.player != player}
                self._touches = {k: o for k, o in self._touches.items() if o.player != player}
            case SetControl(player, name, value):
                self._controls.pop((player, name), None)
                if value and name in world.blueprint.controls:
                    self._controls[player, name] = order
            case MovePointer(player):
                self._pointers[player] = order
            case MoveTouch():
                self._touches.pop(mover(order), None)
                if not order.ended and len(self._touches) < TOUCHES_MAX * len(world.input):
                    self._touches[mover(order)] = order

    def let_go(self, source: str) -> list[Order]:
        """Forget what `source` held, and return the orders that release it."""
        controls = [key for key, order in self._controls.items() if order.by == source]
        touches = [key for key, order in self._touches.items() if order.by == source]
        return [
            *(replace(self._controls.pop(key), value=0.0) for key in controls),
            *(replace(self._touches.pop(key), ended=True) for key in touches),
        ]

    def catch_up(self, world: World, waiting: Sequence[Order]) -> list[Order]:
        """The orders that bring the world, once it has had those `waiting`, to where these are."""
        return [*self._control_orders(world, waiting), *self._moves(world, waiting)]

    def _control_orders(self, world: World, waiting: Sequence[Order]) -> list[Order]:
        told: dict[tuple[int, str], float | None] = {
            (player, name): value
            for player, controls in enumerate(world.input)
            for name, value in controls.levels.items()
        }
        told |= {(o.player, o.name): None for o in waiting if isinstance(o, SetControl)}
        wanted = dict.fromkeys(told, 0.0) | {key: o.value for key, o in self._controls.items()}
        return [
            SetControl(*key, value) for key, value in wanted.items() if told.get(key, 0) != value
        ]

    def _moves(self, world: World, waiting: Sequence[Order]) -> list[Order]:
        down = touching(world) | {mover(o): o for o in waiting if isinstance(o, MoveTouch)}
        lifted = [replace(o, ended=True) for who, o in down.items() if who not in self._touches]
        moves: list[Move] = [*map(replace, self._touches.values())]
        moves += [replace(order, exact=False) for order in self._pointers.values()]
        # A reload may have taken the pointer, or a player, away.
        pointed = {number for number, player in enumerate(world.input) if player.extras.pointer}
        return [*lifted, *(move for move in moves if move.player in pointed)]
