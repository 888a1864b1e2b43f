"""The component of the character mover."""

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.fields import f32


class Character(Component):
    """Moves the entity's `Pos`, sliding its `Collider` along what that meets. It has no `Body`."""

    NEEDS = "physics"

    # Units a second, over its floor. The step takes away what was stopped.
    vx: f32 = 0.0
    vy: f32 = 0.0
    gravity_scale: f32 = 1.0
    # The steepest floor. A little over an eighth of a turn, so that diagonal tiles are floors.
    slope_max: f32 = 0.8
    # In metres: the highest ledge that it walks up, and the deepest drop that it keeps to.
    step_meters: f32 = 0.25
    snap_meters: f32 = 0.25
    # It pushes dynamic bodies with the weight of this much mass.
    strength: f32 = 2.0
    # Set it to fall through a one-way floor. The step clears it.
    drop: bool = False
    # The step keeps the rest.
    on_floor: bool = False
    on_wall: bool = False
    on_ceiling: bool = False
    crushed: bool = False
    floor_normal_x: f32 = 0.0
    floor_normal_y: f32 = 0.0
    wall_normal_x: f32 = 0.0
    wall_normal_y: f32 = 0.0
    floor: Entity | None = None
    # Where it stands, as x and y on the floor's body and then in the world. It is carried by as
    # much as they have come to differ.
    foothold: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)
