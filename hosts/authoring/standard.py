"""What is plugged into every world that a user makes, with a game or as `tw.World()`."""

from tickwork.hosts.guard.picks import Picks
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.systems.built_in import plug_in
from tickwork.kernel.world import World as World


def standard(blueprint: Blueprint) -> Blueprint:
    plug_in(blueprint)
    blueprint.column_watch = Picks
    return blueprint


World._default_blueprint = lambda: standard(Blueprint())
