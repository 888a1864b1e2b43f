"""The orders that are not worth a tick, and showing draw functions the pointer without one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from tickwork.hosts.ticking.coalescing import Move, mover, touching
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.players import controls_of
from tickwork.kernel.world import World
from tickwork.messages.orders import MovePointer, MoveTouch, Order, ReleaseControls, SetControl


def only_motion(world: World, orders: Sequence[Order]) -> list[Move] | None:
    """The last place of each mover, or None if one of the orders needs a tick."""
    if not all(_can_wait(world, order) for order in orders):
        return None
    return list({mover(order): order for order in orders if isinstance(order, Move)}.values())


def _can_wait(world: World, order: Order) -> bool:
    if not 0 <= getattr(order, "player", -1) < len(world.input):
        return False
    match order:
        case MovePointer():
            return not order.exact
        case MoveTouch():
            return not order.ended and mover(order) in touching(world)
        case SetControl(player, name, value):
            return world.input[player].levels.get(name, 0) == value
        case ReleaseControls(player):  # as when the window loses the focus
            fingers = [who for who in touching(world) if who[0] == player]
            return not (world.input[player].levels or fingers)
    return False


@contextmanager
def hovering(world: World, motion: Sequence[Move] | None) -> Iterator[None]:
    """The input as it is during a wait: moved on by `motion`, and with no press still new."""
    if motion is None:
        yield
        return
    before = [(player, player.states, player.extras) for player in world.input]
    try:
        controls_of(world).begin_tick(world.tick + 1)
        for move in motion:
            with suppress(WorldError):  # its tick will refuse it
                controls_of(world).apply(move, world.tick + 1)
        yield
    finally:
        for player, states, extras in before:
            player.states, player.extras = states, extras
