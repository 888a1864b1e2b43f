"""Queries of one radius, over points sorted into square cells of that size.

Rows of cells are wound round a ring of buckets, so that a far point costs no memory, and the three
cells of a row that a query needs lie together. `starts` has where each bucket begins in `places`
(x and y by turns) and `ids`. Points that are not finite are left out.
"""

import math

from tickwork.kernel.systems.near.compiled import (
    Floats,
    GivenFloats,
    Indices,
    Wholes,
    entry,
    index,
    inline,
)
from tickwork.kernel.systems.near.limits import PUSH_UNIT

_CELL_MAX = float(2**36)


@inline
def _row_step(ring: int) -> int:
    """The golden ratio spreads the rows evenly."""
    return ring * 633 >> 10


@inline
def _bucket(x: float, y: float, scale: float, ring: int) -> int:
    column = int(min(max(x * scale, -_CELL_MAX), _CELL_MAX) + _CELL_MAX)
    row = int(min(max(y * scale, -_CELL_MAX), _CELL_MAX) + _CELL_MAX)
    return int(index(column + row * _row_step(ring)) % index(ring))


@inline
def _wrapped(bucket: int, ring: int) -> int:
    return bucket + ring * ((bucket < 0) - (bucket >= ring))


@inline
def _is_finite(x: float, y: float) -> bool:
    return (abs(x) < math.inf) & (abs(y) < math.inf)


@entry
def fill(
    xs: GivenFloats, ys: GivenFloats, homes: Indices,
    starts: Indices, places: Floats, ids: Indices, scale: float,
) -> None:  # fmt: skip
    """`starts` comes as zeros."""
    ring = len(starts) - 1
    for point in range(len(xs)):
        if _is_finite(xs[point], ys[point]):
            homes[point] = _bucket(xs[point], ys[point], scale, ring)
            starts[homes[point]] += 1
    total = 0
    for bucket in range(ring + 1):
        total += starts[bucket]
        starts[bucket] = total
    for point in range(len(xs) - 1, -1, -1):
        x, y, home = xs[index(point)], ys[index(point)], homes[index(point)]
        if _is_finite(x, y):
            at = starts[home] - 1
            starts[home], ids[index(at)] = at, point
            places[index(2 * at)], places[index(2 * at + 1)] = x, y


@inline
def _around(
    starts: Indices, places: Floats, scale: float, x: float, y: float, squared_max: float,
    first: int, found: Indices,
) -> int:  # fmt: skip
    """List the places that are near enough. Returns how many.

    If `first` is not 0, the point's own place is the one before. Then only the rest of its row and
    the next row are searched, so that each pair is met once.
    """
    ring, count, is_half = len(starts) - 1, 0, int(first > 0)
    home = _bucket(x, y, scale, ring)
    for row in range(is_half - 1, 2):
        skipped = is_half * (row == 0)
        low = _wrapped(home + row * _row_step(ring) - 1 + skipped, ring)
        begin, high = first if skipped else starts[index(low)] + 0, low + 3 - skipped
        while high > 0:  # twice where the ring closes
            for at in range(begin, starts[index(min(high, ring))]):
                dx, dy = places[index(2 * at)] - x, places[index(2 * at + 1)] - y
                found[index(count)] = at
                count += dx * dx + dy * dy <= squared_max
            begin, high = 0, high - ring
    return count


@entry
def count_tests(xs: GivenFloats, ys: GivenFloats, starts: Indices, scale: float) -> int:
    ring, total = len(starts) - 1, 0
    for point in range(len(xs)):
        if _is_finite(xs[point], ys[point]):
            home = _bucket(xs[point], ys[point], scale, ring)
            for row in range(-1, 2):
                low = _wrapped(home + row * _row_step(ring) - 1, ring)
                total += starts[index(min(low + 3, ring))] - (starts[index(low)] + 0)
                total += starts[index(max(low + 3 - ring, 0))]
    return total


@entry
def count_near(
    starts: Indices, places: Floats, ids: Indices, scale: float, radius: float, found: Indices,
    xs: GivenFloats, ys: GivenFloats, is_own: bool, counts: Wholes,
) -> None:  # fmt: skip
    for point in range(len(xs)):
        x, y = xs[point], ys[point]
        if _is_finite(x, y):
            counts[point] = _around(starts, places, scale, x, y, radius * radius, 0, found) - is_own


@entry
def list_pairs(
    starts: Indices, places: Floats, ids: Indices, scale: float, radius: float, found: Indices,
    xs: GivenFloats, ys: GivenFloats, is_own: bool, pairs: Indices,
) -> int:  # fmt: skip
    """As many as fit, each as two indices. Returns how many there are."""
    total = 0
    for turn in range(starts[-1] + 0 if is_own else len(xs)):
        point = ids[turn] + 0 if is_own else turn
        x, y = xs[index(point)], ys[index(point)]
        if _is_finite(x, y):
            count = _around(
                starts, places, scale, x, y, radius * radius, (turn + 1) * is_own, found
            )
            for hit in range(min(count, len(pairs) // 2 - total)):
                other, at = ids[found[hit]] + 0, 2 * (total + hit)
                pairs[index(at)] = min(point, other) if is_own else point
                pairs[index(at + 1)] = max(point, other) if is_own else other
            total += count
    return total


@entry
def sort_pairs(
    pairs: Indices, spare: Indices, tallies: Indices, firsts: Wholes, seconds: Wholes
) -> None:
    """By counting: on the second index, and then on the first. `tallies` has one for each index."""
    for key in range(1, -1, -1):
        for point in range(len(tallies)):
            tallies[point] = 0
        for pair in range(len(firsts)):
            tallies[pairs[index(2 * pair + key)]] += 1
        total = 0
        for point in range(len(tallies)):
            tallies[point], total = total, total + tallies[point]
        for pair in range(len(firsts)):
            point = pairs[index(2 * pair + key)]
            at = tallies[point] + 0
            tallies[point] = at + 1
            spare[index(2 * at)] = pairs[index(2 * pair)]
            spare[index(2 * at + 1)] = pairs[index(2 * pair + 1)]
        pairs, spare = spare, pairs
    for pair in range(len(firsts)):
        firsts[pair], seconds[pair] = pairs[index(2 * pair)], pairs[index(2 * pair + 1)]


@entry
def separate(
    starts: Indices, places: Floats, ids: Indices, scale: float, radius: float, found: Indices,
    limit: float, sums: Wholes, push_xs: Floats, push_ys: Floats,
) -> None:  # fmt: skip
    """`sums` and the pushes come as zeros."""
    for at in range(starts[-1] + 0):
        x, y = places[index(2 * at)], places[index(2 * at + 1)]
        sum_x = sum_y = 0
        for hit in range(_around(starts, places, scale, x, y, radius * radius, at + 1, found)):
            other = 2 * found[index(hit)]
            dx, dy = x - places[index(other)], y - places[index(other + 1)]
            distance = math.sqrt(dx * dx + dy * dy)
            strength = (1 / distance - 1 / radius) * PUSH_UNIT
            if distance == 0:  # any direction will do, if each pair has its own
                own, its = ids[at] + 0, ids[found[hit]] + 0
                mixed = min(own, its) * 40_503 + max(own, its) * 30_011
                dx, dy = (mixed & 255) - 127.5, (mixed >> 8 & 255) - 127.5
                strength = (PUSH_UNIT if own < its else -PUSH_UNIT) / math.sqrt(dx * dx + dy * dy)
            push_x, push_y = int(dx * strength), int(dy * strength)
            sum_x, sum_y = sum_x + push_x, sum_y + push_y
            sums[index(other)] -= push_x
            sums[index(other + 1)] -= push_y
        sums[index(2 * at)] += sum_x
        sums[index(2 * at + 1)] += sum_y
    for at in range(starts[-1] + 0):
        x, y = sums[index(2 * at)] / PUSH_UNIT, sums[index(2 * at + 1)] / PUSH_UNIT
        length = math.sqrt(x * x + y * y)
        share = limit / length if length > limit else 1.0
        push_xs[ids[at]], push_ys[ids[at]] = x * share, y * share


@entry
def gather(
    starts: Indices, places: Floats, ids: Indices, scale: float, radius: float, found: Indices,
    vxs: GivenFloats, vys: GivenFloats, counts: Wholes, means: Floats,
) -> None:  # fmt: skip
    """`means` is four arrays end to end: the neighbours' offset and velocity, each as x and y."""
    size = len(counts)
    for at in range(starts[-1] + 0):
        x, y, point = places[index(2 * at)], places[index(2 * at + 1)], ids[at] + 0
        dx = dy = vx = vy = 0.0
        count = _around(starts, places, scale, x, y, radius * radius, 0, found) - 1
        for hit in range(count + 1):
            other = found[index(hit)] + 0
            if other != at:
                dx, dy = (
                    dx + (places[index(2 * other)] - x),
                    dy + (places[index(2 * other + 1)] - y),
                )
                vx, vy = vx + vxs[ids[index(other)]], vy + vys[ids[index(other)]]
        counts[point], count = count, max(count, 1)
        means[point], means[size + point] = dx / count, dy / count
        means[2 * size + point], means[3 * size + point] = vx / count, vy / count
