"""The handles: where each lies on the screen, and what a drag of it means in the world."""

from math import atan2, pi, tau
from typing import Literal, NamedTuple

import numpy as np

from tickwork.services.editor.viewport.lenses import AXES, FlatLens, Lens, along_line, on_plane

Tool = Literal["move", "rotate", "scale"]
ARM_PX, KNOB_PX, _REACH_PX = 72.0, 7.0, 7.0
ANGLE_STEP, SCALE_STEP, _FACTOR_MIN = pi / 12, 0.1, 0.01
_STEPS = np.linspace(0, tau, 49)[:, None]
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)], float)


class Grip(NamedTuple):
    """It works along one of `axes`, in the plane of two, or freely with none."""

    tool: Tool
    axes: tuple[int, ...]
    # The line that is drawn, in pixels.
    line: np.ndarray


class Rig(NamedTuple):
    """What the handles stand on. Scaling goes by `own_axes`, and the rest by the world's."""

    pivot: np.ndarray
    own_axes: np.ndarray = AXES


def grips_of(tool: Tool, lens: Lens, rig: Rig) -> list[Grip]:
    """Less any that is seen end on. Of two that are as near to the pointer, the first is taken."""
    middle, is_flat = lens.pixels(rig.pivot), isinstance(lens, FlatLens)
    arms = (rig.own_axes if tool == "scale" else AXES) * ARM_PX * lens.pixel_length(rig.pivot)
    lines: dict[tuple[int, ...], np.ndarray]
    if tool == "rotate":
        rings = {n: np.cos(_STEPS) * arms[n - 2] + np.sin(_STEPS) * arms[n - 1] for n in range(3)}
        lines = {(n,): lens.pixels(rig.pivot + rings[n]) for n in ([2] if is_flat else range(3))}
    else:
        lines = {(): middle + _SQUARE * KNOB_PX}
        for n in range(3):
            if tool == "move" and not is_flat and abs(lens.ahead[n]) > 0.2:
                plane = (n + 1) % 3, (n + 2) % 3
                lines[plane] = lens.pixels(rig.pivot + (0.4 + 0.1 * _SQUARE) @ arms[list(plane)])
            arm = lens.pixels(rig.pivot + np.outer((0.2, 1.0), arms[n]))
            if np.linalg.norm(arm[1] - middle) > 2 * KNOB_PX:
                lines[(n,)] = arm
    return [Grip(tool, axes, line) for axes, line in lines.items() if np.isfinite(line).all()]


def grip_at(grips: list[Grip], pixel: np.ndarray) -> Grip | None:
    nearest = min(grips, key=lambda grip: _distance(grip, pixel), default=None)
    return nearest if nearest and _distance(nearest, pixel) <= _REACH_PX else None


def _distance(grip: Grip, pixel: np.ndarray) -> float:
    spans, arms = np.diff(grip.line, axis=0), pixel - grip.line[:-1]
    sides = spans[:, 0] * arms[:, 1] - spans[:, 1] * arms[:, 0]
    if len(grip.axes) != 1 and ((sides > 0).all() or (sides < 0).all()):
        return 0.0
    shares = ((arms * spans).sum(axis=1) / np.maximum((spans**2).sum(axis=1), 1e-9)).clip(0, 1)
    return float(np.linalg.norm(arms - spans * shares[:, None], axis=1).min())


def shift_of(
    axes: tuple[int, ...], lens: Lens, pivot: np.ndarray, start: np.ndarray, now: np.ndarray
) -> np.ndarray | None:
    """What keeps the point that was grasped under the pointer. None if that is past the horizon."""
    rays = lens.ray(start), lens.ray(now)
    if len(axes) == 1:
        began, is_at = (along_line(ray, pivot, AXES[axes[0]]) for ray in rays)
        return None if began is None or is_at is None else AXES[axes[0]] * (is_at - began)
    normal = AXES[3 - sum(axes)] if axes else lens.ahead
    first, last = (on_plane(ray, pivot, normal) for ray in rays)
    if first is None or last is None:
        return None
    return np.asarray((last - first) * (1 - normal if axes else 1))


def on_grid(pivot: np.ndarray, shift: np.ndarray, step: float) -> np.ndarray:
    """The shift that puts the pivot on the grid, along the axes on which it moves at all."""
    return np.where(shift == 0, 0.0, np.round((pivot + shift) / step) * step - pivot)


def angle_of(
    axis: int, lens: Lens, pivot: np.ndarray, start: np.ndarray, now: np.ndarray, last: float
) -> float:
    """Right-handed about the axis. Of those a whole turn apart, it is the nearest to `last`."""
    first, met = (on_plane(lens.ray(pixel), pivot, AXES[axis]) for pixel in (start, now))
    facing = float(lens.ray(lens.pixels(pivot)).way[axis])
    if first is None or met is None or abs(facing) < 0.15:
        # A ring that is seen edge on goes by the pointer's way around the pivot.
        (a, b), (c, d) = start - lens.pixels(pivot), now - lens.pixels(pivot)
        angle = atan2(a * d - b * c, a * c + b * d) * (1 if facing > 0 else -1)
    else:
        first, met = first - pivot, met - pivot
        angle = atan2(np.cross(first, met)[axis], first @ met)
    return angle + round((last - angle) / tau) * tau


def factors_of(
    axes: tuple[int, ...], lens: Lens, rig: Rig, start: np.ndarray, now: np.ndarray, snaps: bool
) -> np.ndarray:
    """The tip of an arm follows the pointer. The knob grows all axes, up and to the right."""
    if axes:
        tip = rig.pivot + rig.own_axes[axes[0]] * ARM_PX * lens.pixel_length(rig.pivot)
        arm = np.nan_to_num(lens.pixels(tip) - lens.pixels(rig.pivot))
        factor = 1 + float((now - start) @ arm) / max(float(arm @ arm), KNOB_PX**2)
    else:
        factor = 2 ** float((now - start) @ (1, -1) / ARM_PX / 2)
    if snaps:
        factor = max(round(factor / SCALE_STEP), 1) * SCALE_STEP
    factors = np.ones(3)
    factors[list(axes) or slice(None)] = max(factor, _FACTOR_MIN)
    return factors
