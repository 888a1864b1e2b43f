"""Where actors stand, and finding those that are near. The grid's cells share buckets by a hash."""

from typing import Any

import numpy as np

from tickwork.content.rules.operations import FAR, Op
from tickwork.kernel.systems.rules.engine.calling import ask, call_c, fail, spend
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.heap import (
    grow,
    item,
    last_words,
    length_of,
    new_list,
    point,
    take,
)
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.numbers import length, mul_div
from tickwork.kernel.systems.rules.engine.reading import bears, find
from tickwork.kernel.systems.rules.rows import ALIVE, COORDINATE_MAX, Asked, Fault

Spot = tuple[int, int, int, int]
# In a tuple, numba would give a plain 0 a type of its own.
NONE: Any = np.int64(0)


@inline
def _bucket(m: Tables, column: int, line: int) -> int:
    return (column & 0xFFFFF) + (line & 0xFFFFF) * 40_503 & len(m.by_cell) - 1


@inline
def _bucket_at(m: Tables, row: int) -> int:
    return _bucket(m, m.actors[row].x >> m.cell_shift, m.actors[row].y >> m.cell_shift)


@inner
def wake_near(m: Tables, row: int) -> None:
    """It has moved or changed, so autos that reach it must look again."""
    if m.actors[row].placed:
        m.stamp += 1
        m.stamps[_bucket_at(m, row)] = m.stamp


@inline
def wake_all(m: Tables) -> None:
    m.stamp += 1
    m.stamp_of_all = m.stamp


@inner
def enter_grid(m: Tables, row: int) -> None:
    actor, bucket = m.actors[row], _bucket_at(m, row)
    actor.next_in_cell, actor.before_in_cell = m.by_cell[bucket], 0
    if actor.next_in_cell:
        m.actors[actor.next_in_cell].before_in_cell = row
    m.by_cell[bucket], actor.placed = row, 1
    m.stride = max(m.stride, max(abs(actor.x - actor.from_x), abs(actor.y - actor.from_y)))
    wake_near(m, row)


@inner
def _leave_grid(m: Tables, row: int) -> None:
    actor = m.actors[row]
    if actor.placed:
        if actor.before_in_cell:
            m.actors[actor.before_in_cell].next_in_cell = actor.next_in_cell
        else:
            m.by_cell[_bucket_at(m, row)] = actor.next_in_cell
        if actor.next_in_cell:
            m.actors[actor.next_in_cell].before_in_cell = actor.before_in_cell
        actor.placed = 0


@inner
def _tell_put(m: Tables, row: int) -> None:
    actor = m.actors[row]
    if actor.is_put >= m.puts_end or m.puts[actor.is_put].id != actor.id:
        actor.is_put, told = m.puts_end, m.puts[m.puts_end]
        told.id, told.x, told.y, told.placed = actor.id, actor.x, actor.y, actor.placed
        told.row, told.jumped, m.puts_end = row, 0, m.puts_end + 1


@inner
def _stand(m: Tables, row: int, x: int, y: int, travels: int) -> None:
    actor = m.actors[row]
    if max(abs(x), abs(y)) > COORDINATE_MAX:
        fail(m, Fault.PLACE)
    if not (travels and actor.placed):
        actor.from_x, actor.from_y = x, y
    _leave_grid(m, row)
    actor.x, actor.y = x, y
    enter_grid(m, row)


@inner
def put_at(m: Tables, row: int, x: int, y: int, travels: int) -> None:
    """It is held inside the plane."""
    if m.width:
        x, y = min(max(x, 0), m.width), min(max(y, 0), m.height)
    _tell_put(m, row)
    m.puts[m.actors[row].is_put].jumped |= not travels
    _stand(m, row, x, y, travels)


@inner
def lift(m: Tables, row: int) -> None:
    actor = m.actors[row]
    if actor.placed:
        _tell_put(m, row)
        _leave_grid(m, row)
        actor.x = actor.y = actor.from_x = actor.from_y = 0


@inline
def spot_at(m: Tables, row: int) -> Spot:
    actor = m.actors[row]
    return actor.id, actor.x, actor.y, actor.placed


@inner
def spot_of(m: Tables, place: int) -> Spot:
    """Its actor, x, y and whether it is placed."""
    # A damaged save can hold any word as an actor.
    if not -m.heap_top < place < 0:
        return spot_at(m, find(m, place))
    return NONE, m.heap[-place], m.heap[1 - place], NONE + 1


@op(Op.PUT)
def _put(m: Tables, actor: int, place: int, travels: int) -> bool:
    """A place of 0 takes it off the plane."""
    row = find(m, actor)
    _, x, y, is_placed = spot_of(m, place)
    if row and not place:
        lift(m, row)
    elif row and is_placed and not m.actors[row].keeper:
        put_at(m, row, x, y, travels)
        return True
    return False


@op(Op.TAKE_PLACES)
def _take_places(m: Tables, places: int) -> int:
    """Whatever moved them knows best, so they are not held inside the plane."""
    for start in range(length_of(m, places) // 3):
        row = find(m, item(m, places, 3 * start))
        if row and not m.actors[row].keeper:
            _stand(m, row, item(m, places, 3 * start + 1), item(m, places, 3 * start + 2), 1)
    return 0


@op(Op.X)
def _x(m: Tables, place: int) -> int:
    return spot_of(m, place)[1]


@op(Op.Y)
def _y(m: Tables, place: int) -> int:
    return spot_of(m, place)[2]


@op(Op.PLACED)
def _placed(m: Tables, place: int) -> int:
    return spot_of(m, place)[3]


@inner
def _ask_of(m: Tables, asked: int, a: Spot, b: Spot) -> int:
    m.asked[0], m.asked[1], m.asked[2], m.asked[3] = a
    m.asked[4], m.asked[5], m.asked[6], m.asked[7] = b
    return ask(m, asked)


@inner
def between(m: Tables, a: Spot, b: Spot) -> int:
    if m.has_own_distance:
        return min(max(_ask_of(m, Asked.DISTANCE, a, b), 0), FAR)
    return length(a[1] - b[1], a[2] - b[2]) if a[3] and b[3] else FAR


@op(Op.DISTANCE)
def distance(m: Tables, a: int, b: int) -> int:
    return between(m, spot_of(m, a), spot_of(m, b))


@op(Op.FACT)
def _fact(m: Tables, fact: int, first: int, second: int) -> int:
    a, b = spot_of(m, first), spot_of(m, second)
    if m.fact_functions[fact]:
        words = m.fact_contexts[fact], a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]
        return call_c(m.fact_functions[fact], words)
    m.asked[8] = fact
    return _ask_of(m, Asked.FACT, a, b)


@inner
def along(m: Tables, x: int, y: int, dx: int, dy: int, step: int) -> tuple[int, int]:
    """So far from (x, y) along (dx, dy)."""
    size, step = length(dx, dy), min(max(step, -FAR), FAR)
    if not size:
        return x, y
    return x + mul_div(m, dx, step, size), y + mul_div(m, dy, step, size)


@op(Op.TOWARD)
def _toward(m: Tables, start: int, goal: int, step: int, keep: int) -> int:
    _, x, y, is_placed = spot_of(m, start)
    _, goal_x, goal_y, has_goal = spot_of(m, goal)
    step = min(step, length(goal_x - x, goal_y - y) - max(keep, -FAR))
    if has_goal and step > 0:
        x, y = along(m, x, y, goal_x - x, goal_y - y, step)
    return point(m, x, y) if is_placed else start


@inner
def _consider(m: Tables, found: int, row: int, centre: Spot, reach: int) -> None:
    top, apart = m.heap_top, between(m, centre, spot_at(m, row))
    m.heap_top = top
    if apart <= reach and apart < FAR:
        grow(m, found, apart)
        grow(m, found, row)


@inner
def near(m: Tables, centre: Spot, reach: int) -> int:
    """A list of a distance and a row in turn, in no order that can be relied on."""
    found, (_, x, y, is_placed) = new_list(m, 0), centre
    if reach < 0 or not (is_placed or m.has_own_distance):
        return found
    reach, shift = min(reach, FAR), m.cell_shift
    left, right, top, bottom = x - reach >> shift, x + reach >> shift, y - reach, y + reach
    if m.has_own_distance or float(right - left) ** 2 > m.population:
        for row in range(2, m.actors_end):
            if m.actors[row].life and not m.actors[row].keeper:
                _consider(m, found, row, centre, reach)
        return found
    # Each is written down and kept only if it counts, as a branch would be guessed wrongly.
    end, bound = found + 1, (reach + 2.0) ** 2 * 1.000001
    for line in range(top >> shift, (bottom >> shift) + 1):
        for column in range(left, right + 1):
            row = m.by_cell[_bucket(m, column, line)]
            while row:
                actor = m.actors[row]
                is_here = (actor.x >> shift == column) & (actor.y >> shift == line)
                dx, dy = float(actor.x - x), float(actor.y - y)
                m.heap[end + 1], row = row, actor.next_in_cell
                end += 2 * (is_here & (dx * dx + dy * dy < bound))
    kept = found + 1
    for start in range(found + 1, end, 2):
        row = m.heap[start + 1]
        apart = length(m.actors[row].x - x, m.actors[row].y - y)
        m.heap[kept], m.heap[kept + 1] = apart, row
        kept += 2 * ((apart <= reach) & (apart < FAR))
    m.heap[found] = kept - take(m, kept - found - 1)
    return found


@inner
def has_changed_near(m: Tables, row: int, reach: int, since: int) -> bool:
    actor, shift, reach = m.actors[row], m.cell_shift, min(max(reach, 0), FAR)
    if m.stamp_of_all > since or m.has_own_distance:
        return True
    if m.stamp == since or float(2 * reach >> shift) ** 2 > m.population:
        return m.stamp != since
    for line in range(actor.y - reach >> shift, (actor.y + reach >> shift) + 1):
        for column in range(actor.x - reach >> shift, (actor.x + reach >> shift) + 1):
            if m.stamps[_bucket(m, column, line)] > since:
                return True
    return False


@inner
def rows_within(m: Tables, mark: int, centre: Spot, reach: int) -> int:
    found, kept = near(m, centre, reach), 0
    for place in range(length_of(m, found) // 2):
        row = item(m, found, 2 * place + 1)
        if bears(m, row, mark):
            kept += 1
            m.heap[found + kept] = row
    spend(m, length_of(m, found))
    m.heap[found] = kept
    return last_words(m, found, 1)


@op(Op.WITHIN)
def _within(m: Tables, mark: int, place: int, reach: int) -> int:
    found = rows_within(m, mark, spot_of(m, place), reach)
    kept = 0
    for each in range(length_of(m, found)):
        actor = m.actors[item(m, found, each)]
        m.heap[found + 1 + kept] = actor.id
        kept += actor.life == ALIVE
    m.heap[found] = kept
    return found


@op(Op.NEAREST)
def _nearest(m: Tables, actors: int, place: int) -> int:
    centre, best, least = spot_of(m, place), 0, FAR
    for each in range(length_of(m, actors)):
        row = find(m, item(m, actors, each))
        if row and m.actors[row].id != place:
            apart = between(m, centre, spot_at(m, row))
            if apart < least or (apart == least and row < best):
                best, least = row, apart
    return m.actors[best].id


@inner
def passing(m: Tables, x: int, y: int, dx: int, dy: int) -> tuple[int, int]:
    """How near the way from the origin to (dx, dy) comes to (x, y), and how far along that is."""
    square = float(dx) * dx + float(dy) * dy
    share = min(max((float(x) * dx + float(y) * dy) / square, 0.0), 1.0) if square else 0.0
    near_x, near_y = int(dx * share), int(dy * share)
    return length(x - near_x, y - near_y), length(near_x, near_y)
