"""Polygons joined into closed rings with no seams."""

from typing import NamedTuple

import numpy as np

from tickwork.kernel.systems.physics import slabs
from tickwork.kernel.systems.physics.slabs import WELD, firsts, keys, rounded


class Rings(NamedTuple):
    # Rows of x and y, and for each the index of the next around its ring.
    corners: np.ndarray
    after: np.ndarray
    # Rows of four x and y.
    fills: np.ndarray


def join(points: np.ndarray, counts: np.ndarray) -> Rings:
    """`points` are the corners of one polygon after another, and `counts` how many each has."""
    (x, column), (y, row) = (_welded(each) for each in rounded(points).T)
    ends = counts.cumsum()
    after = np.arange(1, len(points) + 1)
    after[ends - 1] = ends - counts
    # The work grows with the slabs that each edge spans, so a tall level is laid on its side.
    turned = np.abs(row[after] - row).sum() < np.abs(column[after] - column).sum() // 2
    if turned:
        x, y = y, 0.0 - x
    polygon = np.repeat(np.arange(len(counts)), counts)
    # Unlike `sum`, this adds in one order everywhere.
    areas = np.bincount(polygon, (x - x[after]) * (y + y[after] - 2 * y[ends - 1][polygon]))
    index, backward = np.arange(len(points)), (areas < 0)[polygon]
    start, end = np.where(backward, after, index), np.where(backward, index, after)
    edges = _closed(slabs.boundary(np.column_stack((x[start], y[start], x[end], y[end]))))
    corners, after = _straightened(edges[:, :2], _linked(edges))
    fills = slabs.trapezoids(np.hstack((corners, corners[after])))
    if turned:
        corners, fills = (each[..., ::-1] * (-1, 1) + 0.0 for each in (corners, fills))
    return Rings(corners, after, fills)


def _welded(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each as the roundest of those that are nearly the same, and its rank among the rest."""
    known, index = np.unique(values, return_inverse=True)
    apart = np.diff(known, prepend=-np.inf) > WELD
    # A fine curve is a long train of near values, which must not all become one.
    steps = np.floor((known - known[apart][apart.cumsum() - 1]) / (2 * WELD))
    first = apart | firsts(steps)
    group = first.cumsum() - 1
    roundest = np.lexsort((np.abs(known * 16 - np.rint(known * 16)), group))[first]
    return known[roundest][group][index], group[index]


def _closed(edges: np.ndarray) -> np.ndarray:
    """With the upright edges that lead from each loose end to a loose start."""
    ends = edges.reshape(-1, 2)
    x, y0, y1 = slabs.net_runs(ends[:, 0], ends[:, 1], np.tile((-1, 1), len(edges)))
    return np.concatenate((edges, np.column_stack((x, y0, x, y1))))


def _linked(edges: np.ndarray) -> np.ndarray:
    """The edge that follows each. Where several meet, it is the one across the empty corner."""
    start, end = keys(*edges.T[:2]), keys(*edges.T[2:])
    way = edges[:, 2:] - edges[:, :2]
    out, back = _bearing(way), _bearing(-way)
    leaving, arriving = np.lexsort((out, start)), np.lexsort((back, end))
    first = np.flatnonzero(firsts(start[leaving]))
    sizes = np.diff(first, append=len(edges))
    first, sizes = np.repeat(first, sizes), np.repeat(sizes, sizes)
    skips = out[leaving[first]] < back[arriving[first]]
    after = np.empty(len(edges), np.intp)
    after[arriving] = leaving[first + (np.arange(len(edges)) - first + skips) % sizes]
    return after


def _bearing(way: np.ndarray) -> np.ndarray:
    """It grows as the angle does, from 0 to 4."""
    across = way[:, 0] / (np.abs(way[:, 0]) + np.abs(way[:, 1]))
    return np.asarray(np.where(way[:, 1] >= 0, 1 - across, 3 + across))


def _straightened(corners: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Less the corners that lie along a straight run."""
    before = np.empty_like(after)
    before[after] = np.arange(len(after))
    straight = _lies_between(corners, corners[before], corners[after], 0.0)
    corners, before, after = _without(straight, corners, before, after)
    slack = slabs.slack(corners)
    nearly = _lies_between(corners, corners[before], corners[after], slack)
    start, end = _skipping(nearly, before), _skipping(nearly, after)
    # Many slight bends may add up to a curve, which is kept whole.
    strays = nearly & ~_lies_between(corners, corners[start], corners[end], slack)
    nearly &= ~nearly[start] & ~np.isin(start, start[strays])
    corners, _, after = _without(nearly, corners, before, after)
    return corners, after


def _lies_between(
    point: np.ndarray, start: np.ndarray, end: np.ndarray, slack: float | np.ndarray
) -> np.ndarray:
    (x, y), (across, down) = (point - start).T, (end - start).T
    along, aside, square = x * across + y * down, x * down - y * across, across**2 + down**2
    return np.asarray((along > 0) & (along < square) & (np.abs(aside) <= slack * np.sqrt(square)))


def _skipping(skipped: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Where each link leads once it has passed over these. The stride doubles every round."""
    links, going = links.copy(), np.arange(len(links))
    for _ in range(len(links).bit_length()):
        going = going[skipped[links[going]]]
        links[going] = links[links[going]]
    return links


def _without(
    dropped: np.ndarray, corners: np.ndarray, before: np.ndarray, after: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    kept = ~dropped
    number = kept.cumsum() - 1
    before, after = (number[_skipping(dropped, links)[kept]] for links in (before, after))
    return corners[kept], before, after
