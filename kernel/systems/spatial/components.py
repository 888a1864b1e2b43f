"""All the 3D components, and their systems, which a world loads when it first needs them."""

from collections.abc import Callable
from importlib import import_module

from tickwork.kernel.systems.spatial import bodies, land, light, models, transforms, water
from tickwork.kernel.world import World


def _step_of(module: str) -> Callable[[World], None]:
    return lambda world: import_module(f"{__package__}.{module}").step(world)


COMPONENTS = (
    *transforms.COMPONENTS,
    *bodies.COMPONENTS,
    *models.COMPONENTS,
    *light.COMPONENTS,
    *land.COMPONENTS,
    *water.COMPONENTS,
)
walk = _step_of("walking")
SYSTEMS = (
    (walk, (bodies.Walker, bodies.OnGround, bodies.Cylinder)),
    (_step_of("carrying"), (bodies.Mount, bodies.Orbit)),
    (_step_of("posing"), (models.Pose,)),
    (_step_of("daytime"), (light.Sky,)),
)
