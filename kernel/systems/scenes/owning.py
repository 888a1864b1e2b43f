"""Which scene an entity or a timer goes with."""

from contextlib import AbstractContextManager

from tickwork.kernel.entity import Entities, Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.family.api import descendants, parent
from tickwork.kernel.systems.levels import belonging
from tickwork.kernel.systems.scenes.code import SceneLike
from tickwork.kernel.systems.scenes.conductor import conductor_of
from tickwork.kernel.systems.scenes.stack import TAGS, stack_of
from tickwork.kernel.world import World


def keep(entities: Entity | Entities) -> None:
    """Make them the game's, so that they outlast every scene."""
    give(entities, None)


def give(entities: Entity | Entities, scene: SceneLike | None) -> None:
    """Hand them and their children to a scene on the stack, or with None to the game."""
    if not isinstance(entities, Entity | Entities):
        raise WorldError(f"{entities!r} is not an entity")
    world = entities.world
    level = level_of(world, scene)
    with seeing_all(world):
        relatives = descendants(entities)
    _check_parents([entities] if isinstance(entities, Entity) else [*entities], relatives, level)
    if not level:
        belonging.keep(entities)
    for given in (entities, relatives):
        world.remove(given, *TAGS)
        if level:
            world.add(given, TAGS[level - 1]())


def _check_parents(given: list[Entity], relatives: Entities, level: int) -> None:
    """A child goes with its parent, so it cannot be promised a longer life."""
    moving = {*relatives.ids.tolist(), *(each.id for each in given)}
    for each in given:
        above = parent(each)
        if above and above.alive and above.id not in moving and _coming_level(above) > level:
            raise WorldError(
                f"{each!r} is a child of {above!r}, and would go when that one's scene ends. "
                "Hand over the parent, or call tw.family.detach first."
            )


def _coming_level(entity: Entity) -> int:
    """Its owner's, once what was given on this tick has been."""
    storage = entity.world.storage
    if TAGS[0] in (refit := storage.refit_of(entity.id)):
        return next((n for n, tag in enumerate(TAGS, 1) if refit.get(tag) is not None), 0)
    return storage.locate(entity.id)[0].level


def owner(entity: Entity) -> str | None:
    """The name of its scene, or None if it is the game's."""
    world = entity.world
    entity.has(TAGS[0])  # which refuses a stale one, and between ticks applies what was asked
    return stack_of(world).entries[world.storage.locate(entity.id)[0].level].name or None


def acting_as(world: World, scene: SceneLike | None) -> AbstractContextManager[None]:
    """Within this `with`, new entities and timers are that scene's, or with None the game's."""
    return world.scope.within(level_of(world, scene), world.scope.floor)


def seeing_all(world: World) -> AbstractContextManager[None]:
    """Within this `with`, queries also find the entities that are frozen or hidden."""
    return world.scope.within(world.scope.owner, 0)


def level_of(world: World, scene: SceneLike | None) -> int:
    conductor = conductor_of(world)
    name = "" if scene is None else conductor.find(scene).name
    if name not in world.scope.levels:
        raise WorldError(f"the scene {name!r} is not on the stack, so it can own nothing")
    return world.scope.levels[name]
