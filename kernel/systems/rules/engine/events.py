"""The journal, and the rules that hear what is written in it."""

from tickwork.content.rules.catalog import STEP_TAGS_MAX, Cell, Happening, Refused, Scope
from tickwork.content.rules.operations import Field, Op
from tickwork.kernel.systems.rules.engine.calling import fail, refuse, steps
from tickwork.kernel.systems.rules.engine.compiled import inline, inner, op
from tickwork.kernel.systems.rules.engine.heap import grow, in_order, item, length_of, new_list
from tickwork.kernel.systems.rules.engine.layout import BEFORE_SHIFT, Tables
from tickwork.kernel.systems.rules.engine.reading import (
    bearer_of,
    definition_of,
    find,
    is_marked,
    is_under,
)
from tickwork.kernel.systems.rules.rows import (
    ACTIVE,
    DEPTH_MAX,
    PLACED,
    PREVENTED,
    REFLECTED,
    Fault,
)
from tickwork.messages.num import SCALE


@inline
def cell(m: Tables, instance: int, place: int) -> int:
    return m.cells[m.instances[instance].cell + place]


@inline
def set_cell(m: Tables, instance: int, place: int, value: int) -> None:
    m.cells[m.instances[instance].cell + place] = value


@inner
def carried_by(m: Tables, tags: int) -> int:
    """What the running code, with these tags of a step's, passes down its chain."""
    definition = definition_of(m, m.doer)
    carried = m.events[m.event].carried | definition.carried
    if definition.traits & ACTIVE:
        carried |= cell(m, m.doer, Cell.CARRIED)
    while tags:
        carried, tags = carried | m.tags[tags & 0xFFFF].gives, tags >> 16
    return carried


@inner
def note(m: Tables, kind: int, subject: int, source: int, name: int, amount: int, tags: int) -> int:
    """Journal an event, which the rules after it hear once the running steps have ended."""
    row, cause, doer = m.events_end, m.events[m.event], m.instances[m.doer]
    if row >= m.events_limit or cause.depth >= DEPTH_MAX:
        fail(m, Fault.ROOM if row >= m.events_limit else Fault.DEPTH)
    m.events_end, event, actor = row + 1, m.events[row], m.actors[find(m, subject)]
    event.tick, event.kind, event.subject, event.source = m.now, kind, subject, source
    event.name, event.amount, event.tags, event.carried = name, amount, tags, carried_by(m, tags)
    event.reason, event.flags, event.x, event.y = 0, PLACED * actor.placed, actor.x, actor.y
    event.cause = m.events_before + m.event if m.event else doer.cause
    event.by, event.depth, event.serial, event.site = doer.definition, cause.depth + 1, 0, m.site
    event.serial, definition = m.serial, m.definitions[doer.definition]
    if definition.traits & ACTIVE:
        event.ability, event.origin = definition.ability, cell(m, m.doer, Cell.ORIGIN)
        event.count = cell(m, m.doer, Cell.COUNT)
    else:
        event.ability, event.origin, event.count = cause.ability, cause.origin, cause.count
    return row


@inner
def note_by(
    m: Tables, doer: int, kind: int, subject: int, source: int, name: int, amount: int
) -> int:
    before, m.doer = m.doer, doer
    row = note(m, kind, subject, source, name, amount, 0)
    m.doer = before
    return row


@inner
def announce(m: Tables, activation: int, kind: int) -> int:
    """One of an activation's own events."""
    caster, target = m.instances[activation].source, cell(m, activation, Cell.TARGET)
    name, x = -definition_of(m, activation).ability, cell(m, activation, Cell.X)
    return note_by(m, activation, kind, caster, target, name, x)


@inline
def _gather(m: Tables, found: int, instance: int, row: int, is_before: int, scope: int) -> None:
    definition, event = definition_of(m, instance), m.events[row]
    if m.instances[instance].number < event.serial:
        for place in range(definition.rules, definition.rules_end):
            rule = m.rules[place]
            if (rule.event == event.kind) & (rule.is_before == is_before) & (rule.scope == scope):
                grow(m, found, -rule.priority)
                grow(m, found, m.instances[instance].number)
                grow(m, found, place)
                grow(m, found, instance)


@inner
def hear(m: Tables, row: int, is_before: int) -> None:
    event, found = m.events[row], new_list(m, 0)
    scopes, bit = m.heard[event.kind] >> BEFORE_SHIFT * is_before, 1 << event.kind % 63
    for scope in range(Scope.ANYONE.value):
        if scopes >> scope & 1:
            instance = m.actors[find(m, event.source if scope else event.subject)].first
            while instance:
                if definition_of(m, instance).hears & bit:
                    _gather(m, found, instance, row, is_before, scope)
                instance = m.instances[instance].next
    for place in range(m.listeners_end if scopes >> Scope.ANYONE & 1 else 0):
        instance = m.listeners[place]
        if definition_of(m, instance).hears & bit and not bearer_of(m, instance).keeper:
            _gather(m, found, instance, row, is_before, Scope.ANYONE)
    ordered = in_order(m, found, 4, 0) if length_of(m, found) > 4 else 0
    for place in range(length_of(m, found) // 4):
        start = item(m, ordered, place) if ordered else found + 1
        instance = m.heap[start + 3]
        if m.instances[instance].traits and not event.flags & (PREVENTED | REFLECTED) * is_before:
            steps(m, m.rules[m.heap[start + 2]].steps, instance, row, 0)
    m.heap_top = found


@inner
def allowed(m: Tables, row: int) -> bool:
    """Run the rules before it. If one refuses, its words are the refusal's."""
    event = m.events[row]
    if m.heard[event.kind] >> BEFORE_SHIFT & 7:
        m.proposing += 1
        hear(m, row, 1)
        m.proposing -= 1
    if event.flags & PREVENTED:
        refuse(m, Refused.Countered, event.reason)
        return False
    return True


@op(Op.EVENT)
def _event(m: Tables, field: int) -> int:
    event = m.events[m.event]
    if field <= Field.SOURCE:
        return event.subject if field == Field.SUBJECT else event.source
    if field == Field.DEPTH:
        return event.depth * SCALE
    return (
        event.amount
        if field == Field.AMOUNT
        else event.name
        if field == Field.NAME
        else event.reason
    )


@inner
def is_tagged(m: Tables, row: int, mark: int) -> bool:
    event = m.events[row]
    if event.name < 0 and is_marked(m, -event.name, mark):
        return True
    if not 0 < mark < len(m.tags):
        return mark == 0 or mark == -event.ability or mark == -event.by
    for place in range(STEP_TAGS_MAX):
        if is_under(m, event.tags >> 16 * place & 0xFFFF, mark):
            return True
    return event.carried & m.tags[mark].implied_by != 0


@op(Op.EVENT_TAGGED, merged=True)
def _event_tagged(m: Tables, mark: int) -> bool:
    return is_tagged(m, m.event, mark)


@op(Op.SET_EVENT)
def _set_event(m: Tables, field: int, value: int) -> int:
    event = m.events[m.event]
    if m.event and field == Field.AMOUNT:
        event.amount = value
    elif m.event and event.kind != Happening.Destroyed:
        actor = m.actors[find(m, value)]
        event.subject, event.x, event.y = value, actor.x, actor.y
    return 0


@op(Op.REFUSE)
def _refuse(m: Tables, text: int) -> int:
    """A prevented event's `reason` is the text."""
    if m.event:
        m.events[m.event].flags |= PREVENTED
        m.events[m.event].reason = text
    return 0


@op(Op.REFLECT)
def _reflect(m: Tables) -> int:
    if m.event:
        m.events[m.event].flags |= REFLECTED
    return 0


@op(Op.RAISE)
def _raise(m: Tables, source: int, subject: int, kind: int, amount: int, tags: int) -> int:
    if subject and not find(m, subject):
        return refuse(m, Refused.Gone, 0)
    return int(allowed(m, note(m, kind, subject, source, 0, amount, tags)))
