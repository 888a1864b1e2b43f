"""The components that relate entities to one another, and name them."""

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.fields import Name, f32, u8
from tickwork.kernel.world import World

DEPTH_MAX = 1024
# The bits of `Child.placed`: that it was, and which of the values that follow its parent it had.
PLACED, HAD_POS, HAD_ANGLE, HAD_SPRITE = 1, 2, 4, 8


class Child(Component):
    """Keeps this entity at an offset from `parent`, and destroys it with that.

    With no parent the offset is from the world's origin, which lets any entity turn its children.
    """

    parent: Entity | None = None
    x: f32 = 0.0
    y: f32 = 0.0
    angle: f32 = 0.0
    scale: f32 = 1.0
    flip_x: bool = False
    # It takes only its parent's `Pos`, and does not turn, grow or flip with it.
    upright: bool = False
    # It is placed once, and then moves by itself, as a `Body` does.
    loose: bool = False
    # Kept by the engine: where it was last put. A difference from these is a write by the game.
    placed: u8 = 0
    world_x: f32 = 0.0
    world_y: f32 = 0.0
    world_angle: f32 = 0.0
    world_scale: f32 = 1.0
    world_flip_x: bool = False
    # Of its collider: the body that it was put on, and x, y and angle as given and then as set.
    mount: Entity | None = None
    mounting: tuple[f32, f32, f32, f32, f32, f32] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class Named(Component):
    """What `tw.find` knows an entity by, and a parent its child."""

    name: Name


def step(world: World) -> None:
    from tickwork.kernel.systems.family import system

    system.step(world)


COMPONENTS = (Child, Named)
STEPPED = (Child,)
