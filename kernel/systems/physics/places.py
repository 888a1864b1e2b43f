"""A point of the world, as a game gives one."""

from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics.components import Point
from tickwork.kernel.systems.physics.polygons import as_point

Place = Point | Pos


def as_place(place: Place) -> Point:
    return as_point((place.x, place.y) if isinstance(place, Pos) else place)
