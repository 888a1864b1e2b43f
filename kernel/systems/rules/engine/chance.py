"""Random draws. A stream's state is a position and a salt, and its generator is the world's."""

import numpy as np

from tickwork.content.rules.catalog import Happening
from tickwork.content.rules.operations import Op
from tickwork.kernel.systems.rules.engine.arithmetic import CEILING, FLOOR
from tickwork.kernel.systems.rules.engine.calling import admits, spend, steps, value
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.events import note
from tickwork.kernel.systems.rules.engine.heap import append, contains, item, length_of, new_list
from tickwork.kernel.systems.rules.engine.instances import fill, new_instance, next_serial
from tickwork.kernel.systems.rules.engine.layout import BY_ANYONE, Tables
from tickwork.kernel.systems.rules.engine.numbers import add, rounded, subtract
from tickwork.kernel.systems.rules.engine.reading import find, pile_items
from tickwork.kernel.systems.rules.rows import ROOM, WORLD_ROW
from tickwork.messages.draws import GOLDEN_STEP, MIXERS
from tickwork.messages.num import SCALE

_STEP, _FIRST, _SECOND = map(np.uint64, (GOLDEN_STEP, *MIXERS))


@inner
def _draw(key: int, position: int) -> int:
    """`draws.draw`, whose Python integers numba would turn to floats."""
    bits = np.uint64(key) + np.uint64(position + 1) * _STEP
    bits = (bits ^ bits >> np.uint64(30)) * _FIRST
    bits = (bits ^ bits >> np.uint64(27)) * _SECOND
    return int(np.int64(bits ^ bits >> np.uint64(31)))


@inner
def _below(m: Tables, stream: int, bound: int) -> int:
    state = m.streams[stream]
    state.position += 1
    return (_draw(m.keys[stream] ^ state.salt, state.position - 1) & 2**63 - 1) % bound


@op(Op.RANDOM)
def _random(m: Tables, stream: int) -> int:
    return _below(m, stream, SCALE)


@op(Op.ROLL)
def _roll(m: Tables, stream: int, low: int, high: int) -> int:
    low = rounded(m, low, CEILING)
    span = max(subtract(m, rounded(m, high, FLOOR), low), 0) // SCALE
    return low + _below(m, stream, span + 1) * SCALE


@op(Op.PICK)
def _pick(m: Tables, stream: int, values: int) -> int:
    count = length_of(m, values)
    return item(m, values, _below(m, stream, count)) if count else 0


@op(Op.RESEED)
def _reseed(m: Tables, stream: int, number: int) -> int:
    m.streams[stream].position, m.streams[stream].salt = 0, _draw(number, 0)
    return 0


@op(Op.SHUFFLE)
def _shuffle(m: Tables, stream: int, keeper: int, pile: int) -> int:
    items = pile_items(m, keeper, pile)
    left = length_of(m, items)
    while left:
        chosen = items + 1 + _below(m, stream, left)
        m.actors[find(m, m.heap[chosen])].order = next_serial(m)
        m.heap[chosen], left = m.heap[items + left], left - 1
    return 0


@inner
def _pick_row(m: Tables, stream: int, drawing: int, drawn: int) -> int:
    """Its place in its table, or -1 if none can be drawn."""
    table, total = m.definitions[m.instances[drawing].definition], 0
    totals = new_list(m, table.rows_end - table.rows)
    for place in range(table.rows, table.rows_end):
        is_left = table.repeats or not contains(m, drawn, place - table.rows)
        if is_left and admits(m, m.rows[place].when, drawing, 0):
            total = add(m, total, max(value(m, m.rows[place].weight, drawing), 0))
        append(m, totals, total)
    spend(m, length_of(m, totals))
    m.heap_top, place = totals, 0
    if not total:
        return -1
    lot = _below(m, stream, total)
    while item(m, totals, place) <= lot:
        place += 1
    return place


@op(Op.DRAW)
def _draw_rows(m: Tables, stream: int, table: int, count: int, actor: int, given: int) -> int:
    row, source = find(m, actor) if actor else WORLD_ROW, m.actors[m.instances[m.doer].holder].id
    count = min(count // SCALE, ROOM) if row and count > 0 else 0
    drawn, drawing = new_list(m, count), new_instance(m, table, row, source)
    fill(m, drawing, given, BY_ANYONE)
    while length_of(m, drawn) < count:
        place = _pick_row(m, stream, drawing, drawn)
        if place < 0:
            break
        append(m, drawn, place)
        event = note(m, Happening.Drawn, m.actors[row].id, source, -table, place * SCALE, 0)
        steps(m, m.rows[m.definitions[table].rows + place].steps, drawing, event, 0)
    m.instances[drawing].traits = 0
    return drawn
