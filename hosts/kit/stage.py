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
        if Pos not in actor:
            return None
        if half := self._half(actor):
            return Perch(0, 0, half, True, actor)
        pos = actor[Pos]
        return Perch(pos.x, pos.y, (_USUAL_HALF, _USUAL_HALF), True)

    def _half(self, actor: Entity) -> Point | None:
        if Circle in actor:
            return (reach := abs(actor[Circle].radius) * self.zoom), reach
        if components.Box in actor:
            box = actor[components.Box]
            return abs(box.width) * self.zoom / 2, abs(box.height) * self.zoom / 2
        return (_USUAL_HALF, _USUAL_HALF) if Sprite in actor else None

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
            if pick or apart <= max(least, max(self._half(actor) or (0,)) / self.zoom):
                yield actor
