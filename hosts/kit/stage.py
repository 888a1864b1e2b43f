"""Where actors are in a viewer's picture: to draw over them, and to point at them."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.kit.brush import Perch
from tickwork.hosts.kit.readings import Readings
from tickwork.hosts.menus.layout import Box, Point
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems import components
from tickwork.kernel.systems.camera import Pane
from tickwork.kernel.systems.components import Circle, Pos, Sprite
from tickwork.kernel.systems.scenery import Camera
from tickwork.messages.drawing import AnyShape, Look

# In the picture's units: for an actor whose size is not known, and the least to click on.
_USUAL_HALF = 16.0
# No actor is looked for further from the pointer than this many times that.
_PICK_REACH = 8
_REACH_MAX = 1e8


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high) if low < high else value


class Stage:
    def __init__(
        self, screen: Screen, read: Readings, boxes: dict[int, Box], zoom: float | None
    ) -> None:
        """`boxes` has, by id, the actors that the game shows in the picture itself."""
        self._screen, self.read, self.boxes, self._zoom = screen, read, boxes, zoom
        # The widgets of a frozen scene are seen, and take nothing.
        self.is_frozen = read.world.scope.is_frozen
        # Among which the last `Look` is the viewer's camera.
        self.shapes: Sequence[AnyShape] = screen.shapes

    @cached_property
    def zoom(self) -> float:
        zoom = self._zoom or self._looked_at() or self._cameras()
        return min(max(zoom, 1 / 4096), 4096) if math.isfinite(zoom) else 1.0

    def _looked_at(self) -> float:
        screen = self._screen
        for shape in reversed(self.shapes):
            if type(shape) is Look:
                wide, high = shape.fit or (screen.width, screen.height)
                return shape.zoom * min(screen.width / wide, screen.height / high)
        return 0

    def _cameras(self) -> float:
        world = self.read.world
        if not world.count(Camera):
            return 1.0
        cameras = [(Pane in each, each.id, row.zoom) for each, row in world.each(Entity, Camera)]
        return float(min(cameras)[2])

    def in_sight(self) -> set[int] | None:
        """The ids of all the actors that may be in the picture, or None if there is no telling."""
        world, screen = self.read.world, self._screen
        looks = [shape for shape in self.shapes if type(shape) is Look]
        if self._zoom or world.count(Pane) or not (looks or world.count(Camera)):
            return None
        if looks:
            look = looks[-1]
            followed = None if look.entity is None else world.entity(look.entity)
            x, y, bounds = look.x, look.y, look.bounds
        else:
            followed, camera = min(world.each(Entity, Camera), key=lambda each: each[0].id)
            x, y, bounds = 0.0, 0.0, (camera.left, camera.top, camera.right, camera.bottom)
        if followed is not None:
            if not (followed.alive and Pos in followed):
                return None
            x, y = x + followed[Pos].x, y + followed[Pos].y
        middle = _within(x, bounds[0], bounds[2]), _within(y, bounds[1], bounds[3])
        # Twice what is needed, since bounds and shakes move the picture off its middle.
        reach = math.hypot(screen.width, screen.height) / self.zoom
        if not all(abs(each) < _REACH_MAX for each in (*middle, reach)):
            return None
        return {actor.id for _, actor in self.read.near(middle, reach)} | self.boxes.keys()

    def perch(self, actor: Entity) -> Perch | None:
        """For one that the side sees."""
        if box := self.boxes.get(actor.id):
            return Perch(*box.center, (box.width / 2, box.height / 2))
        if not actor.alive:  # the rules hear of that on their next tick
            return None
        table, row = self.read.world.storage.locate(actor.id)
        having, zoom = table.components, self.zoom
        if Pos not in having:
            return None
        if Circle in having:
            wide = high = abs(float(table.columns["Circle.radius"].data[row])) * zoom
        elif components.Box in having:
            drawn = actor[components.Box]
            wide, high = abs(drawn.width) * zoom / 2, abs(drawn.height) * zoom / 2
        elif Sprite in having:
            wide = high = _USUAL_HALF
        else:  # nothing can be pinned to what is not drawn
            return Perch(actor[Pos].x, actor[Pos].y, (_USUAL_HALF, _USUAL_HALF), True)
        return Perch(0.0, 0.0, (wide, high), True, actor)

    def under(
        self, place: Point | None, point: Point | None, pick: float | None
    ) -> Iterator[Entity]:
        """The seen actors under the pointer: the topmost in the picture, and then the nearest."""
        read, least = self.read, _USUAL_HALF / self.zoom
        for number, box in reversed(self.boxes.items()) if place else ():
            if place and box.has(place) and read.sees(actor := read.world.entity(number)):
                yield actor
        if point is None:
            return
        for apart, actor in read.near(point, pick or least * _PICK_REACH):
            perch = self.perch(actor)
            if pick or apart <= max(least, max(perch.half) / self.zoom if perch else 0):
                yield actor
