"""Where things are in 3D. Units are metres and radians, y is up, and the axes are right-handed."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import f32, i16


class Transform(Component):
    """With no turn it faces +z, as a glTF model does.

    It is rolled about z, then pitched up, then turned about y. So it faces
    (sin(yaw) cos(pitch), sin(pitch), cos(yaw) cos(pitch)), and a greater yaw is further left.
    """

    x: f32 = 0.0
    y: f32 = 0.0
    z: f32 = 0.0
    yaw: f32 = 0.0
    pitch: f32 = 0.0
    roll: f32 = 0.0
    scale: f32 = 1.0


class Camera3D(Component):
    """The picture is seen from this entity's `Transform`, the way that it faces."""

    # From the picture's top to its bottom.
    fov: f32 = 1.0
    near: f32 = 0.1
    # Whose it is, or -1 for anyone's. A viewer takes the lowest id of their own, or else of those.
    player: i16 = -1


COMPONENTS = (Transform, Camera3D)
