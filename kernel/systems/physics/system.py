"""The system that a game's physics adds, and the way to its engine. Neither loads numba itself."""

from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from tickwork.content.physics import PhysicsSettings
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.family.components import Child
from tickwork.kernel.systems.grids import system as grids
from tickwork.kernel.systems.physics.character import Character
from tickwork.kernel.systems.physics.components import Collider
from tickwork.kernel.table import Table
from tickwork.kernel.world import World

if TYPE_CHECKING:
    from tickwork.kernel.systems.physics.layout import Space


@cache
def load() -> ModuleType:
    """Compile the engine, or fetch it from the cache."""
    from tickwork.kernel.systems.physics import loading

    loading.load()
    from tickwork.kernel.systems.physics import stepping

    return stepping


def settings_of(world: World) -> PhysicsSettings:
    settings: PhysicsSettings | None = getattr(world.blueprint, "physics_settings", None)
    if settings is None:
        raise WorldError(
            "this game has no physics. Call game.physics(), or add [physics] to game.toml."
        )
    return settings


def space_of(world: World) -> "Space":
    """The cache, as the world's columns now have it."""
    settings = settings_of(world)
    grids.before_query(world)
    space: Space = load().engine_of(world, settings).space
    return space


def is_away(table: Table) -> bool:
    """Whether its entities are out of the world for now, as an actor in a pile is."""
    has = table.components
    return Pos not in has and any(hasattr(each, "MAY_STAND_NOWHERE") for each in has)


def physics(world: World) -> None:
    grids.before_step(world)
    if world.storage.matching((Child, Collider)):
        from tickwork.kernel.systems.family.system import place_children

        place_children(world)
    if tables := [each for each in world.storage.matching((Character,)) if not is_away(each)]:
        from tickwork.kernel.systems.physics import moving

        has_reports = moving.step(world, tables)
    else:
        has_reports = load().step(world, settings_of(world))
    if has_reports:
        from tickwork.kernel.systems.physics.reports import emit_events

        emit_events(world)
