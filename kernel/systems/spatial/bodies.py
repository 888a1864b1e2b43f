"""The components that put a `Transform` on the ground, keep things apart and carry them."""

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.fields import f32


class OnGround(Component):
    """Keeps this entity's `Transform` at `offset` above the ground."""

    offset: f32 = 0.0


class Walker(Component):
    """Moves this entity's `Transform` over the ground, in metres a second."""

    vx: f32 = 0.0
    vz: f32 = 0.0
    # Set it to jump.
    vy: f32 = 0.0
    gravity: f32 = 20.0
    # From its feet up to its `Transform`.
    offset: f32 = 0.0
    # The steepest slope that it climbs, in radians, and the highest cylinder that it steps on to.
    steepest: f32 = 0.8
    step: f32 = 0.3
    # The deepest water that it enters. With less than 0, any.
    deepest: f32 = -1.0
    # In radians a second, toward the way that it walks.
    turn_speed: f32 = 0.0
    # Kept by the engine: whether it stands, and the height at which it last did.
    on_ground: bool = False
    footing: f32 = 0.0


class Cylinder(Component):
    """An upright collider, as large as its `Transform` is scaled. A fixed one is never pushed.

    It stands on the transform, or the `offset` of a `Walker` or an `OnGround` below that.
    """

    radius: f32 = 0.4
    height: f32 = 1.8
    fixed: bool = False


class Mount(Component):
    """Keeps this entity's `Transform` at an offset from `parent`'s, and destroys it with that."""

    parent: Entity | None = None
    x: f32 = 0.0
    y: f32 = 0.0
    z: f32 = 0.0
    yaw: f32 = 0.0
    pitch: f32 = 0.0
    roll: f32 = 0.0
    scale: f32 = 1.0
    # It takes no pitch or roll from its parent.
    upright: bool = False


class Orbit(Component):
    """Keeps this entity `distance` behind `target`, whichever way its own `Transform` faces."""

    target: Entity | None = None
    distance: f32 = 5.0
    # What it looks at is this far above the target, and to the picture's right.
    height: f32 = 1.6
    side: f32 = 0.0
    # It comes nearer to stay this far above the ground, and from trunks and fixed cylinders.
    clearance: f32 = 0.3
    # Kept by the engine: by how much it is nearer.
    drawn_in: f32 = 0.0


COMPONENTS = (OnGround, Walker, Cylinder, Mount, Orbit)
