"""Ending things: any instance, an activation, and an actor."""

from tickwork.content.rules.catalog import Cell, Happening, Kind, Refused, Stop
from tickwork.content.rules.operations import Op, Role
from tickwork.kernel.systems.rules.engine.calling import refuse, steps
from tickwork.kernel.systems.rules.engine.compiled import inner, op
from tickwork.kernel.systems.rules.engine.events import (
    allowed,
    announce,
    cell,
    note,
    note_by,
    set_cell,
)
from tickwork.kernel.systems.rules.engine.heap import item, length_of
from tickwork.kernel.systems.rules.engine.instances import (
    add_member,
    detach,
    drop_members,
    members_of,
    new_instance,
)
from tickwork.kernel.systems.rules.engine.layout import Tables
from tickwork.kernel.systems.rules.engine.reading import bearer_of, definition_of, find, is_secret
from tickwork.kernel.systems.rules.rows import (
    ALIVE,
    AREA,
    DYING,
    ENDS,
    PREVENTED,
    SECRET,
    WORLD_ROW,
)


@inner
def tell_area(m: Tables, instance: int, kind: int, body: int, hook: int) -> None:
    holder, name = bearer_of(m, instance).id, -m.instances[instance].definition
    steps(m, hook, instance, note_by(m, instance, kind, body, holder, name, 0), body)


@inner
def drop_order(m: Tables, row: int) -> None:
    """The one that is held for this actor, if any."""
    held, m.actors[row].held = m.actors[row].held, 0
    if held > 0:
        m.instances[held].traits = 0
        m.events[announce(m, held, Happening.Refused)].reason = Refused.Dropped


@inner
def end(m: Tables, instance: int, event: int) -> None:
    """Take it from its bearer, and run its last steps."""
    held, definition, top = m.instances[instance], definition_of(m, instance), m.heap_top
    order = bearer_of(m, instance).held
    detach(m, instance)
    if order > 0 and cell(m, order, Cell.HELD_BY) == held.number:
        drop_order(m, held.holder)
    if definition.traits & AREA:
        inside = members_of(m, instance, Role.INSIDE)
        drop_members(m, instance, Role.INSIDE, 0)
        for place in range(length_of(m, inside)):
            if find(m, item(m, inside, place)):
                tell_area(m, instance, Happening.Left, item(m, inside, place), definition.on_exit)
    steps(m, definition.on_end, instance, event, 0)
    m.heap_top = top


@inner
def restaged(m: Tables, activation: int, definition: int, holder: int) -> int:
    """A new record of the activation, which no bearer knows of."""
    old = m.instances[activation]
    made = new_instance(m, definition, holder, old.source)
    for place in range(m.definitions[definition_of(m, activation).ability].cell_count):
        set_cell(m, made, place, cell(m, activation, place))
    row, m.instances[made].cause = old.first_member, old.cause
    while row:
        if m.members[row].role == Role.TARGETS:
            add_member(m, made, Role.TARGETS, m.members[row].actor)
        row = m.members[row].next
    return made


@inner
def doom(m: Tables, source: int, row: int, is_forced: bool) -> bool:
    """It goes once the rules after `Destroyed` have run."""
    actor = m.actors[row]
    if actor.life != ALIVE or row == WORLD_ROW:
        return refuse(m, Refused.Gone, 0) != 0
    # Already, so that a rule before it cannot destroy it again.
    actor.life = DYING
    event = note(m, Happening.Destroyed, actor.id, source, -actor.definition, 0, 0)
    m.events[event].flags |= SECRET * is_secret(m, row)
    if not (is_forced or allowed(m, event)):
        actor.life = ALIVE
    return not m.events[event].flags & PREVENTED


@op(Op.DESTROY, merged=True)
def _destroy(m: Tables, source: int, actor: int) -> bool:
    return doom(m, source, find(m, actor), False)


@op(Op.LOSE)
def _lose(m: Tables, actors: int) -> int:
    for place in range(length_of(m, actors)):
        doom(m, 0, find(m, item(m, actors, place)), True)
    return 0


@inner
def conclude(m: Tables, activation: int, reason: int) -> None:
    """It is stopped for that reason, or with 0 finished."""
    held, definition = m.instances[activation], definition_of(m, activation)
    if not held.traits:
        return
    ability, bearer = m.definitions[definition.ability], bearer_of(m, activation)
    event = announce(m, activation, Happening.Stopped if reason else Happening.Finished)
    m.events[event].reason, m.events[event].flags = reason, m.events[event].flags | ENDS
    before, m.event = m.event, event
    if definition.kind == Kind.ABILITY:
        held.traits = 0
        if bearer.held == activation:
            bearer.held = 0
    else:
        end(m, activation, event)
    steps(m, ability.on_stopped if reason else ability.on_finished, activation, event, 0)
    if definition.kind == Kind.FLIGHT and bearer.life == ALIVE:
        doom(m, held.source, held.holder, True)
    m.event = before


@op(Op.INTERRUPT)
def _interrupt(m: Tables, actor: int) -> bool:
    running = m.actors[find(m, actor)].slot
    conclude(m, running, Stop.Interrupted)
    return running != 0 or refuse(m, Refused.NotRunning, 0) != 0
