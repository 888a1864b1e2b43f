"""The ways in which an editor fits a tile to an object of another size."""

from math import ceil
from typing import Literal, NamedTuple

from tickwork.content.maps.model import Pair
from tickwork.content.pictures import Picture, Rect
from tickwork.content.reading import Source

Fit = Literal[
    "Stretch", "FitInside", "Cover", "FullSizeCropped", "FullSizeUncropped", "Repeat", "NineSlice"
]


class _Run(NamedTuple):
    """Along one axis, `length` pixels of the picture from `start` fill `span` from `place`."""

    start: float
    length: float
    place: float
    span: float


def fitted(
    picture: Picture,
    size: Pair,
    fit: Fit,
    pivot: Pair,
    source: Source,
    borders: tuple[int, ...] = (),
) -> tuple[tuple[Picture, Rect], ...]:
    """`MapObject.pieces`. `borders` are a nine-slice's top, right, bottom and left."""
    x, y, width, height = picture.rect
    if fit == "Stretch" or size == (width, height) or min(*size, width, height) <= 0:
        return ()
    if fit in ("Repeat", "NineSlice"):
        top, right, bottom, left = borders if fit == "NineSlice" and len(borders) == 4 else (0,) * 4
        across = _repeated(width, size[0], left, right, source)
        down = _repeated(height, size[1], top, bottom, source)
        source.spend("layers and objects", len(across) * len(down))
    else:
        ratios = size[0] / width, size[1] / height
        scale = {"FitInside": min(ratios), "Cover": max(ratios)}.get(fit, 1.0)
        crops = fit in ("Cover", "FullSizeCropped")
        across = [_scaled(width, size[0], scale, pivot[0], crops)]
        down = [_scaled(height, size[1], scale, pivot[1], crops)]
    return tuple(
        (
            picture._replace(rect=Rect(x + column.start, y + row.start, column.length, row.length)),
            Rect(column.place, row.place, column.span, row.span),
        )
        for row in down
        for column in across
    )


def _scaled(length: float, room: float, scale: float, pivot: float, crops: bool) -> _Run:
    shown = min(length, room / scale) if crops else length
    return _Run((length - shown) * pivot, shown, (room - shown * scale) * pivot, shown * scale)


def _repeated(length: float, room: float, first: int, last: int, source: Source) -> list[_Run]:
    step, end = max(length - first - last, 1), room - last
    count = max(ceil((end - first) / step), 0)
    source.spend("layers and objects", count)
    places = (first + index * step for index in range(count))
    middle = [_Run(first, min(step, end - at), at, min(step, end - at)) for at in places]
    runs = [_Run(0, first, 0, first), *middle, _Run(length - last, last, end, last)]
    return [run for run in runs if run.length]
