"""The ground's shape, and what covers it."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Color, Name, f32, u32


class Terrain(Component):
    """A square of ground, `size` metres a side, around the origin."""

    seed: u32 = 0
    size: f32 = 1024.0
    height: f32 = 100.0
    # `heights/<heightmap>`, in place of the seed's hills.
    heightmap: Name = ""


class Grass(Component):
    """Blades, wherever the terrain's cover lets them grow."""

    height: f32 = 0.4
    color: Color = "#5c8a32"


COMPONENTS = (Terrain, Grass)
