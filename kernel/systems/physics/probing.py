"""The compiled side of every query. A ray is a cast of a point, and an overlap goes nowhere."""

from typing import Annotated

import numpy as np

from tickwork.kernel.systems.compiling.shared import Shared
from tickwork.kernel.systems.physics import hulls, intake
from tickwork.kernel.systems.physics.casting import MISS, cast, gap_to, lets_through
from tickwork.kernel.systems.physics.compiled import entry, inner
from tickwork.kernel.systems.physics.components import ShapeKind
from tickwork.kernel.systems.physics.lanes import bits, least, load, most, store
from tickwork.kernel.systems.physics.layout import (
    EDGE,
    FILL,
    NODE,
    SENSOR,
    SHAPE,
    Indices,
    Record,
    Space,
    Tree,
)
from tickwork.kernel.systems.physics.manifolds import UPWARD_MIN
from tickwork.kernel.systems.physics.plane import cross, facing, lowest_bit, scaled
from tickwork.kernel.systems.physics.tree import LEAF_COUNT, ROOT

NEAREST, EVERY, OVERLAPS = range(3)
# The `kind` of a probe that has no shape.
POINT = -1
QUESTION = np.dtype([("start", "c16"), ("end", "c16"), ("ignored", "i8")])
# `rank` is the collider's index and the part's number. An overlap's `fraction` is its gap.
ANSWER = np.dtype(
    {
        "names": ["entity", "collider", "point", "normal", "fraction", "query", "rank"],
        "formats": ["i8", "i8", "c16", "c16", "f8", "i8", "i8"],
    }
)
_POLYGON = ShapeKind.polygon.value
# In metres. Shapes that overlap by less only touch.
_GRAZE = 1e-4
# What waits to be visited is one number: how soon it is met, whether it is a part, and which.
_IS_PART, _SOON_SHIFT, _SOON_STEPS = 1 << 31, 32, 2.0**24


class Probe(Shared):
    questions: Annotated[np.ndarray, QUESTION]
    answers: Annotated[np.ndarray, ANSWER]
    # A `Collider`'s fields, with a polygon's corners already in `shapes`.
    kind: int
    width: float
    height: float
    radius: float
    x: float
    y: float
    angle: float
    # Scratch, of one row.
    shapes: Annotated[np.ndarray, SHAPE]
    nodes: Annotated[np.ndarray, NODE]

    def __init__(self) -> None:
        super().__init__()
        self.allocate(1, "shapes", "nodes")
        self.make_room(1, 64)

    def make_room(self, question_count: int, answer_count: int) -> None:
        if len(self.questions) < question_count:
            self.reserve(question_count, "questions")
            self.question_bytes = self.questions.view(np.uint8).data
        if len(self.answers) < answer_count:
            self.reserve(answer_count, "answers")
            self.answer_bytes = self.answers.view(np.uint8).data


@inner
def _cross_sides(space: Space, part: int, start: complex, move: complex) -> tuple[float, complex]:
    """A ray into a sharp shape. Sides that share a corner agree on which way the ray passes it."""
    hull, form = space.hulls[0], space.parts[part].form
    hulls.set_part(space, hull, part, start)
    for at in range(0 if form == FILL else 1 if form == EDGE else hull.count):
        first, second = hull.corners[at], hulls.next_corner(hull, at)
        before, after = cross(move, first), cross(move, second)
        if before >= 0 >= after and before > after:
            share = cross(first, second) / (after - before)
            if 0 <= share <= 1 and not lets_through(space, part, hull.normals[at], UPWARD_MIN):
                return share, hull.normals[at]
    return MISS, 0j


@inner
def _test(
    space: Space, part: int, start: complex, move: complex, is_point: bool, mode: int
) -> tuple[float, complex, complex]:
    if is_point and mode != OVERLAPS and not space.shapes[part].radius:
        share, normal = _cross_sides(space, part, start, move)
        return share, normal, start + scaled(move, share)
    graze = _GRAZE * space.meter
    if is_point or mode == OVERLAPS:
        gap, normal, point = gap_to(space, part, start)
        if mode == OVERLAPS:
            return gap if gap < (graze if is_point else -graze) else MISS, normal, point
        if gap < 0:
            return MISS, normal, point
    elif cast(space, part, start, move, graze, 0.0, UPWARD_MIN)[0] == MISS:
        return MISS, 0j, 0j
    share, normal, point = cast(space, part, start, move, 0.0, 0.0, UPWARD_MIN)
    return MISS if share == MISS else min(share, 1.0), normal, point


@inner
def _open(
    space: Space, scratch: Record, tree: Tree, at: int, low: complex, high: complex,
    inverse: complex, limit: float, top: int,
) -> int:  # fmt: skip
    """Stack the children that the box from `low` to `high` meets on its way, the nearest last."""
    node, stack, bottom = tree[at], space.keys, top
    lefts, rights = load(node.lefts), load(node.rights)
    x0, x1 = (lefts - high.real) * inverse.real, (rights - low.real) * inverse.real
    y0 = (load(node.tops) - high.imag) * inverse.imag
    y1 = (load(node.bottoms) - low.imag) * inverse.imag
    enter = most(most(least(x0, x1), least(y0, y1)), 0.0)
    lanes = bits((enter <= least(least(most(x0, x1), most(y0, y1)), limit)) & (lefts <= rights))
    store(scratch.lefts, enter)
    mark = _IS_PART if at <= tree[0].items[LEAF_COUNT] else 0
    while lanes:
        lane, place = lowest_bit(lanes), top
        key = int(scratch.lefts[lane] * _SOON_STEPS) << _SOON_SHIFT | mark | node.items[lane]
        while place > bottom and stack[place - 1] < key:
            stack[place] = stack[place - 1]
            place -= 1
        stack[place] = key
        lanes, top = lanes & lanes - 1, top + 1
    return top


@entry
def ask(
    space: Space, probe: Probe, generations: Indices, count: int, mode: int, mask: int,
    sensors: bool,
) -> int:  # fmt: skip
    """Returns the number of answers, which may be more than there was room for."""
    shape, hull, is_point, total = probe.shapes[0], space.hulls[1], probe.kind == POINT, 0
    if is_point:
        hull.count, hull.radius, hull.centroid, hull.corners[0] = 1, 0.0, 0j, 0j
    else:
        shape.radius = probe.radius
        if probe.kind != _POLYGON:
            intake.shape_simply(shape, probe.kind, probe.width, probe.height, probe.radius)
        intake.finish_shape(shape)
        hulls.set_hull(hull, shape, complex(probe.x, probe.y), facing(probe.angle))
    low = complex(hulls.lowest(hull, 1 + 0j), hulls.lowest(hull, 1j))
    high = -complex(hulls.lowest(hull, -1 + 0j), hulls.lowest(hull, -1j))
    for query in range(count):
        question = probe.questions[query]
        start, move, limit = question.start, question.end - question.start, 1.0
        # The trees are walked in float32, with enough to spare for its rounding.
        size = abs(start.real) + abs(start.imag) + abs(move.real) + abs(move.imag)
        spare = scaled(1 + 1j, hull.radius + 1e-6 * size)
        inverse = complex(
            min(max(1 / move.real, -1e20), 1e20), min(max(1 / move.imag, -1e20), 1e20)
        )
        if mode == NEAREST:
            answer = probe.answers[query]
            answer.entity = answer.collider = 0
            answer.point, answer.normal, answer.fraction = question.end, 0j, 1.0
            answer.query, answer.rank, total = query, 1 << 62, query + 1
        for which in range(2):
            tree = space.loose_tree if which else space.still_tree
            space.keys[0], top = tree[0].items[ROOT], 1
            while top:
                top -= 1
                key = space.keys[top]
                item = key & _IS_PART - 1
                if key >> _SOON_SHIFT > limit * _SOON_STEPS + 1:
                    continue
                if not key & _IS_PART:
                    near, far = start + low - spare, start + high + spare
                    top = _open(space, probe.nodes[0], tree, item, near, far, inverse, limit, top)
                    continue
                part = space.parts[item]
                collider = space.colliders[part.collider]
                if (
                    not part.category & mask
                    or (part.flags & SENSOR and not sensors)
                    or question.ignored == collider.id
                    or question.ignored == collider.owner_id
                    or generations[part.collider - 1] != part.generation
                    or generations[part.body - 1] != collider.owner_id >> 32
                ):
                    continue
                share, normal, point = _test(space, item, start, move, is_point, mode)
                if share == MISS:
                    continue
                rank, row = int(part.collider) << 32 | part.number, total
                if mode != NEAREST:
                    total += 1
                elif share < limit or (share == limit and rank < probe.answers[query].rank):
                    limit, row = share, query
                else:
                    continue
                if row < len(probe.answers):
                    answer = probe.answers[row]
                    answer.entity, answer.collider = collider.owner_id, collider.id
                    answer.point, answer.normal = point + 0j, normal + 0j
                    answer.fraction, answer.query, answer.rank = share + 0.0, query, rank
    return total
