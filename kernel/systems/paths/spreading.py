"""What covers a whole grid: distances to goals, the way that they fall, and regions."""

import math

from tickwork.kernel.systems.paths.compiled import (
    Bytes,
    Floats,
    GivenFloats,
    Indices,
    Wholes,
    entry,
    index,
    inline,
)
from tickwork.kernel.systems.paths.units import FAR, SLANT_BITS, STEP_X, STEP_Y

_ALONG_MAX = 2**32


@inline
def _cost(costs: Wholes, cheapest: int, cell: int) -> int:
    """A goal in a wall costs the least. `costs` is empty if all do, to spare the CPU's cache."""
    return max(int(costs[index(cell)]), cheapest) if len(costs) else cheapest


@inline
def _offer(spent: Wholes, front: Indices, count: int, cell: int, offer: int) -> int:
    """With no branch, since none could be predicted."""
    before: int = spent[index(cell)]
    spent[index(cell)] = min(before, offer)
    front[index(count)] = cell
    return count + (before == FAR)


@entry
def spread(
    costs: Wholes, moves: Bytes, stride: int, slant: int, cheapest: int, spent: Wholes,
    front: Indices, ready: Indices, count: int,
) -> None:  # fmt: skip
    """Fill `spent` with the cost of reaching the nearest of the first `count` cells of `front`.

    No step costs less than `cheapest`, so the cells within that much of the nearest unsettled one
    cannot improve each other. They are settled together, in any order, and no heap is needed.
    """
    for place in range(count):
        spent[front[place]] = 0
    limit = 0
    while count:
        limit += cheapest
        kept = settled = 0
        for place in range(count):
            cell = front[index(place)]
            front[index(kept)] = ready[index(settled)] = cell
            settled += spent[cell] < limit
            kept = place + 1 - settled
        count = kept
        for place in range(settled):
            cell = ready[index(place)]
            cost, ways = _cost(costs, cheapest, cell), moves[cell]
            offer, slanted = spent[cell] + cost, spent[cell] + (cost * slant >> SLANT_BITS)
            count = _offer(spent, front, count, cell + 1, offer)
            count = _offer(spent, front, count, cell - 1, offer)
            count = _offer(spent, front, count, cell + stride, offer)
            count = _offer(spent, front, count, cell - stride, offer)
            if ways & 16:
                count = _offer(spent, front, count, cell + stride + 1, slanted)
            if ways & 32:
                count = _offer(spent, front, count, cell + stride - 1, slanted)
            if ways & 64:
                count = _offer(spent, front, count, cell - stride - 1, slanted)
            if ways & 128:
                count = _offer(spent, front, count, cell - stride + 1, slanted)


@entry
def label(costs: Wholes, moves: Bytes, stride: int, regions: Indices, stack: Indices) -> None:
    """Number the regions from 1, in the order of their first cells."""
    number = 0
    for first in range(len(costs)):
        if costs[first] and not regions[first]:
            number += 1
            regions[first], stack[0], count = number, first, 1
            while count:
                count -= 1
                cell = stack[index(count)]
                for step in range(8):
                    beside = index(cell + STEP_Y[step] * stride + STEP_X[step])
                    if (
                        (moves[cell] >> step & 1 != 0)
                        & (costs[beside] > 0)
                        & (regions[beside] == 0)
                    ):
                        regions[beside], stack[index(count)] = number, beside
                        count += 1


@inline
def _total_by(
    costs: Wholes, moves: Bytes, stride: int, slant: int, cheapest: int, spent: Wholes, cell: int,
    step: int,
) -> int:  # fmt: skip
    """What is left to pay by way of that step: `FAR` or more, if it is barred."""
    beside = cell + STEP_Y[step] * stride + STEP_X[step]
    cost, beyond = _cost(costs, cheapest, beside), spent[index(beside)]
    is_barred = (beyond < 0) | (moves[index(cell)] >> step & 1 == 0)
    total: int = beyond + (cost if step < 4 else cost * slant >> SLANT_BITS)
    return total | int(is_barred) * FAR


@inline
def _best_step(
    costs: Wholes, moves: Bytes, stride: int, slant: int, cheapest: int, spent: Wholes, cell: int,
    aim_x: int, aim_y: int,
) -> int:  # fmt: skip
    """Of the steps that leave least to pay, the one most along the aim. -1 if there is none."""
    least = spent[index(cell)]
    if least < 0:
        least = FAR
        for step in range(8):
            least = min(least, _total_by(costs, moves, stride, slant, cheapest, spent, cell, step))
    best = 0
    for step in range(8):
        is_least = _total_by(costs, moves, stride, slant, cheapest, spent, cell, step) == least
        # 99 / 70 is the length of a diagonal.
        along = (STEP_X[step] * aim_x + STEP_Y[step] * aim_y) * (99 if step < 4 else 70)
        best = max(best, is_least * ((along + _ALONG_MAX) * 8 + 7 - step))
    return 7 - best % 8 if (best > 0) & (least < FAR) else -1


@entry
def next_place(
    costs: Wholes, moves: Bytes, stride: int, slant: int, cheapest: int, spent: Wholes,
    goals: Wholes, cell: int,
) -> int:  # fmt: skip
    aim_x = (goals[0] % stride - cell % stride) * (len(goals) == 1)
    aim_y = (goals[0] // stride - cell // stride) * (len(goals) == 1)
    step = _best_step(costs, moves, stride, slant, cheapest, spent, cell, aim_x, aim_y)
    return cell + STEP_Y[step] * stride + STEP_X[step] if step >= 0 and spent[cell] else cell


@inline
def _first_from(goals: Wholes, cell: int) -> int:
    low, high = 0, len(goals) - 1
    while low < high:
        middle = (low + high) >> 1
        if goals[middle] < cell:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _nearest(goal_xs: GivenFloats, goal_ys: GivenFloats, x: float, y: float) -> int:
    best, least = 0, math.inf
    for goal in range(len(goal_xs)):
        squared = (goal_xs[goal] - x) * (goal_xs[goal] - x)
        squared += (goal_ys[goal] - y) * (goal_ys[goal] - y)
        if squared < least:
            best, least = goal, squared
    return best


@entry
def steer(
    costs: Wholes, moves: Bytes, stride: int, slant: int, cheapest: int, spent: Wholes,
    goals: Wholes, goal_xs: GivenFloats, goal_ys: GivenFloats,
    left: float, top: float, size: float,
    xs: GivenFloats, ys: GivenFloats, to_xs: Floats, to_ys: Floats,
) -> None:  # fmt: skip
    """Unit vectors toward the centre of each point's next cell. `goals` rise, and are not empty."""
    width, height = stride - 2, len(spent) // stride - 2
    goal_x, goal_y, is_aimed = goals[0] % stride - 1, goals[0] // stride - 1, len(goals) == 1
    for point in range(len(xs)):
        x, y = xs[point], ys[point]
        to_x, to_y = x, y
        if abs(x) + abs(y) < math.inf:
            across, down = (x - left) / size, (y - top) / size
            column = int(min(max(across, 0.0), width - 1.0))
            row = int(min(max(down, 0.0), height - 1.0))
            is_inside = (across >= 0) & (across < width) & (down >= 0) & (down < height)
            cell = (row + 1) * stride + column + 1
            here = spent[index(cell)]
            if here == 0:
                goal = _first_from(goals, cell)
                to_x, to_y = goal_xs[goal], goal_ys[goal]
            elif (here > 0) & (not is_inside):
                to_x, to_y = left + (column + 0.5) * size, top + (row + 0.5) * size
            else:
                aim_x, aim_y = (goal_x - column) * is_aimed, (goal_y - row) * is_aimed
                step = _best_step(costs, moves, stride, slant, cheapest, spent, cell, aim_x, aim_y)
                if step >= 0:
                    to_x = left + (column + STEP_X[step] + 0.5) * size
                    to_y = top + (row + STEP_Y[step] + 0.5) * size
                elif here < 0:
                    goal = _nearest(goal_xs, goal_ys, x, y)
                    to_x, to_y = goal_xs[goal], goal_ys[goal]
        to_x, to_y = to_x - x, to_y - y
        length = math.sqrt(to_x * to_x + to_y * to_y)
        is_moving = (length > 0) & (length < math.inf)
        to_xs[point] = to_x / length if is_moving else 0.0
        to_ys[point] = to_y / length if is_moving else 0.0
