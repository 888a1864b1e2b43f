"""The components that change how things are drawn."""

from enum import StrEnum
from typing import TYPE_CHECKING

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Name, f32, i16
from tickwork.messages import drawing


class Blend(StrEnum):
    """A field of this type also takes a member's name, such as "add"."""

    alpha = "alpha"
    add = "add"
    multiply = "multiply"
    screen = "screen"


if TYPE_CHECKING:
    BlendLike = Blend | drawing.Blend
else:
    BlendLike = Blend

Params = tuple[f32, f32, f32, f32]


class Style(Component):
    """How this entity's `Box`, `Circle` and `Sprite` are drawn."""

    blend: BlendLike = Blend.alpha
    flip_y: bool = False
    hidden: bool = False
    stretch_x: f32 = 1.0
    stretch_y: f32 = 1.0
    # The point that lies at `Pos`, and about which it turns and stretches, as a share of its size.
    pivot_x: f32 = 0.5
    pivot_y: f32 = 0.5
    # Added to the bottom edge that a y-sorted layer goes by.
    depth: f32 = 0.0
    # `shaders/<shader>.wgsl`, and the numbers that it is given.
    shader: Name = ""
    params: Params = (0.0, 0.0, 0.0, 0.0)


class PostShader(Component):
    """Passes the picture through `shaders/<shader>.wgsl`. Of several, a lower `order` is first."""

    shader: Name
    params: Params = (0.0, 0.0, 0.0, 0.0)
    order: i16 = 0
    # Whether it also covers what the draw functions drew.
    over_shapes: bool = False


COMPONENTS = (Style, PostShader)
