"""A*, and with no goal Dijkstra's search, over a binary heap."""

from tickwork.kernel.systems.paths.compiled import Bytes, Indices, Wholes, entry, index, inline
from tickwork.kernel.systems.paths.units import (
    CELL_BITS,
    CELL_MASK,
    FAR,
    SLANT_BITS,
    STEP_X,
    STEP_Y,
    WALL,
)


@inline
def _is_before(total: int, tie: int, other_total: int, other_tie: int) -> bool:
    return (total < other_total) | ((total == other_total) & (tie < other_tie))


@inline
def _put(heap: Wholes, places: Indices, place: int, total: int, tie: int) -> None:
    """An entry is two numbers: the estimated total, and the tie-break with the cell under it."""
    heap[index(2 * place)], heap[index(2 * place + 1)] = total, tie
    places[index(tie & CELL_MASK)] = place


@inline
def _rise(heap: Wholes, places: Indices, place: int, total: int, tie: int) -> None:
    while place > 0:
        parent = (place - 1) >> 1
        above, above_tie = heap[index(2 * parent)], heap[index(2 * parent + 1)]
        if not _is_before(total, tie, above, above_tie):
            break
        _put(heap, places, place, above, above_tie)
        place = parent
    _put(heap, places, place, total, tie)


@inline
def _drop_first(heap: Wholes, places: Indices, last: int) -> None:
    place, child = 0, 1
    while child < last:
        left, right = 2 * child, 2 * child + 2
        child += _is_before(
            heap[index(right)], heap[index(right + 1)], heap[index(left)], heap[index(left + 1)]
        ) & (child + 1 < last)
        _put(heap, places, place, heap[index(2 * child)], heap[index(2 * child + 1)])
        place, child = child, 2 * child + 1
    _rise(heap, places, place, heap[index(2 * last)], heap[index(2 * last + 1)])


@entry
def search(
    costs: Wholes,
    moves: Bytes,
    stride: int,
    slant: int,
    cheapest: int,
    spent: Wholes,
    heap: Wholes,
    places: Indices,
    touched: Indices,
    count: int,
    has_goal: bool,
    goal_x: int,
    goal_y: int,
    budget: int,
    is_backward: bool,
) -> int:
    """Fill `spent` from the first `count` cells of `touched`. Returns how many that now lists.

    A step costs what the cell that it enters costs, or if `is_backward`, the one that it leaves.
    """
    for place in range(count):
        spent[touched[place]] = 0
        _put(heap, places, place, 0, touched[place])
    line_x, line_y = goal_x - touched[0] % stride, goal_y - touched[0] // stride
    straight = cheapest * has_goal
    bend = (straight * slant >> SLANT_BITS) - straight
    waiting = count
    while waiting:
        cell = heap[1] & CELL_MASK
        left_x, left_y = goal_x - cell % stride, goal_y - cell // stride
        if has_goal and left_x == 0 and left_y == 0:
            break
        waiting -= 1
        _drop_first(heap, places, waiting)
        for step in range(8):
            beside = cell + STEP_Y[step] * stride + STEP_X[step]
            cost = max(costs[index(cell if is_backward else beside)], cheapest)
            sum_ = spent[index(cell)] + (cost if step < 4 else cost * slant >> SLANT_BITS)
            before = spent[index(beside)]
            if (sum_ < before) & (sum_ <= budget) & (moves[index(cell)] >> step & 1 != 0):
                spent[index(beside)] = sum_
                place = waiting if before == FAR else places[index(beside)] + 0
                if before == FAR:
                    touched[index(count)] = beside
                    count, waiting = count + 1, waiting + 1
                x, y = left_x - STEP_X[step], left_y - STEP_Y[step]
                guess = max(abs(x), abs(y)) * straight + min(abs(x), abs(y)) * bend
                aside = abs(x * line_y - y * line_x) * has_goal
                _rise(heap, places, place, sum_ + guess, aside << CELL_BITS | beside)
    return count


@entry
def trace(
    costs: Wholes, moves: Bytes, stride: int, slant: int, spent: Wholes, start: int, end: int,
    route: Indices,
) -> int:  # fmt: skip
    """List a cheapest route backward, keeping near the straight line. Returns its length."""
    line_x, line_y = end % stride - start % stride, end // stride - start // stride
    cell, aside, length = end, 0, 1
    route[0] = end
    while cell != start:
        cost, best, best_aside = costs[index(cell)], cell, FAR
        for step in range(8):
            beside = cell + STEP_Y[step] * stride + STEP_X[step]
            before = spent[index(cell)] - (cost if step < 4 else cost * slant >> SLANT_BITS)
            then = aside + STEP_X[step] * line_y - STEP_Y[step] * line_x
            if (
                (spent[index(beside)] == before)
                & (before != WALL)
                & (moves[index(cell)] >> step & 1 != 0)
                & (abs(then) < abs(best_aside))
            ):
                best, best_aside = beside, then
        cell, aside = best, best_aside
        route[index(length)] = cell
        length += 1
    return length


@entry
def forget(costs: Wholes, spent: Wholes, touched: Indices, count: int) -> None:
    """Undo a search, in the time that it took rather than that of the whole grid."""
    for place in range(count):
        cell = touched[index(place)]
        spent[cell] = FAR if costs[cell] else WALL
