"""The components that move cameras and share out the picture, and the system that steps them."""

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.fields import f32
from tickwork.kernel.world import World


class Follow(Component):
    target: Entity


class Shake(Component):
    strength: f32


class Pane(Component):
    left: f32 = 0.0


def teleport(entity: Entity, x: float, y: float) -> None:
    pass


def step(world: World) -> None:
    pass


COMPONENTS = (Follow, Shake, Pane)
STEPPED = (Follow, Shake)
