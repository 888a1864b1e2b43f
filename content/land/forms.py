"""Levelling, raising, carving and painting the ground."""

import numpy as np
from numpy.typing import NDArray

from tickwork.content.land.description import Form, Land
from tickwork.content.land.noise import Grid, axis, layered, mixed, ramp
from tickwork.messages import maths

# By a cover's name, how much of each point it has, out of 255.
Paint = dict[str, NDArray[np.uint8]]
# Names beyond these paint nothing.
COVERS_MAX = 8


def formed(land: Land, heights: Grid) -> tuple[Grid, Paint]:
    relief, heights = land.relief, heights.copy()
    paint: Paint = {}
    line, step = axis(relief.cells, relief.size), relief.size / relief.cells
    for form in land.forms:
        east, south = maths.sin(form.yaw), maths.cos(form.yaw)
        reach = form.radius + form.edge + _wander(form) + step
        box = (
            _span(line, form.z, south * form.length, reach),
            _span(line, form.x, east * form.length, reach),
        )
        if not heights[box].size:
            continue
        x, z = line[None, box[1]], line[box[0], None]
        along = np.clip((x - form.x) * east + (z - form.z) * south, 0, form.length)
        off_x, off_z = x - form.x - along * east, z - form.z - along * south
        beyond = np.sqrt(off_x * off_x + off_z * off_z) - form.radius
        if form.ragged:
            # Only outwards, so all within the radius is as asked.
            width = max(0.8 * (form.radius + form.edge), 2 * step)
            uneven = ramp(layered(x / width, z / width, relief.seed + 55, 2), -0.8, 0.8)
            beyond -= _wander(form) * uneven
        _shape(form, heights[box], ramp(beyond, max(form.edge, 1e-3), 0.0), along)
        if form.cover and (form.cover in paint or len(paint) < COVERS_MAX):
            paint.setdefault(form.cover, np.zeros(heights.shape, np.uint8))
            blur = max(0.3 * min(form.edge, form.radius), 0.75 * step)
            _paint(paint, form.cover, box, ramp(beyond, blur, -blur))
    return heights, paint


def _wander(form: Form) -> float:
    return form.ragged * 0.6 * min(form.radius + form.edge, 2 * form.edge)


def _span(line: Grid, start: float, run: float, reach: float) -> slice:
    ends = min(start, start + run) - reach, max(start, start + run) + reach
    return slice(*np.searchsorted(line, ends))


def _shape(form: Form, heights: Grid, share: Grid, along: Grid) -> None:
    if form.level:
        target = form.y + along / max(form.length, 1e-3) * form.climb
        pull = share * form.level
        # Not `mixed`: this way, ground that is fully levelled is at exactly that height.
        heights[:] = heights * (1 - pull) + target * pull
    heights += share * form.rise


def _paint(paint: Paint, cover: str, box: tuple[slice, slice], share: Grid) -> None:
    for name, amounts in paint.items():
        amounts[box] = np.rint(mixed(amounts[box].astype(np.float32), 255 * (name == cover), share))
