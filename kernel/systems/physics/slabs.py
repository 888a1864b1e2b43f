"""The union of polygons, found by cutting the plane into upright slabs at every corner.

An edge is a row of x and y at its start and at its end, with the solid on its right. Upright edges
are left out, since the ends of the others imply them. So no rounding can leave an outline open.
"""

from typing import NamedTuple

import numpy as np

from tickwork.kernel.errors import WorldError

# Points that are nearer than this are meant to be the same.
WELD = 1 / 256
_PIECES_MAX = 2**23
_PASSES_MAX = 16
_NEIGHBOURS = 8


class Pieces(NamedTuple):
    """A row for each edge in each slab that it spans, by slab and then downward."""

    xs: np.ndarray
    edge: np.ndarray
    slab: np.ndarray
    # Its y at each side of the slab, and 1 if the solid is below it, or -1 if above.
    left: np.ndarray
    right: np.ndarray
    sign: np.ndarray


def rounded(values: np.ndarray) -> np.ndarray:
    """To what a float32 holds, and no finer than 2**-20, so that no length is nearly zero."""
    return np.asarray((np.rint(values * 2**20) / 2**20 + 0.0).astype(np.float32), np.float64)


def keys(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    """Whole numbers that sort as these pairs of rounded numbers do."""
    bits = [each.astype(np.float32).view(np.int32) for each in (major, minor)]
    high, low = ((each ^ ((each >> 31) & 0x7FFFFFFF)).astype(np.int64) for each in bits)
    return np.asarray((high << 32) + low)


def firsts(*columns: np.ndarray) -> np.ndarray:
    """Whether each row differs from the one before."""
    differs = np.ones(len(columns[0]), bool)
    differs[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return differs


def slack(places: np.ndarray) -> np.ndarray:
    """How far from a line a point may be and still lie on it, for each row of coordinates."""
    return np.asarray(WELD + np.abs(places).max(axis=1) * 2**-22)


def net_runs(line: np.ndarray, along: np.ndarray, flow: np.ndarray) -> tuple[np.ndarray, ...]:
    """The line, start and end of each stretch that carries what enters and leaves at these."""
    key = keys(line, along)
    order = np.argsort(key, kind="stable")
    starts = np.flatnonzero(firsts(key[order]))
    net = np.add.reduceat(flow[order], starts)
    stops, carried = order[starts[net != 0]], net[net != 0].cumsum()
    run = np.repeat(np.arange(len(stops)), np.abs(carried))
    start, end = stops[run + (carried[run] < 0)], stops[run + (carried[run] > 0)]
    return line[start], along[start], along[end]


def boundary(edges: np.ndarray) -> np.ndarray:
    """The parts of these edges that have the solid on one side only."""
    edges = _cancelled(edges)
    pieces = _sliced(edges)
    for number in range(_PASSES_MAX):
        cut, points = _touches(edges, pieces)
        if number or not len(cut):  # an edge that nearly touches is not meant to cross
            crossed, crossings = _crossings(edges, pieces)
            cut, points = np.append(cut, crossed), np.concatenate((points, crossings))
        if not len(cut):
            break
        edges = _cancelled(_split(edges, cut, points))
        pieces = _sliced(edges)
    xs, edge, slab, left, right, sign = _exposed(pieces)
    order = np.argsort(edge, kind="stable")
    edge, slab, left, right, sign = (each[order] for each in (edge, slab, left, right, sign))
    first = firsts(edge, sign, slab - np.arange(len(slab))) | (left != np.roll(right, 1))
    last = np.roll(first, -1)
    runs = np.column_stack((xs[slab[first]], left[first], xs[slab[last] + 1], right[last]))
    return _reversed_where(sign[first] < 0, runs)


def trapezoids(edges: np.ndarray) -> np.ndarray:
    """Rows of four x and y that fill an outline. A triangle repeats its last corner."""
    xs, edge, slab, left, right, _ = _exposed(_sliced(edges[edges[:, 0] != edges[:, 2]]))
    top = 2 * np.argsort(edge[::2], kind="stable")
    first = firsts(edge[top], edge[top + 1], slab[top] - np.arange(len(top)))
    start, end = top[first], top[np.roll(first, -1)]
    x0, x1 = xs[slab[start]], xs[slab[end] + 1]
    corners = (x0, left[start], x1, right[end], x1, right[end + 1], x0, left[start + 1])
    fills = np.column_stack(corners).reshape(-1, 4, 2)
    sharp_left, sharp_right = left[start] == left[start + 1], right[end] == right[end + 1]
    fills[sharp_left, 3] = fills[sharp_left, 2]
    fills[sharp_right, 2] = fills[sharp_right, 3]
    return np.asarray(fills[~(sharp_left & sharp_right)])


def _reversed_where(flags: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return np.where(flags[:, None], edges[:, [2, 3, 0, 1]], edges)


def _cancelled(edges: np.ndarray) -> np.ndarray:
    """Less the edges that run back along each other, which in a map is most of them."""
    wide, level = edges[:, 0] != edges[:, 2], edges[:, 1] == edges[:, 3]
    flat, sloped = edges[wide & level], edges[wide & ~level]
    y, x0, x1 = net_runs(flat[:, 1::2].ravel(), flat[:, ::2].ravel(), np.tile((1, -1), len(flat)))
    backward = sloped[:, 0] > sloped[:, 2]
    sloped = _reversed_where(backward, sloped)
    start, end = keys(*sloped.T[:2]), keys(*sloped.T[2:])
    order = np.lexsort((end, start))
    groups = np.flatnonzero(firsts(start[order], end[order]))
    net = np.add.reduceat(np.where(backward[order], -1, 1), groups)
    sloped = np.repeat(_reversed_where(net < 0, sloped[order[groups]]), np.abs(net), axis=0)
    return np.concatenate((np.column_stack((x0, y, x1, y)), sloped))


def _sliced(edges: np.ndarray) -> Pieces:
    backward = edges[:, 0] > edges[:, 2]
    x0, y0, x1, y1 = _reversed_where(backward, edges).T
    xs = np.unique(edges[:, ::2])
    first = xs.searchsorted(x0)
    spans = xs.searchsorted(x1) - first
    if spans.sum() > _PIECES_MAX:
        raise WorldError(
            "this terrain has too many corners and crossings side by side to be joined into one. "
            "Divide it among several colliders."
        )
    edge, ends = np.repeat(np.arange(len(edges)), spans), spans.cumsum()
    slab = np.arange(len(edge)) + (first + spans - ends)[edge]
    left = rounded(y0[edge] + (xs[slab] - x0[edge]) * ((y1 - y0) / (x1 - x0))[edge])
    right = np.roll(left, -1)
    right[ends - 1] = y1
    key = keys(slab, left)
    order = np.argsort(key, kind="stable")
    # Few pieces start at one point, so only those are sorted again.
    alone = firsts(key[order])
    tied = np.flatnonzero(~(alone & np.roll(alone, -1)))
    order[tied] = order[tied][np.lexsort((right[order[tied]], key[order[tied]]))]
    edge = edge[order]
    return Pieces(xs, edge, slab[order], left[order], right[order], 1 - 2 * backward[edge])


def _touches(edges: np.ndarray, pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
    """The sloping edges that pass through a corner, or nearly, and those corners."""
    x0, y0, x1, y1 = edges.T
    xs, edge, slab, left, *_ = pieces
    inner = np.flatnonzero((y0 != y1)[edge] & (xs[slab] != np.minimum(x0, x1)[edge]))
    edge, x, y = edge[inner], xs[slab[inner]], left[inner]
    corners = edges.reshape(-1, 2)
    known, index = np.unique(keys(*corners.T), return_index=True)
    below = known.searchsorted(keys(x, y))
    nearby = corners[index.take(np.stack((below - 1, below)), mode="clip")]
    gaps = np.where(nearby[..., 0] == x, np.abs(nearby[..., 1] - y), np.inf)
    nearest = np.where((gaps[0] <= gaps[1])[:, None], nearby[0], nearby[1])
    reach = slack(edges) * np.maximum(np.abs((y1 - y0) / (x1 - x0)), 1)
    between = (nearest[:, 1] - y0[edge]) * (nearest[:, 1] - y1[edge]) <= 0
    touches = between & (gaps.min(axis=0) <= reach[edge])
    return edge[touches], nearest[touches]


def _crossings(edges: np.ndarray, pieces: Pieces) -> tuple[np.ndarray, np.ndarray]:
    """Of near neighbours in a slab. Cutting those brings any others to light."""
    xs, edge, slab, left, right, _ = pieces
    key = keys(slab, right)
    found = [np.flatnonzero(key[:-step] > key[step:]) for step in range(1, _NEIGHBOURS + 1)]
    upper = np.concatenate(found)
    lower = np.concatenate([each + step for step, each in enumerate(found, 1)])
    gap = left[lower] - left[upper]
    share = gap / (gap + (right[upper] - right[lower]))
    x0, x1 = xs[slab[upper]], xs[slab[upper] + 1]
    # Measured on the flatter of the two, so that a level edge stays level.
    rises = [np.abs(right[each] - left[each]) for each in (upper, lower)]
    flatter = np.where(rises[0] <= rises[1], upper, lower)
    y = left[flatter] + share * (right[flatter] - left[flatter])
    points = rounded(np.column_stack((x0 + share * (x1 - x0), y)))
    return np.concatenate((edge[upper], edge[lower])), np.concatenate((points, points))


def _split(edges: np.ndarray, cut: np.ndarray, points: np.ndarray) -> np.ndarray:
    every = np.arange(len(edges))
    edge = np.concatenate((every, cut, every))
    points = np.concatenate((edges[:, :2], points, edges[:, 2:]))
    order = np.lexsort((points[:, 0] * np.sign(edges[:, 2] - edges[:, 0])[edge], edge))
    points = points[order]
    return np.asarray(np.hstack((points[:-1], points[1:]))[~firsts(edge[order])[1:]])


def _exposed(pieces: Pieces) -> Pieces:
    """The top and the bottom, in turn, of each stretch of solid."""
    xs, edge, slab, left, right, sign = pieces
    if ((slab[:-1] == slab[1:]) & (right[:-1] > right[1:])).any():
        # What still crosses does so by a hair. Such pieces take the order of their middles, and
        # swap ends, so they are no longer parts of their edges.
        order = np.argsort(keys(slab, left + right), kind="stable")
        combed = right[np.argsort(keys(slab, right), kind="stable")]
        same = (left[order] == left) & (right[order] == combed)
        edge, sign, right = np.where(same, edge[order], ~np.arange(len(edge))), sign[order], combed
    last = np.flatnonzero(np.roll(firsts(slab, left, right), -1))
    inside = sign.cumsum()[last] != 0
    changes = inside != np.roll(inside, 1)
    kept = last[changes]
    return Pieces(xs, edge[kept], slab[kept], left[kept], right[kept], 2 * inside[changes] - 1)
