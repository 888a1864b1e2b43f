"""How long things have left, on their own clocks and in the world's ticks."""

from tickwork.content.rules.catalog import Cell, Kind
from tickwork.content.rules.operations import FOREVER, Op
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.events import cell
from tickwork.kernel.systems.rules.engine.heap import append, grow, new_list
from tickwork.kernel.systems.rules.engine.instances import left_of, variable_named
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.reading import definition_of, find, next_marked, stat_at
from tickwork.kernel.systems.rules.engine.schedule import catch_up
from tickwork.kernel.systems.rules.rows import ACTIVE
from tickwork.messages.num import SCALE

RATE_MAX = 10_000 * SCALE


@inline
def rate_of(m: Tables, instance: int, clock: int) -> int:
    if not clock:
        return SCALE
    return min(max(stat_at(m, m.instances[instance].holder, clock), 0), RATE_MAX)


@inner
def _in_ticks(amount: int, rate: int) -> int:
    """A whole number of them."""
    if amount == FOREVER or (amount > 0 and not rate):
        return FOREVER
    return min(-(-amount // rate), FOREVER // SCALE) * SCALE if amount > 0 else 0


@inner
def ticks_left(m: Tables, instance: int) -> int:
    if m.instances[instance].counts:
        return FOREVER
    return _in_ticks(left_of(m, instance), rate_of(m, instance, definition_of(m, instance).clock))


@op(Op.REMAINING)
def _remaining(m: Tables, actor: int, mark: int) -> int:
    instance, longest = next_marked(m, m.actors[find(m, actor)].first, mark), 0
    while instance:
        longest = max(longest, ticks_left(m, instance))
        instance = next_marked(m, m.instances[instance].next, mark)
    return longest


@op(Op.CAST_LEFT)
def _cast_left(m: Tables, actor: int) -> int:
    return left_of(m, m.actors[find(m, actor)].slot)


@op(Op.CAST_ELAPSED)
def _cast_elapsed(m: Tables, actor: int) -> int:
    return m.instances[m.actors[find(m, actor)].slot].elapsed


@op(Op.BUSY)
def _busy(m: Tables, actor: int) -> bool:
    return m.actors[find(m, actor)].slot != 0


@op(Op.ORDERED)
def _ordered(m: Tables, actor: int, name: int) -> int:
    held = m.actors[find(m, actor)].held
    if held <= 0 or not name:
        return SCALE * (held != 0 and not name)
    place = variable_named(m, m.instances[held].definition, name)
    return cell(m, held, m.variables[place].cell) if place >= 0 else 0


@op(Op.TIMING)
def _timing(m: Tables, instance: int) -> int:
    """All are numbers. The elapsed and the length are on its own clock, or in events."""
    held, definition, soonest = m.instances[instance], definition_of(m, instance), FOREVER
    catch_up(m, instance)
    for place in range(definition.beats, definition.beats_end):
        beat = m.beats[place]
        rate = rate_of(m, instance, beat.clock)
        soonest = min(soonest, _in_ticks(cell(m, instance, beat.cell), rate))
    told = append(m, append(m, new_list(m, 5), held.elapsed), held.length)
    append(m, append(m, told, ticks_left(m, instance)), soonest)
    return append(m, told, rate_of(m, instance, definition.clock))


@op(Op.HELD)
def _held(m: Tables, actor: int) -> int:
    """Orders that are held are among them, as records of their abilities."""
    row, found = find(m, actor), new_list(m, 0)
    instance = m.actors[row].first
    while instance:
        grow(m, found, instance)
        instance = m.instances[instance].next
    if m.actors[row].held > 0:
        grow(m, found, m.actors[row].held)
    for instance in range(1, 0 if actor else m.instances_end):
        if m.instances[instance].traits:
            grow(m, found, instance)
    return found


@op(Op.ACTIVATION)
def activation_of(m: Tables, origin: int, count: int) -> int:
    instance = m.instances_end - 1
    while instance and not (
        m.instances[instance].traits & ACTIVE
        and cell(m, instance, Cell.COUNT) == count
        and cell(m, instance, Cell.ORIGIN) == origin
    ):
        instance -= 1
    return instance


@inner
def is_any_running(m: Tables) -> bool:
    """A stage that counts turns or events needs no ticks."""
    for instance in range(1, m.instances_end):
        held = m.instances[instance]
        if (
            held.traits & ACTIVE
            and not held.counts
            and definition_of(m, instance).kind > Kind.ABILITY
        ):
            return True
    return False
