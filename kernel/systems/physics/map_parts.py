"""The mark on the colliders that a map made."""

from tickwork.kernel.component import Component
from tickwork.kernel.fields import f32


class MapPart(Component):
    """All but `map` and `level` are for sensors, and say what each came from."""

    NEEDS = "physics"

    map: str
    level: str = ""
    layer: str = ""
    # The class of the object or tile, the entity's type, or the name of the IntGrid value.
    kind: str = ""
    # Of an object: its name, its id as text, and its middle in the world.
    name: str = ""
    id: str = ""
    x: f32 = 0.0
    y: f32 = 0.0
