"""The components that the render service draws. Lower layers are drawn first."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, Name, f32, i16


class Pos(Component):
    """The entity's centre. The origin is the top left, and y runs down."""

    x: f32 = 0.0
    y: f32 = 0.0


class Box(Component):
    """A filled rectangle. `angle` is in radians, clockwise."""

    width: f32
    height: f32
    color: Color = "white"
    angle: f32 = 0.0
    layer: i16 = 0


class Circle(Component):
    radius: f32
    color: Color = "white"
    layer: i16 = 0


class Sprite(Component):
    """The picture `images/<image>`, tinted by `color`."""

    image: Name
    scale: f32 = 1.0
    color: Color = "white"
    angle: f32 = 0.0
    layer: i16 = 0
    flip_x: bool = False


BUILT_IN = (Pos, Box, Circle, Sprite)
