"""Queries with no one radius, over a k-d tree.

Node 1 is the root, and n has the children 2n and 2n + 1. Each has half of its parent's points, so
a node's number says where they lie in `places`: x, y, radius and index by turns.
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
from tickwork.kernel.systems.near.limits import NODE_SIZE, RESULTS_MAX, TESTS_MAX

# What a visit to a node counts for, as it takes longer than one distance.
_VISIT_TESTS = 4


@inline
def _select(places: Floats, low: int, high: int, middle: int, axis: int) -> None:
    """Put the lower of places `low` to `high` before `middle`: Hoare's selection."""
    luck = high
    while low < high:
        luck = (luck * 48_271 + 1) & 0x7FFFFFFF
        pivot = places[index(4 * (low + (luck * (high - low + 1) >> 31)) + axis)]
        left, right = low, high
        while left <= right:
            while places[index(4 * left + axis)] < pivot:
                left += 1
            while places[index(4 * right + axis)] > pivot:
                right -= 1
            if left <= right:
                for part in range(4):
                    a, b = index(4 * left + part), index(4 * right + part)
                    places[a], places[b] = places[b], places[a]
                left, right = left + 1, right - 1
        low, high = left if right < middle else low, right if middle < left else high


@entry
def build(
    xs: GivenFloats, ys: GivenFloats, radii: GivenFloats, places: Floats, nodes: Floats, depth: int
) -> int:
    """Returns how many points it has: those that are finite."""
    count = 0
    for point in range(len(xs)):
        at = 4 * count
        places[at], places[at + 1] = xs[point], ys[point]
        places[at + 2], places[at + 3] = radii[point], point
        count += (abs(xs[point]) < math.inf) & (abs(ys[point]) < math.inf)
    for level in range(depth + 1):
        for part in range(1 << level):
            begin, end = count * part >> level, count * (part + 1) >> level
            left = top = lowest = math.inf
            right = bottom = -math.inf
            widest = 0.0
            for at in range(4 * begin, 4 * end, 4):
                x, y = places[index(at)], places[index(at + 1)]
                left, right, top, bottom = min(left, x), max(right, x), min(top, y), max(bottom, y)
                widest = max(widest, places[index(at + 2)])
                lowest = min(lowest, places[index(at + 3)])
            at = NODE_SIZE * ((1 << level) + part)
            nodes[at], nodes[at + 1], nodes[at + 2], nodes[at + 3] = left, right, top, bottom
            nodes[at + 4], nodes[at + 5] = widest, lowest
            if level < depth:
                middle = count * (2 * part + 1) >> level + 1
                _select(places, begin, end - 1, middle, bottom - top > right - left)
    return count


@inline
def _squared_gap(nodes: Floats, node: int, x: float, y: float) -> float:
    at = NODE_SIZE * node
    dx = max(max(nodes[index(at)] - x, x - nodes[index(at + 1)]), 0.0)
    dy = max(max(nodes[index(at + 2)] - y, y - nodes[index(at + 3)]), 0.0)
    return float(dx * dx + dy * dy)


@inline
def _is_before(squared: float, point: float, other_squared: float, other: float) -> bool:
    return (squared < other_squared) | ((squared == other_squared) & (point < other))


@entry
def nearest(
    places: Floats, nodes: Floats, depth: int, count: int, stack: Wholes,
    xs: GivenFloats, ys: GivenFloats, is_own: bool, radius: float, wanted: int,
    found: Wholes, squares: Floats,
) -> bool:  # fmt: skip
    """`wanted` for each point, in `found`, which comes as -1. Returns false if it gave up."""
    tests = 0
    for turn in range(count if is_own else len(xs)):
        point = int(places[4 * turn + 3]) if is_own else turn  # in this order, they share nodes
        x, y, first, held = xs[point], ys[point], point * wanted, 0
        worst, worst_point = radius * radius, math.inf
        stack[0], top = 1, int((abs(x) < math.inf) & (abs(y) < math.inf))
        while top:
            top, tests = top - 1, tests + _VISIT_TESTS
            node = stack[index(top)]
            lowest = nodes[index(NODE_SIZE * node + 5)]
            if not _is_before(_squared_gap(nodes, node, x, y), lowest, worst, worst_point):
                continue
            if not node >> depth:
                node *= 2
                is_second = _is_before(
                    _squared_gap(nodes, node + 1, x, y), nodes[index(NODE_SIZE * node + 11)],
                    _squared_gap(nodes, node, x, y), nodes[index(NODE_SIZE * node + 5)],
                )  # fmt: skip
                stack[index(top)], stack[index(top + 1)] = node + 1 - is_second, node + is_second
                top += 2
                continue
            part = node - (1 << depth)
            for at in range(count * part >> depth, count * (part + 1) >> depth):
                dx, dy = places[index(4 * at)] - x, places[index(4 * at + 1)] - y
                squared, other = dx * dx + dy * dy, places[index(4 * at + 3)]
                if _is_before(squared, other, worst, worst_point) & ~(is_own & (other == point)):
                    held = min(held + 1, wanted)
                    slot = first + held - 1
                    while slot > first and _is_before(
                        squared, other, squares[index(slot - 1)], found[index(slot - 1)]
                    ):
                        squares[index(slot)] = squares[index(slot - 1)]
                        found[index(slot)] = found[index(slot - 1)]
                        slot, tests = slot - 1, tests + 1
                    squares[index(slot)], found[index(slot)] = squared, int(other)
                    if held == wanted:
                        worst = squares[index(first + held - 1)]
                        worst_point = float(found[index(first + held - 1)])
        if tests > TESTS_MAX:
            return False
    return True


@entry
def list_overlaps(
    places: Floats, nodes: Floats, depth: int, count: int, stack: Wholes,
    xs: GivenFloats, ys: GivenFloats, radii: GivenFloats, is_own: bool, pairs: Indices,
) -> int:  # fmt: skip
    """As many as fit, each as two indices. Returns how many there are, or -1 if it gave up."""
    total = tests = 0
    for turn in range(count if is_own else len(xs)):
        point = int(places[4 * turn + 3]) if is_own else turn
        x, y, radius = xs[point], ys[point], radii[point]
        stack[0], top = 1, int((abs(x) < math.inf) & (abs(y) < math.inf))
        while top:
            top, tests = top - 1, tests + _VISIT_TESTS
            node = stack[index(top)]
            reach = radius + nodes[index(NODE_SIZE * node + 4)]
            if _squared_gap(nodes, node, x, y) > reach * reach:
                continue
            if not node >> depth:
                stack[index(top)], stack[index(top + 1)], top = 2 * node, 2 * node + 1, top + 2
                continue
            part = node - (1 << depth)
            for at in range(count * part >> depth, count * (part + 1) >> depth):
                dx, dy = places[index(4 * at)] - x, places[index(4 * at + 1)] - y
                reach, other = radius + places[index(4 * at + 2)], int(places[index(4 * at + 3)])
                if (dx * dx + dy * dy <= reach * reach) & ~(is_own & (other <= point)):
                    if 2 * total < len(pairs):
                        pairs[index(2 * total)], pairs[index(2 * total + 1)] = point, other
                    total += 1
        if (tests > TESTS_MAX) | (total > RESULTS_MAX):
            return -1
    return total
