"""The quads that the viewer's shapes become, in pixels from the origin of their space."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from tickwork.messages.drawing import ANCHORS

# Kinds of quad, as in shapes.wgsl, which says what `form` and `extra` are to each.
BOX, ROUND, IMAGE, GLYPH, BITMAP_GLYPH, SEGMENT, BAND = range(7)
# The columns of a row of float32. The last two hold the bits of uint32.
CORNERS, FORM, EXTRA, COLOR, KIND = slice(0, 4), slice(4, 8), 8, 9, 10
COLUMNS = 11
ATTRIBUTES = ("float32x4", "float32x4", "float32", "uint32", "uint32")
_ANCHOR_NUMBERS = {anchor: number for number, anchor in enumerate(ANCHORS)}
_ANCHOR_SHARES = np.array(list(ANCHORS.values()))


class Quads(NamedTuple):
    """`owners` has the index of each row's shape."""

    owners: np.ndarray
    rows: np.ndarray


def quads(owners: np.ndarray, kind: Any, corners: Any, form: Any = 0, extra: Any = 0) -> Quads:
    rows = np.empty((len(owners), COLUMNS), np.float32)
    rows[:, CORNERS], rows[:, FORM], rows[:, EXTRA] = corners, form, extra
    rows.view(np.uint32)[:, KIND] = kind
    return Quads(owners, rows)


def joined(parts: Sequence[Quads]) -> Quads:
    if len(parts) == 1:
        return parts[0]
    empty = Quads(np.empty(0, np.intp), np.empty((0, COLUMNS), np.float32))
    return Quads._make(map(np.concatenate, zip(empty, *parts, strict=True)))


def column(shapes: Sequence[Any], field: str, dtype: Any = float) -> np.ndarray:
    return np.fromiter(map(attrgetter(field), shapes), dtype, len(shapes))


def table(shapes: Sequence[Any], *fields: str) -> np.ndarray:
    """A row for each shape."""
    values = chain.from_iterable(map(attrgetter(*fields), shapes))
    return np.fromiter(values, float, len(shapes) * len(fields)).reshape(-1, len(fields))


def anchor_shares(shapes: Sequence[Any]) -> np.ndarray:
    numbers = map(_ANCHOR_NUMBERS.__getitem__, map(attrgetter("anchor"), shapes))
    return _ANCHOR_SHARES.take(np.fromiter(numbers, np.intp, len(shapes)), axis=0)


def placed(
    shapes: Sequence[Any], sizes: np.ndarray, angles: np.ndarray | None = None
) -> np.ndarray:
    """The corners of boxes which, once turned about their centres, have their anchors in place."""
    near = -sizes * anchor_shares(shapes)
    if angles is not None and angles.any():
        across, down = (arm := near + sizes / 2).T
        cos, sin = np.cos(angles), np.sin(angles)
        near += np.column_stack((across * cos - down * sin, across * sin + down * cos)) - arm
    near += table(shapes, "x", "y")
    return np.hstack((near, near + sizes))


def ranks(counts: np.ndarray) -> np.ndarray:
    """0 up to each count, one after another."""
    numbers: np.ndarray = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    return numbers
