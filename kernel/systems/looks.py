"""The components that change how things are drawn."""

from enum import Enum

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Name, f32

Blend = Enum("Blend", "alpha add multiply screen")


class Style(Component):
    blend: Blend = Blend.alpha


class PostShader(Component):
    shader: Name
    params: tuple[f32, f32, f32, f32] = (0.0, 0.0, 0.0, 0.0)


COMPONENTS = (Style, PostShader)
