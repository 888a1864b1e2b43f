"""Rectangles, circles, lines and polygons as quads. Their edges are worked out in shapes.wgsl."""

from collections.abc import Sequence

import numpy as np

from tickwork.messages.drawing import POINT_BYTES, Circle, Lines, Polygon, Rect
from tickwork.services.render.quads import (
    BAND,
    BOX,
    ROUND,
    SEGMENT,
    Quads,
    column,
    placed,
    quads,
    ranks,
    table,
)

# A polygon is cut into level bands, so that a pixel looks only at the edges that pass near it.
_BANDS_MAX = 32
_POINTS_PER_BAND = 8


def rects(shapes: Sequence[Rect], scale: float) -> Quads:
    numbers, form = table(shapes, "width", "height", "radius", "outline", "angle"), _form(shapes)
    form[:, :2], angles = numbers[:, 2:4] * scale, numbers[:, 4]
    # Upright and plain, it has hard edges, so that it meets its neighbour with no seam.
    kinds = np.where(numbers[:, 2:].any(axis=1), ROUND, BOX)
    corners = placed(shapes, numbers[:, :2], angles) * scale
    return quads(np.arange(len(shapes)), kinds, corners, form, angles)


def circles(shapes: Sequence[Circle], scale: float) -> Quads:
    numbers, form = table(shapes, "x", "y", "radius", "outline") * scale, _form(shapes)
    centres, radii, form[:, :2] = numbers[:, :2], numbers[:, 2:3].clip(0), numbers[:, 2:]
    return quads(np.arange(len(shapes)), ROUND, np.hstack((centres - radii, centres + radii)), form)


def lines(shapes: Sequence[Lines], scale: float) -> Quads:
    points, owners, counts = _points(shapes, scale)
    paths = column(shapes, "path", "U6")
    are_pairs, are_closed = paths == "pairs", paths == "closed"
    starts, ends = _edges(counts)
    begins = ~are_pairs[owners] | (ranks(counts) & 1 == 0)
    begins &= (ends > starts) | (are_closed & (counts > 2))[owners]
    segments = np.hstack((points, points.take(ends, axis=0)))
    kept = begins & ((segments[:, 0] != segments[:, 2]) | (segments[:, 1] != segments[:, 3]))
    segments, owners = segments.compress(kept, axis=0), owners[kept]
    # A free end is its own neighbour.
    neighbours = segments.copy()
    if not are_pairs.all():
        earlier, later = _edges(np.bincount(owners, minlength=len(shapes)))
        meets = ((later > earlier) | are_closed[owners]) & ~are_pairs[owners]
        meets &= np.isfinite(segments).all(axis=1) & np.isfinite(segments[later]).all(axis=1)
        earlier, later = earlier[meets], later[meets]
        neighbours[later, :2], neighbours[earlier, 2:] = segments[earlier, :2], segments[later, 2:]
    widths = column(shapes, "width") * scale
    return quads(owners, SEGMENT, segments, neighbours, np.where(widths == 0, 1, widths)[owners])


def polygons(shapes: Sequence[Polygon], scale: float, first_edge: int) -> tuple[Quads, np.ndarray]:
    """Also the edges that the bands refer to, which are to lie from `first_edge` in a buffer."""
    points, owners, counts = _points(shapes, scale)
    spoilt = np.bincount(owners, ~np.isfinite(points.astype("f4")).all(axis=1), len(shapes))
    drawn = (counts > 2) & (spoilt == 0)
    points, counts = points[drawn[owners]], counts[drawn]
    firsts, owners = counts.cumsum() - counts, np.arange(len(counts)).repeat(counts)
    # With a pixel to spare for the soft edge, and in whole pixels, so that bands meet exactly.
    near = np.floor(np.minimum.reduceat(points, firsts)) - 1
    far = np.ceil(np.maximum.reduceat(points, firsts)) + 1
    bands = band_counts(counts)
    heights = np.ceil((far[:, 1] - near[:, 1]) / bands).clip(1)

    edges = np.hstack((points, points[_edges(counts)[1]]))
    reach = np.sort(edges[:, 1::2]) + np.array((-1, 1)) - near[owners, 1:]
    top, bottom = np.minimum(reach // heights[owners, None], bands[owners, None] - 1).clip(0).T
    spans = (bottom - top).astype(np.intp) + 1
    band_of = ((bands.cumsum() - bands)[owners] + top).astype(np.intp).repeat(spans) + ranks(spans)
    edges = edges.astype("f4").repeat(spans, axis=0)[band_of.argsort(kind="stable")]
    sizes = np.bincount(band_of, minlength=bands.sum())

    corners, form = np.hstack((near, far)).repeat(bands, axis=0), _form(sizes)
    corners[:, 1] += ranks(bands) * heights.repeat(bands)
    corners[:, 3] = corners[:, 1] + heights.repeat(bands)
    form[:, 0], form[:, 1] = first_edge + sizes.cumsum() - sizes, sizes
    return quads(np.flatnonzero(drawn).repeat(bands), BAND, corners, form), edges


def band_counts(point_counts: np.ndarray) -> np.ndarray:
    counts: np.ndarray = np.minimum(point_counts // _POINTS_PER_BAND + 1, _BANDS_MAX)
    return counts


def _form(rows: Sequence[object] | np.ndarray) -> np.ndarray:
    return np.zeros((len(rows), 4))


def _points(
    shapes: Sequence[Lines] | Sequence[Polygon], scale: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every point in pixels, the shape that each is of, and how many each shape has."""
    packed = [shape.points for shape in shapes]
    counts = np.fromiter(map(len, packed), np.intp, len(packed)) // POINT_BYTES
    points = np.frombuffer(b"".join(packed), "<f4").reshape(-1, 2)
    points = (points + table(shapes, "x", "y").repeat(counts, axis=0)) * scale
    return points, np.arange(len(shapes)).repeat(counts), counts


def _edges(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each member of some rings, and the next in its ring."""
    members, counts = np.arange(counts.sum()), counts[counts > 0]
    following = members + 1
    following[counts.cumsum() - 1] -= counts
    return members, following
