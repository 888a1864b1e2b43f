"""Straight lines over cells: who sees whom, fields of view, and short cuts in a route."""

from tickwork.kernel.systems.paths.compiled import (
    Bytes,
    Indices,
    Wholes,
    entry,
    index,
    inline,
    inner,
)
from tickwork.kernel.systems.paths.units import FAR


@inner
def _sees(costs: Wholes, stride: int, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Where the line passes just between two cells, it may take the lower ones or the higher."""
    major, minor, along, aside = to_x - x, to_y - y, 1, stride
    if abs(minor) > abs(major):
        major, minor, along, aside = minor, major, stride, 1
    along, aside = -along if major < 0 else along, -aside if minor < 0 else aside
    major, minor = abs(major), abs(minor)
    cell, error, by_near, by_far = (y + 1) * stride + x + 1, 0, True, True
    for _ in range(major - 1):
        error += 2 * minor
        is_over = error > major
        cell, error = cell + along + aside * is_over, error - 2 * major * is_over
        by_near &= costs[index(cell)] > 0
        by_far &= costs[index(cell + aside * (error == major))] > 0
        if not (by_near | by_far):
            return False
    return True


@entry
def sees(costs: Wholes, stride: int, x: int, y: int, to_x: int, to_y: int) -> bool:
    """Both cells are in the grid."""
    return _sees(costs, stride, x, y, to_x, to_y)


@entry
def sees_many(
    costs: Wholes, stride: int, xs: Wholes, ys: Wholes, to_xs: Wholes, to_ys: Wholes, seen: Bytes
) -> None:
    width, height = stride - 2, len(costs) // stride - 2
    for line in range(len(xs)):
        x, y, to_x, to_y = xs[line], ys[line], to_xs[line], to_ys[line]
        if (x | y | to_x | to_y >= 0) & (max(x, to_x) < width) & (max(y, to_y) < height):
            seen[line] = _sees(costs, stride, x, y, to_x, to_y)


@inline
def _push(stack: Wholes, top: int, depth: int, low: int, low_2: int, high: int, high_2: int) -> int:
    stack[top], stack[top + 1], stack[top + 2] = depth, low, low_2
    stack[top + 3], stack[top + 4] = high, high_2
    return top + 5


@entry
def cast(
    costs: Wholes, stride: int, x: int, y: int, depth_max: int, squared_max: float,
    seen: Bytes, seen_stride: int, seen_eye: int, stack: Wholes,
) -> None:  # fmt: skip
    """Symmetric shadowcasting, a quarter at a time, into a window that has the eye at `seen_eye`.

    A beam lies between two slopes, each a fraction. Waiting beams are a wall's width apart or
    more, so there are at most `2 * depth_max + 2`.
    """
    width, height, eye = stride - 2, len(costs) // stride - 2, (y + 1) * stride + x + 1
    seen[seen_eye] = 1
    for quarter in range(4):
        ahead_x, ahead_y = (quarter == 0) - (quarter == 1), (quarter == 2) - (quarter == 3)
        top = _push(stack, 0, 1, -1, 1, 1, 1)
        while top:
            top -= 5
            depth, low, low_under = stack[top], stack[top + 1], stack[top + 2]
            high, high_under, was_open = stack[top + 3], stack[top + 4], False
            if depth > depth_max:
                continue
            first = (2 * depth * low + low_under) // (2 * low_under)
            last = -((high_under - 2 * depth * high) // (2 * high_under))
            for side in range(first, last + 1):
                dx = ahead_x * depth + abs(ahead_y) * side
                dy = ahead_y * depth + abs(ahead_x) * side
                is_inside = (x + dx >= 0) & (x + dx < width) & (y + dy >= 0) & (y + dy < height)
                is_open = is_inside and costs[index(eye + dy * stride + dx)] > 0
                is_lit = (side * low_under >= depth * low) & (side * high_under <= depth * high)
                if is_inside & (is_lit | (not is_open)) & (dx * dx + dy * dy <= squared_max):
                    seen[index(seen_eye + dy * seen_stride + dx)] = 1
                if is_open & (not was_open) & (side > first):
                    low, low_under = 2 * side - 1, 2 * depth
                if was_open & (not is_open):
                    top = _push(stack, top, depth + 1, low, low_under, 2 * side - 1, 2 * depth)
                was_open = is_open
            if was_open:
                top = _push(stack, top, depth + 1, low, low_under, high, high_under)


@inline
def _is_short_cut(costs: Wholes, stride: int, cell: int, end: int, dearest: int) -> bool:
    """Whether the line between their centres touches no wall, and nothing that costs more."""
    dx, dy = end % stride - cell % stride, end // stride - cell // stride
    across, down = -1 if dx < 0 else 1, -stride if dy < 0 else stride
    dx, dy = abs(dx), abs(dy)
    error = dx - dy
    while cell != end:
        if error == 0:  # through a corner
            if min(costs[cell + across], costs[cell + down]) == 0:
                return False
            cell, error = cell + across + down, 2 * (dx - dy)
        elif error > 0:
            cell, error = cell + across, error - 2 * dy
        else:
            cell, error = cell + down, error + 2 * dx
        if (costs[cell] == 0) | (costs[cell] > dearest):
            return False
    return True


@entry
def straighten(costs: Wholes, stride: int, route: Indices) -> int:
    """Keep only the cells at which a walker must turn. Returns how many there are."""
    kept, corner, cheapest = 1, 0, FAR
    for place in range(1, len(route)):
        cell = route[place] + 0
        cheapest = min(cheapest, costs[cell])
        if place + 1 < len(route) and cell - (route[place - 1] + 0) == route[place + 1] - cell:
            continue
        if corner and not _is_short_cut(costs, stride, route[kept - 1], cell, cheapest):
            route[kept], kept, cheapest = route[corner], kept + 1, FAR
            for since in range(corner + 1, place + 1):
                cheapest = min(cheapest, costs[route[since]])
        corner = place
    route[kept - (corner == 0)] = route[corner]
    return kept + (corner > 0)
