"""What the left button does in the picture: it picks, drags out a box, or drags a handle."""

from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from tickwork.services.editor.bench import Bench
from tickwork.services.editor.viewport import ink, picking
from tickwork.services.editor.viewport.dragging import Drag
from tickwork.services.editor.viewport.grips import Grip, grip_at
from tickwork.services.editor.viewport.picking import Chosen, Markers
from tickwork.services.editor.viewport.picture import Picture
from tickwork.services.editor.viewport.steering import LEFT, pointer

# A press that has moved less than this is a click.
_CLICK_PX = 4.0
_AXIS_KEYS = imgui.Key.x, imgui.Key.y, imgui.Key.z
# In 3D, a thing that is dragged by its body keeps its height.
_LEVEL = 0, 2


class Scene(NamedTuple):
    """All that can be pointed at."""

    picture: Picture
    markers: Markers
    chosen: Chosen
    grips: list[Grip]


class Press:
    """From the left button's going down until it comes up."""

    def __init__(self, bench: Bench, scene: Scene) -> None:
        self._start, self.has_moved = pointer(), False
        self._adds = imgui.get_io().key_shift
        self.drag: Drag | None = None
        if not self._adds and (grip := self._grasped(bench, scene)):
            self.drag = Drag(bench, grip, scene.picture.lens, scene.chosen.rig, self._start)

    def _grasped(self, bench: Bench, scene: Scene) -> Grip | None:
        if grip := grip_at(scene.grips, self._start):
            return grip
        if scene.grips and scene.grips[0].tool == "move":
            under = picking.targets_under(bench, scene.picture, scene.markers, self._start)
            if not set(under).isdisjoint(bench.selection):
                return scene.grips[0]._replace(axes=() if scene.picture.is_flat else _LEVEL)
        return None

    def goes_on(self, bench: Bench, scene: Scene, grid: float) -> bool:
        if imgui.is_key_pressed(imgui.Key.escape) or not imgui.is_mouse_pos_valid():
            if self.drag:
                self.drag.cancel(bench)
            return False
        at, is_down = pointer(), imgui.is_mouse_down(LEFT)
        self.has_moved |= bool(np.abs(at - self._start).max() >= _CLICK_PX)
        if self.has_moved and self.drag:
            self._follow(bench, self.drag, at, grid)
        elif self.has_moved and is_down:
            ink.box(self._start, at)
        elif self.has_moved:
            self._select_box(bench, scene, at)
        elif not is_down:
            under = picking.targets_under(bench, scene.picture, scene.markers, self._start)
            bench.selection = picking.after_click(bench.selection, under, self._adds)
        return is_down

    @staticmethod
    def _follow(bench: Bench, drag: Drag, at: np.ndarray, grid: float) -> None:
        for axis, key in enumerate(_AXIS_KEYS):
            if imgui.is_key_pressed(key, repeat=False):
                drag.constrain(axis)
        drag.follow(bench, at, grid, ends=not imgui.is_mouse_down(LEFT))
        ink.label(at + 18, drag.reading + ", on release" * (not drag.is_followed))

    def _select_box(self, bench: Bench, scene: Scene, end: np.ndarray) -> None:
        (left, top), (right, bottom) = np.sort([self._start, end], axis=0).tolist()
        area = left, top, right, bottom
        found = picking.targets_within(bench, scene.picture, scene.markers, area)
        bench.selection = list(dict.fromkeys([*bench.selection, *found])) if self._adds else found
