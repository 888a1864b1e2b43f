"""Points and pixels as shapes."""

from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.gpu.buffer import GpuBuffer, whole
from tickwork.kernel.systems.gpu.inputs import Inputs
from tickwork.messages.drawing import (
    GPU_POINTS_MAX,
    GPU_VALUES_MAX,
    Anchor,
    Dot,
    Pairs,
    Pixels,
    Points,
    Values,
    pack_color,
)
from tickwork.messages.errors import suggest

DOT_SIZE = 2.0
_HOLDERS = GpuBuffer, Entity, np.ndarray


def points(
    inputs: Inputs,
    positions: Any,
    size: Any = None,
    color: Any = "white",
    colors: Any = None,
    angle: Any = 0,
    velocities: Any = None,
    image: str = "",
    shape: Any = "circle",
    count: Any = None,
    layer: Any = None,
) -> Points:
    places, total = _pairs(inputs, positions, "the positions")
    count = total if count is None else whole(count, "count", 0, total)
    if count > GPU_POINTS_MAX:
        raise WorldError(f"a drawing may have {GPU_POINTS_MAX:,} points, not {count:,}")
    if shape not in (dots := get_args(Dot)):
        raise WorldError(f"{shape!r:.80} is no shape of a point. {suggest(shape, dots)}")
    made = Points(0.0, 0.0, places, count, color=_tint(color), image=image, dot=shape)
    if size is not None or not image:
        made.size = _each(inputs, DOT_SIZE if size is None else size, "size", total)
    made.angle, made.layer = _each(inputs, angle, "angle", total), _layer(layer)
    if colors is not None:
        made.colors, made.channels = _colors(inputs, colors, total, "points")
    if velocities is not None:
        made.velocities, moving = _pairs(inputs, velocities, "the velocities")
        if moving != total:
            raise WorldError(f"there are {total:,} positions, and {moving:,} velocities")
    return made


def pixels(
    inputs: Inputs,
    colors: Any,
    resolution: Any,
    at: tuple[float, float],
    size: tuple[float, float] | None = None,
    color: Any = "white",
    anchor: Anchor = "top_left",
    smooth: bool | None = None,
    layer: Any = None,
) -> Pixels:
    if not (isinstance(resolution, tuple | list) and len(resolution) == 2):
        raise WorldError(f"the resolution is (columns, rows), not {resolution!r:.80}")
    columns, rows = (whole(side, "a side in pixels", 1, GPU_VALUES_MAX) for side in resolution)
    values, channels = _colors(inputs, colors, columns * rows, "pixels")
    width, height = size or (float(columns), float(rows))
    look = _tint(color), anchor, None if smooth is None else bool(smooth), _layer(layer)
    x, y = at
    return Pixels(x, y, values, columns, rows, width, height, channels, *look)


def _pairs(inputs: Inputs, given: Any, what: str) -> tuple[Pairs, int]:
    """And how many there are."""
    if type(given) is tuple and len(given) == 2 and all(isinstance(p, _HOLDERS) for p in given):
        xs, ys = (inputs.numbers(part, what) for part in given)
        if xs.count != ys.count:
            raise WorldError(f"{what} have {xs.count:,} of x, and {ys.count:,} of y")
        return (xs, ys), xs.count
    both = inputs.numbers(given, what)
    rows = () if isinstance(given, GpuBuffer | Entity) else np.shape(given)[1:]
    if both.count % 2 or rows not in ((), (2,)):
        raise WorldError(
            f"{what} are x, y, x, y and so on, or a pair of buffers (xs, ys). These are "
            f"{both.count:,} numbers{f' in rows of {rows[-1]}' if rows else ''}."
        )
    return (both,), both.count // 2


def _each(inputs: Inputs, given: Any, what: str, count: int) -> float | Values:
    if isinstance(given, Real):
        return float(given)
    values = inputs.numbers(given, what)
    if values.count != count:
        raise WorldError(
            f"{what} is one number, or one for each of the {count:,} points. This has "
            f"{values.count:,}."
        )
    return values


def _colors(inputs: Inputs, given: Any, count: int, what: str) -> tuple[Values, Literal[1, 3, 4]]:
    values = inputs.numbers(given, "the colours", count)
    for channels in (1, 3, 4) if values.dtype == "float32" else (1,):
        if values.count == channels * count:
            return values, channels
    raise WorldError(
        f"the colours of {count:,} {what} are a whole number each, as 0xRRGGBBAA, or 1, 3 or 4 "
        f"floats each, from 0 to 1. These are {values.count:,} numbers."
    )


def _tint(color: Any) -> int:
    if isinstance(color, _HOLDERS):
        raise WorldError("`color` is one colour for all. For one each, give `colors`.")
    return pack_color(color)


def _layer(given: Any) -> int | None:
    return None if given is None else whole(given, "a layer", -(2**15), 2**15 - 1)
