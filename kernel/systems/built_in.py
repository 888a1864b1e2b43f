"""What every game has without asking: components, and the systems that end each tick."""

from collections.abc import Callable

from tickwork.kernel.component import Component
from tickwork.kernel.systems import camera, looks, particles
from tickwork.kernel.systems.scenery import SCENERY
from tickwork.kernel.world import World

Kinds = tuple[type[Component], ...]

# A game may take any of these names for a class of its own, and then goes without the built-in.
OPTIONAL: Kinds = (*SCENERY, *camera.COMPONENTS, *looks.COMPONENTS, *particles.COMPONENTS)
# In order, each with the components that give it work.
_SYSTEMS: list[tuple[Callable[[World], None], Kinds]] = [
    (camera.step, camera.STEPPED),
    (particles.step, particles.STEPPED),
]


def built_in_systems(world: World) -> None:
    """They run after the game's own, so that what is shown has caught up with the tick."""
    for step, kinds in _SYSTEMS:
        if any(world.storage.matching((kind,)) for kind in kinds):
            step(world)
