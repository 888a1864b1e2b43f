"""The components that say what is looked at, and which maps lie there."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import Name, f32, i16


class Camera(Component):
    """Centres the picture on this entity's `Pos`. Of those with no `Pane`, the lowest id counts.

    The picture stays within the bounds, on each axis where they enclose anything.
    """

    zoom: f32 = 1.0
    left: f32 = 0.0
    top: f32 = 0.0
    right: f32 = 0.0
    bottom: f32 = 0.0


class TileMap(Component):
    """The map `maps/<map>`, with its origin at `Pos`. `level` picks one of an LDtk project.

    Its nth layer is drawn on `layer + n * layer_step`, under the entities of that layer.
    """

    map: Name
    level: Name = ""
    layer: i16 = 0
    layer_step: i16 = 0


SCENERY = (Camera, TileMap)
