"""A tree of boxes with sixteen children a node, so quick to build that it is never mended.

Parts are sorted by size and then along a Z curve, and packed in that order. Node 0 says where the
root is and how many leaves there are. The leaves follow it, and then each level above.
"""

import numpy as np

from tickwork.kernel.systems.physics.compiled import inline, inner
from tickwork.kernel.systems.physics.lanes import WIDTH, bits, load
from tickwork.kernel.systems.physics.layout import Boxes, Indices, Record, Space, Tree
from tickwork.kernel.systems.physics.plane import lowest_bit, unsigned
from tickwork.kernel.systems.physics.sorting import sort

ROOT, LEAF_COUNT = 0, 1
_PART_BITS, _CELL_BITS = 24, 18
PARTS_IN_ALL_MAX = 1 << _PART_BITS
_PART_MASK = PARTS_IN_ALL_MAX - 1


def node_count(part_count: int) -> int:
    return part_count // (WIDTH - 1) + 10


@inline
def _interleaved(cell: int) -> int:
    cell &= (1 << _CELL_BITS) - 1
    cell = (cell | cell << 16) & 0x0000FFFF0000FFFF
    cell = (cell | cell << 8) & 0x00FF00FF00FF00FF
    cell = (cell | cell << 4) & 0x0F0F0F0F0F0F0F0F
    cell = (cell | cell << 2) & 0x3333333333333333
    return (cell | cell << 1) & 0x5555555555555555


@inline
def empty_lane(node: Record, lane: int) -> None:
    node.lefts[lane] = node.tops[lane] = np.inf
    node.rights[lane] = node.bottoms[lane] = -np.inf


@inline
def _put(tree: Tree, first: int, place: int, item: int, box: Record) -> None:
    node, lane = tree[unsigned(first + (place >> 4))], unsigned(place & WIDTH - 1)
    node.lefts[lane], node.tops[lane], node.items[lane] = box.left, box.top, item
    node.rights[lane], node.bottoms[lane] = box.right, box.bottom


@inner
def _close_level(tree: Tree, first: int, count: int) -> int:
    """Give the nodes that hold `count` items their own boxes. Returns how many there are."""
    nodes = max((count + WIDTH - 1) // WIDTH, 1)
    for lane in range(count - (nodes - 1) * WIDTH, WIDTH):
        empty_lane(tree[first + nodes - 1], lane)
    for at in range(first, first + nodes):
        node = tree[at]
        left, top, right, bottom = node.lefts[0], node.tops[0], node.rights[0], node.bottoms[0]
        for lane in range(1, WIDTH):
            left, top = min(left, node.lefts[lane]), min(top, node.tops[lane])
            right, bottom = max(right, node.rights[lane]), max(bottom, node.bottoms[lane])
        node.left, node.top, node.right, node.bottom = left, top, right, bottom
    return nodes


@inner
def build(space: Space, tree: Tree, boxes: Boxes, listed: Indices, count: int) -> None:
    """It also puts `listed` in the order of the leaves."""
    keys, fineness, left, top = space.keys, 0.0, np.inf, np.inf
    for at in range(count):
        box = boxes[listed[at]]
        fineness += 1 / max(box.right - box.left, box.bottom - box.top)
        left, top = min(left, box.left), min(top, box.top)
    # A harmonic mean, which the few large ones hardly move. The cells wrap round.
    cells_a_unit = fineness / max(count, 1)
    for at in range(count):
        box = boxes[listed[at]]
        size = max(box.right - box.left, box.bottom - box.top) * cells_a_unit
        column = int((0.5 * (box.left + box.right) - left) * cells_a_unit)
        row = int((0.5 * (box.top + box.bottom) - top) * cells_a_unit)
        rank = int(size > 4) + int(size > 24) + int(size > 200)
        curve = rank << 2 * _CELL_BITS | _interleaved(column) | _interleaved(row) << 1
        keys[at] = curve << _PART_BITS | listed[at]
    sort(keys, space.spare_keys, space.tallies, count, _PART_MASK)
    for at in range(count):
        part = listed[at] = unsigned(keys[at] & _PART_MASK)
        _put(tree, 1, at, part, boxes[part])
    first = 1
    nodes = tree[0].items[LEAF_COUNT] = _close_level(tree, first, count)
    while nodes > 1:
        for at in range(nodes):
            _put(tree, first + nodes, at, first + at, tree[first + at])
        first, nodes = first + nodes, _close_level(tree, first + nodes, nodes)
    tree[0].items[ROOT] = first


@inline
def lanes_meeting(node: Record, left: float, top: float, right: float, bottom: float) -> int:
    across = (load(node.lefts) <= right) & (load(node.rights) >= left)
    return bits(across & (load(node.tops) <= bottom) & (load(node.bottoms) >= top))


@inline
def leaves_in(tree: Tree, box: Record, queue: Indices) -> tuple[int, int]:
    """The span of `queue` that lists the leaves which meet `box`. Its sides are finite."""
    queue[0], start, end = tree[0].items[ROOT], 0, 1
    leaf_count = tree[0].items[LEAF_COUNT]
    while start < end and queue[start] > leaf_count:
        node = tree[queue[start]]
        lanes, start = lanes_meeting(node, box.left, box.top, box.right, box.bottom), start + 1
        while lanes:
            queue[end] = node.items[lowest_bit(lanes)]
            lanes, end = lanes & lanes - 1, end + 1
    return start, end


@inner
def parts_in(space: Space, tree: Tree, box: Record, count: int) -> int:
    """Add those that meet `box` to the `count` in `space.found`, in no order that matters."""
    queue, found = space.queue, space.found
    start, end = leaves_in(tree, box, queue)
    for at in range(start, end):
        node = tree[queue[at]]
        lanes = lanes_meeting(node, box.left, box.top, box.right, box.bottom)
        while lanes:
            found[count] = node.items[lowest_bit(lanes)]
            lanes, count = lanes & lanes - 1, count + 1
    return count


@inline
def parts_near(space: Space, box: Record) -> int:
    """List in `space.found` every part whose tight box meets `box`, and some others."""
    count = parts_in(space, space.still_tree, box, 0)
    return parts_in(space, space.loose_tree, box, count)


@inline
def overlap(a: Record, b: Record) -> bool:
    return bool(a.left <= b.right and b.left <= a.right and a.top <= b.bottom and b.top <= a.bottom)
