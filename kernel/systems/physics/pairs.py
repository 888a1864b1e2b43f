"""The broad phase: the pairs of parts that may touch, in an order that only their ids decide."""

import numpy as np

from tickwork.kernel.systems.physics import tree
from tickwork.kernel.systems.physics.compiled import entry, inline, inner
from tickwork.kernel.systems.physics.lanes import WIDTH
from tickwork.kernel.systems.physics.layout import (
    BOX,
    CIRCLE,
    EDGE,
    FILL,
    IS_ASLEEP,
    IS_DYNAMIC,
    MOVABLE,
    ONE_WAY,
    SENSOR,
    Batches,
    Record,
    Space,
    Tree,
    Words,
)
from tickwork.kernel.systems.physics.plane import lowest_bit, stirred, unsigned
from tickwork.kernel.systems.physics.sorting import sort
from tickwork.kernel.systems.physics.stored import A_SHIFT, B_SHIFT, INDEX_MASK, NUMBER_MASK


@inline
def bar_key(a: int, b: int) -> int:
    return int(int(min(a, b)) << 32 | max(a, b))


@inner
def bar_place(barred: Words, key: int) -> int:
    """Where the key is in that hash table, or would go. Its length is a power of two."""
    at = stirred(0, key) & len(barred) - 1
    while barred[at] and barred[at] != key:
        at = at + 1 & len(barred) - 1
    return at


@inline
def can_meet(space: Space, a: Record, b: Record) -> bool:
    """By their filters, and any joint between their bodies."""
    if a.body == b.body or not (a.category & b.mask and b.category & a.mask):
        return False
    if not space.barred_stamp:
        return True
    return not space.barred[bar_place(space.barred, bar_key(a.body, b.body))]


@inline
def _key(space: Space, a: Record, b: Record) -> int:
    """0 if the two have nothing to do with each other. A chain is always the first."""
    if (a.flags | b.flags) & SENSOR:
        if not (a.flags | b.flags) & MOVABLE or min(a.form, b.form) >= EDGE:
            return 0
    else:
        lively = IS_DYNAMIC | IS_ASLEEP
        if (a.flags & lively != IS_DYNAMIC and b.flags & lively != IS_DYNAMIC) or FILL in (
            a.form,
            b.form,
        ):
            return 0
    if not can_meet(space, a, b):
        return 0
    is_first = a.form >= EDGE or (b.form < EDGE and a.collider < b.collider)
    first, second = (a.collider, b.collider) if is_first else (b.collider, a.collider)
    # Signed, or numba would make a float of what is either this or 0, and round it.
    return int(np.int64(first << A_SHIFT | second << B_SHIFT | a.number | b.number))


@inner
def _pair_leaf(space: Space, at: int, other: Tree, is_own: bool, count: int) -> int:
    """Add the pairs between one leaf of the loose tree and the leaves of `other`."""
    leaf, queue, parts, keys = space.loose_tree[at], space.queue, space.parts, space.pair_keys
    start, end = tree.leaves_in(other, leaf, queue)
    for place in range(start, end):
        if is_own and queue[place] < at:
            continue
        near, is_itself = other[queue[place]], is_own and queue[place] == at
        ours = (
            tree.lanes_meeting(leaf, near.left, near.top, near.right, near.bottom)
            if near.left <= near.right
            else 0
        )
        while ours:
            lane = unsigned(lowest_bit(ours))
            ours &= ours - 1
            left, top = leaf.lefts[lane], leaf.tops[lane]
            theirs = tree.lanes_meeting(near, left, top, leaf.rights[lane], leaf.bottoms[lane])
            theirs &= (1 << lane) - 1 if is_itself else -1
            part = parts[leaf.items[lane]]
            while theirs:
                key = _key(space, part, parts[near.items[unsigned(lowest_bit(theirs))]])
                theirs &= theirs - 1
                if key:
                    if count < len(keys):
                        keys[count] = key
                    count += 1
    return count


@inline
def _batch(batches: Batches, place: int, a: int, b: int, pair: int) -> None:
    batch, lane = batches[unsigned(place >> 4)], unsigned(place & WIDTH - 1)
    batch.a[lane], batch.b[lane], batch.pair[lane] = a, b, pair


@inner
def _close(batches: Batches, count: int) -> int:
    """Fill the last with pair 0, which nothing reads."""
    while count % WIDTH:
        _batch(batches, count, 0, 0, 0)
        count += 1
    return count // WIDTH


@entry
def find_pairs(space: Space) -> int:
    """Returns the rows that it needs. With too few, the pairs stay stale."""
    count, loose = 0, space.loose_tree
    for at in range(1, loose[0].items[tree.LEAF_COUNT] + 1 if space.loose_count else 1):
        count = _pair_leaf(space, at, loose, True, count)
        count = _pair_leaf(space, at, space.still_tree, False, count)
        if count > 2 * len(space.pairs):
            break
    if count + 1 > len(space.pairs):
        return int(count + 1)
    keys, parts, pairs = space.pair_keys, space.parts, space.pairs
    sort(keys, space.spare_pair_keys, space.tallies, count, 0)
    boxes, rounds, odd, sleepers = 0, 0, 0, 0
    for at in range(1, count + 1):
        key = keys[at - 1]
        a, b = unsigned(key >> A_SHIFT), unsigned(key >> B_SHIFT & INDEX_MASK)
        if parts[a].form >= EDGE:
            a = unsigned(space.colliders[a].first + (key & NUMBER_MASK))
        pair = pairs[at]
        pair.key, pair.a, pair.b = key, a, b
        flags, form = parts[a].flags | parts[b].flags, max(parts[a].form, parts[b].form)
        if form > CIRCLE or flags & ONE_WAY:
            space.odd_pairs[odd] = at
            odd += 1
        elif form == BOX:
            _batch(space.box_batches, boxes, a, b, at)
            boxes += 1
        else:
            _batch(space.round_batches, rounds, a, b, at)
            rounds += 1
        if flags & (IS_ASLEEP | SENSOR) == IS_ASLEEP:
            space.sleeper_pairs[sleepers] = at
            sleepers += 1
    space.box_batch_count = _close(space.box_batches, boxes)
    space.round_batch_count = _close(space.round_batches, rounds)
    space.pair_count, space.odd_pair_count, space.sleeper_pair_count = count, odd, sleepers
    space.pairs_are_stale = 0
    return int(count + 1)
