"""Moving squares against a grid's walls, along x and then along y."""

import math

from tickwork.kernel.systems.paths.compiled import (
    Floats,
    GivenFloats,
    Wholes,
    entry,
    index,
    inline,
)


@inline
def _line_at(place: float, count: int) -> int:
    """The column or row, counting the border as 0, and no further out than that."""
    return int(min(max(place + 1, 0.0), count + 1.0))


@inline
def _moved(
    costs: Wholes, ahead: int, aside: int, count: int, side_count: int, origin: float, size: float,
    at: float, side: float, move: float, reach: float, skin: float,
) -> float:  # fmt: skip
    """Along one axis. `at` and `move` are in world units; `side`, `reach` and `skin` in cells.

    Only the face of a wall stops it, so whatever starts in one can come out.
    """
    way = 1 if move > 0 else -1
    line = _line_at((at - origin) / size, count)
    last = _line_at((at + move - origin) / size + way * reach, count)
    while (last - line) * way > 0:
        first_side = _line_at(side - reach + skin, side_count)
        for beside in range(first_side, _line_at(side + reach - skin, side_count) + 1):
            cell = line * ahead + beside * aside
            if (costs[index(cell)] > 0) & (costs[index(cell + way * ahead)] == 0):
                stop = origin + (line - (way < 0) - way * reach) * size
                return max(at, stop) if way > 0 else min(at, stop)
        line += way
    return at + move


@entry
def slide(
    costs: Wholes, stride: int, left: float, top: float, size: float, skin: float,
    xs: GivenFloats, ys: GivenFloats, move_xs: GivenFloats, move_ys: GivenFloats,
    radii: GivenFloats, new_xs: Floats, new_ys: Floats,
) -> None:  # fmt: skip
    """`skin` is a distance in cells that rounding a place to float32 cannot cross."""
    width, height = stride - 2, len(costs) // stride - 2
    for point in range(len(xs)):
        x, y, move_x, move_y = xs[point], ys[point], move_xs[point], move_ys[point]
        reach = min(max(radii[point] / size, 2 * skin), float(len(costs)))
        if abs(x) + abs(y) < math.inf:
            if abs(move_x) > 0:
                side = (y - top) / size
                x = _moved(
                    costs, 1, stride, width, height, left, size, x, side, move_x, reach, skin
                )
            if abs(move_y) > 0:
                side = (x - left) / size
                y = _moved(costs, stride, 1, height, width, top, size, y, side, move_y, reach, skin)
        new_xs[point], new_ys[point] = x, y
