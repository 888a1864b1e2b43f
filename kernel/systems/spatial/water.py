"""Lakes and seas."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, f32


class Water(Component):
    """Level at this entity's `Transform`, and seen wherever the ground is lower.

    It fills an ellipse of these radii, turned by the transform's yaw. With none it has no end.
    """

    radius_x: f32 = 0.0
    radius_z: f32 = 0.0
    color: Color = "#14424a"
    # The metres that one can see through it.
    clarity: f32 = 4.0
    ripples: f32 = 1.0


COMPONENTS = (Water,)
