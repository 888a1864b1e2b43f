"""The routines that a game with rules is given."""

from tickwork.kernel.systems.rules.running import Running, running_of
from tickwork.kernel.world import World


def begin_rules(world: World) -> None:
    """Before the game's own start functions. With scenes, the one that wants rules begins them."""
    if not world.blueprint.conductor:
        running_of(world).begin()


def take_places(world: World) -> None:
    """So that the gameplay phase's orders and checks go by where motion has left the bodies."""
    running = running_of(world)
    if _is_running(running):
        running.host.take_places()


def rules(world: World) -> None:
    running = running_of(world)
    if not running.anchor:
        running.forget_ended()
    elif _is_running(running):
        running.host.take_places()
        running.advance()


def _is_running(running: Running) -> bool:
    """A scene that is pushed on theirs freezes them."""
    frozen_below = running.world.scope.running
    return running.anchor != 0 and (not frozen_below or running.host.level() >= frozen_below)
