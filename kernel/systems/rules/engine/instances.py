"""Making and ending instances, and what their own code reads of them."""

from tickwork.content.rules.catalog import ABSENT, Aim, Cell, Kind, Refused, Scope
from tickwork.content.rules.operations import FOREVER, Op, Role
from tickwork.kernel.systems.rules.engine.calling import fail, refuse, value
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.events import cell, set_cell
from tickwork.kernel.systems.rules.engine.heap import grow, item, length_of, new_list, point
from tickwork.kernel.systems.rules.engine.layout import BY_ANYONE, COUNTED_SHIFT, Tables
from tickwork.kernel.systems.rules.engine.plane import spot_of, wake_near
from tickwork.kernel.systems.rules.engine.reading import (
    amount_at,
    bearer_of,
    definition_of,
    is_under,
)
from tickwork.kernel.systems.rules.engine.schedule import call_on, catch_up, stir
from tickwork.kernel.systems.rules.rows import ACTIVE, LISTED, LISTENS, LIVE, TIMED, Fault
from tickwork.messages.num import SCALE

# A beat that is set to come sooner than this comes after this long.
PERIOD_MIN = SCALE // 16


@inner
def new_instance(m: Tables, definition: int, holder: int, source: int) -> int:
    """It has no number, and its bearer does not know of it yet."""
    row, start = m.instances_end, m.cells_end
    m.instances_end, m.cells_end = row + 1, start + m.definitions[definition].cell_count
    if row >= m.instances_limit or m.cells_end > m.cells_limit:
        fail(m, Fault.ROOM)
    made = m.instances[row]
    made.definition, made.holder, made.source, made.cell = definition, holder, source, start
    made.stacks, made.length, made.traits = (
        SCALE,
        FOREVER,
        LIVE | m.definitions[definition].traits & ACTIVE,
    )
    made.number = made.elapsed = made.counts = made.scope = 0
    made.next = made.first_member = made.last_member = made.slept = 0
    made.cause = m.events_before + m.event if m.event else m.instances[m.doer].cause
    for place in range(start, m.cells_end):
        m.cells[place] = 0
    return row


@inner
def discard(m: Tables, instance: int) -> None:
    """Of one that no bearer knows of. If it is the newest, its row is used again."""
    held = m.instances[instance]
    held.traits = 0
    if instance == m.instances_end - 1:
        m.instances_end, m.cells_end = instance, held.cell


@inline
def next_serial(m: Tables) -> int:
    m.serial += 1
    return m.serial - 1


@inner
def listen(m: Tables, instance: int) -> None:
    """Bring what is worked out from its lifetime up to date."""
    held = m.instances[instance]
    held.traits = held.traits & ~TIMED | TIMED * (not held.counts)
    call_on(m, instance, 1)
    if held.counts:
        m.heard[held.counts] |= 1 << COUNTED_SHIFT + held.scope
    counts_anyone = held.counts != 0 and held.scope == Scope.ANYONE
    if (held.traits & LISTENS or counts_anyone) and not held.traits & LISTED:
        m.listeners[m.listeners_end] = instance
        m.listeners_end, held.traits = m.listeners_end + 1, held.traits | LISTED


@inner
def set_lifetime(m: Tables, instance: int, length: int, counts: int, scope: int) -> None:
    held = m.instances[instance]
    catch_up(m, instance)
    held.length, held.elapsed, held.counts = max(length, 0), 0, counts
    held.scope = scope if counts else 0
    listen(m, instance)


@inner
def usual_length(m: Tables, definition: int, reader: int) -> int:
    lasts = m.definitions[definition].lasts
    return FOREVER if lasts == ABSENT else value(m, lasts, reader)


@inner
def settle_pools(m: Tables, instance: int) -> None:
    """Before its modifiers change, so that what a low maximum took does not come back."""
    row = m.instances[instance].holder
    for pool in range(1, len(m.pools) if definition_of(m, instance).stats else 0):
        if m.amounts[row * len(m.pools) + pool] != FOREVER:
            m.amounts[row * len(m.pools) + pool] = amount_at(m, row, pool)


@inner
def join(m: Tables, instance: int) -> None:
    """Put it last among its bearer's."""
    held, bearer = m.instances[instance], bearer_of(m, instance)
    held.traits, held.since = definition_of(m, instance).traits, m.now
    stir(m, instance)
    if bearer.last:
        m.instances[bearer.last].next = instance
    else:
        bearer.first = instance
    bearer.last = instance
    if definition_of(m, instance).is_sought:
        wake_near(m, held.holder)


@inner
def period_of(m: Tables, beat: int, instance: int) -> int:
    return max(value(m, m.beats[beat].period, instance), PERIOD_MIN)


@inner
def attach(m: Tables, instance: int, length: int, counts: int, scope: int) -> None:
    definition = definition_of(m, instance)
    settle_pools(m, instance)
    m.instances[instance].number = next_serial(m)
    join(m, instance)
    set_lifetime(m, instance, length, counts, scope)
    for beat in range(definition.beats, definition.beats_end):
        set_cell(m, instance, m.beats[beat].cell, period_of(m, beat, instance))


@inner
def detach(m: Tables, instance: int) -> None:
    """Its `next` and its cells stay, for a walk that is at it and for its last steps."""
    held, bearer, before = m.instances[instance], bearer_of(m, instance), 0
    settle_pools(m, instance)
    each = bearer.first
    while each and each != instance:
        before, each = each, m.instances[each].next
    if each and before:
        m.instances[before].next = held.next
    elif each:
        bearer.first = held.next
    if bearer.last == instance:
        bearer.last = before
    if bearer.slot == instance:
        bearer.slot = 0
    catch_up(m, instance)
    held.traits = 0
    if definition_of(m, instance).is_sought:
        wake_near(m, held.holder)
    each = bearer.first if definition_of(m, instance).kind == Kind.COOLDOWN else 0
    while each:
        stir(m, each)
        each = m.instances[each].next


@inner
def add_member(m: Tables, instance: int, role: int, actor: int) -> None:
    row, held = m.members_end, m.instances[instance]
    if row >= m.members_limit:
        fail(m, Fault.ROOM)
    m.members_end, member = row + 1, m.members[row]
    member.instance, member.role, member.actor, member.next = instance, role, actor, 0
    if held.last_member:
        m.members[held.last_member].next = row
    else:
        held.first_member = row
    held.last_member = row


@inner
def drop_members(m: Tables, instance: int, role: int, actor: int) -> None:
    """That actor, or with 0 all."""
    row = m.instances[instance].first_member
    while row:
        member = m.members[row]
        if member.role == role and (actor == 0 or member.actor == actor):
            member.actor = 0
        row = member.next


@op(Op.MEMBERS_OF)
def members_of(m: Tables, instance: int, role: int) -> int:
    """An activation's first target is in a cell, so that most need no members."""
    found, row = new_list(m, 0), m.instances[instance].first_member
    is_active = definition_of(m, instance).traits & ACTIVE
    if role == Role.TARGETS and is_active and cell(m, instance, Cell.TARGET):
        grow(m, found, cell(m, instance, Cell.TARGET))
    while row:
        if m.members[row].role == role and m.members[row].actor:
            grow(m, found, m.members[row].actor)
        row = m.members[row].next
    return found


@inner
def variable_named(m: Tables, definition: int, name: int) -> int:
    """Its place in `m.variables`, or -1."""
    for place in range(
        m.definitions[definition].variables, m.definitions[definition].variables_end
    ):
        if m.variables[place].name == name:
            return place
    return -1


@inner
def give_variables(m: Tables, instance: int, given: int, giver: int) -> bool:
    for pair in range(length_of(m, given) // 2):
        name, amount = item(m, given, 2 * pair), item(m, given, 2 * pair + 1)
        place = variable_named(m, m.instances[instance].definition, name)
        if (
            place < 0
            or (giver != BY_ANYONE and m.variables[place].taken_by != giver)
            or (m.variables[place].under and not is_under(m, amount, m.variables[place].under))
        ):
            return refuse(m, Refused.BadProperty, name) != 0
        set_cell(m, instance, m.variables[place].cell, amount)
    return True


@inner
def default_variables(m: Tables, instance: int, given: int, giver: int, only: bool) -> bool:
    """Of those not given; with `only`, just the giver's. False if the giver left one out."""
    definition = definition_of(m, instance)
    for place in range(definition.variables, definition.variables_end):
        variable, pair = m.variables[place], 0
        while pair < length_of(m, given) and item(m, given, pair) != variable.name:
            pair += 2
        if pair >= length_of(m, given) and (variable.taken_by == giver or not only):
            if variable.default == ABSENT and variable.taken_by == giver != BY_ANYONE:
                return refuse(m, Refused.BadProperty, variable.name) != 0
            set_cell(m, instance, variable.cell, value(m, variable.default, instance))
    return True


@inner
def fill(m: Tables, instance: int, given: int, giver: int) -> bool:
    return give_variables(m, instance, given, giver) and default_variables(
        m, instance, given, giver, False
    )


@op(Op.HOLDER, merged=True)
def _holder(m: Tables) -> int:
    if definition_of(m, m.doer).kind == Kind.FLIGHT:
        return m.instances[m.doer].source
    return bearer_of(m, m.doer).id


@op(Op.SOURCE, merged=True)
def _source(m: Tables) -> int:
    return m.instances[m.doer].source


@op(Op.BEARER, merged=True)
def _bearer(m: Tables) -> int:
    return bearer_of(m, m.doer).id


@inner
def target_of(m: Tables, activation: int) -> int:
    definition = definition_of(m, activation)
    aim = m.definitions[definition.ability].aim
    if not definition.traits & ACTIVE:
        return 0
    if cell(m, activation, Cell.TARGET) or aim <= Aim.ACTOR:
        return cell(m, activation, Cell.TARGET)
    x, y = cell(m, activation, Cell.AIM_X), cell(m, activation, Cell.AIM_Y)
    if aim == Aim.DIRECTION:
        _, from_x, from_y, _ = spot_of(m, bearer_of(m, activation).id)
        x, y = x + from_x, y + from_y
    return point(m, x, y)


@op(Op.TARGET, merged=True)
def _target(m: Tables) -> int:
    return target_of(m, m.doer)


@op(Op.MEMBERS, merged=True)
def _members(m: Tables, role: int) -> int:
    return members_of(m, m.doer, role)


@op(Op.CELL, merged=True)
def _cell(m: Tables, place: int) -> int:
    return cell(m, m.doer, place)


@op(Op.SET_CELL, merged=True)
def _set_cell(m: Tables, place: int, amount: int) -> int:
    set_cell(m, m.doer, place, amount)
    return 0


@op(Op.OWN_STACKS, merged=True)
def _own_stacks(m: Tables) -> int:
    return m.instances[m.doer].stacks


@inner
def left_of(m: Tables, instance: int) -> int:
    held = m.instances[instance]
    catch_up(m, instance)
    return FOREVER if held.length == FOREVER else max(held.length - held.elapsed, 0)


@op(Op.OWN_LEFT, merged=True)
def _own_left(m: Tables) -> int:
    return left_of(m, m.doer)


@op(Op.OWN_ELAPSED, merged=True)
def _own_elapsed(m: Tables) -> int:
    catch_up(m, m.doer)
    return m.instances[m.doer].elapsed
