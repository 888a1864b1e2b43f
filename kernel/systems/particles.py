"""The component that gives off particles, and the system that ages it."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import f32
from tickwork.kernel.world import World


class Emitter(Component):
    rate: f32 = 0.0


def step(world: World) -> None:
    pass


COMPONENTS = STEPPED = (Emitter,)
