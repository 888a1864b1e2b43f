"""All the 3D components, and their systems, which a world loads when it first needs them."""

from collections.abc import Callable
from importlib import import_module

from tickwork.kernel.systems.spatial import bodies, land, light, models, transforms, water
from tickwork.kernel.world import World


def _step_of(module: str) -> Callable[[World], None]:
    def step(world: World) -> None:
        import_module(f"{__package__}.{module}").step(world)

    step.__name__ = module  # as a trace shows it
    return step


COMPONENTS = (
    *transforms.COMPONENTS,
    *bodies.COMPONENTS,
    *models.COMPONENTS,
    *light.COMPONENTS,
    *land.COMPONENTS,
    *water.COMPONENTS,
)
# What the picture follows from, and so what a server shares without being asked.
SHOWN = frozenset(COMPONENTS) - {bodies.Walker, bodies.OnGround, bodies.Cylinder}
SYSTEMS = (
    (_step_of("walking"), (bodies.Walker, bodies.OnGround, bodies.Cylinder)),
    (_step_of("carrying"), (bodies.Mount, bodies.Orbit)),
    (_step_of("posing"), (models.Pose,)),
    (_step_of("daytime"), (light.Sky,)),
)


def place_carried(world: World) -> None:
    """Bring mounts and orbits to what carries them, outside a tick."""
    if any(world.storage.matching((kind,)) for kind in (bodies.Mount, bodies.Orbit)):
        import_module(f"{__package__}.carrying").place(world, set())
