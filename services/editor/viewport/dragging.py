"""One drag of a handle, which is one step of the history."""

from math import degrees

import numpy as np

from tickwork.messages.editing import AnyEdit, Move, Scale, Turn
from tickwork.services.editor.bench import Bench
from tickwork.services.editor.viewport import grips
from tickwork.services.editor.viewport.grips import Grip, Rig
from tickwork.services.editor.viewport.lenses import FlatLens, Lens

# More than these are changed only when the drag ends, as the host could not keep up.
FOLLOWING_MAX = 256


class Drag:
    def __init__(self, bench: Bench, grip: Grip, lens: Lens, rig: Rig, start: np.ndarray) -> None:
        self.tool, self.axes, self._pivot = grip.tool, grip.axes, rig.pivot
        self._grasped, self._lens, self._rig, self._start = grip.axes, lens, rig, start
        self._targets, self._gesture = list(bench.selection), bench.new_gesture()
        self.is_followed = len(self._targets) <= FOLLOWING_MAX
        self._wanted: list[AnyEdit] = []
        self._sent: list[AnyEdit] = []
        self._angle = 0.0
        # How far it has come, in words.
        self.reading = ""

    def constrain(self, axis: int) -> None:
        """To that axis, or if it already is, back to the handle's own."""
        if not (isinstance(self._lens, FlatLens) and (axis == 2 or self.tool == "rotate")):
            self.axes = self._grasped if self.axes == (axis,) else (axis,)

    def follow(self, bench: Bench, pixel: np.ndarray, grid: float, ends: bool) -> None:
        """With a `grid` above 0, it snaps. What the level refuses leaves it where it last was."""
        edits_for = {"move": self._move, "rotate": self._turn, "scale": self._scale}[self.tool]
        self._wanted = edits_for(pixel, grid)
        if self._wanted != self._sent and (ends or self.is_followed):
            self._sent = self._wanted
            bench.change(*self._sent, gesture=self._gesture)

    def cancel(self, bench: Bench) -> None:
        bench.change(gesture=self._gesture)

    @property
    def _about(self) -> list[float]:
        point: list[float] = self._pivot.tolist()[: self._dimensions]
        return point if len(self._targets) > 1 else []

    @property
    def _dimensions(self) -> int:
        return 2 if isinstance(self._lens, FlatLens) else 3

    def _move(self, pixel: np.ndarray, grid: float) -> list[AnyEdit]:
        shift = grips.shift_of(self.axes, self._lens, self._pivot, self._start, pixel)
        if shift is None:
            return self._wanted
        if grid > 0:
            shift = grips.on_grid(self._pivot, shift, grid)
        self.reading = "  ".join(f"{each:+.4g}" for each in shift[: self._dimensions] + 0.0)
        return [Move(self._targets, *shift.tolist())] if shift.any() else []

    def _turn(self, pixel: np.ndarray, grid: float) -> list[AnyEdit]:
        axis, pivot = self.axes[0], self._pivot
        angle = self._angle = grips.angle_of(
            axis, self._lens, pivot, self._start, pixel, self._angle
        )
        if grid > 0:
            angle = round(angle / grips.ANGLE_STEP) * grips.ANGLE_STEP
        self.reading = f"{degrees(angle):+.1f}°"
        return [Turn(self._targets, angle, ("x", "y", "z")[axis], self._about)] if angle else []

    def _scale(self, pixel: np.ndarray, grid: float) -> list[AnyEdit]:
        factors = grips.factors_of(self.axes, self._lens, self._rig, self._start, pixel, grid > 0)
        x, y, z = factors.tolist()
        self.reading = f"x {factors[self.axes[0] if self.axes else 0]:.3g}"
        return [Scale(self._targets, x, y, z, self._about)] if (factors != 1).any() else []
