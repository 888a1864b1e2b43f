"""Where actors are in a viewer's picture: to draw over them, and to point at them."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

from tickwork.hosts.kit.brush import Perch
from tickwork.hosts.kit.readings import Readings
from tickwork.hosts.menus.layout import Box, Point
from tickwork.hosts.screen import Screen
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
