"""The routines that a game with rules is given."""

from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.world import World


def begin_rules(world: World) -> None:
    """Before the game's own start functions. With scenes, the one that wants rules begins them."""
    if not world.blueprint.conductor:
        running_of(world).begin()


def rules(world: World) -> None:
    running = running_of(world)
    if not running.anchor:
        running.forget_ended()
    elif running.host.level() >= world.scope.running:
        running.host.before_tick()
        running.advance()
